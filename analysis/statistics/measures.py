"""What is measured in a cell of trials: a mean, median or mean log of RT, or an error rate."""

from typing import Any

import numpy as np
import pandas as pd

from ...stimuli.errors import StrooplabError, suggest
from ..prepare.grouped import Cells
from ..prepare.trials import Codes, Mask, codes, holds, numbers, people
from .inference import Floats, NotComputable, Result

# Each measure, and the ending that names its unit in the keys of a result.
UNITS = {"mean": "ms", "median": "ms", "log": "log", "errors": "points"}


def gather(trials: pd.DataFrame, cell: Codes, width: int, measure: str) -> Cells:
    """The values that count, by participant and by `cell`, which is −1 for an unwanted trial."""
    rows, values = values_that_count(trials, cell >= 0, measure)
    is_weighted = measure != "errors" and "_weight" in trials
    weights = numbers(trials, "_weight")[rows] if is_weighted else None
    place = codes(trials, "participant")[rows] * width + cell[rows]
    return Cells(place, values, len(people(trials)) * width, weights)


def values_that_count(trials: pd.DataFrame, wanted: Mask, measure: str) -> tuple[Codes, Floats]:
    """The numbers of the `wanted` rows that count for a measure, and a value for each."""
    if measure not in UNITS:
        raise StrooplabError(f'There is no measure "{measure}". {suggest(measure, UNITS)}')
    if measure == "errors":
        require_errors(trials)
        rows = np.flatnonzero(wanted & trials["_for_errors"].to_numpy())
        return rows, 100 * (1 - numbers(trials, "correct")[rows])
    rows = np.flatnonzero(wanted & holds(trials, "trial_status", "valid"))
    values = numbers(trials, "rt_ms")[rows]
    if measure == "log" and (values <= 0).any():
        raise NotComputable("A response time of 0 has no logarithm. Raise --min-rt.")
    return rows, np.log(values) if measure == "log" else values


def centres(cells: Cells, measure: str) -> Floats:
    return cells.median if measure == "median" else cells.mean


def untimed(trials: pd.DataFrame) -> Mask:
    """Trials that have a verdict but no time, and yet are no timeouts.

    These are the correct ones, those that the reader marks and, if no error has a time, errors.
    """
    timed = "format_version" in trials or holds(trials, "trial_status", "error").any()
    correct = numbers(trials, "correct")
    answered = holds(trials, "untimed", True) | (correct == 1) | ((correct == 0) & (not timed))
    return np.asarray(answered & holds(trials, "trial_status", "no response"))


def require_errors(trials: pd.DataFrame) -> None:
    """Other tools' files may hold correct trials only, and 0% errors would then be a lie."""
    wrong = numbers(trials, "correct") == 0
    if "format_version" in trials or (wrong & trials["_for_errors"].to_numpy()).any():
        return
    if (wrong & untimed(trials)).any():
        raise NotComputable(
            "No wrong answer has a response time in the window, so errors cannot be told from "
            "timeouts. --errors-from all counts both."
        )
    raise NotComputable("The data record no errors among the trials that count.")


def with_unit(result: Result, measure: str) -> Result:
    """Name the unit in each key that has one: `mean` becomes `mean_ms`."""
    unit = UNITS[measure]
    return {f"{k}_{unit}" if k in ("mean", "sd", "ci95") else k: v for k, v in result.items()}


def labelled(trials: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(columns, index=people(trials))
