"""One puzzle, from its onset to its row: two keys a move, judged, graded and logged."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from ...stimuli.skipbo.greedy import greedy_moves
from ...stimuli.skipbo.position import Position
from ...stimuli.skipbo.puzzles import Puzzle
from ...stimuli.skipbo.rules import IllegalMove, Refusal, Source
from ...stimuli.skipbo.solver import Distances, Grade, grade
from ..design.puzzle_steps import CANCEL, GIVE_UP, SPARE_MOVES
from ..logformat.markers import Marker
from ..logformat.planning import MOVES, PUZZLES
from ..logformat.table import Cell, Row
from ..running.frontend import Paused, Press, Screen
from ..running.session import Session
from .board import Board, Play, Spot, spots_by_key
from .result import result, time_used
from .table import Controls, Spares, TableScreen

RESULT_MS = 1200
WARNING_MS = 10_000
_OPEN = "open_puzzle"  # in the session file: the puzzle that has been seen and is not finished
_NOTICES = (Refusal.NO_CARD, Refusal.NEEDS_ONE, Refusal.NOT_NEXT)


class Pace(NamedTuple):
    """The time allowed for the whole puzzle, or for each move; by default, no limit."""

    limit_ms: float | None = None
    move_ms: float | None = None


@lru_cache(maxsize=128)
def _distances(position: Position) -> Distances:
    return Distances(position)


@dataclass
class PuzzleRun:
    """A puzzle in a session, which `play` takes up wherever it was left.

    `index` says which of its step's puzzles this is, from 0. `cells` go into each of its rows.
    If `pointed`, each move of a shortest solution is marked on the table.
    """

    session: Session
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
        self._keys = session.protocol.skipbo_keys
        self._spots = spots_by_key(self._keys)
        self._controls = Controls.of(self._keys, session.key_label, session.language)
        self._distances = _distances(self.puzzle.position)
        self._board = Board.of(self.puzzle.position)
        self._budget = self._left = self.puzzle.min_moves + SPARE_MOVES
        self._cancels = 0  # since the last attempt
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
        pointer, text = self._pointer(), self.session.language.text
        if self.pointed and pointer is None:
            message = message or text("puzzle.lost", give_up=self.session.key_label(GIVE_UP))
        moves = self.puzzle.min_moves
        goal = text("puzzle.goal", moves=moves) if moves > 1 else text("puzzle.goal_one")
        return TableScreen(
            self._board,
            self._controls,
            "hurry" if self.pace.move_ms else "play",
            message or self.message or goal,
            self._left,
            self._budget,
            self.caption,
            pointer=pointer,
        )

    def screens(self) -> list[Screen]:
        """Enough to build, beforehand, all that playing can show."""
        first, text = self.screen(), self.session.language.text
        notices = [*map(self._refusal, _NOTICES), text("puzzle.card_first"), text("puzzle.soon")]
        return [
            Spares(),
            *(replace(first, moves_left=left) for left in range(self._budget + 1)),
            *(replace(first, chosen=spot) for spot in self._spots.values()),
            *(replace(first, message=notice) for notice in notices),
        ]

    def _pointer(self) -> Play | None:
        position = self._board.position
        if not self.pointed or not 0 < (self._distances[position] or 0) <= self._left:
            return None
        return self._board.play(self._distances.optimal_moves(position)[0])

    def _refusal(self, reason: Refusal) -> str:
        return self.session.language.text(f"skipbo_refusal.{reason.name.lower()}")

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
        position = self._board.position
        if position.stock_top is None:
            return "solved"
        if self._left == 0:
            return "budget"
        return None if position.legal_moves() else "stuck"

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
            keys = self._two_keys(since, deadline)
            if isinstance(keys, str):
                return keys
            refusal = self._attempt(since, *keys)
            since = keys[1].time_ms
            if ended := self._ending():
                return ended
            if move_ms and not refusal:
                deadline = since + move_ms
            frontend.show(self.screen(refusal))
            session.sync()

    def _two_keys(self, since: float, deadline: float | None) -> tuple[Press, Press] | str:
        """The presses that choose a card and a pile, or else how the puzzle ended."""
        session, text = self.session, self.session.language.text
        chosen: Press | None = None
        while press := self._next_press(since, deadline, chosen):
            key, notice = press.key, ""
            if key == GIVE_UP:
                session.mark(Marker.GAVE_UP, press.time_ms)
                return "gave_up"
            if key in self._keys.piles:
                if chosen:
                    return chosen, press
                notice = text("puzzle.card_first")
            elif chosen and key == chosen.key:
                continue
            else:
                if chosen:
                    self._cancels += 1
                    session.mark(Marker.CARD_PUT_BACK, press.time_ms)
                chosen = None
                if key != CANCEL and self._board.card(self._spots[key]) is None:
                    notice = self._refusal(Refusal.NO_CARD)
                elif key != CANCEL:
                    chosen = press
                    session.mark(Marker.CARD_CHOSEN, press.time_ms)
            self.noted["unmapped_presses"] += bool(notice)
            self._show(notice, chosen)
        session.mark(Marker.TIMEOUT, deadline)
        return "timeout"

    def _show(self, notice: str, chosen: Press | None) -> None:
        spot = self._spots[chosen.key] if chosen else None
        self.session.frontend.show(replace(self.screen(notice), chosen=spot))

    def _next_press(
        self, since: float, deadline: float | None, chosen: Press | None
    ) -> Press | None:
        """The next key of the table. Towards the end of a long time limit, it warns."""
        frontend, keys = self.session.frontend, (*self._spots, *self._keys.piles, CANCEL, GIVE_UP)
        if deadline and (self.pace.limit_ms or 0) > WARNING_MS < deadline - frontend.now():
            if press := frontend.next_press(keys, since, deadline - WARNING_MS):
                return press
            self._show(self.session.language.text("puzzle.soon"), chosen)
        return frontend.next_press(keys, since, deadline)

    def _attempt(self, since: float, first: Press, second: Press) -> str:
        """Have the move judged and logged. Return the reason, in words, if it was refused."""
        session, before = self.session, self._board
        attempt = Play(self._spots[first.key], self._keys.piles.index(second.key))
        refusal = ""
        try:
            self._board = before.after(attempt)
            self._left -= 1
        except IllegalMove as illegal:
            refusal = self._refusal(illegal.reason)
        session.mark(Marker.ILLEGAL_MOVE if refusal else Marker.LEGAL_MOVE, second.time_ms)
        distances = self._distances[before.position], self._distances[self._board.position]
        row = self._identity() | {
            "attempt": len(self._moves) + 1,
            "position": str(before.position),
            "card_source": attempt.spot.source,
            "slot": None if attempt.spot.source == Source.STOCK else attempt.spot.slot + 1,
            "card": before.card(attempt.spot),
            "pile": attempt.pile + 1,
            "legal": not refusal,
            "distance_before": distances[0],
            "distance_after": distances[1],
            "grade": Grade.ILLEGAL if refusal else grade(*distances),
            "greedy": before.move(attempt) in greedy_moves(before.position),
            "source_key": first.key,
            "pile_key": second.key,
            "onset_ms": session.clock(since),
            "source_rt_ms": round(first.time_ms - since, 3),
            "pile_rt_ms": round(second.time_ms - first.time_ms, 3),
            "cancels": self._cancels,
            "clock_step_ms": self._count_disturbances(),
            "after_gap": session.after_gap,
        }
        session.log.write(MOVES, row)
        session.after_gap, self._cancels = False, 0
        self._moves.append(row)
        return refusal

    def _count_disturbances(self) -> float | None:
        """Add them to the puzzle's row, and return any step of the clock."""
        counted = self.session.frontend.disturbances()
        self.noted["unmapped_presses"] += counted.unmapped_presses
        self.noted["lost_focus"] |= counted.lost_focus
        return counted.clock_step_ms

    def _identity(self) -> Row:
        where = {"step": self.session.step, "puzzle_trial": self._number}
        return {**self.cells, **where, "puzzle": self.puzzle.id}

    def _write_result(self, ended: str) -> Row:
        self._count_disturbances()
        row = self.noted | self._identity() | result(self.puzzle, self._moves, ended, self._cancels)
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
