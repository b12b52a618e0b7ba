"""The figures. Each fills an empty matplotlib figure, which the report has styled."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..statistics.inference import Floats, present, varies
from . import marks
from .palette import BLUE, CONDITIONS, GREEN, GREY, INK, ORANGE, PURPLE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

_CYCLE = (GREEN, PURPLE, BLUE, ORANGE)


@dataclass(frozen=True)
class Panel:
    """A value per participant in each named column, NaN where they have none."""

    columns: dict[str, Floats]
    label: str
    joined: bool = True


def raincloud(
    canvas: "Canvas",
    columns: dict[str, Floats],
    label: str,
    effects: Floats | None = None,
    effect_label: str = "",
) -> None:
    """Participants joined across conditions, with their effects; or one person's trials."""
    names = {name.replace("_", " ").capitalize(): values for name, values in columns.items()}
    if effects is None:
        rain(canvas.subplots(), Panel(names, label, joined=False))
        return
    left, right = canvas.subplots(1, 2, width_ratios=(2.7, 1))
    rain(left, Panel(names, label))
    rain(right, Panel({"Difference": effects}, effect_label, joined=False), PURPLE)
    zero(right)


def paired_panels(canvas: "Canvas", panels: list[Panel]) -> None:
    for axes, panel in zip(row(canvas, len(panels)), panels, strict=True):
        rain(axes, panel)
        zero(axes)


def distributions(
    canvas: "Canvas", samples: dict[str, tuple[Floats, Floats]], delta: pd.DataFrame, label: str
) -> None:
    left, right = canvas.subplots(1, 2, width_ratios=(1.25, 1))
    top = max(float(np.quantile(x, 0.995)) for x, _ in samples.values() if len(x))
    for index, (name, (values, weights)) in enumerate(samples.items()):
        if varies(values):
            # A few very slow responses must not take the whole grid.
            grid, shape = marks.density(values.clip(max=2 * top), weights)
            seen, colour = grid <= top * 1.15, colour_of(name, index)
            left.fill_between(grid[seen], shape[seen], color=colour, alpha=0.12, linewidth=0)
            left.plot(grid[seen], shape[seen], color=colour, label=name.capitalize())
    left.set(xlabel="Response time (ms)", ylabel="Density", yticks=[], ylim=(0, None))
    if left.lines:
        left.legend(loc="upper right")
    if "ci95_low_ms" in delta:
        band = delta["rt_ms"], delta["ci95_low_ms"], delta["ci95_high_ms"]
        right.fill_between(*band, color=PURPLE, alpha=0.18, linewidth=0)
    right.plot(delta["rt_ms"], delta["delta_ms"], "o-", color=PURPLE)
    right.set(xlabel="Response time at the quantile (ms)", ylabel=label)
    zero(right)


def errors(canvas: "Canvas", rates: pd.DataFrame, accuracy: pd.DataFrame | None) -> None:
    left, *rest = row(canvas, 1 if accuracy is None else 2)
    places, names = np.arange(len(rates)), [str(name) for name in rates.index]
    left.bar(
        places,
        rates["mean"],
        0.55,
        color=list(map(colour_of, names, range(len(names)))),
        alpha=0.75,
    )
    if "ci95_low" in rates:
        left.vlines(places, rates["ci95_low"], rates["ci95_high"], color=INK, linewidth=1.5)
    left.set_xticks(places, [name.capitalize() for name in names])
    left.set(ylabel="Errors (%)", ylim=(0, max(left.get_ylim()[1], 1)))
    if accuracy is not None:
        for name, part in accuracy.groupby("condition", sort=False):
            colour, label = colour_of(str(name), names.index(str(name))), str(name).capitalize()
            rest[0].plot(part["rt_ms"], part["accuracy_percent"], "o-", color=colour, label=label)
        rest[0].set(xlabel="Response time (ms)", ylabel="Correct (%)")
        low = min(float(accuracy["accuracy_percent"].min()), 98)
        rest[0].set_ylim(low - 0.55 * (100 - low), 100 + 0.05 * (100 - low))
        if len(names) <= 3:  # More would hide the lines, and the bars name the same colours.
            rest[0].legend(loc="lower right")


def reliability(
    canvas: "Canvas", projection: tuple[float, ...] | None, pairs: dict[str, Floats] | None
) -> None:
    panels = row(canvas, (projection is not None) + (pairs is not None))
    if projection is not None:
        axes, (measured, now, needed, target) = panels[0], projection
        trials = np.linspace(0, min(max(2 * now, 1.25 * needed), 20 * now), 100)
        gain = trials / now * measured
        axes.plot(trials, gain / (gain + 1 - measured), color=PURPLE)
        axes.axhline(target, color=GREY, linewidth=0.8, linestyle=(0, (4, 3)))
        axes.plot(now, measured, "o", color=INK)
        axes.set(xlabel="Trials in each cell", ylabel="Reliability", ylim=(0, 1), xlim=(0, None))
    if pairs is not None:
        axes, ((first, x), (second, y)) = panels[-1], pairs.items()
        both = np.isfinite(x + y)
        ends = [min(x[both].min(), y[both].min()), max(x[both].max(), y[both].max())]
        axes.plot(ends, ends, color=GREY, linewidth=0.8, linestyle=(0, (4, 3)))
        marks.dots(axes, x[both], y[both], PURPLE, 0.2)
        axes.set(xlabel=first, ylabel=second)


def individuals(canvas: "Canvas", table: pd.DataFrame, label: str) -> None:
    """Participants in the order of their effects."""
    axes, count = canvas.subplots(), len(table)
    rank = np.arange(1, count + 1, dtype=np.float64)
    spans = table[["ci95_low", "ci95_high"]].to_numpy()
    width = float(np.clip(200 / count, 0.2, 2.5))
    marks.strokes(axes, np.column_stack([rank, rank]), spans, GREY, width, 0.4)
    for column, colour, name in (("effect", PURPLE, "Measured"), ("shrunken", GREEN, "Shrunken")):
        if column in table:
            marks.dots(axes, rank, table[column].to_numpy(), colour, 0.1)
            axes.plot([], [], "o", color=colour, label=name)
    axes.legend(loc="upper left", ncols=2)
    axes.set(xlabel="Participants, from the smallest effect to the largest", ylabel=label)
    if count <= 40:
        names = [short(str(name), 10) for name in table.index]
        axes.set_xticks(rank, names, rotation=90 if count * max(map(len, names)) > 70 else 0)
    zero(axes)


def rain(axes: "Axes", panel: Panel, colour: str = "") -> None:
    count = len(panel.columns)
    if panel.joined:
        y = np.column_stack(list(panel.columns.values()))
        x = np.arange(count) + marks.jitter(len(y), 0.12)[:, None]
        marks.strokes(axes, x, y, GREY, 0.7 if len(y) < 300 else 0.4, marks.opacity(len(y), 0.45))
    for place, (name, values) in enumerate(panel.columns.items()):
        if not len(found := present(values)):
            continue
        # The first cloud faces away from the lines.
        side = -1 if panel.joined and place == 0 else 1
        shade, known = colour or colour_of(name, place), np.isfinite(values)
        scatter = marks.jitter(len(values), 0.12 if panel.joined else 0.2)
        marks.dots(axes, place + scatter[known], found, shade)
        gap = 0.13 if panel.joined else 0.18
        marks.cloud(axes, place + side * gap, found, shade, side * 0.3)
        marks.mean_mark(axes, place + side * gap, found)
    names = [short(name, 22) for name in panel.columns]
    crowded = count * max(map(len, names)) > 70
    axes.set_xticks(range(count), names, rotation=90 if crowded else 0)
    axes.set(xlim=(-0.55 if panel.joined else -0.3, count - 0.45), ylabel=panel.label)
    axes.tick_params(axis="x", length=0)


def row(canvas: "Canvas", count: int) -> list["Axes"]:
    return list(canvas.subplots(1, count, squeeze=False)[0])


def zero(axes: "Axes") -> None:
    axes.axhline(0, color=GREY, linewidth=0.8, zorder=0)


def colour_of(name: str, index: int) -> str:
    return CONDITIONS.get(name.lower(), _CYCLE[index % len(_CYCLE)])


def short(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
