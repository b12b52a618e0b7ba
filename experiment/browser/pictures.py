"""Art as small image files, for a page to lay out."""

import hashlib
import io
import threading
from collections.abc import Iterable
from typing import NamedTuple

from ...stimuli.scene import Art, Sprite

_PIXELS = 1200  # to the screen height
# Lettering is kept exact, since lossy coding shifts the colour of thin strokes.
_LOSSLESS_PIXELS = 200_000


class Picture(NamedTuple):
    """Its size is in screen heights. Its name gives nothing away."""

    name: str
    width: float
    height: float


class Placed(NamedTuple):
    """A picture around (x, y), with y pointing up."""

    name: str
    x: float
    y: float
    width: float
    height: float


class Gallery:
    """Pictures for any number of plans, each drawn once."""

    def __init__(self) -> None:
        self._pictures: dict[Art, Picture] = {}
        self._files: dict[str, bytes] = {}
        self._drawing = threading.Lock()

    def name(self, art: Art) -> str:
        return self.picture(art).name

    def webp(self, name: str) -> bytes:
        """Raises KeyError for a name that was not given out."""
        return self._files[name]

    def picture(self, art: Art) -> Picture:
        with self._drawing:
            if art not in self._pictures:
                image, file = art.draw(_PIXELS), io.BytesIO()
                is_small = image.width * image.height <= _LOSSLESS_PIXELS
                image.save(
                    file, "WEBP", lossless=is_small, quality=50 if is_small else 90, method=3
                )
                name = hashlib.sha256(file.getvalue()).hexdigest()[:12]
                self._files[name] = file.getvalue()
                size = (round(side / _PIXELS, 4) for side in image.size)
                self._pictures[art] = Picture(name, *size)
            return self._pictures[art]

    def placed(self, sprites: Iterable[Sprite], up: float = 0) -> list[Placed]:
        """Art that has `layers` comes in those, since a few of them make many pictures."""
        found = []
        for sprite in sprites:
            layers = [self.picture(a) for a in getattr(sprite.art, "layers", (sprite.art,))]
            across = {"left": 0.5, "right": -0.5}.get(sprite.anchor, 0) * layers[0].width
            down = (sprite.anchor == "top") * layers[0].height / 2
            x, y = round(sprite.x + across, 4), round(sprite.y - down + up, 4)
            found += [Placed(name, x, y, width, height) for name, width, height in layers]
        return found
