"""Figures of a design: interaction plots, delta plots by level and scatter plots."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..statistics.inference import Floats, mean_interval
from ..wording import capital
from . import marks, plots
from .palette import INK, PURPLE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

# Lines differ in shape too, so that they stay apart in print.
_MARKERS = "os^Dv"


def interaction(
    canvas: "Canvas",
    lines: Mapping[str, Mapping[str, Floats]],
    label: str,
    panel: plots.Panel | None = None,
) -> None:
    """A line for each entry, through the mean of each of its levels; then the effects, if given."""
    axes, *rest = plots.row(canvas, 1 + bool(panel))
    levels = list(dict.fromkeys(level for points in lines.values() for level in points))
    for index, (name, points) in enumerate(lines.items()):
        means = [mean_interval(values) for values in points.values()]
        x = np.array(list(map(levels.index, points))) + 0.04 * (index - (len(lines) - 1) / 2)
        colour, marker = plots.colour_of(name, index), _MARKERS[index % len(_MARKERS)]
        axes.plot(x, [m["mean"] for m in means], marker=marker, color=colour, label=capital(name))
        spans = np.array([m.get("ci95", [np.nan] * 2) for m in means])
        marks.strokes(axes, np.column_stack([x, x]), spans, colour, 1.2, 1)
    crowded = len(levels) * max(map(len, levels)) > 40
    names = [plots.short(level, 22) for level in levels]
    axes.set_xticks(range(len(levels)), names, rotation=90 if crowded else 0)
    axes.set(xlim=(-0.4, len(levels) - 0.6), ylabel=label)
    _legend(axes, len(lines))
    if panel:
        plots.rain(rest[0], panel, PURPLE)
        plots.zero(rest[0])


def deltas(canvas: "Canvas", tables: Mapping[str, pd.DataFrame], label: str) -> None:
    axes = canvas.subplots()
    for index, (name, table) in enumerate(tables.items()):
        colour, marker = plots.colour_of(name, index), _MARKERS[index % len(_MARKERS)]
        if "ci95_low_ms" in table:
            band = table["rt_ms"], table["ci95_low_ms"], table["ci95_high_ms"]
            axes.fill_between(*band, color=colour, alpha=0.15, linewidth=0)
        points = table["rt_ms"], table["delta_ms"]
        axes.plot(*points, marker=marker, color=colour, label=capital(name))
    axes.set(xlabel="Response time at the quantile (ms)", ylabel=label)
    plots.zero(axes)
    _legend(axes, len(tables))


def scatter(canvas: "Canvas", measures: Mapping[str, Floats], scores: Floats, label: str) -> None:
    """The scores against each measure, with the least-squares line."""
    panels = plots.row(canvas, len(measures))
    for axes, (name, values) in zip(panels, measures.items(), strict=True):
        known = np.isfinite(values + scores)
        x, y = values[known], scores[known]
        marks.dots(axes, x, y, PURPLE, 0.3)
        ends, slope = np.array([x.min(), x.max()]), np.cov(x, y)[0, 1] / x.var(ddof=1)
        axes.plot(ends, y.mean() + slope * (ends - x.mean()), color=INK)
        axes.set(xlabel=plots.short(name, 40))
    panels[0].set(ylabel=label)


def _legend(axes: "Axes", count: int) -> None:
    """Leave room above the data, where the legend hides nothing."""
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + (high - low) * 0.11 * min(count, 6))
    axes.legend(loc="upper left", ncols=1 + count // 7)
