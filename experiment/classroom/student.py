"""The student's routes. A token reaches its own runs, and nothing else."""

import asyncio
from typing import Any, Literal

from pydantic import Field
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ..demo.rounds import Round
from ..logformat import browser
from ..logformat.table import file_stem
from .answers import Submission, answered
from .dealing import plan
from .lesson import Lesson, Student
from .limits import MAX_RUN_BYTES, Allowance, Message, address, bearer, read_message
from .plans import was_dealt
from .room import Room, round_in, try_again

_CACHED = {"Cache-Control": "max-age=86400, immutable"}


class _Join(Message):
    """The page makes up its token, so joining twice after a lost reply is joining once."""

    token: str = Field(pattern=r"^[0-9a-f]{32}$")


class _Prediction(Message):
    slower: Literal["congruent", "incongruent", "neither"]


class _Events(Message):
    plan: str = Field(pattern=r"^[0-9a-f]{12}$")
    events: list[Any]


class StudentRoutes:
    def __init__(self, room: Room) -> None:
        self._room = room
        # A whole school may share one address, so only joining is counted by address.
        self._joins = Allowance(burst=600, per_second=1)
        self._requests = Allowance(burst=40, per_second=2)

    def routes(self) -> list[Route]:
        return [
            Route("/api/join", self.join, methods=["POST"]),
            Route("/api/status", self.status),
            Route("/api/prediction", self.predict, methods=["PUT"]),
            Route("/api/class", self.current_class),
            Route("/api/plans/{round}", self.plan),
            Route("/api/events/{round}", self.take_events, methods=["PUT"]),
            Route("/api/runs/{round}", self.result),
            Route("/pictures/{name}.webp", self.plan_picture),
            # The first release's page played a round through these.
            Route("/api/rounds/{round}", self.cards),
            Route("/api/runs/{round}", self.finish, methods=["PUT"]),
            Route("/cards/{name}", self.picture),
        ]

    def _who(self, request: Request) -> tuple[Lesson, Student]:
        code, _, token = bearer(request).partition(".")
        lesson = self._room.classes.lesson(code)
        student = lesson.student(token) if lesson else None
        if not (lesson and student):
            raise self._room.turn_away(request)
        self._requests.spend(student.participant)
        return lesson, student

    async def _up_to_date(self, request: Request) -> tuple[Lesson, Student]:
        """A run that has been acknowledged must count as done."""
        lesson, student = self._who(request)
        if not await self._room.score_received(lesson, student):
            raise try_again()
        return lesson, student

    async def join(self, request: Request) -> Response:
        self._joins.spend(address(request))
        token, lesson = (await read_message(request, _Join)).token, self._room.classes.current
        if not await self._room.write(lesson.join, token):
            raise HTTPException(403, "This class is locked or full.")
        return JSONResponse({"pass": f"{lesson.code}.{token}"})

    async def status(self, request: Request) -> Response:
        lesson, student = await self._up_to_date(request)
        following = lesson.next_round(student)
        done = [each.name for each in lesson.rounds if student.participant in lesson.runs[each]]
        return JSONResponse(
            {
                "number": student.number,
                "predicted": student.prediction is not None,
                "done": done,
                "next": following and following.name,
                "over": lesson is not self._room.classes.current,
            }
        )

    async def predict(self, request: Request) -> Response:
        lesson, _ = self._who(request)
        slower = (await read_message(request, _Prediction)).slower
        await self._room.write(lesson.predict, bearer(request).partition(".")[2], slower)
        return JSONResponse({})

    async def current_class(self, request: Request) -> Response:
        return JSONResponse({"code": self._room.classes.current.code})

    async def plan(self, request: Request) -> Response:
        lesson, student = self._who(request)
        return JSONResponse(await self._room.plan(lesson, student, round_in(request, lesson)))

    async def take_events(self, request: Request) -> Response:
        lesson, student = self._who(request)
        played = round_in(request, lesson)
        sent = await read_message(request, _Events, MAX_RUN_BYTES)
        if not was_dealt(lesson.folder, file_stem(student.participant, played.session), sent.plan):
            raise HTTPException(422, "This player was not dealt that plan.")
        await self._room.receive(lesson, student, played, sent.model_dump_json().encode())
        return JSONResponse(
            {}, background=BackgroundTask(self._room.score_received, lesson, student)
        )

    async def plan_picture(self, request: Request) -> Response:
        try:
            image = self._room.pictures.webp(request.path_params["name"])
        except KeyError:
            raise HTTPException(404) from None
        return Response(image, 200, _CACHED, "image/webp")

    async def cards(self, request: Request) -> Response:
        lesson, student = self._who(request)
        deal = lesson.deal(student.number, _built_in_round(request, lesson))
        return JSONResponse(plan(deal, self._room.gallery))

    async def finish(self, request: Request) -> Response:
        lesson, student = self._who(request)
        played = _built_in_round(request, lesson)
        answers = (await read_message(request, Submission)).answers
        try:
            scored = answered(lesson.deal(student.number, played), answers)
        except browser.Misfit as error:
            raise HTTPException(422, str(error)) from None
        await self._room.save(lesson, student, played, scored)
        return JSONResponse(await self._room.board.own(lesson, played, student))

    async def result(self, request: Request) -> Response:
        lesson, student = await self._up_to_date(request)
        played = round_in(request, lesson)
        if student.participant not in lesson.runs[played]:
            raise HTTPException(404, "This round has not been finished.")
        return JSONResponse(await self._room.board.own(lesson, played, student))

    async def picture(self, request: Request) -> Response:
        name, gallery = request.path_params["name"], self._room.gallery
        image = gallery.drawn.get(name) or await asyncio.to_thread(gallery.draw, name)
        if image is None:
            raise HTTPException(404)
        return Response(image, 200, _CACHED, "image/webp")


def _built_in_round(request: Request, lesson: Lesson) -> Round:
    if lesson.own:
        raise HTTPException(404, "This class plays a protocol of its own. Reload the page.")
    return round_in(request, lesson)
