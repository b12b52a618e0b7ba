"""Blocks that differ by design in their share of congruent trials.

Pooling such blocks mixes the effect with any difference in their overall speed. No tool marks
them in the same way, so they are told from their counts.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from .trials import Codes, Floats, codes, holds

_KNOWN = ("participant", "session", "block", "task")
# Shares differ by design if they vary this many times more than chance, with a p below _ALPHA.
_SPREAD, _ALPHA = 2, 0.001
# Another column marks lists if it has few values, which stay the same for this many trials.
_MOST_LISTS, _SHORTEST_RUN = 4, 16


def congruent_shares(trials: pd.DataFrame) -> NDArray[np.int8]:
    """For each trial, the percentage of congruent trials in its kind of list. Neutrals aside."""
    keys = [name for name in _KNOWN if name in trials]
    keys += [] if "format_version" in trials else _list_columns(trials)
    block = trials.groupby(keys, observed=True, sort=False, dropna=False).ngroup().to_numpy()
    test, count = holds(trials, "phase", "test"), block.max(initial=-1) + 1
    congruent, incongruent = (
        np.bincount(block[test & holds(trials, "congruency", name)], minlength=count).astype(float)
        for name in ("congruent", "incongruent")
    )
    total, task = congruent + incongruent, np.zeros(count, dtype=np.intp)
    task[block] = codes(trials, "task")
    share = np.zeros(count, dtype=np.int8)
    for own in np.unique(task[total > 0]):
        for kind in _kinds(np.flatnonzero((task == own) & (total > 0)), congruent, total):
            share[kind] = round(100 * congruent[kind].sum() / total[kind].sum())
    return share[block]


def _list_columns(trials: pd.DataFrame) -> list[str]:
    found = []
    for name in map(str, trials):
        if name not in (*_KNOWN, "rt_ms", "correct", "congruency", "trial") and name[:1] != "_":
            level, values = pd.factorize(trials[name])
            runs = np.count_nonzero(np.diff(level)) + 1
            if 1 < len(values) <= _MOST_LISTS and runs * _SHORTEST_RUN <= len(trials):
                found.append(name)
    return found


def _kinds(blocks: Codes, congruent: Floats, total: Floats) -> Iterator[Codes]:
    """Cut the blocks in two where their shares differ most, until chance explains the rest."""
    blocks = blocks[np.argsort(congruent[blocks] / total[blocks], kind="stable")]
    c, n, df = congruent[blocks], total[blocks], len(blocks) - 1
    share = c.sum() / n.sum()
    chi = ((c - share * n) ** 2 / n).sum() / (share * (1 - share)) if 0 < share < 1 else 0
    if df == 0 or chi <= _SPREAD * df or special.chdtrc(df, chi) >= _ALPHA:
        yield blocks
        return
    below = n.cumsum()[:-1]
    cut = int(((c - share * n).cumsum()[:-1] ** 2 / (below * (n.sum() - below))).argmax()) + 1
    yield from _kinds(blocks[:cut], congruent, total)
    yield from _kinds(blocks[cut:], congruent, total)
