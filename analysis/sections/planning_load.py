"""Whether holding a Skip-Bo plan changes the Stroop effect, and whether remembering alone does."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ..figures import plots
from ..statistics.effects import estimate
from ..statistics.inference import NotComputable, Result
from ..statistics.selection import Selection
from ..statistics.study import Study
from ..wording import POINTS, Scale
from .section import Figure, Section
from .tables import brief, tests_table

# Each row's title, and its weights on the Stroop effect under each load.
_PARTS = {
    "control": ("Stroop effect, control", {"control": 1}),
    "memory": ("Stroop effect, holding a shown solution", {"memory": 1}),
    "plan": ("Stroop effect, holding a plan", {"plan": 1}),
    "interaction": ("Plan − control", {"plan": 1, "control": -1}),
    "planning": ("Plan − memory", {"plan": 1, "memory": -1}),
    "remembering": ("Memory − control", {"memory": 1, "control": -1}),
}
_MEMORY = (
    "In memory episodes they held a solution that they had been shown. Plan − memory is what "
    "finding the solution adds to holding one, and memory − control is what holding one adds. "
)


def section(study: Study) -> Section | None:
    if "load_interaction" not in study.effects:
        return None
    selection, loads = _by_load(study)
    part, measure = Section("Stroop effect under planning load"), study.options.measure
    times = _parts(selection, loads, measure)
    panels = [_panel(selection, loads, measure, study.scale)]
    titled = {_PARTS[key][0]: result for key, result in times.items()}
    tables = [tests_table("load", "Response time by load", titled, study.scale)]
    with suppress(NotComputable):
        rates = _parts(selection, loads, "errors")
        for key, result in rates.items():
            times[key] = times[key] | {"errors": result}
        panels.append(_panel(selection, loads, "errors", POINTS))
        titled = {_PARTS[key][0]: result for key, result in rates.items()}
        tables.append(tests_table("load_errors", "Errors by load", titled, POINTS))
    part.results["load"] = {load: times[load] for load in loads}
    part.terminal.append(brief(tables[0]))
    part.body = [
        "In plan episodes participants held a Skip-Bo solution in mind through the cards; in "
        f"control episodes there was nothing to hold. {_MEMORY * ('memory' in loads)}All episodes "
        "count, whether or not the puzzle was then solved. An interaction is a group measure, "
        "tested two-sided.",
        Figure(
            "load_interaction",
            "The Stroop effect under each load. Each line is one participant, and black marks "
            "are means with their 95% confidence intervals.",
            partial(plots.paired_panels, panels=panels),
        ),
        *tables,
    ]
    under = {load: study.scale.estimate(times[load]) for load in loads}
    memory = f"; {under['memory']}, while holding a shown solution;" if "memory" in loads else ""
    part.apa_results = (
        f"The Stroop effect was {under['plan']}, while holding a plan{memory} and "
        f"{under['control']}, in control episodes."
    )
    return part


def _by_load(study: Study) -> tuple[Selection, tuple[str, ...]]:
    """A congruent and an incongruent cell for each load, and the loads in that order."""
    both = study.effects["load_interaction"]
    if (memory := study.effects.get("memory_interaction")) is None:
        return both, ("control", "plan")
    # Each contrast has its lower load in cells 0 and 1, and its higher one in 2 and 3.
    cell = np.where(both.cell >= 2, both.cell + 2, memory.cell)
    weights = dict.fromkeys([*memory.names, *both.names[2:]], 0.0)
    return replace(both, cell=cell, weights=weights, _gathered={}), ("control", "memory", "plan")


def _parts(selection: Selection, loads: tuple[str, ...], measure: str) -> dict[str, Result]:
    """The simple effects are of those who have every cell, so they add up."""
    found = {}
    for key, (_, weights) in _PARTS.items():
        if weights.keys() <= set(loads):
            signs = [sign * weights.get(load, 0) for load in loads for sign in (-1, 1)]
            found[key] = estimate(selection.weighted(signs), measure)
    return found


def _panel(selection: Selection, loads: tuple[str, ...], measure: str, scale: Scale) -> plots.Panel:
    effects = np.diff(selection.table(measure).reshape(-1, len(loads), 2))[:, :, 0]
    effects = effects[np.isfinite(effects).all(axis=1)]
    kind = "errors" if measure == "errors" else "RT"
    columns = dict(zip(loads, effects.T, strict=True))
    return plots.Panel(columns, f"Stroop effect on {kind} ({scale.unit})")
