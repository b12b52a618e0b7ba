"""Finding a font by its file or its family, and what characters it has.

A font is passed around as text: the path of its file, with `#2` added for the third face of a
collection.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from PIL import ImageFont

from .errors import StrooplabError, suggest

_Face = tuple[str, str, str]  # the font, its family and its style

_ENDINGS = (".ttf", ".otf", ".ttc", ".otc")
_REGULAR = ("regular", "book", "normal", "roman", "medium", "w3")
_BOLD = ("bold", "semibold", "w6", *_REGULAR)


@cache
def bundled_font(name: str) -> str:
    """The path of a font that matplotlib ships, found without the cost of importing it."""
    spec = find_spec("matplotlib")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("matplotlib, which supplies the fonts, is not installed")
    return str(Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / name)


def default_font(bold: bool = False) -> str:
    return bundled_font("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")


def font_file(font: str) -> tuple[str, int]:
    """The font's file, and which face of it."""
    match = re.fullmatch(r"(.*)#(\d+)", font, re.DOTALL)
    return (match[1], int(match[2])) if match else (font, 0)


def font_name(font: str) -> tuple[str, str]:
    """Its family and its style. Raises OSError if it is no font."""
    path, index = font_file(font)
    family, style = ImageFont.FreeTypeFont(path, 10, index).getname()
    return family or Path(path).stem, style or "Regular"


@cache
def characters(font: str) -> frozenset[str]:
    from fontTools.ttLib import TTFont

    path, index = font_file(font)
    try:
        with TTFont(path, fontNumber=index, lazy=True) as face:
            return frozenset(map(chr, face.getBestCmap() or ()))
    except Exception:  # fontTools lets through whatever a damaged table raises
        raise StrooplabError(f"{path}: the font is damaged. Copy or download it again.") from None


def find_font(name: str, folder: Path, bold: bool = False) -> str:
    """The font file `name` in `folder`, or the family `name` there or on this computer."""
    if name.lower().endswith(_ENDINGS):
        return _only_face(folder / name)
    name = " ".join(name.split())
    families: set[str] = set()
    for beside in (True, False):
        faces = _faces_in(folder.glob("*")) if beside else _installed()
        families.update(family for _, family, _ in faces)
        styles = {s.lower(): font for font, family, s in faces if family.lower() == name.lower()}
        for style in _BOLD if bold else _REGULAR:
            if style in styles:
                return styles[style]
        if styles:
            file = font_file(next(iter(styles.values())))[0]
            raise ValueError(f'"{name}" has no regular style. Name one of its files, as in {file}.')
    hint = suggest(name, (family.lower() for family in sorted(families)))
    raise ValueError(
        f'no font "{name}" is installed or lies beside this file. Install it, or put its .ttf or '
        f".otf file there. {hint if hint.startswith('Did') else ''}".strip()
    )


def _only_face(path: Path) -> str:
    if not path.is_file():
        raise ValueError(f"there is no file {path}. Put the font there, or correct the name.")
    faces = list(_faces(path))
    if not faces:
        raise ValueError(f"{path} is not a font, or is damaged. Copy or download it again.")
    if len(faces) > 1:
        # A collection's first face may have another region's forms of the Chinese characters.
        families = ", ".join(dict.fromkeys(f'"{family}"' for _, family, _ in faces))
        raise ValueError(f"{path} holds several fonts. In place of the file, name one: {families}.")
    return faces[0][0]


def _faces(path: Path) -> Iterator[_Face]:
    if path.suffix.lower() in _ENDINGS and path.is_file():
        for index in count():
            font = str(path.resolve()) + f"#{index}" * (index > 0)
            try:
                yield font, *font_name(font)
            except OSError:
                return


def _faces_in(files: Iterable[Path]) -> list[_Face]:
    return [face for path in sorted(files) for face in _faces(path)]


@cache
def _installed() -> list[_Face]:
    # Imported here, since it is slow and only a font that is named by its family needs it.
    from matplotlib.font_manager import findSystemFonts

    bundled = Path(default_font()).parent.iterdir()
    return _faces_in([*bundled, *map(Path, findSystemFonts())])
