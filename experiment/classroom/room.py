"""What the student's routes and the teacher's have in common."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from ...stimuli.errors import StrooplabError
from ..browser.pictures import Gallery
from ..demo.results import Analyst
from ..demo.rounds import Round
from ..logformat.browser import Played
from ..logformat.table import file_stem
from . import dealing
from .class_folders import ClassFolders
from .lesson import Lesson, Student
from .limits import Allowance, address
from .live_results import Board, Reread
from .plans import deal_plan
from .runs import NewRun

T = TypeVar("T")


@dataclass
class Room:
    """`report` gives the page on a folder. `addresses` are where students find us."""

    classes: ClassFolders
    analyst: Analyst
    reread: Reread
    report: Callable[[Path], bytes]
    addresses: Callable[[], list[str]]
    gallery: dealing.Gallery = field(default_factory=dealing.Gallery)
    pictures: Gallery = field(default_factory=Gallery)

    def __post_init__(self) -> None:
        lesson = self.classes.current
        self.language = lesson.protocols[lesson.rounds[0]].load_language()
        self.board = Board(self.analyst, self.reread, self.language)
        self._writing, self._dealing = asyncio.Lock(), asyncio.Lock()
        self._strangers = Allowance(burst=600, per_second=5)
        self._failure = ""
        self._failed_last = False
        self._waiting: dict[Lesson, list[NewRun]] = {}
        self._unsaved: set[Path] = set()

    @property
    def trouble(self) -> str | None:
        """Why a write failed, until one has worked and no run is still unsaved."""
        return self._failure if self._failed_last or self._unsaved else None

    async def write(self, change: Callable[..., T], *arguments: object) -> T:
        """Make one change at a time, while the server goes on answering."""
        async with self._writing:
            return await self._on_disk(change, *arguments)

    async def _on_disk(self, change: Callable[..., T], *arguments: object) -> T:
        try:
            done = await asyncio.to_thread(change, *arguments)
        except (OSError, StrooplabError) as error:
            self._failure, self._failed_last = str(error), True
            raise _try_again() from None
        self._failed_last = False
        return done

    async def plan(self, lesson: Lesson, student: Student, played: Round) -> dict[str, Any]:
        try:
            seat = lesson.seat(student.number, played)
        except StrooplabError:
            raise HTTPException(410, "This class's protocol has changed since.") from None
        title = "" if lesson.own else self.language.text(f"round.{played.name}")
        stem = file_stem(student.participant, played.session)
        async with self._dealing:
            return await self._on_disk(deal_plan, seat, self.pictures, title, lesson.folder, stem)

    async def save(self, lesson: Lesson, student: Student, played: Round, scored: Played) -> None:
        """Return once the run is on disk. Whoever has the turn saves all that are waiting."""
        new = lesson.new_run(student, played, scored)
        self._waiting.setdefault(lesson, []).append(new)
        async with self._writing:
            if new in self._waiting.get(lesson, ()):
                arrived = self._waiting.pop(lesson)
                paths = {each.run.path for each in arrived}
                try:
                    await self._on_disk(lesson.finish, arrived)
                    self._unsaved -= paths
                except HTTPException:
                    self._unsaved |= paths
        if student.participant not in lesson.runs[played]:
            raise _try_again()

    def turn_away(self, request: Request) -> HTTPException:
        """Only failures count against an address, so they cannot hold up the class behind it."""
        self._strangers.spend(address(request))
        return HTTPException(401, "Not known here.")


def _try_again() -> HTTPException:
    return HTTPException(503, "The disk cannot be written to. Try again.")


def round_in(request: Request, lesson: Lesson, started: bool = True) -> Round:
    """The round in the request's path."""
    played = lesson.possible.get(request.path_params["round"])
    if played is None or (started and played not in lesson.rounds):
        raise HTTPException(404, "No such round has been started.")
    return played
