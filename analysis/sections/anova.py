"""The ANOVAs that the design calls for."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from .. import wording
from ..prepare.trials import Mask, holds
from ..prepare.trimming import analysed
from ..statistics.anova import rm_anova
from ..statistics.effects import records
from ..statistics.inference import NotComputable, Result
from ..statistics.selection import in_episode, task_rows
from ..statistics.study import Study
from .section import Section, Table
from .tables import without_blanks


def section(study: Study) -> Section | None:
    if not study.main:
        return None
    part = Section("Analysis of variance")
    results: Result = {}
    for key, factors, rows, basis in _designs(study):
        with part.attempt(f"anova.{key}"):
            tables = {"rt": rm_anova(study.trials, factors, study.options.measure, rows)}
            with suppress(NotComputable):
                tables["errors"] = rm_anova(study.trials, factors, "errors", rows)
            results[key] = {kind: records(table) for kind, table in tables.items()}
            title = " × ".join(factors) + ("" if study.data.per_person else f", in {basis}")
            part.body.append(_table(key, title[0].upper() + title[1:], tables))
    if not results:
        return part
    part.results["anova"] = results
    part.body.insert(
        0,
        "Type III sums of squares on each participant's cells. Where a term has more than two "
        "levels within participants, its degrees of freedom and p carry the Greenhouse-Geisser "
        "correction ε, whatever Mauchly's test says.",
    )
    if "gg_epsilon" in (term := results.get("congruency", {"rt": [{}]})["rt"][0]):
        part.apa_methods = (
            "The three conditions were compared in a repeated-measures ANOVA with the "
            "Greenhouse-Geisser correction."
        )
        part.apa_results = (
            f"The ANOVA of response times across the three conditions gave "
            f"{wording.f_clause(term)}, ε = {wording.bounded(term['gg_epsilon'])}, "
            f"ηp² = {wording.bounded(term['partial_eta_sq'])}."
        )
    return part


def _designs(study: Study) -> Iterator[tuple[str, list[str], Mask, str]]:
    trials, by = study.trials, [name for name in study.options.by if name != "congruency"]
    with suppress(NotComputable):
        yield "congruency", ["congruency"], *task_rows(trials, study.task)
        if by:
            across = next((name for name in by if name in ("block_type", "load")), "")
            rows, basis = task_rows(trials, study.task, across)
            if "task" in by and "reverse_stroop" in study.effects:
                other, named = task_rows(trials, "word", across)
                rows, basis = rows | other, wording.listed(dict.fromkeys((basis, named)))
            if "block_type" in by:
                rows = rows & ~holds(trials, "congruency", "neutral")
            yield "by", [*by, "congruency"], rows, basis
    ordinary = analysed(trials) & ~in_episode(trials)
    pure = ordinary & holds(trials, "block_type", "pure")
    if all((pure & holds(trials, "task", task)).any() for task in ("ink", "word")):
        yield "pure_blocks", ["task", "congruency"], pure, "pure blocks"
    if "switch_cost" in study.effects and study.data.native and "transition" in trials:
        mixed = study.effects["switch_cost"].cell >= 0
        yield "mixed_blocks", ["task", "transition", "congruency"], mixed, "mixed blocks"
    if load := study.effects.get("load_interaction"):
        yield "load", ["load", "congruency"], load.cell >= 0, load.basis


def _table(key: str, title: str, tables: dict[str, pd.DataFrame]) -> Table:
    data = pd.concat(tables, names=["measure"]).reset_index(level=0)
    rows = [
        {
            "On": "RT" if term["measure"] == "rt" else "Errors",
            "Term": term["term"],
            "n": f"{term['n']:,}",
            "F": wording.number(term["F"], 2),
            "df": ", ".join(
                wording.degrees(term.get(f"gg_{k}") or term[k]) for k in ("df1", "df2")
            ),
            "p": wording.p_value(term.get("gg_p", term["p"])),
            "ηp²": wording.bounded(term["partial_eta_sq"], 3),
            "ηG²": wording.bounded(term["generalized_eta_sq"], 3),
            "ε": wording.bounded(term.get("gg_epsilon"), 3),
            "Mauchly W": wording.bounded(term.get("mauchly_w"), 3),
            "Mauchly p": wording.p_value(term.get("mauchly_p")),
        }
        for term in records(data)
    ]
    return Table(f"anova_{key}", title, data, without_blanks(pd.DataFrame(rows)))
