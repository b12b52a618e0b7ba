"""The sessions in a study's folder, and removing someone who withdraws."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from ...experiment.logformat.table import file_stem
from ...experiment.records import housekeeping
from ...experiment.records.checking import check_session
from ...experiment.records.disk import is_running
from ...experiment.records.duplicates import find_duplicates
from ...experiment.records.online_results import unpacked
from ...experiment.records.study import SESSION_SUFFIX, Study, checked_id, read_record
from ...experiment.records.summary import summarise
from ...stimuli.errors import StrooplabError


class Status(NamedTuple):
    sessions: list[dict[str, Any]]
    warnings: list[str]
    next_id: str  # empty for an online study, whose ids come from elsewhere
    inner_studies: list[Path]  # looked for only where the folder itself has no sessions
    next_pilot_id: str


def study_status(folder: Path, arms: bool = False, quality: bool = True) -> Status:
    """Arms are left out unless asked for, so that the experimenter stays blind.

    Without `quality` no log is read, and `session_status` gives it for one session at a time.
    Online results always have it.
    """
    study = Study(folder)

    def listed(study: Study, quality: bool) -> list[dict[str, Any]]:
        return [
            _facts(record)
            | (_quality(study.folder, record) if quality else {})
            | ({"arm": record.get("arm")} if arms else {})
            for record in study.records
        ]

    with unpacked([folder], study) as online:
        sessions = listed(study, quality) + listed(Study(online.folder), True)
    sessions.sort(key=lambda session: (session["participant"], session["session"]))
    inner = [] if sessions else {path.parent for path in folder.glob(f"*/*{SESSION_SUFFIX}")}
    warnings = online.notes + study.problems + find_duplicates(study)
    next_id = "" if online.paths and not study.records else study.next_id()
    return Status(sessions, warnings, next_id, sorted(inner), study.next_id(pilot=True))


def session_status(folder: Path, participant: str, session: int) -> dict[str, Any]:
    path = folder / (file_stem(checked_id(participant), session) + SESSION_SUFFIX)
    if not path.is_file():
        raise StrooplabError(f"{folder}: there is no session {session} of {participant}.")
    record = read_record(path)
    return _facts(record) | _quality(folder, record)


def _facts(record: dict[str, Any]) -> dict[str, Any]:
    keys = ["participant", "session", "source", "pilot", "group", "protocol_hash", "started"]
    keys += ["completed", "stopped", "steps_done", "steps"]
    session = {key: record.get(key) for key in keys} | {"protocol": record["protocol"].get("name")}
    return session | {"notes": [str(note["text"]) for note in record.get("notes", ())]}


def _quality(folder: Path, record: dict[str, Any]) -> dict[str, Any]:
    found = {"missing": check_session(folder, record)}
    try:
        return found | asdict(summarise(folder, record))
    except StrooplabError as error:
        return found | {"cards": None, "accuracy": None, "faults": [str(error)], "remarks": []}


def is_open(folder: Path, session: dict[str, Any]) -> bool:
    """Whether it is being run now, here or at a station that shares the folder."""
    # Nothing can be running in a folder that takes no lock.
    with suppress(StrooplabError):
        unended = not session["completed"] and not session["stopped"]
        return unended and is_running(folder, session["participant"], session["session"])
    return False


def kind_of(session: dict[str, Any]) -> str:
    marks = [session["source"]] * (session["source"] != "lab") + ["pilot"] * bool(session["pilot"])
    return str(session["protocol"]) + (f" ({', '.join(marks)})" if marks else "")


def totals(sessions: list[dict[str, Any]]) -> Iterator[list[str]]:
    """For each kind of session, a sentence that counts them, and then some on their balance."""
    for label in dict.fromkeys(map(kind_of, sessions)):
        own = [session for session in sessions if kind_of(session) == label]
        groups = {session["participant"]: session["group"] for session in own}
        complete = sum(bool(s["completed"]) and not s.get("missing") for s in own)
        lines = [
            f"{label}: participants {len(groups)}, sessions complete {complete} of {len(own)}."
        ]
        if filled := sorted(Counter(filter(None, groups.values())).items()):
            lines.append("In each group: " + ", ".join(f"{n} in {group}" for group, n in filled))
        arms = Counter({session["participant"]: session.get("arm") for session in own}.values())
        if any(arms):
            lines.append("In each arm: " + ", ".join(f"{n} in {arm}" for arm, n in arms.items()))
        if (versions := len({session["protocol_hash"] for session in own})) > 1:
            lines.append(f"The protocol changed during the study: there are {versions} versions.")
        yield lines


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
