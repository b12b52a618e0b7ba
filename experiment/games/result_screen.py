"""The end of a game: who won, and the tally or the score sheet so far."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...stimuli.language import Language
from ...stimuli.scene import INK, MUTED, Panel, Scene, Sprite
from . import keys
from .art import DARK, GOLD, Avatar, Confetti
from .layout import PERSON, WIDTH, Note, Pen, hint_area, name, note

Line = tuple[Note, tuple[int, ...]]


@dataclass(frozen=True)
class ResultScreen:
    """`sheet` has a column for each of `sides`, and its last line is the total."""

    winners: tuple[int, ...]
    remarks: tuple[Note, ...]
    sides: tuple[tuple[int, ...], ...]
    sheet: tuple[Line, ...]
    is_last: bool
    background: str

    @property
    def title(self) -> Note:
        keys_by_count = ("play.drawn", "play.wins", "play.pair_wins")
        return note(keys_by_count[len(self.winners)], *self.winners)

    def scene(self, language: Language) -> Scene:
        pen = Pen(language)
        lines = self.sheet
        top = 0.25 + 0.022 * len(lines)
        sprites = [Sprite(Confetti(WIDTH, 1))] if PERSON in self.winners else []
        sprites.append(Sprite(Panel(1.36, 2 * top + 0.12, DARK, 0.04, GOLD, 0.004)))
        sprites.append(Sprite(pen.line(self.title, 0.075, 1.26, GOLD, bold=True), 0, top - 0.02))
        for row, remark in enumerate(self.remarks):
            sprites.append(Sprite(pen.line(remark, 0.03, 1.26), 0, top - 0.11 - 0.045 * row))
        sprites += self._sheet(pen, lines, top - 0.18 - 0.04 * len(self.remarks))
        choices = [(keys.GO_ON, "play.again", -0.22), (keys.FINISH, "play.finish", 0.22)]
        if self.is_last:
            choices = [(keys.FINISH, "play.finish", 0)]
        for key, text, x in choices:
            sprites += pen.hint([key], text, x, -top, 0.26)
        areas = tuple(hint_area(key, x, -top) for key, _, x in choices)
        return Scene(tuple(sprites), self.background, WIDTH, areas=areas)

    def _sheet(self, pen: Pen, lines: tuple[Line, ...], top: float) -> Iterator[Sprite]:
        pitch = min(0.24, 1.02 / len(self.sides))
        left = 0.11 - pitch * len(self.sides) / 2
        columns = [left + pitch * (n + 0.5) for n in range(len(self.sides))]
        for x, side in zip(columns, self.sides, strict=True):
            for n, seat in enumerate(side):
                yield Sprite(Avatar(seat, 0.07), x + 0.08 * (n - (len(side) - 1) / 2), top)
            names = " + ".join(name(pen.language, seat) for seat in side)
            yield Sprite(pen.line(names, 0.026, pitch - 0.008, bold=True), x, top - 0.062)
        for row, (label, numbers) in enumerate(lines):
            is_total = row == len(lines) - 1
            y = top - 0.115 - 0.044 * row - 0.012 * is_total
            if is_total:
                yield Sprite(Panel(pitch * len(columns), 0.003, MUTED, 0), 0.11, y + 0.027)
            yield Sprite(pen.line(label, 0.028, 0.23, MUTED), left - 0.01, y, "right")
            for x, number in zip(columns, numbers, strict=True):
                colour = GOLD if is_total and 0 < number == max(numbers) else INK
                cell = str(number) if number or is_total else "–"
                yield Sprite(pen.line(cell, 0.032, pitch, colour, bold=is_total), x, y)
