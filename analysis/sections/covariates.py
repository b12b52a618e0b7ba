"""How the effects go with covariates, questionnaires, puzzle scores and each other's tasks."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...experiment.logformat.answers import scores as questionnaire_scores
from .. import wording
from ..figures import factorial
from ..prepare.factors import no_column, spelled
from ..prepare.trials import people
from ..statistics.association import (
    LOWEST_RELIABILITY,
    adjusted_difference,
    correlation,
    cronbach_alpha,
)
from ..statistics.effects import flat
from ..statistics.inference import Floats, NotComputable, Result
from ..statistics.measures import with_unit
from ..statistics.study import Study
from .finding import whom
from .levels import minus
from .section import Figure, Section, Table
from .tables import without_blanks

# With fewer participants, only the covariates that were asked for are correlated.
_UNASKED_FROM = 10
_PUZZLES = "puzzles_solved_in_minimum"
_TERMS = (
    "r is Pearson's correlation, from −1 to 1. Noise in either measure shrinks it. The corrected r "
    "divides by the root of the reliabilities, to estimate the correlation without that noise. It "
    f"needs reliabilities of {wording.bounded(LOWEST_RELIABILITY)} or more, and is not given where "
    "it would pass ±1. A covariate with no reliability is taken as exact. The p values are of the "
    "raw r, and are not corrected for their number."
)


@dataclass(frozen=True)
class Measure:
    """A value for each participant. `effect` names the effect from whose trials it comes."""

    words: str
    values: Floats
    reliability: float | None = None
    effect: str = ""


def section(study: Study, earlier: list[Section]) -> Section | None:
    """This comes after the other sections, since any of their scores can be a covariate."""
    known, usual = _scores(study, earlier)
    measures = {name: _asked(study, name, known) for name in study.asked.covariates}
    if len(study.flags) >= _UNASKED_FROM:
        taken = {measure.words for measure in measures.values()}
        measures |= {name: known[name] for name in usual if known[name].words not in taken}
    if not measures:
        return None
    part, rows = Section("Correlations", {"covariates": {}}), []
    mains = [task.main for task in study.by_task()]
    for column, measure in measures.items():
        for name in study.effects:
            with part.attempt(f"covariates.{column}.{name}"):
                found = _correlate(study, known[f"{name}_{study.scale.key}"], measure)
                part.results["covariates"].setdefault(column, {})[name] = found
                mirrored = measure.effect in mains and name in mains[mains.index(measure.effect) :]
                if name in mains and (column in study.asked.covariates or not mirrored):
                    rows.append((name, measure, found))
        if column in study.asked.covariates:
            _check(study, column, measure, part)
    if rows:
        _show(study, rows, part)
    for levels in (each for each in study.comparisons if each.between and study.asked.covariates):
        with part.attempt(f"adjusted.{levels.column}"):
            _adjust(study, levels.column, [measures[k] for k in study.asked.covariates], part)
    given = {k: measures[k].values for k, x in study.asked.covariates.items() if x is not None}
    part.participants = pd.DataFrame(given, index=people(study.trials))
    return part


def _scores(study: Study, earlier: list[Section]) -> tuple[dict[str, Measure], list[str]]:
    """Every score of participants.csv, and the names of those that are correlated unasked."""
    ids, reliable, key = people(study.trials), _reliabilities(study, earlier), study.scale.key
    tables = (s.participants.select_dtypes("number") for s in earlier if s.participants is not None)
    known = {
        str(name): Measure(str(name), _aligned(values, ids), reliable.get(str(name)))
        for table in tables
        for name, values in table.items()
    }
    for name, selection in study.effects.items():
        words, scores = f"the {study.phrase(name)}", selection.scores(study.options.measure)
        known[f"{name}_{key}"] = Measure(words, scores, reliable.get(f"{name}_{key}"), name)
    sums = _questionnaires(study)
    usual = [f"{task.main}_{key}" for task in study.by_task()[1:]]
    timed = any(s.results.get("points", {}).get("timed") for s in earlier)
    usual += [*sums, *(name for name in (_PUZZLES, *["points"] * timed) if name in known)]
    return known | sums, usual


def _aligned(values: "pd.Series[float]", ids: "pd.Index[str]") -> Floats:
    aligned = values.set_axis(values.index.astype(str)).reindex(ids)
    return np.asarray(aligned.to_numpy(float, na_value=np.nan), dtype=np.float64)


def _reliabilities(study: Study, earlier: list[Section]) -> dict[str, float | None]:
    found: dict[str, Result] = {}
    for results in (section.results for section in earlier):
        main = results.get("reliability", {})
        effects = {main.get("effect"): main} | main.get("others", {})
        found |= {f"{name}_{study.scale.key}": result for name, result in effects.items()}
        puzzles = results.get("planning", {}).get("reliability", {})
        found |= {f"puzzles_{score}": result for score, result in puzzles.items()}
        found |= {"points": results["points"]} if "points" in results else {}
    return {name: result.get("split_half") for name, result in found.items()}


def _questionnaires(study: Study) -> dict[str, Measure]:
    """Each sum, with Cronbach's alpha. A person counts with their first session that has it."""
    items: dict[str, dict[str, object]] = {}
    for record in study.data.sessions:
        if (who := str(record.get("participant"))) not in study.excluded:
            for score in questionnaire_scores(record):
                items.setdefault(score.name, {}).setdefault(who, dict(score.values))
    found = {}
    for name, answers in items.items():
        column, alpha = f"answer_{name}" if f"answer_{name}" in study.about else name, None
        with suppress(NotComputable):
            alpha = cronbach_alpha(pd.DataFrame(list(answers.values())).to_numpy(dtype=float))
        if column in study.about:
            values = _aligned(study.about[column].astype(float), people(study.trials))
            found[column] = Measure(column, values, alpha)
    return found


def _asked(study: Study, name: str, known: dict[str, Measure]) -> Measure:
    if (values := study.asked.covariates[name]) is not None:
        own = Measure(name, _aligned(values, people(study.trials)))
        is_sum = name in known and np.array_equal(known[name].values, own.values, equal_nan=True)
        return known[name] if is_sum else own
    if found := spelled(name, known) or spelled(f"{name}_{study.scale.key}", known):
        return known[found]
    raise no_column("--covariate", name, [*study.asked.columns, *known], study.options.participants)


def _correlate(study: Study, effect: Measure, other: Measure) -> Result:
    shared = bool(other.effect) and bool(
        ((study.effects[effect.effect].cell >= 0) & (study.effects[other.effect].cell >= 0)).any()
    )
    both = {"reliability_effect": effect.reliability, "reliability_covariate": other.reliability}
    # Scores from the same trials share their noise, so the correction does not hold for them.
    usable = () if shared or effect.reliability is None else both.values()
    found = correlation(other.values, effect.values, tuple(r for r in usable if r is not None))
    found[f"slope_{study.scale.key}"] = found.pop("slope")
    return found | both | ({"shares_trials": True} if shared else {})


def _check(study: Study, column: str, measure: Measure, part: Section) -> None:
    if column not in part.results["covariates"]:
        reason = part.not_computed.get(f"covariates.{column}.{study.main}", "There is no effect.")
        part.caution(f'Nothing could be correlated with "{column}". {reason}')
        return
    has_effect = np.isfinite(study.effects[study.main].scores())
    if len(blank := people(study.trials)[has_effect & np.isnan(measure.values)]):
        count = wording.counted(len(blank), "participant")
        part.caution(
            f'The correlation with "{column}" leaves out {count} with no value.', who=blank
        )


def _show(study: Study, rows: list[tuple[str, Measure, Result]], part: Section) -> None:
    scale, data, shown = study.scale, [], []
    for name, measure, found in rows:
        data.append({"effect": name, "covariate": measure.words, **flat(found)})
        reliabilities = (found[f"reliability_{side}"] for side in ("effect", "covariate"))
        shown.append(
            {
                "Measures": f"{study.title(name)} and {measure.words}",
                "n": f"{found['n']:,}",
                "r": wording.bounded(found["r"]),
                "95% CI": wording.bounded_interval(found["ci95"]),
                "p": wording.p_value(found["p"]),
                "Reliabilities": ", ".join(map(wording.bounded, reliabilities)),
                "Corrected r": wording.bounded(found.get("r_corrected")),
            }
        )
        if found.get("shares_trials"):
            part.caution(
                f"The {study.phrase(name)} and {measure.words} come partly from the same trials, "
                "which makes them correlate by itself."
            )
    page = without_blanks(pd.DataFrame(shown))
    table = Table("correlations", "Correlations", pd.DataFrame(data), page, _TERMS)
    name = rows[0][0]
    panels = {m.words.removeprefix("the "): m.values for k, m, _ in rows[:3] if k == name}
    scores = study.effects[name].scores(study.options.measure) * scale.factor
    label = f"{study.title(name)} ({scale.unit})"
    draw = partial(factorial.scatter, measures=panels, scores=scores, label=label)
    caption = "Each dot is one participant, and the line is the least-squares fit."
    part.body += [Figure("correlations", caption, draw, (7.5, 2.8)), table]
    part.terminal.append(table)
    part.apa_results = " ".join(_sentence(study, *row) for row in rows)
    part.apa_methods = (
        "Correlations are Pearson's, with Fisher's intervals and no correction for their number."
    )
    if any("r_corrected" in found for *_, found in rows):
        part.apa_methods += (
            " Corrected values are divided by the square root of the product of the reliabilities "
            "(split-half for tasks, Cronbach's alpha for questionnaires)."
        )
    if next(iter(study.asked.covariates), None) in part.results["covariates"]:
        part.finding, part.is_main = _finding(study, *rows[0]), True


def _finding(study: Study, name: str, measure: Measure, found: Result) -> str:
    verb = "rose with" if found["r"] > 0 else "fell with"
    low, high = map(wording.bounded, found["ci95"])
    return (
        f"Across {whom(study, found['n'])}, the {study.phrase(name)} "
        f"{verb if found['p'] < 0.05 else 'was not clearly related to'} {measure.words} "
        f"(r = {wording.bounded(found['r'])}, 95% interval {low} to {high})."
    )


def _sentence(study: Study, name: str, measure: Measure, found: Result) -> str:
    scale = study.scale
    text = (
        f"The correlation of the {study.phrase(name)} with {measure.words} was r({found['df']}) = "
        f"{wording.bounded(found['r'])}, 95% CI {wording.bounded_interval(found['ci95'])}, "
        f"{wording.p_clause(found['p'])}, with a slope of "
        f"{wording.digits(found[f'slope_{scale.key}'] * scale.factor)} {scale.unit} per unit."
    )
    if "r_corrected" not in found and "exceeds_reliabilities" not in found:
        return text
    own, other = (wording.bounded(found[f"reliability_{k}"]) for k in ("effect", "covariate"))
    both = f"both reliabilities ({own} and {other})"
    what = f"the effect's reliability alone ({own})" if other == wording.MISSING else both
    if "exceeds_reliabilities" in found:
        return f"{text} Corrected for {what}, it would pass ±1, so no corrected value is given."
    return (
        f"{text} Corrected for {what}, it was {wording.bounded(found['r_corrected'])}, 95% CI "
        f"{wording.bounded_interval(found['ci95_corrected'])}."
    )


def _adjust(study: Study, column: str, measures: list[Measure], part: Section) -> None:
    """The groups' difference in the main effect, with the covariates held equal."""
    levels, scale, measure = study.compare(column), study.scale, study.options.measure
    scores, values = levels.each(lambda p: p.scores(measure)), [m.values for m in measures]
    tests: list[dict[str, Any]] = [
        {"first": a, "second": b}
        | with_unit(adjusted_difference(scores[a], scores[b], np.column_stack(values)), measure)
        for a, b in levels.pairs
    ]
    part.results.setdefault("adjusted", {})[column] = {study.main: tests}
    for test in tests:
        text = (
            f"Adjusted for {wording.listed(m.words for m in measures)} (ANCOVA of the two groups), "
            f"the difference in the {study.phrase()} ({minus(column, test)}) was "
            f"{scale.estimate(test)}, t({test['df']}) = {wording.number(test['t'], 2)}, "
            f"{wording.p_clause(test['p'])}."
        )
        part.body.append(text)
        part.terminal.append(text)
        part.apa_results = f"{part.apa_results} {text}".strip()
