"""A trial's condition from its word and its ink."""

import colorsys
import re
from collections.abc import Callable
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from PIL import ImageColor

from ..findings import Choice, choice, quoted
from ..table import vocabulary as v
from ..table.numbers import Ints
from ..table.rows import Rows
from .codes import CONGRUENT, INCONGRUENT, NEUTRAL, UNKNOWN

_PLAIN_INKS = {"black", "white", "grey"}


class WordAndInk(NamedTuple):
    word: str
    ink: str
    codes: Ints
    doubt: str  # why the result should not be trusted unasked


def word_and_ink(rows: Rows, word: str | None = None, ink: str | None = None) -> WordAndInk | None:
    """`word` and `ink` are the columns that the user named."""
    named = rows.find(v.WORD) or rows.find("stim|stimulus|item|stimulusitem1")
    shown = [name for name in _stimuli(rows) if not v.is_about_another_trial(name)]
    others = [n for n in shown if v.matches(v.NAMES.any_ink, n) and n not in named]
    inks = _holding(rows, rows.find(v.INK), _ink, 0.9) or _holding(rows, others, _ink, 0.9)
    inks = [rows.require(ink, "ink-column")] if ink else inks
    others = [n for n in shown if v.matches(v.NAMES.any_word, n) and n not in inks]
    words = _holding(rows, named, v.colour, 0.3) or _holding(rows, others, v.colour, 0.3)
    words = [rows.require(word, "word-column")] if word else words
    pairs = [(w, i) for w, i in product(words, inks) if w != i]
    if not words and not inks:  # a language we do not know, but the same in both columns
        pairs = [pair for pair in product(named, rows.find(v.INK)) if _overlap(rows, *pair)][:1]
    readings = [_compare(rows, *pair) for pair in pairs]
    if any((readings[0].codes != other.codes)[rows.live].any() for other in readings):
        doubt = f"the word may be in {quoted(words)}, and the ink in {quoted(inks)}"
        return readings[0]._replace(doubt=doubt)
    return next(iter(readings), None)


def colour_choices(rows: Rows, colours: WordAndInk | None, when: str = "") -> list[Choice]:
    """The pairs of columns that could be the word and its ink, the likeliest first."""
    pairs = [(colours.word, colours.ink)] if colours else []
    if not colours or colours.doubt:
        pairs += permutations(_holding(rows, _stimuli(rows), _ink, 0.3)[:4], 2)
    return [
        choice(when, word_column=word, ink_column=ink)
        for word, ink in dict.fromkeys(pairs)
        if len(set(_compare(rows, word, ink).codes[rows.live]) - {UNKNOWN}) > 1
    ]


def _stimuli(rows: Rows) -> list[str]:
    return [name for name in rows.own if not v.matches(v.NAMES.not_shown, name)]


def _holding(
    rows: Rows, names: list[str], test: Callable[[str], object], share: float
) -> list[str]:
    """The columns in which several labels, and at least `share` of the cells, pass the test."""
    counts = {name: [n for text, n in rows.labels(name).items() if test(text)] for name in names}
    least = {name: share * sum(rows.labels(name).values()) for name in names}
    return [name for name in names if len(counts[name]) > 1 and sum(counts[name]) >= least[name]]


def _overlap(rows: Rows, word: str, ink: str) -> bool:
    words, inks = ({v.key(v.visible(text)) for text in rows.labels(name)} for name in (word, ink))
    return word != ink and len(rows.labels(ink)) > 1 and inks <= words


def _ink(text: str) -> str | None:
    if re.fullmatch(r"#([0-9a-f]{3}){1,2}|rgb\( ?\d{1,3}(, ?\d{1,3}){2} ?\)", text.lower()):
        parts = np.array(ImageColor.getrgb(text)) / 255
    elif match := re.fullmatch(r"[\[(]?((?:-?[01](?:\.\d+)?, ?){2}-?[01](?:\.\d+)?)[\])]?", text):
        parts = np.array(match[1].split(","), dtype=float) / 2 + 0.5  # PsychoPy's run from -1 to 1
    else:
        return v.colour(text)
    hue, saturation, _ = colorsys.rgb_to_hsv(*parts.clip(0, 1))
    names = (
        name for name, spans in v.HUES.items() for low, high in spans if low <= hue * 360 <= high
    )
    return next(names, None) if saturation > 0.5 else None


def _compare(rows: Rows, word: str, ink: str) -> WordAndInk:
    # In names that we do not know, accents and signs count if only they tell two inks apart.
    unknown = {text.casefold() for text in rows.labels(ink) if not _ink(text)}
    spelling = v.key if len(set(map(v.key, unknown))) == len(unknown) else str.casefold
    words = rows[word].renamed(lambda text: v.colour(text) or spelling(v.visible(text)) or text)
    inks = rows[ink].renamed(lambda text: _ink(text) or spelling(v.visible(text)) or text)
    both = rows.filled(word) & rows[ink].filled
    said, printed = set(words.counts(both)), set(inks.counts(both))
    is_colour = words.where(lambda text: text in printed or v.colour(text))
    conflict = is_colour & ~inks.one_of(_PLAIN_INKS - said)
    codes = np.select(
        [~both, words.equals(inks), conflict], [UNKNOWN, CONGRUENT, INCONGRUENT], NEUTRAL
    )
    # A word that matches no ink may be the name, unknown to us, of an ink that matches no word.
    lone_words, lone_inks = sorted(said - printed), sorted(printed - said - _PLAIN_INKS)
    doubt = f"one of the words {quoted(lone_words)} may name the ink {quoted(lone_inks)}"
    doubt *= bool(lone_words and lone_inks)
    for text in rows[word].counts(both & ~is_colour):
        if printed & {v.colour(part) or part for part in v.words(v.visible(text))}:
            doubt = f"the word {quoted([text])} holds the name of an ink among other text"
    return WordAndInk(word, ink, codes.astype(np.int8), doubt)


def named_pair(text: str) -> int:
    """The condition in a name such as red_green.png, redwithgreen or redsame."""
    colours = re.findall(v.ENGLISH_COLOUR, v.key(text))
    if len(colours) == 2:
        return CONGRUENT if colours[0] == colours[1] else INCONGRUENT
    return CONGRUENT if len(colours) == 1 and "same" in v.key(text) else UNKNOWN
