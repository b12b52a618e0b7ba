"""The tutorial: one guided puzzle for each rule, then unaided practice to criterion."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import count
from statistics import fmean

from ...stimuli.skipbo.position import Position
from ...stimuli.skipbo.puzzles import Puzzle, PuzzleKind, classify, make_puzzles
from ...stimuli.skipbo.solver import min_moves
from ..design.puzzle_steps import Tutorial
from ..running.blocks import conclude_practice
from ..running.screens import Page
from ..running.session import Session
from .play import Pace, PuzzleRun
from .wording import Wording

# Each has one shortest solution, which uses the rule that its text explains.
LESSONS = {
    "stock": "build 3 6 0 9; hand 2 12 5 9 11; discards 8 3 / 12 5 / 6 2 / 11 9; stock 7",
    "hand": "build 3 6 0 9; hand 2 4 12 9 5; discards 8 3 / 7 12 / 6 2 / 11 9; stock 6",
    "discards": "build 2 6 9 4; hand 2 12 6 9 4; discards 8 12 / 6 2 / 11 10 / 3 9; stock 12",
    "wild": "build 1 7 10 4; hand 3 10 W 7 4; discards 6 12 / 6 10 / 1 9 / 3 7; stock 10",
    "twelve": "build 4 7 5 11; hand 12 3 1 9 10; discards 8 4 / 6 11 / 2 7 / 3 9; stock 2",
    "digging": "build 2 8 5 0; hand 12 5 8 2 11; discards 7 4 / 6 9 / 3 12 / 10 8; stock 7",
}
LESSON_TRIES = 3
PRACTICE_MS = 60_000
_PRACTICE = {"phase": "practice"}
_ROUND = (
    (2, PuzzleKind.STRAIGHT),
    (3, PuzzleKind.STRAIGHT),
    (3, PuzzleKind.TRAP),
    (4, PuzzleKind.STRAIGHT),
)


@cache
def practice_puzzle(name: str, moves: int, kind: PuzzleKind) -> Puzzle:
    """A short puzzle that depends on its name alone, so that everyone practises on the same."""
    [puzzle] = make_puzzles(1, int.from_bytes(name.encode()), [moves], kind)
    return replace(puzzle, id=name)


def practice_round(attempt: int) -> list[Puzzle]:
    return [practice_puzzle(f"practice-{attempt}-{n}", *sort) for n, sort in enumerate(_ROUND, 1)]


def lesson(name: str) -> Puzzle:
    position = Position.parse(LESSONS[name])
    moves = min_moves(position) or 0
    return Puzzle(f"lesson-{name}", position, moves, classify(position, moves))


def run_tutorial(session: Session, step: Tutorial) -> None:
    indices = count()
    words = Wording(session, step.mouse)
    _teach(session, words, indices)
    text = session.language.text
    accuracies: list[float] = []
    title = text("practice.title")
    for attempt in range(1, step.tries + 1):
        page = words.page(title, words.terms(PRACTICE_MS), "puzzle.start")
        solved = _practise(session, words, attempt, page, indices)
        accuracies.append(fmean(solved))
        if accuracies[-1] >= step.criterion:
            break
        title = text("tutorial.again", solved=sum(solved), total=len(solved))
    conclude_practice(session, "skipbo", accuracies, step.criterion)


def _teach(session: Session, words: Wording, indices: Iterator[int]) -> None:
    text = words.text
    welcome: Page | None = words.page(text("tutorial.title"), text("tutorial.text"), "page.next")
    for number, name in enumerate(LESSONS, 1):
        for _ in range(LESSON_TRIES):
            run = PuzzleRun(
                session,
                words,
                lesson(name),
                next(indices),
                _PRACTICE,
                Pace(),
                pointed=True,
                caption=text("tutorial.lesson", number=number, total=len(LESSONS)),
                message=text(f"tutorial.{name}"),
            )
            if welcome and not run.row:
                session.page(welcome, meanwhile=run.screens())
                welcome = None
            if run.play()["solved"]:
                break


def _practise(
    session: Session, words: Wording, attempt: int, page: Page, indices: Iterator[int]
) -> list[bool]:
    """Whether each puzzle of a round was solved. One that was not comes back, pointed out."""
    text = words.text
    solved = []
    for number, puzzle in enumerate(practice_round(attempt), 1):
        caption = text("puzzle.number", number=number, total=len(_ROUND))
        run = PuzzleRun(
            session, words, puzzle, next(indices), _PRACTICE, Pace(PRACTICE_MS), False, caption
        )
        if not run.row:
            session.page(page, meanwhile=run.screens())
            page = words.page(caption, text("puzzle.ready"), "puzzle.start")
        solved.append(bool(run.play()["solved"]))
        if not solved[-1]:
            shown = replace(puzzle, id=f"{puzzle.id}-shown")
            message = text("tutorial.shown")
            PuzzleRun(
                session, words, shown, next(indices), _PRACTICE, Pace(), True, caption, message
            ).play()
    return solved
