"""Starting and testing a language file."""

from pathlib import Path

from ...stimuli.errors import StrooplabError
from ...stimuli.language import Language, load_language
from ...stimuli.languagecopy import commented_copy, proof
from .. import defaults


def copy_language(file: Path, start: str = defaults.LANGUAGE) -> None:
    text = commented_copy(start)
    _require_new(file, ".toml", "a language file's")
    with file.open("x", encoding="utf-8") as written:
        written.write(text)


def check_language(file: str, picture: Path | None = None) -> Language:
    """Load a language, and draw its cards and some text into `picture`."""
    language = load_language(file)
    if picture:
        _require_new(picture, ".png", "the picture's")
        proof(language).save(picture)
    return language


def _require_new(path: Path, suffix: str, whose: str) -> None:
    if path.suffix.lower() != suffix:
        raise StrooplabError(f"{path}: {whose} name ends in {suffix}. Use {path}{suffix}.")
    if path.exists():
        raise StrooplabError(f"{path}: already there, and never overwritten. Choose another name.")
