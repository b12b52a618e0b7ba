"""Reading one move from the keys or the mouse: a card, then a building pile."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ...stimuli.skipbo.board import Play
from ...stimuli.skipbo.rules import Refusal
from ..design.puzzle_steps import CANCEL, GIVE_UP
from ..logformat.markers import Marker
from ..running.frontend import Press
from ..running.session import Session
from .controls import Controls
from .puzzle_screen import TableScreen
from .wording import Wording

WARNING_MS = 10_000


@dataclass(frozen=True)
class Choice:
    play: Play
    card: Press
    pile: Press


@dataclass
class Chooser:
    """`screen` gives the table with a message. If it `warns`, it says when time is nearly up."""

    session: Session
    words: Wording
    controls: Controls
    screen: Callable[[str], TableScreen]
    warns: bool
    cancels: int = 0  # since the last attempt
    strays: int = 0  # presses that chose nothing

    def __post_init__(self) -> None:
        self._spots = {key.name: spot for spot, key in self.controls.spots}
        self._piles = [key.name for key in self.controls.piles]
        self._chosen: Press | None = None
        self._asking = False

    def notices(self) -> list[str]:
        return [self.words.text(f"puzzle.{name}") for name in ("card_first", "soon", "sure")]

    def choose(self, since: float, deadline: float | None, is_lost: bool) -> Choice | str:
        """The next move, or else how the puzzle ended.

        Giving up takes a second press, unless the screen has said that the puzzle `is_lost`.
        """
        self._chosen, self._asking = None, False
        while press := self._next_press(since, deadline):
            asked, self._asking = self._asking, press.key == GIVE_UP
            if self._asking and (asked or is_lost):
                self.session.mark(Marker.GAVE_UP, press.time_ms)
                return "gave_up"
            if press.key in self._piles and self._chosen:
                play = Play(self._spots[self._chosen.key], self._piles.index(press.key))
                return Choice(play, self._chosen, press)
            if self._asking or (asked and press.key == CANCEL):
                self._show("")
            elif asked or not self._chosen or press.key != self._chosen.key:
                notice = self._take(press)
                self.strays += bool(notice)
                self._show(notice)
        self.session.mark(Marker.TIMEOUT, deadline)
        return "timeout"

    def _take(self, press: Press) -> str:
        """Lift a card or put it back. Return a notice if the press can do neither."""
        if press.key in self._piles:
            return self.words.text("puzzle.card_first")
        if self._chosen:
            if press.key == self._chosen.key:
                return ""
            self._chosen = None
            self.cancels += 1
            self.session.mark(Marker.CARD_PUT_BACK, press.time_ms)
        if press.key == CANCEL:
            return ""
        if self.screen("").board.card(self._spots[press.key]) is None:
            return refusal_text(self.words, Refusal.NO_CARD)
        self._chosen = press
        self.session.mark(Marker.CARD_CHOSEN, press.time_ms)
        return ""

    def _show(self, notice: str) -> None:
        screen = self.screen(notice or (self.words.text("puzzle.sure") if self._asking else ""))
        spot = self._spots[self._chosen.key] if self._chosen else None
        self.session.frontend.show(replace(screen, chosen=spot, asking=self._asking))

    def _next_press(self, since: float, deadline: float | None) -> Press | None:
        now = self.session.frontend.now()
        if deadline and self.warns and deadline - now > WARNING_MS:
            if press := self._listen(since, deadline - WARNING_MS):
                return press
            self._show(self.words.text("puzzle.soon"))
        return self._listen(since, deadline)

    def _listen(self, since: float, until: float | None) -> Press | None:
        """Where only the mouse is meant to be used, a key is a stray press."""
        keys = (*self._spots, *self._piles, CANCEL, GIVE_UP)
        while press := self.session.frontend.next_press(keys, since, until):
            if press.by == "mouse" or not self.words.mouse:
                break
            self.strays += 1
        return press


def refusal_text(words: Wording, reason: Refusal) -> str:
    return words.text(f"skipbo_refusal.{reason.name.lower()}")
