"""Planning episodes: see a board, answer Stroop'd cards, then play the board at speed."""

from dataclasses import replace

from ...stimuli.skipbo.puzzles import Puzzle, PuzzleKind
from ..design.puzzle_steps import Episodes
from ..logformat.markers import Marker
from ..logformat.planning import PUZZLES
from ..logformat.table import Row
from ..running.frontend import Paused
from ..running.screens import Blank, Page
from ..running.session import Session
from ..running.trials import TrialLoop
from .order import LOADS, loads_mixed
from .play import Pace, PuzzleRun
from .puzzles import progress
from .table import TableScreen
from .tutorial import practice_puzzle

# Time to move the hands from the colour keys to the table's, before the board is back.
HANDS_BACK_MS = 1500
# The Space that opened an episode must not also end its planning, if it is struck twice.
SHORTEST_STUDY_MS = 500


def run_episodes(session: Session, step: Episodes) -> None:
    text = session.language.text
    tests = loads_mixed(step.pairs(), session.rng("order"))
    practice = [
        (load, practice_puzzle(f"practice-{load}", 3, PuzzleKind.TRAP))
        for load in (reversed(LOADS) if step.practice else ())
    ]
    played = [row for row in session.log.rows(PUZZLES) if row["step"] != session.step]
    before = sum(row["episode"] is not None for row in played)
    introduced = False
    for index, (load, puzzle) in enumerate([*practice, *tests]):
        number = index + 1 - len(practice)
        cells: Row = {"load": load, "episode": before + index + 1}
        if number > 0:
            caption = text("episode.number", number=number, total=len(tests))
        else:
            caption = text("practice.title")
        phase = "test" if number > 0 else "practice"
        episode = _Episode(session, step, puzzle, index, phase, cells, caption)
        if not episode.board.row:
            if not introduced:
                _introduce(session, step)
                introduced = True
            episode.run(_yoked_ms(played, step), progress(session, max(0, number - 1), len(tests)))
        played.append(episode.board.play())


def _introduce(session: Session, step: Episodes) -> None:
    text = session.language.text
    for name in ("intro", "kinds"):
        words = text(f"episode.{name}", seconds=f"{step.move_ms / 1000:g}")
        session.page(Page(text("episode.title"), words, text("page.next")))


def _yoked_ms(played: list[Row], step: Episodes) -> float:
    """How long the latest plan board of the test was studied."""
    plans = (row for row in reversed(played) if (row["load"], row["phase"]) == ("plan", "test"))
    return float(next((row["study_ms"] for row in plans), None) or step.first_control_ms)


class _Episode:
    def __init__(
        self,
        session: Session,
        step: Episodes,
        puzzle: Puzzle,
        index: int,
        phase: str,
        cells: Row,
        caption: str,
    ) -> None:
        self.session, self.step, self.load = session, step, cells["load"]
        pointed = self.load == "control"
        self.board = PuzzleRun(
            session,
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

    def run(self, yoked_ms: float, done: float) -> None:
        """Everything up to the board's return.

        After a gap the board is studied again, so that no `plan` card is met without a plan.
        """
        while True:
            try:
                if self.cards.finished:
                    self._wait_until_ready()
                else:
                    self._announce(done)
                    self._study(yoked_ms)
                    self._fingers()
                    self.cards.play_on()
                self._hands_back()
                return
            except Paused:
                self.board.pause()

    def _announce(self, done: float) -> None:
        text = self.session.language.text
        title = f"{self.board.caption}: {text(f'episode.{self.load}_title')}"
        words = text(f"episode.{self.load}", seconds=round(self.step.study_ms / 1000))
        page = Page(title, words, text("episode.show"), progress=done)
        screens = [self._studied(), *self.board.screens(), *self.cards.screens()]
        self.session.page(page, meanwhile=screens)

    def _studied(self) -> TableScreen:
        text = self.session.language.text
        message = text(f"episode.{self.load}_board", moves=self.board.puzzle.min_moves)
        screen = replace(self.board.screen(message), pointer=None)
        return replace(screen, mode="plan" if self.load == "plan" else "look")

    def _study(self, yoked_ms: float) -> None:
        session, frontend = self.session, self.session.frontend
        self.board.note()
        onset = frontend.show(self._studied())
        if self.load == "plan":
            session.mark(Marker.BOARD_PLAN, onset)
            frontend.next_press(("space",), onset + SHORTEST_STUDY_MS, onset + self.step.study_ms)
        else:
            session.mark(Marker.BOARD_CONTROL, onset)
            frontend.next_press((), onset, onset + yoked_ms)
        hidden = frontend.show(Blank())
        # A second look after a gap is brief, and would shorten the control boards yoked to it.
        self.board.note(study_ms=self.board.noted.get("study_ms", round(hidden - onset, 3)))

    def _fingers(self) -> None:
        """Unlike `Session.page`, this lets `Paused` through: a plan does not last a pause."""
        language, hand = self.session.language, self.session.key_map(self.cards.run.task)
        page = Page(
            language.text("episode.fingers", keys=" ".join(hand.labels)),
            language.text("rule.ink"),
            language.text("page.start"),
            hand.sprites(language, -0.05),
        )
        self.session.frontend.next_press(page.keys, self.session.frontend.show(page))

    def _wait_until_ready(self) -> None:
        text = self.session.language.text
        page = Page(self.board.caption, text("episode.back"), text("page.next"))
        self.session.page(page, meanwhile=self.board.screens())

    def _hands_back(self) -> None:
        frontend, text = self.session.frontend, self.session.language.text
        onset = frontend.show(Page(text("episode.back_title"), text("episode.back"), keys=()))
        frontend.next_press((), onset, onset + HANDS_BACK_MS)
