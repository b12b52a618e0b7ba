"""A protocol from its first step to its closing screen."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .design.protocol import Protocol
from .logformat.markers import Marker
from .planning.episodes import run_episodes
from .planning.puzzles import run_puzzles
from .planning.tutorial import run_tutorial
from .records.log import SessionLog
from .running.blocks import run_block, run_instructions, run_practice
from .running.colourcheck import run_colour_check
from .running.frontend import FrontEnd, Paused, Stopped
from .running.markers import Markers
from .running.pacing import run_rest
from .running.questionnaire import run_question, run_questionnaire
from .running.questions import run_consent, run_text
from .running.screens import Page
from .running.session import Session

CLOSING_MS = 5000

RUNNERS: dict[str, Callable[[Session, Any], None]] = {
    "block": run_block,
    "colour_check": run_colour_check,
    "consent": run_consent,
    "episodes": run_episodes,
    "instructions": run_instructions,
    "list": run_block,
    "practice": run_practice,
    "puzzles": run_puzzles,
    "question": run_question,
    "questionnaire": run_questionnaire,
    "rest": run_rest,
    "scanner": lambda session, step: None,  # The block or the rest after it does the waiting.
    "text": run_text,
    "tutorial": run_tutorial,
}


def run_protocol(
    protocol: Protocol,
    log: SessionLog,
    frontend: FrontEnd,
    markers: Markers | None = None,
    closing: bool = True,
) -> None:
    """Run the steps that `log` has not done. Raises `Stopped` if the session ends unfinished."""
    session = Session(protocol, frontend, log, markers or Markers())
    station = {**frontend.describe(), "markers": [d.name for d in session.markers.devices]}
    if log.resumed and "keyboard_backend" in log.record:
        session.step = log.record["steps_done"] + 1
        session.note_gap("resumed", after=log.record["stopped"] or "crash", station=station)
        log.begin()
    else:
        log.begin(**station)
    session.mark(Marker.START)
    for number, step in enumerate(session.steps, 1):
        session.enter(number, step)
        if number > log.record["steps_done"]:
            RUNNERS[step.kind](session, step)
            session.sync()
            log.record["steps_done"] = number
            if log.durable:
                log.save()
    session.mark(Marker.END)
    session.sync()
    log.complete()
    if closing:
        _thank(session)


def _thank(session: Session) -> None:
    text, frontend = session.language.text, session.frontend
    page = Page(text("closing.title"), text("closing.text"), progress=1)
    with suppress(Paused, Stopped):
        onset = frontend.show(page)
        frontend.next_press(page.keys, onset, onset + CLOSING_MS)
