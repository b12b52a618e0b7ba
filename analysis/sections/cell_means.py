"""Cell means and interaction plots: an effect's conditions crossed with a second factor."""

from functools import partial

import numpy as np
import pandas as pd

from .. import wording
from ..figures import factorial, plots
from ..statistics.comparison import Comparison
from ..statistics.effects import flat, records
from ..statistics.inference import Floats, NotComputable, mean_interval
from ..statistics.measures import with_unit
from ..statistics.selection import Selection
from ..statistics.study import Study
from ..wording import Scale
from .levels import label
from .section import Figure, Table
from .tables import without_blanks


def times_scale(study: Study) -> Scale:
    """Times are shown as times, also where the tests are on their logs."""
    return Scale.of("mean", study.data.per_person and study.data.unit == "s")


def times_label(study: Study) -> str:
    kind = {"mean": "Mean", "median": "Median", "log": "Geometric mean"}[study.options.measure]
    return f"{'Time' if study.data.per_person else kind + ' RT'} ({times_scale(study).unit})"


def interaction_plot(study: Study, levels: Comparison, title: str, name: str) -> Figure:
    """`title` is that of the effect which the levels split."""
    column, measure, scale = levels.column, study.options.measure, study.scale
    lines: dict[str, dict[str, Floats]] = {}
    for level, part in levels.parts.items():
        for cell, values in zip(part.names, _complete(part, measure).T, strict=True):
            points = lines.setdefault(study.condition(cell), {})
            points[label(column, level)] = values * times_scale(study).factor
    scores = {label(column, k): p.scores(measure) * scale.factor for k, p in levels.parts.items()}
    panel = plots.Panel(scores, f"{title} ({scale.unit})", joined=not levels.between)
    caption = (
        f"Left: the mean of each condition by {column}. Lines that are not parallel show an "
        f"interaction. Right: each participant's effect, as a {'dot' if levels.between else 'line'}"
        ". Bars are 95% confidence intervals across participants."
    )
    draw = partial(factorial.interaction, lines=lines, label=times_label(study), panel=panel)
    return Figure(name, caption, draw)


def cell_table(study: Study, levels: Comparison, name: str) -> Table:
    times, column, data, shown = times_scale(study), levels.column, [], []
    for level, part in levels.parts.items():
        table = _complete(part, study.options.measure)
        try:
            errors = np.where(np.isfinite(table), part.table("errors"), np.nan)
        except NotComputable:
            errors = np.full(table.shape, np.nan)
        for cell, values, rates in zip(part.names, table.T, errors.T, strict=True):
            mean = with_unit(mean_interval(values), "mean")
            rate = float(np.nanmean(rates)) if np.isfinite(rates).any() else None
            data.append({"level": level, "condition": cell, **flat(mean), "error_percent": rate})
            shown.append(
                {
                    "Cell": wording.capital(f"{label(column, level)}, {study.condition(cell)}"),
                    "n": f"{mean['n']:,}",
                    f"Mean, {times.unit}": times.mean(mean),
                    "SD": times.number(mean.get("sd_ms")),
                    "95% CI": times.interval(mean),
                    "Errors, %": wording.number(rate),
                }
            )
    note = "Each level has the participants with all of its conditions."
    page = without_blanks(pd.DataFrame(shown))
    return Table(name, f"Cell means by {column}", pd.DataFrame(data), page, note)


def cell_sentence(study: Study, column: str, table: Table) -> str:
    times = times_scale(study)
    cells = [
        f"{label(column, row['level'])}, {study.condition(row['condition'])}: {times.mean(row)}"
        + (f" (SD = {times.number(row['sd_ms'])})" if "sd_ms" in row else "")
        for row in records(table.data)
    ]
    return f"The cell means, in {times.unit}, were {'; '.join(cells)}." * (len(cells) <= 12)


def _complete(part: Selection, measure: str) -> Floats:
    return np.where(np.isfinite(part.scores(measure))[:, None], part.natural(measure), np.nan)
