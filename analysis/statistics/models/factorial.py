"""A mixed model of crossed factors, with every random slope that the design allows."""

import math
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy import special

from ...prepare.trials import Codes, Floats
from ...wording import listed
from ..inference import NotComputable, Result, f_tail, t_critical
from .fitting import Fit, Sums
from .linear import fit_linear
from .logistic import fit_logistic

FEWEST_PEOPLE = 3
MOST_WITHIN_CELLS = 12
MOST_CELLS = 120
MOST_ITEM_EFFECTS = 500


@dataclass(frozen=True, eq=False)
class Factor:
    """`level` has each trial's place in `labels`. The first label is the reference."""

    name: str
    labels: Sequence[str]
    level: Codes

    @property
    def coding(self) -> Floats:
        """A row for each level: 1, then codes that sum to 0. Two levels get −0.5 and 0.5."""
        count = len(self.labels)
        return np.column_stack([np.ones(count), np.eye(count)[:, 1:] - 1 / count])

    def varies_within(self, unit: Codes) -> bool:
        last = np.zeros(unit.max() + 1, dtype=np.intp)
        last[unit] = self.level
        return bool((last[unit] != self.level).any())


class MixedModel:
    """`values` on all factors and their interactions, with a value and a `person` for each trial.

    Participants get correlated slopes for all that varies within them. Items get an intercept
    and, if they occur in every cell of the first `effect` factors, a slope for that effect.
    """

    def __init__(
        self,
        values: Floats,
        person: Codes,
        factors: Sequence[Factor],
        effect: int = 1,
        item: Codes | None = None,
        binary: bool = False,
    ) -> None:
        self.factors, self.effect = factors, tuple(range(effect))
        self.within = [at for at, factor in enumerate(factors) if factor.varies_within(person)]
        self._sizes = [len(factor.labels) for factor in factors]
        self._check_size()
        # For each fixed effect, which column of each factor's coding it is a product of.
        self._columns = np.array(list(product(*map(range, self._sizes))))
        self._random = ~np.delete(self._columns, self.within, axis=1).any(axis=1)
        self.cell = np.asarray(np.ravel_multi_index([f.level for f in factors], self._sizes))
        self.sums = self._summed(values, person, self.cell, item, binary)
        try:
            self.fit: Fit = fit_logistic(self.sums) if binary else fit_linear(self.sums)
        except np.linalg.LinAlgError:
            raise NotComputable("The data cannot tell this model's terms apart.") from None

    def terms(self, among: Collection[int] | None = None) -> list[tuple[int, ...]]:
        """The main effects and interactions, each as the places of its factors."""
        places = range(len(self.factors)) if among is None else among
        return [term for size in range(len(places)) for term in combinations(places, size + 1)]

    def test(self, term: Collection[int], at: Mapping[int, int] | None = None) -> Result:
        """A term, averaged over the other factors except those held `at` one of their levels."""
        parts = []
        for place, factor in enumerate(self.factors):
            unit = np.eye(len(factor.labels))
            held = factor.coding[[at[place]]] if at and place in at else unit[:1]
            parts.append(unit[1:] if place in term else held)
        weights = _crossed(parts)
        if len(weights) > 1:
            return self._joint_test(weights)
        result, random = self._single_test(weights[0]), weights[0][self._random]
        if random.any():
            result["sd"] = math.sqrt(max(random @ self.fit.people @ random, 0))
        return result

    def formula(self, response: str) -> str:
        """The model as lme4 would write it."""
        names = [factor.name for factor in self.factors]
        slopes = " * ".join(names[at] for at in self.within)
        parts = [" * ".join(names), f"(1{f' + {slopes}' * bool(slopes)} | participant)"]
        items = ["(1 | item)", f"(0 + {':'.join(names[at] for at in self.effect)} | item)"]
        return f"{response} ~ " + " + ".join(parts + items[: len(self.fit.item_sd)])

    def _single_test(self, weights: Floats) -> Result:
        estimate = float(weights @ self.fit.beta)
        error = math.sqrt(weights @ self.fit.covariance @ weights)
        ratio = estimate / error
        if self.fit.df:
            df = self.fit.df(weights)
            test, margin = {"t": ratio, "df": df, **f_tail(ratio**2, 1, df)}, t_critical(df)
        else:
            test, margin = (
                {"z": ratio, **self._likelihood_test(weights[None])},
                special.ndtri(0.975),
            )
        bounds = [estimate + side * float(margin) * error for side in (-1, 1)]
        return {"estimate": estimate, "se": error, "ci95": bounds, **test}

    def _likelihood_test(self, weights: Floats) -> Result:
        """Wald's z is significant too often when the fit is singular, so it gives no p."""
        assert self.fit.likelihood_ratio
        chi2, df = self.fit.likelihood_ratio(weights), len(weights)
        return {
            "chi2": chi2,
            "df": df,
            "p": max(float(special.chdtrc(df, chi2)), sys.float_info.min),
        }

    def _joint_test(self, weights: Floats) -> Result:
        if not self.fit.df:
            return self._likelihood_test(weights)
        variances, axes = np.linalg.eigh(weights @ self.fit.covariance @ weights.T)
        apart, count = axes.T @ weights, len(weights)
        wald = float(((apart @ self.fit.beta) ** 2 / variances).sum())
        # The F whose mean is that of the independent squared t values, as in lmerTest.
        each = np.array([self.fit.df(row) for row in apart])
        total = float((each / (each - 2)).sum())
        df = 2 * total / (total - count) if each.min() > 2 else 2.0
        return {"F": wald / count, "df1": count, "df2": df, **f_tail(wald / count, count, df)}

    def _check_size(self) -> None:
        within, cells = math.prod(self._sizes[at] for at in self.within), math.prod(self._sizes)
        if within > MOST_WITHIN_CELLS or cells > MOST_CELLS:
            raise NotComputable(
                f"The design has {cells:,} cells, {within:,} of them within a participant. At most "
                f"{MOST_CELLS} and {MOST_WITHIN_CELLS} can be fitted. Use fewer factors or levels."
            )

    def _summed(
        self, values: Floats, person: Codes, cell: Codes, item: Codes | None, binary: bool
    ) -> Sums:
        cells, items = len(self._columns), 1 if item is None else int(item.max()) + 1
        key = (person * cells + cell) * items + (0 if item is None else item)
        row, keys = pd.factorize(key, sort=True)
        n = np.bincount(row).astype(float)
        mean = np.bincount(row, values) / n
        person, cell = pd.factorize(keys // items // cells)[0], (keys // items % cells).astype(int)
        self._check_cells(person, cell, n, mean if binary else None)
        fixed = _crossed([factor.coding for factor in self.factors])[cell]
        own_item = np.unique(keys % items, return_inverse=True)[1]
        by_item = fixed[:, :0] if item is None else self._by_item(own_item, fixed)
        within = float(((values - mean[row]) ** 2).sum())
        return Sums(person, own_item, fixed, fixed[:, self._random], by_item, n, mean, within)

    def _by_item(self, item: Codes, fixed: Floats) -> Floats:
        term = np.isin(np.arange(len(self.factors)), self.effect)
        slope = fixed[:, (self._columns == term).all(axis=1)]
        kinds = np.unique(np.column_stack([item, slope.round(9)]), axis=0)[:, 0].astype(int)
        crossed = (np.bincount(kinds) > 1).mean() > 0.5
        if (item.max() + 1) * (1 + crossed) > MOST_ITEM_EFFECTS:
            raise NotComputable(
                f"There are {item.max() + 1:,} items. At most {MOST_ITEM_EFFECTS} can be fitted, "
                "or half as many if each occurs in both conditions."
            )
        return np.column_stack([fixed[:, 0], slope])[:, : 1 + crossed]

    def _check_cells(self, person: Codes, cell: Codes, n: Floats, rate: Floats | None) -> None:
        cells, people = len(self._columns), int(person.max()) + 1
        trials = np.bincount(cell, n, cells)
        if not trials.all():
            raise NotComputable(f"No trial counts in the cell {self._named(trials == 0)}.")
        fewest = FEWEST_PEOPLE - 1 + cells // int(self._random.sum())
        if people < fewest:
            raise NotComputable(f"This model needs {fewest} participants or more.")
        if n.sum() <= len(np.unique(person * cells + cell)):
            raise NotComputable("A mixed model needs several trials in each participant's cells.")
        if rate is not None:
            errors = np.bincount(cell, n * rate, cells)
            for lacking, what in ((errors == 0, "error"), (errors == trials, "correct answer")):
                if lacking.any():
                    raise NotComputable(
                        f"There is no {what} in the cell {self._named(lacking)}, so its odds "
                        "cannot be estimated."
                    )

    def _named(self, cells: np.typing.NDArray[np.bool_]) -> str:
        levels = zip(self.factors, self._columns[cells][0], strict=True)
        return "with " + listed(f'{factor.name} "{factor.labels[at]}"' for factor, at in levels)


def _crossed(parts: list[Floats]) -> Floats:
    return reduce(lambda left, right: np.asarray(np.kron(left, right), dtype=float), parts)
