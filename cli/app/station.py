"""The station's part of the Run page: its settings, and starting a session or a check with them."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from starlette.responses import Response

from ...experiment.design.protocol import load_protocol
from ...experiment.records.stations import take_share
from ...experiment.records.study import Study, checked_id
from ...experiment.running.question_screens import GO_ON_HINT
from ...stimuli.errors import StrooplabError
from ..actions.check import MarkerPorts
from ..actions.run import (
    STOPPED_EARLY,
    Equipment,
    Visit,
    equipment_warnings,
    open_session,
    visits_for,
)
from .jobs import Command
from .page import Page

# Each field has the name of its option in `strooplab run`.
_FOR_CHECK = ("language", "screen", "lsl", "serial", "baud", "parallel")
_FIELDS = (*_FOR_CHECK, "windowed", "photodiode", "coarse-timing")
_SWITCHES = ("lsl", "windowed", "photodiode", "coarse-timing", "pilot")
_WARNING = "Warning: "


class Ended(NamedTuple):
    """How the process of a session ended."""

    visit: Visit
    warnings: list[str]
    error: str


def settings(page: Page) -> dict[str, str]:
    """As they were last sent for this study, so that nobody has to set them for each person."""
    return page.app.stations.setdefault(page.study.key, dict.fromkeys(_FIELDS, ""))


def _remember(page: Page) -> Equipment:
    """Keep the settings, if this form has them."""
    given = settings(page)
    if "screen" in page.form:
        page.number("screen", most=16)
        page.number("baud", most=10**8)
        given |= {name: page.text(name) for name in _FIELDS}
    if page.text("station"):
        with page.blame("station"):
            take_share(page.study.data, page.text("station"))
    ports = MarkerPorts(bool(given["lsl"]), serial=given["serial"], parallel=given["parallel"])
    return Equipment(photodiode=bool(given["photodiode"]), ports=ports)


def _options(values: dict[str, Any]) -> Iterator[str]:
    """With `=`, no value can be taken for another option."""
    for name, value in values.items():
        if value:
            yield f"--{name}" if name in _SWITCHES else f"--{name}={value}"


def start_session(page: Page) -> Response:
    """Ask what the terminal would ask, and then open the window."""
    page.require_free_screen()
    equipment, study = _remember(page), Study(page.study.data)
    file, language = str(page.protocol_file), settings(page)["language"] or None
    with page.blame("participant"):
        participant = checked_id(page.text("participant") or _no_id())
        if study.files_of(participant) and participant in page.form.getlist("offered"):
            raise StrooplabError(
                f"{participant} has been given to someone since this page was loaded. The next "
                f"free id is {study.next_id(bool(page.text('pilot')))}."
            )
    visit = Visit(participant, page.number("session"), arm=page.text("arm") or None)
    if chosen := page.text("visit"):
        visit = visit._replace(
            session=int(chosen.removeprefix("resume")), resume="resume" in chosen
        )
    elif study.files_of(participant, visit.session):
        visits = visits_for(study, load_protocol(file, language), participant)
        return page.render("run_question.html", participant=participant, visits=visits)
    pilot = bool(page.text("pilot")) and not visit.resume
    # A session that is closed before it begins leaves no trace.
    _, log, warnings = open_session(file, study.folder, visit, pilot=pilot, language=language)
    log.close()
    warnings += equipment_warnings(study, equipment)
    warnings += [
        f"{title}: this is still going on, and may disturb the timing."
        for title in page.app.background_work()
    ]
    if warnings and not page.text("warned"):
        return page.render("run_question.html", participant=participant, warnings=warnings)
    _launch(page, visit._replace(session=log.record["session"]), pilot)
    return page.redirect("run")


def _no_id() -> str:
    raise StrooplabError("Type the participant's id.")


def _launch(page: Page, visit: Visit, pilot: bool) -> None:
    who = {"participant": visit.participant, "session": visit.session, "arm": visit.arm}
    options = _options(who | {"pilot": pilot, "out": page.study.data} | settings(page))
    arguments = ["run", page.protocol_file, *options, *["--resume"] * visit.resume]
    folder = page.study.folder

    def run(_: object) -> Ended:
        status, _, messages = Command(arguments, folder).wait()
        messages, stopped, _ = messages.replace(GO_ON_HINT, "").partition(STOPPED_EARLY)
        lines = [line for line in messages.splitlines() if line]
        warnings = [line.removeprefix(_WARNING) for line in lines if line.startswith(_WARNING)]
        rest = "\n".join(line for line in lines if not line.startswith(_WARNING))
        error = rest or f"The window closed unexpectedly, with status {status}."
        return Ended(visit, warnings, error if status and not stopped else "")

    page.open_window("session", f"Participant {visit.participant}, session {visit.session}", run)


def start_check(page: Page) -> Response:
    _remember(page)
    given = {name: settings(page)[name] for name in _FOR_CHECK}
    protocol, folder = page.protocol_file, page.study.folder
    load_protocol(protocol, given["language"] or None)
    arguments = ["check", protocol, "--json", *_options(given | {"out": page.study.data})]

    def check(_: object) -> Any:
        status, record, messages = Command(arguments, folder).wait()
        if "{" not in record:
            raise StrooplabError(messages or f"The check ended unexpectedly, with status {status}.")
        # A driver may print something of its own around the record.
        return json.JSONDecoder().raw_decode(record, record.index("{"))[0]

    page.open_window("check", "Checking the station", check)
    return page.redirect("run")
