"""The generator and the frozen sets, audited by the tests' own brute force."""

import hashlib
from collections import Counter
from itertools import chain, product

import pytest

from strooplab.stimuli.errors import StrooplabError
from strooplab.stimuli.skipbo import PuzzleKind, make_puzzles, puzzles
from strooplab.stimuli.skipbo.puzzlefile import as_record, puzzles_from
from strooplab.stimuli.skipbo.sets import BUILT_IN
from strooplab.stimuli.textfile import read_json
from support.paths import FROZEN
from support.skipbo import PREFERENCES, fewest_moves, greedy_results, hand_can_empty


def cards(position):
    return sorted(chain(position.hand, *position.discards))


def audit(made):
    by_id = {puzzle.id: puzzle for puzzle in made}
    assert len(by_id) == len({puzzle.position for puzzle in made}) == len(made)
    for puzzle in made:
        position = puzzle.position
        assert fewest_moves(position) == puzzle.min_moves
        assert len(position.hand) == 5
        assert not hand_can_empty(position)
        for preference in PREFERENCES:
            assert greedy_results(position, puzzle.min_moves, preference) == {puzzle.kind != "trap"}
        if puzzle.twin:
            twin = by_id[puzzle.twin]
            assert (twin.twin, twin.min_moves) == (puzzle.id, puzzle.min_moves)
            assert {twin.kind, puzzle.kind} == {"trap", "twin"}
            assert cards(twin.position) == cards(position)
            assert twin.position.build == position.build
            assert twin.position.stock_top == position.stock_top


def census(made):
    return Counter((puzzle.kind, puzzle.min_moves) for puzzle in made)


def built_in(name):
    return puzzles_from(read_json(BUILT_IN[name]), name)


@pytest.mark.slow
def test_traps_defeat_every_greedy_player_and_their_twins_none():
    made = make_puzzles(10, 7, range(3, 8), twins=True)
    assert census(made) == {(kind, n): 2 for kind in ("trap", "twin") for n in range(3, 8)}
    audit(made)


def test_straight_runs_yield_to_every_greedy_player():
    made = make_puzzles(12, 7, range(1, 7), PuzzleKind.STRAIGHT)
    assert census(made) == {("straight", n): 2 for n in range(1, 7)}
    audit(made)


def test_the_seed_decides_the_puzzles():
    assert make_puzzles(3, 1) == make_puzzles(3, 1) != make_puzzles(3, 2)


def test_made_puzzles_survive_a_file():
    made = make_puzzles(3, 4, twins=True)
    assert puzzles_from([as_record(puzzle) for puzzle in made], "file") == made


def test_a_search_that_finds_too_few_says_which_part(monkeypatch):
    monkeypatch.setattr(puzzles, "MAX_LAYOUTS", 300)
    with pytest.raises(StrooplabError, match="only 0 of the 2 traps of 12 moves with twins"):
        make_puzzles(4, 1, (4, 12), twins=True)


def test_the_standard_set_is_eight_traps_of_each_length_with_their_twins():
    made = built_in("standard")
    assert census(made) == {(kind, n): 8 for kind in ("trap", "twin") for n in (4, 5, 6)}
    audit(made)


def test_the_episodes_have_traps_of_their_own_that_spare_moves_do_not_open_to_greed():
    made = built_in("episodes")
    assert census(made) == {("trap", n): 8 for n in (4, 5, 6)}
    audit(made)
    for puzzle, preference in product(made, PREFERENCES):
        assert greedy_results(puzzle.position, puzzle.min_moves + 2, preference) == {False}
    assert not {p.position for p in made} & {p.position for p in built_in("standard")}


@pytest.mark.parametrize(
    ("name", "digest"), [("standard", "925430ee420fa710"), ("episodes", "21942f4f8e8db52a")]
)
def test_the_sets_are_frozen(name, digest):
    text = "\n".join(f"{puzzle.id} {puzzle.position}" for puzzle in built_in(name))
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == digest


def test_a_version_1_puzzle_file_still_opens():
    made = puzzles_from(read_json(FROZEN / "puzzles-v1.json"), "v1")
    assert [(p.id, p.kind, p.min_moves, p.twin) for p in made] == [
        ("1", "trap", 4, "3"),
        ("2", "trap", 5, "4"),
        ("3", "twin", 4, "1"),
        ("4", "twin", 5, "2"),
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": "=1+1"}, "cannot go into a log"),
        ({"id": 2}, "position 2: an earlier position has this id"),
        ({"hand": [], "discards": [[]] * 4}, "cannot be played"),
        ({"min_moves": 9}, "is 9, but the fewest moves are 4"),
        ({"twin": 9}, 'twin "9" is not in the file'),
        ({"twin": None}, "does not name it in return"),
    ],
)
def test_a_file_unfit_for_participants_is_refused(change, message):
    records = [as_record(puzzle) for puzzle in make_puzzles(1, 1, twins=True)]
    with pytest.raises(StrooplabError, match=message):
        puzzles_from([records[0] | change, records[1]], "mine.json")


def test_twins_in_name_only_are_refused():
    first, _, _, other = (as_record(puzzle) for puzzle in make_puzzles(2, 1, [4], twins=True))
    with pytest.raises(StrooplabError, match="is not its twin"):
        puzzles_from([first | {"twin": 4}, other | {"twin": 1}], "mine.json")
