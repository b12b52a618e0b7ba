"""Rules that judge each response time against the others in its cell. Each says which stay."""

import numpy as np
from numpy.typing import ArrayLike

from .grouped import Cells, ratio
from .trials import Floats, Mask

# Van Selst and Jolicoeur (1994), table 4: the criterion in SDs for each size of cell.
SIZES = (*range(4, 16), 20, 25, 30, 35, 50, 100)
NON_RECURSIVE = (
    *(1.458, 1.68, 1.841, 1.961, 2.05, 2.12, 2.173, 2.22, 2.246),
    *(2.274, 2.31, 2.326, 2.391, 2.41, 2.4305, 2.45, 2.48, 2.5),
)
MODIFIED_RECURSIVE = (
    *(8.0, 6.2, 5.3, 4.8, 4.475, 4.25, 4.11, 4.0, 3.92),
    *(3.85, 3.8, 3.75, 3.64, 3.595, 3.55, 3.54, 3.51, 3.5),
)
_MAD_TO_SD = 1.4826
# Rounding error must not make an outlier of a value in a cell that has no spread.
_SLACK_MS = 1e-6


def by_sd(cells: Cells, criterion: ArrayLike, upper_only: bool = False) -> Mask:
    return _within(cells, cells.mean, np.sqrt(cells.variance) * criterion, upper_only)


def by_mad(cells: Cells, criterion: float, upper_only: bool = False) -> Mask:
    distances = Cells(cells.cell, np.abs(cells.values - cells.median[cells.cell]), cells.count)
    return _within(cells, cells.median, distances.median * _MAD_TO_SD * criterion, upper_only)


def non_recursive(cells: Cells) -> Mask:
    """One pass, with a criterion that grows with the cell. Cells under four stay whole."""
    return by_sd(cells, np.interp(cells.n, SIZES, NON_RECURSIVE, left=np.nan))


def modified_recursive(cells: Cells) -> Mask:
    """Set the slowest aside to get a mean and an SD, drop either extreme beyond them, repeat."""
    cell = cells.cell[cells.order]
    x = cells.ordered - cells.mean[cell]
    low, high = cells.start.copy(), cells.start + cells.n - 1
    sums, squares = (np.bincount(cell, values, cells.count) for values in (x, x * x))
    kept = np.ones(len(x), dtype=bool)
    active = np.flatnonzero(cells.n >= 4)
    while len(active):
        fastest, slowest = x[low[active]], x[high[active]]
        rest = high[active] - low[active]
        mean = (sums[active] - slowest) / rest
        variance = (squares[active] - slowest**2 - rest * mean**2) / (rest - 1)
        reach = np.sqrt(variance.clip(0)) * np.interp(rest + 1, SIZES, MODIFIED_RECURSIVE)
        slow, fast = slowest > mean + reach + _SLACK_MS, fastest < mean - reach - _SLACK_MS
        for end, hit, step in ((high, active[slow], -1), (low, active[fast], 1)):
            kept[end[hit]] = False
            sums[hit] -= x[end[hit]]
            squares[hit] -= x[end[hit]] ** 2
            end[hit] += step
        active = active[(slow | fast) & (high[active] - low[active] >= 4)]
    result = np.empty_like(kept)
    result[cells.order] = kept
    return result


def hybrid_weights(cells: Cells) -> Floats:
    """Weights that make a cell's mean the average of its means under the two rules above."""
    one, other = (rule(cells).astype(float) for rule in (non_recursive, modified_recursive))
    n_one, n_other = cells.total(one)[cells.cell], cells.total(other)[cells.cell]
    return (ratio(one, n_one) + ratio(other, n_other)) * (n_one + n_other) / 4


def _within(cells: Cells, centre: Floats, reach: Floats, upper_only: bool) -> Mask:
    distance = cells.values - centre[cells.cell]
    return ~((distance if upper_only else np.abs(distance)) > reach[cells.cell] + _SLACK_MS)
