"""Tables that several sections share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from .. import wording
from ..statistics.effects import flat
from ..statistics.inference import Result, equivalence_test
from ..statistics.study import Study
from ..wording import Scale
from .section import Section, Table

_DETAILS = ("df", "dz CI", "d CI", "Wilcoxon p", "BF₁₀")
_TERMS = (
    "CI is the confidence interval, and dz or d the mean divided by the SD between people. "
    "Wilcoxon's test uses ranks. A Bayes factor, BF₁₀, above 1 favours an effect, and below 1 none."
)


def tests_table(
    name: str,
    title: str,
    results: Mapping[str, Result],
    scale: Scale,
    note: str = "",
    heading: str = "Effect",
) -> Table:
    """A row for each labelled test. The notes of the tests that could not be made go below it."""
    data = pd.DataFrame([{heading.lower(): k, **flat(result)} for k, result in results.items()])
    shown = pd.DataFrame([{heading: k, **_cells(result, scale)} for k, result in results.items()])
    reasons = []
    for reason in dict.fromkeys(result["note"] for result in results.values() if "note" in result):
        rows = [label for label, result in results.items() if result.get("note") == reason]
        reasons.append(f"{'; '.join(rows)}: " * (len(rows) < len(results)) + reason)
    tosts = [result.get("equivalence", {}) for result in results.values()]
    if bound := next((tost["bound_ms"] for tost in tosts if tost), 0):
        data["equivalence_p"] = [tost.get("p") for tost in tosts]
        note += f" A TOST p under .05 shows equivalence: the true size is within ±{bound:g} ms."
    return Table(name, title, data, without_blanks(shown), " ".join([note, *reasons]).strip())


def by_title(study: Study, results: Mapping[str, Result]) -> dict[str, Result]:
    """Results under their effects' titles. Two effects that share one get their definitions."""
    titles = [study.title(name) for name in results]
    return {
        title + f", {study.design.contrasts[name].definition}" * (titles.count(title) > 1): result
        for title, (name, result) in zip(titles, results.items(), strict=True)
    }


def brief(table: Table, without: Sequence[str] = _DETAILS) -> Table:
    """A table of tests, narrow enough for a terminal."""
    assert table.shown is not None
    return replace(table, shown=table.shown.drop(columns=list(without), errors="ignore"), note="")


def without_blanks(shown: pd.DataFrame) -> pd.DataFrame:
    shown = shown.fillna(wording.MISSING)
    return shown.loc[:, (shown != wording.MISSING).any()]


def define_terms(sections: list[Section]) -> None:
    """Explain the columns under the first table of tests, whichever section has it."""
    for section in sections:
        for index, item in enumerate(section.body):
            if isinstance(item, Table) and item.shown is not None and "BF₁₀" in item.shown:
                section.body[index] = replace(item, note=f"{item.note} {_TERMS}".strip())
                return


def tile(label: str, result: Result, scale: Scale) -> tuple[str, str, str]:
    remark = f"95% CI {scale.interval(result)}"
    return wording.capital(label), f"{scale.mean(result)} {scale.unit}", remark


def add_equivalence(study: Study, *tests: Result) -> None:
    """Give each test of response times its equivalence test, if one was asked for."""
    for test in tests:
        if study.options.equivalence and "t" in test:
            test["equivalence"] = equivalence_test(test, study.options.equivalence)


def apa_test(result: Result, scale: Scale, adjusted: str = "") -> str:
    """`74.8 ms, 95% CI [67.6, 81.9], t(106) = 20.68, p < .001, dz = 2.00 [1.67, 2.33], BF₁₀ = 4`"""
    if "t" not in result:
        return scale.estimate(result)
    size = wording.interval(result.get("dz_ci95") or result["d_ci95"], 2)
    text = (
        f"{scale.estimate(result)}, {wording.t_clause(result)} {size}, "
        f"BF₁₀ = {wording.bayes_factor(result['log10_bf10'])}{adjusted}"
    )
    if not (tost := result.get("equivalence")):
        return text
    return (
        f"{text}; equivalence within ±{tost['bound_ms']:g} ms was "
        f"{'shown' if tost['p'] < 0.05 else 'not shown'}, t({wording.degrees(tost['df'])}) = "
        f"{wording.number(tost['t'], 2)}, {wording.p_clause(tost['p'])}, "
        f"90% CI {scale.bounds(*tost['ci90_ms'])}"
    )


def _cells(result: Result, scale: Scale) -> dict[str, str]:
    size = "d" if "d" in result else "dz"
    return {
        "n": f"{result['n']:,}" if "n" in result else wording.MISSING,
        f"Mean, {scale.unit}".rstrip(", "): scale.mean(result),
        "95% CI": scale.interval(result),
        "t": wording.number(result.get("t"), 2),
        "df": wording.degrees(result["df"]) if "df" in result else wording.MISSING,
        "p": wording.p_value(result.get("p")),
        "Holm p": wording.p_value(result.get("p_holm")),
        "TOST p": wording.p_value(result.get("equivalence", {}).get("p")),
        size: wording.number(result.get(size), 2),
        f"{size} CI": wording.interval(result.get(f"{size}_ci95"), 2),
        "Wilcoxon p": wording.p_value(result.get("wilcoxon_p")),
        "BF₁₀": wording.bayes_factor(result.get("log10_bf10")),
    }
