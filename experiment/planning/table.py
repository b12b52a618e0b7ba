"""The puzzle table as a picture."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from ...stimuli.language import Language
from ...stimuli.scene import INK, MUTED, Panel, Scene, Sprite, Text
from ...stimuli.skipbo.art import ASPECT, INDEX_STRIP, CardFace
from ...stimuli.skipbo.rules import HIGHEST, PILES, WILD, Cards, Source
from ...stimuli.stroopd.art import KeyCap
from ..design.puzzle_steps import CANCEL, GIVE_UP, SPARE_MOVES, SkipBoKeys
from .board import STOCK, Board, Play, Spot, spots_by_key

# Greys only: beside a Stroop task, a colour on the table would prime an answer.
_MAT = "#2d323d"
_FAINT = "#565e6f"

_CARD = 0.1
_PITCH = 0.122
_KEY = 0.044
# Left, up, down and right, as the arrow keys lie; then where each pile's key is shown.
_PILES = ((-0.118, 0.085), (0, 0.24), (0, 0.085), (0.118, 0.085))
_PILE_KEYS = ((-0.204, 0.085), (0, 0.342), (0, -0.017), (0.204, 0.085))
_SIDE = 0.465  # the middle of the stock's mat, and of the one that counts the moves
_HAND_X, _DISCARDS_X = -0.2925, 0.345
_ROW_KEYS, _ROW_TOP, _ROW_ROOM = -0.145, -0.185, 0.29


@dataclass(frozen=True)
class Key:
    name: str
    label: str


@dataclass(frozen=True)
class Controls:
    """The keys of the table, and the line that reminds of the other two."""

    spots: tuple[tuple[Spot, Key], ...]
    piles: tuple[Key, ...]
    reminder: str

    @classmethod
    def of(cls, keys: SkipBoKeys, label: Callable[[str], str], language: Language) -> "Controls":
        return cls(
            tuple((spot, Key(key, label(key))) for key, spot in spots_by_key(keys).items()),
            tuple(Key(key, label(key)) for key in keys.piles),
            language.text("puzzle.reminder", cancel=label(CANCEL), give_up=label(GIVE_UP)),
        )

    def key(self, spot: Spot) -> Key:
        return dict(self.spots)[spot]


@dataclass(frozen=True)
class TableScreen:
    """`mode` is what the participant is to do: play, at leisure or in a hurry; plan; or look."""

    board: Board
    controls: Controls
    mode: Literal["play", "hurry", "plan", "look"]
    message: str
    moves_left: int
    budget: int
    caption: str = ""
    chosen: Spot | None = None
    pointer: Play | None = None

    def scene(self, language: Language) -> Scene:
        short = len(self.message) < 70
        font, size = (language.bold_font, 0.033) if short else (language.font, 0.027)
        return Scene(
            (
                Sprite(Text(self.message, font, size, width=1.28), 0, 0.439),
                *_mats(language),
                *self._building(language),
                *self._sources(language),
                *self._moves_left(language),
                *self._footnotes(language),
            )
        )

    def _key(self, key: Key, language: Language, lit: bool, x: float, y: float) -> Sprite:
        if lit:
            return Sprite(KeyCap(key.label, language.bold_font, _KEY), x, y)
        return Sprite(Text(key.label, language.bold_font, 0.55 * _KEY, _FAINT), x, y)

    def _building(self, language: Language) -> Iterator[Sprite]:
        for pile, (x, y) in enumerate(_PILES):
            top, card = self.board.position.build[pile], self.board.showing[pile]
            if top:
                yield Sprite(CardFace(card, _CARD, stands_for=top if card == WILD else None), x, y)
            else:
                yield Sprite(_outline(_CARD), x, y)
            pointed = self.pointer is not None and self.pointer.pile == pile
            if pointed:
                yield Sprite(_ring(_CARD), x, y)
            lit = pointed or self.pointer is None
            yield self._key(self.controls.piles[pile], language, lit, *_PILE_KEYS[pile])

    def _sources(self, language: Language) -> Iterator[Sprite]:
        for spot, key in self.controls.spots:
            x, key_y, width, places = self._place(spot)
            present = self.board.card(spot) is not None
            if not present:
                yield Sprite(_outline(width), x, places[0][1])
            for card, y in places[:-1]:
                yield Sprite(CardFace(card, width), x, y)
            pointed = self.pointer is not None and self.pointer.spot == spot
            if present:
                yield from self._top_card(spot, *places[-1], x, width, pointed)
            lit = present and (pointed or self.pointer is None)
            yield self._key(key, language, lit, x, key_y)

    def _top_card(
        self, spot: Spot, card: int, y: float, x: float, width: float, pointed: bool
    ) -> Iterator[Sprite]:
        chosen = spot == self.chosen
        if pointed or chosen:
            y -= 0.018 if chosen else 0.011  # clear of the number on the card behind
            yield Sprite(_ring(width, chosen), x, y)
        yield Sprite(CardFace(card, width), x, y)

    def _place(self, spot: Spot) -> tuple[float, float, float, list[tuple[int, float]]]:
        """Its x, its key's y, its cards' width, and each card with its y, from the bottom up."""
        cards: Cards = (self.board.card(spot) or WILD,)
        if spot == STOCK:
            return -_SIDE, 0.01, 1.35 * _CARD, [(cards[0], 0.16)]
        if spot.source == Source.HAND:
            x, width = _HAND_X + (spot.slot - 2) * _PITCH, _CARD
        else:
            x = _DISCARDS_X + (spot.slot - 1.5) * _PITCH
            width = min(_CARD, _ROW_ROOM / (ASPECT + INDEX_STRIP * max(0, self.board.depth - 1)))
            cards = self.board.position.discards[spot.slot] or cards
        first = _ROW_TOP - width * ASPECT / 2
        places = [(card, first - n * INDEX_STRIP * width) for n, card in enumerate(cards)]
        return x, _ROW_KEYS, width, places

    def _moves_left(self, language: Language) -> Iterator[Sprite]:
        yield Sprite(Text(str(self.moves_left), language.bold_font, 0.12), _SIDE, 0.175)
        pitch = min(0.032, 0.28 / self.budget)
        for move in range(self.budget):
            colour = INK if move >= self.budget - self.moves_left else _FAINT
            fill = colour if move < self.budget - SPARE_MOVES else None
            pip = Panel(0.66 * pitch, 0.66 * pitch, fill, 0.33 * pitch, colour, 0.0025)
            yield Sprite(pip, _SIDE + (move - (self.budget - 1) / 2) * pitch, 0.06)

    def _footnotes(self, language: Language) -> Iterator[Sprite]:
        yield Sprite(Text(self.caption, language.font, 0.023, MUTED, 0.32), _SIDE, 0.0)
        if self.mode in ("play", "hurry"):
            reminder = Text(self.controls.reminder, language.font, 0.024, MUTED, 0.66)
            yield Sprite(reminder, _HAND_X, -0.425)


def _outline(width: float) -> Panel:
    return Panel(width, width * ASPECT, None, 0.11 * width, _FAINT)


def _ring(width: float, solid: bool = False) -> Panel:
    return Panel(width + 0.022, width * ASPECT + 0.022, INK if solid else None, 0.02, INK, 0.005)


def _mats(language: Language) -> Iterator[Sprite]:
    for name, x, width, top, bottom in (
        ("stock", -_SIDE, 0.34, 0.375, -0.05),
        ("building", 0, 0.56, 0.375, -0.05),
        ("moves_left", _SIDE, 0.34, 0.375, -0.05),
        ("hand", _HAND_X, 0.685, -0.065, -0.365),
        ("discards", _DISCARDS_X + 0.005, 0.57, -0.065, -0.49),
    ):
        yield Sprite(Panel(width, top - bottom, _MAT, 0.02), x, (top + bottom) / 2)
        corner = name == "building"  # the upper pile and its key take the middle
        room = 0.2 if corner else width - 0.03
        label = Text(language.text(f"puzzle.{name}"), language.font, 0.024, MUTED, room)
        yield Sprite(label, x - 0.17 * corner, top - 0.012, "top")


@dataclass(frozen=True)
class Spares:
    """Never shown: the faces that moves can bring up, so that they are built beforehand."""

    def scene(self, language: Language) -> Scene:
        numbers = range(1, HIGHEST + 1)
        faces = [CardFace(n, _CARD) for n in numbers] * PILES
        faces += [CardFace(WILD, _CARD, stands_for=n) for n in numbers]
        return Scene((*map(Sprite, faces), *[Sprite(_outline(_CARD))] * 9))
