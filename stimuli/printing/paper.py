"""A sheet of paper to draw on, in millimetres from its top left corner."""

from collections.abc import Iterable
from pathlib import Path

from PIL import Image, ImageDraw

from ..language import Language
from ..lettering import draw_text
from ..scene import Art

PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
DPI = 300
MARGIN = 16
BLACK = "#101216"
GREY = "#5b6270"

_PER_MM = DPI / 25.4


def _pixels(*lengths: float) -> list[int]:
    return [round(mm * _PER_MM) for mm in lengths]


class Sheet:
    def __init__(self, paper: str, language: Language) -> None:
        self.width, self.height = PAPERS[paper]
        self.inner = self.width - 2 * MARGIN
        self.language = language
        across, down = _pixels(self.width, self.height)
        self.image = Image.new("RGB", (across, down), "white")
        self._pen = ImageDraw.Draw(self.image)

    def place(self, art: Art, x: float, y: float) -> None:
        """Centre `art`, whose sizes are millimetres, on a point."""
        self._paste(art.draw(_PER_MM), x, y)

    def label(
        self, text: str, x: float, y: float, size: float, room: float, colour: str = BLACK
    ) -> None:
        """One bold line centred on a point, made smaller if it is wider than `room`."""
        size = min(size, room / self.width_in_ems(text))
        self._paste(draw_text(text, self.language.bold_font, size * _PER_MM, colour), x, y)

    def width_in_ems(self, text: str) -> float:
        return draw_text(text, self.language.bold_font, 100, BLACK).width / 100

    def write(
        self,
        text: str,
        y: float,
        size: float,
        bold: bool = False,
        colour: str = BLACK,
        column: tuple[float, float] | None = None,
    ) -> float:
        """A paragraph between the margins, or in a `column` (left, width). Returns its bottom."""
        left, width = column or (MARGIN, self.inner)
        font = self.language.bold_font if bold else self.language.font
        image = draw_text(text, font, size * _PER_MM, colour, width * _PER_MM, "start")
        x, top, right = _pixels(left, y, left + width)
        self.image.paste(
            image, (right - image.width if self.language.direction == "rtl" else x, top), image
        )
        return y + image.height / _PER_MM

    def rule(self, x1: float, y1: float, x2: float, y2: float) -> None:
        self._pen.line(_pixels(x1, y1, x2, y2), GREY, 2)

    def _paste(self, image: Image.Image, x: float, y: float) -> None:
        across, down = _pixels(x, y)
        self.image.paste(image, (across - image.width // 2, down - image.height // 2), image)


def save_pdf(sheets: Iterable[Sheet], path: Path, title: str) -> None:
    """One sheet at a time, since each takes 35 MB. Full colour resolution keeps the inks sharp."""
    for number, sheet in enumerate(sheets):
        sheet.image.save(
            path, "PDF", append=number > 0, resolution=DPI, quality=88, subsampling=0, title=title
        )
