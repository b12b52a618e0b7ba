"""Locking, replacing and reading files in ways that survive a crash."""

import csv
import io
import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...stimuli.errors import StrooplabError
from ..logformat.table import Row, Table, file_stem
from ..logformat.trials import trials_table

UNFINISHED_SUFFIX = ".new"  # of a file that was to replace another
_FOLDER_WAIT_S = 60
_SESSION_WAIT_S = 0.1  # `is_running` holds a session's lock for a moment.


def lock_session(folder: Path, participant: str, session: int) -> FileLock:
    return claim(
        folder,
        file_stem(participant, session).casefold(),
        f"session {session} of participant {participant} is open in another strooplab. Finish or "
        "stop that one first.",
        _SESSION_WAIT_S,
    )


@contextmanager
def lock_sessions(folder: Path, sessions: Iterable[tuple[str, int]]) -> Iterator[None]:
    """Hold sessions whose files are to go. A lock's name has the id in it, so it goes too."""
    paths = []
    with ExitStack() as held:
        for participant, session in sorted({(who.casefold(), n) for who, n in sessions}):
            lock = lock_session(folder, participant, session)
            held.callback(lock.release)
            paths.append(Path(lock.lock_file))
        yield
    for path in paths:
        with suppress(OSError):
            path.unlink()


def is_running(folder: Path, participant: str, session: int) -> bool:
    try:
        lock_session(folder, participant, session).release()
    except Taken:
        return True
    return False


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Wait for the folder, and be the only one who enrols, merges, renames or withdraws in it."""
    busy = "another strooplab is changing this folder. Try again when it has finished."
    lock = claim(folder, "folder", busy, _FOLDER_WAIT_S)
    try:
        yield
    finally:
        lock.release()


class Taken(StrooplabError):
    """Another process holds the lock."""


def claim(folder: Path, name: str, if_taken: str, wait_s: float = 0) -> FileLock:
    """Take a lock in `folder`. The system frees it when the process ends, however it ends."""
    lock = FileLock(folder / ".locks" / f"{name}.lock", thread_local=False)
    try:
        (folder / ".locks").mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=wait_s, poll_interval=0.02)
    except Timeout:
        raise Taken(f"{folder}: {if_taken}") from None
    except OSError as error:
        raise StrooplabError(
            f"{folder}: cannot be written to ({error.strerror}). Choose another folder with --out."
        ) from None
    return lock


def record_bytes(record: Mapping[str, Any]) -> bytes:
    return (json.dumps(record, indent=2, ensure_ascii=False) + "\n").encode()


def write_record(path: Path, record: Mapping[str, Any], durable: bool = True) -> None:
    write_file(path, record_bytes(record), durable)


def write_file(path: Path, content: bytes, durable: bool = True) -> None:
    """Replace a file in one step, so that a crash leaves the old one or the new."""
    fresh = path.with_name(path.name + UNFINISHED_SUFFIX)
    try:
        with fresh.open("wb") as file:
            file.write(content)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        replace_file(fresh, path)
    except OSError:
        with suppress(OSError):
            fresh.unlink()
        raise
    if durable:
        sync_folder(path.parent)


def replace_file(fresh: Path, path: Path) -> None:
    # On Windows a virus scanner or a sync client can hold the file for a moment.
    for _ in range(20):
        with suppress(PermissionError):
            fresh.replace(path)
            return
        time.sleep(0.05)
    fresh.replace(path)


def read_rows(path: Path, table: Table) -> list[Row]:
    """The whole rows of one of our own files. A half-written last row is not among them."""
    if not path.exists():
        return []
    raw = path.read_bytes()
    rows: list[Row] = []
    try:
        lines = csv.reader(io.StringIO(raw[: raw.rfind(b"\n") + 1].decode(), newline=""))
        if tuple(next(lines, table.names)) != table.names:
            raise ValueError("another header")
        for cells in lines:
            rows.append(table.parse(cells))
    except (ValueError, csv.Error):
        raise StrooplabError(
            f"{path}, line {len(rows) + 2 if rows else 1}: not as strooplab wrote it. If a "
            "spreadsheet saved the file, restore the original from a backup."
        ) from None
    return rows


def read_trials(folder: Path, record: Mapping[str, Any]) -> list[Row]:
    """The trials of the session that has this session file."""
    table = trials_table(record)
    stem = file_stem(record["participant"], record["session"])
    return read_rows(folder / (stem + table.suffix), table)


def sync_folder(folder: Path) -> None:
    """Make a new name last through a power cut. Windows has no such call, nor do some shares."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
