"""The generator of orders, against the checker and a brute-force search."""

from itertools import permutations, product
from random import Random
from statistics import fmean

import pytest

from strooplab.stimuli.tasks.arrange import arrange
from strooplab.stimuli.tasks.constraints import Constraint


def meets(rows, rules):
    return all(
        rule.holds(column) for rule, column in zip(rules, zip(*rows, strict=True), strict=True)
    )


@pytest.mark.parametrize(
    ("name", "limit", "values", "holds"),
    [
        ("max_run", 2, "aabaab", True),
        ("max_run", 2, "abaaab", False),
        ("min_gap", 2, "abcabc", True),
        ("min_gap", 2, "abcbac", False),
        ("max_run", 1, ["", "", "a"], True),
        ("min_gap", 1, ["", "", "a"], True),
    ],
)
def test_the_checker(name, limit, values, holds):
    assert Constraint(name, "x", limit).holds(values) == holds


@pytest.mark.parametrize("seed", range(8))
def test_a_small_design_is_dealt_exactly_when_a_brute_force_finds_an_order(seed):
    rng = Random(seed)
    for _ in range(6):
        count = rng.randint(1, 2)
        rules = [
            Constraint(rng.choice(["max_run", "min_gap"]), "x", rng.randint(1, 2))
            for _ in range(count)
        ]
        rows = [tuple(rng.choice("abc") for _ in rules) for _ in range(6)]
        possible = any(meets(order, rules) for order in permutations(rows))
        if count == 1:
            assert (rules[0].obstacle([row[0] for row in rows]) is None) == possible
        if possible:
            order = arrange(rows, rules, rng)
            assert sorted(order) == list(range(6))
            assert meets([rows[index] for index in order], rules)


RUN, GAP = (
    lambda limit, name=name: Constraint(name, "x", limit) for name in ("max_run", "min_gap")
)


@pytest.mark.parametrize(
    ("rows", "rules"),
    [
        ([("c",)] * 1665 + [("i",)] * 332, [RUN(5)]),
        ([("a",)] * 1000 + [("b",)] * 999, [RUN(1)]),
        ([(str(n),) for n in range(20)] * 100, [GAP(19)]),
        (list(product("abcd", "abcd")) * 125, [RUN(1), RUN(1)]),
        (list(product(map(str, range(500)), "abcd")), [GAP(300), GAP(2)]),
        (list(product("ab", "abc")) * 333, [RUN(1), RUN(1)]),
    ],
)
def test_a_large_design_with_little_or_no_room_is_dealt(rows, rules):
    order = arrange(rows, rules, Random(1))
    assert sorted(order) == list(range(len(rows)))
    assert meets([rows[index] for index in order], rules)


def test_the_commonest_value_is_spread_over_the_whole_block():
    rows = [("c",)] * 160 + [("i",)] * 40
    orders = [arrange(rows, [RUN(5)], Random(seed)) for seed in range(20)]
    for start in range(0, 200, 50):
        share = fmean(index < 160 for order in orders for index in order[start : start + 50])
        assert share == pytest.approx(0.8, abs=0.03)
