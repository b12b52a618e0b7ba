"""The size of an effect: overall, by the levels of a column, and under other trimming."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...stimuli.tasks.contrast import Contrast
from .. import defaults
from ..prepare.trials import holds
from ..prepare.trimming import Trimming, disturbed, trim_each
from .comparison import Comparison, compare
from .inference import NOBODY_COMPLETE, NotComputable, Result, mean_interval, paired_test
from .measures import with_unit
from .selection import Selection, conditions, select

_RULES = {
    "Window only": Trimming(),
    "2 SD": Trimming(rule="sd", criterion=2),
    "2.5 SD": Trimming(rule="sd"),
    "3 SD": Trimming(rule="sd", criterion=3),
    "3 MAD": Trimming(rule="mad"),
    "3 MAD, upper side": Trimming(rule="mad", upper_only=True),
    "Non-recursive": Trimming(rule="non-recursive"),
    "Modified recursive": Trimming(rule="modified-recursive"),
    "Hybrid": Trimming(rule="hybrid"),
    "No post-error trials": Trimming(drop_post_error=True),
}


def effect(
    trials: pd.DataFrame, name: str | Contrast = "stroop", measure: str = defaults.MEASURE
) -> Result:
    """One effect, from one score per participant, with the keys of `paired_test`.

    `name` is an effect of Stroop'd, another task in the table, "COLUMN=A,B" or a `Contrast`.
    `measure` is `mean`, `median`, `log` or `errors`. Keys end in their unit: `mean_ms`,
    `mean_log` or `mean_points`. Under `log`, the `_ms` keys describe geometric means.
    Raises `NotComputable` with the reason if the data do not allow the effect.

    >>> from strooplab.analysis.statistics import example_trials
    >>> round(effect(example_trials())["mean_ms"])
    51
    """
    return estimate(select(trials, name), measure)


def estimate(selection: Selection, measure: str) -> Result:
    scores = selection.scores(measure)
    result = with_unit(paired_test(scores), measure)
    complete = np.isfinite(scores)
    table = selection.natural(measure)[complete]
    if measure == "log":
        result |= with_unit(mean_interval(table @ selection.signs), "mean")
    means = dict(zip(selection.names, table.mean(axis=0).tolist(), strict=True))
    if selection.shares:
        result["within_percent_congruent"] = selection.shares
    return result | {
        "cells_percent" if measure == "errors" else "cells_ms": means,
        "n_trials": int(selection.counts(measure)[complete].sum()),
        "basis": selection.basis,
    }


def with_errors(selection: Selection, measure: str) -> Result:
    result = estimate(selection, measure)
    with suppress(NotComputable):
        result["errors"] = estimate(selection, "errors")
    return result


def condition_means(
    trials: pd.DataFrame, task: str = "ink", measure: str = defaults.MEASURE
) -> pd.DataFrame:
    """The mean, SD and 95% interval over participants of each condition of a task.

    Each condition has everyone with trials in it. Under `log` these are of geometric means.

    >>> from strooplab.analysis.statistics import example_trials
    >>> condition_means(example_trials())["mean"].round().to_dict()
    {'congruent': 596.0, 'incongruent': 647.0}
    """
    return describe(conditions(trials, task), measure)


def describe(selection: Selection, measure: str) -> pd.DataFrame:
    table = selection.natural(measure)
    counts = selection.counts(measure).sum(axis=0)
    rows = [
        flat({"condition": name, **mean_interval(column), "n_trials": int(count)})
        for name, column, count in zip(selection.names, table.T, counts, strict=True)
        if np.isfinite(column).any()
    ]
    if not rows:
        raise NotComputable("No trial is left after trimming.")
    return pd.DataFrame(rows).set_index("condition")


def cell_columns(selection: Selection, measure: str, prefix: str = "") -> dict[str, Any]:
    """Each participant's time, number of trials and error rate in each cell."""
    tables: dict[str, Any] = {"ms": selection.natural(measure), "n": selection.counts()}
    with suppress(NotComputable):
        tables["error_percent"] = selection.table("errors")
    return {
        f"{prefix}{cell}_{ending}": column
        for ending, table in tables.items()
        for cell, column in zip(selection.names, table.T, strict=True)
    }


def effect_by(
    trials: pd.DataFrame,
    column: str,
    name: str | Contrast = "stroop",
    measure: str = defaults.MEASURE,
    reference: str = "",
) -> Result:
    """An effect at each level of a column, and the tests of whether the levels differ.

    `design` is `between` if every participant has one level (Welch's t), else `within` (paired
    t, on those who have both). `differences` holds each later level minus each earlier one, or
    minus the `reference` level, with Holm's adjustment.
    Three levels or more also get an `anova` on the participants' effects.

    >>> from strooplab.analysis.statistics import example_trials
    >>> effect_by(example_trials(), "session")["design"]
    'within'
    """
    return compared(compare(trials, column, name, reference), measure)


def compared(comparison: Comparison, measure: str) -> Result:
    parts = {k: p for k, p in comparison.parts.items() if np.isfinite(p.scores(measure)).any()}
    if len(parts) < 2 or comparison.reference not in ("", *parts):
        raise NotComputable(f'The effect exists at too few levels of "{comparison.column}".')
    comparison = replace(comparison, parts=parts)
    return {
        "design": "between" if comparison.between else "within",
        "levels": {label: estimate(part, measure) for label, part in parts.items()},
        **comparison.test(comparison.each(lambda part: part.scores(measure)), measure),
    }


def sensitivity(
    trials: pd.DataFrame, name: str | Contrast = "stroop", trimming: Trimming | None = None
) -> pd.DataFrame:
    """An effect under each common choice of trimming and measure, one choice at a time.

    Exclusions stay as they are in `trials`; the window and `within` come from `trimming`.

    >>> from strooplab.analysis.statistics import example_trials
    >>> sensitivity(example_trials()).loc[["2.5 SD", "Medians"], "mean_ms"].round().tolist()
    [50.0, 45.0]
    """
    selection = select(trials, name)
    rows = []
    for choice, table, measure in other_choices(selection.trials, trimming or Trimming()):
        with suppress(NotComputable):
            rows.append({"choice": choice, **flat(estimate(selection.on(table), measure))})
    if not rows:
        raise NotComputable(NOBODY_COMPLETE)
    return pd.DataFrame(rows).drop(columns="basis").set_index("choice")


def other_choices(trials: pd.DataFrame, base: Trimming) -> Iterator[tuple[str, pd.DataFrame, str]]:
    """The name of each common choice, the trials under it, and its measure."""
    gone = trials["participant"][holds(trials, "trial_status", "excluded participant")].unique()
    rules = dict(_RULES)
    if disturbed(trials).any():
        rules["No disturbed trials"] = Trimming(drop_disturbed=True)
    choices = (
        replace(
            rule,
            within=base.within if rule.rule != "none" else (),
            min_ms=base.min_ms,
            max_ms=base.max_ms,
        )
        for rule in rules.values()
    )
    for (label, rule), table in zip(rules.items(), trim_each(trials, choices, gone), strict=True):
        yield label, table, "mean"
        if rule == Trimming():
            yield from (("Medians", table, "median"), ("Log RT", table, "log"))


def flat(result: Result) -> Result:
    """A result as a row of a table: an interval becomes two columns, and what is nested goes."""
    row = {}
    for key, value in result.items():
        if "ci95" in key and isinstance(value, list):
            for end, bound in zip(("low", "high"), value, strict=True):
                row[key.replace("ci95", f"ci95_{end}")] = bound
        elif not isinstance(value, dict | list):
            row[key] = value
    return row


def records(table: pd.DataFrame) -> list[Result]:
    """The rows of a table, each without the values it lacks."""
    rows = table.to_dict("records")
    return [{str(k): v for k, v in row.items() if not pd.isna(v)} for row in rows]
