"""Where every row went."""

import pandas as pd

from .. import wording
from ..prepare.trimming import Trimming, ledger
from ..statistics.study import Study
from .methods import methods
from .quality import check_quality
from .section import Section, Table


def section(study: Study) -> Section:
    part, counts = Section("Data and trimming"), ledger(study.trials)
    check_quality(study, counts, part)
    if study.data.rows_read:
        _ledger(study, counts, part)
    if study.main or study.asked.between:
        part.apa_methods = methods(study, counts)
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
    data = data[["status", *counts]].astype(dict.fromkeys(counts, "Int64"))
    names = [f"Not read as a trial: {reason}" for reason in unread]
    names += [labels.get(status, status.capitalize()) for status in found["status"]]
    shown = pd.DataFrame({"Rows": [*names, "All rows read"]})
    columns = [name for name in map(str, counts) if counts[name].any() or name == "total"]
    for name in columns if len(columns) > 2 else ["total"]:
        values = [*data[name], data[name].sum()]
        shown[study.condition(name).capitalize()] = ["" if pd.isna(n) else f"{n:,}" for n in values]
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
