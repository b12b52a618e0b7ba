"""The effects on response time, with the finding that opens the report."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from .. import wording
from ..figures import plots
from ..prepare.trials import Mask, holds
from ..statistics.effects import describe, estimate, flat, split
from ..statistics.inference import Floats, NotComputable, Result, mean_interval
from ..statistics.measures import with_unit
from ..statistics.repetition import repeats_a_feature
from ..statistics.selection import CONTRASTS, Selection, is_blocked, select, task_conditions
from ..statistics.study import Study
from ..wording import Scale
from .finding import finding
from .one_participant import personal_table
from .section import Figure, Section, Table
from .tables import apa_test, brief, in_sentence, tests_table, without_blanks

# The effects that Stroop'd logs give in more than one way, and the column that tells them apart.
_BREAKDOWNS = {
    "stroop": "block_type",
    "reverse_stroop": "block_type",
    "sequence": "block_type",
    "switch_cost": "task",
    "mixing_cost": "task",
}


def section(study: Study) -> Section | None:
    part = Section("Response times")
    part.not_computed = {
        f"effects.{name}": str(reason)
        for name, reason in study.selections.items()
        if isinstance(reason, NotComputable)
    }
    if not study.effects:
        return part
    results = {name: _effect(study, name, part) for name in study.effects}
    part.results["effects"] = results
    part.finding = finding(study, results)
    _raincloud(study, part)
    _effects_table(study, results, part)
    _condition_means(study, part)
    _breakdown(study, results, part)
    _repetitions(study, results, part)
    _cautions(study, results[study.main], part)
    part.apa_results = " ".join(_sentence(study, *pair) for pair in results.items())
    if "t" in results[study.main]:
        part.apa_methods = (
            "Each effect was computed for each participant and tested against zero with a "
            "two-sided t test, without correction for the number of effects. Effect sizes are "
            "Cohen's dz, with 95% intervals from the noncentral t distribution, and Bayes factors "
            "are JZS with a Cauchy scale of 0.707 (Rouder et al., 2009)."
        )
    return part


def _effect(study: Study, name: str, part: Section) -> Result:
    selection, measure = study.effects[name], study.options.measure
    result = estimate(selection, measure)
    if not study.data.per_person:
        with part.attempt(f"effects.{name}.errors"):
            result["errors"] = estimate(selection, "errors")
    return result


def _with_errors(selection: Selection, measure: str) -> Result:
    result = estimate(selection, measure)
    with suppress(NotComputable):
        result["errors"] = estimate(selection, "errors")
    return result


def _times(study: Study) -> Scale:
    """Times are shown as times, also where the tests are on their logs."""
    return Scale.of("mean", study.data.per_person and study.data.unit == "s")


def _raincloud(study: Study, part: Section) -> None:
    main, measure, times = study.effects[study.main], study.options.measure, _times(study)
    cells = main
    if set(main.names) <= {"congruent", "neutral", "incongruent"}:
        cells = task_conditions(study.trials, study.task)
    scores = main.scores(measure)
    if np.isfinite(scores).sum() > 1:
        table = np.exp(cells.table(measure)) if measure == "log" else cells.table(measure)
        kind = {"mean": "Mean", "median": "Median", "log": "Geometric mean"}[measure]
        draw = partial(
            plots.raincloud,
            columns=dict(zip(cells.names, table.T * times.factor, strict=True)),
            label=f"{'Time' if study.data.per_person else kind + ' RT'} ({times.unit})",
            effects=scores * study.scale.factor,
            effect_label=f"{CONTRASTS[study.main].title} ({study.scale.unit})",
        )
        caption = (
            "Each line is one participant, and each cloud the spread of participants. On the "
            f"right is each one's effect, {CONTRASTS[study.main].definition}. Black marks are "
            "means with their 95% confidence intervals."
        )
        part.body.append(Figure("raincloud", caption, draw, (7.5, 3.6)))
    elif not study.data.per_person:
        found = cells.cells()
        person, condition = np.divmod(found.cell, len(cells.names))
        own = person == np.flatnonzero(np.isfinite(scores))[0]
        trials = {name: found.values[own & (condition == i)] for i, name in enumerate(cells.names)}
        draw = partial(plots.raincloud, columns=trials, label="Response time (ms)")
        caption = "Each dot is one correct response. Black marks are means with 95% intervals."
        part.body.append(Figure("raincloud", caption, draw))


def _effects_table(study: Study, results: dict[str, Result], part: Section) -> None:
    titled = {CONTRASTS[name].title: result for name, result in results.items()}
    note = " ".join(
        f"{CONTRASTS[name].title}: {CONTRASTS[name].definition}"
        + ("." if study.data.per_person else f", in {result['basis']}.")
        for name, result in results.items()
    )
    if len(results) > 1 and "p" in results[study.main]:
        note += " The p values are not corrected for the number of effects."
    table = tests_table("effects", "Effects on response time", titled, study.scale, note)
    table.data["effect"] = list(results)
    if results[study.main]["n"] == 1 and not study.data.per_person:
        personal = personal_table(study, note)
        part.body += [replace(table, shown=None), personal]
        part.terminal += [personal, results[study.main]["note"]]
        return
    part.body.append(table)
    part.terminal.append(brief(table))
    if "note" in results[study.main]:
        part.terminal.append(results[study.main]["note"])


def _condition_means(study: Study, part: Section) -> None:
    times, rows, shown = _times(study), [], []
    means: dict[str, Result] = {}
    for task in ("ink", "word"):
        try:
            cells = task_conditions(study.trials, task)
            table = describe(cells, study.options.measure)
        except NotComputable:
            continue
        rates: dict[object, float] = {}
        with suppress(NotComputable):
            rates |= describe(cells, "errors")["mean"].items()
        for name, row in table.iterrows():
            bounds = [row.get("ci95_low"), row.get("ci95_high")]
            result = {"n": int(row["n"]), "mean_ms": row["mean"], "sd_ms": row.get("sd")}
            result |= {"ci95_ms": bounds, "n_trials": int(row["n_trials"])}
            result["error_percent"] = rates.get(name)
            means.setdefault(task, {})[str(name)] = result
            rows.append({"task": task, "condition": name, "basis": cells.basis, **flat(result)})
            shown.append(_mean_cells(f"{name}".capitalize(), task, result, times, study))
    if shown:
        page = without_blanks(pd.DataFrame(shown))
        page = page if len(means) > 1 else page.drop(columns="Task")
        bases = wording.listed(dict.fromkeys(row["basis"] for row in rows))
        note = "" if study.data.per_person else f"From {bases}. Participants weigh equally."
        part.results["conditions"] = means
        saved = Table("conditions", "Condition means", pd.DataFrame(rows), page, note)
        part.body.append(saved)
        part.terminal.insert(0, saved)


def _mean_cells(name: str, task: str, result: Result, times: Scale, study: Study) -> Result:
    return {
        "Task": task.capitalize(),
        "Condition": name,
        "n": f"{result['n']:,}",
        f"Mean, {times.unit}": times.mean(result),
        "SD": times.number(result["sd_ms"]),
        "95% CI": times.interval(result),
        "Errors, %": wording.number(result["error_percent"]),
        "Trials": None if study.data.per_person else f"{result['n_trials']:,}",
    }


def _breakdown(study: Study, results: dict[str, Result], part: Section) -> None:
    rows = {}
    for name, result in results.items():
        for label, level in breakdown(study, name).items():
            found = _with_errors(level, study.options.measure)
            del found["basis"]
            result.setdefault(f"by_{_BREAKDOWNS[name]}", {})[label] = found
            rows[f"{CONTRASTS[name].title}, {label}"] = found
    if rows:
        title = "Effects in pure and mixed blocks, and by task"
        part.body.append(tests_table("effects_by_block", title, rows, study.scale))


def breakdown(study: Study, name: str) -> dict[str, Selection]:
    """An effect's trials by block type or by task, if the data have more than one."""
    column = _BREAKDOWNS.get(name, "")
    if not (holds(study.trials, "block_type", "mixed").any() and column):
        return {}
    try:
        levels = split(select(study.trials, name, column), column)
    except NotComputable:
        return {}
    levels = {label: part for label, part in levels.items() if np.isfinite(part.scores()).any()}
    return levels if len(levels) > 1 else {}


def _repetitions(study: Study, results: dict[str, Result], part: Section) -> None:
    """Repeated words and colours can pass for a sequence effect (Mayr et al., 2003)."""
    if "sequence" not in results:
        return
    selection, repeats = study.effects["sequence"], repeats_a_feature(study.trials)
    if repeats is not None and not (repeats & (selection.cell >= 0)).any():
        return
    text = "Words and colours that repeat from one trial to the next can produce a sequence effect"
    if repeats is None:
        part.body.append(f"{text} by themselves, and these data do not say where they did.")
        return
    try:
        clean = _with_errors(selection.only(~repeats), study.options.measure)
    except NotComputable as reason:
        part.not_computed["effects.sequence.no_repetition"] = str(reason)
        part.body.append(f"{text} by themselves. Here a cell is empty without such trials.")
    else:
        results["sequence"]["no_repetition"] = clean
        part.body.append(
            f"{text} by themselves. Without them it is {apa_test(clean, study.scale)}."
        )


def _cautions(study: Study, main: Result, part: Section) -> None:
    selection, title = study.effects[study.main], in_sentence(CONTRASTS[study.main].title)
    lacking = study.flags.index[np.isnan(selection.scores())].difference(list(study.excluded))
    if len(lacking):
        part.warnings.append(
            f"The {title} leaves out {wording.counted(len(lacking), 'participant')} with no valid "
            f"trial in one of its cells: {wording.listed(lacking)}."
        )
    if not study.data.per_person and is_blocked(study.trials, selection.cell >= 0):
        part.warnings.append(
            "The conditions came in whole lists, not shuffled. That inflates the effect and its "
            "reliability, so do not compare them with those of shuffled trials."
        )
    if len(far := study.flags.index[_far_out(selection.scores(study.options.measure))]):
        part.warnings.append(
            f"The {title} of {wording.listed(far)} lies very far from the others, and is kept in. "
            "Check those data. The Wilcoxon test is little moved by them."
        )
    if selection.basis == "planning episodes":
        part.body.append(f"The {title} pools the plan and the control episodes.")
    errors = main.get("errors", {})
    if max(main.get("p", 1), errors.get("p", 1)) < 0.05 and main["t"] * errors["t"] < 0:
        part.warnings.append(
            f"The {title} points one way in time and the other in errors. Participants may have "
            "traded accuracy for speed."
        )


def _far_out(scores: Floats) -> Mask:
    """Scores as wild as a slip of the pen: over ten robust SDs from the median."""
    if np.isfinite(scores).sum() < 10:
        return np.zeros(len(scores), dtype=bool)
    distance = np.abs(scores - np.nanmedian(scores))
    return np.asarray(distance > 10 * 1.4826 * (np.nanmedian(distance) or np.inf))


def _sentence(study: Study, name: str, result: Result) -> str:
    contrast, opening = CONTRASTS[name], ""
    if name == study.main:
        times = _times(study)
        table = study.effects[name].table(study.options.measure)
        table = table[np.isfinite(table).all(axis=1)]
        table = np.exp(table) if study.options.measure == "log" else table
        means = wording.listed(
            f"{times.mean(found)} {times.unit}"
            + (f" (SD = {times.number(found['sd_ms'])})" if "sd_ms" in found else "")
            + f" in the {cell.replace('_', ' ')} condition"
            for cell, column in zip(contrast.weights, table.T, strict=True)
            for found in [with_unit(mean_interval(column), "mean")]
        )
        opening = f"Response times averaged {means}. "
    return (
        f"{opening}The {in_sentence(contrast.title)} ({contrast.definition}) was "
        f"{apa_test(result, study.scale)}."
    )
