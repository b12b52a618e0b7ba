"""The puzzle table as a picture."""

from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Literal

from ...stimuli.language import Language
from ...stimuli.scene import (
    INK,
    MUTED,
    TABLE,
    Area,
    Button,
    Montage,
    Panel,
    Scene,
    Sprite,
    Text,
    fitted,
)
from ...stimuli.skipbo.art import ASPECT, INDEX_STRIP, CardFace
from ...stimuli.skipbo.board import STOCK, Board, Play, Spot
from ...stimuli.skipbo.rules import HIGHEST, PILES, WILD, Cards, Source
from ...stimuli.stroopd.art import KeyCap
from ..design.puzzle_steps import CANCEL, GIVE_UP, SPARE_MOVES
from .controls import Controls, Key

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
_BUTTONS_X, _BUTTONS_Y = (-0.467, -0.118), -0.425
_LETTER = 0.034
# The middle of the line of letters beside each building pile.
_PILE_LETTERS = ((-0.194, 0.1), (0, 0.335), (0, -0.012), (0.194, 0.1))


@dataclass(frozen=True)
class TableScreen:
    """`mode` is what the participant is to do: play, at leisure or in a hurry; plan; or look.

    `solution` is lettered on the cards and piles, to be memorised. If `asking`, one more press
    gives up.
    """

    board: Board
    controls: Controls
    mode: Literal["play", "hurry", "plan", "look"]
    message: str
    moves_left: int
    budget: int
    caption: str = ""
    chosen: Spot | None = None
    pointer: Play | None = None
    solution: tuple[Play, ...] = ()
    asking: bool = False

    def scene(self, language: Language) -> Scene:
        short = len(self.message) < 70
        font, size = (language.bold_font, 0.033) if short else (language.font, 0.027)
        buttons = self._buttons(language)
        clickable = buttons or self.controls.device == "mouse"
        return Scene(
            (
                Sprite(Text(self.message, font, size, width=1.28), 0, 0.439),
                *_mats(language),
                *self._building(language),
                *self._sources(language),
                *self._moves_left(language),
                *self._letters(language),
                *(sprite for button in buttons for sprite in button.sprites),
            ),
            areas=(*self._areas(), *(b.area for b in buttons)) if clickable else (),
        )

    def _buttons(self, language: Language) -> list[Button]:
        """Giving up changes sides when it is to be confirmed, so a double click cannot do it."""
        controls = self.controls
        labels = {GIVE_UP: controls.give_up, CANCEL: controls.cancel}
        if self.asking:
            labels = {CANCEL: controls.play_on, GIVE_UP: controls.confirm}
        elif self.mode == "plan" and controls.device == "mouse":
            labels = {"space": language.text("mouse.next")}
        elif self.mode in ("plan", "look"):
            labels = {}
        return [
            Button(key, label, language.font, x, _BUTTONS_Y, 0.335, 0.07)
            for (key, label), x in zip(labels.items(), _BUTTONS_X, strict=False)
        ]

    def _areas(self) -> Iterator[Area]:
        for key, (x, y) in zip(self.controls.piles, _PILES, strict=True):
            yield Area(key.name, x, y, 0.116, 0.154)
        for spot, key in self.controls.spots:
            x, _, width, places = self._place(spot)
            top, bottom = places[0][1], places[-1][1]
            height = top - bottom + width * ASPECT + 0.036
            yield Area(key.name, x, (top + bottom) / 2, max(_PITCH, width + 0.022), height)

    def _key(self, key: Key, language: Language, lit: bool, x: float, y: float) -> Iterator[Sprite]:
        if self.controls.device == "mouse" or self.solution:
            return
        if lit:
            yield Sprite(KeyCap(key.label, language.bold_font, _KEY), x, y)
        else:
            yield Sprite(Text(key.label, language.bold_font, 0.55 * _KEY, _FAINT), x, y)

    def _letters(self, language: Language) -> Iterator[Sprite]:
        """Each move's letter, on the strip of its card that shows and beside its pile."""
        for number, (spot, pile) in enumerate(self.solution):
            letter, before = _letter(number, language), self.solution[:number]
            x, _, width, places = self._place(spot)
            y = places[-1 - sum(play.spot == spot for play in before)][1]
            yield Sprite(letter, x + width / 2 - 0.01, y + width * ASPECT / 2 - 0.015)
            x, y = _PILE_LETTERS[pile]
            middle = (sum(play.pile == pile for play in self.solution) - 1) / 2
            if y > _PILES[1][1]:
                middle = min(middle, 1)  # clear of the mat's title
            along = (sum(play.pile == pile for play in before) - middle) * (_LETTER + 0.002)
            yield Sprite(letter, x, y - along) if x else Sprite(letter, along, y)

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
            yield from self._key(self.controls.piles[pile], language, lit, *_PILE_KEYS[pile])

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
            yield from self._key(key, language, lit, x, key_y)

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
        """The large number counts down from the goal. The spare moves are counted apart."""
        spare = min(self.moves_left, SPARE_MOVES)
        yield Sprite(Text(str(self.moves_left - spare), language.bold_font, 0.12), _SIDE, 0.225)
        spares = Text(language.text("puzzle.spare", count=spare), language.font, 0.024, MUTED)
        yield Sprite(fitted(spares, 0.31), _SIDE, 0.075)
        yield Sprite(Text(self.caption, language.font, 0.023, MUTED, 0.32), _SIDE, 0.0)
        pitch = min(0.032, 0.28 / self.budget)
        for move in range(self.budget):
            colour = INK if move >= self.budget - self.moves_left else _FAINT
            fill = colour if move < self.budget - SPARE_MOVES else None
            pip = Panel(0.66 * pitch, 0.66 * pitch, fill, 0.33 * pitch, colour, 0.0025)
            yield Sprite(pip, _SIDE + (move - (self.budget - 1) / 2) * pitch, 0.12)


def _letter(number: int, language: Language) -> Montage:
    """Letters, since numbers would be taken for cards."""
    disc = Panel(_LETTER, _LETTER, TABLE, _LETTER / 2, INK, 0.002)
    letter = Text(ascii_uppercase[number], language.bold_font, 0.023)
    return Montage((Sprite(disc), Sprite(letter)), _LETTER, _LETTER)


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
