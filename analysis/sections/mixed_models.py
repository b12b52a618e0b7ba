"""--model mixed: each effect in models of single trials."""

import pandas as pd

from .. import wording
from ..prepare.design import STROOPD
from ..statistics.effects import flat
from ..statistics.inference import Result
from ..statistics.models.mixed import OUTCOMES, Layout
from ..statistics.study import NO_TRIALS, Study
from ..wording import Scale
from .section import Section, Table
from .tables import brief, by_title, without_blanks

_NAMES = {"rt": "response times", "log_rt": "log response times", "errors": "errors"}
_SCALES = {"rt": Scale.of("mean"), "log_rt": Scale.of("log")}
_SCALES["errors"] = Scale("log_odds", "log odds", 2)
# The models of one effect, by their key under it, and the words that tell their rows apart.
_KINDS = {"": "", "within_lists": ", within lists", "items": ", with items", "by": ""}
_FEW_ERRORS = 10
_POOLED = "It pools blocks that differ in their share of congruent trials."

# One effect's results, by kind of model and then by outcome.
_Fits = dict[str, dict[str, Result]]


def section(study: Study) -> Section | None:
    if "mixed" not in study.options.model:
        return None
    part = Section("Mixed models")
    if study.data.per_person:
        part.not_computed["models.mixed"] = NO_TRIALS
        part.caution(f"No mixed model could be fitted. {NO_TRIALS}")
        return part
    fits = {name: _fit(study, name, part) for name in study.effects}
    part.results["models"] = {"mixed": {k: found for k in fits if (found := _nested(fits[k]))}}
    if tables := [table for outcome in OUTCOMES if (table := _table(study, fits, outcome))]:
        part.body += [
            "A mixed model takes every trial. It lets each participant have their own speed and "
            "their own effect, and tests whether the average effect differs from zero. SD is how "
            "much people's true effects differ, without the noise of trials.",
            *tables,
        ]
        part.terminal += (brief(table, ["95% CI"]) for table in tables)
        _write(study, fits[study.main], part)
    return part


def _fit(study: Study, name: str, part: Section) -> _Fits:
    plain = Layout.of(study.effects[name], study.design.contrasts[name])
    lists = plain.within_lists()
    layouts = {"": plain, "within_lists": lists if lists.lists else None}
    # Stroop'd's side effects are many, and nobody asked for them, so they get no further models.
    if name == study.main or name not in STROOPD:
        layouts["items"] = lists.with_items()
        with part.attempt(f"models.mixed.{name}.by"):
            layouts["by"] = plain.with_factors(study.by)
    fits: _Fits = {}
    failed: dict[tuple[str, str], list[str]] = {}
    for kind, layout in layouts.items():
        for outcome in OUTCOMES if layout else ():
            key = ".".join(filter(None, ["models.mixed", name, kind, outcome * (outcome != "rt")]))
            with part.attempt(key):
                assert layout
                result = layout.fit(outcome)
                pooled = {"note": _POOLED} if lists.lists and not kind else {}
                fits.setdefault(kind, {})[outcome] = result | pooled
            if key in part.not_computed:
                failed.setdefault((kind, part.not_computed[key]), []).append(_NAMES[outcome])
    for (kind, reason), outcomes in failed.items() if name == study.main else ():
        if not kind or failed.get(("", reason)) != outcomes:
            part.caution(
                f"The mixed model of {wording.listed(outcomes)}{_kind(kind)} could not be fitted "
                f"for the {study.phrase()}.",
                reason,
            )
    return fits


def _kind(kind: str) -> str:
    return " with further factors" if kind == "by" else _KINDS[kind].lstrip(",")


def _nested(fits: _Fits) -> Result:
    """As in results.json, where the plain model of response times stands at the top."""
    kinds = {
        kind: found.get("rt", {}) | {k: v for k, v in found.items() if k != "rt"}
        for kind, found in fits.items()
    }
    return kinds.pop("", {}) | kinds


def _table(study: Study, fits: dict[str, _Fits], outcome: str) -> Table | None:
    rows: dict[str, Result] = {}
    for name, (title, kinds) in zip(fits, by_title(study, fits).items(), strict=True):
        for kind, found in kinds.items():
            if (result := found.get(outcome)) and kind != "by":
                rows[title + (", lists pooled" if "note" in result else _KINDS[kind])] = result
            elif result:
                rows |= _factor_rows(title, result, name == study.main)
    if not rows:
        return None
    data = pd.DataFrame([{"effect": label, **flat(result)} for label, result in rows.items()])
    cells = [{"Effect": label, **_cells(row, _SCALES[outcome])} for label, row in rows.items()]
    note = "Satterthwaite's degrees of freedom."
    if outcome == "errors":
        note = "Likelihood-ratio tests, and Wald intervals."
    if any(result["singular"] for result in rows.values()):
        note += (
            " In a singular fit a variance came out as 0 or a correlation as ±1: the estimate "
            "stands, but its SD and degrees of freedom are not dependable."
        )
    title = f"Mixed models of {_NAMES[outcome]}"
    return Table(f"mixed_{outcome}", title, data, without_blanks(pd.DataFrame(cells)), note)


def _factor_rows(title: str, result: Result, main: bool) -> dict[str, Result]:
    """How the factors change the effect. The main effect also gets their own terms and levels."""
    by, rows = result["levels"], {}
    for term in result["terms"]:
        names = [_factor(name, by[name]) for name in term["factors"] if name in by]
        if term["moderates"]:
            rows[" × ".join([title, *names])] = term
        elif main and len(names) == len(term["factors"]):
            rows[f"Overall, {' × '.join(names)}"] = term
    for name, levels in by.items() if main else ():
        rows |= {f"{title}, {name} {label}": test for label, test in levels.items()}
    shared = {key: result[key] for key in ("singular", "formula", "n", "n_trials")}
    return {label: row | shared for label, row in rows.items()}


def _factor(name: str, levels: Result) -> str:
    return f"{name} ({' − '.join(reversed(levels))})" if len(levels) == 2 else name


def _cells(test: Result, scale: Scale) -> dict[str, str]:
    return {
        f"Estimate, {scale.unit}": scale.number(test.get(f"estimate_{scale.key}")),
        "95% CI": scale.interval(test),
        "Test": _statistic(test),
        "p": wording.p_value(test["p"]),
        "SD": scale.number(test.get(f"sd_{scale.key}")),
        "Fit": "singular" if test["singular"] else wording.MISSING,
    }


def _statistic(test: Result) -> str:
    if "F" in test:
        return f"F({test['df1']}, {test['df2']:.1f}) = {wording.number(test['F'], 2)}"
    if "chi2" in test:
        return f"χ²({test['df']}) = {wording.number(test['chi2'], 2)}"
    return f"t({test['df']:.1f}) = {wording.number(test['t'], 2)}"


def _clause(test: Result, outcome: str) -> str:
    """`b = 74.6 ms, SE = 3.6, 95% CI [67.4, 81.8], t(105.2) = 20.52, p < .001`"""
    scale, parts = _SCALES[outcome], [_statistic(test), wording.p_clause(test["p"])]
    if (estimate := test.get(f"estimate_{scale.key}")) is None:
        return ", ".join(parts)
    size = f"b = {scale.number(estimate)} {scale.unit}"
    spread = f"SE = {scale.number(test[f'se_{scale.key}'])}, 95% CI {scale.interval(test)}"
    odds = [f"OR = {wording.number(test['odds_ratio'], 2)}"] if "odds_ratio" in test else []
    return ", ".join([size, spread, *parts, *odds])


def _write(study: Study, fits: _Fits, part: Section) -> None:
    """The text to paste, which is about the main effect."""
    if not (first := fits.get("", {}) | fits.get("within_lists", {})):
        return
    phrase, sentences = study.phrase(), []
    for outcome, result in first.items():
        sentences.append(
            f"In the mixed model of {_NAMES[outcome]}, the {phrase} was "
            f"{_clause(result, outcome)}{_singular(result)}. {result.get('note', '')}".strip()
        )
    if "rt" in first and not first["rt"]["singular"]:
        sd = wording.number(first["rt"]["sd_ms"])
        sentences.insert(1, f"Participants' true effects had an SD of {sd} ms.")
    for outcome, result in fits.get("items", {}).items():
        sentences.append(
            f"With items as a random factor, the effect on {_NAMES[outcome]} was "
            f"{_clause(result, outcome)}{_singular(result)}."
        )
    for outcome, result in fits.get("by", {}).items():
        by = result["levels"]
        for term in (term for term in result["terms"] if term["moderates"]):
            names = wording.listed(_factor(k, by[k]) for k in term["factors"] if k in by)
            sentences.append(
                f"In {_NAMES[outcome]}, the interaction of the {phrase} with {names} gave "
                f"{_clause(term, outcome)}{_singular(result)}."
            )
    part.apa_results, part.apa_methods = " ".join(sentences), _method(study, first, fits)
    errors = [found["errors"]["fewest_errors"] for found in fits.values() if "errors" in found]
    if errors and min(errors) < _FEW_ERRORS:
        part.caution(
            f"A logistic model of the {phrase} rests on {wording.counted(min(errors), 'error')} in "
            "one of its cells, so its odds and its test are rough."
        )
    if any(result["singular"] for found in fits.values() for result in found.values()):
        part.warnings.append(
            f"A mixed model of the {phrase} has a singular fit: the data cannot tell apart all "
            "the ways in which participants or items may differ. Its table says which."
        )


def _singular(result: Result) -> str:
    return " (singular fit)" if result["singular"] else ""


def _method(study: Study, first: dict[str, Result], fits: _Fits) -> str:
    sentences = []
    if linear := [_NAMES[outcome] for outcome in first if outcome != "errors"]:
        sentences.append(
            f"Single trials' {wording.listed(linear)} were analysed with linear mixed models, "
            "fitted by REML and tested with Satterthwaite's degrees of freedom."
        )
    if "errors" in first:
        sentences.append(
            "Errors were analysed with a logistic mixed model, fitted by the Laplace "
            "approximation and tested by likelihood ratios, with Wald intervals."
        )
    sentences.append(
        "Conditions were coded ±0.5, with correlated random intercepts and slopes for "
        f"participants. For the {study.phrase()} the model was {_formula(first)}."
    )
    if "within_lists" in fits:
        sentences.append("Here, list is a block's share of congruent trials.")
    if found := fits.get("items"):
        result = next(iter(found.values()))
        item = "a word in an ink" if len(result["item"]) > 1 else f"a {result['item'][0]}"
        what = f", each {item}," * (item != "a item")
        sentences.append(
            f"A further model crossed participants with {result['n_items']:,} items{what} as "
            f"{_formula(found)}."
        )
    if found := fits.get("by"):
        names = wording.listed(next(iter(found.values()))["levels"])
        sentences.append(f"Another added {names}, coded to sum to zero, as {_formula(found)}.")
    return " ".join(sentences)


def _formula(outcomes: dict[str, Result]) -> str:
    return "y ~" + str(next(iter(outcomes.values()))["formula"]).partition("~")[2]
