"""The sessions in a study's folder, and removing someone who withdraws."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from ...experiment.records import housekeeping
from ...experiment.records.checking import check_session
from ...experiment.records.duplicates import find_duplicates
from ...experiment.records.study import SESSION_SUFFIX, Study, checked_id
from ...experiment.records.summary import summarise
from ...stimuli.errors import StrooplabError


class Status(NamedTuple):
    sessions: list[dict[str, Any]]
    warnings: list[str]
    next_id: str
    inner_studies: list[Path]  # looked for only where the folder itself has no sessions


def study_status(folder: Path, arms: bool = False) -> Status:
    """Arms are left out unless asked for, so that the experimenter stays blind."""
    if not folder.is_dir():
        raise StrooplabError(f"{folder}: no such folder. Name the one that holds the logs.")
    study = Study(folder)
    records = sorted(study.records, key=lambda r: (r["participant"], r["session"]))
    sessions = [_session(folder, r) | ({"arm": r.get("arm")} if arms else {}) for r in records]
    inner = [] if sessions else {path.parent for path in folder.glob(f"*/*{SESSION_SUFFIX}")}
    return Status(sessions, study.problems + find_duplicates(study), study.next_id(), sorted(inner))


def _session(folder: Path, record: dict[str, Any]) -> dict[str, Any]:
    keys = ["participant", "session", "source", "pilot", "group", "protocol_hash", "started"]
    keys += ["completed", "stopped", "steps_done", "steps"]
    session = {key: record.get(key) for key in keys} | {"protocol": record["protocol"].get("name")}
    session["notes"] = [str(note["text"]) for note in record.get("notes", ())]
    session["missing"] = check_session(folder, record)
    try:
        return session | asdict(summarise(folder, record))
    except StrooplabError as error:
        return session | {"cards": None, "accuracy": None, "faults": [str(error)], "remarks": []}


def withdraw_participant(
    folder: Path, participant: str, confirm: Callable[[str, list[Path]], None]
) -> tuple[list[Path], list[Path]]:
    """Delete a participant's files, unless `confirm` raises when it is shown the id and the files.

    Return the files, and the inner folders that have the same id and were left alone.
    """
    study, participant = Study(folder), checked_id(participant)
    files = study.files_of(participant)
    # A withdrawal that was cut short after its last file has nothing left to do.
    if files or not study.withdrawals.covers(participant):
        housekeeping.require_participant(study, participant)
        confirm(participant, files)
        housekeeping.withdraw(study, participant)
    inner = sorted({path.parent for path in folder.rglob("sub-*")})
    return files, [other for other in inner if Study(other).files_of(participant)]
