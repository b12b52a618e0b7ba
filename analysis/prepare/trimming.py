"""Which trials count, and why each of the others does not."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...stimuli.errors import StrooplabError, suggest
from .. import defaults
from . import outliers
from .grouped import Cells
from .lists import congruent_shares
from .trials import (
    Codes,
    Floats,
    Mask,
    codes,
    factor,
    holds,
    numbers,
    people,
    standardise,
)

RULES = ("none", "sd", "mad", "non-recursive", "modified-recursive", "hybrid")
_CRITERIA = {"sd": 2.5, "mad": 3.0}

# A trial gets the first that applies.
STATUSES = (
    "practice",
    "warm-up",
    "excluded participant",
    "no response",
    "too fast",
    "too slow",
    "disturbed",
    "after an error",
    "no verdict",
    "error",
    "outlier",
    "valid",
)
IN_WINDOW = ("error", "outlier", "valid")


@dataclass(frozen=True)
class Trimming:
    """How trials are trimmed. The defaults keep every response from 200 to 3000 ms.

    `rule` is one of `RULES`. It works on the correct trials in the window, within each
    participant, each cell of the design and each level of the columns in `within`. `criterion`
    and `upper_only` belong to `sd` (2.5 unless given) and `mad` (3). `errors_from` is `window`,
    or `all` to count timeouts and responses outside the window in error rates too.
    """

    min_ms: float = defaults.MIN_RT_MS
    max_ms: float = defaults.MAX_RT_MS
    rule: str = defaults.TRIM_RULE
    criterion: float | None = None
    upper_only: bool = False
    within: tuple[str, ...] = ()
    drop_post_error: bool = False
    drop_disturbed: bool = False
    errors_from: str = defaults.ERRORS_FROM

    def __post_init__(self) -> None:
        if not 0 <= self.min_ms < self.max_ms:
            raise StrooplabError(
                f"No response lies between {self.min_ms:g} and {self.max_ms:g} ms. "
                "--min-rt must be 0 or more, and below --max-rt."
            )
        if self.rule not in RULES:
            raise StrooplabError(f'--trim: no rule "{self.rule}". {suggest(self.rule, RULES)}')
        if self.rule not in _CRITERIA and (self.criterion is not None or self.upper_only):
            raise StrooplabError("--criterion and --upper-only need --trim sd or --trim mad.")
        if self.rule == "none" and self.within:
            raise StrooplabError("--trim-within needs a rule to apply. Add --trim.")
        if self.criterion is not None and not 0 < self.criterion < math.inf:
            raise StrooplabError("--criterion must be a number above 0, such as 2.5.")
        if self.errors_from not in ("window", "all"):
            raise StrooplabError('--errors-from must be "window" or "all".')

    @property
    def cutoff(self) -> float:
        return self.criterion or _CRITERIA[self.rule]


def trim(
    trials: pd.DataFrame,
    trimming: Trimming | None = None,
    exclude: Iterable[str] = (),
    *,
    pool_lists: bool = False,
) -> pd.DataFrame:
    """Every row of `trials`, with its `trial_status`: `valid`, or the reason it is left out.

    `trials` needs `participant`, `congruency` (or `condition`), `correct` and `rt_ms`. The other
    statistics take the result, or apply the default trimming to a table that has none yet.
    With `pool_lists` they pool blocks that differ in their share of congruent trials.

    >>> from strooplab.analysis.statistics import example_trials
    >>> trim(example_trials(), Trimming(rule="sd"))["trial_status"].value_counts().head(3).to_dict()
    {'valid': 1759, 'error': 107, 'outlier': 54}
    """
    if not _is_trimmed(trials):
        trials = standardise(trials)
        trials["_share"] = np.int8(0) if pool_lists else congruent_shares(trials)
    elif pool_lists:
        trials = trials.assign(_share=np.int8(0))
    return next(trim_each(trials, [trimming or Trimming()], exclude))


def trim_each(
    source: pd.DataFrame, trimmings: Iterable[Trimming], exclude: Iterable[str] = ()
) -> Iterator[pd.DataFrame]:
    """A prepared table under several choices. Those that differ only in a rule share work."""
    excluded, last, cells = _excluded(source, exclude), None, None
    for trimming in trimmings:
        screening = replace(trimming, rule="sd", criterion=None, upper_only=False)
        if screening != last:
            screened, for_errors = _screen(source, trimming, excluded)
            rows = np.flatnonzero(screened == STATUSES.index("valid"))
            last, cells = screening, None
        table, status = source.copy(deep=False), screened.copy()
        table["_for_errors"] = for_errors
        if "_weight" in table:
            del table["_weight"]
        if trimming.rule != "none":
            cells = cells or design_cells(table, rows, trimming.within)
            weights = _weights(cells, trimming)
            status[rows[weights == 0]] = STATUSES.index("outlier")
            if trimming.rule == "hybrid":
                table["_weight"] = np.bincount(rows, weights, len(table))
        table["trial_status"] = pd.Categorical.from_codes(status, pd.Index(STATUSES))
        yield table


def _excluded(table: pd.DataFrame, exclude: Iterable[str]) -> Mask:
    gone = [exclude] if isinstance(exclude, str) else [str(name) for name in exclude]
    known = people(table)
    for name in gone:
        if name not in known:
            raise StrooplabError(f'There is no participant "{name}" to exclude. Check the id.')
    return np.asarray(known.isin(gone)[codes(table, "participant")])


def _screen(
    table: pd.DataFrame, trimming: Trimming, excluded: Mask
) -> tuple[NDArray[np.int8], Mask]:
    """Each trial's status before any outlier rule, and whether it counts in error rates."""
    rt, correct = numbers(table, "rt_ms"), numbers(table, "correct")
    practice, warmup = holds(table, "phase", "practice"), holds(table, "phase", "warmup")
    nothing = np.zeros(len(table), dtype=bool)
    upset = disturbed(table) if trimming.drop_disturbed else nothing
    post_error = holds(table, "_previous_correct", "0") if trimming.drop_post_error else nothing
    reasons = [
        *(practice, warmup, excluded),
        *(~np.isfinite(rt), rt < trimming.min_ms, rt > trimming.max_ms),
        *(upset, post_error, np.isnan(correct), correct == 0),
    ]
    status = np.full(len(table), STATUSES.index("valid"), dtype=np.int8)
    for index in reversed(range(len(reasons))):
        status[reasons[index]] = index
    counted = ~(practice | warmup | excluded | upset | post_error | np.isnan(correct))
    if trimming.errors_from == "all":
        return status, counted
    return status, (status >= STATUSES.index("error")) | (counted & go_no_go(table))


def go_no_go(trials: pd.DataFrame) -> Mask:
    """The trials of tasks in which giving no response can be right, and so also be an error."""
    if not {"format_version", "target"} <= set(trials) or not trials["target"].hasnans:
        return np.zeros(len(trials), dtype=bool)
    task = codes(trials, "task")
    return np.isin(task, np.unique(task[trials["target"].isna().to_numpy()]))


def trimmed(trials: pd.DataFrame) -> pd.DataFrame:
    """`trials` if `trim` made it, else the same under the default trimming."""
    return trials if _is_trimmed(trials) else trim(trials)


def ledger(trials: pd.DataFrame) -> pd.DataFrame:
    """How many trials of each condition have each status. Every row is counted once.

    >>> from strooplab.analysis.statistics import example_trials
    >>> ledger(example_trials()).loc["error"].to_dict()
    {'congruent': 62, 'neutral': 0, 'incongruent': 45, 'total': 107}
    """
    table = trimmed(trials)
    names = [*table["congruency"].cat.categories, "no congruency"]
    cell = codes(table, "trial_status") * len(names) + codes(table, "congruency") % len(names)
    counts = np.bincount(cell, minlength=len(STATUSES) * len(names)).reshape(len(STATUSES), -1)
    result = pd.DataFrame(counts, pd.Index(STATUSES, name="status"), names)
    result = result if counts[:, -1].any() else result[names[:-1]]
    return result.assign(total=result.sum(axis=1))


def analysed(trials: pd.DataFrame) -> Mask:
    """The test trials of participants who are not excluded, whatever became of them."""
    return ~holds(trials, "trial_status", "practice", "warm-up", "excluded participant")


def disturbed(trials: pd.DataFrame) -> Mask:
    """Trials on which the window lost focus, a frame was dropped or the clock jumped."""
    mask = np.zeros(len(trials), dtype=bool)
    for name in ("lost_focus", "dropped_frames", "clock_step_ms"):
        if name in trials:
            values = pd.to_numeric(trials[name], errors="coerce")
            mask |= values.to_numpy(dtype=float, na_value=0) != 0
    return mask


def _is_trimmed(trials: pd.DataFrame) -> bool:
    return "_for_errors" in trials and isinstance(
        trials.dtypes.get("trial_status"), pd.CategoricalDtype
    )


def design_cells(trials: pd.DataFrame, rows: Codes, within: Iterable[str]) -> Cells:
    """Slow conditions are judged by their own spread, or trimming would eat their effect."""
    design = ("participant", "task", "block_type", "congruency", "_load")
    parts: list[Codes | Mask] = [
        *(codes(trials, name) + 1 for name in design),
        holds(trials, "block_type", "mixed") & holds(trials, "_transition", "switch"),
        *(trials[name].to_numpy() for name in ("_share", "_condition") if name in trials),
        *(factor(trials, name)[0] + 1 for name in within),
    ]
    cell = np.zeros(len(trials), dtype=np.intp)
    for part in parts:
        if top := int(part.max(initial=0)):
            cell = cell * (top + 1) + part
    numbered, found = pd.factorize(cell[rows])
    return Cells(numbered, numbers(trials, "rt_ms")[rows], len(found))


def _weights(cells: Cells, trimming: Trimming) -> Floats:
    match trimming.rule:
        case "hybrid":
            return outliers.hybrid_weights(cells)
        case "sd":
            kept = outliers.by_sd(cells, trimming.cutoff, trimming.upper_only)
        case "mad":
            kept = outliers.by_mad(cells, trimming.cutoff, trimming.upper_only)
        case "non-recursive":
            kept = outliers.non_recursive(cells)
        case _:
            kept = outliers.modified_recursive(cells)
    return kept.astype(float)
