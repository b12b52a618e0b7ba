"""A table of trials in the one shape that the statistics expect."""

import re
from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.tasks.contrast import Filter, label

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Codes = NDArray[np.intp]

CONDITIONS = ("congruent", "neutral", "incongruent")
# The usual values of a column, in order. Where the column is absent, every trial has the first.
_DESIGN = {
    "phase": ("test", "warmup", "practice"),
    "task": ("ink", "word"),
    "block_type": ("pure", "mixed"),
    "congruency": CONDITIONS,
}
# Words with an order of their own. They come before other words, so a control is the reference.
_ORDERED = (
    *("baseline", "control", "placebo", "sham", "neutral", "none", "no"),
    *("pre", "pretest", "before", "first", "early", "short", "small", "easy"),
    *("low", "during", "second", "mid", "middle", "medium", "moderate", "third", "high"),
    *("hard", "large", "long", "late", "after", "post", "posttest", "followup"),
)
_WORD = re.compile(r"[^\W\d_]+")
# What is known of the trial before. A contrast that uses one of these needs the order of trials.
HISTORY = ("previous_congruency", "previous_correct", "transition")


def standardise(table: pd.DataFrame) -> pd.DataFrame:
    """A copy with the design as categories, and with what is known of the trial before each."""
    trials = table.reset_index(drop=True)
    if "congruency" not in trials:
        trials = trials.rename(columns={"condition": "congruency"})
    trials["congruency"] = trials.get("congruency", "")
    open_congruency = "format_version" in trials or not occurring(trials, "congruency")
    for name in ("participant", "correct", "rt_ms"):
        if name not in trials:
            raise StrooplabError(f'The table of trials has no column "{name}". Add or rename it.')
    for name in ("participant", "session"):
        trials[name] = levels(trials[name]) if name in trials else _constant(trials, ("1",))
        if trials[name].isna().any():
            raise StrooplabError(f'Some trials have no "{name}". Fill it in, or drop those rows.')
    for name, values in _DESIGN.items():
        # Our own logs may hold any task, and a task may have other conditions or none.
        closed = name != "task" and not (open_congruency and name == "congruency")
        given = name in trials
        trials[name] = (
            _ordered(trials[name], values, closed) if given else _constant(trials, values)
        )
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
    """A column as categories of text, in natural order: 2 before 10, pre before post, 1.0 as 1."""
    if isinstance(column.dtype, pd.CategoricalDtype) and (
        column.name in _DESIGN or column.cat.ordered
    ):
        found, values = column.cat.codes.to_numpy(), column.cat.categories
        labels = [label(value) for value in values]
        names = list(dict.fromkeys(labels))
        if names == list(values):
            return pd.Categorical.from_codes(found, dtype=column.dtype, validate=False)
    else:
        found, values = pd.factorize(column)
        labels = [label(value) for value in values]
        names = sorted(set(labels) - {""}, key=_natural)
    place = {name: index for index, name in enumerate(names)}
    lookup = np.array([*(place.get(text, -1) for text in labels), -1])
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
    found, mask = column.cat.codes.to_numpy(), np.zeros(len(trials), dtype=bool)
    for code, value in [(-1, ""), *enumerate(column.cat.categories)]:
        if value in values:
            mask |= found == code
    return mask


def matches(trials: pd.DataFrame, where: Filter) -> Mask:
    """Which trials pass a contrast's filter. A column that is absent counts as empty."""
    mask = np.ones(len(trials), dtype=bool)
    for name, values in where.items():
        # Another tool's column may share its name with one that we work out, but not its values.
        ours = trials.get(f"_{name}") if name in (*HISTORY, "load") else None
        if ours is not None and set(values) <= {"", *ours.cat.categories}:
            mask &= holds(trials, f"_{name}", *values)
        elif name in trials:
            ready = name in _DESIGN and isinstance(trials[name].dtype, pd.CategoricalDtype)
            mask &= holds(
                trials if ready else pd.DataFrame({name: levels(trials[name])}), name, *values
            )
        else:
            mask &= "" in values
    return mask


def occurring(trials: pd.DataFrame, name: str, rows: Mask | slice = slice(None)) -> list[str]:
    """The values that a column has in some rows, in its own order."""
    if name not in trials:
        return []
    column = levels(trials[name])
    return list(
        column.categories[np.flatnonzero(np.bincount(column.codes[rows].astype(int) + 1)[1:])]
    )


def people(trials: pd.DataFrame) -> "pd.Index[Any]":
    names: pd.Index[Any] = trials["participant"].cat.categories
    return names.rename("participant")


def _natural(text: str) -> tuple[list[Any], str]:
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return ["", float(text)], text
    parts = re.split(r"(\d+)", _WORD.sub(_rank, text.casefold()))
    return [float(part) if index % 2 else part for index, part in enumerate(parts)], text


def _rank(word: re.Match[str]) -> str:
    # A space sorts before any letter.
    return f" {_ORDERED.index(word[0])}" if word[0] in _ORDERED else word[0]


def _constant(trials: Sized, values: Sequence[str]) -> "pd.Categorical[Any]":
    return pd.Categorical.from_codes(np.zeros(len(trials), dtype=np.int8), pd.Index(values))


def _ordered(column: "pd.Series[Any]", usual: Sequence[str], closed: bool) -> "pd.Categorical[Any]":
    """Categories that start with the `usual` values. A `closed` column may hold no others."""
    found = levels(column)
    others = [name for name in found.categories if name not in usual]
    if closed and (wrong := others or [""] * bool(found.isna().any())):
        raise StrooplabError(
            f'The column "{column.name}" holds "{wrong[0]}". {suggest(wrong[0], usual)}'
        )
    return found.set_categories([*usual, *others])


def _planning_load(trials: pd.DataFrame) -> "pd.Categorical[Any]":
    """Another study's `load` column, say with `control` and `high`, is not our planning load."""
    names = ["control", "plan"]
    if "load" in trials and ("format_version" in trials or occurring(trials, "load") == names):
        names[1:1] = ["memory"] * ("memory" in occurring(trials, "load"))
        return _ordered(trials["load"], names, closed=False)
    return pd.Categorical.from_codes(np.full(len(trials), -1, dtype=np.int8), pd.Index(names))


def _add_history(trials: pd.DataFrame) -> None:
    """Describe the trial before each, if it came directly before.

    Our logs say this themselves, and they alone know of pauses inside a block.
    """
    kinds = (list(trials["congruency"].cat.categories), ["0", "1"], ["repeat", "switch"])
    if {*HISTORY, "format_version"} <= set(trials):
        for name, values in zip(HISTORY, kinds, strict=True):
            trials[f"_{name}"] = levels(trials[name]).set_categories(values)
        return
    row, task = previous_row(trials), codes(trials, "task")
    correct = np.nan_to_num(numbers(trials, "correct"), nan=-1)
    before = (codes(trials, "congruency")[row], correct[row], task != task[row])
    for name, values, found in zip(HISTORY, kinds, before, strict=True):
        known = np.where(row >= 0, found, -1).astype(np.int8)
        trials[f"_{name}"] = pd.Categorical.from_codes(known, pd.Index(values))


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
