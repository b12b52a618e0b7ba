"""What the name of a log file says, also after it was copied or renamed."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

_NAME = re.compile(
    r"(.*?)sub-(.+)_ses-(\d+)_(trials|puzzles|moves|stroopd|skipbo|session)(.*?)(\.[a-z][\w.~]*)",
    re.IGNORECASE,
)


class LogName(NamedTuple):
    participant: str
    session: int
    table: str  # or "session", for the session file
    copy: str  # what was added to the name, such as "Copy of" or "(2)"


def parse_name(name: str) -> LogName | None:
    """None for the name of any other file."""
    if not (match := _NAME.fullmatch(unicodedata.normalize("NFC", name))):
        return None
    before, participant, session, table, after, _ = match.groups()
    return LogName(participant, int(session), table.lower(), (before + after).strip())


def with_id(name: str, participant: str) -> str:
    """The name of a log file, with another id in it."""
    match = _NAME.fullmatch(name := unicodedata.normalize("NFC", name))
    return name[: match.start(2)] + participant + name[match.end(2) :] if match else name


def session_mark(record: Mapping[str, Any]) -> str:
    """The same for every copy of a session, however far it got and whatever its id is now."""
    start = record.get("started") or record["participant"]
    facts = f"{start} {record.get('seed')} {record.get('group')}".encode(errors="replace")
    return f"{record['session']}:{hashlib.sha256(facts).hexdigest()[:20]}"


def loosely(participant: str) -> str:
    """What is left of an id without its case, its punctuation and its leading zeros."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"[\W_]", "", participant.casefold()))
