"""A person's session at a game table: their keys, their breaks, and the log of all actions."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from ...stimuli.language import Language
from ..logformat.table import Cell, Row, Table
from ..records.log import SessionLog, timestamp
from ..running.frontend import FrontEnd, Paused, Press, Screen, Stopped
from . import keys
from .layout import PERSON, Note, note
from .pause_screen import PauseScreen
from .result_screen import ResultScreen

# Keys are ignored this long after a screen interrupts a game, since they were meant for the game.
IGNORE_KEYS_MS = 400


class Break(NamedTuple):
    """The person paused or read the rules. The table has to be shown again."""

    length_ms: float


@dataclass
class GameSession:
    frontend: FrontEnd
    log: SessionLog
    language: Language
    table: Table
    level: str
    rules: Screen

    def __post_init__(self) -> None:
        self.game = 0
        self.cells: Row = {}  # written into every row of the present game
        self._events = 0
        self._zero_ms = self._since_ms = self.frontend.now()

    def begin_game(self, players: int, seed: int, dealer: int, **cells: Cell) -> None:
        self.game += 1
        self.cells = {"game_seed": seed, "players": players, "dealer": dealer + 1, **cells}
        if self.game == 1:
            self.wait(self.rules)

    def heading(self, title: str) -> Note:
        return note("play.heading", title=title, game=self.game, level=note(f"play.{self.level}"))

    def clock(self, time_ms: float) -> float:
        return time_ms - self._zero_ms

    def record(self, seat: int, actor: str, time_ms: float, cells: Mapping[str, Cell]) -> None:
        self._events += 1
        row: Row = {"game": self.game, "level": self.level, "event": self._events}
        row |= {"seat": seat + 1, "actor": actor, "time_ms": self.clock(time_ms)}
        self.log.write(self.table, {**self.cells, **row, **cells})

    def record_press(self, press: Press, cells: Mapping[str, Cell]) -> Row:
        """Log what the person did. Returns the disturbances since their last key."""
        counted = self.frontend.disturbances()
        noted: Row = {"lost_focus": counted.lost_focus, "clock_step_ms": counted.clock_step_ms}
        self.record(PERSON, "person", press.time_ms, {"key": press.logged, **noted, **cells})
        return noted | {"unmapped_presses": counted.unmapped_presses}

    def listen(self, wanted: Collection[str], until_ms: float | None) -> Press | Break | None:
        """The person's next key, or None at `until_ms`. Breaks are taken here."""
        try:
            press = self.frontend.next_press([*wanted, keys.RULES], self._since_ms, until_ms)
        except Paused:
            left = self.frontend.now()
            self._pause()
            return Break(self.frontend.now() - left)
        if press is None or press.key != keys.RULES:
            return press
        self._read_rules(press)
        return Break(self.frontend.now() - press.time_ms)

    def wait(
        self,
        screen: Screen,
        wanted: Collection[str] = (keys.GO_ON,),
        longest_ms: float | None = None,
        ignore_ms: float = 0,
    ) -> str | None:
        """Show `screen` until one of `wanted`, which is returned, or for `longest_ms`."""
        while True:
            try:
                onset = self.frontend.show(screen)
                self.log.sync()
                until = None if longest_ms is None else onset + longest_ms
                press = self.frontend.next_press([*wanted, keys.RULES], onset + ignore_ms, until)
                if press is None or press.key != keys.RULES or screen == self.rules:
                    break
                self._read_rules(press)
            except Paused:
                self._pause()
        self._since_ms = self.frontend.now()
        if press is None:
            return None
        self.record_press(press, {"action": "finish" if press.key == keys.FINISH else "go_on"})
        return press.key

    def wants_more(self, result: ResultScreen) -> bool:
        if result.is_last:
            with suppress(Stopped):  # The games are over, so stopping counts as finishing.
                self.wait(result, [keys.FINISH], ignore_ms=IGNORE_KEYS_MS)
            return False
        return self.wait(result, [keys.GO_ON, keys.FINISH], ignore_ms=IGNORE_KEYS_MS) == keys.GO_ON

    def _read_rules(self, press: Press) -> None:
        self.record_press(press, {"action": "rules"})
        self.wait(self.rules)

    def _pause(self) -> None:
        self.record_press(Press("escape", self.frontend.now()), {"action": "pause"})
        self.log.record["gaps"].append({"reason": "pause", "time": timestamp(), "game": self.game})
        self.log.save()
        try:
            self.frontend.next_press([keys.GO_ON], self.frontend.show(PauseScreen()))
        except Paused:
            raise Stopped("escape") from None
        self._since_ms = self.frontend.now()
