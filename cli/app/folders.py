"""Choosing a folder by clicking. A browser's own dialog never tells a page where a folder is."""

from pathlib import Path

import psutil
from starlette.responses import Response

from ..actions.studies import protocols_in, typed_path
from .jobs import explained
from .page import Page, Routes

routes = Routes()
_PLACES = ("Desktop", "Documents", "Downloads")


@routes.get("folders")
def show(page: Page) -> Response:
    """In a study, the folder is chosen to be merged into it. Otherwise it is to be opened."""
    here, inner, protocols = typed_path(page.query.get("at", "~")), [], []
    try:
        shown = (path for path in here.iterdir() if not path.name.startswith((".", "$")))
        inner = sorted(filter(_is_folder, shown), key=lambda path: path.name.casefold())
        protocols = protocols_in(here)
    except OSError as error:
        page.error = explained(error)
    places = [Path.home(), page.app.workspace, *(Path.home() / name for name in _PLACES)]
    places += [Path(disk.mountpoint) for disk in psutil.disk_partitions()]
    return page.render(
        "folders.html",
        here=here,
        inner=inner,
        protocols=protocols,
        places=list(filter(_is_folder, dict.fromkeys(places))),
    )


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:  # One that may not be looked at, or a drive with no disk in it.
        return False
