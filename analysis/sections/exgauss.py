"""--model exgauss: whether an effect shifts the whole distribution of times or its slow tail."""

import numpy as np
import pandas as pd

from .. import wording
from ..prepare.trials import people
from ..statistics.inference import Result
from ..statistics.measures import labelled
from ..statistics.models.exgauss import FEWEST_TRIALS, PARAMETERS
from ..statistics.models.exgauss_effects import ExGaussianEffect, exgauss_effect
from ..statistics.study import NO_TRIALS, Study
from ..wording import Scale
from .section import Section, Table
from .tables import apa_test, brief, by_title, tests_table

_SYMBOLS = dict(zip(PARAMETERS, "μστ", strict=True))
_MS = Scale.of("mean")
# With fewer trials than this, over 5% of simulated cells end at a bound.
_ROUGH_BELOW = 40
_EQUALISED = (
    "Since a fit's bias depends on its number of trials, the tests compare fits to equal numbers: "
    "a larger cell was fitted in random samples the size of the smallest, and those were averaged."
)


def section(study: Study) -> Section | None:
    if "exgauss" not in study.options.model:
        return None
    part, found = Section("Ex-Gaussian parameters"), {}
    for name, selection in study.effects.items():
        if study.data.per_person:
            part.not_computed[f"models.exgauss.{name}"] = NO_TRIALS
            continue
        with part.attempt(f"models.exgauss.{name}"):
            found[name] = exgauss_effect(selection, study.options.seed)
    if reason := part.not_computed.get(f"models.exgauss.{study.main}"):
        part.caution(f"No ex-Gaussian could be fitted for the {study.phrase()}.", reason)
    if not found:
        return part
    results = {name: _result(effect) for name, effect in found.items()}
    part.results["models"] = {"exgauss": results}
    tests = _tests(study, results)
    part.body += [
        "An ex-Gaussian describes response times as a normal distribution with mean μ (mu) and SD "
        "σ (sigma), plus a slow tail with mean τ (tau). An effect on μ shifts all responses, and "
        "one on τ lengthens the slow ones. The three describe shape, and are not mental processes.",
        _means(study, results),
        tests,
        Table("exgauss_participants", "Each participant's parameters", _each_person(found)),
    ]
    part.terminal.append(brief(tests))
    if study.main in found:
        part.participants = _columns(study.main, found[study.main])
        _write(study, results[study.main], part)
    return part


def _result(effect: ExGaussianEffect) -> Result:
    ids, counts = people(effect.selection.trials), effect.selection.counts()
    per_fit = effect.selection.by_list(effect.selection.cells().n)[effect.complete].min(axis=2)
    return {name: effect.test(name) for name in PARAMETERS} | {
        "equalised": effect.equalised,
        "smallest_cell_median": float(np.median(per_fit[per_fit >= FEWEST_TRIALS])),
        "too_few_trials": list(ids[counts.any(axis=1) & ~effect.complete]),
        "at_bound": list(ids[effect.at_bound.any(axis=1) & effect.complete]),
    }


def _means(study: Study, results: dict[str, Result]) -> Table:
    rows = [
        {"effect": name, "condition": cell, "n": result["mu"]["n"]}
        | {f"{key}_ms": result[key]["cells_ms"][cell] for key in PARAMETERS}
        for name, result in results.items()
        for cell in result["mu"]["cells_ms"]
    ]
    data = pd.DataFrame(rows)
    first = next(iter(results))
    shown = data[data["effect"] == first].drop(columns="effect")
    shown["condition"] = shown["condition"].map(study.condition)
    headings = {f"{key}_ms": f"{symbol}, ms" for key, symbol in _SYMBOLS.items()}
    shown = shown.rename(columns=headings | {"condition": "Condition"})
    note = "Means over participants. Their own values are in tables/exgauss_participants.csv."
    return Table("exgauss_means", f"Parameters of the {study.phrase(first)}", data, shown, note)


def _tests(study: Study, results: dict[str, Result]) -> Table:
    titled = by_title(study, results)
    rows = {
        f"{title}, {symbol}": result[key]
        for title, result in titled.items()
        for key, symbol in _SYMBOLS.items()
    }
    unequal = wording.listed(title for title, result in titled.items() if result["equalised"])
    note = f"{unequal}: the cells differ in size. {_EQUALISED}" if unequal else ""
    return tests_table("exgauss_effects", "Effects on μ, σ and τ", rows, _MS, note)


def _each_person(found: dict[str, ExGaussianEffect]) -> pd.DataFrame:
    parts = []
    for name, effect in found.items():
        index = pd.MultiIndex.from_product(
            [people(effect.selection.trials), [name], effect.selection.names],
            names=["participant", "effect", "condition"],
        )
        columns = {f"{key}_ms": table.ravel() for key, table in effect.tables.items()}
        table = pd.DataFrame(columns, index).assign(at_bound=effect.at_bound.ravel().astype(int))
        table.insert(0, "n_trials", effect.selection.counts().ravel())
        parts.append(table[table["n_trials"] > 0])
    return pd.concat(parts).reset_index()


def _columns(name: str, effect: ExGaussianEffect) -> pd.DataFrame:
    columns = {}
    for key, table in effect.tables.items():
        for cell, column in zip(effect.selection.names, table.T, strict=True):
            columns[f"{name}_{cell}_{key}_ms"] = column
        columns[f"{name}_{key}_ms"] = effect.scores[key]
    return labelled(effect.selection.trials, columns)


def _write(study: Study, result: Result, part: Section) -> None:
    part.apa_methods = (
        "Ex-Gaussian distributions were fitted by maximum likelihood to each participant's valid "
        f"response times in each condition with at least {FEWEST_TRIALS} of them, and μ, σ and τ "
        "were compared with paired t tests." + f" {_EQUALISED}" * result["equalised"]
    )
    mu, sigma, tau = (apa_test(result[key], _MS) for key in PARAMETERS)
    part.apa_results = (
        f"In the ex-Gaussian parameters, the {study.phrase()} on μ was {mu}; on σ, {sigma}; "
        f"and on τ, {tau}."
    )
    if few := result["too_few_trials"]:
        part.caution(
            f"The ex-Gaussian tests leave out {wording.counted(len(few), 'participant')} with "
            f"fewer than {FEWEST_TRIALS} valid trials in a condition, or no spread in them.",
            who=few,
        )
    if bound := result["at_bound"]:
        part.caution(
            f"The ex-Gaussian tests include {wording.counted(len(bound), 'participant')} for whom "
            "σ or τ ended at its lower bound in a condition.",
            who=bound,
        )
    if (size := result["smallest_cell_median"]) < _ROUGH_BELOW:
        part.caution(
            f"The ex-Gaussian parameters are rough, with a median of {size:g} trials in a "
            "participant's smallest condition.",
            f"Aim for {_ROUGH_BELOW} or more, and 100 to interpret one person's values.",
        )
