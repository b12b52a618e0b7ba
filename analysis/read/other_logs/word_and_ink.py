"""A trial's condition from its word and its ink."""

import colorsys
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from ..findings import Choice, choice, quoted
from ..options import ReadOptions
from ..table import vocabulary as v
from ..table.rows import Rows
from ..table.text_column import Cells, Ints

UNKNOWN = -1
CONGRUENT, NEUTRAL, INCONGRUENT = range(3)  # places in vocabulary.CONDITIONS

# The hues, in degrees, that nobody would call by another name.
_HUES = (
    ("red", 0, 12),
    ("orange", 25, 42),
    ("yellow", 48, 66),
    ("green", 90, 155),
    ("blue", 200, 250),
    ("purple", 265, 301),
    ("red", 348, 360),
)
_PLAIN_INKS = {"black", "white", "grey"}


@dataclass(frozen=True)
class WordAndInk:
    word: str
    ink: str
    condition: Ints
    doubt: str  # why the result should not be trusted unasked


def word_and_ink(rows: Rows, options: ReadOptions) -> WordAndInk | None:
    if options.ink_column == "@none":
        return None
    loose = [name for name in rows.own if not v.matches(v.NAMES.not_shown, name)]
    loose = [name for name in loose if not v.is_about_another_trial(name)]
    named = rows.find(v.WORD) or rows.find("stim|stimulus|item|stimulusitem1")
    if options.ink_column:
        inks = [rows.require(options.ink_column, "ink-column")]
    else:
        others = [n for n in loose if v.matches(v.NAMES.any_ink, n) and n not in named]
        inks = _holding(rows, rows.find(v.INK), _ink, 0.9) or _holding(rows, others, _ink, 0.9)
    if options.word_column:
        words = [rows.require(options.word_column, "word-column")]
    else:
        others = [n for n in loose if v.matches(v.NAMES.any_word, n) and n not in inks]
        words = _holding(rows, named, v.colour, 0.3) or _holding(rows, others, v.colour, 0.3)
        if not words and not inks:  # a language we do not know, but the same in both columns
            pairs = [(w, i) for w in named for i in rows.find(v.INK) if _share_values(rows, w, i)]
            words, inks = ([pairs[0][0]], [pairs[0][1]]) if pairs else ([], [])
    readings = [_compare(rows, word, ink) for word in words for ink in inks if word != ink]
    if not readings:
        return None
    first = readings[0]
    if any((first.condition != other.condition)[rows.live].any() for other in readings):
        doubt = f"the word may be in {quoted(words)}, and the ink in {quoted(inks)}"
        return WordAndInk(first.word, first.ink, first.condition, doubt)
    return first


def colour_choices(rows: Rows, colours: WordAndInk | None) -> list[Choice]:
    """The pairs of columns that could be the word and its ink, the likeliest first."""
    pairs = [(colours.word, colours.ink)] if colours else []
    if not colours or colours.doubt:
        names = [name for name in rows.own if not v.matches(v.NAMES.not_shown, name)]
        pairs += permutations(_holding(rows, names, _ink, 0.3)[:4], 2)
    return [
        choice(word_column=word, ink_column=ink)
        for word, ink in dict.fromkeys(pairs)
        if len(set(_compare(rows, word, ink).condition[rows.live]) - {UNKNOWN}) > 1
    ]


def _holding(
    rows: Rows, names: list[str], colour: Callable[[str], str | None], share: float
) -> list[str]:
    """The columns in which at least `share` of the cells name a colour."""
    counts = {name: [n for t, n in rows.labels(name).items() if colour(t)] for name in names}
    least = {name: share * sum(rows.labels(name).values()) for name in names}
    return [name for name in names if len(counts[name]) > 1 and sum(counts[name]) >= least[name]]


def _share_values(rows: Rows, word: str, ink: str) -> bool:
    inks = set(map(v.key, rows.labels(ink)))
    return len(rows.labels(ink)) > 1 and inks <= set(map(v.key, rows.labels(word)))


def _ink(text: str) -> str | None:
    if match := re.fullmatch(r"#([0-9a-f]{6}|[0-9a-f]{3})", text.lower()):
        parts = list(
            bytes.fromhex(match[1] if len(match[1]) == 6 else re.sub("(.)", r"\1\1", match[1]))
        )
    elif match := re.fullmatch(r"rgb\( ?(\d{1,3}), ?(\d{1,3}), ?(\d{1,3}) ?\)", text.lower()):
        parts = [min(255, int(part)) for part in match.groups()]
    elif match := re.fullmatch(
        r"[\[(]?" + ", ?".join([r"(-?[01](?:\.\d+)?)"] * 3) + r"[\])]?", text
    ):
        # PsychoPy's colours run from -1 to 1.
        parts = [round(min(1, max(-1, float(part))) * 127.5 + 127.5) for part in match.groups()]
    else:
        return v.colour(text)
    hue, saturation, _ = colorsys.rgb_to_hsv(*(part / 255 for part in parts))
    return next(
        (n for n, low, high in _HUES if low <= hue * 360 <= high and saturation > 0.5), None
    )


def _compare(rows: Rows, word: str, ink: str) -> WordAndInk:
    # In names that we do not know, accents and signs count if only they tell two inks apart.
    unknown = {text.casefold() for text in rows.labels(ink) if not _ink(text)}
    spelling = v.key if len(set(map(v.key, unknown))) == len(unknown) else str.casefold
    words = rows[word].renamed(lambda text: v.colour(text) or spelling(text) or text)
    inks = rows[ink].renamed(lambda text: _ink(text) or spelling(text) or text)
    both = rows.live & rows[word].filled & rows[ink].filled
    said, printed = set(words.counts(both)), set(inks.counts(both))
    numbers = {text: number for number, text in enumerate(said | printed)}
    same = words.numbered(numbers.get) == inks.numbered(numbers.get)
    is_colour = words.where(lambda text: text in printed or v.colour(text))
    no_ink = inks.where((_PLAIN_INKS - said).__contains__)
    condition = np.where(same, CONGRUENT, np.where(is_colour & ~no_ink, INCONGRUENT, NEUTRAL))
    # A word that matches no ink may be the name, unknown to us, of an ink that matches no word.
    lone_words, lone_inks = sorted(said - printed), sorted(printed - said - _PLAIN_INKS)
    doubt = ""
    if lone_words and lone_inks:
        doubt = f"one of the words {quoted(lone_words)} may name the ink {quoted(lone_inks)}"
    return WordAndInk(word, ink, np.where(both, condition, UNKNOWN).astype(np.int8), doubt)


def from_stimulus_names(cells: Cells, labels: dict[str, int]) -> Ints | None:
    """Conditions from names such as red_green.png, redwithgreen or redsame."""

    def condition(text: str) -> int:
        colours = re.findall(v.ENGLISH_COLOUR, v.key(text))
        if len(colours) == 2:
            return CONGRUENT if colours[0] == colours[1] else INCONGRUENT
        return CONGRUENT if len(colours) == 1 and "same" in v.key(text) else UNKNOWN

    if set(map(condition, labels)) != {CONGRUENT, INCONGRUENT}:
        return None
    return cells.numbered(condition).astype(np.int8)
