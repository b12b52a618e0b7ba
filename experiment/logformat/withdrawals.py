"""`.withdrawn`: who has withdrawn from a study, kept as hashes of their ids.

Each line has the hash of the id as `loosely` gives it, the hash of the exact id, and the time.
Release 0.1.0 wrote only the first of these.
"""

import hashlib
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from .names import loosely

WITHDRAWN = ".withdrawn"


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def withdrawal_line(participant: str) -> str:
    now = datetime.now(UTC).isoformat()
    return f"{_hash(loosely(participant))} {_hash(participant.casefold())} {now}\n"


class Withdrawals:
    def __init__(self, raw: bytes = b"", changed: float | None = None) -> None:
        """`changed` is when the file was last changed, which stands in where a line has no time."""
        latest = datetime.fromtimestamp(changed, UTC) if changed else datetime.now(UTC)
        self._lines: dict[str, list[tuple[str | None, datetime]]] = {}
        for line in raw.decode("utf-8-sig", "replace").splitlines():
            loose, exact, time, *_ = *line.split(), None, None, None
            self._lines.setdefault(loose or "", []).append((exact, _moment(time) or latest))

    @classmethod
    def of(cls, folder: Path) -> "Withdrawals":
        path = folder / WITHDRAWN
        return cls(path.read_bytes(), path.stat().st_mtime) if path.is_file() else cls()

    def has_lookalike(self, participant: str) -> bool:
        return _hash(loosely(participant)) in self._lines

    def covers(self, participant: str, started: object = None) -> bool:
        """Whether a session is that of someone who withdrew.

        One that `started` after the withdrawal is of a new person, who was given the same id.
        """
        start = _moment(started)
        return any(
            exact in (None, _hash(participant.casefold())) and not (start and start > time)
            for exact, time in self._lines.get(_hash(loosely(participant)), ())
        )


def _moment(text: object) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(str(text)).astimezone()
    return None


def turned_up(place: object, participant: str) -> str:
    """What to say of a file that `covers` applies to."""
    return (
        f"{place}: left out, because participant {participant} withdrew. Delete it. If it is of "
        "someone else, move it out of this study's folder."
    )
