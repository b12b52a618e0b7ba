"""Settings files (protocols, puzzles, languages, mappings), however a text editor saved them."""

import json
import logging
import re
import tomllib
from pathlib import Path
from typing import Any

from .errors import StrooplabError

MAX_BYTES = 20_000_000

_UP_TO_VALUE = re.compile(r"^[ \xa0]*+[\w-]++[ \xa0]*+=[ \xa0]*+", re.M)


def decode(raw: bytes, encoding: str | None = None) -> tuple[str, str | None]:
    """The text, and the name of its encoding if that is not Unicode and so may be wrong.

    Raises ValueError if the bytes are not text.
    """
    from chardet import EncodingEra, detect

    eras = EncodingEra.ALL & ~EncodingEra.MAINFRAME
    encoding = encoding or detect(raw, encoding_era=eras, max_bytes=len(raw) + 1)["encoding"]
    if not encoding:
        raise ValueError("not text")
    is_unicode = encoding.lower().startswith(("utf", "ascii"))
    return raw.decode(encoding, "replace").replace("\ufeff", ""), None if is_unicode else encoding


def warn_of_encoding(path: Path, guessed: str | None) -> None:
    if guessed:
        logging.getLogger("strooplab").warning(
            f"{path}: read as {guessed}. If any letters look wrong, save the file as UTF-8."
        )


def read_small_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise StrooplabError(
            f"{path}: cannot be read ({error.strerror}). Check the name and the folder."
        ) from None
    check_small(path, len(raw))
    return raw


def check_small(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise StrooplabError(
            f"{path}: larger than {MAX_BYTES // 10**6} MB, so it is not a settings file. "
            "Check the name."
        )


def read_text(path: Path) -> str:
    """The file's text, with plain line ends. An encoding that is not Unicode gets a warning."""
    try:
        text, guessed = decode(read_small_file(path))
    except ValueError:
        raise StrooplabError(f"{path}: not a text file. Save it as plain text in UTF-8.") from None
    warn_of_encoding(path, guessed)
    if text.startswith("{\\rtf"):
        raise StrooplabError(
            f"{path}: saved as rich text. Save it as plain text (in TextEdit: Format, Make Plain "
            "Text)."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def toml_text(path: Path) -> str:
    # Text pasted from a page may have no-break spaces around =, which nobody can see.
    return _UP_TO_VALUE.sub(lambda match: match[0].replace("\xa0", " "), read_text(path))


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(toml_text(path), path)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        fix = 'Write each setting as key = value, with text in "straight quotes"'
        if "\\" in text:
            fix += " and / in place of \\ in paths"
        raise StrooplabError(f"{path}: not valid TOML: {error}. {fix}.") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise StrooplabError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). "
            "Check the commas, quotes and brackets there."
        ) from None
    except (ValueError, RecursionError):
        raise StrooplabError(
            f"{path}: holds nesting or a number far too large for this kind of file. "
            "Check that it is the right one."
        ) from None
