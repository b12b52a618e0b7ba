"""The shape of the response times: distributions, the delta plot and EZ-diffusion."""

from functools import partial

import numpy as np
import pandas as pd

from .. import wording
from ..figures import plots
from ..statistics.distributions import EZ_PARAMETERS, delta_plot, ez_diffusion
from ..statistics.effects import flat, records
from ..statistics.inference import NotComputable, Result, paired_test
from ..statistics.study import NO_TRIALS, Study
from .section import Figure, Section, Table
from .tables import without_blanks

_EZ_TITLES = ("Drift rate", "Boundary", "Non-decision time, s")


def section(study: Study) -> Section:
    part = Section("Distributions")
    if study.data.per_person:
        part.not_computed = dict.fromkeys(("delta", "ez"), NO_TRIALS)
        return part
    with part.attempt("delta"):
        _delta(study, part)
    with part.attempt("ez"):
        _diffusion(study, part)
    return part


def _delta(study: Study, part: Section) -> None:
    options, title = study.options, study.title()
    delta = delta_plot(study.trials, study.contrast, options.quantiles, options.quantile_type)
    part.results["delta"] = records(delta)
    selection = study.conditions
    cells = selection.cells()
    condition = cells.cell % len(selection.names)
    samples = {
        name: (cells.values[condition == index], 1 / cells.n[cells.cell[condition == index]])
        for index, name in enumerate(map(study.condition, selection.names))
    }
    quantiles = wording.listed(wording.bounded(p) for p in delta["quantile"])
    caption = (
        "Left: correct response times, with participants weighted equally. Right: the delta "
        f"plot, the {study.phrase()} at the quantiles {quantiles}"
        + (", with 95% confidence intervals." if "ci95_low_ms" in delta else ".")
        + " A rising line means that the effect is larger in slow responses."
    )
    draw = partial(plots.distributions, samples=samples, delta=delta, label=f"{title} (ms)")
    part.body += [Figure("distributions", caption, draw, (7.5, 3.0)), Table("delta", title, delta)]


def _diffusion(study: Study, part: Section) -> None:
    cells = ez_diffusion(study.trials, study.contrast)
    wide = cells.pivot(index="participant", columns="condition")
    names = [name for name in study.conditions.names if (cells["condition"] == name).any()]
    result: Result = {
        name: {"n": int(wide["drift"][name].count())}
        | {key: wide[key][name].mean() for key in EZ_PARAMETERS}
        for name in names
    }
    rows = [
        {"Parameter": title}
        | {study.condition(n).capitalize(): wording.number(result[n][key], 3) for n in names}
        for key, title in zip(EZ_PARAMETERS, _EZ_TITLES, strict=True)
    ]
    data = [
        {"parameter": key} | {name: result[name][key] for name in names} for key in EZ_PARAMETERS
    ]
    compared = study.effects[study.main].names
    if len(compared) == 2 and set(compared) <= set(names):
        with part.attempt("ez.difference"):
            result["difference"] = {key: _difference(wide[key], *compared) for key in EZ_PARAMETERS}
            for row, saved, test in zip(rows, data, result["difference"].values(), strict=True):
                saved |= flat(test)
                row[study.contrast.definition.capitalize()] = wording.number(test["mean"], 3)
                row["95% CI"] = wording.interval(test.get("ci95"), 3)
    part.results["ez"] = result
    note = (
        "Means over participants. The model is made for two choices, no bias and an untrimmed "
        "distribution, so read it as a description, not as a fitted theory."
    )
    part.body += [
        Table("ez", "EZ-diffusion", pd.DataFrame(data), without_blanks(pd.DataFrame(rows)), note),
        Table("ez_participants", "EZ-diffusion by participant", cells),
    ]


def _difference(cells: "pd.DataFrame | pd.Series[float]", b: str, a: str) -> Result:
    differences = np.asarray(cells[a] - cells[b])
    if np.isnan(differences).all():
        raise NotComputable("No participant has a solution in both conditions.")
    return paired_test(differences)
