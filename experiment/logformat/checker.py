"""Checking a session's logs against its session file.

`analyze`, `export`, `status` and `--resume` each read the rows in their own way, and all ask here.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from .codebook import TABLES
from .names import parse_name
from .table import Table, file_stem
from .trials import trials_table

Record = Mapping[str, Any]

# The column that numbers a table's rows from 1, and the word for such a row.
COUNTERS = {
    "trials": ("trial", "trial"),
    "puzzles": ("puzzle_trial", "puzzle"),
    "stroopd": ("event", "event"),
    "skipbo": ("event", "event"),
}


class Contents(NamedTuple):
    """What one table of a session holds."""

    columns: Collection[str]
    rows: int
    test_rows: int
    numbers: Sequence[int]  # the values of its column in COUNTERS, if it has one
    half_row: bool = False  # whether a half-written row follows, which a resumed session redoes


def tables_of(record: Record) -> list[Table]:
    """The tables that a session can have, each with the columns that it was written with."""
    return [trials_table(record), *TABLES[1:]]


def check_logs(
    folder: Path, record: Record, found: Mapping[str, Contents], unread: Collection[str] = ()
) -> list[str]:
    """A sentence for each file, column or run of rows that is missing.

    `found` has the tables that have rows. Those in `unread` are not judged.
    """
    stem = file_stem(record["participant"], record["session"])
    counts = record["rows"] if isinstance(record.get("rows"), dict) else {}
    planned = _planned_tests(record) if record.get("format_version") == 1 else {}
    problems = []
    for table in tables_of(record):
        written, contents = _count(counts.get(table.name)), found.get(table.name)
        if table.name in unread:
            continue
        if contents:
            lacks = _lacks(table, contents, written - contents.half_row, planned.get(table.name, 0))
        elif written or table.name in planned:
            lacks = ["is missing or empty" + f", and should have {written} rows" * bool(written)]
        else:
            continue
        problems += [f"{folder / (stem + table.suffix)} {what}." for what in lacks]
    return problems


def _lacks(table: Table, contents: Contents, written: int, tests: int) -> list[str]:
    lacks = []
    if lost := [f'"{name}"' for name in table.names if name not in contents.columns]:
        lacks.append(f"has lost the column{'s' * (len(lost) > 1)} {', '.join(lost)}")
    if not contents.numbers:
        if contents.rows < written:
            lacks.append(f"has only {contents.rows} of its {written} rows")
        return lacks
    word, present = COUNTERS[table.name][1], set(contents.numbers)
    last = max(written, *present)
    if len(present) < last:
        lacks.append(
            f"is missing {last - len(present)} of {last} rows: {_gaps(word, present, last)}"
        )
    if contents.test_rows < tests and not written:
        lacks.append(
            f"is missing rows: it ends at {word} {last}, and has only {contents.test_rows} of the "
            f"{tests} test {word}s that were run"
        )
    if len(present) < len(contents.numbers):
        twice = next(n for n, times in Counter(contents.numbers).items() if times > 1)
        lacks.append(f"has {word} {twice} more than once")
    return lacks


def _gaps(word: str, present: set[int], last: int) -> str:
    """The numbers up to `last` that are not present, as in: trials 3, 7 to 9."""
    known = sorted({0, last + 1} | {number for number in present if number > 0})
    spans = [(a + 1, b - 1) for a, b in pairwise(known) if b - a > 1]
    texts = [str(a) if a == b else f"{a} to {b}" for a, b in spans]
    plural = "s" * (last - len(present) > 1)
    return f"{word}{plural} {', '.join(texts[:12])}" + " and more" * (len(texts) > 12)


def _planned_tests(record: Record) -> dict[str, int]:
    """The tables that a version 1 session must have, and the fewest test rows of each.

    Version 1 did not count its rows, so they are worked out from the steps that it finished.
    """
    protocol = record["protocol"] if isinstance(record.get("protocol"), dict) else {}
    if protocol.get("game") in ("stroopd", "skipbo"):
        return {protocol["game"]: 0} if record.get("completed") else {}
    listed = protocol["step"] if isinstance(protocol.get("step"), list) else []
    left = 10**6 if record.get("completed") else _count(record.get("steps_done"))
    tests = Counter[str]()
    for step in (step for step in listed if isinstance(step, dict)):
        times = min(left, _count(step.get("repeat", 1)))
        left -= times
        kind, trials, count = (
            step.get("kind"),
            _count(step.get("trials")),
            _count(step.get("count")),
        )
        if times and kind in ("block", "list", "practice", "episodes"):
            runs = count if kind == "episodes" else kind != "practice"
            tests["trials"] += times * runs * trials
        if times and kind in ("puzzles", "episodes"):
            tests["puzzles"] += times * count
    return tests


def _count(value: object) -> int:
    """People edit session files, so a count may be anything."""
    return value if isinstance(value, int) and value > 0 else 0


def check_name(path: Path, participant: str, session: object) -> str | None:
    """A sentence if the file is named for another person or session than the one that it holds."""
    name = parse_name(path.name)
    if name and name.participant.casefold() != participant.casefold():
        return (
            f"{path} is named for {name.participant}, but holds participant {participant}. Give "
            "that person's files their old names again. To correct an id, use "
            f"`strooplab rename {participant} {name.participant}`."
        )
    if name and str(name.session) != str(session):
        return f"{path} holds session {session}. Give the file its old name again."
    return None


def no_session_file(place: object) -> str:
    return (
        f"{place}: no session file can be read, so nothing tells whether the run is whole, "
        "was dropped by a teacher or had consent. Restore that file from a backup."
    )
