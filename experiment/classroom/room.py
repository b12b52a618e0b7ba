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
from . import dealing, inbox
from .class_folders import ClassFolders
from .lesson import Lesson, Student
from .limits import Allowance, address
from .live_results import Board, Reread
from .plans import deal_plan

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
        self._writing, self._dealing, self._scoring = (asyncio.Lock() for _ in range(3))
        self._strangers = Allowance(burst=600, per_second=5)
        self._failure = ""
        self._failed_last = False
        self._rushes: dict[object, tuple[list[Any], asyncio.Task[None]]] = {}
        self._unsaved: set[tuple[Lesson, str]] = set()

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
            raise try_again() from None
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

    async def receive(self, lesson: Lesson, student: Student, played: Round, body: bytes) -> None:
        """Return once the run is on disk as it was sent. `score_received` makes logs of it."""
        name = inbox.name_of(student, played)
        await self._together(inbox.keep, lesson, name, {name: body})

    async def save(self, lesson: Lesson, student: Student, played: Round, scored: Played) -> None:
        """Return once the logs of a run that is already scored are on disk."""
        new = lesson.new_run(student, played, scored)
        await self._together(Lesson.finish, lesson, inbox.name_of(student, played), new)

    async def _together(
        self, change: Callable[[Lesson, list[T]], None], lesson: Lesson, name: str, run: T
    ) -> None:
        """Runs that arrive while the disk is busy are written in one go."""

        async def write_all(runs: list[T]) -> None:
            async with self._writing:
                del self._rushes[change, lesson]
                await self._on_disk(change, lesson, runs)

        if (change, lesson) not in self._rushes:
            self._rushes[change, lesson] = (runs := list[T](), asyncio.create_task(write_all(runs)))
        runs, written = self._rushes[change, lesson]
        runs.append(run)
        try:
            await asyncio.shield(written)
        except HTTPException:
            self._unsaved.add((lesson, name))
            raise
        self._unsaved.discard((lesson, name))

    async def score_received(self, lesson: Lesson, student: Student | None = None) -> bool:
        """Make logs of this student's runs or all, and any others. False if the disk fails."""
        wanted = inbox.waiting(lesson, student)
        if not wanted:
            return True
        async with self._scoring:
            if not any(map(Path.exists, wanted)):  # Whoever had the turn has done these too.
                return True
            runs = {}
            for path in inbox.waiting(lesson):
                await asyncio.sleep(0)
                while self._rushes or self._writing.locked():  # Those runs are not yet safe.
                    await asyncio.sleep(0.01)
                runs[path] = inbox.scored(lesson, path)
            try:
                await self.write(inbox.make_logs, lesson, runs)
            except HTTPException:
                return False
        return True

    def turn_away(self, request: Request) -> HTTPException:
        """Only failures count against an address, so they cannot hold up the class behind it."""
        self._strangers.spend(address(request))
        return HTTPException(401, "Not known here.")


def try_again() -> HTTPException:
    return HTTPException(503, "The disk cannot be written to. Try again.")


def round_in(request: Request, lesson: Lesson, started: bool = True) -> Round:
    """The round in the request's path."""
    played = lesson.possible.get(request.path_params["round"])
    if played is None or (started and played not in lesson.rounds):
        raise HTTPException(404, "No such round has been started.")
    return played
