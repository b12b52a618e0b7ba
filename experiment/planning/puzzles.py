"""Running the step that has puzzles on their own."""

from ..design.puzzle_steps import CANCEL, GIVE_UP, SPARE_MOVES, Puzzles
from ..running.screens import Page
from ..running.session import Session
from .order import twins_apart
from .play import Pace, PuzzleRun


def terms(session: Session, limit_ms: float) -> str:
    """What a participant must know before an unaided puzzle."""
    return session.language.text(
        "puzzle.terms",
        spare=SPARE_MOVES,
        seconds=round(limit_ms / 1000),
        cancel=session.key_label(CANCEL),
        give_up=session.key_label(GIVE_UP),
    )


def progress(session: Session, done: int, total: int) -> float:
    return (session.part - 1 + done / total) / session.parts


def run_puzzles(session: Session, step: Puzzles) -> None:
    text = session.language.text
    puzzles = twins_apart(step.groups(), session.rng("order"))
    opening = Page(text("puzzle.title"), terms(session, step.limit_ms), text("page.next"))
    opened = False
    for index, puzzle in enumerate(puzzles):
        caption = text("puzzle.number", number=index + 1, total=len(puzzles))
        run = PuzzleRun(
            session, puzzle, index, {"phase": "test"}, Pace(step.limit_ms), caption=caption
        )
        if run.row:
            continue
        if not opened:
            opened = bool(session.page(opening))
        done = progress(session, index, len(puzzles))
        ready = Page(caption, text("puzzle.ready"), text("puzzle.start"), progress=done)
        session.page(ready, meanwhile=run.screens())
        run.play()
