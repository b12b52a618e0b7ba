"""The order in which a participant meets the puzzles and the episodes."""

from collections.abc import Sequence
from itertools import cycle, permutations
from random import Random
from typing import TypeVar

from ...stimuli.skipbo.puzzles import Puzzle

T = TypeVar("T")


def twins_apart(groups: Sequence[tuple[Puzzle, ...]], rng: Random) -> list[Puzzle]:
    """A random order in which each trap and its twin lie half the list apart.

    At each length, the trap comes first in half of the pairs.
    """
    pairs = [
        (group[0].min_moves, tuple(sorted(group, key=lambda puzzle: puzzle.kind)))
        for group in groups
        if len(group) == 2
    ]
    singles = [group[0] for group in groups if len(group) == 1]
    rng.shuffle(singles)
    middle = len(singles) // 2
    odd = [singles.pop()] if len(singles) % 2 else []
    columns = [
        *_in_every_order(pairs, 2, rng),
        *zip(singles[:middle], singles[middle:], strict=True),
    ]
    rng.shuffle(columns)
    return [*(first for first, _ in columns), *odd, *(second for _, second in columns)]


def loads_mixed(
    groups: Sequence[tuple[Puzzle, ...]], loads: Sequence[str], rng: Random
) -> list[tuple[str, Puzzle]]:
    """An episode of each load from each group of boards, with the loads' orders equally often."""
    dealt = [
        (boards[0].min_moves, tuple(zip(loads, rng.sample(boards, len(loads)), strict=True)))
        for boards in groups
    ]
    turned = _in_every_order(dealt, len(loads), rng)
    return [episode for group in rng.sample(turned, len(turned)) for episode in group]


def _in_every_order(
    groups: Sequence[tuple[int, tuple[T, ...]]], size: int, rng: Random
) -> list[tuple[T, ...]]:
    """Groups, each given with its puzzles' length. The orders take turns within each length."""
    by_length = sorted(rng.sample(groups, len(groups)), key=lambda group: group[0])
    orders = list(permutations(range(size)))
    ways = cycle(rng.sample(orders, len(orders)))
    return [tuple(group[place] for place in next(ways)) for _, group in by_length]
