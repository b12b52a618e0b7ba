"""Where every row went, and how much the result depends on the trimming."""

import pandas as pd

from .. import wording
from ..prepare.trials import CONDITIONS
from ..prepare.trimming import Trimming, ledger
from ..statistics.effects import records, sensitivity
from ..statistics.selection import CONTRASTS
from ..statistics.study import Study
from ..wording import Scale
from .methods import methods
from .quality import check_quality
from .section import Section, Table
from .tables import NO_TRIALS, in_sentence, without_blanks


def section(study: Study) -> Section:
    part, counts = Section("Data and trimming"), ledger(study.trials)
    check_quality(study, counts, part)
    if study.data.rows_read:
        _ledger(study, counts, part)
    if study.main:
        part.apa_methods = methods(study, counts)
        if study.data.per_person:
            part.not_computed["sensitivity"] = NO_TRIALS
        else:
            with part.attempt("sensitivity"):
                _sensitivity(study, part)
    return part


def _ledger(study: Study, counts: pd.DataFrame, part: Section) -> None:
    unread = {reason: count for reason, count in study.data.left_out.items() if count}
    part.results["ledger"] = {
        "rows_read": study.data.rows_read,
        "left_out_on_reading": unread,
        "trials": counts.to_dict("index"),
    }
    labels = _labels(study.options.trimming, study.data.per_person)
    found = counts[counts["total"] > 0].reset_index()
    before = pd.DataFrame({"status": list(unread), "total": list(unread.values())})
    data = pd.concat([before, found], ignore_index=True) if unread else found
    data = data[["status", *CONDITIONS, "total"]].astype(
        dict.fromkeys([*CONDITIONS, "total"], "Int64")
    )
    names = [f"Not read as a trial: {reason}" for reason in unread]
    names += [labels.get(status, status.capitalize()) for status in found["status"]]
    shown = pd.DataFrame({"Rows": [*names, "All rows read"]})
    for name in (*(name for name in CONDITIONS if counts[name].any()), "total"):
        values = [*data[name], data[name].sum()]
        shown[name.capitalize()] = ["" if pd.isna(n) else f"{n:,}" for n in values]
    totals = [*data["total"], study.data.rows_read]
    shown["%"] = [wording.number(100 * n / study.data.rows_read) for n in totals]
    note = "Each row is counted once, under the first reason that applies."
    table = Table("ledger", "Where every row went", data, shown, note)
    part.body.append(table)
    part.terminal.append(table)


def _labels(trimming: Trimming, per_person: bool) -> dict[str, str]:
    return {
        "no response": "No response time",
        "too fast": f"Under {trimming.min_ms:g} ms",
        "too slow": f"Over {trimming.max_ms:g} ms",
        "disturbed": "Disturbed (focus, frames, clock)",
        "no verdict": "No accuracy recorded",
        "error": "Error (in error rates only)",
        "outlier": "Outlier (in error rates only)",
        "valid": "Times used" if per_person else "Valid for response times",
    }


def _sensitivity(study: Study, part: Section) -> None:
    table = sensitivity(study.trials, study.main, study.options.trimming).reset_index()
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
    title = in_sentence(CONTRASTS[study.main].title)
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
        part.warnings.append(
            f"Whether the {title} reaches p < .05 depends on the trimming. See the table of "
            "other choices in the report."
        )
