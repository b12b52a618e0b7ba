"""`strooplab app`."""

import os
import sys
import webbrowser
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from .. import defaults
from .options import option


def app(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, metavar="N", help="Default: a free one.")
    ] = None,
    no_browser: Annotated[bool, option("--no-browser", "Only print the address.")] = False,
    icon: Annotated[bool, option("--icon", "Put an icon on the desktop, and exit.")] = False,
) -> None:
    """Design, run and analyse a study in your browser."""
    from ..actions.studies import OpenedStudies
    from ..app import launching, server
    from ..app.page import App

    settings = Path(typer.get_app_dir("strooplab"))
    if icon:
        return print(f"Made {launching.make_icon(settings)}")
    state = App(OpenedStudies(settings / "studies.txt"), Path.home() / defaults.STUDIES_FOLDER)
    with server.listen(port or 0) as listener, ExitStack() as held, suppress(KeyboardInterrupt):
        address = server.address(state, listener)
        if not (port or no_browser):
            first = held.enter_context(launching.first_address(settings, address))
            if first != address:
                print(f"strooplab is running already, at {first}", flush=True)
                return _open(first)
        print(f"strooplab is at {address}\nTo end it, press Quit there or Ctrl+C here.", flush=True)
        if not no_browser:
            Thread(target=_open, args=[address], daemon=True).start()
        server.serve(state, listener)


def _open(address: str) -> None:
    # With no desktop, a text browser would take over the terminal.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ):
        webbrowser.open(address)
