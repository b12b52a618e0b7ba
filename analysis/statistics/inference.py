"""Tests on one score per participant. Tails and Bayes factors are worked in logs.

Only scipy.special is used: importing scipy.stats takes longer than most whole analyses.
"""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ...stimuli.errors import StrooplabError
from ..prepare.trials import Floats as Floats

Result = dict[str, Any]

NOBODY_COMPLETE = "No participant has trials in every cell that this needs."
CAUCHY_SCALE = 0.707
_LN10 = math.log(10)
_EXACT_WILCOXON_BELOW = 50


class NotComputable(StrooplabError):
    """The data do not allow this statistic. The message says why."""


def present(values: ArrayLike) -> Floats:
    numbers = np.asarray(values, dtype=float)
    return np.asarray(numbers[np.isfinite(numbers)])


def varies(values: Floats) -> bool:
    """Whether the values differ by more than rounding error."""
    return len(values) > 1 and bool(np.ptp(values) > 1e-9 * max(1.0, np.abs(values).max()))


def t_critical(df: ArrayLike) -> Any:
    """The multiple of the standard error that a 95% interval reaches to either side."""
    return special.stdtrit(np.asarray(df, dtype=float), 0.975)


def mean_interval(values: ArrayLike) -> Result:
    """`n` and `mean` of the values that are present, and `sd` and `ci95` if they vary."""
    x = present(values)
    if len(x) == 0:
        raise NotComputable(NOBODY_COMPLETE)
    result: Result = {"n": len(x), "mean": float(x.mean())}
    if varies(x):
        sd = float(x.std(ddof=1))
        margin = float(t_critical(len(x) - 1)) * sd / math.sqrt(len(x))
        result |= {"sd": sd, "ci95": [result["mean"] - margin, result["mean"] + margin]}
    return result


def paired_test(differences: ArrayLike) -> Result:
    """Test one difference per participant against zero, two-sided. Missing values are dropped.

    Returns `n`, `mean`, `sd`, `ci95`, `n_positive`, `t`, `df`, `p`, `log10_p`, `dz` (mean / SD),
    `dz_ci95` (noncentral t), `log10_bf10` (JZS) and the signed-rank test's `wilcoxon_v` and
    `wilcoxon_p`. With one participant or no variance the tests are absent and `note` says why.

    >>> round(paired_test([40, 55, 62, 31, 48])["t"], 2)
    8.66
    """
    x = present(differences)
    result = mean_interval(x) | {"n_positive": int((x.round(9) > 0).sum())}
    if "sd" not in result:
        return result | {
            "note": "A group test needs two participants or more."
            if len(x) == 1
            else "Every participant has the same difference, so there is no variance to test."
        }
    n, dz = len(x), result["mean"] / result["sd"]
    t = dz * math.sqrt(n)
    return result | {
        "t": t,
        "df": n - 1,
        **f_tail(t * t, 1, n - 1),
        "dz": dz,
        "dz_ci95": [bound / math.sqrt(n) for bound in _noncentrality_interval(t, n - 1)],
        "log10_bf10": jzs_log10(t, n, n - 1),
        **_wilcoxon(x),
    }


def group_test(first: ArrayLike, second: ArrayLike) -> Result:
    """`second` − `first` for two separate groups: Welch's t, Cohen's d and the JZS Bayes factor.

    d and the Bayes factor pool the variances, as their definitions require.

    >>> group_test([40, 55, 61], [70, 85, 97])["mean"]
    32.0
    """
    a, b = present(first), present(second)
    if min(len(a), len(b)) < 2:
        raise NotComputable("Comparing groups needs two participants or more in each.")
    if not (varies(a) or varies(b)):
        raise NotComputable("There is no variance within the groups.")
    sizes, variances = np.array([len(a), len(b)]), np.array([a.var(ddof=1), b.var(ddof=1)])
    mean, squared_errors = float(b.mean() - a.mean()), variances / sizes
    error = math.sqrt(squared_errors.sum())
    df = float(error**4 / (squared_errors**2 / (sizes - 1)).sum())
    n, effective_n = int(sizes.sum()), float(sizes.prod() / sizes.sum())
    d = mean / math.sqrt(variances @ (sizes - 1) / (n - 2))
    student, margin = d * math.sqrt(effective_n), float(t_critical(df)) * error
    return {
        "n": n,
        "mean": mean,
        "ci95": [mean - margin, mean + margin],
        "t": mean / error,
        "df": df,
        **f_tail((mean / error) ** 2, 1, df),
        "d": d,
        "d_ci95": [x / math.sqrt(effective_n) for x in _noncentrality_interval(student, n - 2)],
        "log10_bf10": jzs_log10(student, effective_n, n - 2),
    }


def equivalence_test(test: Result, bound: float) -> Result:
    """Two one-sided tests (TOST) of whether a `paired_test` or `group_test` lies within ±`bound`.

    `t` and `p` are those of the weaker of the two. `p` is under .05 just where `ci90` is inside.

    >>> equivalence_test(paired_test([-3, 4, 1, -2, 2]), bound=5)["p"] < 0.05
    True
    """
    if "t" not in test:
        raise NotComputable(test["note"])
    ending = "" if "mean" in test else "_ms"
    mean, (low, high), df = test[f"mean{ending}"], test[f"ci95{ending}"], test["df"]
    error = (high - low) / 2 / float(t_critical(df))
    t, margin = (abs(mean) - bound) / error, float(special.stdtrit(float(df), 0.95)) * error
    return {
        f"bound{ending}": bound,
        f"ci90{ending}": [mean - margin, mean + margin],
        "t": t if mean >= 0 else -t,
        "df": df,
        "p": _floored(float(special.stdtr(float(df), t))),
    }


def f_tail(f: float, df1: float, df2: float) -> Result:
    """`p` and `log10_p` of an F statistic. `p` stops at the smallest float; its log does not."""
    p = float(special.fdtrc(df1, df2, f))
    if p > 1e-280:
        return {"p": p, "log10_p": math.log10(p)}
    # The hypergeometric series of the incomplete beta function (DLMF 8.17.8).
    a, b, x = df2 / 2, df1 / 2, df2 / (df2 + df1 * f)
    k = np.arange(int(80 / (1 - x)) + 10)
    series = 1 + np.cumprod(x * (a + b + k) / (a + 1 + k)).sum()
    log_p = a * math.log(x) + b * math.log1p(-x) + math.log(series / a) - special.betaln(a, b)
    return {"p": _floored(math.exp(log_p)), "log10_p": float(log_p) / _LN10}


def jzs_log10(t: float, n: float, df: float) -> float:
    """log10 of the two-sided JZS Bayes factor for an effect (Rouder et al., 2009).

    The integral over g is taken on a grid of ln g, where the integrand is smooth and dies away
    at both ends, so that the plain sum is exact to rounding error.
    """
    step = 0.05
    log_g = np.arange(-12, 45 + math.log1p(t * t), step)
    spread = 1 + n * np.exp(log_g)
    log_likelihood_ratio = -np.log(spread) / 2 - (df + 1) / 2 * (
        np.log1p(t * t / (spread * df)) - math.log1p(t * t / df)
    )
    log_prior = (
        math.log(CAUCHY_SCALE / math.sqrt(2 * math.pi))
        - log_g / 2
        - CAUCHY_SCALE**2 / 2 * np.exp(-log_g)
    )
    return float(np.logaddexp.reduce(log_likelihood_ratio + log_prior) + math.log(step)) / _LN10


def holm(p_values: ArrayLike) -> Floats:
    """Holm's step-down adjustment for a family of tests."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.asarray(np.minimum(adjusted, 1))


def _noncentrality_interval(t: float, df: float) -> list[float]:
    """The noncentralities that put `t` at the 97.5th and the 2.5th percentile."""
    if abs(t) > 1000:
        # scipy's search gives up out here, where only the spread of the SD still matters.
        return sorted(float(t * np.sqrt(special.chdtri(df, q) / df)) for q in (0.975, 0.025))
    bounds = [float(special.nctdtrinc(df, q, abs(t))) for q in (0.975, 0.025)]
    return bounds if t >= 0 else [-bounds[1], -bounds[0]]


def _wilcoxon(differences: Floats) -> Result:
    """The signed-rank test as R runs it: exact for a small sample without ties, else normal."""
    x = differences.round(9)
    x = x[x != 0]
    n = len(x)
    _, level, ties = np.unique(np.abs(x), return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - (ties - 1) / 2)[level]
    v, middle = float(ranks[x > 0].sum()), n * (n + 1) / 4
    variance = n * (n + 1) * (2 * n + 1) / 24 - (ties.astype(float) ** 3 - ties).sum() / 48
    z = max(abs(v - middle) - 0.5, 0) / math.sqrt(variance)
    p = normal = _floored(2 * float(special.ndtr(-z)))
    exact = n < _EXACT_WILCOXON_BELOW and len(ties) == n
    if exact:
        chances = np.ones(1)
        for rank in range(1, n + 1):
            chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
        p = min(1.0, 2 * float(chances[: int(min(v, 2 * middle - v)) + 1].sum()))
    return {"wilcoxon_v": v, "wilcoxon_p": p, "wilcoxon_exact": exact, "wilcoxon_p_normal": normal}


def _floored(p: float) -> float:
    return max(p, sys.float_info.min)
