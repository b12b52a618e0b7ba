"""The effects at each level of the columns given with --by, and the tests of their difference."""

import unicodedata
from contextlib import suppress

import numpy as np
import pandas as pd

from .. import wording
from ..prepare.trials import codes, factor, people
from ..prepare.trimming import analysed
from ..statistics.anova import group_of_each
from ..statistics.comparison import MOST_PAIRED_LEVELS, Comparison, across
from ..statistics.effects import compared
from ..statistics.inference import NotComputable, Result, mean_interval
from ..statistics.measures import with_unit
from ..statistics.selection import Selection, contrast_rows
from ..statistics.study import Study
from ..wording import POINTS, Scale
from .cell_means import cell_sentence, cell_table, interaction_plot
from .crossed import add_crossing
from .finding import listed_sizes, two_sizes, whom
from .levels import differences, is_number, label, minus, place, tested
from .section import Section, Table
from .tables import add_equivalence, brief, by_title, tests_table, tile

_OVERALL = "response time averaged over the conditions"
# The columns whose levels are trimmed apart without being asked.
_TRIMMED_APART = ("task", "block_type", "congruency")
_IN_OUR_LOGS = ("load", "transition")


def section(study: Study) -> Section | None:
    if not study.by:
        return None
    part = Section(f"Effects by {wording.listed(study.by)}", {"by": {}}, is_main=True)
    part.participants = pd.DataFrame(index=people(study.trials))
    for number, column in enumerate(study.by, start=1):
        results, first = {}, None
        for name in study.effects:
            with part.attempt(f"by.{column}.{name}"):
                levels = study.compare(column, name)
                results[name], first = _compare(study, levels), first or levels
        part.results["by"][column] = results
        _levels(study, column, part)
        if first:
            # A column's name may be anything, so it stays out of the names of files.
            _show(study, first, results, f"by_{number}", part)
        elif [column] == list(study.contrast.compare):
            with part.attempt(f"by.{column}.response_time"):
                _own_levels(study, column, f"by_{number}", part)
        else:
            reason = part.not_computed.get(f"by.{column}.{study.main}", "")
            part.caution(f'The {study.phrase()} could not be compared by "{column}". {reason}')
    if len(study.comparisons) > 1:
        with part.attempt("crossed"):
            add_crossing(study, study.comparisons[0], study.comparisons[1], part)
    return part


def _compare(study: Study, levels: Comparison) -> Result:
    measure = study.options.measure
    result = compared(levels, measure)
    add_equivalence(study, *tested(result))
    result["overall"] = levels.test(levels.each(lambda p: p.table(measure).mean(axis=1)), measure)
    with suppress(NotComputable):
        result["errors"] = compared(levels, "errors")
    return result


def _own_levels(study: Study, column: str, stem: str, part: Section) -> None:
    """The main effect is a contrast within this column, so compare the times at all its levels."""
    rows, basis = contrast_rows(study.trials, study.contrast)
    times = Selection(study.trials, np.where(rows, 0, -1), {"all": 1}, basis)
    levels, scale = across(times, column, study.asked.references.get(column, "")), study.scale
    result = compared(levels, study.options.measure)
    # A test of a time against zero says nothing.
    kept = ("n", *(f"{name}_{key}" for name in ("mean", "sd", "ci95") for key in ("ms", "log")))
    means = {k: {key: r[key] for key in kept if key in r} for k, r in result["levels"].items()}
    part.results["by"][column]["response_time"] = result | {"levels": means}
    named = {label(column, level): mean for level, mean in means.items()}
    tables = [tests_table(stem, f"Response time by {column}", named, scale, heading="Level")]
    if tests := {minus(column, test): test for test in tested(result)}:
        tables.append(tests_table(f"{stem}_differences", "Their differences", tests, scale))
    sizes = wording.listed((f"{scale.mean(r)} {scale.unit} ({k})" for k, r in named.items()), 30)
    text = [f"By {column}, response times were {sizes}.", *differences(column, result, scale, "")]
    part.body += [" ".join(text[: 1 + ("anova" in result)]), *tables]
    part.terminal += map(brief, tables)
    part.apa_results = " ".join([part.apa_results, *text]).strip()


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
    for text in labels:
        plain = unicodedata.normalize("NFKC", text).casefold().rstrip(". ").strip()
        spellings.setdefault(plain, []).append(f'"{text}"')
    for alike in spellings.values():
        if len(alike) > 1:
            part.caution(
                f'"{column}" has the levels {wording.listed(alike)}, which were kept apart.',
                "If they are one level, spell them alike.",
            )
    alone = group is not None and len(labels) > 2 and 1 in np.bincount(group[group >= 0])
    many = group is not None and len(labels) > MOST_PAIRED_LEVELS
    if (alone or many) and all(map(is_number, labels)):
        part.caution(
            f'Each of the {len(labels)} numbers in "{column}" was taken as a group of its own, '
            "with no regard to their order.",
            "If it is a measure such as age, use --covariate.",
        )
    trimming = study.options.trimming
    apart = (*_TRIMMED_APART, *(_IN_OUR_LOGS if study.data.native else ()), *trimming.within)
    if group is None and trimming.rule != "none" and column not in apart:
        part.caution(
            f'Outliers were judged across the levels of "{column}", which cuts more from a slower '
            "level.",
            f"Add --trim-within {column} to judge each level by itself.",
        )


def _show(
    study: Study, levels: Comparison, results: dict[str, Result], stem: str, part: Section
) -> None:
    (name, first), column, scale = next(iter(results.items())), levels.column, study.scale
    # A main contrast that uses this column opens the report itself.
    opens = not part.finding and column not in study.contrast.compare
    if opens:
        part.finding = _finding(study, levels, name, first)
    if opens and len(first["levels"]) <= 3:
        shown = {label(column, level): found for level, found in first["levels"].items()}
        shown |= {minus(column, test): test for test in tested(first) if len(shown) == 2}
        part.tiles = [tile(text, found, scale) for text, found in shown.items()]
    cells = cell_table(study, levels, f"{stem}_cells")
    part.body += [interaction_plot(study, levels, study.title(name), stem), cells]
    part.body += _tables(study, column, stem, f"Response time by {column}", results, scale)
    part.terminal += map(brief, _tables(study, column, stem, f"By {column}", {name: first}, scale))
    if rates := {key: result["errors"] for key, result in results.items() if "errors" in result}:
        part.body += _tables(study, column, f"{stem}_errors", f"Errors by {column}", rates, POINTS)
    sentences = [part.apa_results, *_sentences(study, column, name, first)]
    if "errors" in first:
        rate = differences(column, first["errors"], POINTS, f"the {study.phrase(name)} on errors")
        sentences += [text.replace(" points", " percentage points", 1) for text in rate]
    sentences.append(cell_sentence(study, column, cells))
    part.apa_results = " ".join(filter(None, sentences))
    made = ["an ANOVA"] * ("anova" in first)
    if tests := tested(first):
        made.append("Welch's t tests between participants" if levels.between else "paired t tests")
        if levels.reference and len(levels.parts) > 2:
            made[-1] += f", each against {label(column, levels.reference)}"
        made[-1] += ", with Holm's adjustment" * ("p_holm" in tests[0])
    how = f"were compared with {' and '.join(made)}" if made else "could not be compared by a test"
    part.apa_methods = f"{part.apa_methods} Levels of {column} {how}.".strip()
    size = " The effect size between groups is Cohen's d."
    if tests and levels.between and size not in part.apa_methods:
        part.apa_methods += size


def _finding(study: Study, levels: Comparison, name: str, result: Result) -> str:
    column, scores = levels.column, levels.each(lambda p: p.scores(study.options.measure))
    sizes = {place(column, level): found for level, found in result["levels"].items()}
    if not levels.between and (whole := np.isfinite(sum(scores.values()))).any():
        # The sizes are of the people whom the test is on.
        means = {place(column, k): mean_interval(x[whole]) for k, x in scores.items()}
        sizes = {where: with_unit(mean, study.options.measure) for where, mean in means.items()}
    if len(sizes) == 2 and (tests := tested(result)):
        places = (place(column, tests[0][side]) for side in ("second", "first"))
        return two_sizes(study, study.phrase(name), {k: sizes[k] for k in places}, tests[0])
    counts = [found["n"] for found in sizes.values()]
    n = result.get("anova", {}).get("n", (sum if result["design"] == "between" else max)(counts))
    sentence = listed_sizes(study, study.phrase(name), sizes, whom(study, n))
    if not (term := result.get("anova")):
        return f"{sentence}."
    p = term.get("gg_p", term["p"])
    verdict = "differ by more than chance" if p < 0.05 else "may differ only by chance"
    return f"{sentence}. These {verdict} ({wording.p_clause(p)})."


def _sentences(study: Study, column: str, name: str, result: Result) -> list[str]:
    scale, levels = study.scale, result["levels"]
    others = wording.listed(other for other in study.by if other != column)
    uneven = result["design"] == "between" or len({r["n"] for r in levels.values()}) > 1
    counts = {k: f", n = {r['n']:,}" * uneven for k, r in levels.items()}
    sizes = (
        f"{scale.mean(r)} {scale.unit} ({label(column, k)}{counts[k]})" for k, r in levels.items()
    )
    sentences = [
        f"By {column}{f', pooling over {others}' * bool(others)}, the {study.defined(name)} was "
        f"{wording.listed(sizes, 30)}.",
        *differences(column, result, scale, ""),
    ]
    simple = [
        f"{label(column, k)}, 95% CI {scale.interval(r)}, {wording.t_clause(r)}"
        for k, r in levels.items()
        if "t" in r
    ]
    if 0 < len(simple) <= MOST_PAIRED_LEVELS:
        sentences.append(f"The tests of each against zero gave: {'; '.join(simple)}.")
    return sentences + differences(column, result["overall"], scale, _OVERALL)


def _tables(
    study: Study, column: str, stem: str, title: str, results: dict[str, Result], scale: Scale
) -> list[Table]:
    levels: dict[str, Result] = {}
    tests, omnibus = {}, []
    named = by_title(study, results)
    first = next(iter(results.values()))
    for effect, result in named.items():
        levels |= {f"{effect}, {label(column, k)}": level for k, level in result["levels"].items()}
    named |= {"Mean of the conditions": first["overall"]} if "overall" in first else {}
    for effect, result in named.items():
        for test in result.get("differences", ()):
            tests[f"{effect}, {minus(column, test)}"] = test
        if "anova" in result:
            omnibus.append(f"{effect}, across all levels: {wording.f_clause(result['anova'])}.")
    note = " ".join(["Each row is a simple effect: the effect at one level.", *omnibus])
    tables = [tests_table(stem, title, levels, scale, note)]
    if tests:
        between = first["design"] == "between"
        note = "Welch's t, with Cohen's d." if between else "Paired t, on those with both levels."
        note += " Holm's p allows for the number of pairs." * (len(tested(first)) > 1)
        tables.append(
            tests_table(f"{stem}_differences", f"{title}: differences", tests, scale, note)
        )
    return tables
