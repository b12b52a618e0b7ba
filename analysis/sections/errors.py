"""Errors: the effects on their rate, when they happen, and of what kind they are."""

from functools import partial

import pandas as pd

from ...stimuli.scoring import Outcome
from ..figures import plots
from ..prepare.trials import holds, occurring
from ..prepare.trimming import analysed, go_no_go
from ..statistics.distributions import conditional_accuracy
from ..statistics.effects import describe, estimate, records
from ..statistics.study import NO_TRIALS, Study
from ..wording import POINTS
from .effects import breakdown, breakdown_columns
from .section import Figure, Section, Table
from .speed_accuracy import add_combined
from .tables import apa_test, brief, by_title, tests_table


def section(study: Study) -> Section:
    part = Section("Errors")
    if study.data.per_person:
        part.not_computed["errors"] = NO_TRIALS
        return part
    with part.attempt("errors"):
        _rates(study, part)
        with part.attempt("combined"):
            add_combined(study, part)
    if "errors" in part.not_computed:
        why = "no response with a time in the window is marked as wrong"
        part.caveats.append(f"Error rates were not analysed, since {why}.")
    return part


def _rates(study: Study, part: Section) -> None:
    results = {name: estimate(selection, "errors") for name, selection in study.effects.items()}
    rates, accuracy = describe(study.conditions, "errors"), None
    with part.attempt("conditional_accuracy"):
        accuracy = conditional_accuracy(study.trials, study.contrast)
        part.results["conditional_accuracy"] = records(accuracy)
    caption = "Error rates" + (", with 95% confidence intervals." if "sd" in rates else ".")
    if accuracy is not None:
        caption = (
            f"Left: e{caption[1:]} Right: conditional accuracy, from each participant's "
            "fastest fifth of responses to their slowest."
        )
        part.body.append(Table("conditional_accuracy", "Conditional accuracy", accuracy))
        accuracy = accuracy.assign(condition=accuracy["condition"].map(study.condition))
    draw = partial(plots.errors, rates=rates.rename(index=study.condition), accuracy=accuracy)
    among = {"window": "responses in the window", "all": "all test trials, timeouts included"}
    note = f"In percentage points of errors among {among[study.options.trimming.errors_from]}."
    if go_no_go(study.trials).any():
        note += " In a task with trials that need no response, all trials count."
    titled = by_title(study, results)
    table = tests_table("effects_on_errors", "Effects on errors", titled, POINTS, note)
    table.data["effect"] = list(results)
    part.body += [Figure("errors", caption, draw, (7.5, 2.8)), table]
    if results[study.main]["n"] > 1:
        part.terminal.append(brief(table))
    if levels := {
        f"{study.title(name)}, {label}": estimate(level, "errors")
        for name in study.effects
        for label, level in breakdown(study, name).items()
    }:
        title = f"Effects on errors by {breakdown_columns(study)}"
        part.body.append(tests_table("errors_by_block", title, levels, POINTS))
    part.apa_results = " ".join(
        f"In errors, the {study.phrase(name)} was "
        f"{apa_test(results[name], POINTS).replace('points', 'percentage points', 1)}."
        for name in dict.fromkeys((study.main, "load_interaction"))
        if name in results
    )


def outcomes(study: Study) -> Section | None:
    if not (study.main and study.data.native and "outcome" in study.trials):
        return None
    kinds, design = list(map(str, Outcome)), ["task", "block_type", "congruency"]
    trials = study.trials.filter([*design, "outcome", "background_colour"])
    trials, part = trials[analysed(study.trials)], Section("Outcomes")
    counts = pd.DataFrame({kind: holds(trials, "outcome", kind) for kind in kinds}, trials.index)
    table = counts.groupby([trials[name] for name in design], observed=True, dropna=False).sum()
    part.results["outcomes"] = table.sum().to_dict()
    note = (
        "Test trials by the first outcome that applies. A distractor error gives the response to "
        "what should be ignored, and a perseveration repeats the response before."
    )
    if set(occurring(trials, "background_colour")) - {"grey"}:
        note += (
            " Where each background is the previous correct colour, a background error cannot be "
            "told from a perseveration."
        )
    shown = table.loc[:, table.any()].rename(columns=str.capitalize)
    labels = (", ".join(filter(pd.notna, cell)).capitalize() for cell in table.index)
    shown.insert(0, "Trials", list(labels))
    saved = table.reset_index().rename(columns={"congruency": "condition"})
    part.body.append(Table("outcomes", "What became of the trials", saved, shown, note))
    return part
