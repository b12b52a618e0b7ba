"""The web application, and running it in this process."""

import asyncio
import gc
import socket
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

import uvicorn
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from ...stimuli.stroopd.art import CardFace
from ..browser.player import player_script, player_style
from ..demo.rounds import INK
from ..demo.screens import COVER, examples
from . import windows_loop
from .room import Room
from .student import StudentRoutes
from .teacher import TeacherRoutes

SILENT_SECONDS = 20.0
_HERE = Path(__file__).parent
# Named here, because Windows takes these from a registry that often has them wrong.
_MEDIA = {".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def application(room: Room) -> Starlette:
    routes = [
        Route("/", _fixed(_page("student", room), "text/html")),
        Route("/projector", _fixed(_page("projector", room), "text/html")),
        Route("/static/player.js", _fixed(player_script(), _MEDIA[".js"])),
        Route("/static/player.css", _fixed(player_style(), _MEDIA[".css"])),
        *(
            Route(f"/static/{path.name}", _fixed(path.read_text("utf-8"), _MEDIA[path.suffix]))
            for path in (_HERE / "static").iterdir()
            if path.suffix in _MEDIA
        ),
        *StudentRoutes(room).routes(),
        *TeacherRoutes(room).routes(),
    ]
    return Starlette(routes=routes, middleware=[Middleware(_with_headers)])


class Server:
    """There is no access log, since that would hold addresses."""

    def __init__(self, app: Starlette, listener: socket.socket) -> None:
        config = uvicorn.Config(
            app,
            http=_Connection,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=5,
        )
        self._server, self._listener = uvicorn.Server(config), listener

    def serve(self) -> None:
        """Answer until Ctrl+C or `stop`."""
        gc.freeze()  # or each full collection stalls everyone while it goes through pandas
        gc.set_threshold(100_000)  # A rush of runs makes many rows, and no cycles.
        if sys.platform == "win32":
            with asyncio.Runner(loop_factory=windows_loop.new_loop) as runner:
                runner.run(self._server.serve(sockets=[self._listener]))
        else:
            self._server.run(sockets=[self._listener])

    def stop(self) -> None:
        self._server.should_exit = True


class _Connection(H11Protocol):
    """Closed when a request's head is overdue. uvicorn times only the silence after a reply."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(SILENT_SECONDS, self._close_if_idle)

    def on_response_complete(self) -> None:
        self._timer.cancel()
        self._timer = self.loop.call_later(SILENT_SECONDS, self._close_if_idle)
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _close_if_idle(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()


def _page(name: str, room: Room) -> str:
    language, own = room.language, room.classes.current.own
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"), autoescape=True, undefined=StrictUndefined
    )
    pictured = {cell: cards[0] for cell, cards in zip(INK.cells, examples(INK), strict=True)}
    return templates.get_template(f"{name}.html").render(
        page=name,
        title=own["name"] if own else language.text(f"{name}.title"),
        code=language.code,
        direction=language.direction,
        text=language.text,
        texts={section: dict(language.texts[section]) for section in (name, "round", "online")},
        cover=[room.gallery.url(CardFace(card, language)) for card in COVER],
        example={cell: room.gallery.url(CardFace(c, language)) for cell, c in pictured.items()},
    )


def _fixed(content: str, media_type: str) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        return Response(content, media_type=media_type)

    return answer


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, sending)

    return wrapped
