"""`strooplab app`."""

import webbrowser
from contextlib import suppress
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
) -> None:
    """Design, run and analyse a study in your browser."""
    from ..actions.studies import OpenedStudies
    from ..app import server
    from ..app.page import App

    settings = Path(typer.get_app_dir("strooplab"))
    state = App(OpenedStudies(settings / "studies.txt"), Path.home() / defaults.STUDIES_FOLDER)
    with server.listen(port or 0) as listener, suppress(KeyboardInterrupt):
        address = server.address(state, listener)
        print(f"strooplab is at {address}", flush=True)
        if not no_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve(state, listener)
