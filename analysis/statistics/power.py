"""How many participants and trials an effect needs."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from ...stimuli.errors import StrooplabError
from ...stimuli.tasks.contrast import Contrast
from .. import defaults
from ..prepare.grouped import ratio
from ..prepare.trials import codes
from .individuals import true_variance
from .inference import Floats, NotComputable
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
    return float(_power(dz**2 * participants, participants - 1, alpha))


def group_power(d: float, each: int, alpha: float = defaults.ALPHA) -> float:
    """The same for two groups of `each` people, whose means differ by `d` SDs."""
    return float(_power(d**2 * each / 2, 2 * each - 2, alpha))


def correlation_power(r: float, participants: int, alpha: float = defaults.ALPHA) -> float:
    """The same for Pearson's r, exact for bivariate normal scores.

    Given the spread of one score, which is χ², the test of r is a noncentral t.
    """
    z, weights = np.polynomial.hermite_e.hermegauss(48)
    half = (participants - 1) / 2
    spread = 2 * np.where(
        z < 0,
        special.gammaincinv(half, special.ndtr(z)),
        special.gammainccinv(half, special.ndtr(-z)),
    )
    chances = _power(spread * r**2 / (1 - r**2), participants - 2, alpha)
    return float(np.average(chances, weights=weights))


def _power(shift_squared: float | Floats, df: int, alpha: float) -> Floats:
    critical = float(special.stdtrit(df, 1 - alpha / 2))
    # Through F = t², which takes in both tails at once.
    miss = special.ncfdtr(1, df, shift_squared, critical**2)
    return np.where(np.isfinite(miss), 1 - miss, np.greater(shift_squared, critical**2))


@dataclass(frozen=True)
class Goal:
    """What a study should find, and how surely.

    For the `paired` test, `size` is the effect in ms, and for `groups` the difference between two
    groups' effects. A `correlation` is that of true scores: noise in the effect weakens it, if
    `noisy`, and so does a `reliability` of the other measure below 1.
    """

    size: float
    test: Literal["paired", "groups", "correlation"] = "paired"
    power: float = defaults.POWER
    alpha: float = defaults.ALPHA
    reliability: float = 1
    noisy: bool = True

    def __post_init__(self) -> None:
        if self.test == "correlation" and not 0 < abs(self.size) < 1:
            raise StrooplabError("--correlation must lie between -1 and 1 and not be 0, as 0.3.")
        if not 0 < abs(self.size) < 1e9:
            raise StrooplabError("--effect-ms must be a number of milliseconds other than 0.")
        if not 0 < self.alpha < self.power < 1:
            raise StrooplabError(
                "--power and --alpha must lie between 0 and 1, with the power the larger, "
                "as in --power 0.8 --alpha 0.05."
            )
        if not 0 < self.reliability <= 1:
            raise StrooplabError("--reliability must be above 0 and at most 1, such as 0.85.")

    @property
    def fewest(self) -> int:
        return 3 if self.test == "correlation" else 2

    def measured(self, variances: Variances, trials: float) -> float:
        """The dz, d or r that the study can expect to see."""
        if self.test != "correlation":
            return self.size / variances.sd(trials)
        own = variances.reliability(trials) if self.noisy else 1
        return self.size * math.sqrt(own * self.reliability)

    def reached(self, variances: Variances, trials: float, participants: int) -> float:
        test = {"paired": t_test_power, "groups": group_power, "correlation": correlation_power}
        return test[self.test](self.measured(variances, trials), participants, self.alpha)

    def participants(self, variances: Variances, trials: float) -> int:
        """The fewest that are enough. For `groups`, in each group."""
        if self.measured(variances, trials) == 0:
            raise NotComputable(
                "With an SD of true effects of 0, the effect can correlate with nothing. "
                "Give a larger --between-sd."
            )
        found = _smallest(lambda n: self.reached(variances, trials, n) >= self.power, self.fewest)
        if found is None:
            raise NotComputable("The effect is too small for ten million participants to find.")
        return found

    def trials(self, variances: Variances, participants: int) -> int:
        found = _smallest(lambda n: self.reached(variances, n, participants) >= self.power, 1)
        if found is None:
            why = "people's true effects differ too much"
            raise NotComputable(
                f"No number of trials is enough for {participants:,} participants, because "
                f"{'the correlation is too weak' if self.test == 'correlation' else why}."
            )
        return found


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
    return Goal(effect_ms, "paired", power, alpha).participants(variances, trials)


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
    return Goal(effect_ms, "paired", power, alpha).trials(variances, participants)


def _smallest(enough: Callable[[int], bool], low: int) -> int | None:
    high = low
    while not enough(high):
        if high > _LARGEST:
            return None
        low, high = high + 1, high * 2
    return bisect_left(range(high), True, low, key=enough)
