"""A picture item: the lab's picture in a frame of the ink's colour."""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageOps

from ...lettering import draw_text
from ...scene import Panel
from ...stroopd.art import PLATE

_BOX = (0.7, 0.5)  # A picture is scaled to fit this, in screen heights.
_FRAME = 0.025


def open_picture(path: Path, box: tuple[int, int]) -> Image.Image:
    """The picture, upright and scaled to fit `box`."""
    with Image.open(path) as picture:
        picture.draft(None, (max(box), max(box)))  # A large JPEG is then decoded at a small size.
        upright = ImageOps.exif_transpose(picture) or picture
        return ImageOps.contain(upright.convert("RGBA"), box)


@dataclass(frozen=True)
class FramedPicture:
    """A `word` lies on a plate in the middle of the picture."""

    path: Path
    word: str
    ink: str
    font: str

    def draw(self, scale: float) -> Image.Image:
        picture = open_picture(self.path, (round(_BOX[0] * scale), round(_BOX[1] * scale)))
        edge = round(_FRAME * scale)
        framed = Image.new("RGBA", (picture.width + 2 * edge, picture.height + 2 * edge), self.ink)
        framed.paste(PLATE, (edge, edge, edge + picture.width, edge + picture.height))
        layers = [picture]
        if self.word:
            word = draw_text(self.word, self.font, 0.06 * scale, self.ink)
            layers += [Panel(word.width / scale + 0.03, 0.09, PLATE).draw(scale), word]
        for layer in layers:
            corner = ((framed.width - layer.width) // 2, (framed.height - layer.height) // 2)
            framed.alpha_composite(layer, corner)
        return framed
