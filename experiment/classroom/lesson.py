"""One class: who has joined, which rounds are open, and the finished runs."""

import hashlib
import json
import os
import secrets
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from ...stimuli.errors import StrooplabError
from ..demo.rounds import INK, ROUNDS, Round, round_protocols
from ..design.counterbalance import groups_of, seeded
from ..design.protocol import Protocol
from ..logformat.codebook import write_codebook
from ..records.log import timestamp
from .answers import Answer, scored
from .dealing import Deal
from .runs import SavedRun, load_runs, save_run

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
        self.rounds = [INK]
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
            for event in events:
                self._apply(event)
        except (ValueError, KeyError, TypeError):
            raise StrooplabError(
                f"{folder / JOURNAL}: damaged, or written by a newer strooplab."
            ) from None

    @classmethod
    def create(cls, parent: Path, language: str) -> "Lesson":
        # The code keeps ids apart when classes are pooled. With no vowels it spells nothing.
        code = "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(4))
        folder = parent / f"{datetime.now():%Y-%m-%d_%H%M%S}_{code}"
        folder.mkdir()
        first = {"version": _VERSION, "code": code, "language": language, "started": timestamp()}
        _append(folder / JOURNAL, first | {"seed": secrets.randbits(31)})
        write_codebook(folder)
        return cls(folder)

    @cached_property
    def protocols(self) -> dict[Round, Protocol]:
        return round_protocols("classroom", self.language)

    @cached_property
    def runs(self) -> dict[Round, dict[str, SavedRun]]:
        found = load_runs(self.folder)
        return {
            each: {run.participant: run for run in found if run.record["session"] == each.session}
            for each in ROUNDS.values()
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

    def deal(self, number: int, played: Round) -> Deal:
        if (number, played) not in self._deals:
            seed = seeded(self._seed, number, played.name).getrandbits(31)
            groups = groups_of(self.protocols[played])
            group = groups[(number - 1) % len(groups)]
            self._deals[number, played] = Deal(self.protocols[played], group, seed, self._version)
        return self._deals[number, played]

    def join(self, token: str) -> Student | None:
        """The same token is the same student. None if the class is locked or full."""
        if not (self.student(token) or self.locked or len(self.students) >= MAX_STUDENTS):
            self._note(event="join", student=_hashed(token))
        return self.student(token)

    def predict(self, token: str, prediction: str) -> None:
        student = self.student(token)
        if student and not student.prediction and student.participant not in self.runs[INK]:
            self._note(event="predict", student=_hashed(token), prediction=prediction)

    def finish(self, student: Student, played: Round, answers: list[Answer]) -> None:
        """Save a run. The first to arrive stands, and a repeat changes nothing."""
        if student.participant not in self.runs[played]:
            deal = self.deal(student.number, played)
            self.runs[played][student.participant] = save_run(
                self.folder,
                student.participant,
                played.session,
                deal,
                scored(deal, answers),
                round=played.name,
                prediction=student.prediction,
            )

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
