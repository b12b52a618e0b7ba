"""Running the step that has puzzles on their own."""

from ..design.puzzle_steps import Puzzles
from ..running.session import Session
from .order import twins_apart
from .play import Pace, PuzzleRun
from .wording import Wording


def run_puzzles(session: Session, step: Puzzles) -> None:
    words = Wording(session, step.mouse)
    text = words.text
    puzzles = twins_apart(step.groups(), session.rng("order"))
    opening = words.page(text("puzzle.title"), words.terms(step.limit_ms), "page.next")
    opened = False
    for index, puzzle in enumerate(puzzles):
        caption = text("puzzle.number", number=index + 1, total=len(puzzles))
        run = PuzzleRun(
            session, words, puzzle, index, {"phase": "test"}, Pace(step.limit_ms), caption=caption
        )
        if run.row:
            continue
        if not opened:
            opened = bool(session.page(opening))
        done = session.progress(index, len(puzzles))
        ready = words.page(caption, text("puzzle.ready"), "puzzle.start", done)
        session.page(ready, meanwhile=run.screens())
        run.play()
