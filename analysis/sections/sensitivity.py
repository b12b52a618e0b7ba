"""How much a task's main effect, or its difference between levels, depends on the trimming."""

from contextlib import suppress

import pandas as pd

from .. import wording
from ..statistics.comparison import Comparison
from ..statistics.effects import estimate, flat, other_choices
from ..statistics.inference import NOBODY_COMPLETE, NotComputable, Result
from ..statistics.measures import with_unit
from ..statistics.selection import Selection
from ..statistics.study import NO_TRIALS, Study
from ..wording import Scale
from .levels import minus
from .section import Section, Table
from .tables import without_blanks


def section(study: Study) -> Section:
    part = Section("Other choices of trimming")
    with part.attempt("sensitivity"):
        if study.data.per_person:
            raise NotComputable(NO_TRIALS)
        _sensitivity(study, part)
    return part


def _sensitivity(study: Study, part: Section) -> None:
    selection, levels = study.effects[study.main], next(iter(study.comparisons), None)
    first, second = _pair(levels) if levels else ("", "")
    whole, differences = [], []
    for choice, trials, measure in other_choices(study.trials, study.options.trimming):
        if choice == "No post-error trials" and not study.data.ordered:
            continue
        with suppress(NotComputable):
            row = {"choice": choice, **flat(estimate(selection.on(trials), measure))}
            whole.append({key: value for key, value in row.items() if key != "basis"})
            if levels:
                a, b = (levels.parts[level].on(trials) for level in (first, second))
                differences.append({"choice": choice, **_difference(levels, a, b, measure)})
    if not whole:
        raise NotComputable(NOBODY_COMPLETE)
    part.results["sensitivity"] = whole
    if levels and differences:
        pair = {"first": first, "second": second}
        part.results["sensitivity_by"] = {levels.column: pair | {"choices": differences}}
        title = f"difference in the {study.phrase()} ({minus(levels.column, pair)})"
        _show("sensitivity_by", title, differences, part)
        part.body.append(Table("sensitivity", study.title(), pd.DataFrame(whole)))
    else:
        _show("sensitivity", study.phrase(), whole, part)


def _pair(levels: Comparison) -> tuple[str, str]:
    """The last level against the reference, or else against the first."""
    first = levels.reference or next(iter(levels.parts))
    return first, [level for level in levels.parts if level != first][-1]


def _difference(levels: Comparison, first: Selection, second: Selection, measure: str) -> Result:
    result = with_unit(levels.difference(first.scores(measure), second.scores(measure)), measure)
    if measure == "log":
        times = levels.difference(*(p.natural(measure) @ p.signs for p in (first, second)))
        result |= with_unit({key: times[key] for key in ("mean", "ci95") if key in times}, "mean")
    return flat(result)


def _show(name: str, title: str, rows: list[Result], part: Section) -> None:
    times = Scale.of("mean")
    shown = [
        {
            "Choice": row["choice"],
            "n": f"{row['n']:,}",
            "Trials": wording.number(row.get("n_trials"), 0),
            "Mean, ms": times.mean(row),
            "95% CI": times.bounds(row.get("ci95_low_ms"), row.get("ci95_high_ms")),
            "t": wording.number(row.get("t"), 2),
            "p": wording.p_value(row.get("p")),
            **{size: wording.number(row.get(size), 2) for size in ("dz", "d")},
        }
        for row in rows
    ]
    note = (
        "One choice at a time, with the same window and participants. SD and MAD rules drop times "
        "that many standard or median absolute deviations from the centre. Log RT is tested on "
        "the logs, and its milliseconds are a difference of geometric means."
    )
    table, heading = pd.DataFrame(rows), f"The {title} under other choices"
    part.body.append(Table(name, heading, table, without_blanks(pd.DataFrame(shown)), note))
    low, high = table["mean_ms"].min(), table["mean_ms"].max()
    part.apa_results = (
        f"Under {len(rows)} common choices of trimming and measure, the {title} ranged from "
        f"{times.number(low)} to {times.number(high)} ms."
    )
    if len({row["p"] < 0.05 for row in rows if "p" in row}) > 1:
        part.caution(
            f"Whether the {title} reaches p < .05 depends on the trimming.",
            "See the table of other choices in the report.",
        )
