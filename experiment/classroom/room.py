"""What the student's routes and the teacher's have in common."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from ...stimuli.errors import StrooplabError
from ..demo.results import Analyst
from ..demo.rounds import INK, ROUNDS, Round
from .class_folders import ClassFolders
from .dealing import Gallery
from .lesson import Lesson
from .limits import Allowance, address
from .live_results import Board

T = TypeVar("T")


@dataclass
class Room:
    """`report` gives the page on a folder. `addresses` are where students find us."""

    classes: ClassFolders
    analyst: Analyst
    report: Callable[[Path], bytes]
    addresses: Callable[[], list[str]]
    gallery: Gallery = field(default_factory=Gallery)
    trouble: str | None = None  # why the last write failed, for the teacher

    def __post_init__(self) -> None:
        self.language = self.classes.current.protocols[INK].load_language()
        self.board = Board(self.analyst, self.language)
        self._writing = asyncio.Lock()
        self._strangers = Allowance(burst=600, per_second=5)

    async def write(self, change: Callable[..., T], *arguments: object) -> T:
        """Make one change at a time, while the server goes on answering."""
        async with self._writing:
            try:
                done = await asyncio.to_thread(change, *arguments)
            except (OSError, StrooplabError) as error:
                self.trouble = str(error)
                raise HTTPException(503, "The disk cannot be written to. Try again.") from None
        self.trouble = None
        return done

    def turn_away(self, request: Request) -> HTTPException:
        """Only failures count against an address, so they cannot hold up the class behind it."""
        self._strangers.spend(address(request))
        return HTTPException(401, "Not known here.")


def round_in(request: Request, lesson: Lesson | None = None) -> Round:
    """The round in the request's path. With `lesson`, it must have been started there."""
    played = ROUNDS.get(request.path_params["round"])
    if played is None or (lesson and played not in lesson.rounds):
        raise HTTPException(404, "No such round has been started.")
    return played
