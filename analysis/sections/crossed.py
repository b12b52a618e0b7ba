"""The main effect in each cell of two factors, with their interaction and its simple effects."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from .. import wording
from ..figures import factorial
from ..statistics.anova import anova_table
from ..statistics.comparison import Comparison, across
from ..statistics.effects import compared, records
from ..statistics.inference import NotComputable, Result
from ..statistics.study import Study
from .levels import differences, label, minus, place, tested
from .section import Figure, Section
from .tables import add_equivalence, tests_table


def add_crossing(study: Study, first: Comparison, second: Comparison, part: Section) -> None:
    """Compare the levels of `first` within each level of `second`."""
    measure, scale, inner = study.options.measure, study.scale, {}
    for level, selection in second.parts.items():
        with suppress(NotComputable):
            inner[level] = across(selection, first.column, first.reference)
    if len(inner) < 2:
        raise NotComputable(f'"{first.column}" varies at under two levels of "{second.column}".')
    simple = {level: compared(each, measure) for level, each in inner.items()}
    result = part.results["crossed"] = {"columns": [first.column, second.column], "levels": simple}
    sentences = []
    rows: dict[str, Any] = {}
    for level, found in simple.items():
        name = label(second.column, level)
        add_equivalence(study, *tested(found))
        rows |= {f"{name}, {label(first.column, k)}": r for k, r in found["levels"].items()}
        rows |= {f"{name}, {minus(first.column, test)}": test for test in tested(found)}
        sizes = (
            f"{scale.mean(r)} {scale.unit} ({label(first.column, k)})"
            for k, r in found["levels"].items()
        )
        sentences.append(
            f"{wording.capital(place(second.column, level))}, the {study.phrase()} was "
            f"{wording.listed(sizes, 30)}."
        )
        sentences += differences(first.column, found, scale, "")
    both = f"{first.column} × {second.column}"
    with part.attempt("crossed.interaction"):
        term = result["interaction"] = _interaction(study, first, second, inner)
        sentences.insert(
            0, f"For the {study.phrase()}, the {both} interaction gave {wording.f_clause(term)}."
        )
        p: float = term["gg_p" if "gg_p" in term else "p"]
        verb = "depended" if p < 0.05 else "did not clearly depend"
        part.finding += bool(part.finding) * (
            f" The difference by {first.column} {verb} on {second.column} ({wording.p_clause(p)})."
        )
    lines = {
        label(second.column, level): {
            label(first.column, k): p.scores(measure) * scale.factor for k, p in each.parts.items()
        }
        for level, each in inner.items()
    }
    draw = partial(factorial.interaction, lines=lines, label=f"{study.title()} ({scale.unit})")
    caption = f"The {study.phrase()} by {both}, with 95% confidence intervals."
    note = "A simple effect is the difference at one level of the other factor. "
    part.body += [
        Figure("crossed", caption, draw, (7.5, 3.0)),
        tests_table("crossed", f"{study.title()} by {both}", rows, scale, note, "Cell"),
    ]
    part.apa_results = " ".join([part.apa_results, *sentences])


def _interaction(
    study: Study, first: Comparison, second: Comparison, inner: dict[str, Comparison]
) -> Result:
    if any(each.parts.keys() != first.parts.keys() for each in inner.values()):
        raise NotComputable("Not every level of one factor occurs with every level of the other.")
    measure = study.options.measure
    scores = np.array([[p.scores(measure) for p in each.parts.values()] for each in inner.values()])
    scores, within, between = np.moveaxis(scores, 2, 0), {}, {}
    for axis, each in ((1, second), (2, first)):
        if each.between:
            between[each.column] = np.isfinite(scores).any(axis=3 - axis).argmax(axis=1)
            scores = np.fmax.reduce(scores, axis=axis, keepdims=True)
        else:
            within[each.column] = scores.shape[axis]
    return records(anova_table(scores.reshape(len(scores), -1), within, between))[-1]
