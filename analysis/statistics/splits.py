"""Thousands of random half splits of every cell, without shuffling every cell for each.

All cells of one size share a matrix of random masks, so the sums of their halves are one matrix
product. Each cell is shuffled once and goes through the masks from a random start of its own, so
that the splits of different cells are independent. Single precision is ample, since the values
are centred first and the splits' own chance error is far larger.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..prepare.grouped import Cells
from ..prepare.trials import Codes
from .inference import Floats

Singles = NDArray[np.float32]

# Bounds the working arrays at about 16 MB each.
_MOST_VALUES = 4_000_000
# How many different starts there are.
_STARTS = 128


def half_effects(
    cells: Cells,
    wanted: Codes,
    signs: Floats,
    splits: int,
    rng: np.random.Generator,
    median: bool = False,
) -> Iterator[tuple[Singles, Singles]]:
    """Rounds of the effect in each half, less a constant: participants by splits.

    `wanted` has a row of cell numbers for each sign. Each such cell must have two values or
    more, and its first half gets n // 2 of them.
    """
    centre = cells.median if median else cells.mean
    effects = signs @ centre[wanted]
    effects = (effects - effects.mean()).astype(np.float32)[:, None]
    sizes = cells.n[wanted]
    # In the order of size, the cells of one size are one slice of every working array.
    order = np.argsort(sizes, axis=None, kind="stable")
    place = np.argsort(order).reshape(wanted.shape)
    blocks = {}
    runs = np.unique(sizes.flat[order], return_index=True, return_counts=True)
    for size, start, count in zip(*runs, strict=True):
        own = wanted.flat[order[start : start + count]][:, None]
        values = (cells.ordered[cells.start[own] + np.arange(size)] - centre[own]).astype("f4")
        blocks[size] = (
            slice(start, start + count),
            values if median else rng.permuted(values, axis=1),
        )
    # A centred cell sums to zero, so one half's sum is minus the other's.
    shares = (1, 1) if median else (1 / (sizes // 2), -1 / (sizes - sizes // 2))
    weights = [np.broadcast_to(signs[:, None] * s, wanted.shape).astype("f4") for s in shares]
    step = int(np.clip(_MOST_VALUES // max(wanted.size, *blocks), 1, min(splits, 2500)))
    table = np.empty((1 + median, wanted.size, step + _STARTS), dtype=np.float32)
    for done in range(0, splits, step):
        for size, masks in _growing_masks(max(blocks), step + _STARTS, rng):
            if size in blocks:
                rows, values = blocks[size]
                if median:
                    table[:, rows] = _medians(values, masks, rng)
                else:
                    np.matmul(values, masks, out=table[0, rows])
        windows = sliding_window_view(table, min(step, splits - done), axis=2)
        starts = rng.integers(_STARTS, size=wanted.shape)
        found = [half[place, starts] for half in windows]
        yield (
            effects + np.einsum("cps,cp->ps", found[0], weights[0]),
            effects + np.einsum("cps,cp->ps", found[-1], weights[1]),
        )


def _growing_masks(
    largest: int, count: int, rng: np.random.Generator
) -> Iterator[tuple[int, Singles]]:
    """For each size, `count` columns that each mark a random size // 2 of the rows.

    This is Fisher and Yates's shuffle, inside out, of the labels 0, 1, 0, 1, ...: one swap makes
    the masks of the next size, and they are uniformly random at every size on the way.
    """
    masks, columns = np.zeros((largest, count), dtype=np.float32), np.arange(count)
    flat = masks.ravel()
    for row in range(1, largest):
        other = rng.integers(row + 1, size=count) * count + columns
        masks[row] = flat[other]
        flat[other] = row % 2
        yield row + 1, masks[: row + 1]


def _medians(values: Singles, masks: Singles, rng: np.random.Generator) -> list[Singles]:
    """The values are sorted, so a mask says where its medians are. Each cell draws its masks."""
    size, count = masks.shape
    drawn = rng.integers(count, size=(len(values), count))
    marked = masks.cumsum(axis=0)
    unmarked = np.arange(1, size + 1, dtype=np.float32)[:, None] - marked
    medians = []
    for seen, n in ((marked, size // 2), (unmarked, size - size // 2)):
        low, high = ((seen <= rank).sum(axis=0)[drawn] for rank in ((n - 1) // 2, n // 2))
        medians.append(
            (np.take_along_axis(values, low, 1) + np.take_along_axis(values, high, 1)) / 2
        )
    return medians
