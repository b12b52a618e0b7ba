"""Whether holding a Skip-Bo plan changes the Stroop effect."""

from contextlib import suppress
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

# Weights on the cells control congruent, control incongruent, plan congruent, plan incongruent.
_PARTS = {
    "control": ("Stroop effect, control", (-1, 1, 0, 0)),
    "plan": ("Stroop effect, holding a plan", (0, 0, -1, 1)),
    "interaction": ("Plan − control", (1, -1, -1, 1)),
}


def section(study: Study) -> Section | None:
    if (selection := study.effects.get("load_interaction")) is None:
        return None
    part, measure = Section("Stroop effect under planning load"), study.options.measure
    times = _parts(selection, measure)
    panels = [_panel(selection, measure, study.scale)]
    titled = {_PARTS[key][0]: result for key, result in times.items()}
    tables = [tests_table("load", "Response time by load", titled, study.scale)]
    with suppress(NotComputable):
        rates = _parts(selection, "errors")
        for key, result in rates.items():
            times[key] = times[key] | {"errors": result}
        panels.append(_panel(selection, "errors", POINTS))
        titled = {_PARTS[key][0]: result for key, result in rates.items()}
        tables.append(tests_table("load_errors", "Errors by load", titled, POINTS))
    part.results["load"] = {key: times[key] for key in ("control", "plan")}
    part.terminal.append(brief(tables[0]))
    part.body = [
        "In plan episodes participants held a Skip-Bo solution in mind through the cards; in "
        "control episodes there was nothing to hold. All episodes count, whether or not the "
        "puzzle was then solved. The interaction is a group measure, tested two-sided.",
        Figure(
            "load_interaction",
            "The Stroop effect under each load. Each line is one participant, and black marks "
            "are means with their 95% confidence intervals.",
            partial(plots.paired_panels, panels=panels),
        ),
        *tables,
    ]
    part.apa_results = (
        f"The Stroop effect was {study.scale.estimate(times['plan'])}, while holding a plan and "
        f"{study.scale.estimate(times['control'])}, in control episodes."
    )
    return part


def _parts(selection: Selection, measure: str) -> dict[str, Result]:
    """The simple effects are of those who have all four cells, so they add up."""
    return {
        key: estimate(selection.weighted(weights), measure) for key, (_, weights) in _PARTS.items()
    }


def _panel(selection: Selection, measure: str, scale: Scale) -> plots.Panel:
    effects = np.diff(selection.table(measure).reshape(-1, 2, 2))[:, :, 0]
    effects = effects[np.isfinite(effects).all(axis=1)]
    kind = "errors" if measure == "errors" else "RT"
    columns = {"control": effects[:, 0], "plan": effects[:, 1]}
    return plots.Panel(columns, f"Stroop effect on {kind} ({scale.unit})")
