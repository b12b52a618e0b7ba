"""Reading a session's files for the checker, however they have been changed."""

import csv
import io
from pathlib import Path

from ..logformat.checker import COUNTERS, Contents, Record, check_logs, check_name, tables_of
from ..logformat.names import loosely
from ..logformat.table import file_stem


def check_session(folder: Path, record: Record) -> list[str]:
    """A sentence for each thing that the session's logs have lost. Empty if they are whole."""
    stem = file_stem(record["participant"], record["session"])
    found, problems, unread = {}, [], set()
    for table in tables_of(record):
        path = folder / (stem + table.suffix)
        rows, is_cut = _rows(path)
        if rows and "participant" not in rows[0]:
            unread.add(table.name)
            problems.append(f"{path} is not as strooplab wrote it.")
        elif rows:
            cells = (row.get(COUNTERS.get(table.name, ("",))[0]) or "" for row in rows)
            numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
            tests = sum(row.get("phase") == "test" for row in rows)
            half_row = is_cut and not record.get("completed")
            found[table.name] = Contents(rows[0].keys(), len(rows), tests, numbers, half_row)
            who = rows[0]["participant"] or ""
            if loosely(who) != loosely(record["participant"]):
                problems.append(check_name(path, who, record["session"]) or "")
    return problems + check_logs(folder, record, found, unread)


def _rows(path: Path) -> tuple[list[dict[str, str]], bool]:
    """The whole rows, and whether half of one more follows."""
    raw = path.read_bytes() if path.is_file() else b""
    text = raw[: raw.rfind(b"\n") + 1].decode("utf-8-sig", "replace")
    try:
        return list(csv.DictReader(io.StringIO(text, newline=""))), not raw.endswith(b"\n")
    except csv.Error:
        return [{}], False
