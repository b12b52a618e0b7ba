"""One puzzle, from its onset to its row: two presses a move, judged, graded and logged."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ...stimuli.skipbo.board import Board, Play, Spot
from ...stimuli.skipbo.puzzles import Puzzle
from ...stimuli.skipbo.rules import Refusal, Source
from ...stimuli.skipbo.solver import Distances
from ..design.puzzle_steps import SPARE_MOVES
from ..logformat.markers import Marker
from ..logformat.planning import MOVES, PUZZLES
from ..logformat.puzzle_rows import distances_from, ending, judge_move, result, time_used
from ..logformat.table import Cell, Row
from ..running.frontend import Paused, Screen
from ..running.session import Session
from .choosing import WARNING_MS, Choice, Chooser, refusal_text
from .controls import Controls
from .puzzle_screen import Spares, TableScreen
from .wording import Wording

RESULT_MS = 1200
_OPEN = "open_puzzle"  # in the session file: the puzzle that has been seen and is not finished
_NOTICES = (Refusal.NO_CARD, Refusal.NEEDS_ONE, Refusal.NOT_NEXT)


class Pace(NamedTuple):
    """The time allowed for the whole puzzle, or for each move; by default, no limit."""

    limit_ms: float | None = None
    move_ms: float | None = None


def pointer(distances: Distances, board: Board, moves_left: int) -> Play | None:
    """The next move of a shortest solution, if the moves left are enough for one."""
    if not 0 < (distances[board.position] or 0) <= moves_left:
        return None
    return board.play(distances.optimal_moves(board.position)[0])


def solution(puzzle: Puzzle) -> tuple[Play, ...]:
    """The line that the marks would point out."""
    board, line, distances = Board.of(puzzle.position), [], distances_from(puzzle.position)
    while play := pointer(distances, board, puzzle.min_moves):
        line.append(play)
        board = board.after(play)
    return tuple(line)


@dataclass
class PuzzleRun:
    """A puzzle in a session, which `play` takes up wherever it was left.

    `index` says which of its step's puzzles this is, from 0. `cells` go into each of its rows.
    If `pointed`, each move of a shortest solution is marked on the table.
    """

    session: Session
    words: Wording
    puzzle: Puzzle
    index: int
    cells: Mapping[str, Cell]
    pace: Pace
    pointed: bool = False
    caption: str = ""
    message: str = ""  # by default, the goal
    _moves: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        session = self.session
        done = [row for row in session.earlier(PUZZLES) if row["step"] == session.step]
        self.row: Row | None = done[self.index] if self.index < len(done) else None
        if self.row:
            return
        self._number = session.next_number(PUZZLES, "puzzle_trial")
        self._controls = Controls.of(self.words)
        warns = (self.pace.limit_ms or 0) > WARNING_MS
        self._chooser = Chooser(session, self.words, self._controls, self.screen, warns)
        self._distances = distances_from(self.puzzle.position)
        self._board = Board.of(self.puzzle.position)
        self._budget = self._left = self.puzzle.min_moves + SPARE_MOVES
        # What is known of its row before the end.
        self.noted: dict[str, Any] = {"unmapped_presses": 0, "lost_focus": False}
        self._take_up()

    def _take_up(self) -> None:
        """Restore what happened before the session was resumed."""
        left_open = self.session.log.record.get(_OPEN, {})
        self.noted["interrupted"] = left_open.get("puzzle_trial") == self._number
        if self.noted["interrupted"]:
            self.noted |= left_open | {"interrupted": True}
        for row in self.session.earlier(MOVES):
            if row["puzzle_trial"] == self._number:
                self._moves.append(move := dict[str, Any](row))
                self.noted["interrupted"] = True
                if move["legal"]:
                    spot = Spot(Source(move["card_source"]), (move["slot"] or 1) - 1)
                    self._board = self._board.after(Play(spot, move["pile"] - 1))
                    self._left -= 1

    def note(self, **cells: Cell) -> None:
        """Put on record that the board is being shown, so that a resumed session knows it."""
        self.noted |= cells
        log = self.session.log
        log.record[_OPEN] = self.noted | {"puzzle_trial": self._number}
        if log.durable:
            log.save()

    def pause(self) -> None:
        self.noted["interrupted"] = True
        self.session.pause()

    def screen(self, message: str = "") -> TableScreen:
        """The table as it stands."""
        marked = self._pointer()
        if self.pointed and marked is None:
            message = message or self.words.text("puzzle.lost")
        return TableScreen(
            self._board,
            self._controls,
            "hurry" if self.pace.move_ms else "play",
            message or self.message or self.words.goal(self.puzzle.min_moves),
            self._left,
            self._budget,
            self.caption,
            pointer=marked,
        )

    def screens(self) -> list[Screen]:
        """Enough to build, beforehand, all that playing can show."""
        first = self.screen()
        notices = [*(refusal_text(self.words, why) for why in _NOTICES), *self._chooser.notices()]
        return [
            Spares(),
            replace(first, asking=True),
            *(replace(first, moves_left=left) for left in range(self._budget + 1)),
            *(replace(first, chosen=spot) for spot, _ in self._controls.spots),
            *(replace(first, message=notice) for notice in notices),
        ]

    def _pointer(self) -> Play | None:
        return pointer(self._distances, self._board, self._left) if self.pointed else None

    def play(self) -> Row:
        """Play what is left of the puzzle, show how it ended, and return its row."""
        if self.row is None:
            self.note()
            ended = self._ending()
            while ended is None:
                try:
                    ended = self._play_on()
                except Paused:
                    self.pause()
            self.row = self._write_result(ended)
            self._show_result("minimum" if self.row["solved_in_minimum"] else ended)
        return self.row

    def _ending(self) -> str | None:
        return ending(self._board.position, self._left)

    def _play_on(self) -> str:
        """Take moves until the puzzle ends, and say how. Raises `Paused`."""
        session, frontend = self.session, self.session.frontend
        frontend.disturbances()
        since = frontend.show(self.screen())
        session.mark(Marker.BOARD_PLAY, since)
        self.noted.setdefault("onset_ms", session.clock(since))
        limit_ms, move_ms = self.pace
        allowed = move_ms or (limit_ms and limit_ms - time_used(self._moves))
        deadline = None if allowed is None else since + allowed
        while True:
            choice = self._chooser.choose(since, deadline, self.pointed and not self._pointer())
            if isinstance(choice, str):
                return choice
            refusal = self._attempt(since, choice)
            since = choice.pile.time_ms
            if ended := self._ending():
                return ended
            if move_ms and not refusal:
                deadline = since + move_ms
            frontend.show(self.screen(refusal))
            session.sync()

    def _attempt(self, since: float, choice: Choice) -> str:
        """Have the move judged and logged. Return the reason, in words, if it was refused."""
        session, first, second = self.session, choice.card, choice.pile
        self._board, refusal, cells = judge_move(self.puzzle, self._board, choice.play)
        self._left -= not refusal
        session.mark(Marker.ILLEGAL_MOVE if refusal else Marker.LEGAL_MOVE, second.time_ms)
        row = self._identity() | {
            **cells,
            "attempt": len(self._moves) + 1,
            "source_key": first.logged,
            "pile_key": second.logged,
            "onset_ms": session.clock(since),
            "source_rt_ms": round(first.time_ms - since, 3),
            "pile_rt_ms": round(second.time_ms - first.time_ms, 3),
            "cancels": self._chooser.cancels,
            "clock_step_ms": self._count_disturbances(),
            "after_gap": session.after_gap,
        }
        session.log.write(MOVES, row)
        session.after_gap, self._chooser.cancels = False, 0
        self._moves.append(row)
        return refusal_text(self.words, refusal) if refusal else ""

    def _count_disturbances(self) -> float | None:
        """Add them to the puzzle's row, and return any step of the clock."""
        counted = self.session.frontend.disturbances()
        self.noted["unmapped_presses"] += counted.unmapped_presses + self._chooser.strays
        self._chooser.strays = 0
        self.noted["lost_focus"] |= counted.lost_focus
        return counted.clock_step_ms

    def _identity(self) -> Row:
        where = {"step": self.session.step, "puzzle_trial": self._number}
        return {**self.cells, **where, "puzzle": self.puzzle.id}

    def _write_result(self, ended: str) -> Row:
        self._count_disturbances()
        outcome = result(self.puzzle, self._moves, ended, self._chooser.cancels)
        row = self.noted | self._identity() | outcome
        # The last move must be on the disk first, or a power cut could leave a result without it.
        self.session.sync()
        self.session.log.write(PUZZLES, row)
        self.session.log.record.pop(_OPEN, None)
        return row

    def _show_result(self, name: str) -> None:
        session = self.session
        message = session.language.text(f"puzzle_result.{name}")
        onset = session.frontend.show(replace(self.screen(message), mode="look", pointer=None))
        session.sync()
        try:
            session.frontend.next_press((), onset, onset + RESULT_MS)
        except Paused:
            session.pause()
