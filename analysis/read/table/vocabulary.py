"""The words that data files use, however they are spelled. The lists are in vocabulary.toml."""

import html
import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace

CONGRUENT, NEUTRAL, INCONGRUENT = CONDITIONS = ("congruent", "neutral", "incongruent")

# What tools put around a column's name: Gorilla, Inquisit, nested JSON, E-Prime, and our own
# mark on a name that occurs twice.
_WRAPPING = re.compile(r"^(spreadsheet: ?|values\.|expressions\.|data\.)|\[[a-z]{4,}\d*\]$| #\d+$")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


@lru_cache(maxsize=20_000)
def words(text: str) -> tuple[str, ...]:
    """The words of `isCorrect`, `is_correct` or `Is correct`, in lower case without accents."""
    plain = (c for c in unicodedata.normalize("NFKD", text[:200]) if not unicodedata.combining(c))
    return tuple(_WORD.findall(_HUMP.sub(" ", "".join(plain)).casefold()))


@lru_cache(maxsize=20_000)
def key(text: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return "".join(words(_WRAPPING.sub("", text.strip().lower())))


def visible(text: str) -> str:
    """What a stimulus shows: no tags, entities, or tabs and line ends written as \\t and \\n."""
    return html.unescape(re.sub(r"<[/a-zA-Z][^<>]*>|\\[tnr]", " ", text[:5000])).strip()


def has_word(text: str, wanted: Iterable[str]) -> bool:
    return not set(words(text)).isdisjoint(wanted)


def _keys(text: str) -> frozenset[str]:
    return frozenset(map(key, text.split()))


def _patterns(written: dict[str, str]) -> SimpleNamespace:
    whole = {"colour": ENGLISH_COLOUR}
    for name, text in written.items():
        whole[name] = re.sub(r"{([a-z_]+)}", lambda other: whole[other[1]], text.replace("\n", ""))
    return SimpleNamespace(**whole)


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_COLOURS = {name: c for c, names in _DATA["colours"].items() for name in _keys(f"{c} {names}")}
_SHORT_LABELS = {label: c for c, text in _DATA["abbreviations"].items() for label in _keys(text)}
_OPPOSITE = {CONGRUENT: INCONGRUENT, INCONGRUENT: CONGRUENT}
ENGLISH_COLOUR = "|".join(_DATA["colours"])
WORDS = SimpleNamespace(**{name: _keys(text) for name, text in _DATA["words"].items()})
WORDS.missing = frozenset(["", *_DATA["words"]["missing"].split()])
NAMES, HUES = _patterns(_DATA["patterns"]), _DATA["hues"]
PARTICIPANT, SESSION, BLOCK, TRIAL = NAMES.participant, NAMES.session, NAMES.block, NAMES.trial
ACCURACY, ERROR, RESPONSE, ANSWER = NAMES.accuracy, NAMES.error, NAMES.response, NAMES.answer
WORD, INK = NAMES.word, NAMES.ink


def is_missing(text: str) -> bool:
    return text.casefold() in WORDS.missing


def is_no_response(text: str) -> bool:
    return key(text) in WORDS.no_response


def truth(text: str) -> bool | None:
    """What 1, 0, TRUE, no, FALSCH and the like mean. None for anything else."""
    if match := re.fullmatch(r"([01])([.,]0+)?([eE]\+0+)?", text):
        return match[1] == "1"
    word = key(text)
    return True if word in WORDS.true else False if word in WORDS.false else None


def colour(text: str) -> str | None:
    """The English name of the colour that `text` names."""
    if "Ã" in text:  # UTF-8 that a spreadsheet took for Windows-1252
        text = text.encode("cp1252", "ignore").decode("utf-8", "ignore")
    return _COLOURS.get(re.sub("^(dark|light)|色$", "", key(visible(text))))


@lru_cache(maxsize=20_000)
def condition(text: str, short: bool = False) -> str | None:
    """The one condition that a label names. Abbreviations count only if `short`."""
    parts = words(text)
    if {"mostly", "mainly", "percent", "proportion"} & set(parts):
        return None
    found = set()
    for before, word in zip(("", *parts), parts, strict=False):
        meaning = None
        if match := re.fullmatch(NAMES.label, word):
            against = match["no"] or match["conflict"]
            meaning = NEUTRAL if match["neutral"] else INCONGRUENT if against else CONGRUENT
        elif short and (len(parts) == 1 or (len(word) > 2 and word != "ink")):
            meaning = _SHORT_LABELS.get(word)
        if meaning:
            found.add(_OPPOSITE.get(meaning) if before in WORDS.negations else meaning)
    if len(found) > 1 and "control" in parts:  # a group's name beside the condition's
        found.discard(NEUTRAL)
    return found.pop() if len(found) == 1 else None


def is_about_another_trial(name: str) -> bool:
    by_word = has_word(name, WORDS.another_trial)
    return by_word or bool(re.search("^prev|[^a-z]n-?1$", name.lower()))


def names_a_time(name: str) -> bool:
    return "rt" in words(name) or matches(NAMES.rt, name)


@lru_cache(maxsize=20_000)
def is_rt(name: str) -> bool:
    """Whether a column's name says that it holds this trial's response time."""
    derived = has_word(name, WORDS.derived) or matches("(avg|average|mean|total|absolute).*", name)
    return names_a_time(name) and not derived and not is_about_another_trial(name)


def unit_in(name: str) -> str | None:
    text = " ".join(words(name))
    if re.search(r"(\b|rt|time)(ms|msecs?|millis\w*|miliseg\w*)\b", text):
        return "ms"
    return "s" if re.search(r"\b(s|secs?|se[ckg][ou]nd\w*|sek|seg)\b", text) else None


def is_practice(text: str, weak: bool = False) -> bool:
    """Whether a label marks practice. If `weak`, "training" does too."""
    starts = f"{NAMES.practice}|.*practice$" + f"|{NAMES.training}" * weak
    marked = key(text) == "warmup" or any(re.match(starts, word) for word in words(text))
    return marked and not has_word(text, {"no", "non", "not", "post", "after"})


def other_task(text: str) -> str:
    """The name of the task, if `text` names one that is not Stroop's."""
    return "" if "stroop" in key(text) else max(WORDS.other_tasks & set(words(text)), default="")


def is_column_name(text: str) -> bool:
    """Whether a cell names a column of Stroop data, and is hardly ever a value in one."""
    return not text[:1].isdigit() and (is_rt(text) or matches(NAMES.only_names, text))


@lru_cache(maxsize=20_000)
def is_usual_name(text: str) -> bool:
    """Whether a cell looks like the name of a column of Stroop data."""
    return matches(NAMES.usual, text) or is_rt(text) or bool(condition(text))


def matches(pattern: str, text: str) -> bool:
    return bool(pattern and re.fullmatch(pattern, key(text)))
