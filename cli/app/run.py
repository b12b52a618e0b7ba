"""The Run page: the next participant, the table of sessions, and changes to them."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.responses import Response

from ...experiment.design.protocol import load_protocol
from ...experiment.records.housekeeping import add_note
from ...experiment.records.study import Study, checked_id
from ...experiment.running.question_screens import GO_ON_HINT
from ...experiment.running.station import CANNOT_MEASURE
from ...stimuli.errors import StrooplabError
from ..actions import status
from ..actions.stations import rename_participant
from . import merging, station
from .page import Page, Routes

routes = Routes()
_EARLIER_COPIES = "Reports, exports and backups made earlier"


@routes.get("run")
def show(page: Page) -> Response:
    data, protocol, problem = page.study.data, None, None
    try:
        protocol = load_protocol(page.protocol_file) if page.study.protocol else None
    except StrooplabError as error:
        problem = str(error)
    if data.is_dir():
        found = status.study_status(data, quality=False)
    else:
        found = status.Status([], [], Study(data).next_id(), [], Study(data).next_id(pilot=True))
    for session in found.sessions:
        session |= {"open": status.is_open(data, session), "kind": status.kind_of(session)}
    job, last = page.job("session"), None
    if job and job.result:
        with suppress(StrooplabError):  # It never began, or has been renamed or withdrawn since.
            last = _session(page, job.result.visit.participant, job.result.visit.session)
    return page.render(
        "run.html",
        protocol=protocol,
        problem=problem,
        status=found,
        sessions=sorted(found.sessions, key=lambda each: str(each["started"]), reverse=True),
        totals=list(status.totals(found.sessions)),
        last=last,
        settings=station.settings(page),
        go_on_hint=GO_ON_HINT,
        cannot_measure=CANNOT_MEASURE,
    )


routes.post("run/back")(show)
routes.post("run/start", back=show)(station.start_session)
routes.post("run/check", back=show)(station.start_check)
routes.get("run/merge")(merging.show)
routes.post("run/merge", back=merging.show)(merging.merge_folder)
routes.post("run/merge/online", back=merging.show)(merging.merge_results)


def _session(page: Page, participant: str, number: int) -> dict[str, Any]:
    session = status.session_status(page.study.data, participant, number)
    return session | {"open": status.is_open(page.study.data, session)}


def _named(page: Page) -> dict[str, Any]:
    """The session in the address, or in the form that was sent."""
    given = page.form or page.query
    number = str(given.get("session", ""))
    return _session(
        page, str(given.get("participant", "")), int(number) if number.isdecimal() else 1
    )


@routes.get("run/quality")
def quality(page: Page) -> Response:
    """One row with its quality. The page asks only for those in view, as each reads a log."""
    return page.render("run_quality.html", session=_named(page))


@routes.get("run/session")
def show_session(page: Page) -> Response:
    return _session_page(page, [])


def _session_page(page: Page, joins: list[int]) -> Response:
    session = _named(page)
    files = sorted(page.study.data.glob(f"sub-{session['participant']}_ses-*"))
    return page.render("run_session.html", session=session, files=files, joins=joins)


@routes.post("run/note", back=show_session)
def note(page: Page) -> Response:
    participant = checked_id(page.text("participant"))
    with page.blame("note"):
        if not page.text("note"):
            raise StrooplabError("Type the note first.")
    add_note(page.study.data, participant, page.number("session"), page.text("note"))
    return page.redirect("run", f"The note on {participant} is saved.")


class _Joins(Exception):
    """The new id is taken, and the user has yet to say that the two are one person."""


@routes.post("run/rename", back=show_session)
def rename(page: Page) -> Response:
    def confirm(files: list[Path], joins: list[int]) -> None:
        if joins and page.text("join") != new:
            raise _Joins(joins)

    old, new = page.text("participant"), page.text("new")
    try:
        with page.blame("new"):
            _, notes = rename_participant(page.study.data, old, new, confirm)
    except _Joins as taken:
        return _session_page(page, taken.args[0])
    done = f"{old} is now {new}. {_EARLIER_COPIES} still have the old id."
    return page.redirect("run", "\n".join([done, *notes]))


@routes.post("run/withdraw", back=show_session)
def withdraw(page: Page) -> Response:
    def confirm(checked: str, files: list[Path]) -> None:
        with page.blame("again"):
            if page.text("again") != checked:
                raise StrooplabError(f"That is not {checked}. Nothing was deleted.")

    who = page.text("participant")
    files, left = status.withdraw_participant(page.study.data, who, confirm)
    lines = [
        f"Deleted {len(files)} files. {_EARLIER_COPIES} still hold {who}: make them again, and "
        "delete the old ones.",
        *(f"{inner} also has a participant {who}, and was left as it is." for inner in left),
    ]
    return page.redirect("run", "\n".join(lines))
