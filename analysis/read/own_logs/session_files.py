"""Our own session files, as written or as an export keeps them."""

import json
from pathlib import Path
from typing import Any

from ....experiment.logformat.table import FORMAT_VERSION
from ....stimuli.textfile import decode
from ..findings import Findings, NotData, listed, shown
from ..options import ReadOptions
from .tables import newer_format

Record = dict[str, Any]
Who = tuple[str, ...]  # source, protocol, participant and session

_EXPORTED = "StrooplabSession"


def session_record(path: Path, raw: bytes) -> Record | None:
    """The session that a file describes, or None if this is some other file."""
    name = path.name.lower()
    exported = name.endswith(".json") and f'"{_EXPORTED}"'.encode() in raw
    if not (exported or name.endswith("_session.json")):
        return None
    try:
        record = json.loads(raw if raw.isascii() else decode(raw)[0])
    except (ValueError, RecursionError):
        if name.startswith("sub-"):
            raise NotData("a damaged session file. Its trials do not depend on it") from None
        return None
    if exported and isinstance(record, dict):
        record = record.get(_EXPORTED)
    if not isinstance(record, dict) or "format_version" not in record:
        return None
    if isinstance(record["format_version"], int) and record["format_version"] > FORMAT_VERSION:
        raise newer_format(str(path), record["format_version"])
    return record | {"@folder": path.absolute().parent.name}


def sessions_of(
    analysed: set[Who],
    logged: set[Who],
    records: list[Record],
    options: ReadOptions,
    found: Findings,
) -> list[Record]:
    """The records of the sessions that are analysed, each once."""
    sessions: dict[Who, Record] = {}
    studies = {who[:2] for who in analysed}
    empty = []
    for record in records:
        folder = record.pop("@folder")
        protocol = record.get("protocol")
        name = protocol.get("name") if isinstance(protocol, dict) else protocol
        who = tuple(
            map(str, (record.get("source"), name, record.get("participant"), record.get("session")))
        )
        if who[:2] in studies and who not in logged and not record.get("pilot"):
            empty.append(f"{shown(who[2])} (session {who[3]})")
        if "@folder" in options.participant_column:
            record["participant"] = f"{folder}_{who[2]}"
            who = (*who[:2], record["participant"], who[3])
        if who in analysed:
            sessions.setdefault(who, record)
    if empty:
        found.notes.append(
            f"There is a session file but no rows for {listed(dict.fromkeys(empty))}."
        )
    return list(sessions.values())
