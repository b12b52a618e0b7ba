"""Each participant's own effect, and whether their data look like honest work."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...stimuli.errors import StrooplabError
from ...stimuli.tasks.contrast import Contrast
from .. import defaults
from ..prepare.design import STROOPD, tasks_of
from ..prepare.grouped import Cells, ratio
from ..prepare.trials import Codes, Mask, codes, holds, numbers, people
from ..prepare.trimming import analysed, trimmed
from .inference import Floats, NotComputable, t_critical
from .measures import UNITS, labelled, untimed
from .selection import Selection, select

_Z = 1.959964
# With fewer responses than this in a condition, a low score there may be bad luck.
_JUDGED_FROM = 8


@dataclass(frozen=True)
class Limits:
    """Where a participant becomes doubtful: three percentages, and valid trials in a cell."""

    min_accuracy: float = defaults.MIN_ACCURACY_PERCENT
    max_anticipations: float = defaults.MAX_ANTICIPATIONS_PERCENT
    max_timeouts: float = defaults.MAX_TIMEOUTS_PERCENT
    min_trials: int = defaults.MIN_TRIALS

    def __post_init__(self) -> None:
        for name in ("min_accuracy", "max_anticipations", "max_timeouts"):
            value = getattr(self, name)
            if not 0 <= value <= 100 or 0 < value < 1:
                raise StrooplabError(
                    f"--{name.replace('_', '-')} is a percentage, and cannot be {value:g}. "
                    "Give 0, or a number from 1 to 100."
                )
        if self.min_trials < 0:
            raise StrooplabError("--min-trials must be 0 or more.")


def person_effects(
    trials: pd.DataFrame, name: str | Contrast = "stroop", measure: str = defaults.MEASURE
) -> pd.DataFrame:
    """Each participant's effect, with a standard error and 95% interval from their own trials.

    The interval is Welch's. `shrunken` is the empirical Bayes estimate m + w (effect − m), where
    m is the group mean, w = τ² / (τ² + SE²), and τ² is the variance of the effects less their
    mean SE², or 0. It is absent with fewer than three participants.

    >>> from strooplab.analysis.statistics import example_trials
    >>> person_effects(example_trials()).loc["12", ["effect_ms", "shrunken_ms"]].round().tolist()
    [85.0, 73.0]
    """
    return individual(select(trials, name), measure)


def individual(selection: Selection, measure: str) -> pd.DataFrame:
    scores, unit = selection.scores(measure), UNITS[measure]
    cells = selection.cells(measure)
    parts = selection.grid(_squared_errors(cells, measure), power=2)
    noise = parts.sum(axis=1)
    noise[noise < 1e-18] = np.nan
    df = ratio(noise**2, ratio(parts**2, selection.counts(measure) - 1).sum(axis=1))
    margin = t_critical(df) * np.sqrt(noise)
    columns = {
        f"effect_{unit}": scores,
        f"se_{unit}": np.sqrt(noise),
        f"ci95_low_{unit}": scores - margin,
        f"ci95_high_{unit}": scores + margin,
    }
    known = np.isfinite(noise)
    if known.sum() >= 3:
        spread, mean = true_variance(scores[known], noise[known]), scores[known].mean()
        columns[f"shrunken_{unit}"] = mean + spread / (spread + noise) * (scores - mean)
    return labelled(selection.trials, columns)


def true_variance(scores: Floats, noise: Floats) -> float:
    """How much people's effects vary once the noise of their trials is taken out."""
    return max(float(scores.var(ddof=1) - noise.mean()), 0.0)


def flag_participants(
    trials: pd.DataFrame, limits: Limits | None = None, name: str | Contrast = "stroop"
) -> pd.DataFrame:
    """Each participant's accuracy, anticipations, timeouts and thinnest cell, and their `flags`.

    Accuracy is among responses in the window. Getting under half of one condition right is
    flagged too, since reading the word in an ink task still scores well overall. Each task
    must reach the limit by itself. Where no error has a time, those without one count as errors.

    >>> from strooplab.analysis.statistics import example_trials
    >>> flag_participants(example_trials(), Limits(min_trials=100)).loc["1", "flags"]
    'thin cell'
    """
    trials, limits = trimmed(trials), limits or Limits()
    person, count = codes(trials, "participant"), len(people(trials))

    def tally(mask: Mask) -> Floats:
        return np.bincount(person[mask], minlength=count).astype(float)

    test, correct = analysed(trials), numbers(trials, "correct")
    fast = holds(trials, "trial_status", "too fast")
    slow = holds(trials, "trial_status", "no response", "too slow") & ~untimed(trials)
    judged = test & ~fast & ~slow & ~np.isnan(correct)

    def lowest(part: Codes) -> Floats:
        """Each participant's accuracy in their worst part."""
        width = int(part.max(initial=0)) + 1
        parts = Cells((person * width + part)[judged], 100 * correct[judged], count * width)
        scores = np.where(parts.n >= _JUDGED_FROM, parts.mean, 100)
        return np.asarray(scores.reshape(-1, width).min(axis=1))

    task, congruency = codes(trials, "task") + 1, codes(trials, "congruency") + 1
    worst = lowest(task * (congruency.max(initial=0) + 1) + congruency)
    weakest = lowest(np.where(holds(trials, "task", *tasks_of(STROOPD.values())), 0, task))
    accuracy = ratio(100 * tally(judged & (correct == 1)), tally(judged))
    anticipations, timeouts = (ratio(100 * tally(mask), tally(test)) for mask in (fast, slow))
    try:
        selection = select(trials, name)
        thinnest = selection.counts().min(axis=1)
    except NotComputable:
        thinnest = np.zeros(count, dtype=int)
    low = np.fmin(accuracy, weakest) < limits.min_accuracy
    flags = {
        "low accuracy": low,
        "mostly wrong in one condition": (worst < min(50, limits.min_accuracy)) & ~low,
        "many anticipations": anticipations > limits.max_anticipations,
        "many timeouts": timeouts > limits.max_timeouts,
        "thin cell": thinnest < limits.min_trials,
    }
    return labelled(
        trials,
        {
            "test_trials": tally(test).astype(int),
            "accuracy_percent": accuracy,
            "anticipation_percent": anticipations,
            "timeout_percent": timeouts,
            "thinnest_cell": thinnest,
            "flags": ["; ".join(k for k, hit in flags.items() if hit[i]) for i in range(count)],
        },
    )


def _squared_errors(cells: Cells, measure: str) -> Floats:
    if measure != "median":
        return ratio(cells.variance, cells.n)
    # McKean and Schrader's: from the two order statistics that bound the median's interval.
    k = np.round((cells.n + 1) / 2 - _Z * np.sqrt(cells.n / 4)).clip(1)
    width = cells.at(cells.n - k) - cells.at(k - 1)
    return np.where(cells.n > 1, (width / (2 * _Z)) ** 2, np.nan)
