"""Planning episodes: see a board, answer Stroop'd cards, then play the board at speed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...stimuli.scene import Area
from ...stimuli.skipbo.puzzles import Puzzle, PuzzleKind
from ...stimuli.tasks.task import Task
from ..design.puzzle_steps import Episodes
from ..logformat.markers import Marker
from ..logformat.planning import PUZZLES
from ..logformat.table import Row
from ..running.frontend import Paused
from ..running.screens import Blank, Page
from ..running.seat import Seat
from ..running.session import Session
from ..running.trials import TrialLoop
from .order import loads_mixed
from .play import Pace, PuzzleRun, solution
from .puzzle_screen import TableScreen
from .tutorial import practice_puzzle
from .wording import Wording

# Time to move the hands from the colour keys to the table's, before the board is back.
HANDS_BACK_MS = 1500
# The Space that opened an episode must not also end its planning, if it is struck twice.
SHORTEST_STUDY_MS = 500
_MARKERS = {
    "plan": Marker.BOARD_PLAN,
    "memory": Marker.BOARD_MEMORY,
    "control": Marker.BOARD_CONTROL,
}
# Nothing to click, but the pointer shows, so that it is found before the clock runs.
_POINTER = (Area("", 0, 0, 0, 0),)


class Episode(NamedTuple):
    """`done` is the progress bar before it."""

    load: str
    puzzle: Puzzle
    phase: str
    caption: str
    done: float


def episodes_of(seat: Seat, step: Episodes) -> Iterator[Episode]:
    text = seat.language.text
    for load in reversed(step.loads) if step.practice else ():
        puzzle = practice_puzzle(f"practice-{load}", 3, PuzzleKind.TRAP)
        yield Episode(load, puzzle, "practice", text("practice.title"), seat.progress(0, 1))
    tests = loads_mixed(step.pairs(), step.loads, seat.rng("order"))
    for index, (load, puzzle) in enumerate(tests):
        caption = text("episode.number", number=index + 1, total=len(tests))
        yield Episode(load, puzzle, "test", caption, seat.progress(index, len(tests)))


def episode_introduction(words: Wording, step: Episodes) -> Iterator[Page]:
    for name in ("intro", "three_kinds" if step.memory else "kinds"):
        text = words.text(f"episode.{name}", seconds=f"{step.move_ms / 1000:g}")
        page = words.page(words.text("episode.title"), text, "page.next")
        yield replace(page, prose=name == "three_kinds")


def announcement(words: Wording, step: Episodes, episode: Episode) -> Page:
    title = f"{episode.caption}: {words.text(f'episode.{episode.load}_title')}"
    text = words.text(f"episode.{episode.load}", seconds=round(step.study_ms / 1000))
    return words.page(title, text, "episode.show", episode.done)


def fingers_page(seat: Seat, task: Task, step: Episodes) -> Page:
    language, hand = seat.language, seat.key_map(task)
    title = language.text("episode.fingers", keys=" ".join(hand.labels))
    pictures = hand.sprites(language, -0.05)
    page = Page(title, task.rule_text(step.rule), language.text("page.start"), pictures)
    return replace(page, prompt="", keys=()) if step.wait_ms else page


def run_episodes(session: Session, step: Episodes) -> None:
    played = [row for row in session.log.rows(PUZZLES) if row["step"] != session.step]
    before = sum(row["episode"] is not None for row in played)
    pages = episode_introduction(Wording(session, step.mouse), step)
    for index, episode in enumerate(episodes_of(session, step)):
        run = _EpisodeRun(session, step, episode, index, before + index + 1)
        if not run.board.row:
            for page in pages:  # These are used up by the first episode that runs.
                session.page(page)
            run.run(_yoked_ms(played, step))
        played.append(run.board.play())


def _yoked_ms(played: list[Row], step: Episodes) -> float:
    """How long the latest plan board of the test was studied."""
    plans = (row for row in reversed(played) if (row["load"], row["phase"]) == ("plan", "test"))
    return float(next((row["study_ms"] for row in plans), None) or step.first_control_ms)


class _EpisodeRun:
    """`index` is its place in the step, from 0, and `number` that in the session."""

    def __init__(
        self, session: Session, step: Episodes, episode: Episode, index: int, number: int
    ) -> None:
        self.session, self.step, self.episode = session, step, episode
        self.load, puzzle, phase, caption, _ = episode
        cells: Row = {"load": self.load, "episode": number}
        self.words = Wording(session, step.mouse)
        pointed = self.load == "control"
        self.board = PuzzleRun(
            session,
            self.words,
            puzzle,
            index,
            cells | {"phase": phase},
            Pace(move_ms=step.move_ms),
            pointed,
            caption,
            session.language.text("episode.follow") if pointed else "",
        )
        run = session.deal(step, index)
        self.cards = TrialLoop(session, run, phase, index, cells | {"puzzle": puzzle.id})

    def run(self, yoked_ms: float) -> None:
        """Everything up to the board's return.

        After a gap the board is studied again, so that no `plan` card is met without a plan.
        """
        while True:
            try:
                if self.cards.finished:
                    self._wait_until_ready()
                else:
                    self._announce()
                    self._study(yoked_ms)
                    self._fingers()
                    self.cards.play_on()
                self._hands_back()
                return
            except Paused:
                self.board.pause()

    def _announce(self) -> None:
        page = announcement(self.words, self.step, self.episode)
        screens = [self._studied(), *self.board.screens(), *self.cards.screens()]
        self.session.page(page, meanwhile=screens)

    def _studied(self) -> TableScreen:
        message = self.words.text(f"episode.{self.load}_board", moves=self.board.puzzle.min_moves)
        screen = replace(self.board.screen(message), pointer=None)
        if self.load == "memory":
            screen = replace(screen, solution=solution(self.board.puzzle))
        return replace(screen, mode="look" if self.load == "control" else "plan")

    def _study(self, yoked_ms: float) -> None:
        session, frontend = self.session, self.session.frontend
        self.board.note()
        onset = frontend.show(self._studied())
        session.mark(_MARKERS[self.load], onset)
        if self.load == "control":
            frontend.next_press((), onset, onset + yoked_ms)
        else:
            frontend.next_press(("space",), onset + SHORTEST_STUDY_MS, onset + self.step.study_ms)
        hidden = frontend.show(Blank())
        # A second look after a gap is brief, and would shorten the control boards yoked to it.
        self.board.note(study_ms=self.board.noted.get("study_ms", round(hidden - onset, 3)))

    def _fingers(self) -> None:
        """Unlike `Session.page`, this lets `Paused` through: a plan does not last a pause."""
        page, wait_ms = (
            fingers_page(self.session, self.cards.run.task, self.step),
            self.step.wait_ms,
        )
        onset = self.session.frontend.show(page)
        self.session.frontend.next_press(page.keys, onset, wait_ms and onset + wait_ms)

    def _wait_until_ready(self) -> None:
        page = self.words.page(self.board.caption, self.words.text("episode.back"), "page.next")
        self.session.page(page, meanwhile=self.board.screens())

    def _hands_back(self) -> None:
        frontend, text = self.session.frontend, self.words.text
        page = Page(text("episode.back_title"), text("episode.back"), keys=())
        onset = frontend.show(replace(page, areas=_POINTER * self.step.mouse))
        frontend.next_press((), onset, onset + HANDS_BACK_MS)
