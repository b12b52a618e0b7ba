"""The demo in the window, for one volunteer after another."""

from collections.abc import Callable
from pathlib import Path

from ...experiment.demo.results import Result, in_words
from ...experiment.demo.rounds import INK, Round, round_protocols
from ...experiment.demo.volunteers import Demo
from ...experiment.records.disk import lock_session
from ...experiment.records.study import Study
from ...experiment.window import opening
from .. import defaults
from .live_analysis import ANALYST


def run_demo(
    out: Path,
    announce: Callable[[str], None],
    language: str | None = None,
    windowed: bool = False,
    screen: int = defaults.SCREEN,
) -> tuple[int, str | None]:
    """Announce each round's result. Return how many ended, and why timing was coarse, if it was."""
    protocols = round_protocols("demo", language)
    words, study = protocols[INK].load_language(), Study(out)
    finished = []

    def round_ended(volunteer: str, played: Round, result: Result | None) -> None:
        finished.append(volunteer)
        announce(f"{volunteer}: {in_words(words, played, result)[0]}")

    # Find out now, not after the welcome page, if the folder cannot be written to.
    lock_session(out, study.next_id(), INK.session).release()
    volunteers = Demo(study, protocols, ANALYST, round_ended)
    with opening.open_window(
        words, windowed=windowed, screen=screen, coarse_timing=True
    ) as frontend:
        volunteers.run(frontend, coarse=bool(frontend.keyboard.problem))
        # Asked afterwards, since a keyboard may be found dead only when keys are pressed.
        return len(finished), frontend.keyboard.problem
