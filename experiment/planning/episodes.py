"""Planning episodes: see a board, answer Stroop'd cards, then play the board at speed."""

from dataclasses import replace

from ...stimuli.scene import Area
from ...stimuli.skipbo.puzzles import Puzzle, PuzzleKind
from ..design.puzzle_steps import Episodes
from ..logformat.markers import Marker
from ..logformat.planning import PUZZLES
from ..logformat.table import Row
from ..running.frontend import Paused
from ..running.screens import Blank, Page
from ..running.session import Session
from ..running.trials import TrialLoop
from .order import loads_mixed
from .play import Pace, PuzzleRun
from .puzzle_screen import TableScreen
from .puzzles import progress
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


def run_episodes(session: Session, step: Episodes) -> None:
    text = session.language.text
    tests = loads_mixed(step.pairs(), step.loads, session.rng("order"))
    practice = [
        (load, practice_puzzle(f"practice-{load}", 3, PuzzleKind.TRAP))
        for load in (reversed(step.loads) if step.practice else ())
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
    words = Wording(session, step.mouse)
    for name in ("intro", "three_kinds" if step.memory else "kinds"):
        text = words.text(f"episode.{name}", seconds=f"{step.move_ms / 1000:g}")
        page = words.page(words.text("episode.title"), text, "page.next")
        session.page(replace(page, prose=name == "three_kinds"))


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
        self.session, self.step, self.load = session, step, str(cells["load"])
        self.words = Wording(session, step.mouse)
        pointed = self.load == "control"
        self.board = PuzzleRun(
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
        page = self.words.page(title, words, "episode.show", done)
        screens = [self._studied(), *self.board.screens(), *self.cards.screens()]
        self.session.page(page, meanwhile=screens)

    def _studied(self) -> TableScreen:
        message = self.words.text(f"episode.{self.load}_board", moves=self.board.puzzle.min_moves)
        screen = replace(self.board.screen(message), pointer=None)
        if self.load == "memory":
            screen = replace(screen, solution=self.board.solution())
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
        language, hand = self.session.language, self.session.key_map(self.cards.run.task)
        page = Page(
            language.text("episode.fingers", keys=" ".join(hand.labels)),
            self.cards.run.task.rule_text(self.step.rule),
            language.text("page.start"),
            hand.sprites(language, -0.05),
        )
        if wait_ms := self.step.wait_ms:
            page = replace(page, prompt="", keys=())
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
