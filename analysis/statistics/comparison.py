"""An effect's trials at each level of a column, and the tests of any score across those levels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.tasks.contrast import Contrast
from ..prepare.trials import factor
from .anova import anova_table, group_of_each
from .inference import Floats, NotComputable, Result, group_test, holm, paired_test
from .measures import with_unit
from .selection import Selection, select

MOST_LEVELS = 30
MOST_PAIRED_LEVELS = 6


@dataclass(frozen=True)
class Comparison:
    """`parts` has the levels in order. Without a `reference`, every pair of them is compared."""

    column: str
    parts: dict[str, Selection]
    between: bool
    reference: str = ""

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each difference is the second of a pair minus the first."""
        if self.reference:
            return [(self.reference, level) for level in self.parts if level != self.reference]
        return list(combinations(self.parts, 2)) * (len(self.parts) <= MOST_PAIRED_LEVELS)

    def each(self, score: Callable[[Selection], Floats]) -> dict[str, Floats]:
        return {level: score(part) for level, part in self.parts.items()}

    def difference(self, first: Floats, second: Floats) -> Result:
        return group_test(first, second) if self.between else paired_test(second - first)

    def test(self, scores: Mapping[str, Floats], measure: str = "") -> Result:
        """`differences` with Holm's adjustment and, from three levels, an `anova`."""
        tests = []
        for first, second in self.pairs:
            try:
                test = self.difference(scores[first], scores[second])
            except NotComputable as reason:
                test = {"note": str(reason)}
            test = with_unit(test, measure) if measure else test
            tests.append({"first": first, "second": second, **test})
        if len(tested := [test for test in tests if "p" in test]) > 1:
            for test, p in zip(tested, holm([test["p"] for test in tested]), strict=True):
                test["p_holm"] = float(p)
        result: Result = {"differences": tests} if tests else {}
        if len(scores) > 2:
            try:
                result["anova"] = self._omnibus(np.column_stack(list(scores.values())))
            except NotComputable as reason:
                result["note"] = str(reason)
        return result

    def _omnibus(self, scores: Floats) -> Result:
        if self.between:
            person, group = np.nonzero(np.isfinite(scores))
            table = anova_table(scores[person, group, None], {}, {self.column: group})
        else:
            table = anova_table(scores, {self.column: scores.shape[1]}, {})
        return {str(key): value for key, value in table.to_dict("records")[0].items()}


def compare(
    trials: pd.DataFrame, column: str, name: str | Contrast, reference: str = ""
) -> Comparison:
    return across(select(trials, name, column), column, reference)


def across(selection: Selection, column: str, reference: str = "") -> Comparison:
    """The levels at which anyone has the effect."""
    level, labels = factor(selection.trials, column)
    if reference and reference not in labels:
        raise StrooplabError(f'{column} is never "{reference}". {suggest(reference, labels)}')
    between = group_of_each(selection.trials, level, selection.cell >= 0) is not None
    parts = {k: p for k, p in split(selection, column).items() if np.isfinite(p.scores()).any()}
    if len(parts) < 2:
        raise NotComputable(f'The effect exists at fewer than two levels of "{column}".')
    if reference and reference not in parts:
        raise NotComputable(f'Nobody has the effect where {column} is "{reference}".')
    return Comparison(column, parts, between, reference)


def split(selection: Selection, column: str) -> dict[str, Selection]:
    """The selection at each level of a column that occurs in it."""
    level, labels = factor(selection.trials, column)
    found = np.flatnonzero(np.bincount(level[(selection.cell >= 0) & (level >= 0)]))
    if len(found) > MOST_LEVELS:
        raise NotComputable(f'"{column}" has {len(found):,} levels, more than {MOST_LEVELS}.')
    return {labels[index]: selection.only(level == index) for index in found}


def halves(selection: Selection, contrast: Contrast) -> Comparison:
    """An interaction as its two simple effects, B before A, on those who have all four cells."""
    (_, (a, b)), (column, levels) = contrast.compare.items()
    whole = np.isfinite(selection.scores())[selection.trials["participant"].cat.codes.to_numpy()]
    parts = {}
    for half, level in enumerate(reversed(levels)):
        own = whole & (selection.layout[0] >= 0) & (selection.cell // 2 == half)
        cell = np.where(own, selection.cell % 2, -1)
        weights = {b: -1.0, a: 1.0}
        parts[level] = replace(selection, cell=cell, weights=weights, _gathered={})
    return Comparison(column, parts, between=False)
