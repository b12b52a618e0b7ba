"""The pictures at a game table: avatars, confetti, and sprites joined into one picture."""

from dataclasses import dataclass
from functools import lru_cache
from math import cos, sin, tau
from random import Random

from PIL import Image, ImageDraw

from ...stimuli.scene import INK, Art, Sprite

GOLD = "#ffc857"
DARK = "#14171d"
# Pale, so that nothing at the table competes with the four colours of the cards.
_TINTS = ("#f3d9b8", "#c9b8f0", "#9fdad6", "#f2b5cf", "#c5ced9", "#f0c3a0")
_FINE = 3


@lru_cache(maxsize=512)
def _drawn(art: Art, scale: float) -> Image.Image:
    return art.draw(scale)


@dataclass(frozen=True)
class Group:
    """Sprites as one picture, placed from its centre. A window draws that much faster."""

    sprites: tuple[Sprite, ...]
    width: float
    height: float

    def draw(self, scale: float) -> Image.Image:
        size = (round(self.width * scale), round(self.height * scale))
        canvas = Image.new("RGBA", size)
        for sprite in self.sprites:
            image = _drawn(sprite.art, scale)
            canvas.alpha_composite(image, sprite.corner(image.size, scale, size))
        return canvas


@dataclass(frozen=True)
class Fitted:
    """`art`, shrunk if it is wider than `width`, as a long translation may be."""

    art: Art
    width: float

    def draw(self, scale: float) -> Image.Image:
        image = self.art.draw(scale)
        if image.width <= self.width * scale:
            return image
        return self.art.draw(scale * self.width * scale / image.width * 0.97)


@dataclass(frozen=True)
class Avatar:
    """The face of the player at `seat`: the person at seat 0, and otherwise a robot."""

    seat: int
    size: float = 0.06

    def draw(self, scale: float) -> Image.Image:
        unit = round(self.size * scale) * _FINE
        image = Image.new("RGBA", (unit, unit))
        pen, tint = ImageDraw.Draw(image), _TINTS[self.seat % len(_TINTS)]

        def box(x: float, y: float, across: float, down: float) -> list[float]:
            return [unit * edge for edge in (x - across, y - down, x + across, y + down)]

        if self.seat == 0:
            pen.ellipse(box(0.5, 0.52, 0.45, 0.45), tint)
        else:
            for x in (0.5,) if self.seat % 2 else (0.32, 0.68):
                pen.rectangle(box(x, 0.2, 0.02, 0.1), tint)
                pen.ellipse(box(x, 0.09, 0.07, 0.07), INK)
            pen.rounded_rectangle(box(0.5, 0.6, 0.49, 0.12), unit * 0.05, INK)
            corner = unit * (0.1, 0.2, 0.3)[self.seat % 3]
            pen.rounded_rectangle(box(0.5, 0.6, 0.41, 0.36), corner, tint)
        for x in (0.34, 0.66):
            pen.ellipse(box(x, 0.5, 0.07, 0.09 if self.seat % 4 < 2 else 0.06), DARK)
        pen.arc(box(0.5, 0.64, 0.2, 0.17), 25, 155, DARK, round(unit * 0.055))
        return image.reduce(_FINE)


@dataclass(frozen=True)
class Confetti:
    width: float
    height: float

    def draw(self, scale: float) -> Image.Image:
        image = Image.new("RGBA", (round(self.width * scale), round(self.height * scale)))
        pen, chance = ImageDraw.Draw(image), Random(1)
        for _ in range(220):
            x, y = chance.random() * image.width, chance.random() ** 1.6 * image.height
            turn, reach = chance.uniform(0, tau), chance.uniform(0.007, 0.016) * scale
            angles = (turn + angle for angle in (0, 0.9, tau / 2, tau / 2 + 0.9))
            corners = [(x + reach * cos(angle), y + reach * sin(angle)) for angle in angles]
            pen.polygon(corners, chance.choice((GOLD, "#ff6b81", "#4dd4ac", "#6ea8ff", INK)))
        return image
