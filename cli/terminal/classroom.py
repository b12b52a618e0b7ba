"""`strooplab classroom`."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from .. import defaults
from .options import LanguageName, as_typed, option
from .printing import at_terminal


def classroom(
    protocol: Annotated[
        str | None,
        typer.Option(help="A built-in protocol or a TOML file, in place of the three rounds."),
    ] = None,
    host: Annotated[
        str, typer.Option(help="Address to listen on. 0.0.0.0 is all.")
    ] = defaults.CLASSROOM_HOST,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="0 picks a free one.")
    ] = defaults.CLASSROOM_PORT,
    out: Annotated[
        Path, typer.Option(help="Each class gets a folder in this one. Name one to reopen it.")
    ] = defaults.CLASSROOM_FOLDER,
    language: LanguageName = None,
    new: Annotated[
        bool, option("--new", "Begin a new class, however recent the last one is.")
    ] = False,
    browser: Annotated[bool, typer.Option(help="Open the projector page.")] = True,
) -> None:
    """Run a whole class on its own phones, with a live plot for the projector."""
    from ..actions.classroom import open_classroom

    with open_classroom(out, host, port, language, new, protocol) as room:
        classes, lesson, link = room.classes, room.classes.current, room.new_projector_link
        if classes.carried_on:
            print(
                f"Carrying on with the class of {lesson.started:%d %B, %H:%M} "
                f"({len(lesson.students)} joined). For another group, press New class."
            )
        print(f"Students:   http://{room.address}/")
        print(f"Projector:  {(first := link())}   (works once; Enter gives a new link)")
        print(f"Data:       {lesson.folder}")
        print(_LOCAL if room.only_local else _APART)
        print("Ctrl+C stops the server. Starting it again loses nothing.", flush=True)
        if browser:
            _in_background(lambda: _open(first))
        if at_terminal():
            _in_background(lambda: _link_on_enter(link, browser))
        with suppress(KeyboardInterrupt):
            room.serve()
        if any(classes.current.runs.values()):
            print(f"\nFor a report: strooplab analyze {as_typed(classes.current.folder)}")


_LOCAL = "Only this computer can open that address. For a class, join a network and omit --host."
_APART = (
    "If nobody can join: school networks often keep devices apart. Connect this computer and the "
    "class to a phone's hotspot, and let Python through the firewall."
)


def _in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()


def _open(url: str) -> None:
    import webbrowser

    from ...experiment.window.opening import has_screen

    # With no desktop, a text browser would take over the terminal and use up the link.
    if has_screen() or os.environ.get("WAYLAND_DISPLAY"):
        webbrowser.open(url)


def _link_on_enter(link: Callable[[], str], browser: bool) -> None:
    # Not sys.stdin, whose lock a waiting thread would still hold when the program ends.
    with suppress(OSError):
        while os.read(0, 1024):
            print(f"Projector:  {(url := link())}", flush=True)
            if browser:
                _in_background(lambda: _open(url))
