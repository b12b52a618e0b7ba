"""Everything a participant reads, with its font and colours, from one file per language."""

import string
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from .errors import StrooplabError, suggest
from .fonts import default_font, find_font
from .languagefile import complete, refuse
from .lettering import Direction, direction_of, undrawable
from .stroopd.cards import Colour
from .textfile import read_toml

FOLDER = Path(__file__).parent / "languages"

# Keys, numbers and names are filled into the texts.
_FILLED_IN = string.ascii_letters + string.digits + " .,:%()/-_"


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    font: str
    bold_font: str
    palette: Mapping[Colour, str]
    colour_words: Mapping[Colour, str]
    neutral_words: Mapping[str, str]  # by English code, one matched in length to each colour word
    texts: Mapping[str, Mapping[str, str]]
    word_font: str = ""  # a protocol's own font for its stimuli

    def text(self, key: str, /, **values: object) -> str:
        """The text under `section.name`, with its {placeholders} filled in."""
        section, name = key.split(".")
        return self.texts[section][name].format(**values)

    @property
    def direction(self) -> Direction:
        return direction_of(" ".join(self.colour_words.values()))

    def undrawable(self, text: str) -> str | None:
        """Why `text` would come out wrong on this computer, with the fix; or None."""
        return undrawable(text, self.font) or undrawable(text, self.bold_font)

    def entries(self) -> Iterator[tuple[str, str]]:
        """Every word and text, after its place in the file."""
        tables: dict[str, Mapping[Any, str]] = {
            "colour_words": self.colour_words,
            "neutral_words": self.neutral_words,
            **{f"text.{section}": texts for section, texts in self.texts.items()},
        }
        for table, texts in tables.items():
            yield from ((f"[{table}] {key}", text) for key, text in texts.items())


def built_in_languages() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def built_in_file(code: str) -> Path:
    if code not in built_in_languages():
        raise StrooplabError(
            f'No language "{code}". {suggest(code, built_in_languages())} For another, name a '
            "file that ends in .toml: `strooplab language new` starts one."
        )
    return FOLDER / f"{code}.toml"


def load_language(name: str = "en") -> Language:
    """A built-in language by its code, or a lab's own by the path of its .toml file."""
    if not name.lower().endswith(".toml"):
        return _built_in(name)
    path = Path(name)
    if not path.is_file():
        raise StrooplabError(
            f"{path}: no such file. Check the name, or start one with `strooplab language new`."
        )
    # Equal pictures share a texture only if they hold the same Language, hence the cache.
    return _own(path, path.resolve(), path.stat().st_mtime_ns)


@cache
def _settings(code: str) -> dict[str, Any]:
    settings = read_toml(built_in_file(code))
    for section, texts in task_texts(code).items():
        settings["text"][section] = settings["text"].get(section, {}) | texts
    return settings


def task_texts(code: str) -> dict[str, dict[str, str]]:
    """The built-in tasks' texts, by section. Those outside any table go under the task's name."""
    sections: dict[str, dict[str, str]] = {}
    for path in sorted(FOLDER.parent.glob("tasks/*/texts.toml")):
        for key, value in read_toml(path).get(code, {}).items():
            section, texts = (
                (key, value) if isinstance(value, dict) else (path.parent.name, {key: value})
            )
            sections.setdefault(section, {}).update(texts)
    return sections


@cache
def _built_in(code: str) -> Language:
    """Not checked here, to keep the start quick: the tests check these files."""
    return _language(_settings(code), default_font(), default_font(bold=True))


@lru_cache(maxsize=16)
def _own(path: Path, resolved: Path, changed: int) -> Language:
    given = read_toml(path)
    code = given.get("based_on")
    if code is not None and code not in built_in_languages():
        refuse(path, [f'based_on: no language "{code}". {suggest(code, built_in_languages())}'])
    tasks = {folder.name for folder in FOLDER.parent.glob("tasks/*")}
    settings = complete(path, given, _settings("en"), _settings(code) if code else None, tasks)
    language = _language(settings, *_fonts(path, settings))
    entries = (*language.entries(), ("font, for keys and numbers", _FILLED_IN))
    problems = ((place, language.undrawable(text)) for place, text in entries)
    refuse(path, [f"{place}: {problem}" for place, problem in problems if problem], most=2)
    return language


def _fonts(path: Path, settings: Mapping[str, Any]) -> Iterator[str]:
    for key, bold in (("font", False), ("bold_font", True)):
        name = settings.get(key, settings.get("font"))
        try:
            yield find_font(name, path.parent, bold) if name else default_font(bold)
        except ValueError as problem:
            raise StrooplabError(f"{path}, {key}: {problem}") from None


def _language(settings: Mapping[str, Any], font: str, bold_font: str) -> Language:
    return Language(
        code=settings["code"],
        font=font,
        bold_font=bold_font,
        palette={colour: settings["colours"][colour] for colour in Colour},
        colour_words={colour: settings["colour_words"][colour] for colour in Colour},
        neutral_words=settings["neutral_words"],
        texts=settings["text"],
    )
