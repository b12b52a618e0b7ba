"""A table of trials in the one shape that the statistics expect."""

import re
from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...stimuli.errors import StrooplabError, suggest

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Codes = NDArray[np.intp]

CONDITIONS = ("congruent", "neutral", "incongruent")
# The values a column may hold. Where the column is absent, every trial has the first.
_DESIGN = {
    "phase": ("test", "warmup", "practice"),
    "task": ("ink", "word"),
    "block_type": ("pure", "mixed"),
}


def standardise(table: pd.DataFrame) -> pd.DataFrame:
    """A copy with the design as categories, and with what is known of the trial before each."""
    trials = table.reset_index(drop=True)
    if "congruency" not in trials:
        trials = trials.rename(columns={"condition": "congruency"})
    for name in ("participant", "congruency", "correct", "rt_ms"):
        if name not in trials:
            raise StrooplabError(f'The table of trials has no column "{name}". Add or rename it.')
    for name in ("participant", "session"):
        trials[name] = levels(trials[name]) if name in trials else _constant(trials, ("1",))
        if trials[name].isna().any():
            raise StrooplabError(f'Some trials have no "{name}". Fill it in, or drop those rows.')
    trials["congruency"] = _restricted(trials["congruency"], CONDITIONS)
    for name, values in _DESIGN.items():
        given = name in trials
        trials[name] = _restricted(trials[name], values) if given else _constant(trials, values)
    for name in ("correct", "rt_ms"):
        try:
            trials[name] = numbers(trials, name)
        except (TypeError, ValueError) as error:
            raise StrooplabError(f'The column "{name}" must hold numbers only.') from error
    correct = numbers(trials, "correct")
    if ((correct != 0) & (correct != 1) & ~np.isnan(correct)).any():
        raise StrooplabError('The column "correct" must hold 1 for right and 0 for wrong.')
    trials["_load"] = _planning_load(trials)
    _add_history(trials)
    return trials


def levels(column: "pd.Series[Any]") -> "pd.Categorical[Any]":
    """A column as categories of text, in natural order: 2 before 10, and 1.0 as 1."""
    if isinstance(column.dtype, pd.CategoricalDtype) and (
        column.name in (*_DESIGN, "congruency") or column.cat.ordered
    ):
        found, values = column.cat.codes.to_numpy(), column.cat.categories
        labels = [_label(value) for value in values]
        names = list(dict.fromkeys(labels))
    else:
        found, values = pd.factorize(column)
        labels = [_label(value) for value in values]
        names = sorted(set(labels) - {""}, key=_natural)
    place = {name: index for index, name in enumerate(names)}
    lookup = np.array([*(place.get(label, -1) for label in labels), -1])
    return pd.Categorical.from_codes(lookup[found], pd.Index(names, dtype=str))


def factor(trials: pd.DataFrame, name: str) -> tuple[Codes, list[str]]:
    """Any column as a number per trial (−1 where it is empty) and the labels of the numbers."""
    if name not in trials:
        known = [str(c) for c in trials if not str(c).startswith("_")]
        raise StrooplabError(f'The data have no column "{name}". {suggest(name, known)}')
    column = levels(trials[name])
    return column.codes.astype(np.intp), list(column.categories)


def codes(trials: pd.DataFrame, name: str) -> Codes:
    """The category numbers of a column that is already categorical."""
    return np.asarray(trials[name].cat.codes, dtype=np.intp)


def numbers(trials: pd.DataFrame, name: str) -> NDArray[np.float64]:
    return trials[name].to_numpy(dtype=float, na_value=np.nan)


def holds(trials: pd.DataFrame, name: str, *values: object) -> Mask:
    """Which trials have one of `values` in a column. None do if there is no such column."""
    if name not in trials:
        return np.zeros(len(trials), dtype=bool)
    column = trials[name]
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column.isin(values).to_numpy(dtype=bool)
    found, known = column.cat.codes.to_numpy(), list(column.cat.categories)
    mask = np.zeros(len(trials), dtype=bool)
    for value in values:
        if value in known:
            mask |= found == known.index(value)
    return mask


def people(trials: pd.DataFrame) -> "pd.Index[Any]":
    names: pd.Index[Any] = trials["participant"].cat.categories
    return names.rename("participant")


def _label(value: object) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return f"{value:.0f}" if whole else str(value)


def _natural(label: str) -> tuple[list[Any], str]:
    if re.fullmatch(r"-?\d+(\.\d+)?", label):
        return ["", float(label)], label
    parts = re.split(r"(\d+)", label.casefold())
    return [float(part) if index % 2 else part for index, part in enumerate(parts)], label


def _constant(trials: Sized, values: Sequence[str]) -> "pd.Categorical[Any]":
    return pd.Categorical.from_codes(np.zeros(len(trials), dtype=np.int8), pd.Index(values))


def _restricted(column: "pd.Series[Any]", allowed: Sequence[str]) -> "pd.Categorical[Any]":
    if len(column) and not column.hasnans and (column == allowed[0]).all():
        return _constant(column, allowed)
    found, values = pd.factorize(column, use_na_sentinel=False)
    for value in values:
        if pd.isna(value) or value not in allowed:
            raise StrooplabError(
                f'The column "{column.name}" holds "{value}". {suggest(value, allowed)}'
            )
    lookup = np.array([allowed.index(value) for value in values], dtype=np.int8)
    return pd.Categorical.from_codes(lookup[found], pd.Index(allowed))


def _planning_load(trials: pd.DataFrame) -> "pd.Categorical[Any]":
    """Another study's `load` column, say with `control` and `high`, is not our planning load."""
    names = ["control", "plan"]
    found = np.full(len(trials), -1, dtype=np.int8)
    if "load" in trials and ("format_version" in trials or factor(trials, "load")[1] == names):
        for index, name in enumerate(names):
            found[holds(trials, "load", name)] = index
    return pd.Categorical.from_codes(found, pd.Index(names))


def _add_history(trials: pd.DataFrame) -> None:
    """Describe the trial before each, if it came directly before. −1 and NaN stand for none.

    Our logs say this themselves, and they alone know of pauses inside a block.
    """
    if {"previous_congruency", "previous_correct", "format_version"} <= set(trials):
        before = [holds(trials, "previous_congruency", name) for name in CONDITIONS]
        trials["_previous_congruency"] = np.select(before, range(3), -1).astype(np.int8)
        trials["_previous_correct"] = numbers(trials, "previous_correct")
        kinds = [holds(trials, "transition", name) for name in ("repeat", "switch")]
        trials["_switch"] = np.select(kinds, [0, 1], -1).astype(np.int8)
        return
    row = previous_row(trials)
    known, task = row >= 0, codes(trials, "task")
    congruency = codes(trials, "congruency")
    trials["_previous_congruency"] = np.where(known, congruency[row], -1).astype(np.int8)
    trials["_previous_correct"] = np.where(known, numbers(trials, "correct")[row], np.nan)
    trials["_switch"] = np.where(known, task != task[row], -1).astype(np.int8)


def previous_row(trials: pd.DataFrame) -> Codes:
    """The row of the trial numbered one lower in the same block, or −1. Practice stands apart."""
    keys = [trials[name] for name in ("participant", "session", "block") if name in trials]
    practice = pd.Series(holds(trials, "phase", "practice"), index=trials.index)
    runs = practice.groupby([*keys, practice], observed=True, sort=False, dropna=False)
    run = runs.ngroup().to_numpy()
    trial = numbers(trials, "trial") if "trial" in trials else runs.cumcount().to_numpy()
    order = np.lexsort((trial, run))
    if ((np.diff(run[order]) == 0) & (np.diff(trial[order]) == 0)).any():
        # The numbers start again inside a block, so only the order of the rows can tell.
        order = np.argsort(run, kind="stable")
    follows = (np.diff(run[order]) == 0) & (np.diff(trial[order]) == 1)
    row = np.full(len(trials), -1)
    row[order[1:][follows]] = order[:-1][follows]
    return row
