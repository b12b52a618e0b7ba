"""A study: the folder that holds its sessions, and the participant ids in it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from ...stimuli.errors import StrooplabError
from ...stimuli.textfile import read_json, read_small_file
from ..design.shares import Share
from ..logformat.checker import check_name, no_session_file
from ..logformat.names import loosely, parse_name
from ..logformat.table import file_stem
from ..logformat.trials import trials_table
from ..logformat.withdrawals import Withdrawals, turned_up

MAX_ID_LENGTH = 64
SESSION_SUFFIX = "_session.json"
STATION = ".station"  # the folder's share of the places, such as 2/3
RENAMING = ".renaming"  # the old and the new id, while files are being renamed

# What the keys of a session file must be. The first four must also be there.
_NEEDED = {"participant": str, "session": int, "source": str, "protocol": dict}
_OPTIONAL = {"steps": int, "steps_done": int, "group": int, "colour_check": dict, "rows": dict}
_DESIGN = ("columns", "contrasts")
# The lists in a session file, and what each entry must have.
_ENTRIES = {
    "notes": {"text"},
    "gaps": {"reason"},
    "practice": {"task", "result"},
    "markers_lost": {"device", "trial"},
}


def checked_id(participant: str) -> str:
    """The id, if it is safe in a file name and in a spreadsheet on every system."""
    participant = unicodedata.normalize("NFC", participant.strip())
    if not re.fullmatch(r"[^\W_][\w.-]*", participant) or ".." in participant:
        raise StrooplabError(
            f"{participant!r} cannot be a participant id. Begin with a letter or digit, and use "
            "only letters, digits, hyphens, underscores and single dots, as in 007 or P-12."
        )
    if len(participant.encode()) > MAX_ID_LENGTH:
        raise StrooplabError(
            f"The participant id {participant[:20]}... is too long. Keep to {MAX_ID_LENGTH} "
            "plain letters and digits."
        )
    return participant


@dataclass(frozen=True)
class SessionFile:
    path: Path
    participant: str
    session: int


class Study:
    """The sessions directly in `folder`, as they were when this was made, and any added since."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.reread()

    def reread(self) -> None:
        """Catch up with what other stations have done in the folder."""
        folder = self.folder
        self.files: list[SessionFile] = []
        self.records: list[dict[str, Any]] = []  # the session files' contents, oldest first
        self.problems: list[str] = []  # a sentence for each file that is damaged or out of place
        self.misnamed: dict[tuple[str, str], str] = {}  # such a sentence, by the two ids at odds
        self.withdrawn: list[dict[str, Any]] = []  # the records that are left out for that reason
        self.withdrawals = Withdrawals.of(folder)
        self.renaming = tuple(_text(folder / RENAMING).split())
        if len(self.renaming) == 2:
            old, new = self.renaming
            self.misnamed[old, new] = (
                f"{folder}: a rename was cut short. Finish it with `strooplab rename {old} {new}`."
            )
            self.problems += self.misnamed.values()
        copies = []
        for path in sorted(folder.iterdir(), key=str) if folder.is_dir() else ():
            if (name := parse_name(path.name)) and not path.name.startswith((".", "~$")):
                self.files.append(file := SessionFile(path, name.participant, name.session))
                if name.copy:
                    copies.append(file)
                elif path.name.endswith(SESSION_SUFFIX):
                    self._read(file)
        self.records.sort(key=lambda record: str(record.get("started")))
        self._name_strays(set(copies))

    def _read(self, file: SessionFile) -> None:
        try:
            record = read_record(file.path)
        except StrooplabError as error:
            # Another station takes its file away again if its session never begins.
            self.problems += [str(error)] * file.path.exists()
            return
        if problem := check_name(file.path, record["participant"], record["session"]):
            self.misnamed.setdefault((record["participant"], file.participant), problem)
            self.problems.append(problem)
        elif self.is_withdrawn(record):
            self.withdrawn.append(record)
        else:
            last = self.records[-1] if self.records else {}
            # One copy of these serves a thousand sessions, which makes listing them much quicker.
            alike = (key for key in _DESIGN if key in last and last[key] == record.get(key))
            record |= {key: last[key] for key in alike}
            self.records.append(record)
            if any("time" not in note for note in record.get("notes", ())):
                self.problems.append(
                    f'{file.path}: "notes" was edited by hand. Add notes with `strooplab note`.'
                )

    def _name_strays(self, copies: set[SessionFile]) -> None:
        described = {file_stem(r["participant"], r["session"]).casefold() for r in self.records}
        for file in self.files:
            has_record = file_stem(file.participant, file.session).casefold() in described
            if (file in copies or not has_record) and self.withdrawals.covers(file.participant):
                self.problems.append(turned_up(file.path, file.participant))
            elif file in copies:
                self.problems.append(
                    f"{file.path} is not listed. If it is a copy, delete it. If it is from another "
                    "station, move it to a folder of its own, give it its old name, and use "
                    "`strooplab merge`."
                )
            elif file.path.suffix == ".csv" and not (
                has_record or any(file.participant in ids for ids in self.misnamed)
            ):
                self.problems.append(no_session_file(file.path))

    def refuse_misnamed(self, participant: str) -> None:
        """Nothing is done to files whose names and contents disagree on whose they are."""
        for ids, problem in self.misnamed.items():
            if participant in ids:
                raise StrooplabError(problem)

    def share(self) -> Share | None:
        """This folder's share of the places, if the study has stations that it cannot see."""
        text = _text(path := self.folder / STATION)
        if text and not Share.parse(text):
            raise StrooplabError(f"{path}: is damaged. Delete it, and give --station again.")
        return Share.parse(text)

    def participants(self) -> list[str]:
        return list(dict.fromkeys(file.participant for file in self.files))

    def files_of(self, participant: str, session: int | None = None) -> list[Path]:
        return [
            file.path
            for file in self.files
            if file.participant == participant and session in (None, file.session)
        ]

    def next_session(self, participant: str) -> int:
        return 1 + max((f.session for f in self.files if f.participant == participant), default=0)

    def lookalikes(self, participant: str) -> list[str]:
        """Other ids that a person might take for this one, such as 7 for 007."""
        loose = loosely(participant)
        return [p for p in self.participants() if p != participant and loosely(p) == loose]

    def next_id(self, pilot: bool = False) -> str:
        return next(self.free_ids(pilot))

    def free_ids(self, pilot: bool = False) -> Iterator[str]:
        """The next free ids in the style of the latest one. A station's have its prefix."""
        own = share.id_prefix if (share := self.share()) else ""
        ids = [
            record["participant"]
            for record in self.records
            if bool(record.get("pilot")) == pilot
            and record["source"] != "simulated"
            and record["participant"].startswith(own)
        ]
        matches = (re.fullmatch(r"(.*?)([0-9]+)", participant) for participant in reversed(ids))
        first = (f"{own}pilot", "00") if pilot else (own, "000")
        prefix, digits = next((match.groups() for match in matches if match), first)
        taken = set(map(loosely, self.participants()))
        candidates = (f"{prefix}{number:0{len(digits)}}" for number in count(int(digits) + 1))
        return (c for c in candidates if loosely(c) not in taken and not self.withdrew(c))

    def withdrew(self, participant: str) -> bool:
        """Whether this id, or one like it, was that of someone who withdrew."""
        return self.withdrawals.has_lookalike(participant)

    def is_withdrawn(self, record: dict[str, Any]) -> bool:
        return bool(self.withdrawals.covers(record["participant"], record.get("started")))


def _text(path: Path) -> str:
    return path.read_bytes().decode("utf-8-sig", "replace").strip() if path.is_file() else ""


def read_record(path: Path) -> dict[str, Any]:
    """A session file's contents, checked as far as the program relies on them."""
    try:  # Several times faster, which tells in a study of hundreds.
        record = from_json(read_small_file(path))
    except ValueError:
        record = read_json(path)
    record = record if isinstance(record, dict) else {}
    if isinstance(notes := record.get("notes"), list):  # People type notes in as plain text.
        record["notes"] = [{"text": note} if isinstance(note, str) else note for note in notes]
    kinds = _NEEDED | {key: kind for key, kind in _OPTIONAL.items() if key in record}
    changed = [key for key, kind in kinds.items() if not isinstance(record.get(key), kind)]
    for key, fields in _ENTRIES.items():
        entries = record.get(key, [])
        if not isinstance(entries, list) or not all(
            isinstance(entry, dict) and fields <= entry.keys() for entry in entries
        ):
            changed.append(key)
    try:
        trials_table(record)
    except StrooplabError:
        changed.append("columns")
    if changed:
        raise StrooplabError(
            f'{path}: "{changed[0]}" is missing or has been changed. Restore it from a backup.'
        )
    if isinstance(name := record["protocol"].get("name"), str):
        record["protocol"]["name"] = unicodedata.normalize("NFC", name)
    return record
