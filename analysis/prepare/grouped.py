"""Summaries of many small groups of values at once. An empty group gives NaN."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .trials import Codes, Floats


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """`top / bottom`, and NaN where `bottom` is not above zero."""
    divisor = np.asarray(bottom, dtype=float)
    return np.asarray(top / np.where(divisor > 0, divisor, np.nan))


class Cells:
    """`values`, each in the cell whose number is in `cell`. Weights affect the mean alone."""

    def __init__(
        self, cell: Codes, values: Floats, count: int, weights: Floats | None = None
    ) -> None:
        self.cell, self.values, self.count, self.weights = cell, values, count, weights
        self.n = np.bincount(cell, minlength=count)

    def total(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.cell, values, self.count), dtype=float)

    @cached_property
    def mean(self) -> Floats:
        if self.weights is None:
            return ratio(self.total(self.values), self.n)
        return ratio(self.total(self.values * self.weights), self.total(self.weights))

    @cached_property
    def variance(self) -> Floats:
        return ratio(self.total((self.values - self.mean[self.cell]) ** 2), self.n - 1)

    @cached_property
    def start(self) -> Codes:
        """Where each cell begins in `ordered`."""
        return np.asarray(self.n.cumsum() - self.n)

    @cached_property
    def order(self) -> Codes:
        """The rows by cell and then by value."""
        return self.grouped(np.argsort(self.values))

    @cached_property
    def ordered(self) -> Floats:
        return self.values[self.order]

    def grouped(self, rows: Codes) -> Codes:
        """`rows` by cell, each cell keeping their order."""
        # numpy sorts small integers in linear time.
        small = self.cell[rows].astype(np.min_scalar_type(self.count))
        return rows[np.argsort(small, kind="stable")]

    def at(self, rank: ArrayLike) -> Floats:
        """Each cell's value at a rank counted from 0, interpolated between neighbours."""
        if len(self.values) == 0:
            return np.full(self.count, np.nan)
        place = np.clip(rank, 0, np.maximum(self.n - 1, 0))
        low, high = (
            self.ordered.take(self.start + step(place).astype(int), mode="clip")
            for step in (np.floor, np.ceil)
        )
        return np.where(self.n > 0, low + (high - low) * (place % 1), np.nan)

    def quantile(self, p: float, kind: int = 7) -> Floats:
        """Hyndman and Fan's type 7 (the default of R and numpy) or type 5."""
        return self.at((self.n - 1) * p if kind == 7 else self.n * p - 0.5)

    @cached_property
    def median(self) -> Floats:
        return self.quantile(0.5)
