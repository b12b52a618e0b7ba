"""BIDS: a behavioural data set, with an events file for each table of each session."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from .contents import Contents
from .events import EVENTS, by_scan
from .files import guarded, write_json, write_readme, write_table
from .people import Session
from .session_files import SIDECAR_KEY, part
from .variables import Variable

BIDS_VERSION = "1.10.0"
MISSING = "n/a"
OLDEST = 89  # BIDS caps ages here, since few people are older

_FORMATS = {"text": "string", "integer": "integer", "boolean": "integer", "number": "number"}
_LAYOUT = (
    "Each session has one events file for each kind of row, under its own task label. onset, "
    "duration and response_time are in seconds; the columns after them are the log's own, in "
    "milliseconds where the name ends in _ms. The task-*_events.json files describe every column. "
    "The sidecar beside each events file holds the session's settings.",
    "A subject label can hold only letters and digits, so the participant column has the id as it "
    "was given.",
)


def write_bids(contents: Contents, root: Path) -> list[str]:
    """Write the data set, and return what the user should know about it."""
    description = {
        "Name": contents.name,
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "strooplab", "Version": version("strooplab")}],
    }
    authors = {"Authors": contents.authors} if contents.authors else {}
    write_json(root / "dataset_description.json", description | authors)
    write_readme(root / "README", contents.name, [*contents.summary(), *_LAYOUT])
    for (protocol, table), task in contents.tasks.items():
        sheet = contents.tables[table]
        about = {"TaskName": task, "TaskDescription": f"Protocol {protocol}. {sheet.description}"}
        own = (s.tables.get(table, ()) for s in contents.sessions if s.cell("protocol") == protocol)
        names = set().union(*own)
        described = tuple(variable for variable in sheet.variables if variable.name in names)
        columns = _columns(EVENTS[table].variables(described))
        write_json(root / f"task-{task}_events.json", about | columns)
    for session in contents.sessions:
        _write_session(contents, session, root)
    return _write_people(contents, root)


def _write_session(contents: Contents, session: Session, root: Path) -> None:
    subject, visit = f"sub-{contents.subjects[session.participant]}", f"ses-{session.number}"
    folder = root / subject / visit / "beh"
    files = ((table, *run) for table, rows in session.tables.items() for run in by_scan(rows))
    for table, run, cells in files:
        task = contents.tasks[session.cell("protocol"), table]
        stem = f"{subject}_{visit}_task-{task}{run}_events"
        _write_tsv(folder / f"{stem}.tsv", EVENTS[table].cells(cells, session.record))
        if session.record:
            software = {
                "SoftwareName": "strooplab",
                "SoftwareVersion": part(session.record, "versions").get("strooplab", MISSING),
                "OperatingSystem": session.record.get("system", MISSING),
            }
            sidecar = {"StimulusPresentation": software, SIDECAR_KEY: contents.record(session)}
            write_json(folder / f"{stem}.json", sidecar)


def _write_people(contents: Contents, root: Path) -> list[str]:
    participants, sessions = (
        contents.participant_table.cells.copy(),
        contents.session_table.cells.copy(),
    )
    participants.insert(0, "participant_id", [f"sub-{s}" for s in contents.subjects.values()])
    sessions.insert(0, "session_id", "ses-" + sessions["session"])
    capped = [_cap_ages(cells) for cells in (participants, sessions)]
    _write_tsv(root / "participants.tsv", participants)
    write_json(root / "participants.json", _columns(contents.participant_table.variables))
    write_json(root / "sessions.json", _columns(contents.session_table.variables))
    for who, own in sessions.groupby("participant", sort=False):
        subject = f"sub-{contents.subjects[str(who)]}"
        _write_tsv(root / subject / f"{subject}_sessions.tsv", own)
    notes = [f"Ages above {OLDEST} are written as {OLDEST}, as BIDS asks."] * any(capped)
    if renamed := [f"{who} is sub-{s}" for who, s in contents.subjects.items() if who != s]:
        notes.append(
            f"BIDS labels hold only letters and digits, so {', '.join(renamed[:3])}. "
            "participants.tsv lists every label with its id."
        )
    return notes


def _cap_ages(cells: pd.DataFrame) -> bool:
    if "age" not in cells:
        return False
    older = pd.to_numeric(cells["age"], errors="coerce") > OLDEST
    cells.loc[older, "age"] = str(OLDEST)
    return bool(older.any())


def _write_tsv(path: Path, cells: pd.DataFrame) -> None:
    write_table(path, cells, "\t", MISSING)


def _columns(variables: Iterable[Variable]) -> dict[str, Any]:
    return {variable.name: _column(variable) for variable in variables}


def _column(variable: Variable) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "Description": variable.description.replace("Empty ", f"{MISSING} "),
        "Format": _FORMATS[variable.type],
    }
    if variable.unit:
        entry["Units"] = variable.unit
    if variable.type == "boolean":
        entry["Levels"] = {"0": "no", "1": "yes"}
    elif variable.levels and not any('"' in level for level in variable.levels):
        # The validator does not undo the quoting of a cell.
        entry["Levels"] = {guarded(level): level for level in variable.levels}
    return entry
