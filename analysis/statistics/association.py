"""How a score goes with another measure of the same people."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .inference import Floats, NotComputable, Result, f_tail, t_critical, varies

# Dividing by a lower reliability gives a number that is mostly noise.
LOWEST_RELIABILITY = 0.3


def correlation(x: ArrayLike, y: ArrayLike, reliabilities: tuple[float, ...] = ()) -> Result:
    """Pearson's `r` with `n`, `df`, `p`, Fisher's `ci95`, and the `slope` of y on x.

    Pairs with a missing value are dropped. With the `reliabilities` of one measure or both,
    `r_corrected` and `ci95_corrected` are divided by the root of their product. The interval ends
    at ±1. An r that would pass ±1 gets no corrected value, and `exceeds_reliabilities` instead.

    >>> found = correlation([1, 2, 3, 4, 5], [2, 1, 4, 3, 5], reliabilities=(0.8, 0.9))
    >>> round(found["r"], 2), round(found["r_corrected"], 2)
    (0.8, 0.94)
    """
    pairs = np.column_stack([np.asarray(x, dtype=float), np.asarray(y, dtype=float)])
    first, second = pairs[np.isfinite(pairs).all(axis=1)].T
    if (n := len(first)) < 4:
        raise NotComputable("A correlation needs four participants or more with both measures.")
    if not (varies(first) and varies(second)):
        raise NotComputable("One of the two measures is the same for everyone.")
    r = float(np.corrcoef(first, second)[0, 1])
    if 1 - r * r < 1e-12:
        raise NotComputable("One measure is a copy of the other.")
    margin = float(special.ndtri(0.975)) / math.sqrt(n - 3)
    bounds = [math.tanh(math.atanh(r) + side * margin) for side in (-1, 1)]
    result = {"n": n, "r": r, "ci95": bounds, "df": n - 2}
    result |= f_tail(r * r * (n - 2) / (1 - r * r), 1, n - 2)
    result["slope"] = r * float(second.std() / first.std())
    if reliabilities and min(reliabilities) >= LOWEST_RELIABILITY:
        ceiling = math.sqrt(math.prod(reliabilities))
        if abs(r) > ceiling:
            return result | {"exceeds_reliabilities": True}
        result["r_corrected"] = r / ceiling
        result["ci95_corrected"] = [max(-1.0, min(bound / ceiling, 1.0)) for bound in bounds]
    return result


def adjusted_difference(first: Floats, second: Floats, covariates: Floats) -> Result:
    """`second` − `first` for two groups at equal covariates (ANCOVA, with a common slope).

    All have a row per participant, and the scores are NaN outside the group.
    """
    y = np.where(np.isfinite(second), second, first)
    x = np.column_stack([np.isfinite(second), np.ones(len(y)), covariates]).astype(float)
    known = np.isfinite(y) & np.isfinite(x).all(axis=1)
    x, y, df = x[known], y[known], int(known.sum()) - x.shape[1]
    if df > 0 and all(map(varies, x[:, 2:].T)):
        x[:, 2:] = (x[:, 2:] - x[:, 2:].mean(axis=0)) / x[:, 2:].std(axis=0)
    if df < 1 or np.linalg.matrix_rank(x) < x.shape[1]:
        raise NotComputable("Too few participants differ in the covariates within the groups.")
    inverse = np.linalg.inv(x.T @ x)
    fit = inverse @ x.T @ y
    if not varies(residuals := y - x @ fit):
        raise NotComputable("The covariates leave no variance to test.")
    mean, error = float(fit[0]), math.sqrt(residuals @ residuals / df * inverse[0, 0])
    margin = float(t_critical(df)) * error
    result = {"n": len(y), "mean": mean, "ci95": [mean - margin, mean + margin]}
    return result | {"t": mean / error, "df": df, **f_tail((mean / error) ** 2, 1, df)}


def cronbach_alpha(items: Floats) -> float:
    """Of a table with a row per participant, from those who answered every item."""
    items = items[np.isfinite(items).all(axis=1)]
    count = items.shape[1]
    if count < 2 or len(items) < 3 or not varies(items.sum(axis=1)):
        raise NotComputable("Alpha needs two items, and three participants whose sums differ.")
    return float(count / (count - 1) * (1 - items.var(axis=0).sum() / items.sum(axis=1).var()))
