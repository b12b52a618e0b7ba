"""Finding a random order of trials that meets a block's constraints."""

from collections.abc import Sequence
from random import Random

import numpy as np

from .constraints import Constraint

# How many trials may be placed, over all attempts, before the search gives up.
_EFFORT = 4000
# How strongly a value that is running out of room is favoured. This power keeps the commonest
# value as frequent at the end of a block as at its start.
_URGENCY = 0.4


def arrange(
    rows: Sequence[tuple[str, ...]], constraints: Sequence[Constraint], rng: Random
) -> list[int] | None:
    """An order of `rows`, which hold a value for each constraint; or None if none was found."""
    shuffled = rng.sample(range(len(rows)), len(rows))
    if not constraints:
        return shuffled
    sorts: dict[tuple[str, ...], list[int]] = {row: [] for row in sorted(rows)}
    for index in shuffled:
        sorts[rows[index]].append(index)
    search, piles = _Search(list(sorts), constraints), list(sorts.values())
    # The second stream is the same for everyone, so a design that passed its check never fails.
    for stream in (rng, Random(0)):
        for _ in range(max(1, _EFFORT // len(rows))):
            if order := search.attempt([len(pile) for pile in piles], stream):
                return [piles[sort].pop() for sort in order]
    return None


class _Search:
    """Places trials from left to right. Trials with equal values are one `sort`."""

    def __init__(self, sorts: list[tuple[str, ...]], constraints: Sequence[Constraint]) -> None:
        self._constraints = constraints
        # For each constraint, the number of each sort's value. The empty value is number 0.
        self._codes = [
            np.unique(["", *c], return_inverse=True)[1][1:] for c in zip(*sorts, strict=True)
        ]
        self._lists = [codes.tolist() for codes in self._codes]

    def attempt(self, counts: list[int], rng: Random) -> list[int] | None:
        left, order = np.array(counts, dtype=float), list[int]()
        repairs = 12
        for room in reversed(range(sum(counts))):
            weights = self._weights(left, order, room).cumsum()
            if weights[-1] > 0:
                sort = int(weights.searchsorted(rng.random() * weights[-1], "right"))
                order.append(sort)
            else:
                sort, repairs = rng.choice(left.nonzero()[0].tolist()), repairs - 1
                if repairs < 0 or not self._insert(order, sort, rng):
                    return None
            left[sort] -= 1
        return order

    def _weights(self, left: np.ndarray, order: list[int], room: int) -> np.ndarray:
        """How likely each sort is to come next. `room` is the number of places after this one."""
        weights = left.copy()
        for rule, codes, listed in zip(self._constraints, self._codes, self._lists, strict=True):
            recent = [listed[sort] for sort in order[-rule.limit :]]
            if rule.name == "max_run":
                fits = room - room // (rule.limit + 1)
                recent *= len(recent) == rule.limit and len(set(recent)) == 1
            else:
                fits = -(-room // (rule.limit + 1))
            spare = 1 - np.bincount(codes, left) / (fits + 0.5)
            favour = np.maximum(spare, 1e-15) ** -_URGENCY
            favour[recent] = 0
            favour[0] = 1
            weights *= favour[codes]
        return weights

    def _insert(self, order: list[int], sort: int, rng: Random) -> bool:
        """Nothing fits at the end, so look for an earlier place that takes `sort`."""
        for place in rng.sample(range(len(order)), min(len(order), 600)):
            if all(
                _fits(rule, codes, order, place, codes[sort])
                for rule, codes in zip(self._constraints, self._lists, strict=True)
            ):
                order.insert(place, sort)
                return True
        return False


def _fits(rule: Constraint, codes: list[int], order: list[int], place: int, value: int) -> bool:
    before = [codes[sort] == value for sort in order[max(0, place - rule.limit) : place]][::-1]
    after = [codes[sort] == value for sort in order[place : place + rule.limit]]
    if rule.name == "min_gap":
        return not (value and any(before + after))
    return not value or [*before, False].index(False) + [*after, False].index(False) < rule.limit
