"""Contrasts between groups of participants: which group responded more slowly overall."""

from functools import partial

import numpy as np
import pandas as pd

from ...stimuli.tasks.contrast import Contrast
from .. import wording
from ..figures import plots
from ..prepare.trials import occurring, people
from ..statistics.inference import Result, group_test, mean_interval
from ..statistics.measures import with_unit
from ..statistics.selection import Selection, select
from ..statistics.study import Study
from ..wording import POINTS
from .cell_means import times_label, times_scale
from .finding import slower
from .levels import label, place
from .section import Figure, Section
from .tables import add_equivalence, apa_test, brief, tests_table, tile


def section(study: Study) -> Section | None:
    if not study.asked.between:
        return None
    part = Section("Overall response times by group", {"effects": {}})
    part.participants = pd.DataFrame(index=people(study.trials))
    for number, contrast in enumerate(study.asked.between, start=1):
        with part.attempt(f"effects.{contrast.name}"):
            _add(study, contrast, f"groups_{number}", part)
        if reason := part.not_computed.get(f"effects.{contrast.name}"):
            part.caution(f"The groups {contrast.definition} could not be compared. {reason}")
    if part.results["effects"]:
        part.apa_methods = (
            "Groups were compared on each participant's overall response time, across all "
            "conditions, with Welch's two-sided t test and Cohen's d."
        )
    return part


def _add(study: Study, contrast: Contrast, stem: str, part: Section) -> None:
    ((column, (a, b)),), measure = contrast.compare.items(), study.options.measure
    selection, times = select(study.trials, contrast), times_scale(study)
    result = part.results["effects"][contrast.name] = _test(selection, measure)
    add_equivalence(study, result)
    table = selection.natural(measure)
    groups = {k: with_unit(mean_interval(x), "mean") for k, x in zip((b, a), table.T, strict=True)}
    result |= {"levels": groups, "cells_ms": {k: g["mean_ms"] for k, g in groups.items()}}
    if part.participants is not None:
        part.participants[f"{contrast.name}_overall_ms"] = np.fmax.reduce(table, axis=1)
        if not study.main:  # Otherwise the section of the effects by group adds this column.
            part.participants[column] = np.select(list(np.isfinite(table).T), [b, a], "")
    part.finding = part.finding or slower(
        study, result, f"overall {place(column, a)} than {place(column, b)}"
    )
    name = f"{label(column, a)} − {label(column, b)}"
    part.tiles.append(tile(f"Overall, {name}", result, study.scale))
    means = wording.listed(
        f"{times.mean(g)} {times.unit} (SD = {times.number(g.get('sd_ms'))}, n = {g['n']:,}) "
        f"{place(column, level)}"
        for level, g in groups.items()
    )
    text = (
        f"Overall response times averaged {means}. The difference ({name}) was "
        f"{apa_test(result, study.scale)}."
    )
    columns = {label(column, k): x * times.factor for k, x in zip((b, a), table.T, strict=True)}
    caption = "Each dot is one participant. Black marks are means with their 95% intervals."
    tests = tests_table(stem, "Overall response time", {name: result}, study.scale, "Welch's t.")
    draw = partial(plots.raincloud, columns=columns, label=times_label(study))
    part.body += [text, Figure(stem, caption, draw), tests]
    part.terminal.append(brief(tests))
    with part.attempt(f"effects.{contrast.name}.errors"):
        rates = result["errors"] = _test(selection, "errors")
        text += (
            f" In errors it was {apa_test(rates, POINTS).replace('points', 'percentage points')}."
        )
        part.body.append(tests_table(f"{stem}_errors", "Overall errors", {name: rates}, POINTS))
    part.apa_results = f"{part.apa_results} {text}".strip()
    if len(tasks := occurring(study.trials, "task", selection.cell >= 0)) > 1:
        part.caution(f"Overall response times pool the tasks {wording.listed(tasks)}.")


def _test(selection: Selection, measure: str) -> Result:
    result = with_unit(group_test(*selection.table(measure).T), measure)
    return result | {"design": "between", "basis": selection.basis}
