"""The class that the app serves. It runs in a thread, and so ends when the app does."""

from contextlib import ExitStack

from starlette.responses import RedirectResponse, Response

from ...stimuli.errors import StrooplabError
from .. import defaults
from .guard import HOST
from .page import Page


def start_class(page: Page) -> Response:
    from ..actions.classroom import open_classroom

    out = (page.study.folder if page.opened else page.app.workspace) / defaults.CLASSROOM_FOLDER
    host = HOST if page.text("local") else defaults.CLASSROOM_HOST
    port = page.number("port", 0, 65535)
    port = defaults.CLASSROOM_PORT if port is None else port
    language, new = page.text("language") or None, bool(page.text("new"))
    protocol = str(page.protocol_file) if page.text("plays") == "study" else None
    with page.app.starting, ExitStack() as opening:
        if page.app.classroom:
            raise StrooplabError("A class is going on. End it first.")
        room = opening.enter_context(open_classroom(out, host, port, language, new, protocol))
        opened = opening.pop_all()

        def serve(_: object) -> None:
            try:
                with opened:
                    room.serve()
            finally:
                page.app.classroom = None

        page.app.classroom = room
        page.app.class_job = page.start("class", "The class", serve)
    return page.redirect("share")


def stop_class(page: Page) -> Response:
    if not (room := page.app.classroom):
        return page.redirect("share")
    page.app.end_class()
    if not any(room.classes.current.runs.values()):
        return page.redirect("share", "The class has ended. Nobody played.")
    study = page.app.studies.open(room.classes.current.folder)
    return page.redirect("analyse", "The class has ended. Its data are here.", study)


def open_projector(page: Page) -> Response:
    if not page.app.classroom:
        raise StrooplabError("No class is going on. Start one on the Teach and publish page.")
    return RedirectResponse(page.app.classroom.new_projector_link(), 303)
