"""Plans for the player. Each one's key is kept in the class's folder, to score its run by."""

import hashlib
import json
from pathlib import Path
from typing import Any

from ..browser.pictures import Gallery
from ..browser.plan import make_plan
from ..logformat.browser import Misfit
from ..records.disk import write_file
from ..running.seat import Seat

_KEYS = ".dealt"


def deal_plan(seat: Seat, gallery: Gallery, title: str, folder: Path, stem: str) -> dict[str, Any]:
    """The script, and an `id` that differs if this seat is ever dealt other trials."""
    script, key = make_plan(seat, gallery)
    name = hashlib.sha256(json.dumps([key["entries"], key["facts"]]).encode()).hexdigest()[:12]
    if not (path := _path(folder, stem, name)).exists():
        path.parent.mkdir(exist_ok=True)
        write_file(path, json.dumps(key).encode())
    if title:
        _name_openings(script["steps"], title)
    return {"id": name, "script": script}


def was_dealt(folder: Path, stem: str, name: str) -> bool:
    return _path(folder, stem, name).exists()


def read_key(folder: Path, stem: str, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(_path(folder, stem, name).read_bytes()))
    except (FileNotFoundError, ValueError):
        raise Misfit("this player was not dealt that plan") from None


def _path(folder: Path, stem: str, name: str) -> Path:
    return folder / _KEYS / f"{stem}-{name}.json"


def _name_openings(nodes: list[Any], title: str) -> None:
    """Put the round's name on the page before each run of trials."""
    for node in nodes:
        if isinstance(node, list):
            _name_openings(node, title)
        elif opening := node.get("opening"):
            for page in opening.get("either", [opening]):
                page["title"] = " · ".join(filter(None, (title, page["title"])))
        else:
            _name_openings(node.get("tries", []), title)
