"""EZ-diffusion parameters for each condition, and across the levels of the study's factors."""

import numpy as np
import pandas as pd

from .. import wording
from ..prepare.trials import occurring, people
from ..statistics.comparison import Comparison
from ..statistics.distributions import EZ_PARAMETERS, ez_cells, ez_diffusion, mean_of_solved
from ..statistics.effects import flat
from ..statistics.inference import Floats, NotComputable, Result, holm, paired_test
from ..statistics.study import Study
from ..wording import Scale
from .levels import differences, label, minus, place, tested
from .section import Section, Table
from .tables import apa_test, without_blanks

_TITLES = dict(zip(EZ_PARAMETERS, ("Drift rate", "Boundary", "Non-decision time, s"), strict=True))
_NAMES = {
    "boundary": "response caution (the EZ boundary)",
    "drift": "drift rate",
    "non_decision_s": "non-decision time",
}
_SCALES = {key: Scale("", "s" if key.endswith("_s") else "", 4) for key in EZ_PARAMETERS}
_TERMS = (
    "The EZ-diffusion model turns speed and accuracy into three numbers: drift rate, how fast "
    "evidence comes in; boundary, or response caution, how much of it a person waits for; and "
    "non-decision time, for seeing and moving."
)
_NOTE = (
    "Means over participants. The model is made for two choices, no bias and an untrimmed "
    "distribution, so read it as a description, not as a fitted theory."
)


def add_diffusion(study: Study, part: Section) -> None:
    cells = ez_diffusion(study.trials, study.contrast)
    part.body.append(_TERMS)
    part.results["ez"] = {}
    for number, levels in enumerate(study.comparisons, start=1):
        with part.attempt(f"ez.by.{levels.column}"):
            _by(study, levels, f"ez_by_{number}", part)
    _conditions(study, cells, part)
    part.body.append(Table("ez_participants", "EZ-diffusion by participant", cells))
    if part.apa_results:
        part.apa_methods = (
            "EZ-diffusion parameters (Wagenmakers et al., 2007; s = 0.1, with perfect accuracy "
            f"counted as half an error) were {part.apa_methods}."
        )


def _conditions(study: Study, cells: pd.DataFrame, part: Section) -> None:
    wide, main = cells.pivot(index="participant", columns="condition"), study.effects[study.main]
    names = [name for name in study.conditions.names if (cells["condition"] == name).any()]
    result = part.results["ez"]
    for name in names:
        means = {key: wide[key][name].mean() for key in EZ_PARAMETERS}
        result[name] = {"n": int(wide["drift"][name].count())} | means
    tests: dict[str, Result] = {}
    if set(main.names) <= set(names):
        with part.attempt("ez.difference"):
            scores = {k: np.asarray(wide[k][main.names]) @ main.signs for k in EZ_PARAMETERS}
            if np.isnan(scores["drift"]).all():
                raise NotComputable("No participant has a solution in every condition.")
            tests = result["difference"] = {key: paired_test(x) for key, x in scores.items()}
    means = {name: result[name] for name in names}
    headings = {name: wording.capital(study.condition(name)) for name in names}
    heading = wording.capital(study.contrast.definition)
    if len(main.names) > 2:
        # Four long cell names do not fit a page, so their means are only saved.
        heading, headings = "Interaction", {}
    part.body.append(_table("ez", "EZ-diffusion", means, headings, {heading: tests}))
    if study.main in study.asked.within and not main.by_share and "t" in tests.get("drift", ()):
        ((column, (a, b)),) = study.contrast.compare.items()
        part.apa_results += "".join(
            f" The difference in {name} ({study.contrast.definition}) was "
            f"{apa_test(tests[key], _SCALES[key])}."
            for key, name in _NAMES.items()
        )
        part.apa_results = part.apa_results.strip()
        _say_how(study, [column], part)
        _headline(tests, f"{place(column, a)} than {place(column, b)}", part)


def _by(study: Study, levels: Comparison, stem: str, part: Section) -> None:
    column = levels.column
    fits = {level: ez_cells(selection) for level, selection in levels.parts.items()}
    averages = {level: mean_of_solved(fit) for level, fit in fits.items()}
    found = {
        key: levels.test({level: x[index] for level, x in averages.items()})
        for index, key in enumerate(EZ_PARAMETERS)
    }
    means = {
        level: {"n": int(np.isfinite(x[0]).sum())}
        | dict(zip(EZ_PARAMETERS, np.nanmean(x, axis=1).tolist(), strict=True))
        for level, x in averages.items()
    }
    part.results["ez"].setdefault("by", {})[column] = {"levels": means, **found}
    pairs: dict[str, dict[str, Result]] = {}
    for key, result in found.items():
        for test in tested(result):
            pairs.setdefault(wording.capital(minus(column, test)), {})[key] = test
    headings = {level: wording.capital(label(column, level)) for level in means}
    part.body += [
        _table(stem, f"EZ-diffusion by {column}", means, headings, pairs),
        Table(f"{stem}_participants", f"EZ-diffusion by {column}", _saved(study, averages)),
    ]
    sentences = [part.apa_results]
    for key, name in _NAMES.items():
        values = (f"{wording.number(m[key], 4)} ({label(column, k)})" for k, m in means.items())
        sentences.append(f"By {column}, {name} averaged {wording.listed(values, 30)}.")
        sentences += differences(column, found[key], _SCALES[key], name.partition(" (")[0])
    part.apa_results = " ".join(sentences).strip()
    _say_how(study, [each.column for each in study.comparisons], part)
    _partial_fits(fits, column, part)
    if len(means) == 2 and pairs and levels is study.comparisons[0]:
        (first, second), (tests,) = levels.pairs[0], pairs.values()
        _headline(tests, f"{place(column, second)} than {place(column, first)}", part)


def _saved(study: Study, averages: dict[str, Floats]) -> pd.DataFrame:
    tables = {
        k: pd.DataFrame(x.T, people(study.trials), EZ_PARAMETERS) for k, x in averages.items()
    }
    return pd.concat(tables, names=["level"]).dropna().reset_index()


def _say_how(study: Study, columns: list[str], part: Section) -> None:
    own, rows = [*study.contrast.compare], study.effects[study.main].cell >= 0
    own += ["congruency"] * (len(occurring(study.trials, "congruency", rows)) > 1)
    rest = [name for name in dict.fromkeys(own) if name not in columns]
    factor = columns[0] if len(columns) == 1 else f"level of {' or of '.join(columns)}"
    averaged = f", and then averaged over {wording.listed(rest)}" * bool(rest)
    how = f"fitted to each {wording.listed(['participant', factor, *rest])}{averaged}"
    part.apa_methods = part.apa_methods or how


def _partial_fits(fits: dict[str, Floats], column: str, part: Section) -> None:
    solved = np.array([np.isfinite(fit[0]) for fit in fits.values()])
    if count := int((solved.any(axis=2) & ~solved.all(axis=2)).any(axis=0).sum()):
        part.caveats.append(
            f"For {wording.counted(count, 'participant')}, the EZ model had no solution in a cell, "
            f"and the mean by {column} is of the other cells."
        )


def _headline(tests: dict[str, Result], where: str, part: Section) -> None:
    """The report opens with these only if one survives Holm's adjustment for all three."""
    keys = [key for key in _NAMES if "p" in tests.get(key, ())]
    if part.finding or not keys or holm([tests[key]["p"] for key in keys]).min() >= 0.05:
        return
    moved = [key for key in keys if tests[key]["p"] < 0.05]
    changes = (f"{_NAMES[k]} was {'lower' if tests[k]['mean'] < 0 else 'higher'}" for k in moved)
    part.finding, part.is_main = wording.capital(f"{wording.listed(changes)} {where}"), True
    if still := [_NAMES[key] for key in keys if key not in moved]:
        part.finding += f", and {wording.listed(still)} showed no reliable difference"
    part.finding += "."


def _table(
    name: str,
    title: str,
    means: dict[str, Result],
    headings: dict[str, str],
    pairs: dict[str, dict[str, Result]],
) -> Table:
    """A row for each parameter and difference."""
    data, shown = [], []
    for key, parameter in _TITLES.items():
        tests = {pair: found[key] for pair, found in pairs.items() if key in found}
        for pair, test in (tests or {"": {}}).items():
            several = {"Pair": pair} if len(pairs) > 1 else {}
            data.append({"parameter": key} | {k: m[key] for k, m in means.items()} | flat(test))
            shown.append(
                {"Parameter": parameter}
                | {headings[k]: wording.number(m[key], 3) for k, m in means.items() if headings}
                | several
                | {
                    "Difference" if several else pair: wording.number(test.get("mean"), 4),
                    "95% CI": wording.interval(test.get("ci95"), 4),
                    "t": wording.number(test.get("t"), 2),
                    "p": wording.p_value(test.get("p")),
                    "Holm p": wording.p_value(test.get("p_holm")),
                }
            )
    return Table(name, title, pd.DataFrame(data), without_blanks(pd.DataFrame(shown)), _NOTE)
