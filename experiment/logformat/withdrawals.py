"""`.withdrawn`: who has withdrawn from a study, kept as hashes of their ids.

Each line has the hash of the id as `loosely` gives it, the hash of the exact id, the time, and the
`session_mark` of each deleted session. Release 0.1.0 wrote only the first of these.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from .names import loosely

WITHDRAWN = ".withdrawn"
_UNKNOWN = "-"


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class Withdrawal(NamedTuple):
    loose: str
    exact: str
    time: datetime
    sessions: tuple[str, ...]

    @classmethod
    def now(cls, participant: str, sessions: Iterable[str]) -> "Withdrawal":
        hashes = _hash(loosely(participant)), _hash(participant.casefold())
        return cls(*hashes, datetime.now(UTC), tuple(sessions))

    def line(self) -> str:
        return " ".join((self.loose, self.exact, self.time.isoformat(), *self.sessions)) + "\n"


class Withdrawals:
    def __init__(self, raw: bytes = b"", changed: float | None = None) -> None:
        """`changed` is when the file was last changed, which stands in where a line has no time."""
        latest = datetime.fromtimestamp(changed, UTC) if changed else datetime.now(UTC)
        self._lines: dict[str, list[Withdrawal]] = {}
        for words in filter(None, map(str.split, raw.decode("utf-8-sig", "replace").splitlines())):
            loose, exact, time, *_ = *words, _UNKNOWN, _UNKNOWN
            self.add(Withdrawal(loose, exact, _moment(time) or latest, tuple(words[3:])))

    @classmethod
    def of(cls, folder: Path) -> "Withdrawals":
        path = folder / WITHDRAWN
        return cls(path.read_bytes(), path.stat().st_mtime) if path.is_file() else cls()

    def add(self, withdrawal: Withdrawal) -> None:
        if withdrawal not in (same_id := self._lines.setdefault(withdrawal.loose, [])):
            same_id.append(withdrawal)

    def all(self) -> list[Withdrawal]:
        return [line for lines in self._lines.values() for line in lines]

    def to_bytes(self) -> bytes:
        return "".join(line.line() for line in self.all()).encode()

    def has_lookalike(self, participant: str) -> bool:
        return _hash(loosely(participant)) in self._lines

    def covers(self, participant: str, started: object = None) -> list[Withdrawal]:
        """The withdrawals that a session falls under, if it is that of someone who withdrew.

        One that `started` after the withdrawal is of a new person, who was given the same id.
        """
        start = _moment(started)
        return [
            line
            for line in self._lines.get(_hash(loosely(participant)), ())
            if line.exact in (_UNKNOWN, _hash(participant.casefold()))
            and not (start and start > line.time)
        ]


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
