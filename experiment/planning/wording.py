"""What the Skip-Bo steps say, in the form that is true of the keyboard or of the mouse."""

from dataclasses import dataclass

from ..design.puzzle_steps import CANCEL, GIVE_UP, SPARE_MOVES
from ..running.screens import Page
from ..running.seat import Seat

# Texts that speak of keys, each with its counterpart in the section `mouse`.
_BY_MOUSE = {
    "puzzle.terms": "mouse.terms",
    "puzzle.sure": "mouse.sure",
    "tutorial.stock": "mouse.first_lesson",
    "episode.plan_board": "mouse.plan_board",
    "episode.memory_board": "mouse.memory_board",
    "episode.back": "mouse.back",
}


@dataclass(frozen=True)
class Wording:
    seat: Seat
    mouse: bool

    def text(self, key: str, **values: object) -> str:
        """A text, with the names of the keys or buttons that put a card back and give up."""
        text = self.seat.language.text
        for name, pressed in (("cancel", CANCEL), ("give_up", GIVE_UP)):
            button = text("mouse.button", label=text(f"mouse.{name}"))
            values[name] = button if self.mouse else self.seat.key_label(pressed)
        return text(_BY_MOUSE.get(key, key) if self.mouse else key, **values)

    def terms(self, limit_ms: float) -> str:
        """What a participant must know before an unaided puzzle."""
        return self.text("puzzle.terms", spare=SPARE_MOVES, seconds=round(limit_ms / 1000))

    def goal(self, moves: int) -> str:
        return self.text("puzzle.goal", moves=moves) if moves > 1 else self.text("puzzle.goal_one")

    def page(self, title: str, words: str, prompt: str, progress: float | None = None) -> Page:
        """`prompt` names the text that says how to go on by keyboard."""
        return Page(title, words, self.text(prompt), progress=progress, mouse=self.mouse)
