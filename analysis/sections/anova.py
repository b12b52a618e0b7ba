"""The ANOVAs that the design calls for."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from .. import wording
from ..prepare.design import tasks_of
from ..prepare.trials import Mask, matches, occurring
from ..prepare.trimming import analysed
from ..statistics.anova import rm_anova
from ..statistics.effects import records
from ..statistics.inference import NotComputable, Result
from ..statistics.selection import contrast_rows
from ..statistics.study import Study
from .section import Section, Table
from .tables import without_blanks

_PURE = {"block_type": ("pure",), "load": ("",)}


def section(study: Study) -> Section:
    part = Section("Analysis of variance")
    results: Result = {}
    for key, factors, rows, basis in _designs(study):
        with part.attempt(f"anova.{key}"):
            tables = {"rt": rm_anova(study.trials, factors, study.options.measure, rows)}
            with suppress(NotComputable):
                tables["errors"] = rm_anova(study.trials, factors, "errors", rows)
            results[key] = {kind: records(table) for kind, table in tables.items()}
            if key == "by":
                part.apa_results = _sentence(study, factors, results[key]["rt"])
            title = " × ".join(factors) + ("" if study.data.per_person else f", in {basis}")
            part.body.append(_table(key, wording.capital(title), tables))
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
        part.apa_results = (
            f"The ANOVA of response times across the conditions of the {study.phrase()} gave "
            f"{_clause(term)}. {part.apa_results}"
        ).strip()
    if part.apa_results:
        part.apa_methods = "ANOVAs were on each participant's cells, with type III sums of squares"
        corrected = "ε" in part.apa_results
        part.apa_methods += " and the Greenhouse-Geisser correction ε." if corrected else "."
    return part


def _clause(term: Result) -> str:
    epsilon = f", ε = {wording.bounded(term['gg_epsilon'])}" if "gg_epsilon" in term else ""
    return f"{wording.f_clause(term)}{epsilon}, ηp² = {wording.bounded(term['partial_eta_sq'])}"


def _sentence(study: Study, factors: list[str], terms: list[Result]) -> str:
    """Every term, so that no interaction is read without its main effects, nor they without it."""
    tests = "; ".join(f"{term['term']}, {_clause(term)}" for term in terms)
    return (
        f"For the {study.phrase()}, the {' × '.join(factors)} ANOVA of response times "
        f"(n = {terms[0]['n']:,}) gave: {tests}."
    )


def _designs(study: Study) -> Iterator[tuple[str, list[str], Mask, str]]:
    """Each ANOVA's key, factors, rows, and the name of those rows."""
    trials, own = study.trials, list(study.contrast.compare)[::-1]
    tasks = tasks_of(study.design.contrasts[name] for name in study.selections)
    if set(own) <= set(trials) and not study.contrast.levels:
        yield "_".join(own), own, study.conditions.cell >= 0, study.conditions.basis
        if by := [name for name in study.by if name not in own]:
            yield "by", [*by, *own], *_rows_across(study, by)
    if "switch_cost" not in study.selections:
        return
    pure = analysed(trials) & matches(trials, {"task": (*tasks,), **_PURE})
    if len(occurring(trials, "task", pure)) > 1:
        yield "pure_blocks", ["task", "congruency"], pure, "pure blocks"
    if "switch_cost" in study.effects and study.data.native and "transition" in trials:
        mixed = study.effects["switch_cost"].cell >= 0
        yield "mixed_blocks", ["task", "transition", "congruency"], mixed, "mixed blocks"
    if load := study.effects.get("load_interaction"):
        rows = (load.cell >= 0) | (study.effects.get("memory_interaction", load).cell >= 0)
        yield "load", ["load", "congruency"], rows, load.basis


def _rows_across(study: Study, by: list[str]) -> tuple[Mask, str]:
    """The main effect's rows at every level of the columns. By task, the same effect in each."""
    trials, main = study.trials, study.contrast
    across = next((name for name in by if name in ("block_type", "load")), "")
    alike = (study.design.contrasts[name] for name in study.effects)
    chosen = [c for c in alike if c.compare == main.compare] if "task" in by else [main]
    masks, bases = zip(*(contrast_rows(trials, c, across) for c in chosen), strict=True)
    rows = np.any(masks, axis=0)
    # Mixed blocks have no neutral trials, and other factors may have levels that are not compared.
    if "block_type" in by or "congruency" not in main.compare:
        rows &= matches(trials, main.compare)
    return rows, wording.listed(dict.fromkeys(bases))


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
