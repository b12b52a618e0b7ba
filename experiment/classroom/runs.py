"""Finished runs on disk. A run is in the class's folder whole, or not at all."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from ...stimuli.errors import StrooplabError
from ..logformat.browser import Played
from ..logformat.planning import PUZZLES
from ..logformat.table import FORMAT_VERSION, SESSION_COLUMNS, Row, Table, file_stem
from ..logformat.trials import trials_table
from ..records.disk import read_rows, sync_folder, write_record
from ..records.study import SESSION_SUFFIX, read_record

_INCOMING = ".incoming"
_SYNCS_AT_ONCE = 16


@dataclass
class SavedRun:
    """`rows` are those of `table`. With `unread`, the log is no longer as strooplab wrote it."""

    path: Path
    record: dict[str, Any]
    rows: list[Row]
    unread: bool = False

    @classmethod
    def read(cls, path: Path) -> "SavedRun":
        run = cls(path, read_record(path), [])
        try:
            run.rows = read_rows(run.log, run.table)
        except StrooplabError:
            run.unread = True
        run.unread |= len(run.rows) < (run.record.get("rows") or {}).get(run.table.name, 0)
        return run

    @cached_property
    def table(self) -> Table:
        """The trials, or the puzzles of a protocol that has no trials."""
        counts = self.record.get("rows") or {}
        only_puzzles = counts.get(PUZZLES.name) and not counts.get("trials")
        return PUZZLES if only_puzzles else trials_table(self.record)

    @property
    def log(self) -> Path:
        return self.path.with_name(self.path.name.removesuffix(SESSION_SUFFIX) + self.table.suffix)

    @property
    def participant(self) -> str:
        return str(self.record["participant"])

    @property
    def dropped(self) -> bool:
        return bool(self.record.get("dropped"))

    @cached_property
    def percent_right(self) -> int | None:
        column = "solved" if self.table is PUZZLES else "correct"
        right = [bool(row[column]) for row in self.rows if row["phase"] == "test"]
        return round(100 * fmean(right)) if right else None

    def drop(self, dropped: bool) -> None:
        record = self.record | {"dropped": dropped}
        write_record(self.path, record)
        self.record = record


@dataclass(eq=False)
class NewRun:
    """A run that has been scored. `files` has the session file last."""

    run: SavedRun
    files: dict[str, bytes]

    @classmethod
    def of(
        cls, played: Played, folder: Path, participant: str, session: int, **details: Any
    ) -> "NewRun":
        files = played.files(participant, session, "classroom", dropped=False, **details)
        who = {"participant": participant, "session": session, "source": "classroom"}
        record = {"format_version": FORMAT_VERSION, **who, "pilot": False, **played.record}
        record |= {"dropped": False, **details}
        run = SavedRun(folder / (file_stem(participant, session) + SESSION_SUFFIX), record, [])
        cells = {column.name: record[column.name] for column in SESSION_COLUMNS}
        cells["protocol"] = record["protocol"]["name"]
        run.rows = [cells | row for row in played.rows.get(run.table, [])]
        return cls(run, files)


def save_runs(folder: Path, files: Sequence[Mapping[str, bytes]]) -> None:
    """Write logs out of the analysis's sight, wait for the disk, and move them in.

    The session files go last, and only a run that has one is confirmed. Runs that arrive together
    share their waits for the disk.
    """
    (staging := folder / _INCOMING).mkdir(exist_ok=True)
    contents = {name: content for run in files for name, content in run.items()}
    try:
        with ThreadPoolExecutor(_SYNCS_AT_ONCE) as pool:
            list(pool.map(_write, (staging / name for name in contents), contents.values()))
    except OSError:
        for name in contents:
            (staging / name).unlink(missing_ok=True)
        raise
    for name in sorted(contents, key=lambda name: name.endswith(SESSION_SUFFIX)):
        if not (folder / name).exists():
            (staging / name).rename(folder / name)
    sync_folder(folder)


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def load_runs(folder: Path) -> list[SavedRun]:
    """The runs in a class's folder, after finishing any move that a crash cut off."""
    # An earlier release gave each run a folder here.
    for record in list((folder / _INCOMING).rglob(f"sub-*{SESSION_SUFFIX}")):
        logs = f"{record.name.removesuffix(SESSION_SUFFIX)}_*.csv"
        # Once one log has been moved, all of that run's files are whole.
        if any(folder.glob(logs)):
            for path in (*record.parent.glob(logs), record):
                if not (folder / path.name).exists():
                    path.rename(folder / path.name)
    runs = (SavedRun.read(path) for path in sorted(folder.glob(f"sub-*{SESSION_SUFFIX}")))
    return [run for run in runs if run.record["source"] == "classroom" and _has_its_log(run)]


def _has_its_log(run: SavedRun) -> bool:
    return run.log.exists() or not any((run.record.get("rows") or {}).values())
