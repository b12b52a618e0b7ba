"""Each participant's points, and how well they tell people apart."""

from itertools import combinations

import numpy as np
import pandas as pd

from .inference import NotComputable, Result, varies

PARTS = 6


def points_by_part(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each participant: their points in each sixth of the blocks, as a session's mean.

    A timed block is cut by time. Cut by trial, each part would get the same share of a fast
    person's many trials, and the parts would agree by construction.
    """
    earned, position, elapsed = (_numbers(trials, c) for c in ("earned", "position", "elapsed_ms"))
    keys = [trials[name].astype(str) for name in ("participant", "session", "block")]
    by_time = np.ceil(PARTS * elapsed / elapsed.groupby(keys).transform("max")).clip(1, PARTS) - 1
    part = by_time.fillna(position % PARTS).astype(int).rename("part")
    sums = earned.groupby([*keys[:2], part]).sum().unstack("part", fill_value=0)
    return sums.reindex(columns=range(PARTS), fill_value=0).groupby("participant").mean()


def split_half_of_sums(parts: pd.DataFrame) -> Result:
    """Spearman-Brown's value of the mean r, over the ten ways of halving the six parts."""
    values = parts.to_numpy(dtype=float)
    if len(values) < 3:
        raise NotComputable("This needs three participants or more.")
    firsts = [values[:, [0, *rest]].sum(axis=1) for rest in combinations(range(1, PARTS), 2)]
    halves = [(first, values.sum(axis=1) - first) for first in firsts]
    found = [np.corrcoef(*pair)[0, 1] for pair in halves if all(map(varies, pair))]
    if not found:
        raise NotComputable("The participants' points do not vary.")
    r = float(np.mean(found))
    return {"n": len(values), "reliability": 2 * r / (1 + abs(r)), "mean_r": r}


def _numbers(trials: pd.DataFrame, column: str) -> "pd.Series[float]":
    cells = trials[column].astype(object) if column in trials else pd.Series(np.nan, trials.index)
    return pd.to_numeric(cells, errors="coerce").astype(float)
