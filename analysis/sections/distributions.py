"""The shape of the response times: distributions, the delta plot and EZ-diffusion."""

from functools import partial

import pandas as pd

from .. import wording
from ..figures import factorial, plots
from ..statistics.comparison import Comparison, halves
from ..statistics.distributions import delta_plot, deltas
from ..statistics.effects import records
from ..statistics.study import NO_TRIALS, Study
from .diffusion import add_diffusion
from .finding import inner_effect
from .levels import label
from .section import Figure, Section, Table


def section(study: Study) -> Section:
    part = Section("Distributions")
    if study.data.per_person:
        part.not_computed = dict.fromkeys(("delta", "ez"), NO_TRIALS)
        return part
    splits = [*study.comparisons]
    if len(study.contrast.compare) == 2 and list(study.contrast.compare)[1] not in study.by:
        splits.append(halves(study.effects[study.main], study.contrast))
    for number, levels in enumerate(splits, start=1):
        with part.attempt(f"delta_by.{levels.column}"):
            _delta_by(study, levels, f"delta_by_{number}", part)
    with part.attempt("delta"):
        _delta(study, part)
    with part.attempt("ez"):
        add_diffusion(study, part)
    return part


def _delta(study: Study, part: Section) -> None:
    options, title = study.options, study.title()
    delta = delta_plot(study.trials, study.contrast, options.quantiles, options.quantile_type)
    part.results["delta"] = records(delta)
    part.body.append(Table("delta", title, delta))
    if "delta_by" in part.results:
        return
    selection = study.conditions
    cells = selection.cells()
    condition = cells.cell % len(selection.names)
    samples = {
        name: (cells.values[condition == index], 1 / cells.n[cells.cell[condition == index]])
        for index, name in enumerate(map(study.condition, selection.names))
    }
    quantiles = wording.listed(wording.bounded(p) for p in delta["quantile"])
    caption = (
        "Left: correct response times, with participants weighted equally. Right: the delta "
        f"plot, the {study.phrase()} at the quantiles {quantiles}"
        + (", with 95% confidence intervals." if "ci95_low_ms" in delta else ".")
        + " A rising line means that the effect is larger in slow responses."
    )
    draw = partial(plots.distributions, samples=samples, delta=delta, label=f"{title} (ms)")
    part.body.append(Figure("distributions", caption, draw, (7.5, 3.0)))


def _delta_by(study: Study, levels: Comparison, stem: str, part: Section) -> None:
    options, column = study.options, levels.column
    tables = {
        k: deltas(p, options.quantiles, options.quantile_type) for k, p in levels.parts.items()
    }
    part.results.setdefault("delta_by", {})[column] = {k: records(t) for k, t in tables.items()}
    title = study.title() if column in study.by else wording.capital(inner_effect(study))
    lines = {label(column, level): table for level, table in tables.items()}
    caption = (
        f"Delta plots by {column}: the effect from the fastest responses to the slowest, with 95% "
        "confidence intervals. A rising line means that it is larger in slow responses."
    )
    draw = partial(factorial.deltas, tables=lines, label=f"{title} (ms)")
    saved = pd.concat(tables, names=["level"]).reset_index(level=0)
    part.body += [Figure(stem, caption, draw, (7.5, 3.0)), Table(stem, title, saved)]
