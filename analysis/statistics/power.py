"""How many participants and trials an effect needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ...stimuli.errors import StrooplabError
from ...stimuli.tasks.contrast import Contrast
from .. import defaults
from ..prepare.grouped import ratio
from ..prepare.trials import codes
from .individuals import true_variance
from .inference import NotComputable
from .selection import select

_LARGEST = 10_000_000


@dataclass(frozen=True)
class Variances:
    """What makes one participant's measured effect differ from the next one's.

    With L trials in each of `cells` cells, of which the share `usable` is valid, the effect's
    variance is between_sd² + cells × trial_sd² / (usable × L). SDs are in ms.
    """

    between_sd: float
    trial_sd: float
    cells: int = 2
    usable: float = 1.0

    def __post_init__(self) -> None:
        if not (0 <= self.between_sd < 1e9 and 1e-6 < self.trial_sd < 1e9):
            raise StrooplabError("--between-sd must be 0 ms or more, and --trial-sd above 0 ms.")
        if not 0.01 <= self.usable <= 1:
            raise StrooplabError("--loss is a percentage of the trials, from 0 to 99.")

    def sd(self, trials: float) -> float:
        """The SD of measured effects with this many trials shown in each cell."""
        return math.sqrt(self.between_sd**2 + self.cells * self.trial_sd**2 / self.usable / trials)

    def reliability(self, trials: float) -> float:
        return (self.between_sd / self.sd(trials)) ** 2


def pilot_variances(trials: pd.DataFrame, name: str | Contrast = "stroop") -> Variances:
    """The variances of an effect in pilot data, by the method of moments.

    >>> from strooplab.analysis.statistics import example_trials
    >>> round(pilot_variances(example_trials()).trial_sd)
    102
    """
    selection = select(trials, name)
    cells = selection.cells()
    variance, n = selection.grid(cells.variance), selection.counts()
    known = np.isfinite(variance.sum(axis=1))
    if known.sum() < 3 or not variance[known].any():
        raise NotComputable("A pilot needs three participants or more with varying trials.")
    noise = selection.grid(ratio(cells.variance, cells.n), power=2).sum(axis=1)[known]
    shown = known[codes(selection.trials, "participant")] & (selection.cell >= 0)
    return Variances(
        math.sqrt(true_variance(selection.scores()[known], noise)),
        math.sqrt(variance[known].mean()),
        len(selection.names),
        float(n[known].sum() / shown.sum()),
    )


def t_test_power(dz: float, participants: int, alpha: float = defaults.ALPHA) -> float:
    """The chance that a two-sided paired t test finds an effect of size `dz`."""
    df, shift = participants - 1, abs(dz) * math.sqrt(participants)
    critical = float(special.stdtrit(df, 1 - alpha / 2))
    # Through F = t², which takes in both tails at once.
    miss = float(special.ncfdtr(1, df, shift**2, critical**2))
    return 1 - miss if math.isfinite(miss) else float(shift > critical)


def participants_needed(
    effect_ms: float,
    variances: Variances,
    trials: float,
    power: float = defaults.POWER,
    alpha: float = defaults.ALPHA,
) -> int:
    """The fewest participants, each shown `trials` trials a cell, that reach `power`.

    >>> participants_needed(25, Variances(between_sd=30, trial_sd=200), trials=50)
    34
    """
    check_goal(effect_ms, power, alpha)
    dz = effect_ms / variances.sd(trials)
    found = _smallest(lambda n: t_test_power(dz, n, alpha) >= power, 2)
    if found is None:
        raise NotComputable("The effect is too small for ten million participants to find.")
    return found


def trials_for_power(
    effect_ms: float,
    variances: Variances,
    participants: int,
    power: float = defaults.POWER,
    alpha: float = defaults.ALPHA,
) -> int:
    """The fewest trials a cell with which this many participants reach `power`.

    >>> trials_for_power(25, Variances(between_sd=30, trial_sd=200), participants=34)
    49
    """
    check_goal(effect_ms, power, alpha)
    found = _smallest(
        lambda trials: t_test_power(effect_ms / variances.sd(trials), participants, alpha) >= power,
        1,
    )
    if found is None:
        raise NotComputable(
            f"No number of trials is enough for {participants:,} participants, "
            "because people's true effects differ too much."
        )
    return found


def check_goal(effect_ms: float, power: float, alpha: float) -> None:
    if not 0 < abs(effect_ms) < 1e9:
        raise StrooplabError("--effect-ms must be a number of milliseconds other than 0.")
    if not 0 < alpha < power < 1:
        raise StrooplabError(
            "--power and --alpha must lie between 0 and 1, with the power the larger, "
            "as in --power 0.8 --alpha 0.05."
        )


def _smallest(enough: Callable[[int], bool], low: int) -> int | None:
    high = low
    while not enough(high):
        if high > _LARGEST:
            return None
        low, high = high + 1, high * 2
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle + 1, high)
    return low
