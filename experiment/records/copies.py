"""The copies of one session in several folders, and the best that can be made of them."""

import re
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any, NamedTuple

from ...stimuli.errors import StrooplabError
from ..logformat.codebook import TABLES
from ..logformat.table import file_stem
from .disk import record_bytes
from .rewriting import with_new_id
from .study import SESSION_SUFFIX

Record = dict[str, Any]


class Copy(NamedTuple):
    folder: Path
    record: Record

    @property
    def participant(self) -> str:
        return str(self.record["participant"])

    @property
    def session(self) -> int:
        return int(self.record["session"])

    def path(self, suffix: str = SESSION_SUFFIX) -> Path:
        return self.folder / (file_stem(self.participant, self.session) + suffix)

    def paths(self) -> list[Path]:
        """The files that it can have, with the session file last."""
        return [*(self.path(table.suffix) for table in TABLES), self.path()]

    def read(self, suffix: str, participant: str) -> bytes:
        if participant == self.participant:
            return self.path(suffix).read_bytes()
        return with_new_id(self.path(suffix), self.participant, participant)


def best_files(copies: list[Copy], participant: str) -> dict[str, bytes]:
    """The content of each file by its suffix, session file first. The first of equals is taken."""
    files = {SESSION_SUFFIX: _best_record(copies, participant)}
    for suffix in (table.suffix for table in TABLES):
        logs = {
            c.path(suffix): c.read(suffix, participant) for c in copies if c.path(suffix).exists()
        }
        if logs:
            files[suffix] = longest_log(logs)
    return files


def longest_log(logs: dict[Path, bytes]) -> bytes:
    """A log only grows, so each true copy is the start of the longest, but for a half row."""
    plain = {
        path: re.sub(rb"\r\n?", b"\n", raw.removeprefix(BOM_UTF8)) for path, raw in logs.items()
    }
    whole = {path: raw[: raw.rfind(b"\n") + 1] for path, raw in plain.items()}
    longest = max(logs, key=lambda path: (len(whole[path]), len(plain[path])))
    for path, rows in whole.items():
        if not whole[longest].startswith(rows):
            raise diverged(longest, path)
    return logs[longest]


def _best_record(copies: list[Copy], participant: str) -> bytes:
    """That of the copy that got furthest, with the notes of them all."""
    best = max(
        copies, key=lambda copy: (*_progress(copy.record), len(copy.record.get("notes", ())))
    )
    ignored: Record = {"participant": participant, "notes": None}
    notes = list(own := best.record.get("notes", []))
    for copy in copies:
        is_level = _progress(copy.record) == _progress(best.record)
        if is_level and copy.record | ignored != best.record | ignored:
            raise diverged(best.path(), copy.path())
        notes += [note for note in copy.record.get("notes", ()) if note not in notes]
    if notes == own:
        return best.read(SESSION_SUFFIX, participant)
    notes.sort(key=lambda note: str(note.get("time")))
    return record_bytes(best.record | {"participant": participant, "notes": notes})


def _progress(record: Record) -> tuple[int, ...]:
    """Every save of a session file raises this, or changes only its notes."""
    parts = [value for key, value in record.items() if key != "notes"]
    return (
        bool(record.get("completed")),
        record.get("steps_done", 0),
        len(record.get("gaps", ())),
        sum(count for count in record.get("rows", {}).values() if isinstance(count, int)),
        sum(1 + len(part) if isinstance(part, list | dict) else 1 for part in parts),
        bool(record.get("ended")),
    )


def diverged(one: Path, other: Path) -> StrooplabError:
    return StrooplabError(
        f"{one} and {other} differ, and neither continues the other: one was edited or damaged, or "
        "the session was resumed in both places. Move the files of that session out of the folder "
        "that has the wrong ones."
    )
