"""The effects at each level of the columns given with --by, and the tests of their difference."""

import re
import unicodedata
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from .. import wording
from ..figures import plots
from ..prepare.trials import codes, factor, people
from ..prepare.trimming import analysed
from ..statistics.anova import group_of_each
from ..statistics.effects import MOST_PAIRED_LEVELS, effect_by, split
from ..statistics.inference import NotComputable, Result
from ..statistics.selection import select
from ..statistics.study import Study
from ..wording import POINTS, Scale
from .section import Figure, Section, Table
from .tables import apa_test, brief, tests_table

# The columns whose levels are trimmed apart without being asked.
_TRIMMED_APART = ("task", "block_type", "congruency")
_IN_OUR_LOGS = ("load", "transition")


def section(study: Study) -> Section | None:
    if not study.options.by:
        return None
    part = Section(f"Effects by {wording.listed(study.options.by)}")
    part.results["by"] = {}
    part.participants = pd.DataFrame(index=people(study.trials))
    for number, column in enumerate(study.options.by, start=1):
        results = {}
        for name in study.effects:
            contrast = study.design.contrasts[name]
            with part.attempt(f"by.{column}.{name}"):
                results[name] = effect_by(study.trials, column, contrast, study.options.measure)
                with suppress(NotComputable):
                    results[name]["errors"] = effect_by(study.trials, column, contrast, "errors")
        part.results["by"][column] = results
        _levels(study, column, part)
        if results:
            # A column's name may be anything, so it stays out of the names of files.
            _show(study, column, results, f"by_{number}", part)
        else:
            reason = part.not_computed.get(f"by.{column}.{study.main}", "")
            part.caution(f'No effect could be compared by "{column}". {reason}')
    return part


def _levels(study: Study, column: str, part: Section) -> None:
    trials = study.trials
    level, labels = factor(trials, column)
    test = analysed(trials)
    group = group_of_each(trials, level, np.ones(len(trials), dtype=bool))
    if group is not None and part.participants is not None and column != "participant":
        part.participants[column] = np.array([*labels, None], dtype=object)[group]
    person = codes(trials, "participant")
    if len(blank := people(trials)[np.setdiff1d(person[test], person[test & (level >= 0)])]):
        part.caution(
            f'The comparison by "{column}" leaves out {wording.counted(len(blank), "participant")} '
            "with no value for it.",
            who=blank,
        )
    spellings: dict[str, list[str]] = {}
    for label in labels:
        plain = unicodedata.normalize("NFKC", label).casefold().rstrip(". ").strip()
        spellings.setdefault(plain, []).append(f'"{label}"')
    for alike in spellings.values():
        if len(alike) > 1:
            part.caution(
                f'"{column}" has the levels {wording.listed(alike)}, which were kept apart.',
                "If they are one level, spell them alike.",
            )
    if group is not None and len(labels) > MOST_PAIRED_LEVELS and all(map(_is_number, labels)):
        part.caution(
            f'Each of the {len(labels)} numbers in "{column}" was taken as a group of its own, '
            "with no regard to their order.",
            "If it is a measure such as age, correlate it with the effects in participants.csv.",
        )
    trimming = study.options.trimming
    apart = (*_TRIMMED_APART, *(_IN_OUR_LOGS if study.data.native else ()), *trimming.within)
    if group is None and trimming.rule != "none" and column not in apart:
        part.caution(
            f'Outliers were judged across the levels of "{column}", which cuts more from a slower '
            "level.",
            f"Add --trim-within {column} to judge each level by itself.",
        )


def _show(study: Study, column: str, results: dict[str, Result], stem: str, part: Section) -> None:
    name, found = next(iter(results.items()))
    results = {key: _labelled(result, column) for key, result in results.items()}
    first = results[name]
    between, title, scale = first["design"] == "between", study.title(name), study.scale
    levels = split(select(study.trials, study.design.contrasts[name], column), column)
    scores = {
        _label(level, column): levels[level].scores(study.options.measure) * scale.factor
        for level in found["levels"]
    }
    panel = plots.Panel(scores, f"{title} ({scale.unit})", joined=not between)
    caption = (
        f"The {study.phrase(name)} by {column}. Each {'dot' if between else 'line'} is one "
        "participant, and black marks are means with their 95% confidence intervals."
    )
    part.body.append(Figure(stem, caption, partial(plots.paired_panels, panels=[panel])))
    tables = _tables(study, stem, f"Response time by {column}", results, scale)
    part.terminal += map(brief, _tables(study, stem, f"By {column}", {name: first}, scale))
    if rates := {key: result["errors"] for key, result in results.items() if "errors" in result}:
        tables += _tables(study, f"{stem}_errors", f"Errors by {column}", rates, POINTS)
    part.body += tables
    others = wording.listed(other for other in study.options.by if other != column)
    sentences = [
        f"By {column}{f', pooling over {others}' * bool(others)}, the {study.phrase(name)} was "
        + wording.listed(
            (f"{scale.mean(r)} {scale.unit} ({k})" for k, r in first["levels"].items()), 30
        )
        + "."
    ]
    tests, made = [test for test in first["differences"] if "t" in test], []
    if "anova" in first:
        n, clause = first["anova"]["n"], wording.f_clause(first["anova"])
        sentences.append(f"The test of their difference (n = {n:,}) gave {clause}.")
        part.terminal.append(sentences[-1])
        made.append("an ANOVA")
    if tests:
        made.append("Welch's t tests between participants" if between else "paired t tests")
        made[-1] += ", with Holm's adjustment" * ("p_holm" in tests[0])
    for test in tests:
        adjusted = f", Holm-adjusted {wording.p_clause(test['p_holm'])}" if "p_holm" in test else ""
        sentences.append(
            f"The difference ({test['second']} − {test['first']}) was "
            f"{apa_test(test, scale)}{adjusted}."
        )
    part.apa_results = " ".join([part.apa_results, *sentences]).strip()
    how = f"were compared with {' and '.join(made)}" if made else "could not be compared by a test"
    part.apa_methods = f"{part.apa_methods} Levels of {column} {how}.".strip()


def _is_number(level: str) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+", level))


def _label(level: str, column: str) -> str:
    """A bare number beside an estimate would be hard to read."""
    return f"{column} {level}" if _is_number(level) else level


def _labelled(result: Result, column: str) -> Result:
    shown = result | {"levels": {_label(k, column): v for k, v in result["levels"].items()}}
    shown["differences"] = [
        test | {side: _label(test[side], column) for side in ("first", "second")}
        for test in result.get("differences", ())
    ]
    return shown | ({"errors": _labelled(result["errors"], column)} if "errors" in result else {})


def _tables(
    study: Study, stem: str, title: str, results: dict[str, Result], scale: Scale
) -> list[Table]:
    levels: dict[str, Result] = {}
    differences, overall = {}, []
    for name, result in results.items():
        effect = study.title(name)
        levels |= {f"{effect}, {label}": level for label, level in result["levels"].items()}
        for test in result.get("differences", ()):
            differences[f"{effect}, {test['second']} − {test['first']}"] = test
        if "anova" in result:
            overall.append(f"{effect}, across all levels: {wording.f_clause(result['anova'])}.")
    tables = [tests_table(stem, title, levels, scale, " ".join(overall))]
    if differences:
        between = next(iter(results.values()))["design"] == "between"
        note = "Welch's t." if between else "Paired t, on those who have both levels."
        tables.append(
            tests_table(f"{stem}_differences", f"{title}: differences", differences, scale, note)
        )
    return tables
