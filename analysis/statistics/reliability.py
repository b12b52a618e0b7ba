"""How well an effect tells people apart, within a session and across two."""

import math
from functools import cache

import numpy as np
import pandas as pd
from scipy import special
from threadpoolctl import ThreadpoolController

from ...stimuli.errors import StrooplabError
from ...stimuli.tasks.contrast import Contrast
from .. import defaults
from ..prepare.grouped import Cells, ratio
from ..prepare.trials import Codes, codes, factor, people
from .individuals import individual
from .inference import Floats, NotComputable, Result, varies
from .measures import UNITS, centres
from .selection import Selection, select
from .splits import Singles, half_effects

_thread_pools = cache(ThreadpoolController)


def split_half(
    trials: pd.DataFrame,
    name: str | Contrast = "stroop",
    measure: str = defaults.MEASURE,
    splits: int = defaults.SPLITS,
    seed: int = defaults.SPLIT_SEED,
) -> Result:
    """Permutation split-half reliability, with each participant's cells halved at random.

    `mean_r` is the mean Pearson r between the halves' effects and `reliability` its
    Spearman-Brown value, 2r / (1 + |r|). `interval95` spans the middle 95% of the splits' own
    corrected values. Participants need two trials in every cell.

    >>> from strooplab.analysis.statistics import example_trials
    >>> round(split_half(example_trials(), splits=500)["reliability"], 1)
    0.7
    """
    return permuted_halves(select(trials, name), measure, splits, seed)


def permuted_halves(selection: Selection, measure: str, splits: int, seed: int) -> Result:
    if splits < 1 or seed < 0:
        raise StrooplabError("--splits must be 1 or more, and --seed 0 or more.")
    cells = selection.cells(measure)
    counts = selection.by_list(cells.n)
    signs = np.tile(selection.signs, counts.shape[1])
    usable = np.flatnonzero((counts >= 2).all(axis=(1, 2)))
    if len(usable) < 3:
        raise NotComputable("This needs three participants or more with two trials in every cell.")
    wanted = usable * len(signs) + np.arange(len(signs))[:, None]
    r = _correlations(cells, wanted, signs, splits, seed, measure == "median")
    odd, even = (signs @ half[wanted] for half in _odd_and_even(cells, measure))
    odd_even = float(_pearson(odd[:, None], even[:, None])[0])
    corrected = _spearman_brown(r)
    result = {
        "n": len(usable),
        "reliability": float(_spearman_brown(r.mean())),
        "interval95": np.quantile(corrected, [0.025, 0.975]).tolist(),
        "mean_r": float(r.mean()),
        "mean_of_corrected": float(corrected.mean()),
        "splits": len(r),
        "seed": seed,
    }
    if math.isfinite(odd_even):
        corrected_odd_even = float(_spearman_brown(np.float64(odd_even)))
        result |= {"odd_even_r": odd_even, "odd_even_reliability": corrected_odd_even}
    return result


def halves_of_means(cells: Cells, splits: int, seed: int) -> Result:
    """The same for a plain mean, with one cell for each participant."""
    if len(usable := np.flatnonzero(cells.n >= 2)) < 3:
        raise NotComputable("This needs three participants or more with two values each.")
    r = float(_correlations(cells, usable[None], np.ones(1), splits, seed, False).mean())
    return {"n": len(usable), "split_half": float(_spearman_brown(np.float64(r))), "mean_r": r}


def _correlations(
    cells: Cells, wanted: Codes, signs: Floats, splits: int, seed: int, median: bool
) -> Floats:
    rounds = half_effects(cells, wanted, signs, splits, np.random.default_rng(seed), median)
    # The products are many and small. On a busy computer, threads make them ten times slower.
    with _thread_pools().limit(limits=1, user_api="blas"):
        r = np.concatenate([_pearson(*both) for both in rounds])
    r = r[np.isfinite(r)]
    if len(r) == 0:
        raise NotComputable("The participants' effects do not vary.")
    return np.asarray(r)


def trials_needed(
    reliability: float, trials: float, target: float = defaults.TARGET_RELIABILITY
) -> int:
    """The trials that would bring `reliability`, measured on `trials`, to `target`.

    This is Spearman and Brown's prophecy. It assumes that added trials are like the others.

    >>> trials_needed(0.5, trials=48)
    192
    """
    if not 0 < target < 1:
        raise StrooplabError("--target-reliability must lie between 0 and 1, such as 0.8.")
    if not 0 < reliability < 1:
        raise NotComputable("Only a reliability between 0 and 1 can be projected to more trials.")
    return math.ceil(trials * target * (1 - reliability) / (reliability * (1 - target)) - 1e-9)


def trials_per_cell(selection: Selection) -> float:
    """How many trials of a cell the average participant was shown, valid or not."""
    shown = selection.cell >= 0
    count = np.bincount(codes(selection.trials, "participant")[shown])
    return float(count[count > 0].mean()) / len(selection.weights)


def retest(
    trials: pd.DataFrame, name: str | Contrast = "stroop", measure: str = defaults.MEASURE
) -> Result:
    """Test-retest reliability over the two sessions that most participants have.

    `icc21` is Shrout and Fleiss's ICC(2,1), absolute agreement, with its 95% interval; `icc31`
    is consistency. `prediction` has the root-mean-square error with which the first session's
    raw effect, its shrunken estimate and its group mean predict each second session.

    >>> from strooplab.analysis.statistics import example_trials
    >>> round(retest(example_trials())["icc21"], 2)
    0.56
    """
    return across_sessions(select(trials, name), measure)


def across_sessions(selection: Selection, measure: str) -> Result:
    sessions = two_sessions(selection)
    pairs = np.column_stack([part.scores(measure) for part in sessions.values()])
    result = {"sessions": list(sessions), **_icc(pairs[np.isfinite(pairs).all(axis=1)])}
    first = individual(next(iter(sessions.values())), measure)
    if (shrunken := first.get(f"shrunken_{UNITS[measure]}")) is not None:
        guesses = {"raw": pairs[:, 0], "shrunken": shrunken.to_numpy()}
        guesses["group_mean"] = np.full(len(pairs), np.nanmean(pairs[:, 0]))
        known = np.isfinite(guesses["shrunken"] + pairs[:, 1])
        if known.any():
            result["prediction"] = {"n": int(known.sum())} | {
                f"{key}_rmse_{UNITS[measure]}": math.sqrt(((x - pairs[:, 1])[known] ** 2).mean())
                for key, x in guesses.items()
            }
    return result


def two_sessions(selection: Selection) -> dict[str, Selection]:
    session, labels = factor(selection.trials, "session")
    rows = selection.cell >= 0
    if len(labels) > 1000:
        raise NotComputable("Sessions are not named alike from one participant to the next.")
    attended = np.zeros((len(people(selection.trials)), len(labels)), dtype=np.float32)
    attended[codes(selection.trials, "participant")[rows], session[rows]] = 1
    together = np.triu(attended.T @ attended, 1)
    if not together.any():
        raise NotComputable("Nobody has two sessions.")
    best = np.unravel_index(together.argmax(), together.shape)
    return {labels[index]: selection.only(session == index) for index in best}


def _icc(pairs: Floats) -> Result:
    n, k = pairs.shape
    if n < 3:
        raise NotComputable("This needs three participants or more with the same two sessions.")
    if not all(map(varies, pairs.T)):
        raise NotComputable("The participants' effects do not vary.")
    rows = k * float(pairs.mean(axis=1).var(ddof=1))
    columns = n * float(pairs.mean(axis=0).var(ddof=1))
    error = float(np.diff(pairs).var(ddof=1)) / 2
    icc = (rows - error) / (rows + error + k * (columns - error) / n)
    result: Result = {"n": n, "icc21": icc, "icc31": (rows - error) / (rows + error)}
    result["pearson_r"] = float(_pearson(pairs[:, :1], pairs[:, 1:])[0])
    if not varies(np.diff(pairs).ravel()):
        return result
    # Satterthwaite's degrees of freedom, as in Shrout and Fleiss (1979).
    a, b = k * icc * columns / error, n * (1 + icc) - k * icc
    df = (n - 1) * (a + b) ** 2 / ((n - 1) * a * a + b * b)
    upper, lower = float(special.fdtri(n - 1, df, 0.975)), float(special.fdtri(df, n - 1, 0.975))
    rest = k * columns + (n - k) * error
    bounds = [
        n * (rows - upper * error) / (upper * rest + n * rows),
        n * (lower * rows - error) / (rest + n * lower * rows),
    ]
    return result | ({"icc21_ci95": bounds} if np.isfinite(bounds).all() else {})


def _odd_and_even(cells: Cells, measure: str) -> list[Floats]:
    order = cells.grouped(np.arange(len(cells.values)))
    cell = cells.cell[order]
    parity = (np.arange(len(order)) - cells.start[cell]) % 2
    both = Cells(cell * 2 + parity, cells.values[order], cells.count * 2)
    return list(centres(both, measure).reshape(-1, 2).T)


def _pearson(a: Floats | Singles, b: Floats | Singles) -> Floats:
    """The correlation of each column of `a` with the same column of `b`."""
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    aa, bb, ab = (np.einsum("ij,ij->j", x, y).astype(float) for x, y in ((a, a), (b, b), (a, b)))
    return ratio(ab, np.where(np.minimum(aa, bb) > 1e-14, np.sqrt(aa * bb), 0)).clip(-1, 1)


def _spearman_brown(r: Floats | np.float64) -> Floats:
    return np.asarray(2 * r / (1 + np.abs(r)))
