"""Runs as their pages sent them, from when they are acknowledged until they are logs.

Writing a run down takes a fraction of the time of scoring it, so a rush is safe much sooner.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..demo.rounds import Round
from ..logformat.browser import Misfit, played
from ..logformat.table import file_stem
from .lesson import Lesson, Student
from .plans import read_key
from .runs import NewRun, save_runs

_INBOX = ".received"


def name_of(student: Student, sent: Round) -> str:
    return f"{student.number}-{sent.name}.json"


def keep(lesson: Lesson, bodies: Sequence[Mapping[str, bytes]]) -> None:
    """Each is a file's content by its `name_of`. The first to arrive stands."""
    (lesson.folder / _INBOX).mkdir(exist_ok=True)
    save_runs(lesson.folder / _INBOX, bodies[::-1])


def waiting(lesson: Lesson, student: Student | None = None) -> list[Path]:
    """One student's runs, or everyone's."""
    if student is None:
        return list((lesson.folder / _INBOX).glob("*.json"))
    paths = (lesson.folder / _INBOX / name_of(student, each) for each in lesson.rounds)
    return list(filter(Path.exists, paths))


def scored(lesson: Lesson, path: Path) -> NewRun | None:
    """None for a run that does not fit its plan. Its player is offered the round again."""
    number, name = path.stem.split("-")
    student, sent = list(lesson.students.values())[int(number) - 1], lesson.possible[name]
    body, stem = json.loads(path.read_bytes()), file_stem(student.participant, sent.session)
    try:
        run = played(read_key(lesson.folder, stem, body["plan"]), body["events"])
    except Misfit:
        return None
    return lesson.new_run(student, sent, run) if run.record["completed"] else None


def make_logs(lesson: Lesson, runs: Mapping[Path, NewRun | None]) -> None:
    lesson.finish([run for run in runs.values() if run])
    for path, run in runs.items():
        if run:
            path.unlink()
        else:
            path.replace(path.with_suffix(".misfit"))
