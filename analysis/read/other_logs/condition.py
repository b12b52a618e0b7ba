"""Which trials were congruent: from labels, from codes, or from the word and its ink."""

from dataclasses import dataclass

import numpy as np

from ..findings import either, listed, option, quoted, shown
from ..options import ReadOptions, matcher
from ..table import vocabulary as v
from ..table.rows import Rows
from ..table.text_column import Ints, Mask
from .word_and_ink import (
    CONGRUENT,
    INCONGRUENT,
    NEUTRAL,
    UNKNOWN,
    WordAndInk,
    from_stimulus_names,
    word_and_ink,
)

# Names that say what true means; that say so for TRUE but not for 1; and that say nothing.
_SAYS_WHICH = r"(is)?(in)?([ck]ong|[ck]ongruente?|compatible|conflict)(trial)?|(is|colou?r)?match"
_NOUNS = r"(stroop|trial|stim)?(in)?([ck]ongruen(cy|ce|z|cia|tie)|compatibility)"
_GENERAL = (
    r"(?!.*second).*(cond|[ck]ong|compat|conflict|interferen|bedingung).*|(trial|stim|stimulus)?(type|code)"
    r"|comp|con"
)


@dataclass(frozen=True)
class Condition:
    column: str | None  # None where it comes from the word and the ink
    codes: Ints
    how: str
    is_flag: bool = False


def find_condition(rows: Rows, options: ReadOptions) -> tuple[Condition, WordAndInk | None] | None:
    """None where the file has no sign of a condition."""
    colours = word_and_ink(rows, options)
    if options.condition_column or options.congruent or options.incongruent or options.neutral:
        return _as_told(rows, options, colours), colours
    if options.word_column or options.ink_column:
        if not colours:
            raise rows.error("name both columns, with --word-column and --ink-column.")
        if colours.doubt:
            rows.note(f"{colours.doubt}. They are taken to differ.")
        return _from_colours(colours), colours
    if found := _labelled(rows):
        return _agreed(rows, found, colours), colours
    if colours and not colours.doubt:
        return _from_colours(colours), colours
    for name in rows.find(f"{_GENERAL}|stim.*|image|picture|item"):
        if (codes := from_stimulus_names(rows[name], rows.labels(name))) is not None:
            return Condition(name, codes, f"the colours named in {name}"), None
    if coded := [name for name in rows.find(_GENERAL) if 1 < len(rows.labels(name)) < 5]:
        raise _which_code(rows, coded)
    if colours:
        raise rows.error(
            f"the condition is not given, and {colours.doubt}. To compare the two columns as they "
            f"are, add {_colour_options(colours)}."
        )
    return None


def has_condition_labels(rows: Rows) -> bool:
    return bool(_labelled(rows))


def _colour_options(colours: WordAndInk) -> str:
    return f"{option('word-column', colours.word)} {option('ink-column', colours.ink)}"


def _from_colours(colours: WordAndInk) -> Condition:
    how = f"whether the word in {colours.word} names the ink in {colours.ink}"
    return Condition(None, colours.condition, how)


def _which_code(rows: Rows, names: list[str]) -> Exception:
    name = min(names, key=lambda name: not v.matches(".*([ck]ong|interf|compat).*", name))
    first, second, *rest = sorted(rows.labels(name))

    def choice(congruent: str, incongruent: str) -> str:
        flags = (("condition-column", name), ("congruent", congruent), ("incongruent", incongruent))
        return " ".join(option(*flag) for flag in flags)

    return rows.error(
        f"{name} holds {quoted([first, second, *rest])}, and nothing says which is congruent. Add "
        f"{choice(first, second)}, or {choice(second, first)}"
        + (", or the like with --neutral" if rest else "")
        + (f". The condition may also be in {quoted(set(names) - {name})}." if names[1:] else ".")
    )


def _coded(rows: Rows, name: str, meanings: dict[str, int], is_flag: bool = False) -> Condition:
    codes = rows[name].numbered(lambda text: meanings.get(text, UNKNOWN)).astype(np.int8)
    parts = [
        f"{quoted(labels, 3)} is {condition}"
        for code, condition in enumerate(v.CONDITIONS)
        if (labels := sorted(text for text in meanings if meanings[text] == code))
        and [text.casefold() for text in labels] != [condition]
    ]
    return Condition(name, codes, f"{name}, where {listed(parts)}" if parts else name, is_flag)


def _labelled(rows: Rows) -> list[Condition]:
    names = (name for name in rows.own if not v.is_about_another_trial(name))
    return [found for name in names if (found := _by_labels(rows, name))]


def _by_labels(rows: Rows, name: str, told: bool = False) -> Condition | None:
    labels = rows.labels(name)
    if not labels or (not told and v.matches(f"{v.ACCURACY}|{v.RESPONSE}|{v.ANSWER}", name)):
        return None
    truths = {text: v.truth(text) for text in labels}
    known = {text: truth for text, truth in truths.items() if truth is not None}
    in_words = not any(text[0].isdigit() for text in known)
    if v.matches(_SAYS_WHICH, name) or (v.matches(_NOUNS, name) and in_words):
        rest = {text: v.condition(text, short=True) for text in labels if text not in known}
        stray = sum(labels[text] for text in rest if rest[text] != v.NEUTRAL)
        numbers = any(text.lstrip("-")[:1].isdigit() for text in rest)
        if known and not numbers and stray < sum(labels.values()) / 20:
            flipped = v.matches("(is|stroop|trial|stim)?(in[ck]o|conflict).*", name)
            meanings = {
                t: CONGRUENT if truth != flipped else INCONGRUENT for t, truth in known.items()
            }
            meanings |= {text: NEUTRAL for text in rest if rest[text] == v.NEUTRAL}
            return _coded(rows, name, meanings, is_flag=True)
    for short in (True, False):
        named = {text: found for text in labels if (found := v.condition(text, short))}
        sides = set(named.values()) - {v.NEUTRAL}
        fitting = told or v.matches(_GENERAL, name)
        if short:  # C and I could stand for anything, and need more to go on
            spelled = all(len(text) > 2 for text in named) and len(named) == len(labels)
            enough = len(sides) == 2 and (fitting or (spelled and "same" not in named))
        else:
            enough = len(sides) == 2 or bool(sides and (fitting or len(set(named.values())) > 1))
        if enough:
            return _coded(rows, name, {t: v.CONDITIONS.index(c) for t, c in named.items()})
    return None


def _clash(rows: Rows, first: Ints, second: Ints) -> Mask:
    return np.asarray(rows.live & (first != second) & (first != UNKNOWN) & (second != UNKNOWN))


def _agreed(rows: Rows, found: list[Condition], colours: WordAndInk | None) -> Condition:
    """The one answer that all the columns give."""
    # Labels can tell neutral trials apart, and a true-or-false column cannot.
    best = max(found, key=lambda c: (not c.is_flag, (c.codes != UNKNOWN)[rows.live].sum()))
    for other in found:
        clash = _clash(rows, best.codes, other.codes) & ~(other.is_flag & (best.codes == NEUTRAL))
        if clash.any():
            names = [str(condition.column) for condition in found]
            raise rows.error(
                f"{best.column} and {other.column} disagree about the condition. Choose with "
                f"{either('condition-column', names)}.",
                clash,
            )
    if colours and not colours.doubt:
        clash = _clash(rows, best.codes, colours.condition)
        if not best.is_flag:  # a lab may call SKY in red incongruent, or RED in white neutral
            clash &= (colours.condition != NEUTRAL) & (best.codes != NEUTRAL)
        if clash.any():
            row = int(clash.argmax())
            raise rows.error(
                f"{best.column} says {v.CONDITIONS[best.codes[row]]}, but the word "
                f"{shown(rows[colours.word][row])} in the ink {shown(rows[colours.ink][row])} is "
                f"{v.CONDITIONS[colours.condition[row]]}. Choose with "
                f"{option('condition-column', str(best.column))} or {_colour_options(colours)}.",
                row,
            )
    return best


def _as_told(rows: Rows, options: ReadOptions, colours: WordAndInk | None) -> Condition:
    told = [matcher(values) for values in (options.congruent, options.neutral, options.incongruent)]
    if options.condition_column:
        name = rows.require(options.condition_column, "condition-column")
    else:
        fits = [n for n in rows.own if any(test(t) for t in rows.labels(n) for test in told)]
        fits = [name for name in fits if v.matches(_GENERAL, name)] or fits
        if len(fits) != 1:
            raise rows.error(f"say which column: {either('condition-column', fits or rows.own)}.")
        name = fits[0]
    labels = rows.labels(name)
    if not (options.congruent or options.incongruent or options.neutral):
        if found := _by_labels(rows, name, told=True):
            return found
        if len(labels) < 2:
            raise rows.error(f"{name} does not hold conditions. Check --condition-column.")
        raise _which_code(rows, [name])
    meanings = {}
    for text in labels:
        codes = [code for code, test in enumerate(told) if test(text)]
        if len(codes) > 1:
            raise rows.error(
                f"{shown(text)} in {name} fits {listed(f'--{v.CONDITIONS[c]}' for c in codes)}. "
                "Give each value to one of them."
            )
        if codes or (label := v.condition(text)):
            meanings[text] = codes[0] if codes else v.CONDITIONS.index(str(label))
    if len(set(meanings.values())) < min(2, len(labels)):
        raise rows.error(
            f"{name} holds {quoted(labels, 12)}. Name a value with --congruent and another with "
            "--incongruent."
        )
    found = _coded(rows, name, meanings)
    if colours and not colours.doubt:
        clash = _clash(rows, found.codes, colours.condition) & (colours.condition != NEUTRAL)
        if (clash := clash & (found.codes != NEUTRAL)).any():
            rows.note(f"the word and its ink contradict your codes in {clash.sum()} trials.", clash)
    return found
