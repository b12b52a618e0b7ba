"""Checking a lab's language file against the English one, which says what a file must hold."""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import combinations
from math import dist
from pathlib import Path
from string import Formatter
from typing import Any

from PIL import ImageColor

from .errors import StrooplabError, suggest

Settings = Mapping[str, Any]

LONGEST_WORD = 20
# In CIELAB units. About 2 can just be seen side by side; here a colour is named from memory.
LEAST_DIFFERENCE = 25

# Texts that version 1 of the format did not have, as patterns of section.key. A lab's older file
# must still open, so English stands in for these, with a warning.
LATER_TEXTS = (
    "mouse.*",
    "browser.*",
    "online.*",
    "puzzle.spare",
    "puzzle.sure",
    "demo.drop*",
    "demo.restore",
    "result.own",
    "student.own_welcome",
    "student.thanks",
    "student.saved",
    "student.who",
    "student.player",
    "student.new_player",
    "student.new_class",
    "student.join",
    "student.finish",
    "student.unsent",
    "student.no_storage",
    "student.stuck",
    "projector.legend",
    "projector.above_zero",
    "projector.earlier",
    "projector.no_earlier",
    "projector.unread",
    "episode.memory*",
    "episode.three_kinds",
    "play.leave",
    "play_skipbo.key_pass",
    "plain.*",
    "instructions.next_title",
    "score.*",
    "scanner.*",
    "questionnaire.*",
    "practice.failed_once",
)

_NAMES = ("code", "based_on", "font", "bold_font")
_TABLES = ("colours", "colour_words", "neutral_words")
_BASE_FIX = 'Add what is missing, or put based_on = "en" at the top to use the English for it.'
_GROUNDS = {"the white ink of neutral cards": "#ffffff", "the dark plate behind words": "#101216"}
_SRGB_TO_WHITE_SHARE = (
    (0.4339, 0.3762, 0.1899),
    (0.2126, 0.7152, 0.0722),
    (0.0177, 0.1095, 0.8728),
)


def complete(
    path: Path, given: Settings, english: Settings, base: Settings | None, tasks: Collection[str]
) -> Settings:
    """The settings in `given`, checked, with those of the language it is based on beneath.

    The sections named for `tasks` may be left out by a lab that does not run them.
    """
    refuse(path, list(_misshapen(given, english)))
    present = {*given.get("text", ()), *(base["text"] if base else ())}
    needed = {s: t for s, t in english["text"].items() if s in present or s not in tasks}
    english = {**english, "text": needed}
    settings = {**(base or {}), **given}
    settings["text"] = {
        section: {
            **(base["text"][section] if base else {}),
            **_tidy(given.get("text", {}).get(section, {})),
        }
        for section in english["text"]
    }
    _fill_in_later_texts(path, settings, english)
    settings["colours"] = {**(base["colours"] if base else {}), **given.get("colours", {})}
    for table in _TABLES:
        settings[table] = {k: v.strip() for k, v in _tidy(settings.get(table, {})).items()}
    refuse(path, list(_missing(settings, english)))
    refuse(path, [*_words(settings), *_colours(settings, english), *_texts(settings, english)])
    return settings


def _fill_in_later_texts(path: Path, settings: Settings, english: Settings) -> None:
    filled = []
    for section, texts in english["text"].items():
        for key in texts.keys() - settings["text"][section].keys():
            if any(fnmatchcase(f"{section}.{key}", pattern) for pattern in LATER_TEXTS):
                settings["text"][section][key] = texts[key]
                filled.append(f"[text.{section}]")
    if filled:
        logging.getLogger("strooplab").warning(
            f"{path} lacks newer texts in {', '.join(dict.fromkeys(filled))}. A step that needs "
            "one shows it in English. `strooplab language new` writes them all."
        )


def refuse(path: Path, problems: list[str], most: int = 6) -> None:
    if problems:
        more = [f"There are {len(problems) - most} more."] * (len(problems) > most)
        raise StrooplabError("\n".join([*(f"{path}, {p}" for p in problems[:most]), *more]))


def _tidy(texts: Mapping[str, str]) -> dict[str, str]:
    return {key: unicodedata.normalize("NFC", text).expandtabs(4) for key, text in texts.items()}


def _misshapen(given: Settings, english: Settings) -> Iterator[str]:
    shape = dict.fromkeys(_NAMES, "") | {key: english[key] for key in (*_TABLES, "text")}
    yield from _unlike(given, shape, "")
    code = given.get("code", "en")
    if isinstance(code, str) and not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,4}", code):
        yield f'code: "{code}" is not a language code. Use one such as "pt", "pt-BR" or "zh-Hans".'


def _unlike(given: Settings, shape: Settings, table: str) -> Iterator[str]:
    for key, value in given.items():
        place, inner = f"[{table}] {key}" if table else key, f"{table}.{key}".lstrip(".")
        if key not in shape and table and key in _NAMES:
            yield f"{place}: belongs at the top of the file, above the first [bracket]."
        elif key not in shape:
            yield f"{place}: there is no such key. {suggest(key, shape)}"
        elif not isinstance(shape[key], str):
            if isinstance(value, dict):
                yield from _unlike(value, shape[key], inner)
            else:
                yield f"{place}: must be a table. Begin it with a line that says [{inner}]."
        elif not isinstance(value, str):
            yield f'{place}: must be text in "quotes".'
        elif not value.strip():
            yield f"{place}: is empty. Write the text between the quotes."
        elif re.search(r"[\x00-\x08\x0b-\x1f\x7f]", value):
            yield f"{place}: holds a control character. For a backslash write \\\\, in a path /."


def _missing(settings: Settings, english: Settings) -> Iterator[str]:
    if "code" not in settings:
        yield 'code: is missing. Add a line such as code = "pt" at the top.'
    tables = [(table, settings[table], english[table]) for table in _TABLES]
    tables += [(f"text.{s}", settings["text"][s], texts) for s, texts in english["text"].items()]
    for table, own, needed in tables:
        if keys := [key for key in needed if key not in own]:
            listed = ", ".join(keys[:6]) + f" and {len(keys) - 6} more" * (len(keys) > 6)
            fix = "Give all four." if table in _TABLES else _BASE_FIX
            yield f"[{table}]: lacks {listed}. {fix}"


def _words(settings: Settings) -> Iterator[str]:
    seen: dict[str, str] = {}
    for table in ("colour_words", "neutral_words"):
        for key, word in settings[table].items():
            place = f"[{table}] {key}"
            if len(word) > LONGEST_WORD or "\n" in word:
                yield f"{place}: too long for a card. Keep to one line of {LONGEST_WORD} letters."
            elif (first := seen.setdefault(word.casefold(), place)) != place:
                yield f'{place}: "{word}" is also {first}. Use eight different words.'


def _colours(settings: Settings, english: Settings) -> Iterator[str]:
    colours = settings["colours"]
    if bad := [k for k, value in colours.items() if not re.fullmatch(r"#[0-9a-fA-F]{6}", value)]:
        yield from (f'[colours] {k}: write # and six hex digits, as in "#e61e1e".' for k in bad)
        return
    grounds = [(own, ground) for own in colours.items() for ground in _GROUNDS.items()]
    for (name, value), (other, other_value) in (*combinations(colours.items(), 2), *grounds):
        if (apart := colour_difference(value, other_value)) < LEAST_DIFFERENCE:
            yield (
                f"[colours] {name}: too like {other} ({apart:.0f} apart in CIELAB, and "
                f"{LEAST_DIFFERENCE} is needed). Choose a colour that differs more."
            )
    usual = english["colours"]
    looks = {
        k: min(usual, key=lambda u: colour_difference(v, usual[u])) for k, v in colours.items()
    }
    for name, other in combinations(colours, 2):
        if (looks[name], looks[other]) == (other, name):
            yield f"[colours] {name}: looks {other}, and {other} looks {name}. Swap the two."


def colour_difference(first: str, second: str) -> float:
    """The CIE 1976 difference between two sRGB colours."""
    return dist(_cielab(first), _cielab(second))


def _cielab(colour: str) -> tuple[float, float, float]:
    levels = (level / 255 for level in ImageColor.getrgb(colour))
    light = [v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in levels]
    shares = (sum(w * v for w, v in zip(row, light, strict=True)) for row in _SRGB_TO_WHITE_SHARE)
    x, y, z = (s ** (1 / 3) if s > 216 / 24389 else s * 841 / 108 + 4 / 29 for s in shares)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def _texts(settings: Settings, english: Settings) -> Iterator[str]:
    for section, texts in english["text"].items():
        for key, original in texts.items():
            if problem := _placeholder_problem(settings["text"][section][key], original):
                yield f"[text.{section}] {key}: {problem}"
    needed = len(english["text"]["play"]["bots"].split(","))
    if len({name.strip() for name in settings["text"]["play"]["bots"].split(",")} - {""}) < needed:
        yield f"[text.play] bots: list {needed} different names, with a plain comma between them."


def placeholders(text: str) -> set[str]:
    """Each {placeholder} as it is written, with any attribute, index, conversion or format."""
    return {
        "{" + field + f"!{conversion}" * bool(conversion) + f":{spec}" * bool(spec) + "}"
        for _, field, spec, conversion in Formatter().parse(text)
        if field is not None
    }


def _placeholder_problem(text: str, original: str) -> str | None:
    # Only those of the English text pass, so str.format can reach nothing but the values given.
    needed = placeholders(original)
    try:
        found = placeholders(text)
    except ValueError:
        return "has a { or } without its partner. For the bracket itself, write it twice."
    if unknown := found - needed:
        fix = f"Keep {' '.join(sorted(needed))} as in English." if needed else "Remove it."
        return f"cannot have {' '.join(sorted(unknown))}. {fix}"
    if absent := needed - found:
        return f"lacks {' '.join(sorted(absent))}, which strooplab fills in. Put it back."
    return None
