"""One class: who has joined, which rounds are open, and the finished runs."""

import hashlib
import json
import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from ...stimuli.errors import StrooplabError
from ..browser.limits import playable
from ..demo.rounds import INK, ROUNDS, Round, round_protocols
from ..design.counterbalance import Group, groups_of, seeded
from ..design.protocol import Protocol
from ..logformat.browser import Played
from ..logformat.codebook import write_codebook
from ..records.log import timestamp
from ..running.seat import Seat
from .dealing import Deal
from .own_protocol import own_round
from .runs import NewRun, SavedRun, load_runs, save_runs

JOURNAL = ".class"
MAX_STUDENTS = 2000
_VERSION = 2


@dataclass
class Student:
    number: int
    participant: str
    prediction: str | None = None


class Lesson:
    """Every change is on disk before it is made here, so a restart finds the class as it was.

    Runs are ordinary logs. The rest is a journal, one event to a line. Call the methods that
    write from one thread at a time.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.students: dict[str, Student] = {}  # by the hash of the student's token
        self.shown: set[str] = set()
        self.locked = False
        self._deals: dict[tuple[int, Round], Deal] = {}
        try:
            first, *events = map(json.loads, self._whole_lines())
            self._version: int = first["version"]
            if self._version not in range(1, _VERSION + 1):
                raise ValueError("another version")
            self.code: str = first["code"]
            self.language: str = first["language"]
            self.started = datetime.fromisoformat(first["started"])
            self._seed: int = first["seed"]
            self.own: dict[str, Any] | None = first.get("protocol")
            self.rounds = [own_round(self.own) if self.own else INK]
            self.possible = {self.rounds[0].name: self.rounds[0]} if self.own else ROUNDS
            for event in events:
                self._apply(event)
        except (ValueError, KeyError, TypeError):
            raise StrooplabError(
                f"{folder / JOURNAL}: damaged, or written by a newer strooplab."
            ) from None

    @classmethod
    def create(cls, parent: Path, language: str, own: dict[str, Any] | None = None) -> "Lesson":
        # The code keeps ids apart when classes are pooled. With no vowels it spells nothing.
        code = "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(4))
        folder = parent / f"{datetime.now():%Y-%m-%d_%H%M%S}_{code}"
        folder.mkdir()
        first = {"version": _VERSION, "code": code, "language": language, "started": timestamp()}
        _append(folder / JOURNAL, first | {"seed": secrets.randbits(31), "protocol": own})
        write_codebook(folder)
        return cls(folder)

    @cached_property
    def protocols(self) -> dict[Round, Protocol]:
        if not self.own:
            return round_protocols("classroom", self.language)
        protocol = playable(self.own["file"], self.language or None)
        if protocol.fingerprint() != self.own["hash"]:
            raise StrooplabError(f"{self.own['file']}: changed since the class in {self.folder}.")
        return {self.rounds[0]: protocol}

    @property
    def plays(self) -> str:
        """The same for two classes that one server's pages can show."""
        return str(self.own["hash"]) if self.own else self.language

    @cached_property
    def runs(self) -> dict[Round, dict[str, SavedRun]]:
        found = load_runs(self.folder)
        return {
            each: {run.participant: run for run in found if run.record["session"] == each.session}
            for each in self.possible.values()
        }

    def loaded(self) -> "Lesson":
        """Read the runs and the language now, so that damage shows before any request."""
        _ = self.runs, self.protocols
        return self

    def kept(self, played: Round) -> list[SavedRun]:
        return [run for run in list(self.runs[played].values()) if not run.dropped]

    def student(self, token: str) -> Student | None:
        return self.students.get(_hashed(token))

    def next_round(self, student: Student) -> Round | None:
        return next((r for r in self.rounds if student.participant not in self.runs[r]), None)

    def seat(self, number: int, played: Round) -> Seat:
        return Seat(self.protocols[played], *self._place(number, played))

    def deal(self, number: int, played: Round) -> Deal:
        if (number, played) not in self._deals:
            place = self._place(number, played)
            self._deals[number, played] = Deal(self.protocols[played], *place, self._version)
        return self._deals[number, played]

    def _place(self, number: int, played: Round) -> tuple[Group, int]:
        """Students take the groups in turn, and the arms change fastest."""
        groups = sorted(groups_of(self.protocols[played]), key=lambda group: group.number)
        seed = seeded(self._seed, number, played.name).getrandbits(31)
        return groups[(number - 1) % len(groups)], seed

    def join(self, token: str) -> Student | None:
        """The same token is the same student. None if the class is locked or full."""
        if not (self.student(token) or self.locked or len(self.students) >= MAX_STUDENTS):
            self._note(event="join", student=_hashed(token))
        return self.student(token)

    def predict(self, token: str, prediction: str) -> None:
        student, first = self.student(token), self.rounds[0]
        if student and not student.prediction and student.participant not in self.runs[first]:
            self._note(event="predict", student=_hashed(token), prediction=prediction)

    def new_run(self, student: Student, played: Round, scored: Played) -> NewRun:
        details = {"round": played.name, "prediction": student.prediction}
        return NewRun.of(scored, self.folder, student.participant, played.session, **details)

    def finish(self, arrived: Sequence[NewRun]) -> None:
        """Save runs. The first to arrive stands, and a repeat changes nothing."""
        fresh: dict[tuple[Round, str], NewRun] = {}
        for new in arrived:
            played, participant = self.possible[new.run.record["round"]], new.run.participant
            if participant not in self.runs[played]:
                fresh.setdefault((played, participant), new)
        save_runs(self.folder, [new.files for new in fresh.values()])
        for (played, participant), new in fresh.items():
            self.runs[played][participant] = new.run

    def drop(self, participant: str, played: Round, dropped: bool) -> None:
        self.runs[played][participant].drop(dropped)

    def start(self, played: Round) -> None:
        if played not in self.rounds:
            self._note(event="start", round=played.name)

    def show(self, played: Round, shown: bool) -> None:
        self._note(event="show" if shown else "hide", round=played.name)

    def lock(self, locked: bool) -> None:
        self._note(event="lock", locked=locked)

    def _note(self, **event: Any) -> None:
        _append(self.folder / JOURNAL, event)
        self._apply(event)

    def _apply(self, event: dict[str, Any]) -> None:
        match event["event"]:
            case "join":
                number = len(self.students) + 1
                self.students[event["student"]] = Student(number, f"{self.code}-{number:02}")
            case "predict":
                self.students[event["student"]].prediction = event["prediction"]
            case "start":
                self.rounds.append(ROUNDS[event["round"]])
            case "show":
                self.shown.add(event["round"])
            case "hide":
                self.shown.discard(event["round"])
            case "lock":
                self.locked = event["locked"]

    def _whole_lines(self) -> list[bytes]:
        """The journal, after cutting off a last line that a crash left half written."""
        path = self.folder / JOURNAL
        *lines, rest = (raw := path.read_bytes()).split(b"\n")
        if rest:
            os.truncate(path, len(raw) - len(rest))
        return lines


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _append(path: Path, event: dict[str, Any]) -> None:
    size = path.stat().st_size if path.exists() else 0
    try:
        with path.open("ab") as file:
            file.write(json.dumps(event).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        if path.exists():
            os.truncate(path, size)
        raise
