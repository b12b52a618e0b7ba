"""How a session went, for the experimenter. It gives no effect, which could bias them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any

from ..logformat.planning import PUZZLES
from ..logformat.table import Row, file_stem
from ..logformat.trials import trials_table
from .disk import read_rows

_FAULTS = {
    "dropped_frames": "came a refresh or more late",
    "lost_focus": "were shown while the window was not in focus",
    "clock_step_ms": "met a jump of the clock, which was corrected",
}


@dataclass(frozen=True)
class Summary:
    """Counts are of test cards and test puzzles. `faults` and `remarks` are sentences."""

    cards: int
    accuracy: float | None
    median_rt_ms: float | None
    timeouts: int
    anticipations: int
    puzzles: int
    solved: int
    faults: list[str]
    remarks: list[str]


def summarise(folder: Path, record: Mapping[str, Any]) -> Summary:
    stem = file_stem(record["participant"], record["session"])
    cards, puzzles = (
        [row for row in read_rows(folder / (stem + table.suffix), table) if row["phase"] == "test"]
        for table in (trials_table(record), PUZZLES)
    )
    times = [row["rt_ms"] for row in cards if row["correct"] and isinstance(row["rt_ms"], float)]
    return Summary(
        cards=len(cards),
        accuracy=fmean(bool(row["correct"]) for row in cards) if cards else None,
        median_rt_ms=median(times) if times else None,
        timeouts=sum(row["outcome"] == "timeout" for row in cards),
        anticipations=sum(row["outcome"] == "anticipation" for row in cards),
        puzzles=len(puzzles),
        solved=sum(bool(row["solved"]) for row in puzzles),
        faults=_faults(record, cards),
        remarks=_remarks(record),
    )


def _faults(record: Mapping[str, Any], cards: list[Row]) -> list[str]:
    counts = {what: sum(bool(row[column]) for row in cards) for column, what in _FAULTS.items()}
    faults = [f"{count} of the cards {what}." for what, count in counts.items() if count]
    if record.get("keyboard_backend") == "window":
        faults.append("Keys were timed coarsely, without the millisecond keyboard.")
    for loss in record.get("markers_lost", ()):
        faults.append(f"Markers on {loss['device']} failed at trial {loss['trial'] or 0}.")
    return faults


def _remarks(record: Mapping[str, Any]) -> list[str]:
    remarks = []
    for practice in record.get("practice", ()):
        if practice["result"] != "passed":
            remarks.append(f"The {practice['task']} practice {practice['result']}.")
    if confused := record.get("colour_check", {}).get("confused"):
        remarks.append(f"The colour check confused {'; '.join(confused)}. This is no diagnosis.")
    if resumed := sum(gap["reason"] == "resumed" for gap in record.get("gaps", ())):
        remarks.append(f"Resumed {'once' if resumed == 1 else f'{resumed} times'}.")
    return remarks
