"""The demo's welcome page, and its result: two bars beside the plot of everyone so far."""

from dataclasses import dataclass
from math import ceil, floor

from PIL import Image, ImageDraw

from ...stimuli.language import Language
from ...stimuli.scene import INK, MUTED, PANEL, Panel, Scene, Sprite, Text
from ...stimuli.stroopd.art import CardFace
from ...stimuli.stroopd.cards import Card, Colour, Kind
from ..running.screens import Page
from .results import Pair, Result, Summary, for_player, in_words, signed
from .rounds import MIXED, WORD, Round

CELL_COLOURS = ("#56b4e9", "#f5a142")  # sky blue and orange stay apart under colour blindness
COVER = (
    Card(Kind.SPLATTER, Colour.RED, Colour.GREEN, Colour.BLUE),
    Card(Kind.SPLATTER, Colour.BLUE, Colour.YELLOW, Colour.RED),
    Card(Kind.SPLATTER, Colour.GREEN, Colour.RED, Colour.YELLOW),
)
_OTHERS = "#7b8494"
_PANEL_Y, _PANEL_SIZE = -0.11, (0.76, 0.58)
_FLOOR, _TALLEST = -0.3, 0.33


def examples(played: Round) -> tuple[tuple[Card, ...], tuple[Card, ...]]:
    """Cards that stand for each of a round's two cells."""
    if played is MIXED:
        first = Card(Kind.SPLATTER, Colour.RED, Colour.GREEN, Colour.BLUE)
        same, other = (Card(kind, Colour.BLUE, Colour.YELLOW, Colour.GREEN) for kind in Kind)
        return (first, same), (first, other)
    kind = Kind.SPEECH if played is WORD else Kind.SPLATTER
    return (Card(kind, Colour.GREEN, Colour.GREEN),), (Card(kind, Colour.RED, Colour.GREEN),)


def welcome(language: Language, coarse: bool) -> Page:
    pictures = [
        Sprite(CardFace(card, language, 0.46, 1 + place % 2), 0.37 * (place - 1), -0.04)
        for place, card in enumerate(COVER)
    ]
    if coarse:
        note = Text(language.text("demo.coarse"), language.font, 0.026, CELL_COLOURS[1], 1.2)
        pictures.append(Sprite(note, 0, -0.32, "top"))
    title, text, prompt = (language.text(f"demo.{name}") for name in ("title", "text", "start"))
    return Page(title, text, prompt, tuple(pictures))


@dataclass(frozen=True)
class _Lines:
    """One line per person, from the left edge to the right. Heights run from 0 to 1."""

    others: tuple[Pair, ...]
    own: Pair | None
    grid: tuple[float, ...]
    width: float = 0.6
    height: float = _TALLEST + 0.04

    def draw(self, scale: float) -> Image.Image:
        fine = 2 * scale
        image = Image.new("RGB", (round(self.width * fine), round(self.height * fine)), PANEL)
        pen = ImageDraw.Draw(image)
        xs = (0.2 * image.width, 0.8 * image.width)

        def y(share: float) -> float:
            return image.height - (0.02 + share * _TALLEST) * fine

        def line(ends: Pair, colour: str, width: float, dots: tuple[str, str]) -> None:
            points = list(zip(xs, map(y, ends), strict=True))
            pen.line(points, colour, max(1, round(width * fine)))
            for point, dot in zip(points, dots, strict=True):
                pen.circle(point, 1.7 * width * fine, dot)

        for share in self.grid:
            pen.line([(0, y(share)), (image.width, y(share))], "#454c5c", max(1, round(fine / 700)))
        for ends in self.others:
            line(ends, _OTHERS, 0.003, (_OTHERS, _OTHERS))
        if self.own:
            line(self.own, INK, 0.007, CELL_COLOURS)
        return image.reduce(2).convert("RGBA")


@dataclass(frozen=True)
class ResultPage(Page):
    """A page that is wider than others, to hold two panels."""

    def scene(self, language: Language) -> Scene:
        sprites = (
            Sprite(Text(self.title, language.bold_font, 0.048, width=1.6), 0, 0.415),
            Sprite(Text(self.text, language.font, 0.031, width=1.5), 0, 0.35, "top"),
            *self.pictures,
            Sprite(Text(self.prompt, language.font, 0.026, MUTED, 1.6), 0, -0.45),
        )
        return Scene(sprites, width=1.66)


def result_page(
    language: Language,
    played: Round,
    summary: Summary,
    participant: str,
    last: bool,
    dropped: bool = False,
) -> ResultPage:
    """Space leads to the second round unless this was the `last`; Enter to the next volunteer.

    Backspace drops this run, or puts it back.
    """
    own = for_player(summary.people.get(participant))
    pictures: list[Sprite] = []
    if own:
        pictures += _bars(language, played, own, -0.4)
    if summary.group:
        pictures += _everyone(language, played, summary, participant, 0.4 if own else 0)
    prompt = language.text("demo.after_second" if last else "demo.after_first")
    prompt += "\n" + language.text("demo.restore" if dropped else "demo.drop")
    keys = ("return", "backspace") if last else ("space", "return", "backspace")
    words = (language.text("demo.dropped"), "") if dropped else in_words(language, played, own)
    return ResultPage(*words, prompt, tuple(pictures), keys)


def _panel(language: Language, played: Round, title: str, x: float, xs: Pair) -> list[Sprite]:
    sprites = [
        Sprite(Panel(*_PANEL_SIZE, radius=0.02), x, _PANEL_Y),
        Sprite(Text(title, language.bold_font, 0.028), x, 0.145),
    ]
    for cell, colour, middle in zip(played.cells, CELL_COLOURS, xs, strict=True):
        label = Text(language.text(f"round.{cell}"), language.font, 0.025, colour, 0.32)
        sprites.append(Sprite(label, middle, _FLOOR - 0.02, "top"))
    return sprites


def _bars(language: Language, played: Round, own: Result, x: float) -> list[Sprite]:
    xs = (x - 0.18, x + 0.18)
    sprites = _panel(language, played, language.text("demo.you"), x, xs)
    for ms, colour, middle, cards in zip(
        own.shown_ms, CELL_COLOURS, xs, examples(played), strict=True
    ):
        height = _TALLEST * ms / max(own.times_ms)
        label = Text(language.text("round.ms", ms=ms), language.bold_font, 0.04, colour)
        sprites += [
            Sprite(Panel(0.25, height, colour), middle, _FLOOR + height / 2),
            Sprite(label, middle, _FLOOR + height + 0.035),
        ]
        for place, card in enumerate(cards):
            across = middle + 0.115 * (place - (len(cards) - 1) / 2)
            sprites.append(Sprite(CardFace(card, language, 0.15), across, _FLOOR + 0.09))
    return sprites


def _everyone(
    language: Language, played: Round, summary: Summary, participant: str, x: float
) -> list[Sprite]:
    times = [ms for result in summary.people.values() for ms in result.times_ms]
    step = next(s for s in (50, 100, 200, 500, 1000) if max(times) - min(times) <= 4 * s)
    low, high = floor(min(times) / step) * step, ceil((max(times) + 1) / step) * step
    ticks = {ms: (ms - low) / (high - low) for ms in range(low, high + 1, step)}
    lines = {
        name: ((r.times_ms[0] - low) / (high - low), (r.times_ms[1] - low) / (high - low))
        for name, r in summary.people.items()
    }
    own, middle = lines.pop(participant, None), x + 0.05
    title = language.text("demo.everyone", count=len(summary.people))
    sprites = _panel(language, played, title, x, (middle - 0.18, middle + 0.16))
    plot = _Lines(tuple(lines.values()), own, tuple(ticks.values()))
    sprites.append(Sprite(plot, middle, _FLOOR + 0.01 + _TALLEST / 2))
    for ms, share in ticks.items():
        tick = Text(language.text("round.ms", ms=ms), language.font, 0.021, MUTED)
        sprites.append(Sprite(tick, middle - 0.31, _FLOOR + 0.01 + share * _TALLEST, "right"))
    if summary.group and len(summary.people) > 1:
        average = language.text("demo.average", ms=signed(summary.group.effect_ms))
        sprites.append(Sprite(Text(average, language.font, 0.026, MUTED), x, 0.1))
    return sprites
