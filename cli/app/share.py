"""The Teach and publish page: printed cards, the online bundle and exports. See also `teach`."""

import shutil
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from starlette.responses import Response

from ...experiment.logformat.table import SOURCES
from ...stimuli.errors import StrooplabError
from ..actions.cards import write_cards
from . import teach
from .jobs import Progress
from .page import Page, Routes

routes = Routes()
_EXPORTS = {"xlsx": "Excel workbook", "bids": "BIDS", "psychds": "Psych-DS"}
_ONLINE_NEXT = {"jatos": "Import it into JATOS.", "file": "Send it to your participants."}


class Made(NamedTuple):
    """What a job of this page leaves: files to download, and what to know about them."""

    files: list[Path]
    summary: str
    notes: list[str]


@routes.get("share")
def show(page: Page) -> Response:
    return page.render(
        "share.html",
        study=page.opened and page.study,
        exports=_EXPORTS,
        sources=SOURCES,
    )


routes.post("share/class", back=show)(teach.start_class)
routes.post("share/class/stop", back=show)(teach.stop_class)
routes.get("share/projector")(teach.open_projector)


@routes.get("share/download")
def download(page: Page) -> Response:
    job = page.job(page.query.get("job", ""))
    made = job.result.files if job and isinstance(job.result, Made) else []
    for file in made:
        if file.name == page.query.get("file"):
            return page.file(file)
    raise StrooplabError("That file was made before the app was last started. Make it again.")


@routes.post("share/cards", back=show)
def cards(page: Page) -> Response:
    folder = (page.study.folder if page.opened else page.app.workspace) / "cards"
    paper = "letter" if page.text("paper") == "letter" else "a4"
    backs, language = bool(page.text("backs")), page.text("language") or None

    def write(_: Progress) -> Made:
        pdf, times, _kept = write_cards(folder, paper, backs, language)
        summary = "Print in colour, at actual size. Type the times into the table, then analyse it."
        return Made([pdf, times], summary, ["Print two-sided, turning on the long edge."] * backs)

    page.start("cards", "Drawing the cards", write)
    return page.redirect("share#cards")


@routes.post("share/online", back=show)
def online(page: Page) -> Response:
    from ...experiment.browser.limits import playable
    from ..actions.publish import SUFFIXES, publish

    if (format := page.text("format")) not in SUFFIXES:
        raise StrooplabError("Choose a format.")
    file, language = page.protocol_file, page.text("language") or None
    playable(file, language)  # so that a refusal, or the question about code, comes at once
    out = _new_path(page, "online", SUFFIXES[format])

    def write(tell: Progress) -> Made:
        done = publish(
            file, format, out, language=language, progress=lambda n, of: tell("Dealing", n / of)
        )
        back = "When the results are in, use “Bring sessions in” on the Run page."
        return Made([done.path], f"{_ONLINE_NEXT[format]} {back}", done.notes)

    page.start("online", "Making the online study", write)
    return page.redirect("share#online")


@routes.post("share/export", back=show)
def export(page: Page) -> Response:
    from ...analysis.export import export_logs

    if (format := page.text("format")) not in _EXPORTS:
        raise StrooplabError("Choose a format.")
    if not (data := page.study.data).is_dir():
        raise StrooplabError("This study has no data yet. Run a participant first.")
    out = _new_path(page, "exports", f"-{format}")
    options: dict[str, Any] = {
        "name": page.text("name"),
        "authors": [name.strip() for name in page.text("authors").split(";") if name.strip()],
        "source": page.text("source").split(),
        "include_pilot": bool(page.text("pilot")),
        "private": bool(page.text("private")),
    }

    def write(_: Progress) -> Made:
        done = export_logs([data], format, out, **options)
        file = Path(shutil.make_archive(str(out), "zip", out)) if done.path == out else done.path
        caution = (
            "Dates and notes are left out. Ids and answers are not: check them before you share."
        )
        if options["private"]:
            caution = "It holds dates and the experimenter's notes, so it is not for sharing."
        summary = f"Participants: {done.participants}. Sessions: {done.sessions}."
        return Made([file], summary, [*done.notes, caution])

    page.start("export", "Exporting", write)
    return page.redirect("share#export")


def _new_path(page: Page, folder: str, ending: str) -> Path:
    """With the time in its name, so that nothing made earlier is replaced."""
    return page.study.folder / folder / f"{page.study.name}-{datetime.now():%Y%m%d-%H%M%S}{ending}"
