"""The mixed models of a contrast: which trials, factors and items each one takes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ....stimuli.tasks.contrast import Contrast
from ...prepare.trials import Codes, Floats, Mask, codes, factor
from ..inference import NotComputable, Result
from ..measures import values_that_count
from ..selection import Selection, select
from .factorial import Factor, MixedModel

# Each outcome, its name in a formula, and the ending that names its unit in a result's keys.
OUTCOMES = {
    "rt": ("rt_ms", "ms"),
    "log_rt": ("log(rt_ms)", "log"),
    "errors": ("error", "log_odds"),
}
FEWEST_ITEMS = 6
_ITEM_COLUMNS = ("item", "word", "picture", "stimulus")


@dataclass(frozen=True, eq=False)
class Layout:
    """The `rows` that a model takes. Its factors are the contrast's, then `by`, then the lists."""

    selection: Selection
    contrast: Contrast
    rows: Mask
    by: tuple[str, ...] = ()
    lists: bool = False
    items: tuple[str, ...] = ()

    @classmethod
    def of(cls, selection: Selection, contrast: Contrast) -> Self:
        return cls(selection, contrast, selection.cell >= 0)

    def within_lists(self) -> Self:
        """With the share of congruent trials as a factor, if blocks differ in it by design."""
        if not self.selection.shares:
            return self
        return replace(self, rows=self.rows & (self.selection.layout[0] >= 0), lists=True)

    def with_items(self) -> Self | None:
        """An item is a word in an ink where the ink decides the condition, and else a word."""
        trials = self.selection.trials
        for name in _ITEM_COLUMNS:
            if name in trials and (named := self.rows & (factor(trials, name)[0] >= 0)).any():
                inked = name == "word" and "congruency" in self.contrast.compare
                columns = (name, "ink_colour") if inked and "ink_colour" in trials else (name,)
                return replace(self, rows=named, items=columns)
        return None

    def with_factors(self, columns: Sequence[str]) -> Self | None:
        """With those of the columns that vary, and that are not already part of the contrast."""
        own = {name for cell in self.contrast.cells for name in cell.where}
        columns = [name for name in columns if name not in own]
        trials, parts = self.selection.trials, self.contrast.prefer.values()
        across = next((name for name in columns if any(name in part for part in parts)), "")
        wider = self.of(select(trials, self.contrast, across), self.contrast) if across else self
        layout = wider.within_lists()
        rows, kept = layout.rows, list[str]()
        for name in columns:
            level = factor(trials, name)[0]
            if len(pd.unique(level[rows & (level >= 0)])) > 1:
                rows, kept = rows & (level >= 0), [*kept, name]
        return replace(layout, rows=rows, by=tuple(kept)) if kept else None

    def fit(self, outcome: str) -> Result:
        rows, values = self._values(outcome)
        person = codes(self.selection.trials, "participant")[rows]
        factors, effect = self._factors(rows), len(self.contrast.compare)
        model = MixedModel(values, person, factors, effect, self._item(rows), outcome == "errors")
        response, unit = OUTCOMES[outcome]
        result = _with_unit(model.test(model.effect), unit) | _describe(model, unit)
        result["formula"] = model.formula(response)
        if outcome == "errors":
            result["fewest_errors"] = int(np.bincount(model.cell, values).min())
        if self.items:
            result |= {"item": list(self.items), "n_items": int(model.sums.item.max()) + 1}
        if self.lists:
            result["within_percent_congruent"] = self.selection.shares
        return result | (self._further(model, unit) if self.by else {})

    def _further(self, model: MixedModel, unit: str) -> Result:
        """Every main effect and interaction, and the effect at each level of each factor."""
        places = range(len(model.effect), len(model.effect) + len(self.by))
        terms = [
            {
                "factors": [model.factors[at].name for at in term],
                "moderates": {*model.effect} < {*term},
                **_with_unit(model.test(term), unit),
            }
            for term in model.terms([*model.effect, *places])
        ]
        levels = {
            model.factors[at].name: {
                label: _with_unit(model.test(model.effect, {at: level}), unit)
                for level, label in enumerate(model.factors[at].labels)
            }
            for at in places
        }
        return {"terms": terms, "levels": levels}

    def _values(self, outcome: str) -> tuple[Codes, Floats]:
        measure = {"rt": "mean", "log_rt": "log", "errors": "errors"}[outcome]
        rows, values = values_that_count(self.selection.trials, self.rows, measure)
        if not len(rows):
            raise NotComputable("No trial is left after trimming.")
        return rows, values / 100 if outcome == "errors" else values

    def _factors(self, rows: Codes) -> list[Factor]:
        trials, cell = self.selection.trials, self.selection.cell[rows]
        # A contrast's cells run B before A, with its first column changing fastest.
        factors = [
            Factor(name, pair[::-1], cell // 2**place % 2)
            for place, (name, pair) in enumerate(self.contrast.compare.items())
        ]
        for name in self.by:
            level, labels = factor(trials, name)
            met = np.unique(level[self.rows])
            factors.append(Factor(name, [labels[i] for i in met], met.searchsorted(level[rows])))
        if self.lists:
            share = trials["_share"].to_numpy()
            met = np.unique(share[self.rows])
            labels = [f"{percent}% congruent" for percent in met]
            factors += [Factor("list", labels, met.searchsorted(share[rows]))] * (len(met) > 1)
        return factors

    def _item(self, rows: Codes) -> Codes | None:
        if not self.items:
            return None
        item = np.zeros(len(rows), dtype=np.intp)
        for name in self.items:
            level, labels = factor(self.selection.trials, name)
            item = item * (len(labels) + 1) + level[rows] + 1
        found, item = np.unique(item, return_inverse=True)
        if len(found) < FEWEST_ITEMS:
            raise NotComputable(f"The variance of items needs {FEWEST_ITEMS} of them or more.")
        return item


def _describe(model: MixedModel, unit: str) -> Result:
    fit = model.fit
    sizes = {
        "intercept": float(fit.beta[0]),
        "intercept_sd": math.sqrt(fit.people[0, 0]),
        "residual_sd": fit.residual_sd,
        **dict(zip(("item_sd", "item_slope_sd"), fit.item_sd.tolist(), strict=False)),
    }
    return {f"{key}_{unit}": size for key, size in sizes.items() if size is not None} | {
        "singular": fit.singular,
        "deviance" if fit.df is None else "reml": fit.deviance,
        "n": len(model.sums.starts),
        "n_trials": int(model.sums.n.sum()),
    }


def _with_unit(test: Result, unit: str) -> Result:
    if "z" in test:
        test = test | {"odds_ratio": math.exp(min(test["estimate"], 700))}
    sized = ("estimate", "se", "ci95", "sd")
    return {f"{key}_{unit}" if key in sized else key: value for key, value in test.items()}
