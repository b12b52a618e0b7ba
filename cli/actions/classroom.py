"""Opening a classroom server."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ...experiment.browser.plan import make_plan
from ...experiment.classroom import network
from ...experiment.classroom.class_folders import ClassFolders
from ...experiment.classroom.room import Room
from ...experiment.classroom.server import Server, application
from .. import defaults
from .live_analysis import ANALYST, report, reread


class Classroom(NamedTuple):
    """A server that is listening. `serve` answers requests until Ctrl+C, or until `stop`."""

    classes: ClassFolders
    address: str  # for the students
    only_local: bool
    new_projector_link: Callable[[], str]
    serve: Callable[[], None]
    stop: Callable[[], None]


@contextmanager
def open_classroom(
    out: Path,
    host: str = defaults.CLASSROOM_HOST,
    port: int = defaults.CLASSROOM_PORT,
    language: str | None = None,
    new: bool = False,
    protocol: str | Path | None = None,
) -> Iterator[Classroom]:
    with (
        network.listen(host, port) as listener,
        ClassFolders(out, language, new, protocol) as classes,
    ):
        port = listener.getsockname()[1]
        room = Room(classes, ANALYST, reread, report, lambda: network.addresses(host, port))
        if (lesson := classes.current).own:
            # A task that cannot be drawn stops the teacher now, and no student waits for pictures.
            make_plan(lesson.seat(1, lesson.rounds[0]), room.pictures)
        server, address = Server(application(room), listener), room.addresses()[0]

        def link() -> str:
            return f"http://{network.own_address(host, port)}/projector#{classes.new_ticket()}"

        local = network.is_local(address)
        yield Classroom(classes, address, local, link, server.serve, server.stop)
