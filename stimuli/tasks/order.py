"""Random orders of trials."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from random import Random
from typing import TypeVar

MAX_RUN = 5
# A larger share of one sort of trial leaves too few others to keep its runs that short.
MAX_SHARE = Fraction(4, 5)
T = TypeVar("T")


def shuffled_decks(deck: Sequence[T], rng: Random) -> Iterator[T]:
    """The whole deck again and again, each time in a new order."""
    while True:
        yield from rng.sample(deck, len(deck))


def beyond_cap(values: Sequence[Hashable], cap: int) -> set[int]:
    """The places that lie in a run of more than `cap` equal values."""
    places: set[int] = set()
    start = 0
    for _, run in groupby(values):
        end = start + len(list(run))
        if end - start > cap:
            places.update(range(start, end))
        start = end
    return places


def spread(
    items: list[T],
    features: Sequence[Callable[[T], Hashable]],
    cap: int,
    rng: Random,
    fixed: int = 0,
) -> None:
    """Shuffle all but the first `fixed`, then swap at random until no run exceeds `cap`.

    Filling from the left instead would push the commonest sort of trial towards the end.
    """
    items[fixed:] = rng.sample(items[fixed:], len(items) - fixed)
    rows = [list(map(feature, items)) for feature in features]
    while crowded := sorted({i for row in rows for i in beyond_cap(row, cap) if i >= fixed}):
        for i in rng.sample(crowded, len(crowded)):
            j = rng.randrange(fixed, len(items))
            if sum(_swap(row, i, j, cap) for row in rows) <= 0:
                items[i], items[j] = items[j], items[i]
            else:
                for row in rows:
                    row[i], row[j] = row[j], row[i]


def _swap(row: list[Hashable], i: int, j: int, cap: int) -> int:
    """Swap two values, and return how many more then lie beyond the cap."""
    change = 0
    for place, value in ((i, row[j]), (j, row[i])) if row[i] != row[j] else ():
        change -= _excess(row, place, cap)
        row[place] = value
        change += _excess(row, place, cap)
    return change


def _excess(row: list[Hashable], place: int, cap: int) -> int:
    low, high, value = place, place + 1, row[place]
    while low > 0 and place - low < cap and row[low - 1] == value:
        low -= 1
    while high < len(row) and high - place <= cap and row[high] == value:
        high += 1
    return max(0, high - low - cap)
