"""A bundle as one HTML file, or as a study archive for JATOS."""

import io
import json
import re
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_OID, uuid5
from zipfile import ZIP_DEFLATED, ZipFile

from jinja2 import Environment, FileSystemLoader

from ...stimuli.language import Language
from .player import player_script, player_style

_HOSTS = Path(__file__).parent / "hosts"
_IMPORT_OR_EXPORT = re.compile(r"^import \{[^}]*\} from .*\n|^export ", re.M)
_WORKER_TYPES = ["Jatos", "GeneralSingle", "GeneralMultiple", "PersonalSingle", "PersonalMultiple"]


def single_file(bundle: dict[str, Any], language: Language) -> bytes:
    return _page(bundle, language, "file")


def jatos_archive(bundle: dict[str, Any], language: Language) -> bytes:
    """JATOS refuses titles that look like HTML, and many characters in a folder's name."""
    title = re.sub(r"[<>&]", " ", bundle["name"])
    folder = "_".join([*re.findall(r"[a-z0-9]+", title.lower()), bundle["study"]])

    def part(name: str, **properties: object) -> dict[str, object]:
        # New plans get new ids, so importing them cannot replace a study that is running.
        unique = str(uuid5(NAMESPACE_OID, f"{bundle['study']} {name}"))
        return {"uuid": unique, "title": title, "active": True, **properties}

    study = part(
        "study",
        description="Published with strooplab.",
        dirName=folder,
        groupStudy=False,
        linearStudy=False,
        componentList=[part("component", htmlFilePath="index.html", reloadable=True)],
        batchList=[part("batch", title="Default", allowedWorkerTypes=_WORKER_TYPES)],
    )
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr(f"{folder}.jas", json.dumps({"version": "3", "data": study}))
        archive.writestr(f"{folder}/index.html", _page(bundle, language, "jatos"))
        archive.writestr(f"{folder}/endPage.html", _page(bundle, language, ""))
    return packed.getvalue()


def _page(bundle: dict[str, Any], language: Language, host: str) -> bytes:
    """Without a `host`, the page only says thank you."""
    files = ("host.js", f"{host}.js") if host else ()
    own = "".join((_HOSTS / name).read_text(encoding="utf-8") for name in files)
    # The block keeps the host's names apart from the player's.
    script = f"{player_script()}\n{{\n{_IMPORT_OR_EXPORT.sub('', own)}}}"
    template = Environment(loader=FileSystemLoader(_HOSTS), autoescape=True).get_template(
        "page.html"
    )
    style = player_style() + (_HOSTS / "page.css").read_text(encoding="utf-8")
    return template.render(
        bundle=bundle, language=language, host=host, script=script, style=style
    ).encode()
