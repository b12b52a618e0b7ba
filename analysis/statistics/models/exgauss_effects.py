"""A contrast in the ex-Gaussian parameters of each participant's cells."""

from dataclasses import dataclass

import numpy as np

from ...prepare.grouped import Cells, ratio
from ...prepare.trials import Floats, Mask
from ..inference import NotComputable, Result, paired_test
from ..measures import with_unit
from ..selection import Selection
from .exgauss import FEWEST_TRIALS, PARAMETERS, fit_cells

# Cells count as unequal by design if one has, on average, this many times another's trials.
UNEQUAL = 1.25


@dataclass(frozen=True, eq=False)
class ExGaussianEffect:
    """`tables` has participants × cells for each parameter, and `scores` their effects.

    A fit's bias depends on its number of trials, so unequal cells would differ by bias alone.
    The scores then come from `equalised` fits, to samples of the same size.
    """

    selection: Selection
    tables: dict[str, Floats]
    scores: dict[str, Floats]
    at_bound: Mask
    equalised: bool

    @property
    def complete(self) -> Mask:
        return np.isfinite(self.scores["mu"])

    def test(self, parameter: str) -> Result:
        means = self.tables[parameter][self.complete].mean(axis=0).tolist()
        cells = dict(zip(self.selection.names, means, strict=True))
        return with_unit(paired_test(self.scores[parameter]), "mean") | {"cells_ms": cells}


def exgauss_effect(selection: Selection, seed: int = 0) -> ExGaussianEffect:
    cells, width = selection.cells(), len(selection.names)
    fits = fit_cells(cells)
    whole = np.isfinite(fits.parameters[:, 0].reshape(-1, width).sum(axis=1))
    if not whole.any():
        raise NotComputable(
            f"No participant has {FEWEST_TRIALS} valid trials, not all alike, in every cell."
        )
    sizes = cells.n.reshape(-1, width)[whole].mean(axis=0)
    equalised = bool(sizes.max() > UNEQUAL * sizes.min())
    compared = equalised_fits(cells, width, whole, seed) if equalised else fits.parameters
    return ExGaussianEffect(
        selection,
        {name: selection.grid(fits.parameters[:, at]) for at, name in enumerate(PARAMETERS)},
        {k: selection.grid(compared[:, at]) @ selection.signs for at, k in enumerate(PARAMETERS)},
        np.asarray(selection.by_list(fits.at_bound.astype(float)).any(axis=1)),
        equalised,
    )


def equalised_fits(cells: Cells, width: int, whole: Mask, seed: int) -> Floats:
    """Each cell's mean fit over random samples as large as its participant's smallest cell.

    The samples follow one another through a shuffle of the cell, until every trial is used.
    """
    size = np.repeat(cells.n.reshape(-1, width).min(axis=1), width)
    samples = np.where(np.repeat(whole, width), -(-cells.n // np.maximum(size, 1)), 0)
    # The shuffle starts from the sorted times, so that the order of the rows plays no part.
    shuffled = cells.values[cells.grouped(np.random.default_rng(seed).permutation(cells.order))]
    drawn = samples * size
    cell = np.repeat(np.arange(cells.count), drawn)
    place = np.arange(len(cell)) - (drawn.cumsum() - drawn)[cell]
    sample = (samples.cumsum() - samples)[cell] + place // size[cell]
    values = shuffled[cells.start[cell] + place % cells.n[cell]]
    fitted = fit_cells(Cells(sample, values, int(samples.sum()))).parameters
    owner = np.repeat(np.arange(cells.count), samples)
    return np.column_stack([ratio(np.bincount(owner, x, cells.count), samples) for x in fitted.T])
