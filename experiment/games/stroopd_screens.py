"""What the person sees of a game of Stroop'd: the table, a challenge, and the rules."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...stimuli.language import Language
from ...stimuli.scene import INK, MUTED, PANEL, Area, Panel, Scene, Sprite
from ...stimuli.stroopd.art import CardBack, CardFace, HandCard
from ...stimuli.stroopd.cards import Card, Colour, Kind, deck, required_colour
from ...stimuli.stroopd.game import Play, View
from ...stimuli.stroopd.rules import MOST_IN_A_RACE
from . import keys
from .art import DARK, GOLD, Avatar, Group
from .layout import ALERT, HEADER_AREAS, PERSON, WIDTH, Note, Pen, hint_area, name, note

ROOM = "#191c23"
_FELT = "#2b3140"
_TOP, _SMALL = 0.4, 0.2  # card heights
_CENTRE = 0.085

# Places round the table, clockwise from the person's left, and those that each size of table uses.
_PLACES = (
    *((-0.71, y) for y in (-0.01, 0.2)),
    *((x, 0.385) for x in (-0.62, -0.31, 0, 0.31, 0.62)),
    *((0.71, y) for y in (0.2, -0.01)),
)
_SEATING = ("4", "35", "147", "1357", "02468", "013578", "0134578", "01235678", "012345678")


def artwork(card: Card) -> int:
    """As in a printed deck, a card always has the same picture. It says nothing of the answer."""
    return 1 + sum(list(Colour).index(c) for c in (card.word, card.ink, card.background) if c) % 2


def face(card: Card, language: Language, height: float) -> CardFace:
    return CardFace(card, language, height, artwork(card))


@dataclass(frozen=True)
class TableScreen:
    """`fronts` holds the card that each colour's key would play."""

    view: View
    fronts: tuple[Card | None, ...]
    heading: Note
    prompt: Note
    news: tuple[Note, ...] = ()
    refusal: Note | None = None

    def scene(self, language: Language) -> Scene:
        pen, view = Pen(language), self.view
        sprites = (
            Sprite(Panel(1.42, 0.56, _FELT, 0.2, "#454e63", 0.008), 0, 0.105),
            *pen.header(self.heading),
            *self._seats(pen),
            *self._piles(pen),
            Sprite(pen.prompt(self.prompt, 1.0, view.may_play, self.refusal), 0, -0.178),
            *self._hand(pen),
            *pen.news(self.news, -0.86, -0.27, 0.48),
            Sprite(_hints(pen, len(view.hand_sizes)), 0.63, -0.345),
        )
        areas = (*HEADER_AREAS, *self._areas())
        return Scene(sprites, ROOM, WIDTH, shows_card=view.top is not None, areas=areas)

    def _areas(self) -> Iterator[Area]:
        """A card plays, and the count beneath it brings the next card of its colour forward."""
        for place, (play, cycle) in enumerate(zip(keys.COLOURS, keys.CYCLES, strict=True)):
            yield Area(play, 0.176 * (place - 1.5), -0.35, 0.176, 0.28)
            yield Area(cycle, 0.176 * (place - 1.5) + 0.045, -0.465, 0.086, 0.05)
        yield Area(keys.CHALLENGE, 0, _CENTRE, _TOP / 1.4, _TOP)
        if len(self.view.hand_sizes) > MOST_IN_A_RACE:
            yield Area(keys.DRAW, 0.33, _CENTRE, _SMALL / 1.4, _SMALL)

    def _seats(self, pen: Pen) -> Iterator[Sprite]:
        for seat, place in enumerate(_SEATING[len(self.view.hand_sizes) - 2], start=1):
            yield Sprite(self._seat(pen, seat), *_PLACES[int(place)])

    def _seat(self, pen: Pen, seat: int) -> Group:
        view = self.view
        count = view.hand_sizes[seat]
        has_played = view.open_play is not None and view.open_play.seat == seat
        rim = GOLD if seat == view.turn else INK if has_played else "#4a5265"
        fan = (Sprite(CardBack(0.032), -0.035 + 0.007 * n, -0.012) for n in range(min(count, 14)))
        parts = [
            Sprite(Panel(0.28, 0.096, PANEL, 0.024, rim, 0.004), 0, 0.01),
            Sprite(Avatar(seat, 0.068), -0.093, 0.011),
            Sprite(
                pen.line(name(pen.language, seat), 0.025, 0.11, bold=True), -0.048, 0.03, "left"
            ),
            *fan,
            Sprite(pen.line(str(count), 0.04, 0.058, ALERT if count < 3 else INK, True), 0.1, 0.01),
        ]
        tags = {view.dealer if view.turn is None else None: "dealer", view.skipper: "skipper"}
        if tag := (tags | {view.turn: "turn"}).get(seat):
            colours = (GOLD, DARK) if tag == "turn" else ("#596279", INK)
            label = note(f"play_stroopd.tag_{tag}")
            parts.append(Sprite(pen.pill(label, 0.17, 0.032, *colours), 0, -0.048))
        return Group(tuple(parts), 0.29, 0.134)

    def _piles(self, pen: Pen) -> Iterator[Sprite]:
        view = self.view
        top = face(view.top, pen.language, _TOP) if view.top else CardBack(_TOP)
        yield Sprite(top, 0, _CENTRE)
        if view.draw_size:
            yield Sprite(CardBack(_SMALL), 0.33, _CENTRE)
        count = note("play.deck", count=view.draw_size)
        yield Sprite(pen.line(count, 0.024, 0.3, MUTED), 0.33, -0.04)
        if view.open_play:
            yield Sprite(face(view.open_play.onto, pen.language, _SMALL), -0.33, _CENTRE)
            yield Sprite(pen.line(note("play_stroopd.under"), 0.024, 0.3, MUTED), -0.33, -0.04)

    def _hand(self, pen: Pen) -> Iterator[Sprite]:
        for place, (key, colour) in enumerate(keys.COLOURS.items()):
            count = sum(card.background == colour for card in self.view.hand)
            parts = [Sprite(pen.cap(key, height=0.044), -0.025, -0.112)]
            empty = Panel(_SMALL / 1.4, _SMALL, None, 0.011, pen.language.palette[colour], 0.007)
            if self.view.top is None:
                parts += [Sprite(CardBack(_SMALL), 0, 0.02), Sprite(empty, 0, 0.02)]
            elif front := self.fronts[place]:
                behind = Panel(_SMALL / 1.4, _SMALL, pen.language.palette[colour], 0.011, INK)
                depths = range(min(count, 4) - 1, 0, -1)
                parts += [Sprite(behind, 0.004 * n, 0.02 + 0.005 * n) for n in depths]
                parts.append(Sprite(face(front, pen.language, _SMALL), 0, 0.02))
                parts.append(Sprite(pen.line(f"×{count}", 0.028, 0.08), 0.005, -0.112, "left"))
            else:
                parts.append(Sprite(empty, 0, 0.02))
            yield Sprite(Group(tuple(parts), 0.18, 0.28), 0.176 * (place - 1.5), -0.352)


def _hints(pen: Pen, players: int) -> Group:
    rows = [
        (list(keys.COLOURS), "play"),
        ([keys.CHALLENGE], "challenge"),
        *([([keys.DRAW], "draw")] if players > MOST_IN_A_RACE else []),
        (list(keys.CYCLES), "cycle"),
    ]
    parts = [
        sprite
        for row, (caps, what) in enumerate(rows)
        for sprite in pen.hint(caps, f"play_stroopd.key_{what}", -0.07, 0.075 - 0.05 * row, 0.3)
    ]
    return Group(tuple(parts), 0.5, 0.2)


@dataclass(frozen=True)
class VerdictScreen:
    """A challenge and its reason, in front of the `table`."""

    table: TableScreen
    play: Play
    challenger: int

    @property
    def result(self) -> Note:
        if self.play.is_right:
            return note("play_stroopd.stood", self.challenger)
        return note("play_stroopd.caught", self.play.seat)

    def scene(self, language: Language) -> Scene:
        pen, play = Pen(language), self.play
        if play.seat == PERSON:
            title = note("play_stroopd.you_are_challenged", self.challenger)
        else:
            title = note("play_stroopd.challenges", self.challenger, play.seat)
        why = note(
            f"play_stroopd.why_{play.onto.kind}",
            wanted=language.colour_words[required_colour(play.onto)],
            played=language.colour_words[play.card.background or Colour.RED],
        )
        fill = ALERT if self.result.seat == PERSON else GOLD
        sprites = (
            Sprite(Panel(1.1, 0.53, DARK, 0.03, fill, 0.004), 0, 0.05),
            Sprite(pen.line(title, 0.042, 1.0, bold=True), 0, 0.268),
            Sprite(face(play.onto, language, _SMALL), -0.14, 0.125),
            Sprite(pen.line("✓" if play.is_right else "✗", 0.08, 0.1, bold=True), 0, 0.125),
            Sprite(face(play.card, language, _SMALL), 0.14, 0.125),
            Sprite(pen.line(why, 0.029, 1.0), 0, -0.03),
            Sprite(pen.pill(self.result, 0.96, 0.054, fill, DARK), 0, -0.112),
            *pen.hint([keys.GO_ON], "play.go_on", 0, -0.175, 0.3),
        )
        areas = (*HEADER_AREAS, hint_area(keys.GO_ON, 0, -0.175))
        return Scene(self.table.scene(language).sprites + sprites, ROOM, WIDTH, areas=areas)


@dataclass(frozen=True)
class RulesScreen:
    players: int

    def scene(self, language: Language) -> Scene:
        pen = Pen(language)
        sprites = [
            Sprite(pen.line("Stroop'd", 0.07, 1, GOLD, bold=True), 0, 0.43),
            Sprite(pen.line(note("play_stroopd.goal"), 0.03, 1.66), 0, 0.35),
        ]
        for kind, x in ((Kind.SPLATTER, -0.42), (Kind.SPEECH, 0.42)):
            top = Card(kind, Colour.GREEN, Colour.RED, Colour.BLUE)
            sprites += [
                Sprite(Panel(0.8, 0.35, _FELT, 0.03), x, 0.125),
                Sprite(face(top, language, 0.25), x - 0.16, 0.158),
                Sprite(pen.line("→", 0.07, 0.1), x + 0.01, 0.158),
                Sprite(HandCard(required_colour(top), language, height=_SMALL), x + 0.16, 0.158),
                Sprite(pen.line(note(f"play_stroopd.{kind}"), 0.027, 0.76), x, -0.008),
            ]
        mode = "turns" if self.players > MOST_IN_A_RACE else "race"
        for rule, y in ((mode, -0.08), ("challenge", -0.235)):
            text = pen.paragraph(note(f"play_stroopd.rules_{rule}"), 0.026, 1.12)
            sprites.append(Sprite(text, -0.27, y, "top"))
        sprites += [
            Sprite(_hints(pen, self.players), 0.6, -0.2),
            Sprite(pen.line(note("mouse.stroopd"), 0.024, 1.66, MUTED), 0, -0.385),
            *pen.hint([keys.GO_ON], "play.go_on", 0, -0.445, 0.3),
        ]
        return Scene(tuple(sprites), ROOM, WIDTH, areas=(hint_area(keys.GO_ON, 0, -0.445),))


@dataclass(frozen=True)
class EveryCard:
    """Never shown. Preparing it builds every face, so that none is drawn while a game is on."""

    def scene(self, language: Language) -> Scene:
        faces = (face(card, language, height) for card in deck() for height in (_TOP, _SMALL))
        return Scene(tuple(map(Sprite, faces)), ROOM, WIDTH)
