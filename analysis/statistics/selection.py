"""The trials of a contrast, sorted into its cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ...stimuli.tasks.contrast import Contrast
from ..prepare.design import STROOPD, find_contrast, tasks_of
from ..prepare.grouped import Cells, ratio
from ..prepare.trials import Codes, Mask, codes, factor, holds, matches, occurring, people
from ..prepare.trimming import analysed, trimmed
from .inference import Floats, NotComputable
from .measures import centres, gather

_MOST_CONDITIONS = 8


@dataclass(frozen=True, eq=False)
class Selection:
    """Trials sorted into named cells. `cell` is −1 for the rest; `basis` says which were taken.

    With `by_share`, a participant has one set of cells for each kind of list that they met
    (see `prepare.lists`), and `grid` averages over those.
    """

    trials: pd.DataFrame
    cell: Codes
    weights: Mapping[str, float]
    basis: str
    by_share: bool = False
    _gathered: dict[str, Cells] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return list(self.weights)

    @property
    def signs(self) -> Floats:
        return np.array(list(self.weights.values()), dtype=float)

    def only(self, mask: Mask) -> Self:
        return replace(self, cell=np.where(mask, self.cell, -1), _gathered={})

    def on(self, trials: pd.DataFrame) -> Self:
        """The same cells of the same table under other trimming."""
        other = replace(self, trials=trials, _gathered={})
        other.__dict__["layout"] = self.layout
        return other

    def weighted(self, weights: Sequence[float]) -> Self:
        """Another contrast on the same cells."""
        return replace(self, weights=dict(zip(self.weights, weights, strict=True)))

    @cached_property
    def layout(self) -> tuple[Codes, int, list[int]]:
        """Each trial's place among its participant's cells, their number, and the shares used."""
        width, rows = len(self.weights), self.cell >= 0
        share = self.trials["_share"].to_numpy()[rows]
        if not self.by_share or not len(share) or share.min() == share.max():
            return self.cell, width, []
        kind, shares = pd.factorize(share, sort=True)
        person = codes(self.trials, "participant")[rows]
        shown = np.zeros((len(people(self.trials)), len(shares), width), dtype=bool)
        shown[person, kind, self.cell[rows]] = True
        met, whole = shown.any(axis=2), np.asarray(shown.all(axis=2))
        # If no list holds every cell, the lists themselves are what is compared.
        if not whole.any() or met.sum(axis=1).max() == 1:
            return self.cell, width, []
        place, rank = np.full(len(self.cell), -1), whole.cumsum(axis=1)[person, kind] - 1
        place[rows] = np.where(whole[person, kind], rank * width + self.cell[rows], -1)
        return place, width * int(whole.sum(axis=1).max()), shares[whole.any(axis=0)].tolist()

    @property
    def shares(self) -> list[int]:
        """The percentages of congruent trials within which the effect is computed, if any."""
        return self.layout[2]

    def cells(self, measure: str = "mean") -> Cells:
        key = "mean" if measure == "median" else measure
        if key not in self._gathered:
            self._gathered[key] = gather(self.trials, *self.layout[:2], key)
        return self._gathered[key]

    def by_list(self, values: Floats | Codes) -> Floats:
        """One value for each of `cells()`, as participants × kinds of list × cells."""
        width = len(self.weights)
        return np.asarray(values, dtype=float).reshape(-1, self.layout[1] // width, width)

    def grid(self, values: Floats, power: int = 1) -> Floats:
        """A row for each participant, averaged over lists. Variances of means take power 2."""
        table = self.by_list(values)
        if table.shape[1] == 1:
            return table[:, 0]
        whole = np.isfinite(table).all(axis=2, keepdims=True)
        return ratio(np.where(whole, table, 0).sum(axis=1), whole.sum(axis=1) ** power)

    def counts(self, measure: str = "mean") -> Codes:
        return np.asarray(self.by_list(self.cells(measure).n).sum(axis=1), dtype=np.intp)

    def table(self, measure: str = "mean") -> Floats:
        return self.grid(centres(self.cells(measure), measure))

    def natural(self, measure: str) -> Floats:
        """`table`, with the means of logs turned back into milliseconds."""
        return np.exp(self.table(measure)) if measure == "log" else self.table(measure)

    def scores(self, measure: str = "mean") -> Floats:
        """Each participant's effect. NaN where one of their cells is empty."""
        return np.asarray((self.table(measure) * self.signs).sum(axis=1))


def select(trials: pd.DataFrame, name: str | Contrast, across: str = "") -> Selection:
    """The trials of an effect. To split it `across` a column, all that column's levels stay."""
    trials = trimmed(trials)
    contrast = find_contrast(name, trials)
    rows, basis = contrast_rows(trials, contrast, across)
    if "previous_congruency" in contrast.columns and is_blocked(trials, rows):
        raise NotComputable("The conditions come in runs, so one hardly ever follows the other.")
    masks = [rows & matches(trials, cell.where) for cell in contrast.cells]
    empty = [cell.name for cell, mask in zip(contrast.cells, masks, strict=True) if not mask.any()]
    if empty:
        # With no trial that has the compared columns, it is the whole basis that is missing.
        has_basis = len(empty) < len(masks) or all(
            occurring(trials, column, rows) for column in contrast.compare
        )
        which = f"{empty[0].replace('_', ' ')} trials in the " * has_basis
        raise NotComputable(f"There are no {which}{basis}.")
    for column in contrast.matched:
        masks = _matched(trials, masks, column)
    weights = {cell.name: cell.sign for cell in contrast.cells}
    return Selection(trials, _numbered(masks), weights, basis, "congruency" in contrast.compare)


def conditions(trials: pd.DataFrame, of: str | Contrast) -> Selection:
    """The cells of a contrast, or of a task's first. With one column, also its other levels."""
    trials = trimmed(trials)
    if isinstance(of, str):
        own = (contrast for contrast in STROOPD.values() if tasks_of([contrast]) == [of])
        of = next(own, None) or find_contrast(of, trials)
    if len(of.compare) > 1 or of.levels or of.matched:
        return select(trials, of)
    rows, basis = contrast_rows(trials, of)
    ((column, (_, reference)),) = of.compare.items()
    if column != "congruency":
        pair, names = select(trials, of), occurring(trials, column, rows)
        if not 2 < len(names) <= _MOST_CONDITIONS:
            return pair
        if not reference.lstrip("-")[:1].isdigit():
            names.sort(key=reference.__ne__)
        masks = [rows & matches(trials, {column: (name,)}) for name in names]
        return Selection(trials, _numbered(masks), dict.fromkeys(names, 0), basis)
    if not (names := occurring(trials, "congruency", rows)):
        raise NotComputable(f"There are no {basis} with a congruency.")
    masks = [rows & holds(trials, "congruency", name) for name in names]
    return Selection(trials, _numbered(masks), dict.fromkeys(names, 0), basis, by_share=True)


def contrast_rows(trials: pd.DataFrame, contrast: Contrast, across: str = "") -> tuple[Mask, str]:
    """The rows that a contrast may use, and what they are called.

    Of its preferred parts, the first that has two conditions is taken. The choice is made once
    for the whole study, so that everyone's effect means the same.
    """
    test, tasks = analysed(trials), tasks_of([contrast])
    if tasks and not (test & holds(trials, "task", *tasks)).any():
        raise NotComputable(f"There are no test trials of the {' or '.join(tasks)} task.")
    rows = test & matches(trials, contrast.where)
    valued = factor(trials, across)[0] >= 0 if across and contrast.prefer else True
    for basis, part in contrast.prefer.items():
        if len(part.get(across, ())) == 1 and part[across] != ("",):
            basis, part = contrast.basis, {k: values for k, values in part.items() if k != across}
        chosen = rows & matches(trials, part)
        if len(occurring(trials, next(iter(contrast.compare)), chosen & valued)) > 1:
            return chosen, basis
    return rows, contrast.basis


def is_blocked(trials: pd.DataFrame, rows: Mask) -> bool:
    """Whether conditions come in runs: they change far less often than a shuffle would have it."""
    before, now = codes(trials, "_previous_congruency"), codes(trials, "congruency")
    known = rows & (before >= 0) & (now >= 0)
    if known.sum() < 8:
        return False
    expected = 1 - ((np.bincount(now[known]) / known.sum()) ** 2).sum()
    return bool((now != before)[known].mean() < expected / 4)


def _numbered(masks: list[Mask]) -> Codes:
    return np.select(masks, range(len(masks)), -1).astype(np.intp)


def _matched(trials: pd.DataFrame, masks: list[Mask], column: str) -> list[Mask]:
    """Only the levels of `column` that a participant met in every cell."""
    level, labels = factor(trials, column)
    pair = codes(trials, "participant") * (len(labels) + 1) + level + 1
    met = np.all([np.bincount(pair[mask], minlength=pair.max() + 1) for mask in masks], axis=0)
    return [mask & met[pair] for mask in masks]
