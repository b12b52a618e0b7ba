"""What the person sees of a game of Skip-Bo: the table and the rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...stimuli.language import Language
from ...stimuli.scene import INK, MUTED, Area, Panel, Scene, Sprite
from ...stimuli.skipbo.art import ASPECT, INDEX_STRIP, CardBack, CardFace
from ...stimuli.skipbo.game import View
from ...stimuli.skipbo.rules import WILD, Action, Cards, Move, Source, fits
from . import keys
from .art import GOLD, Avatar, Group
from .layout import HEADER_AREAS, PERSON, WIDTH, Note, Pen, name, note

FELT = "#123f3a"
_MAT, _RIM = "#0d302d", "#2d675f"
_CARD, _BUILD, _OWN_DISCARD = 0.112, 0.125, 0.094  # card widths
_SEAT_TOP, _SEAT_HEIGHT = 0.447, 0.305
_BUILD_Y, _HAND_Y = 0.035, -0.33
_PARTNER_KEYS = ((None, keys.PARTNER_STOCK), *enumerate(keys.PARTNER_DISCARDS))

Point = tuple[float, float]


class Flight(NamedTuple):
    """A bot's card on its way. `progress` runs from 0 to 1."""

    seat: int
    move: Move
    card: int
    progress: float


def _card(card: int | None, width: float, stands_for: int | None = None) -> CardFace | Panel:
    if card is None:
        return Panel(width, width * ASPECT, None, width * 0.11, _RIM)
    return CardFace(card, width, True, stands_for if card == WILD else None)


def _halo(width: float, colour: str = GOLD) -> Panel:
    return Panel(width + 0.016, width * ASPECT + 0.016, None, width * 0.11 + 0.008, colour, 0.005)


def _fan(pen: Pen, pile: Cards, width: float, room: float, lit: bool = False) -> Group:
    """A discard pile fanned downwards. Cards too deep for the `room` are counted instead."""
    strip, height = width * INDEX_STRIP, width * ASPECT
    most = 1 + int((room - height - 0.016) / strip)
    y, parts = (room - height) / 2 - 0.008, []
    if len(pile) > most:
        buried = pen.line(f"+{len(pile) - most + 1}", strip * 0.8, width)
        parts.append(Sprite(buried, 0, y + (height - strip) / 2))
        pile, y = pile[1 - most :], y - strip
    for depth, card in enumerate(pile or (None,)):
        parts.append(Sprite(_card(card, width), 0, y - depth * strip))
    if lit:
        parts.append(Sprite(_halo(width), 0, parts[-1].y))
    return Group(tuple(parts), width + 0.018, room)


def _build_x(pile: int) -> float:
    return -0.2 + 0.15 * pile


def _hand_x(place: int) -> float:
    return -0.582 + 0.126 * place


def _discard_x(place: int) -> float:
    return 0.488 + 0.108 * place


class _Seat(NamedTuple):
    """Where a bot's mat lies, and how large its cards are."""

    x: float
    width: float

    @classmethod
    def of(cls, seat: int, players: int) -> "_Seat":
        pitch = min(0.43, 1.74 / (players - 1))
        return cls(pitch * (seat - players / 2), pitch - 0.01)

    @property
    def card(self) -> float:
        return self.width / 5.9

    def column(self, place: int | None) -> float:
        """From the mat's centre to a discard pile, or to the stock."""
        return self.card * (-2.25 if place is None else -0.96 + 1.08 * place)


@dataclass(frozen=True)
class TableScreen:
    """`slots` is the hand as laid out on its keys, and `chosen` the key of the lifted card."""

    view: View
    slots: tuple[int | None, ...]
    heading: Note
    news: tuple[Note, ...] = ()
    scores: tuple[int, ...] = ()
    chosen: str | None = None
    refusal: Note | None = None
    last_pile: int | None = None
    flight: Flight | None = None

    def card_at(self, key: str) -> int | None:
        source, place, borrowed = keys.SOURCES[key]
        if source == Source.HAND:
            return self.slots[place]
        within_reach = {tuple(where): card for card, *where in self.view.playable()}
        return within_reach.get((source, place, borrowed))

    def scene(self, language: Language) -> Scene:
        pen, view = Pen(language), self.view
        is_yours = view.turn == PERSON and not view.outcome
        sprites = (
            *pen.header(self.heading),
            *(self._bot(pen, seat) for seat in range(1, view.rules.players)),
            *pen.news(self.news, -0.86, 0.1, 0.55),
            *self._building(pen),
            Sprite(pen.prompt(self._prompt(pen), 1.24, is_yours, self.refusal), -0.245, -0.145),
            *self._own(pen),
            *self._flying(),
        )
        return Scene(sprites, FELT, WIDTH, areas=(*HEADER_AREAS, *self._areas()))

    def _areas(self) -> Iterator[Area]:
        yield Area(keys.STOCK, -0.77, _HAND_Y - 0.02, 0.14, 0.24)
        for place, key in enumerate(keys.HAND):
            yield Area(key, _hand_x(place), _HAND_Y - 0.02, 0.126, 0.24)
        for place, (pile, discard) in enumerate(zip(keys.PILES, keys.DISCARDS, strict=True)):
            yield Area(pile, _build_x(place), _BUILD_Y - 0.02, 0.146, 0.24)
            yield Area(discard, _discard_x(place), -0.2, 0.108, 0.58)
        if other := self._other_key():
            yield Area(other[0], 0.255, -0.425, 0.25, 0.1)
        if partner := self.view.rules.partner(PERSON):
            at = _Seat.of(partner, self.view.rules.players)
            for column, key in _PARTNER_KEYS:
                x, y = at.x + at.column(column), _SEAT_TOP - _SEAT_HEIGHT / 2 - 0.025
                yield Area(key, x, y, at.card * 1.08, _SEAT_HEIGHT - 0.05)

    def _other_key(self) -> tuple[str, str] | None:
        """The one key besides the cards' that does something now, and the name of its text."""
        if self.chosen:
            return keys.CANCEL, "cancel"
        if self.view.turn != PERSON:
            return keys.HURRY, "hurry"
        return None if self.view.hand or self.view.outcome else (keys.PASS, "pass")

    def _prompt(self, pen: Pen) -> Note:
        if self.view.turn != PERSON:
            return note("play.turn", self.view.turn)
        if self.chosen:
            return note(
                "play_skipbo.place_hand" if self.chosen in keys.HAND else "play_skipbo.place"
            )
        if not self.view.hand:
            return note("play_skipbo.no_hand", key=pen.label(keys.PASS))
        return note("play_skipbo.choose")

    def _title(self, pen: Pen, seat: int) -> str:
        title = name(pen.language, seat)
        is_partner = seat == self.view.rules.partner(PERSON)
        return pen.language.text("play_skipbo.partner", name=title) if is_partner else title

    def _points(self, pen: Pen, seat: int, width: float, x: float, y: float) -> Iterator[Sprite]:
        if self.scores:
            points = note("play_skipbo.points", points=self.scores[seat])
            yield Sprite(pen.line(points, 0.022, width, MUTED), x, y)

    def _bot(self, pen: Pen, seat: int) -> Sprite:
        view, at = self.view, _Seat.of(seat, self.view.rules.players)
        is_partner = seat == view.rules.partner(PERSON)
        top, left = _SEAT_HEIGHT / 2, -at.width / 2
        cards_top = top - (0.082 if is_partner else 0.05)
        room, stock_y = cards_top + top - 0.003, cards_top - 0.008 - at.card * ASPECT / 2
        title = pen.line(self._title(pen, seat), 0.024, at.width - 0.125, bold=True)
        count = pen.line(str(view.stock_sizes[seat]), 0.036, at.card * 1.1, GOLD, bold=True)
        rim = GOLD if view.turn == seat else _RIM
        parts = [
            Sprite(Panel(at.width, _SEAT_HEIGHT, _MAT, 0.018, rim, 0.004)),
            Sprite(Avatar(seat, 0.04), left + 0.032, top - 0.029),
            Sprite(title, left + 0.058, top - 0.03, "left"),
            *(
                Sprite(CardBack(0.02, True), -left - 0.023 - 0.008 * n, top - 0.03)
                for n in range(view.hand_sizes[seat])
            ),
            Sprite(_card(view.stock_tops[seat], at.card), at.column(None), stock_y),
            Sprite(count, at.column(None), stock_y - at.card * ASPECT / 2 - 0.023),
            *self._points(pen, seat, at.card * 1.2, at.column(None), 0.035 - top),
        ]
        for place, pile in enumerate(view.discards[seat]):
            lit = is_partner and self.chosen == keys.PARTNER_DISCARDS[place]
            fan = _fan(pen, pile, at.card, room, lit)
            parts.append(Sprite(fan, at.column(place), cards_top, "top"))
        if is_partner:
            for column, key in _PARTNER_KEYS:
                parts.append(Sprite(pen.cap(key, height=0.03), at.column(column), top - 0.068))
            if self.chosen == keys.PARTNER_STOCK:
                parts.append(Sprite(_halo(at.card), at.column(None), stock_y))
        return Sprite(Group(tuple(parts), at.width, _SEAT_HEIGHT), at.x, _SEAT_TOP, "top")

    def _building(self, pen: Pen) -> Iterator[Sprite]:
        lifted = self.card_at(self.chosen) if self.chosen else None
        for pile, (key, cards) in enumerate(zip(keys.PILES, self.view.building, strict=True)):
            parts = [
                Sprite(_card(cards[-1] if cards else None, _BUILD, len(cards)), 0, 0.02),
                Sprite(pen.cap(key), 0, -0.099),
            ]
            if not cards:
                parts.append(Sprite(pen.line("1", 0.06, 0.1, _RIM, bold=True), 0, 0.02))
            if lifted is not None and fits(lifted, len(cards)):
                parts.append(Sprite(_halo(_BUILD), 0, 0.02))
            elif lifted is None and pile == self.last_pile:
                parts.append(Sprite(_halo(_BUILD, INK), 0, 0.02))
            yield Sprite(Group(tuple(parts), 0.146, 0.24), _build_x(pile), _BUILD_Y - 0.02)

    def _own(self, pen: Pen) -> Iterator[Sprite]:
        view = self.view
        stock = note("play_skipbo.stock", count=view.stock_sizes[PERSON])
        yield Sprite(pen.line(stock, 0.028, 0.2, GOLD, bold=True), -0.77, -0.208)
        yield Sprite(self._held(pen, keys.STOCK), -0.77, _HAND_Y - 0.025)
        yield Sprite(pen.line(note("play_skipbo.hand"), 0.024, 0.5, MUTED), -0.33, -0.202)
        yield from self._points(pen, PERSON, 0.12, 0.09, -0.29)
        for place, key in enumerate(keys.HAND):
            yield Sprite(self._held(pen, key), _hand_x(place), _HAND_Y - 0.025)
        yield Sprite(self._corner(pen), 0.275, -0.345)
        yield Sprite(pen.line(note("play_skipbo.discards"), 0.024, 0.4, MUTED), 0.65, 0.11)
        for place, (key, pile) in enumerate(zip(keys.DISCARDS, view.discards[PERSON], strict=True)):
            x = _discard_x(place)
            yield Sprite(pen.cap(key), x, 0.066)
            yield Sprite(_fan(pen, pile, _OWN_DISCARD, 0.53, self.chosen == key), x, 0.043, "top")

    def _held(self, pen: Pen, key: str) -> Group:
        y = 0.035 if key == self.chosen else 0.02
        parts = [Sprite(_card(self.card_at(key), _CARD), 0, y), Sprite(pen.cap(key), 0, -0.09)]
        if key == self.chosen:
            parts.append(Sprite(_halo(_CARD), 0, y))
        return Group(tuple(parts), 0.13, 0.25)

    def _corner(self, pen: Pen) -> Group:
        """The draw pile, and the one other key that does something now."""
        size = self.view.draw_size
        parts = [
            Sprite(CardBack(0.07, True) if size else _card(None, 0.07), -0.02, 0.075),
            Sprite(pen.line(note("play.deck", count=size), 0.022, 0.22, MUTED), -0.02, 0.005),
        ]
        if other := self._other_key():
            key, what = other
            meaning = pen.line(note(f"play_skipbo.key_{what}"), 0.022, 0.25, MUTED)
            parts += [Sprite(pen.cap(key), -0.02, -0.06), Sprite(meaning, -0.02, -0.1)]
        return Group(tuple(parts), 0.3, 0.26)

    def _flying(self) -> Iterator[Sprite]:
        if not self.flight:
            return
        seat, move, card, progress = self.flight
        owner = self.view.rules.partner(seat) if move.partner else seat
        start = self._point(owner or PERSON, move.source, move.place)
        end = (_build_x(move.pile), _BUILD_Y)
        if move.action == Action.DISCARD:
            end = self._point(seat, Source.DISCARD, move.pile)
        eased = 1 - (1 - progress) ** 2
        x, y = (a + (b - a) * eased for a, b in zip(start, end, strict=True))
        yield Sprite(_card(card, _OWN_DISCARD), x, y)

    def _point(self, seat: int, source: Source, place: int) -> Point:
        if seat == PERSON:
            return (-0.77, _HAND_Y) if source == Source.STOCK else (_discard_x(place), -0.05)
        at = _Seat.of(seat, self.view.rules.players)
        if source == Source.HAND:
            return (at.x + at.width / 2 - 0.05, _SEAT_TOP - 0.03)
        return (at.x + at.column(None if source == Source.STOCK else place), _SEAT_TOP - 0.13)
