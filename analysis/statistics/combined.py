"""Scores that combine speed and accuracy: IES, LISAS and BIS."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...stimuli.tasks.contrast import Contrast
from ..prepare.grouped import ratio
from .inference import NOBODY_COMPLETE, Floats, NotComputable, present, varies
from .measures import gather, labelled
from .selection import Selection, select


def combined_scores(trials: pd.DataFrame, name: str | Contrast = "stroop") -> pd.DataFrame:
    """Each participant's effect in `ies` and `lisas` (ms) and in `bis` (z units).

    IES is RT / the share correct. LISAS is RT + the share of errors × the participant's SD of
    RT / their SD of errors. BIS is z(share correct) − z(RT), so a cost is negative.

    >>> from strooplab.analysis.statistics import example_trials
    >>> combined_scores(example_trials())[["ies", "lisas"]].mean().round().to_dict()
    {'ies': 42.0, 'lisas': 42.0}
    """
    selection = select(trials, name)
    return labelled(selection.trials, {k: x[0] for k, x in combined([selection]).items()})


def combined(parts: Sequence[Selection]) -> dict[str, Floats]:
    """For each score, the effects as parts × participants. All parts share one scaling."""
    rt = np.stack([part.table() for part in parts])
    errors = np.stack([part.table("errors") for part in parts]) / 100
    lacking = ~np.isfinite(rt + errors).all(axis=2)
    if lacking.all():
        raise NotComputable(NOBODY_COMPLETE)
    rt[lacking] = errors[lacking] = np.nan
    used = np.where(np.any([part.cell >= 0 for part in parts], axis=0), 0, -1)
    times, wrong = (gather(parts[0].trials, used, 1, kind) for kind in ("mean", "errors"))
    sd_rt, sd_errors = (np.sqrt(ratio(c.variance * (c.n - 1), c.n)) for c in (times, wrong))
    weight = np.nan_to_num(ratio(100 * sd_rt, sd_errors))[:, None]
    cells = {"ies": ratio(rt, 1 - errors), "lisas": rt + weight * errors}
    if varies(present(errors)) and varies(present(rt)):
        cells["bis"] = -_z(errors) - _z(rt)
    return {name: table @ parts[0].signs for name, table in cells.items()}


def _z(values: Floats) -> Floats:
    return np.asarray((values - np.nanmean(values)) / np.nanstd(values))
