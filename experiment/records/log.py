"""A session's files: each row is on disk at once, and nothing is ever overwritten."""

import csv
import glob
import io
import os
import platform
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from filelock import FileLock

from ...stimuli.errors import StrooplabError
from ..logformat.stopping import Stopped
from ..logformat.table import FORMAT_VERSION, SESSION_COLUMNS, Cell, Row, Table, file_stem
from ..logformat.trials import trials_table
from ..logformat.withdrawals import turned_up
from .disk import lock_session, read_rows, sync_folder, write_record
from .study import SESSION_SUFFIX, SessionFile, Study, checked_id, read_record


def timestamp() -> str:
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


@cache
def software() -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for package in ("strooplab", "psychopy", "psychtoolbox", "pyglet", "pillow"):
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return {"versions": versions, "system": platform.platform()}


def _line(cells: list[str] | tuple[str, ...]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue().encode()


class SessionLog:
    """Use as a context manager, which records how the session ended.

    `record` is the session file's content: change it, then `save`. A session that is left before
    `begin` leaves no trace, so a window that fails to open does not use up the id.
    """

    def __init__(self, folder: Path, record: dict[str, Any], lock: FileLock, durable: bool) -> None:
        self.record = record
        self.durable = durable
        self.resumed = False
        self._stem = folder / file_stem(record["participant"], record["session"])
        self._lock = lock
        self._files: dict[str, io.FileIO] = {}
        self._unsynced: set[io.FileIO] = set()
        self._written: dict[str, int] = {}  # the rows in each open file
        self._begun = False
        self._cells: Row = {column.name: record[column.name] for column in SESSION_COLUMNS}
        self._cells["protocol"] = record["protocol"]["name"]
        self.trials = trials_table(record)

    @classmethod
    def create(
        cls,
        study: Study,
        participant: str,
        session: int,
        *,
        protocol: Mapping[str, Any],
        protocol_hash: str,
        source: str,
        pilot: bool = False,
        durable: bool = True,
        **details: Any,
    ) -> Self:
        """Claim a new session. `protocol` has at least a `name`; `details` join the record."""
        participant = checked_id(participant)
        lock = lock_session(study.folder, participant, session)
        record = {
            "format_version": FORMAT_VERSION,
            "participant": participant,
            "session": session,
            "source": source,
            "pilot": pilot,
            "started": timestamp(),
            "ended": None,
            "completed": False,
            "stopped": None,
            "protocol_hash": protocol_hash,
            **details,
            **software(),
            "gaps": [],
            "notes": [],
            "protocol": dict(protocol),
        }
        log = cls(study.folder, record, lock, durable)
        try:
            _refuse_reuse(study, participant, session, log.path())
            log.save()
        except StrooplabError:
            lock.release()
            raise
        study.files.append(SessionFile(log.path(), participant, session))
        study.records.append(record)
        return log

    @classmethod
    def reopen(cls, study: Study, participant: str, session: int) -> Self:
        """Claim a session that has been started before."""
        participant = checked_id(participant)
        path = study.folder / (file_stem(participant, session) + SESSION_SUFFIX)
        study.refuse_misnamed(participant)
        if not study.files_of(participant, session):
            near = "".join(f" Did you mean {other}?" for other in study.lookalikes(participant)[:1])
            raise StrooplabError(
                f"{study.folder}: there is no session {session} of participant {participant}."
                f"{near} `strooplab status` lists the sessions in a folder."
            )
        lock = lock_session(study.folder, participant, session)
        try:
            record = read_record(path)
            if study.is_withdrawn(record):
                raise StrooplabError(turned_up(path, participant))
            if record.get("format_version") not in range(1, FORMAT_VERSION + 1):
                raise StrooplabError(f"{path}: written by a newer strooplab. Update this one.")
        except StrooplabError:
            lock.release()
            raise
        log = cls(study.folder, record, lock, durable=True)
        log.resumed = True
        return log

    def path(self, table: Table | None = None) -> Path:
        """The file of `table`, or else the session file."""
        return self._stem.with_name(self._stem.name + (table.suffix if table else SESSION_SUFFIX))

    def begin(self, **details: Any) -> None:
        """The participant is about to see the first screen."""
        logs = f"{glob.escape(self._stem.name)}_*.csv"
        for path in self._stem.parent.glob(logs) if self.resumed else ():
            try:  # Excel locks a file that it has open. Find that out before a trial is lost.
                path.open("ab").close()
            except OSError as error:
                raise self._disk_error(path, error) from None
        self._begun = True
        self.record |= details | {"ended": None, "stopped": None}
        self.save()

    def rows(self, table: Table) -> list[Row]:
        """What is on disk. Not for use while a clock runs."""
        return read_rows(self.path(table), table)

    def write(self, table: Table, row: Mapping[str, Cell]) -> None:
        """Hand a row to the system, where it survives a kill. `sync` carries it to the disk."""
        cells = {**self._cells, **row}
        if self.record["format_version"] == 1 and table is self.trials:
            # A session keeps the format that it began in.
            cells = {name: cells.get(name) for name in table.names}
        data = _line(table.format(cells))
        try:
            file = self._files.get(table.name) or self._open(table)
            size = file.tell()
            try:
                rest = data if size else _line(table.names) + data
                while rest:
                    rest = rest[file.write(rest) :]
            except OSError:
                file.truncate(size)
                file.seek(size)
                raise
        except OSError as error:
            raise self._disk_error(self.path(table), error, data) from None
        self._unsynced.add(file)
        self._written[table.name] += 1

    def _open(self, table: Table) -> io.FileIO:
        path = self.path(table)
        # Unbuffered, and exclusive unless resumed.
        file = self._files[table.name] = io.FileIO(path, "a" if self.resumed else "x")
        raw = path.read_bytes()
        whole = raw.rfind(b"\n") + 1
        if whole < len(raw):
            cut = {"table": table.name, "text": raw[whole:].decode(errors="replace").strip("\0")}
            self.record.setdefault("half_written_rows", []).append(cut)
            self.save()
            file.truncate(whole)
        file.seek(whole)
        self._written[table.name] = len(self.rows(table)) if whole else 0
        if self.durable:
            sync_folder(path.parent)
        return file

    def sync(self) -> None:
        """Wait until all rows are on the disk itself. Call it while nothing is being timed."""
        while self.durable and self._unsynced:
            file = self._unsynced.pop()
            try:
                os.fsync(file.fileno())
            except OSError as error:
                raise self._disk_error(Path(str(file.name)), error) from None
        # Counted only now, so that after a power cut the session file never claims too many.
        self.record["rows"] = (self.record.get("rows") or {}) | self._written

    def save(self) -> None:
        try:
            write_record(self.path(), self.record, self.durable)
        except OSError as error:
            raise self._disk_error(self.path(), error) from None

    def complete(self) -> None:
        self.sync()
        self.record |= {"completed": True, "ended": timestamp()}
        self.save()

    def _disk_error(self, path: Path, error: OSError, row: bytes = b"") -> StrooplabError:
        message = f"{path}: cannot be written ({error.strerror}). "
        fix = "Make room on the disk or reconnect it"
        if isinstance(error, PermissionError):
            fix = "Close it in Excel or whatever has it open, and see that it is not read-only"
        if not self._begun:
            other = "then repeat the command" if self.resumed else "or choose another --out"
            return StrooplabError(f"{message}{fix}, {other}.")
        message += f"The session has stopped, and what was saved before is intact. {fix}"
        message += ", then repeat the command with --resume." if "steps" in self.record else "."
        return StrooplabError(message + (f"\nNot saved: {row.decode().strip()}" if row else ""))

    def close(self, reason: str | None = None) -> None:
        if not self._lock.is_locked:
            return
        # A failure to write here must not hide the one that ended the session.
        with suppress(StrooplabError, OSError):
            if self._begun and not self.record["completed"]:
                self.record |= {"ended": timestamp(), "stopped": reason}
                self.sync()
                self.save()
            elif not self._begun and not self.resumed and not self._files:
                self.path().unlink()
        for file in self._files.values():
            with suppress(OSError):
                file.close()
        self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if isinstance(error, Stopped):
            self.close(error.reason)
        else:
            self.close(f"error: {type(error).__name__}" if error else None)


def _refuse_reuse(study: Study, participant: str, session: int, path: Path) -> None:
    for other in study.participants():
        if other != participant and other.casefold() == participant.casefold():
            raise StrooplabError(
                f"{study.folder}: there is already a participant {other}, which differs from "
                f"{participant} only in letter case. For that person use {other}, with --resume "
                f"or --session {study.next_session(other)}. For a new person choose another id."
            )
    if study.files_of(participant, session) or path.exists():
        following = max(study.next_session(participant), session + 1)
        raise StrooplabError(
            f"{study.folder}: participant {participant} already has a session {session}, and it "
            f"is never overwritten. Add --resume to finish it, --session {following} for another "
            f"visit, or use a new id such as {study.next_id()}."
        )
