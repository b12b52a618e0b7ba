"""How much a task's main effect depends on the trimming."""

import pandas as pd

from .. import wording
from ..statistics.effects import records, sensitivity
from ..statistics.inference import NotComputable
from ..statistics.study import NO_TRIALS, Study
from ..wording import Scale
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
    table = sensitivity(study.trials, study.contrast, study.options.trimming).reset_index()
    if not study.data.ordered:
        table = table[table["choice"] != "No post-error trials"]
    rows, times = records(table), Scale.of("mean")
    part.results["sensitivity"] = rows
    shown = [
        {
            "Choice": row["choice"],
            "n": f"{row['n']:,}",
            "Trials": f"{row['n_trials']:,}",
            "Mean, ms": times.mean(row),
            "95% CI": times.bounds(row.get("ci95_low_ms"), row.get("ci95_high_ms")),
            "t": wording.number(row.get("t"), 2),
            "p": wording.p_value(row.get("p")),
            "dz": wording.number(row.get("dz"), 2),
        }
        for row in rows
    ]
    title = study.phrase()
    note = (
        "One choice at a time, with the same window and participants. Log RT is tested on the "
        "logs, and its milliseconds are a difference of geometric means."
    )
    heading = f"The {title} under other choices"
    part.body.append(
        Table("sensitivity", heading, table, without_blanks(pd.DataFrame(shown)), note)
    )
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
