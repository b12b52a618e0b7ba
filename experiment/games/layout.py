"""The text on both games' screens: names, news, key hints and the line that says what to do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...stimuli.language import Language
from ...stimuli.scene import INK, MUTED, Area, Panel, Sprite, Text
from ...stimuli.stroopd.art import KeyCap
from ..design.keys import key_label
from .art import DARK, GOLD, Fitted, Group

PERSON = 0  # the person's seat
WIDTH = 1.76
ALERT = "#ff9d8a"
HEADER_AREAS = (Area("tab", 0.56, 0.474, 0.21, 0.05), Area("escape", 0.775, 0.474, 0.21, 0.05))


def hint_area(key: str, x: float, y: float) -> Area:
    """Around a hint that `Pen.hint` puts at this place, so that it can be clicked."""
    return Area(key, x + 0.03, y, 0.4, 0.07)


def name(language: Language, seat: int) -> str:
    if seat == PERSON:
        return language.text("play.you")
    names = language.text("play.bots").split(",")
    return names[(seat - 1) % len(names)].strip()


class Note(NamedTuple):
    """A text's key and values, to translate later. About the person, its `_you` form is used."""

    key: str
    seat: int | None = None
    other: int | None = None
    values: tuple[tuple[str, "int | str | Note"], ...] = ()

    def text(self, language: Language) -> str:
        values = {k: v.text(language) if isinstance(v, Note) else v for k, v in self.values}
        for field, seat in (("name", self.seat), ("other", self.other)):
            if seat is not None:
                values[field] = name(language, seat)
        return language.text(self.key + "_you" * (self.seat == PERSON), **values)


def note(
    key: str, seat: int | None = None, other: int | None = None, /, **values: int | str | Note
) -> Note:
    return Note(key, seat, other, tuple(values.items()))


@dataclass(frozen=True)
class Pen:
    """Makes the pieces that carry text."""

    language: Language

    def line(
        self, text: Note | str, size: float, width: float, colour: str = INK, bold: bool = False
    ) -> Fitted:
        font = self.language.bold_font if bold else self.language.font
        return Fitted(Text(self._words(text), font, size, colour), width)

    def paragraph(self, text: Note | str, size: float, width: float) -> Text:
        return Text(self._words(text), self.language.font, size, INK, width)

    def label(self, key: str) -> str:
        return key_label(key, self.language)

    def cap(self, *keys: str, height: float = 0.038) -> KeyCap:
        return KeyCap(" ".join(map(self.label, keys)), self.language.bold_font, height)

    def hint(self, keys: Sequence[str], text: str, x: float, y: float, room: float) -> list[Sprite]:
        """Keys to the left of `x`, and what they do to its right."""
        meaning = self.line(note(text), 0.024, room, MUTED)
        cap = self.cap(*keys, height=0.036)
        return [Sprite(cap, x - 0.007, y, "right"), Sprite(meaning, x + 0.007, y, "left")]

    def pill(self, text: Note | str, width: float, height: float, fill: str, ink: str) -> Group:
        words = self.line(text, height * 0.56, width - height * 0.3, ink, bold=True)
        return Group((Sprite(Panel(width, height, fill, height / 2)), Sprite(words)), width, height)

    def prompt(self, text: Note, width: float, is_yours: bool, refusal: Note | None) -> Group:
        """Gold when the person may act, and coral when what they tried was refused."""
        if refusal:
            return self.pill(refusal, width, 0.05, ALERT, DARK)
        return self.pill(text, width, 0.05, *((GOLD, DARK) if is_yours else (DARK, INK)))

    def news(self, notes: Sequence[Note], x: float, y: float, width: float) -> Iterator[Sprite]:
        """The latest on top, and brightest."""
        for age, item in enumerate(reversed(notes)):
            words = self.line(item, 0.024, width, MUTED if age else INK, bold=not age)
            yield Sprite(words, x, y - 0.036 * age, "left")

    def header(self, heading: Note) -> list[Sprite]:
        return [
            Sprite(self.line(heading, 0.024, 0.9, MUTED), -0.86, 0.474, "left"),
            *self.hint(["tab"], "play.rules", 0.53, 0.474, 0.13),
            *self.hint(["escape"], "play.pause", 0.75, 0.474, 0.12),
        ]

    def _words(self, text: Note | str) -> str:
        return text if isinstance(text, str) else text.text(self.language)
