import json

import pytest

from strooplab.stimuli.errors import StrooplabError
from strooplab.stimuli.skipbo.puzzlefile import entries
from support.skipbo import fewest_moves, position_of, reference_positions, takes

GOOD = {"build": [4, 9, 9, 9], "hand": [5], "discards": [[6, 5], [], [], []], "stock_top": 7}


def save(tmp_path, records, encoding="utf-8"):
    (tmp_path / "mine.json").write_text(json.dumps(records), encoding=encoding)
    return "mine.json"


def assert_solution_is_legal(record):
    build, hand = list(record["build"]), dict(enumerate(record["hand"]))
    piles = {
        "discard": [list(pile) for pile in record["discards"]],
        "stock": [[record["stock_top"]]],
    }
    for source, place, pile in record["solution"]:
        assert takes(
            build[pile], hand.pop(place) if source == "hand" else piles[source][place].pop()
        )
        build[pile] = (build[pile] + 1) % 12
    assert piles["stock"] == [[]]
    assert len(record["solution"]) == record["min_moves"]


def test_solve_fills_in_the_reference_answers(strooplab, reference, tmp_path):
    expected = reference_positions(reference)
    blank = [{k: v for k, v in r.items() if k not in ("min_moves", "solution")} for r in expected]
    found = json.loads(strooplab("puzzles", "solve", save(tmp_path, blank), "--json").stdout)
    for ours, theirs in zip(found, expected, strict=True):
        assert all(ours[key] == theirs[key] for key in theirs.keys() - {"solution"})
        if ours["min_moves"]:
            assert_solution_is_legal(ours)


def test_solve_explains_a_solution_and_points_out_a_wrong_claim(strooplab, tmp_path):
    records = [GOOD | {"id": "dig", "min_moves": 2, "stock_top": 7.0}, GOOD | {"stock_top": 9}]
    done = strooplab("puzzles", "solve", save(tmp_path, records, "utf-16"))
    assert "5 (discard 1) on pile 1, 6 (discard 1) on pile 1, 7 (stock) on pile 1" in done.stdout
    assert "2: the stock card cannot be played" in done.stdout
    assert 'position 1 (id "dig"): min_moves was 2, and is 3' in done.stderr


@pytest.mark.slow
def test_make_prints_traps_of_four_to_six_moves(strooplab):
    made = json.loads(strooplab("puzzles", "make", "--count", 6, "--seed", 3, "--json").stdout)
    assert [record["id"] for record in made] == [1, 2, 3, 4, 5, 6]
    assert [fewest_moves(position_of(record)) for record in made] == [4, 5, 6] * 2
    for record in made:
        assert record["kind"] == "trap"
        assert_solution_is_legal(record)


@pytest.mark.slow
def test_make_names_its_seed_and_never_overwrites(strooplab, tmp_path):
    request = ("puzzles", "make", "--count", 2, "--moves", "3,5", "--twins")
    seed = strooplab(*request, "--out", "set.json").stderr.split()[-1].rstrip(".")
    saved = (tmp_path / "set.json").read_text(encoding="utf-8")
    assert [record["kind"] for record in json.loads(saved)] == ["trap", "trap", "twin", "twin"]
    assert strooplab(*request, "--seed", seed, "--json").stdout == saved
    assert strooplab("puzzles", "solve", "set.json", "--json").stdout == saved
    assert "already exists" in strooplab(*request, "--out", "set.json", ok=False).stderr


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (("--moves", "2-5"), "No trap of length 2 exists"),
        (("--moves", "40"), "No puzzles of 40 moves"),
        (("--moves", "6-4"), "write lengths as"),
        (("--count", "0"), "use 1 to"),
        (("--kind", "straight", "--twins"), "traps with their twins"),
    ],
)
def test_make_refuses_what_cannot_be_made(strooplab, request_, message):
    done = strooplab("puzzles", "make", "--json", *request_, ok=False)
    assert message in done.stderr
    assert done.stdout == ""


@pytest.mark.slow
def test_solve_refuses_a_position_too_large_to_search(strooplab, tmp_path):
    # Countless ways to build up to 10, and none beyond.
    piles = [[*range(9, 0, -1)] * 2] * 4
    huge = {"build": [0] * 4, "hand": [0, 1, 2, 3, 4], "discards": piles, "stock_top": 12}
    done = strooplab("puzzles", "solve", save(tmp_path, [GOOD, huge]), "--json", ok=False)
    assert done.stderr.startswith("mine.json, position 2: too large to solve exactly")


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (GOOD, "not a list of positions"),
        ([7], "position 1: 7 is not a position"),
        ([GOOD | {"id": [1]}], "Use a whole number or text"),
        ([{"build": [0] * 4}], '"hand" is missing'),
        ([{key.title(): value for key, value in GOOD.items()}], 'Is "Build" meant'),
        ([GOOD | {"build": [1, 2, 3]}], "list of 4 top values"),
        ([GOOD | {"build": [12, 0, 0, 0]}], "set aside and counts as 0"),
        ([GOOD | {"hand": [13]}], '"hand" has 13, which is no card'),
        ([GOOD | {"hand": [True]}], "true, which is no card"),
        ([GOOD | {"hand": [1.5]}], "1.5, which is no card"),
        ([GOOD | {"hand": ["W"]}], "0 for a wild"),
        ([GOOD | {"hand": [1] * 6}], "the hand has 6 cards"),
        ([GOOD | {"discards": [1, 2, 3, 4]}], "discard pile 1 is 1"),
        ([GOOD | {"stock_top": None}], '"stock_top" has null'),
        ([GOOD | {"discards": [[0] * 500] * 4}], "2,000 wilds, and the deck has 18"),
        ([GOOD | {"discards": [[7] * 3] * 4}], "13 7s, and the deck has 12"),
    ],
)
def test_a_malformed_position_is_refused_with_its_place(records, message):
    with pytest.raises(StrooplabError, match=r"^mine\.json") as caught:
        entries(records, "mine.json")
    assert message in str(caught.value)
