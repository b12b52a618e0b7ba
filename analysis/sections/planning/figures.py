"""The planning section's figures."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...figures import palette
from ...statistics.inference import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_KINDS = {
    "twin": (palette.BLUE, "o"),
    "trap": (palette.ORANGE, "s"),
    "straight": (palette.GREEN, "^"),
    "other": (palette.GREY, "D"),
}
_PERCENT = (-4, 104)


def draw_scores(figure: "Figure", rows: Sequence[Result], scores: Mapping[str, str]) -> None:
    kinds = [kind for kind in _KINDS if any(row["kind"] == kind for row in rows)]
    lengths = sorted({row["min_moves"] for row in rows})
    for column, (score, label) in enumerate(scores.items(), 1):
        axes = figure.add_subplot(1, len(scores), column)
        scale = 0.001 if score.endswith("_ms") else 100
        for place, kind in enumerate(kinds):
            cells = {r["min_moves"]: r[score] for r in rows if r["kind"] == kind and score in r}
            x = np.array(list(cells)) + 0.1 * (place - (len(kinds) - 1) / 2)
            colour, marker = _KINDS[kind]
            means = [scale * cell["mean"] for cell in cells.values()]
            axes.plot(x, means, marker=marker, color=colour, label=kind)
            for across, cell in zip(x, cells.values(), strict=True):
                if "ci95" in cell:
                    axes.vlines(across, *scale * np.array(cell["ci95"]), color=colour)
        axes.set(xlabel="Fewest moves", ylabel=label, xticks=lengths)
        axes.set_xlim(lengths[0] - 0.5, lengths[-1] + 0.5)
        axes.set_ylim(*((0, 1.05 * axes.get_ylim()[1]) if score.endswith("_ms") else _PERCENT))
    figure.axes[-1].legend(loc="lower right")


def draw_trap_cost(figure: "Figure", shares: pd.DataFrame) -> None:
    axes = figure.add_subplot()
    percent = 100 * shares.to_numpy()
    axes.plot([0, 1], percent.T, color=palette.GREY, alpha=0.35, linewidth=1)
    axes.plot([0, 1], percent.mean(axis=0), "o-", color=palette.INK, linewidth=2.5, label="Mean")
    axes.set_xticks([0, 1], ["Twins", "Traps"])
    axes.set(xlim=(-0.6, 1.6), ylim=_PERCENT, ylabel="Solved in the minimum (%)")
    axes.legend()


def draw_plans_held(figure: "Figure", people: pd.DataFrame, load: str) -> None:
    axes = figure.add_subplot()
    ranked = people.sort_values("solved_in_minimum")
    x = np.arange(len(ranked))
    solved, chance = 100 * ranked["solved_in_minimum"], 100 * ranked["chance"]
    axes.vlines(x, chance, solved, color=palette.FAINT)
    axes.plot(x, solved, "o", color=palette.BLUE, label="In the minimum")
    axes.plot(x, chance, "_", color=palette.INK, markersize=9, label="Chance")
    axes.set(xticks=[], xlabel="Participants, in order", ylim=_PERCENT)
    axes.set_ylabel(f"{load.capitalize()} boards (%)")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
