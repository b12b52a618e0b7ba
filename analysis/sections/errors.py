"""Errors: the effects on their rate, when they happen, and of what kind they are."""

from functools import partial

import numpy as np
import pandas as pd

from ...stimuli.stroopd.scoring import Outcome
from ..figures import plots
from ..prepare.trials import CONDITIONS, holds
from ..prepare.trimming import analysed
from ..statistics.distributions import conditional_accuracy
from ..statistics.effects import describe, estimate, records
from ..statistics.selection import CONTRASTS, task_conditions
from ..statistics.study import Study
from ..wording import POINTS
from .effects import breakdown
from .section import Figure, Section, Table
from .tables import NO_TRIALS, apa_test, brief, in_sentence, tests_table


def section(study: Study) -> Section | None:
    if not study.main:
        return None
    part = Section("Errors")
    if study.data.per_person:
        part.not_computed["errors"] = NO_TRIALS
        return part
    with part.attempt("errors"):
        _rates(study, part)
    if study.data.native and "outcome" in study.trials:
        _outcomes(study, part)
    return part


def _rates(study: Study, part: Section) -> None:
    results = {name: estimate(selection, "errors") for name, selection in study.effects.items()}
    rates, accuracy = describe(task_conditions(study.trials, study.task), "errors"), None
    with part.attempt("conditional_accuracy"):
        accuracy = conditional_accuracy(study.trials, study.task)
        part.results["conditional_accuracy"] = records(accuracy)
    caption = "Error rates" + (", with 95% confidence intervals." if "sd" in rates else ".")
    if accuracy is not None:
        caption = (
            f"Left: {in_sentence(caption)} Right: conditional accuracy, from each participant's "
            "fastest fifth of responses to their slowest."
        )
        part.body.append(Table("conditional_accuracy", "Conditional accuracy", accuracy))
    draw = partial(plots.errors, rates=rates, accuracy=accuracy)
    among = {"window": "responses in the window", "all": "all test trials, timeouts included"}
    note = f"In percentage points of errors among {among[study.options.trimming.errors_from]}."
    titled = {CONTRASTS[name].title: result for name, result in results.items()}
    table = tests_table("effects_on_errors", "Effects on errors", titled, POINTS, note)
    table.data["effect"] = list(results)
    part.body += [Figure("errors", caption, draw, (7.5, 2.8)), table]
    if results[study.main]["n"] > 1:
        part.terminal.append(brief(table))
    if levels := {
        f"{CONTRASTS[name].title}, {label}": estimate(level, "errors")
        for name in study.effects
        for label, level in breakdown(study, name).items()
    }:
        title = "Effects on errors in pure and mixed blocks, and by task"
        part.body.append(tests_table("errors_by_block", title, levels, POINTS))
    part.apa_results = " ".join(
        f"In errors, the {in_sentence(CONTRASTS[name].title)} was "
        f"{apa_test(results[name], POINTS).replace('points', 'percentage points', 1)}."
        for name in dict.fromkeys((study.main, "load_interaction"))
        if name in results
    )


def _outcomes(study: Study, part: Section) -> None:
    trials, test = study.trials, analysed(study.trials)
    kinds = {str(kind): test & holds(trials, "outcome", str(kind)) for kind in Outcome}
    rows = []
    for task in ("ink", "word"):
        for block in ("pure", "mixed"):
            here = holds(trials, "task", task) & holds(trials, "block_type", block)
            for name in CONDITIONS:
                cell = here & holds(trials, "congruency", name)
                counts = {kind: int(np.count_nonzero(cell & mask)) for kind, mask in kinds.items()}
                if any(counts.values()):
                    rows.append({"task": task, "block_type": block, "condition": name, **counts})
    table = pd.DataFrame(rows)
    part.results["outcomes"] = {kind: int(mask.sum()) for kind, mask in kinds.items()}
    labels = [f"{row['task']}, {row['block_type']}, {row['condition']}" for row in rows]
    shown = table[list(kinds)].rename(columns=str.capitalize)
    shown.insert(0, "Cards", [label.capitalize() for label in labels])
    note = (
        "Test cards by the first outcome that applies. A distractor error plays the colour to "
        "ignore, and a perseveration repeats the response before."
    )
    if (test & ~holds(trials, "background_colour", "grey")).any():
        note += (
            " Where each background is the previous correct colour, a background error cannot be "
            "told from a perseveration."
        )
    part.body.append(Table("outcomes", "What became of the cards", table, shown, note))
