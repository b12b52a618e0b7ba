"""The app's addresses, and serving them on the loopback."""

import asyncio
import gc
import logging
import socket
import sys
import time
from importlib import import_module
from pathlib import Path
from threading import Lock

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Match, Mount, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from ...stimuli.errors import StrooplabError
from .guard import HOST, guarded
from .page import TEMPLATES, WARNINGS, App, Page, Routes

PAGES = ("design", "run", "analyse", "share", "folders")
_STATIC = Path(__file__).with_name("static")
# Named here, because Windows takes these from a registry that often has them wrong.
_MEDIA = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_LOOKING_S = 0.3  # time for the first page to get its style and script
_WINDOW_S = 60
_importing = Lock()

routes = Routes()


@routes.get("static/{name}")
def static(page: Page) -> Response:
    files = {path.name: path for path in _STATIC.iterdir() if path.suffix in _MEDIA}
    if path := files.get(page.request.path_params["name"]):
        return Response(path.read_bytes(), media_type=_MEDIA[path.suffix])
    return Response(status_code=404)


@routes.get("job")
def job_state(page: Page) -> Response:
    """The answer waits a little for the end. Beside a window, the browser is left asleep."""
    if (job := page.job(page.query.get("name", ""))) is None:
        return JSONResponse({"running": False})
    patience_s = _WINDOW_S if job is page.app.window else 2 if job.share is None else 0.3
    end = time.monotonic() + patience_s
    while not (job.ended.wait(0.3) or page.app.is_quitting() or time.monotonic() >= end):
        pass
    return JSONResponse({"running": job.running, "stage": job.stage, "share": job.share})


@routes.post("approve")
def approve(page: Page) -> Response:
    """Let a task load, and repeat the request that needed it."""
    page.app.approved.add(page.query.get("mark", ""))
    onward = page.url("/") + page.query.get("next", "")
    return RedirectResponse(onward, 307 if page.query.get("method") == "POST" else 303)


def _routes_of(name: str) -> Routes:
    with _importing:
        is_new = f"{__package__}.{name}" not in sys.modules
        found: Routes = import_module(f"{__package__}.{name}").routes
        if is_new:
            gc.freeze()  # or a long listing waits for collections that go through the libraries
    return found


async def _page(scope: Scope, receive: Receive, send: Send) -> None:
    """Import a page when it is asked for, so that the first waits for no large library."""
    name = scope["path"].removeprefix(scope["root_path"]).split("/")[1]
    found = routes
    if name not in ("static", "job", "approve"):
        found = await run_in_threadpool(_routes_of, name if name in PAGES else "home")
    is_known = any(route.matches(scope)[0] is Match.FULL for route in found)
    if not is_known and "text/html" in Headers(scope=scope).get("accept", ""):
        # The address of a form that was sent, opened again from the history or the address bar.
        onward = f"{scope['root_path']}/{name if name in PAGES else ''}"
        return await RedirectResponse(onward, 303)(scope, receive, send)
    await Router(found)(scope, receive, send)
    if not name and f"{__package__}.run" not in sys.modules:
        # The user is reading the home page, and will most likely open a study next.
        await asyncio.sleep(_LOOKING_S)
        await run_in_threadpool(_get_run_ready)


def _get_run_ready() -> None:
    _routes_of("run")
    from ...experiment.design.protocol import load_protocol

    load_protocol("standard")
    for name in ("run.html", "run_parts.html", "run_quality.html"):
        TEMPLATES.get_template(name)


def application(app: App, port: int) -> ASGIApp:
    mounts = [Mount(f"/{app.secret}{inner}", _page) for inner in ("/study/{study}", "")]
    web = Starlette(routes=mounts)
    web.state.app = app
    return guarded(web, port, app.secret)


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise StrooplabError(
            f"Port {port} cannot be used: {error.strerror}. Leave out --port to get a free one."
        ) from None


def address(app: App, listener: socket.socket) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}/{app.secret}/"


def serve(app: App, listener: socket.socket) -> None:
    """Answer until the user quits. There is no access log, since that would hold the secret."""
    config = uvicorn.Config(
        application(app, listener.getsockname()[1]),
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        lifespan="off",
        timeout_graceful_shutdown=3,
    )
    server = uvicorn.Server(config)
    app.quit = lambda: setattr(server, "should_exit", True)
    app.is_quitting = lambda: server.should_exit
    (log := logging.getLogger("strooplab")).addHandler(WARNINGS)
    loop = None
    if sys.platform == "win32":
        from ...experiment.classroom.windows_loop import new_loop as loop
    with asyncio.Runner(loop_factory=loop) as runner:
        try:
            runner.run(server.serve(sockets=[listener]))
        finally:
            log.removeHandler(WARNINGS)
            app.end_class()
