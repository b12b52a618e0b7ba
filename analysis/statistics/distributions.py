"""Beyond the mean: delta plots, conditional accuracy and EZ-diffusion."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...stimuli.errors import StrooplabError
from ...stimuli.tasks.contrast import Contrast
from .. import defaults
from ..prepare.grouped import Cells, ratio
from ..prepare.trials import codes, holds, numbers, people
from ..prepare.trimming import IN_WINDOW
from .comparison import split
from .effects import flat
from .inference import Floats, NotComputable, mean_interval
from .measures import require_errors, with_unit
from .selection import Selection, conditions, select

EZ_PARAMETERS = ("drift", "boundary", "non_decision_s")
_EZ_SCALE = 0.1


def delta_plot(
    trials: pd.DataFrame,
    name: str | Contrast = "stroop",
    quantiles: Sequence[float] = defaults.QUANTILES,
    quantile_type: int = defaults.QUANTILE_TYPE,
) -> pd.DataFrame:
    """An effect at each quantile of RT, averaged over those who have every cell.

    `quantile_type` is 7 (the default of R and numpy) or 5 (that of DMCfun).

    >>> from strooplab.analysis.statistics import example_trials
    >>> delta_plot(example_trials(), quantiles=[0.25, 0.75])["delta_ms"].round().tolist()
    [51.0, 53.0]
    """
    check_quantiles(quantiles, quantile_type)
    return deltas(select(trials, name), quantiles, quantile_type)


def deltas(selection: Selection, quantiles: Sequence[float], quantile_type: int) -> pd.DataFrame:
    rows = []
    for p in sorted(set(quantiles)):
        table = selection.grid(selection.cells().quantile(p, quantile_type))
        table = table[np.isfinite(table).all(axis=1)]
        delta = flat(with_unit(mean_interval(table @ selection.signs), "mean"))
        means = {f"{n}_ms": x.mean() for n, x in zip(selection.names, table.T, strict=True)}
        row = {"quantile": p, **means, "rt_ms": table.mean(), "delta_ms": delta.pop("mean_ms")}
        rows.append(row | delta)
    return pd.DataFrame(rows)


def check_quantiles(quantiles: Sequence[float], quantile_type: int) -> None:
    if quantile_type not in (5, 7):
        raise StrooplabError("--quantile-type must be 5 or 7.")
    if len(quantiles) == 0 or not all(0 < p < 1 for p in quantiles):
        raise StrooplabError("--quantiles must lie between 0 and 1, as in 0.1,0.5,0.9.")


def conditional_accuracy(
    trials: pd.DataFrame, task: str | Contrast = "ink", bins: int = 5
) -> pd.DataFrame:
    """Accuracy and mean RT in equal bins of each participant's responses, from fast to slow.

    Right and wrong responses in the window are binned within each condition, the faster bins
    taking any left over. A participant needs a response for every bin of a condition.

    >>> from strooplab.analysis.statistics import example_trials
    >>> conditional_accuracy(example_trials(), bins=2)["accuracy_percent"].round().tolist()
    [94.0, 93.0, 95.0, 96.0]
    """
    selection = conditions(trials, task)
    times, correct = _responses(selection)
    order = times.grouped(np.argsort(times.values, kind="stable"))
    order = order[times.n[times.cell[order]] >= bins]
    if len(order) == 0:
        raise NotComputable(f"Nobody has {bins} responses in a condition.")
    cell = times.cell[order]
    rank = np.arange(len(order)) - np.searchsorted(cell, np.arange(times.count))[cell]
    size, extra = np.divmod(times.n[cell], bins)
    place = cell * bins + np.maximum(rank // (size + 1), (rank - extra) // size)
    means = (
        Cells(place, values[order], times.count * bins).mean.reshape(-1, bins)
        for values in (100 * correct.values, times.values)
    )
    accuracy, rt = (np.stack([selection.grid(x) for x in mean.T], axis=2) for mean in means)
    rows = []
    for column, condition in enumerate(selection.names):
        for index in range(bins if np.isfinite(rt[:, column]).any() else 0):
            mean = flat(mean_interval(accuracy[:, column, index]))
            row = {"condition": condition, "bin": index + 1, "accuracy_percent": mean.pop("mean")}
            rows.append(row | {"rt_ms": np.nanmean(rt[:, column, index])} | mean)
    return pd.DataFrame(rows)


def ez_diffusion(trials: pd.DataFrame, task: str | Contrast = "ink") -> pd.DataFrame:
    """Drift, boundary and non-decision time for each participant and condition.

    The equations are those of Wagenmakers, van der Maas and Grasman (2007), in seconds with
    s = 0.1. Perfect accuracy counts as half an error. A cell with an accuracy of 0 or .5, or
    without variance, has no solution and no row.

    >>> from strooplab.analysis.statistics import example_trials
    >>> list(ez_diffusion(example_trials()))
    ['participant', 'condition', 'drift', 'boundary', 'non_decision_s']
    """
    selection = conditions(trials, task)
    table = pd.MultiIndex.from_product([people(selection.trials), selection.names]).to_frame(
        index=False, name=["participant", "condition"]
    )
    for name, values in zip(EZ_PARAMETERS, ez_cells(selection), strict=True):
        table[name] = values.ravel()
    return table.dropna(ignore_index=True)


def ez_cells(selection: Selection) -> Floats:
    """Parameters × participants × cells. A cell that mixes congruencies has its fits' mean."""
    parts = [] if selection.by_share else list(split(selection, "congruency").values())
    found = mean_of_solved(np.stack([_ez(part) for part in parts or [selection]], axis=-1))
    if np.isnan(found).all():
        raise NotComputable("No cell has the accuracy and the variance that the equations need.")
    return found


def mean_of_solved(values: Floats) -> Floats:
    """The mean over the last axis, of the values that are there."""
    return ratio(np.nansum(values, axis=-1), np.isfinite(values).sum(axis=-1))


def _ez(selection: Selection) -> Floats:
    correct, times = _responses(selection)[1], selection.cells()
    solved = np.flatnonzero((times.variance > 1e-12) & (correct.mean > 0) & (correct.mean != 0.5))
    p = np.minimum(correct.mean[solved], 1 - 0.5 / correct.n[solved])
    mean, variance = times.mean[solved] / 1e3, times.variance[solved] / 1e6
    logit = np.log(p / (1 - p))
    drift = (
        np.sign(logit) * _EZ_SCALE * (logit * (logit * p * (p - 1) + p - 0.5) / variance) ** 0.25
    )
    boundary = _EZ_SCALE**2 * logit / drift
    deciding = boundary / (2 * drift) * np.tanh(logit / 2)
    every = np.full((len(EZ_PARAMETERS), times.count), np.nan)
    every[:, solved] = drift, boundary, mean - deciding
    return np.stack([selection.grid(values) for values in every])


def _responses(selection: Selection) -> tuple[Cells, Cells]:
    """The times and the verdicts of the responses in the window, right or wrong."""
    trials, (place, width, _) = selection.trials, selection.layout
    require_errors(trials)
    if "format_version" not in trials and not holds(trials, "trial_status", "error").any():
        raise NotComputable("No wrong answer has a response time in the window.")
    rows = (place >= 0) & holds(trials, "trial_status", *IN_WINDOW)
    cell = codes(trials, "participant")[rows] * width + place[rows]
    count = len(people(trials)) * width
    times, correct = numbers(trials, "rt_ms")[rows], numbers(trials, "correct")[rows]
    return Cells(cell, times, count), Cells(cell, correct, count)
