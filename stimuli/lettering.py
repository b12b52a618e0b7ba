"""Text as images, in any script, the same on every system."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from math import ceil
from typing import Literal

from PIL import Image, ImageColor, ImageDraw, ImageFont, features

from .fonts import characters, default_font, font_file, font_name

LINE_SPACING = 1.35

Direction = Literal["ltr", "rtl"]

# Chinese and Japanese break between any two characters, though not inside their punctuation.
_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
_OPENS, _CLOSES = "（「『《“", "、。，！？：；）」』》”"
_PIECES = re.compile(rf"[{_OPENS}]*(?:[{_WIDE}]|[^ {_WIDE}]+)[{_CLOSES}]* *| +")
# Hebrew, and the joined and unjoined forms of Arabic letters.
_READY_MADE = re.compile("[\u0590-\u05ff\ufb1d-\ufdff\ufe70-\ufefc]")


@cache
def has_shaping() -> bool:
    """Whether Pillow can shape every script here. That needs the system's FriBiDi."""
    return bool(features.check("raqm"))


def _runs_leftward(character: str) -> bool:
    return unicodedata.bidirectional(character) in ("R", "AL")


def direction_of(text: str) -> Direction:
    """That of the first word or of most words, so that a Latin name or key may open a sentence."""
    if text.isascii():
        return "ltr"
    words = [_runs_leftward(word[0]) for word in re.findall(r"[^\W\d_]{2,}", text)]
    words = words or [any(map(_runs_leftward, text))]
    return "rtl" if words[0] or 2 * sum(words) >= len(words) else "ltr"


@lru_cache(maxsize=64)
def _face(font: str, pixels: int) -> ImageFont.FreeTypeFont:
    path, index = font_file(font)
    layout = ImageFont.Layout.RAQM if has_shaping() else ImageFont.Layout.BASIC
    return ImageFont.truetype(path, pixels, index, layout_engine=layout)


def _as_drawn(line: str, direction: Direction = "ltr") -> str:
    """Without a shaping engine, join Arabic letters and put right-to-left runs in order."""
    if has_shaping() or line.isascii():
        return line
    line = unicodedata.normalize("NFC", line)
    if direction == "rtl" or any(map(_runs_leftward, line)):
        from arabic_reshaper import reshape
        from bidi.algorithm import get_display  # unlike bidi.get_display, it mirrors brackets

        line = re.sub("[\u2066-\u2069]", "", reshape(line))  # isolates, which it does not know
        line = str(get_display(line, base_dir=direction[0].upper()))
    return "".join(c for c in line if unicodedata.category(c) != "Cf")


def _lacking(text: str, font: str) -> list[str]:
    if text.isascii() and font in (default_font(), default_font(bold=True)):
        return []
    drawn = (c for line in text.split("\n") for c in _as_drawn(unicodedata.normalize("NFC", line)))
    visible = (c for c in dict.fromkeys(drawn) if unicodedata.category(c) not in ("Cc", "Cf"))
    return [c for c in visible if c not in characters(font)]


def undrawable(text: str, font: str) -> str | None:
    """Why `text` would come out wrong in `font` on this computer, with the fix; or None."""
    if not has_shaping() and not text.isascii():
        for character in unicodedata.normalize("NFC", text):
            if _needs_shaping(character):
                return (
                    f"{_spelt([character])} can be placed only with the FriBiDi library, which "
                    "this computer lacks. Install it (Linux: libfribidi0; macOS: brew install "
                    "fribidi; Windows: fribidi.dll on the PATH), or write without it."
                )
    if lacking := _lacking(text, font):
        return (
            f"the font {' '.join(font_name(font))} has no {_spelt(lacking)}. Write it another "
            'way, or set font = "..." in a language file to a font that has it.'
        )
    return None


def _needs_shaping(character: str) -> bool:
    """Marks do, and letters that join but have no ready-made forms, as in Pashto or Syriac."""
    kind = unicodedata.category(character)
    if kind == "Lo" and _runs_leftward(character):
        return not _READY_MADE.match(_as_drawn(character))
    return kind in ("Mn", "Mc")


def _spelt(found: list[str]) -> str:
    listed = ", ".join(f'"{character}" (U+{ord(character):04X})' for character in found[:4])
    return listed + f" and {len(found) - 4} more" * (len(found) > 4)


def _pieces(paragraph: str, face: ImageFont.FreeTypeFont, width: float) -> Iterator[str]:
    """What a line may not break inside: words, or the letters of a word wider than any line."""
    for piece in _PIECES.findall(paragraph):
        if len(piece) < 20 or face.getlength(_as_drawn(piece.rstrip(" "))) <= width:
            yield piece
            continue
        starts = [i for i, c in enumerate(piece) if not i or unicodedata.category(c)[0] != "M"]
        yield from (piece[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True))


def _wrap(paragraph: str, face: ImageFont.FreeTypeFont, width: float) -> list[str]:
    lines = [""]
    for piece in _pieces(paragraph, face, width):
        if lines[-1] and face.getlength(_as_drawn((lines[-1] + piece).rstrip())) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def capital_height(font: str) -> float:
    """The height of an H, as a share of the type size."""
    _, top, _, bottom = _face(font, 1000).getbbox("H")
    return (bottom - top) / 1000


def wrap_lines(text: str, font: str, pixels: float, width: float) -> list[str]:
    """The lines that `text` takes when none may be wider than `width`."""
    face = _face(font, max(1, round(pixels)))
    return [line for paragraph in text.split("\n") for line in _wrap(paragraph, face, width)]


def draw_text(
    text: str,
    font: str,
    pixels: float,
    colour: str,
    width: float | None = None,
    align: str = "centre",
) -> Image.Image:
    """`text` on a clear ground, as wide as its longest line. `align` is `centre` or `start`."""
    if not any(map(str.isalpha, text)) and font != default_font() and _lacking(text, font):
        font = default_font()  # for a key's arrow or a tick, which few fonts have
    face, direction = _face(font, max(1, round(pixels))), direction_of(text)
    shaped = direction if has_shaping() else None
    lines = text.split("\n") if width is None else wrap_lines(text, font, pixels, width)
    lines = [_as_drawn(line, direction) for line in lines]
    pitch = pixels * LINE_SPACING
    margin, spill = ceil(pixels * 0.06), _spill(lines, face, pitch)
    widest = max(face.getlength(line, direction=shaped) for line in lines)
    mask = Image.new("L", (ceil(widest) + 2 * margin, ceil(pitch * len(lines)) + 2 * spill))
    if align == "centre":
        x, anchor = mask.width / 2, "mm"
    elif direction == "rtl":
        x, anchor = mask.width - margin, "rm"
    else:
        x, anchor = margin, "lm"
    pen = ImageDraw.Draw(mask)
    for number, line in enumerate(lines):
        place = (x, spill + pitch * (number + 0.5))
        pen.text(place, line, fill=255, font=face, anchor=anchor, direction=shaped)
    image = Image.new("RGBA", mask.size, ImageColor.getrgb(colour))
    image.putalpha(mask)
    return image


def _spill(lines: list[str], face: ImageFont.FreeTypeFont, pitch: float) -> int:
    """By how many pixels a tall script reaches beyond the first line or the last."""
    ends = (line for line in {lines[0], lines[-1]} if not line.isascii())
    boxes = [face.getbbox(line, anchor="lm") for line in ends]
    return ceil(max([0, *(max(-top, bottom) - pitch / 2 for _, top, _, bottom in boxes)]))
