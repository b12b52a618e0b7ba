"""Session files, made fit to share."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from ...experiment.logformat.answers import free_texts

Record = Mapping[str, Any]

# The key under which a data file's sidecar holds its session file.
SIDECAR_KEY = "StrooplabSession"

# Listed, so that whatever else a session file comes to hold stays in the lab.
_SHARED = """
    format_version participant session source pilot completed stopped protocol_hash protocol seed
    group key_map steps steps_done language colours words simulation practice colour_check answers
    versions system screen_size fullscreen refresh_hz refresh_jitter_ms renderer photodiode
    keyboard_backend coarse_from_trial key_labels markers round prediction
    contrasts tasks columns arm arm_given section_order plans balanced
""".split()  # noqa: SIM905


def shared(record: Record) -> dict[str, Any]:
    """The record without dates, times, notes, free text or the names of the lab's folders."""
    kept = {key: record[key] for key in _SHARED if key in record}
    kept["protocol"] = _without_folders(part(record, "protocol"))
    if hidden := free_texts(record):
        kept["answers"] = {k: v for k, v in record["answers"].items() if k not in hidden}
    kept["gaps"] = [
        {key: gap[key] for key in ("reason", "step", "game") if key in gap}
        for gap in entries(record, "gaps")
    ]
    return kept


def _without_folders(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_folders(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_folders(item) for item in value]
    if isinstance(value, str) and "\n" not in value and value.lower().endswith((".toml", ".json")):
        path = PureWindowsPath(value)  # knows both kinds of slash
        if path.is_absolute() or PurePosixPath(value).is_absolute():
            return path.name
    return value


def entries(record: Record, key: str) -> list[dict[str, Any]]:
    """The tables in a list of the record."""
    return [item for item in listed(record, key) if isinstance(item, dict)]


def listed(record: Record, key: str) -> list[Any]:
    """A list of the record. People edit these files, so it may be anything."""
    found = record.get(key)
    return found if isinstance(found, list) else [found] * bool(found)


def part(record: Record, key: str) -> Record:
    found = record.get(key)
    return found if isinstance(found, Mapping) else {}


def moment(record: Record, key: str) -> datetime | None:
    try:
        return datetime.fromisoformat(record[key]).astimezone()
    except (KeyError, TypeError, ValueError):
        return None


def declined(record: Record) -> bool:
    """Whether the last answer to any consent step was no."""
    answers = {entry.get("step"): entry.get("agreed") for entry in entries(record, "consent")}
    return False in answers.values()
