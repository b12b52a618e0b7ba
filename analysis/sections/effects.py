"""The effects on response time, with the finding that opens the report."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from .. import wording
from ..figures import plots
from ..prepare.design import tasks_of
from ..prepare.trials import occurring
from ..statistics.comparison import halves, split
from ..statistics.effects import describe, estimate, flat, with_errors
from ..statistics.inference import NotComputable, Result, mean_interval, paired_test
from ..statistics.measures import with_unit
from ..statistics.selection import Selection, select
from ..statistics.study import Study
from ..wording import Scale
from .cell_means import cell_sentence, cell_table, interaction_plot, times_label, times_scale
from .effect_cautions import add_cautions
from .finding import finding, inner_effect
from .levels import label, place
from .one_participant import personal_table
from .section import Figure, Section, Table
from .tables import add_equivalence, apa_test, brief, by_title, tests_table, without_blanks

# Weights on the four cells of an interaction, for its first column and for its second.
_MAIN_EFFECTS = ((-0.5, 0.5, -0.5, 0.5), (-0.5, -0.5, 0.5, 0.5))
_AVERAGED = {
    "mean": "Response times averaged",
    "median": "Participants' median response times averaged",
    "log": "Participants' geometric mean response times averaged",
}


def missing(study: Study) -> Section:
    """The reason for each effect that the data do not allow."""
    reasons = {
        f"effects.{k}": str(v) for k, v in study.selections.items() if k not in study.effects
    }
    return Section("Effects not computed", not_computed=reasons)


def section(study: Study) -> Section:
    part = Section("Response times")
    results = {name: _effect(study, name, part) for name in study.effects}
    part.results["effects"] = results
    add_equivalence(study, *results.values())
    if len(study.contrast.compare) == 2:
        _simple_effects(study, results[study.main], part)
    else:
        _raincloud(study, part)
    part.finding = finding(study, results)
    if (
        study.comparisons
        and "congruency" in study.contrast.compare
        and len(study.contrast.compare) == 1
    ):
        # The report opens with the comparison, which gives this effect at each level.
        part.body.insert(0, part.finding)
        part.finding = ""
    _effects_table(study, results, part)
    _condition_means(study, part)
    _breakdown(study, results, part)
    add_cautions(study, results, part)
    main, *others = (_sentence(study, *pair) for pair in results.items())
    part.apa_results = " ".join(filter(None, [main, part.apa_results, *others]))
    if "t" in results[study.main]:
        part.apa_methods = (
            "Each effect was computed for each participant and tested against zero with a "
            "two-sided t test, without correction for the number of effects. Effect sizes within "
            "participants are Cohen's dz, with 95% intervals from the noncentral t distribution, "
            "and Bayes factors are JZS with a Cauchy scale of 0.707 (Rouder et al., 2009)."
        )
        if bound := study.options.equivalence:
            part.apa_methods += (
                f" Equivalence was tested with two one-sided t tests (TOST) against ±{bound:g} ms."
            )
    return part


def _effect(study: Study, name: str, part: Section) -> Result:
    selection, measure = study.effects[name], study.options.measure
    result = estimate(selection, measure)
    if not study.data.per_person:
        with part.attempt(f"effects.{name}.errors"):
            result["errors"] = estimate(selection, "errors")
    lacking = study.flags.index[np.isnan(selection.scores())]
    result["lacking_a_cell"] = [who for who in lacking if who not in study.excluded]
    if len(compare := study.design.contrasts[name].compare) == 2:
        result["main_effects"] = {
            column: with_unit(paired_test(selection.weighted(weights).scores(measure)), measure)
            for column, weights in zip(compare, _MAIN_EFFECTS, strict=True)
        }
    return result


def _simple_effects(study: Study, result: Result, part: Section) -> None:
    """The main result is an interaction, so show the two effects that it compares."""
    levels, inner = halves(study.effects[study.main], study.contrast), inner_effect(study)
    found = {k: estimate(half, study.options.measure) for k, half in levels.parts.items()}
    result["simple_effects"], title = found, wording.capital(inner)
    rows = {f"{title}, {label(levels.column, k)}": test for k, test in found.items()}
    note = "A simple effect is the difference at one level of the other factor."
    table = tests_table("simple_effects", "Simple effects", rows, study.scale, note)
    cells = cell_table(study, levels, "cells")
    part.body += [interaction_plot(study, levels, title, "interaction"), cells, table]
    part.terminal.append(brief(table))
    sentences = [cell_sentence(study, levels.column, cells)] + [
        f"{wording.capital(place(levels.column, k))}, the {inner} was "
        f"{apa_test(test, study.scale)}."
        for k, test in found.items()
    ]
    part.apa_results = " ".join(sentences)


def _raincloud(study: Study, part: Section) -> None:
    main, measure, times = study.effects[study.main], study.options.measure, times_scale(study)
    cells = study.conditions
    names = list(map(study.condition, cells.names))
    scores = main.scores(measure)
    if np.isfinite(scores).sum() > 1:
        table = cells.natural(measure)
        draw = partial(
            plots.raincloud,
            columns=dict(zip(names, table.T * times.factor, strict=True)),
            label=times_label(study),
            effects=scores * study.scale.factor,
            effect_label=f"{study.title()} ({study.scale.unit})",
        )
        caption = (
            "Each line is one participant. Five or more also get a cloud for their spread. On the "
            f"right is each one's effect, {study.contrast.definition}. Black marks are "
            "means with their 95% confidence intervals."
        )
        part.body.append(Figure("raincloud", caption, draw, (7.5, 3.6)))
    elif not study.data.per_person:
        found = cells.cells()
        person, condition = found.cell // cells.layout[1], found.cell % len(names)
        own = person == np.flatnonzero(np.isfinite(scores))[0]
        trials = {name: found.values[own & (condition == i)] for i, name in enumerate(names)}
        draw = partial(plots.raincloud, columns=trials, label="Response time (ms)")
        caption = "Each dot is one correct response. Black marks are means with 95% intervals."
        part.body.append(Figure("raincloud", caption, draw))


def _effects_table(study: Study, results: dict[str, Result], part: Section) -> None:
    titled = by_title(study, results)
    note = " ".join(
        f"{study.title(name)}: {study.design.contrasts[name].definition}"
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
    times, rows, shown = times_scale(study), [], []
    means: dict[str, Result] = {}
    for task, cells in study.task_conditions.items():
        try:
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
            if len(table) > 1:  # A lone condition, as in a task with neutral words, is no contrast.
                shown.append(_mean_cells(str(name), task, result, times, study))
    if shown:
        page = without_blanks(pd.DataFrame(shown))
        page = page if page["Trials of"].nunique() > 1 else page.drop(columns="Trials of")
        bases = wording.listed(dict.fromkeys(row["basis"] for row in rows))
        note = "" if study.data.per_person else f"From {bases}. Participants weigh equally."
        note += {"log": " Each gives a geometric mean.", "median": " Each gives a median."}.get(
            study.options.measure, ""
        )
        part.results["conditions"] = means
        saved = Table("conditions", "Condition means", pd.DataFrame(rows), page, note)
        part.body.append(saved)
        part.terminal.insert(0, saved)


def _mean_cells(name: str, task: str, result: Result, times: Scale, study: Study) -> Result:
    own = study.design.contrasts.get(task)
    column = "" if own is None or tasks_of([own]) else next(iter(own.compare))
    return {
        "Trials of": wording.capital((column or task).replace("_", " ")),
        "Condition": wording.capital(study.condition(name)),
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
        for key, level in breakdown(study, name).items():
            found = with_errors(level, study.options.measure)
            del found["basis"]
            result.setdefault(f"by_{study.design.contrasts[name].by}", {})[key] = found
            rows[f"{study.title(name)}, {key}"] = found
    if rows:
        title = f"Effects by {breakdown_columns(study)}"
        part.body.append(tests_table("effects_by_block", title, rows, study.scale))


def breakdown_columns(study: Study) -> str:
    columns = (study.design.contrasts[name].by.replace("_", " ") for name in study.effects)
    return wording.listed(dict.fromkeys(filter(None, columns)))


def breakdown(study: Study, name: str) -> dict[str, Selection]:
    """An effect's trials at each level of its contrast's `by`, if the data have more than one."""
    contrast = study.design.contrasts[name]
    if len(occurring(study.trials, contrast.by)) < 2:
        return {}
    try:
        levels = split(select(study.trials, contrast, contrast.by), contrast.by)
    except NotComputable:
        return {}
    levels = {key: part for key, part in levels.items() if np.isfinite(part.scores()).any()}
    return levels if len(levels) > 1 else {}


def _sentence(study: Study, name: str, result: Result) -> str:
    contrast, scale = study.design.contrasts[name], study.scale
    text = f"The {study.defined(name)} was {apa_test(result, scale)}."
    for column, test in result.get("main_effects", {}).items():
        a, b = (label(column, study.condition(level)) for level in contrast.compare[column])
        text += f" In the same trials, the main effect {a} − {b} was {apa_test(test, scale)}."
    if name != study.main or "simple_effects" in result:
        return text
    times, measure, selection = times_scale(study), study.options.measure, study.effects[name]
    table = selection.natural(measure)[np.isfinite(selection.scores(measure))]
    means = wording.listed(
        f"{times.mean(found)} {times.unit}"
        + (f" (SD = {times.number(found['sd_ms'])})" if "sd_ms" in found else "")
        + f" in the {label(next(iter(contrast.compare)), study.condition(cell))} condition"
        for cell, column in zip(selection.names, table.T, strict=True)
        for found in [with_unit(mean_interval(column), "mean")]
    )
    opening = _AVERAGED[measure]
    if len(occurring(study.trials, "task")) > 1:
        opening = f"In the {selection.basis}, {opening.lower()}"
    return f"{opening} {means}. {text}"
