"""Finished runs on disk. A run is in the class's folder whole, or not at all."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..demo.results import percent_right
from ..logformat.table import Row, file_stem
from ..logformat.trials import TRIALS
from ..records.disk import read_trials, write_record
from ..records.enrolment import design_details
from ..records.log import SessionLog
from ..records.study import SESSION_SUFFIX, Study, read_record
from .dealing import Deal

_INCOMING = ".incoming"


@dataclass
class SavedRun:
    """`rows` are read back from the file, so the projector counts what `analyze` will find."""

    path: Path
    record: dict[str, Any]
    rows: list[Row]

    @classmethod
    def read(cls, path: Path) -> "SavedRun":
        record = read_record(path)
        return cls(path, record, read_trials(path.parent, record))

    @property
    def participant(self) -> str:
        return str(self.record["participant"])

    @property
    def dropped(self) -> bool:
        return bool(self.record.get("dropped"))

    @cached_property
    def percent_right(self) -> int:
        return percent_right(self.rows)

    def drop(self, dropped: bool) -> None:
        record = self.record | {"dropped": dropped}
        write_record(self.path, record)
        self.record = record


def save_run(
    folder: Path, participant: str, session: int, deal: Deal, rows: list[Row], **details: Any
) -> SavedRun:
    """Write the log out of the analysis's sight, then move it in."""
    protocol, stem = deal.protocol, file_stem(participant, session)
    staging = folder / _INCOMING / stem
    _settle(staging, folder)
    if not (folder / (stem + SESSION_SUFFIX)).exists():
        with SessionLog.create(
            Study(staging),
            participant,
            session,
            source="classroom",
            durable=False,
            keyboard_backend="browser",
            dropped=False,
            **design_details(protocol, deal.group, deal.seed),
            **details,
        ) as log:
            for row in rows:
                log.write(log.trials, row)
            # One wait for the disk is enough: until it is over, the student's page has the run.
            log.durable = True
            log.complete()
        _settle(staging, folder)
    return SavedRun.read(folder / (stem + SESSION_SUFFIX))


def load_runs(folder: Path) -> list[SavedRun]:
    """The runs in a class's folder, after clearing up any that a crash cut off."""
    for staging in (folder / _INCOMING).glob("sub-*"):
        _settle(staging, folder)
    runs = (SavedRun.read(path) for path in sorted(folder.glob(f"sub-*{SESSION_SUFFIX}")))
    return [run for run in runs if run.rows and run.record["source"] == "classroom"]


def _settle(staging: Path, folder: Path) -> None:
    """Move a complete log in. An incomplete one was never confirmed, and will be sent again."""
    path = staging / (staging.name + SESSION_SUFFIX)
    if _is_complete(path):
        for file in (_trials_beside(path), path):
            if file.exists() and not (folder / file.name).exists():
                file.rename(folder / file.name)
    shutil.rmtree(staging, ignore_errors=True)


def _is_complete(path: Path) -> bool:
    # Read as bytes: after a power cut an unfinished session file need not be JSON at all.
    return path.exists() and b'"completed": true' in path.read_bytes()


def _trials_beside(path: Path) -> Path:
    return path.with_name(path.name.removesuffix(SESSION_SUFFIX) + TRIALS.suffix)
