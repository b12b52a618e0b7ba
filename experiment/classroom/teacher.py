"""The teacher's routes: the projector's numbers, its controls and its downloads."""

import asyncio
import csv
import io
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from datetime import date
from functools import lru_cache

import segno
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ...stimuli.errors import StrooplabError
from ..demo.rounds import ROUNDS
from .lesson import Lesson
from .limits import Message, bearer, read_message
from .network import is_local
from .own_protocol import OWN
from .room import Room, round_in

_Handler = Callable[[Request, Lesson], Awaitable[Response | None]]


class _Switch(Message):
    on: bool


class TeacherRoutes:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._reporting = asyncio.Lock()

    def routes(self) -> list[Route]:
        guarded: list[tuple[str, str, _Handler]] = [
            ("GET", "rounds/{round}", self.view),
            ("PUT", "rounds/{round}", self.start),
            ("PUT", "rounds/{round}/shown", self.show),
            ("PUT", "rounds/{round}/dropped/{participant}", self.drop),
            ("GET", "rounds/{round}/players.csv", self.players),
            ("PUT", "locked", self.lock),
            ("POST", "classes", self.new_class),
            ("GET", "classes", self.other_classes),
            ("PUT", "classes/{code}", self.reopen),
            ("GET", "class.csv", self.trials),
            ("GET", "report.html", self.report),
        ]
        return [
            Route("/api/ticket", self.redeem, methods=["POST"]),
            *(
                Route(f"/api/teacher/{path}", self._guard(handler), methods=[method])
                for method, path, handler in guarded
            ),
        ]

    def _guard(self, handler: _Handler) -> Callable[[Request], Awaitable[Response]]:
        async def guarded(request: Request) -> Response:
            if not self._room.classes.is_teacher(bearer(request)):
                raise self._room.turn_away(request)
            await self._room.score_received(lesson := self._room.classes.current)
            return await handler(request, lesson) or JSONResponse({})

        return guarded

    async def redeem(self, request: Request) -> Response:
        secret = self._room.classes.redeem(bearer(request))
        if secret is None:
            raise self._room.turn_away(request)
        return JSONResponse({"secret": secret})

    async def view(self, request: Request, lesson: Lesson) -> Response:
        """The round asked for, or the latest if this class has not started that one."""
        room, asked = self._room, request.path_params["round"]
        if asked not in (*ROUNDS, OWN):
            raise HTTPException(404, "No such round.")
        played = next((each for each in lesson.rounds if each.name == asked), lesson.rounds[-1])
        view = await room.board.view(lesson, played)
        return JSONResponse(
            view
            | {
                "class": lesson.code,
                "folder": str(lesson.folder),
                "carried_on": _when(lesson) if room.classes.carried_on else None,
                "protocol": lesson.own and lesson.own["name"],
                "rounds": [each.name for each in lesson.rounds],
                "locked": lesson.locked,
                "trouble": room.trouble,
                "addresses": [
                    {"text": text, "qr": _qr(text), "local": is_local(text)}
                    for text in room.addresses()
                ],
            }
        )

    async def start(self, request: Request, lesson: Lesson) -> None:
        await self._room.write(lesson.start, round_in(request, lesson, started=False))

    async def show(self, request: Request, lesson: Lesson) -> None:
        on = (await read_message(request, _Switch)).on
        await self._room.write(lesson.show, round_in(request, lesson), on)

    async def drop(self, request: Request, lesson: Lesson) -> None:
        played, participant = round_in(request, lesson), request.path_params["participant"]
        if participant not in lesson.runs[played]:
            raise HTTPException(404, "No such run.")
        on = (await read_message(request, _Switch)).on
        await self._room.write(lesson.drop, participant, played, on)

    async def lock(self, request: Request, lesson: Lesson) -> None:
        await self._room.write(lesson.lock, (await read_message(request, _Switch)).on)

    async def new_class(self, request: Request, lesson: Lesson) -> None:
        await self._room.write(self._room.classes.new_class)

    async def other_classes(self, request: Request, lesson: Lesson) -> Response:
        others = await self._room.write(self._room.classes.others)
        return JSONResponse(
            [{"code": c.code, "started": _when(c), "joined": len(c.students)} for c in others]
        )

    async def reopen(self, request: Request, lesson: Lesson) -> None:
        other = self._room.classes.lesson(request.path_params["code"])
        if not other or other.plays != lesson.plays:
            raise HTTPException(404, "No such class.")
        await self._room.write(self._room.classes.reopen, other)

    async def players(self, request: Request, lesson: Lesson) -> Response:
        played = round_in(request, lesson)
        people = (await self._room.board.summary(lesson, played)).people
        if not people:
            raise self._nothing_yet()
        cells = (re.sub(r"\W", "_", cell) for cell in played.cells)
        header = ("participant", *(f"{cell}_ms" for cell in cells), "difference_ms")
        rows = (
            [name, *(f"{ms:.3f}" for ms in (*result.times_ms, result.effect_ms))]
            for name, result in people.items()
        )
        return Response(_csv(header, rows), media_type="text/csv")

    async def trials(self, request: Request, lesson: Lesson) -> Response:
        for played in lesson.rounds:
            await self._room.board.summary(lesson, played)  # which reads any re-saved logs
        runs = [run for played in lesson.rounds for run in lesson.kept(played) if run.rows]
        if not runs:
            raise self._nothing_yet()
        columns = {column.name: column for run in runs for column in run.table.columns}
        rows = (
            [column.format(row.get(name)) for name, column in columns.items()]
            for run in runs
            for row in run.rows
        )
        return Response(await asyncio.to_thread(_csv, list(columns), rows), media_type="text/csv")

    async def report(self, request: Request, lesson: Lesson) -> Response:
        if not any(map(lesson.kept, lesson.rounds)):
            raise self._nothing_yet()
        try:
            async with self._reporting:
                page = await asyncio.to_thread(self._room.report, lesson.folder)
                return Response(page, media_type="text/html")
        except (StrooplabError, OSError) as error:
            raise HTTPException(409, str(error)) from None

    def _nothing_yet(self) -> HTTPException:
        return HTTPException(409, self._room.language.text("projector.nothing_yet"))


def _when(lesson: Lesson) -> str:
    is_today = lesson.started.date() == date.today()
    return lesson.started.strftime("%H:%M" if is_today else "%Y-%m-%d %H:%M")


def _csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows(rows)
    return text.getvalue()


@lru_cache(maxsize=32)
def _qr(address: str) -> str:
    code = segno.make_qr(f"http://{address}/", error="m")
    return code.svg_data_uri(border=4, light="white", omitsize=True)
