"""Stroop'd card faces and backs, drawn in code. Sizes are card heights in scene units."""

from dataclasses import dataclass
from functools import lru_cache
from math import cos, sin, tau

from PIL import Image, ImageColor, ImageDraw, ImageFilter

from ..language import Language
from ..lettering import draw_text
from ..scene import INK, Art, Panel, Text
from .cards import NEUTRAL_WORDS, Card, Colour, Kind
from .shapes import ASPECT, shape

PLATE = "#101216"
PAPER = "#faf7ee"
GREY = "#7d828c"
WHITE = "#ffffff"
BACK = "#3b4252"

_PLATE_SIZE = (0.72, 0.22)  # in card widths
_FINE = 2  # drawn this many times too large, then shrunk, for smooth edges


def _mix(colour: str, other: str, share: float) -> tuple[int, ...]:
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return tuple(round(a + (b - a) * share) for a, b in pairs)


def _stock(colour: str, height: int) -> Image.Image:
    """An empty card: a paper border round a faint sunburst. `_FINE` times too large."""
    size = (round(height / ASPECT) * _FINE, height * _FINE)
    width, tall = size
    ground = Image.new("RGB", size, colour)
    pen = ImageDraw.Draw(ground)
    for ray in range(0, 32, 2):
        ends = [tau * (ray + side) / 32 for side in (-0.5, 0.5)]
        rim = [(width / 2 + tall * cos(a), tall / 2 + tall * sin(a)) for a in ends]
        pen.polygon([(width / 2, tall / 2), *rim], _mix(colour, PLATE, 0.07))
    card = Image.new("RGBA", size)
    ImageDraw.Draw(card).rounded_rectangle((0, 0, width - 1, tall - 1), width * 0.075, PAPER)
    inside, border = Image.new("L", size), width * 0.03
    box = (border, border, width - 1 - border, tall - 1 - border)
    ImageDraw.Draw(inside).rounded_rectangle(box, width * 0.05, 255)
    card.paste(ground, mask=inside)
    return card


def _plate(card: Image.Image, across: float, down: float) -> None:
    x, y, unit = card.width / 2, card.height / 2, card.width / 2
    box = (x - across * unit, y - down * unit, x + across * unit, y + down * unit)
    ImageDraw.Draw(card).rounded_rectangle(box, card.width * 0.06, PLATE)


@lru_cache(maxsize=64)
def _wordless(kind: Kind, artwork: int, background: str, height: int) -> Image.Image:
    card = _stock(background, height)
    mask = shape(kind, artwork).resize(card.size, Image.Resampling.BICUBIC)
    line = card.width * 0.007
    outline = mask.filter(ImageFilter.GaussianBlur(line)).point(lambda level: min(255, level * 12))
    card.paste(PLATE, (round(line), round(line * 1.5)), outline)
    card.paste(PLATE, mask=outline)
    card.paste(PAPER, mask=mask)
    _plate(card, *_PLATE_SIZE)
    return card.reduce(_FINE)


@lru_cache(maxsize=16)
def _em(language: Language, words: tuple[str, ...] = ()) -> float:
    """One type size for all of a language's words, in card widths: the longest fits the plate."""
    words += (*language.colour_words.values(), *language.neutral_words.values())
    font = language.word_font or language.bold_font
    widest = max(draw_text(word, font, 100, WHITE).width for word in words) / 100
    return min(_PLATE_SIZE[0] * 0.93 / widest, _PLATE_SIZE[1] * 0.72)


def _centre(card: Image.Image, image: Image.Image) -> Image.Image:
    card.alpha_composite(
        image, ((card.width - image.width) // 2, (card.height - image.height) // 2)
    )
    return card


@dataclass(frozen=True)
class CardFace:
    """A card's face. `neutral_word` is the code of the word shown when the card names no colour.

    `text` is shown in place of the card's word, in a type size that also fits the words `among`.
    """

    card: Card
    language: Language
    height: float = 0.6
    artwork: int = 1
    neutral_word: str = NEUTRAL_WORDS[Colour.BLUE]
    text: str | None = None
    among: tuple[str, ...] = ()

    def draw(self, scale: float) -> Image.Image:
        card, language = self.card, self.language
        background = language.palette[card.background] if card.background else GREY
        face = _wordless(card.kind, self.artwork, background, round(self.height * scale)).copy()
        font, em = language.word_font or language.bold_font, _em(language, self.among)
        return _centre(face, draw_text(self.word, font, em * face.width, self.ink))

    @property
    def layers(self) -> tuple[Art, Art]:
        """The card without its word, and the word."""
        font = self.language.word_font or self.language.bold_font
        size = _em(self.language, self.among) * self.height / ASPECT
        bare = Card(self.card.kind, None, None, self.card.background)
        empty = CardFace(bare, self.language, self.height, self.artwork, text="")
        return empty, Text(self.word, font, size, self.ink)

    @property
    def word(self) -> str:
        if self.text is not None:
            return self.text
        if self.card.word:
            return self.language.colour_words[self.card.word]
        return self.language.neutral_words[self.neutral_word]

    @property
    def ink(self) -> str:
        return self.language.palette[self.card.ink] if self.card.ink else WHITE


@dataclass(frozen=True)
class CardBack:
    height: float = 0.6

    def draw(self, scale: float) -> Image.Image:
        card = _stock(BACK, round(self.height * scale))
        small = (round(card.width * 0.6), round(card.height * 0.6))
        emblem = shape(Kind.SPLATTER, 1).resize(small, Image.Resampling.BICUBIC)
        corner = ((card.width - small[0]) // 2, (card.height - small[1]) // 2)
        card.paste(_mix(BACK, PAPER, 0.25), corner, emblem)
        return card.reduce(_FINE)


@dataclass(frozen=True)
class HandCard:
    """A card of the response hand: its colour as a patch, as a name in neutral ink, or both."""

    colour: Colour
    language: Language
    patch: bool = True
    label: bool = True
    height: float = 0.17

    def draw(self, scale: float) -> Image.Image:
        ground = self.language.palette[self.colour] if self.patch else BACK
        card = _stock(ground, round(self.height * scale))
        if not self.label:
            return card.reduce(_FINE)
        _plate(card, 0.9, 0.34)
        name = self.language.colour_words[self.colour]
        em = _em(self.language) * card.width * 1.28
        return _centre(card, draw_text(name, self.language.bold_font, em, INK)).reduce(_FINE)


@dataclass(frozen=True)
class KeyCap:
    """A key of the keyboard, as wide as its label needs."""

    label: str
    font: str
    height: float = 0.05

    def draw(self, scale: float) -> Image.Image:
        label = draw_text(self.label, self.font, self.height * scale * 0.55, PLATE)
        width = max(self.height, label.width / scale + self.height * 0.4)
        return _centre(Panel(width, self.height, "#d9dce3", self.height / 5).draw(scale), label)
