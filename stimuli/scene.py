"""Pictures as values: pieces of art at positions, which a window or Pillow can draw.

Lengths are in screen heights. The origin is the centre, and y points up.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, Protocol

from PIL import Image, ImageDraw

from .lettering import draw_text

TABLE = "#22262e"
INK = "#f4f4f0"
MUTED = "#a9b0bd"
PANEL = "#323845"

Anchor = Literal["centre", "left", "right", "top"]


class Art(Hashable, Protocol):
    """A frozen value that can draw itself. A window keeps one texture for equal values."""

    def draw(self, scale: float) -> Image.Image:
        """An RGBA image, at `scale` pixels to the unit."""


@dataclass(frozen=True)
class Text:
    """Text in the `font` of a language, wrapped at `width`. `size` is the height of the em."""

    text: str
    font: str
    size: float = 0.034
    colour: str = INK
    width: float | None = None
    align: Literal["centre", "start"] = "centre"

    def draw(self, scale: float) -> Image.Image:
        width = None if self.width is None else self.width * scale
        return draw_text(self.text, self.font, self.size * scale, self.colour, width, self.align)


@lru_cache(maxsize=256)
def fitted(line: Text, width: float) -> Text:
    """`line`, made smaller if it is wider than `width`."""
    wide = line.draw(1000).width / 1000
    return line if wide <= width else replace(line, size=line.size * width / wide)


@dataclass(frozen=True)
class Panel:
    """A rounded rectangle, filled or outlined or both."""

    width: float
    height: float
    fill: str | None = PANEL
    radius: float = 0.012
    outline: str | None = None
    line: float = 0.003

    def draw(self, scale: float) -> Image.Image:
        size = (max(1, round(self.width * scale)), max(1, round(self.height * scale)))
        fine = 3  # Pillow's shapes have hard edges, so draw large and shrink.
        image = Image.new("RGBA", (size[0] * fine, size[1] * fine))
        ImageDraw.Draw(image).rounded_rectangle(
            (0, 0, image.width - 1, image.height - 1),
            self.radius * scale * fine,
            fill=self.fill,
            outline=self.outline,
            width=max(1, round(self.line * scale * fine)),
        )
        return image.reduce(fine)


@dataclass(frozen=True)
class Sprite:
    """A piece of art at a place. Art is any frozen value whose `draw(scale)` gives an image."""

    art: Art
    x: float = 0
    y: float = 0
    anchor: Anchor = "centre"

    def corner(
        self, size: tuple[int, int], scale: float, screen: tuple[int, int]
    ) -> tuple[int, int]:
        """The pixel, from the screen's top left, where the top left of its image goes."""
        across = {"left": 0, "right": 1}.get(self.anchor, 0.5)
        down = 0 if self.anchor == "top" else 0.5
        return (
            round(screen[0] / 2 + self.x * scale - size[0] * across),
            round(screen[1] / 2 - self.y * scale - size[1] * down),
        )


@dataclass(frozen=True)
class Montage:
    """Sprites on a panel, as one piece of art. `zoom` shrinks them and their distances."""

    sprites: tuple[Sprite, ...]
    width: float
    height: float
    fill: str | None = None
    zoom: float = 1

    def draw(self, scale: float) -> Image.Image:
        canvas = Panel(self.width, self.height, self.fill).draw(scale)
        for sprite in self.sprites:
            image, layer = sprite.art.draw(scale * self.zoom), Image.new("RGBA", canvas.size)
            layer.paste(image, sprite.corner(image.size, scale * self.zoom, canvas.size))
            canvas.alpha_composite(layer)
        return canvas


@dataclass(frozen=True)
class Area:
    """A rectangle around (x, y). A click or a touch inside it counts as a press of `key`."""

    key: str
    x: float
    y: float
    width: float
    height: float

    def holds(self, x: float, y: float) -> bool:
        return abs(x - self.x) <= self.width / 2 and abs(y - self.y) <= self.height / 2


@dataclass(frozen=True)
class Button:
    """A label on a panel, which stands for `key`. A scene needs its `sprites` and its `area`."""

    key: str
    label: str
    font: str
    x: float = 0
    y: float = 0
    width: float = 0.3
    height: float = 0.06

    @property
    def sprites(self) -> tuple[Sprite, ...]:
        panel = Panel(self.width, self.height, outline=MUTED, line=0.002)
        label = fitted(Text(self.label, self.font, 0.026), self.width - 0.02)
        return Sprite(panel, self.x, self.y), Sprite(label, self.x, self.y)

    @property
    def area(self) -> Area:
        return Area(self.key, self.x, self.y, self.width, self.height)


@dataclass(frozen=True)
class Scene:
    """Sprites from back to front. On a screen narrower than `width`, everything shrinks to fit.

    While a scene with `areas` is up, the pointer shows. Where areas overlap, the last one counts.
    """

    sprites: tuple[Sprite, ...] = ()
    background: str = TABLE
    width: float = 4 / 3
    shows_card: bool = False  # a trial's stimulus is up, so the photodiode square is lit
    areas: tuple[Area, ...] = ()

    def scale(self, screen: tuple[int, int]) -> float:
        return min(screen[1], screen[0] / self.width)

    def key_at(self, pixel: tuple[float, float], screen: tuple[int, int]) -> str | None:
        """The key that a click stands for, at this pixel from the screen's top left."""
        scale = self.scale(screen)
        x, y = (pixel[0] - screen[0] / 2) / scale, (screen[1] / 2 - pixel[1]) / scale
        return next((area.key for area in reversed(self.areas) if area.holds(x, y)), None)

    def targets(self, screen: tuple[int, int]) -> dict[str, tuple[int, int]]:
        """For each key, the pixel in the middle of its area."""
        scale, (across, down) = self.scale(screen), screen
        return {
            area.key: (round(across / 2 + area.x * scale), round(down / 2 - area.y * scale))
            for area in self.areas
        }

    def render(self, screen: tuple[int, int] = (1280, 720)) -> Image.Image:
        """The picture that a window of this size shows."""
        canvas = Image.new("RGB", screen, self.background)
        scale = self.scale(screen)
        for sprite in self.sprites:
            image = sprite.art.draw(scale)
            canvas.paste(image, sprite.corner(image.size, scale, screen), image)
        return canvas
