"""Audits the cards in real logs. The checker knows only the log's columns, not the generator."""

from collections import Counter
from itertools import groupby, pairwise
from random import Random

import pytest

from strooplab.experiment.design.protocol import load_protocol
from support.sessions import cards_dealt, protocol_of, sit, step, trials_of

COLOURS = {"red", "green", "blue", "yellow"}


def blocks(rows, phase="test"):
    runs = [list(block) for _, block in groupby(rows, lambda row: row["block"])]
    return [run for run in runs if run[-1]["phase"] == phase]


def target(row):
    return row["ink_colour"] if row["card_kind"] == "splatter" else row["word"]


def congruency(row):
    if row["word"] not in COLOURS or row["ink_colour"] not in COLOURS:
        return "neutral"
    return "congruent" if row["word"] == row["ink_colour"] else "incongruent"


def longest_run(rows, feature):
    return max(len(list(run)) for _, run in groupby(rows, feature))


def faults(block, chain):
    """What is wrong with a block of alternating pairs, which begins with its warm-up."""
    steps = list(pairwise(block))
    mixed = block[0]["block_type"] == "mixed"
    levels = len({congruency(row) for row in block}) * (2 if mixed else 1)
    cells = Counter(
        (a["card_kind"], congruency(a), b["card_kind"], congruency(b), target(b)) for a, b in steps
    )
    left, inner_left, inner_right, right = block[0]["hand_order"].split()
    checks = {
        "warm-up": [row["phase"] for row in block] == ["warmup"] + ["test"] * len(steps),
        "balance": len(cells) == 4 * levels**2 and len(set(cells.values())) == 1,
        "repeat": not any(
            ({a["word"], a["ink_colour"]} - {"white"}) & {b["word"], b["ink_colour"]}
            for a, b in steps
        ),
        "pairs": all(
            {row["word"], row["ink_colour"]} in ({left, right}, {inner_left, inner_right})
            for row in block
            if congruency(row) == "incongruent"
        ),
        "runs": longest_run(block, congruency) <= 5
        and (not mixed or longest_run(block, lambda row: row["card_kind"]) <= 5),
        "artwork": all(a["artwork"] != b["artwork"] for a, b in steps),
        "background": all(
            b["background_colour"] == (target(a) if chain else "grey") for a, b in steps
        )
        and not any(r["background_colour"] in (r["word"], r["ink_colour"]) for r in block),
        "labels": all(
            (row["congruency"], row["target_colour"]) == (congruency(row), target(row))
            for row in block
        )
        and all(b["previous_congruency"] == congruency(a) for a, b in steps),
    }
    return [name for name, passed in checks.items() if not passed]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("name", ["stroopd", "classic"])
def test_every_block_is_exactly_balanced(tmp_path, name, seed):
    sit(load_protocol(name), tmp_path, seed=seed)
    found = blocks(trials_of(tmp_path))
    assert [len(block) - 1 for block in found] == (
        [72, 72, 64, 64, 64, 64, 72, 72] if name == "stroopd" else [144] * 5
    )
    assert [faults(block, chain=name == "stroopd") for block in found] == [[]] * len(found)


def test_the_checker_rejects_a_plain_shuffle(tmp_path):
    sit(load_protocol("stroopd"), tmp_path)
    warmup, *cards = blocks(trials_of(tmp_path))[2]
    Random(0).shuffle(cards)
    assert {"balance", "repeat", "artwork", "background"} <= set(faults([warmup, *cards], True))


def test_a_neutral_word_does_not_give_the_answer_away(tmp_path):
    sit(load_protocol("classic"), tmp_path)
    for block in blocks(trials_of(tmp_path)):
        items = Counter((r["word"], r["ink_colour"]) for r in block[1:] if not r["word_colour"])
        assert len(items) == 8
        assert max(items.values()) - min(items.values()) <= 2


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("keys", "congruent", "incongruent"),
    [
        ({"trials": 72}, 6, 2),
        ({"trials": 48, "neutral": False}, 6, 2),
        ({"trials": 96, "congruent_share": 0.75}, 18, 2),
        ({"trials": 240, "congruent_share": 0.8}, 48, 4),
        ({"trials": 60, "congruent_share": 0.2}, 3, 4),
        ({"trials": 64, "equal_frequency": True}, 4, 4),
        ({"trials": 96, "task": "mixed", "congruent_share": 0.75}, 18, 2),
    ],
)
def test_all_pairings_come_in_the_chosen_share(tmp_path, keys, congruent, incongruent, seed):
    sit(protocol_of(tmp_path, 'pairing = "all"\n' + step(**keys)), tmp_path, seed=seed)
    rows = trials_of(tmp_path)
    items = Counter((row["word"], row["ink_colour"]) for row in rows[1:] if row["word_colour"])
    assert items == {(w, i): congruent if w == i else incongruent for w in COLOURS for i in COLOURS}
    assert longest_run(rows, congruency) <= 5
    if keys.get("task") == "mixed":
        assert longest_run(rows, lambda row: row["task"]) <= 5


@pytest.mark.parametrize("seed", range(5))
def test_the_demo_uses_all_twelve_pairings_with_no_ink_twice_running(tmp_path, seed):
    sit(load_protocol("demo"), tmp_path, seed=seed)
    rows = trials_of(tmp_path)
    assert [len(run) for run in blocks(rows, "practice")] == [8]
    for run, pairings in zip(blocks(rows), (4, 12, 12, 4), strict=True):
        items = Counter((row["word"], row["ink_colour"]) for row in run)
        assert list(items.values()) == [24 // pairings] * pairings
        assert {congruency(row) for row in run} == {"congruent" if pairings == 4 else "incongruent"}
        assert longest_run(run, target) == 1


def test_the_seed_settles_the_sequence(tmp_path):
    for folder, seed in (("a", 5), ("b", 5), ("c", 6)):
        sit(load_protocol("stroopd"), tmp_path / folder, seed=seed)
    a, b, c = (cards_dealt(trials_of(tmp_path / folder)) for folder in "abc")
    assert a == b != c


def test_keys_follow_a_latin_square_crossed_with_the_task_order(tmp_path):
    text = "counterbalance_order = true\n" + step(trials=36) + step(task="word", trials=36)
    protocol, seen = protocol_of(tmp_path, text), []
    for number in range(16):
        sit(protocol, tmp_path, f"p{number}", seed=number)
        first = trials_of(tmp_path, f"p{number}")[0]
        seen.append((first["hand_order"], first["task"]))
        assert max(Counter(seen).values()) == number // 8 + 1
    for key in range(4):
        assert Counter(hand.split()[key] for hand, _ in seen[:4]) == Counter(COLOURS)
    assert Counter(task for _, task in seen[:4]) == {"ink": 2, "word": 2}


def test_someone_who_returns_keeps_their_keys_and_pilots_take_no_place(tmp_path):
    protocol = protocol_of(tmp_path, step(trials=36))
    first = sit(protocol, tmp_path, "1")
    sit(protocol, tmp_path, "trial-run", pilot=True)
    assert sit(protocol, tmp_path, "1", session=2, seed=9)["key_map"] == first["key_map"]
    other = sit(load_protocol("stroopd"), tmp_path, "1", session=3, seed=4)
    assert other["key_map"] == first["key_map"]
    groups = {sit(protocol, tmp_path, name)["group"] for name in "234"}
    assert groups | {first["group"]} == {1, 2, 3, 4}
