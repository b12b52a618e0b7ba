"""Our own session files, and what they say of the rows: which are missing, and which not to use."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from ....experiment.logformat import checker
from ....experiment.logformat.codebook import TABLES
from ....experiment.logformat.names import parse_name
from ....experiment.logformat.table import FORMAT_VERSION, file_stem
from ....experiment.logformat.withdrawals import Withdrawals, turned_up
from ....stimuli.textfile import decode
from ..findings import NotData, listed, shown
from ..table.text_column import firsts, groups
from .tables import Log, Who, labelled, newer_format

_EXPORTED = "StrooplabSession"


class SessionFile(NamedTuple):
    path: Path
    record: dict[str, Any]

    def who(self, apart_by: Collection[str]) -> Who:
        record, protocol = self.record, self.record.get("protocol")
        name = normalize(
            "NFC", str(protocol.get("name") if isinstance(protocol, dict) else protocol)
        )
        person = labelled(str(record["participant"]), self.path, apart_by)
        return str(record.get("source")), name, person, str(record["session"])


def read_session_file(path: Path, raw: bytes, earlier: list[SessionFile]) -> SessionFile | None:
    """None if this is some other file. An export keeps the session inside a file of its own."""
    name = parse_name(path.name)
    exported = path.suffix.lower() == ".json" and f'"{_EXPORTED}"'.encode() in raw
    is_named = name.table == "session" if name else path.name.lower().endswith("_session.json")
    if not (exported or is_named):
        return None
    try:
        record = json.loads(raw if raw.isascii() else decode(raw)[0])
        record = record[_EXPORTED] if exported else record
        version, _, _ = record["format_version"], record["participant"], record["session"]
    except (ValueError, RecursionError, KeyError, TypeError):
        if name:
            raise NotData("a damaged session file") from None
        return None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise newer_format(str(path), version)
    for key in ("columns", "contrasts", "tasks") if earlier else ():
        if key in record and record[key] == earlier[-1].record.get(key):
            record[key] = earlier[-1].record[key]  # One copy serves thousands of sessions.
    return SessionFile(path, record)


def without_withdrawn(
    logs: list[Log], files: list[SessionFile], marks: dict[Path, Withdrawals]
) -> dict[Who, SessionFile]:
    """Leave out the rows of those who withdrew, and return the session files of everyone else."""

    def withdrew(path: Path, person: str, started: object) -> bool:
        """A withdrawal holds for its folder and those below it."""
        return any(path.is_relative_to(at) and marks[at].covers(person, started) for at in marks)

    starts = {_file_set(file.path): file.record.get("started") for file in files if marks}
    for log in logs if marks else ():
        pairs = groups(log.sheet, log.logged_ids)
        each = [(log.sheet_of(row).path, log.logged_ids[row]) for row in firsts(pairs)]
        gone = np.array([withdrew(at, who, starts.get(_file_set(at))) for at, who in each], bool)
        log.found.notes += [turned_up(at, shown(who)) for at, who in compress(each, gone)]
        log.leave_out(gone[pairs], "withdrew")
    kept: dict[Who, SessionFile] = {}
    for file in files:
        if not withdrew(file.path, str(file.record["participant"]), file.record.get("started")):
            kept.setdefault(file.who(logs[0].options.participant_column), file)
    return kept


def _file_set(path: Path) -> object:
    """The same for a session file and the logs that belong to it."""
    name = parse_name(path.name)
    return (path.parent, name._replace(table="")) if name else path


def _unread(path: Path, record: dict[str, Any], given: Collection[Path]) -> set[str]:
    """The tables that may be there without having been given. An export has other names."""
    stem = file_stem(record["participant"], record["session"])
    paths = {table.name: path.parent / (stem + table.suffix) for table in TABLES}
    is_export = parse_name(path.name) is None
    return {name for name, at in paths.items() if is_export or (at not in given and at.exists())}


class SessionCheck:
    """Made before any row is left out, since the checker would take those rows for missing."""

    def __init__(self, logs: list[Log]) -> None:
        self._parts: dict[Who, dict[str, list[tuple[Log, Any]]]] = defaultdict(dict)
        for log in logs:
            for who, rows in log.sessions():
                self._parts[who].setdefault(log.table.name, []).append((log, rows))
        counted = [(log, checker.COUNTERS.get(log.table.name, ("",))[0]) for log in logs]
        self._numbers = {log: log.integers(name) for log, name in counted if name in log.names}
        self._tests = {log: log.text("phase").one_of(["test"]) for log in logs}

    def without_rows(self, files: dict[Who, SessionFile], used: Collection[Who]) -> set[Who]:
        """The sessions of the studies in use that have a session file and nothing else."""
        studies = {who[:2] for who in used}
        real = (who for who, file in files.items() if not file.record.get("pilot"))
        return {who for who in real if who[:2] in studies and not self._parts.get(who)}

    def notes(
        self, files: dict[Who, SessionFile], used: Collection[Who], given: Collection[Path]
    ) -> Iterator[str]:
        """What is wrong with the sessions that are `used`, and with those that have no rows."""
        rowless, bare = self.without_rows(files, used), []
        for who, (path, record) in files.items():
            if who not in used and who not in rowless:
                continue
            found = {name: self._contents(parts) for name, parts in self._parts[who].items()}
            if faults := checker.check_logs(path.parent, record, found):
                unread = _unread(path, record, given) - found.keys()
                faults = checker.check_logs(path.parent, record, found, unread)
            if who in rowless and not faults:
                yield f"There is a session file but no rows for {shown(who[2])} (session {who[3]})."
            yield from faults
        for who in used:
            log, rows = next(iter(self._parts[who].values()))[0]
            if parse_name((path := log.sheet_of(rows[0]).path).name):
                yield checker.check_name(path, log.logged_ids[rows[0]], who[3]) or ""
                bare += [path] * (who not in files)
        if bare:
            yield checker.no_session_file(listed(bare, 4))

    def _contents(self, parts: list[tuple[Log, Any]]) -> checker.Contents:
        """Copies of a table complete each other, as their rows are counted once."""
        columns = {name for log, _ in parts for name in log.names}
        size = max(len(rows) for _, rows in parts)
        counted = [
            (self._numbers[log][at], self._tests[log][at])
            for log, at in parts
            if log in self._numbers
        ]
        if not counted:
            return checker.Contents(columns, size, size, ())
        numbers, tests = map(np.concatenate, zip(*counted, strict=True))
        present = np.unique(numbers[numbers > 0]).astype(int).tolist()
        return checker.Contents(columns, size, len(np.unique(numbers[tests])), present)
