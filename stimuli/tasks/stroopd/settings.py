"""Stroop'd's settings. They stand at the top of a protocol file."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from ...errors import suggest
from ...language import Language
from ...languagefile import LEAST_DIFFERENCE, colour_difference
from ...settings import Settings, setting
from ...stroopd.art import PLATE, WHITE
from ...stroopd.cards import Colour

DEFAULT_KEYS = {2: "fj", 3: "jkl", 4: "dfjk", 5: "dfjkl", 6: "sdfjkl"}
_OWN = '{ name = "purple", word = "PURPLE", rgb = "#b04cff" }'


class Ink(Settings):
    """A lab's own colour: its code in the logs, its name on the screen, and its sRGB value."""

    name: str
    word: str
    rgb: str


class StroopdSettings(Settings):
    hand: Literal["memorised", "labels", "patches"] = setting(
        "memorised",
        "Reminder of the keys",
        "memorised: shown only in practice. labels: colour names throughout. patches: colours "
        "throughout, which can be matched by eye.",
        rare=True,
    )
    background: Literal["grey", "chain"] = setting(
        "grey",
        "Card background",
        "chain gives each card the previous correct colour, as in the game.",
        rare=True,
    )
    pairing: Literal["pairs", "all"] = setting(
        "pairs",
        "Pairing of words and inks",
        "all: every word in every ink. pairs: two pairs of colours take turns, which suits "
        "sequence effects.",
        rare=True,
    )
    display: Literal["card", "plain"] = setting(
        "card", "Display", "card: a Stroop'd card. plain: the word alone."
    )
    colours: list[str | Ink] = setting(
        [str(colour) for colour in Colour],
        "Colours",
        "Two to six: red, green, blue, yellow, or your own as in purple, PURPLE, #b04cff",
    )
    font: str = setting(
        "",
        "Font of the words",
        "An installed family, or a font file in the study's folder.",
        rare=True,
    )
    size_deg: float | None = setting(
        None,
        "Letter height (degrees)",
        "For the plain display. It needs the screen's width and distance.",
        rare=True,
        ge=0.1,
        le=20,
    )
    screen_width_cm: float | None = setting(None, "Screen width (cm)", rare=True, ge=5, le=1000)
    distance_cm: float | None = setting(None, "Viewing distance (cm)", rare=True, ge=10, le=2000)

    @field_validator("colours", mode="before")
    @classmethod
    def _usable_colours(cls, given: Any) -> Any:
        if not isinstance(given, list) or len(given) not in DEFAULT_KEYS:
            raise ValueError('colours must list two to six, as in ["red", "green", "blue"].')
        return [colour if isinstance(colour, Ink) else _checked(colour) for colour in given]

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if problem := next(self._problems(), None):
            raise ValueError(problem)
        return self

    def _problems(self) -> Iterator[str]:
        names = self.colour_names()
        if len(set(names)) < len(names):
            yield "colours has a colour twice. Remove one."
        if len(names) != 4 and self.pairing == "pairs" and "pairing" in self.model_fields_set:
            yield 'pairing = "pairs" needs four colours. Use pairing = "all".'
        if self.background == "chain" and not self.in_pairs():
            yield (
                'background = "chain" needs pairing = "pairs", or a background could be the '
                'card\'s own word or ink. Use pairing = "pairs" or background = "grey".'
            )
        if self.background == "chain" and self.display == "plain":
            yield 'display = "plain" has no card to colour. Remove background = "chain".'
        if self.size_deg and self.display != "plain":
            yield 'size_deg is for the word alone. Add display = "plain".'
        if self.size_deg and not (self.screen_width_cm and self.distance_cm):
            yield "size_deg needs screen_width_cm and distance_cm. Measure them, and add both."

    def colour_names(self) -> list[str]:
        return [colour if isinstance(colour, str) else colour.name for colour in self.colours]

    def in_pairs(self) -> bool:
        return self.pairing == "pairs" and len(self.colours) == 4

    def in_own_colours(self, language: Language, font: str) -> Language:
        """`language`, with the lab's colours and with its font for the words."""
        own = tuple(colour for colour in self.colours if isinstance(colour, Ink))
        return _extended(language, own, font) if own or font else language

    def check_colours(self, language: Language) -> None:
        """Raise ValueError if two of the colours, or their words, cannot be told apart."""
        names: list[Any] = self.colour_names()
        inks = {name: language.palette[name] for name in names} | {"white": WHITE, "black": PLATE}
        for (a, first), (b, second) in combinations(inks.items(), 2):
            if colour_difference(first, second) < LEAST_DIFFERENCE:
                raise ValueError(f"colours: {a} is too like {b}. Choose an rgb that differs more.")
        words = [language.colour_words[name] for name in names]
        if len({word.casefold() for word in words}) < len(words):
            raise ValueError("colours: two of them have the same word. Change one.")


def _checked(colour: object) -> object:
    if isinstance(colour, str):
        if (name := colour.strip().lower()) not in list(Colour):
            raise ValueError(
                f'there is no colour "{colour}". {suggest(name, Colour)} Write a colour of your '
                f"own as {_OWN}."
            )
        return name
    parts = colour if isinstance(colour, dict) else {}
    name, word, rgb = (str(parts.get(key, "")) for key in Ink.model_fields)
    is_hex = len(rgb) == 7 and rgb[0] == "#" and not rgb[1:].lower().strip("0123456789abcdef")
    if len(parts) != 3 or not (name.isalpha() and word.strip() and is_hex):
        raise ValueError(f"colours: write a colour of your own as {_OWN}.")
    if name.lower() in ("white", "grey"):
        raise ValueError(f'colours: the logs keep "{name}" for no colour. Choose another name.')
    return {"name": name.lower(), "word": word.strip(), "rgb": rgb}


# Equal pictures share a texture only if they hold the same Language, hence the cache.
@lru_cache(maxsize=16)
def _extended(language: Language, inks: tuple[Ink, ...], font: str) -> Language:
    palette: Any = {**language.palette, **{ink.name: ink.rgb for ink in inks}}
    words: Any = {**language.colour_words, **{ink.name: ink.word for ink in inks}}
    return replace(language, palette=palette, colour_words=words, word_font=font)
