"""Which trials were congruent: from labels, from codes, or from the word and its ink."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..dataset import Caution
from ..findings import Choice, Refusal, choice, listed, one_of, quoted, shown
from ..options import ReadOptions, matcher
from ..table import vocabulary as v
from ..table.rows import Rows
from ..table.text_column import Ints, Mask, by_group
from .word_and_ink import (
    CONGRUENT,
    INCONGRUENT,
    NEUTRAL,
    UNKNOWN,
    WordAndInk,
    colour_choices,
    from_stimulus_names,
    word_and_ink,
)


@dataclass(frozen=True)
class Condition:
    column: str | None  # None where it comes from the word and the ink
    codes: Ints
    how: str
    is_flag: bool = False
    own_names: tuple[str, str] | None = None  # where the two sides are not kinds of congruency


def find_condition(rows: Rows, options: ReadOptions) -> tuple[Condition, WordAndInk | None] | None:
    """None where the file has no sign of a condition."""
    if options.condition_column == "@none":
        alike = np.full(len(rows), NEUTRAL, dtype=np.int8)
        return Condition(None, alike, "no congruency is read"), None
    colours = word_and_ink(rows, options)
    if options.condition_column or options.congruent or options.incongruent or options.neutral:
        told = _as_told(rows, options, colours)
        _caution_if_overruled(
            rows, told, colours or word_and_ink(rows, replace(options, ink_column=None))
        )
        return told, colours
    if options.ink_column != "@none" and (options.word_column or options.ink_column):
        rows.confirm_letters()
        if not colours:
            text = "name both columns, with --word-column and --ink-column."
            raise rows.error(text, choices=colour_choices(rows, None))
        if colours.doubt:
            rows.note(f"{colours.doubt}. They are taken to differ.")
        return _from_colours(colours), colours
    if found := labelled(rows):
        return _agreed(rows, found, colours), colours
    rows.confirm_letters()
    coded = [name for name in rows.find(v.NAMES.condition) if 1 < len(rows.labels(name)) < 5]
    if colours and not colours.doubt:
        for name in coded:
            _check_codes(rows, name, colours)
        return _from_colours(colours), colours
    for name in rows.find(f"{v.NAMES.condition}|stim.*|image|picture|item"):
        if (codes := from_stimulus_names(rows[name], rows.labels(name))) is not None:
            return Condition(name, codes, f"the colours named in {name}"), None
    if coded:
        raise _which_code(rows, coded, colour_choices(rows, colours))
    if colours:
        text = f"the condition is not given, and {colours.doubt}."
        raise rows.error(text, choices=condition_choices(rows, colours))
    return None


def condition_choices(rows: Rows, colours: WordAndInk | None) -> list[Choice]:
    """Where nothing is named as the condition, the columns that could hold it."""
    taken = f"{v.ACCURACY}|{v.ERROR}|{v.RESPONSE}|{v.ANSWER}|{v.PARTICIPANT}|{v.SESSION}"
    few = [name for name in rows.own if 1 < len(rows.labels(name)) < 5]
    names = [n for n in few if not v.matches(taken, n) and not any(map(v.colour, rows.labels(n)))]
    return colour_choices(rows, colours) + one_of("condition_column", names)


def _from_colours(colours: WordAndInk) -> Condition:
    how = f"whether the word in {colours.word} names the ink in {colours.ink}"
    return Condition(None, colours.condition, how)


def _which_code(rows: Rows, names: list[str], others: list[Choice]) -> Refusal:
    """Offer every way to give all of a column's codes a condition."""
    name = min(names, key=lambda name: not v.matches(".*([ck]ong|interf|compat).*", name))
    labels = sorted(rows.labels(name))
    sides = (v.CONGRUENT, v.INCONGRUENT, v.NEUTRAL)
    ways = [
        {side: tuple(t for t, s in zip(labels, way, strict=True) if s == side) for side in sides}
        for way in sorted(product(sides, repeat=len(labels) * (len(labels) < 7)), key=_unevenness)
        if v.CONGRUENT in way and v.INCONGRUENT in way
    ]
    others = others + one_of("condition_column", (other for other in names if other != name))
    codings = [choice("", condition_column=name, **way) for way in ways]
    text = f"{name} holds {quoted(labels)}, and nothing says which is congruent."
    if not codings:
        text += " Give each value to --congruent, --incongruent or --neutral."
    return rows.error(text, choices=[*codings[:6], *others, *codings[6:]])


def _unevenness(way: tuple[str, ...]) -> tuple[int, int]:
    return abs(way.count(v.CONGRUENT) - way.count(v.INCONGRUENT)), way.count(v.NEUTRAL)


def _check_codes(rows: Rows, name: str, colours: WordAndInk) -> None:
    """A column of codes that mostly follows the word and its ink must always follow them."""
    at = rows.live & rows[name].filled & np.isin(colours.condition, (CONGRUENT, INCONGRUENT))
    share = by_group(np.where(at, colours.condition == CONGRUENT, np.nan), rows[name].codes, "mean")
    usual = np.where(share > 0.5, CONGRUENT, INCONGRUENT)
    clash = at & (usual != colours.condition)
    follows = len(set(usual[at])) > 1 and clash.sum() < at.sum() / 10
    if clash.any() and (follows or v.matches(f"{v.NAMES.flag}|{v.NAMES.congruency}", name)):
        text = f"{name} does not always agree with {colours.word} and {colours.ink}."
        by_codes = choice(condition_column=name, ink_column="@none")
        raise rows.error(text, clash, [*colour_choices(rows, colours), by_codes])


def _coded(rows: Rows, name: str, meanings: dict[str, int], is_flag: bool = False) -> Condition:
    codes = rows[name].numbered(lambda text: meanings.get(text, UNKNOWN)).astype(np.int8)
    parts = [
        f"{quoted(labels, 3)} is {condition}"
        for code, condition in enumerate(v.CONDITIONS)
        if (labels := sorted(text for text in meanings if meanings[text] == code))
        and [text.casefold() for text in labels] != [condition]
    ]
    return Condition(name, codes, f"{name}, where {listed(parts)}" if parts else name, is_flag)


def labelled(rows: Rows) -> list[Condition]:
    """The conditions by each column that spells them out."""
    names = (name for name in rows.own if not v.is_about_another_trial(name))
    return [found for name in names if (found := _by_labels(rows, name))]


def _by_labels(rows: Rows, name: str, told: bool = False) -> Condition | None:
    labels = rows.labels(name)
    if not labels or (not told and v.matches(f"{v.ACCURACY}|{v.RESPONSE}|{v.ANSWER}", name)):
        return None
    truths = {text: v.truth(text) for text in labels}
    known = {text: truth for text, truth in truths.items() if truth is not None}
    in_words = not any(text[0].isdigit() for text in known)
    if v.matches(v.NAMES.flag, name) or (v.matches(v.NAMES.congruency, name) and in_words):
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
        fitting = told or v.matches(v.NAMES.condition, name)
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
            text = f"{best.column} and {other.column} disagree about the condition."
            raise rows.error(text, clash, one_of("condition_column", names))
    if colours and not colours.doubt:
        clash = _clash(rows, best.codes, colours.condition)
        if not best.is_flag:  # a lab may call SKY in red incongruent, or RED in white neutral
            clash &= (colours.condition != NEUTRAL) & (best.codes != NEUTRAL)
        if clash.any():
            row = int(clash.argmax())
            text = (
                f"{best.column} says {v.CONDITIONS[best.codes[row]]}, but the word "
                f"{shown(rows[colours.word][row])} in the ink {shown(rows[colours.ink][row])} is "
                f"{v.CONDITIONS[colours.condition[row]]}."
            )
            by_colours = "the word and the ink are right"
            choices = [replace(each, when=by_colours) for each in colour_choices(rows, colours)]
            choices.append(choice(f"{best.column} is right", condition_column=str(best.column)))
            swapped = np.where(best.codes == UNKNOWN, UNKNOWN, INCONGRUENT - best.codes)
            if _clash(rows, swapped, colours.condition).any():
                text += f" They disagree in {clash.sum():,} of {rows.live.sum():,} trials."
            else:
                text += " They disagree in every trial, so the codes seem to be swapped."
                choices.insert(0, _swap(rows, str(best.column), swapped))
            raise rows.error(text, row, choices)
    return best


def _swap(rows: Rows, name: str, codes: Ints) -> Choice:
    sides = {
        c: tuple(rows[name].counts(rows.live & (codes == n))) for n, c in enumerate(v.CONDITIONS)
    }
    return choice("they are swapped", condition_column=name, **sides)


def _contradicted(rows: Rows, found: Condition, colours: WordAndInk) -> tuple[Mask, int]:
    """The rows in which the word and its ink say the opposite, and how many could."""
    both = rows.live & np.isin([found.codes, colours.condition], (CONGRUENT, INCONGRUENT)).all(0)
    return both & (found.codes != colours.condition), int(both.sum())


def _caution_if_overruled(rows: Rows, told: Condition, colours: WordAndInk | None) -> None:
    if colours and not colours.doubt:
        clash, among = _contradicted(rows, told, colours)
        if clash.any():
            fact = (
                f"The conditions were taken from {told.column}, although {colours.word} and "
                f"{colours.ink} say the opposite in {clash.sum():,} of {among:,} trials."
            )
            advice = "The effect may have the wrong sign." * bool(clash.sum() > among / 2)
            rows.found.cautions.append(Caution(fact, advice))


def _as_told(rows: Rows, options: ReadOptions, colours: WordAndInk | None) -> Condition:
    told = [matcher(values) for values in (options.congruent, options.neutral, options.incongruent)]
    if options.condition_column:
        name = rows.require(options.condition_column, "condition-column")
    else:
        fits = [n for n in rows.own if any(test(t) for t in rows.labels(n) for test in told)]
        fits = [name for name in fits if v.matches(v.NAMES.condition, name)] or fits
        if len(fits) != 1:
            text = "no one column holds the values that you gave for the conditions."
            raise rows.error(text, choices=one_of("condition_column", fits))
        name = fits[0]
    labels = rows.labels(name)
    if not (options.congruent or options.incongruent or options.neutral):
        if found := _by_labels(rows, name, told=True):
            return found
        if colours and options.word_column and options.ink_column:
            rows.confirm_letters()
            return _from_colours(colours)
        if len(labels) < 2:
            raise rows.error(f"{name} does not hold conditions. Check --condition-column.")
        raise _which_code(rows, [name], colour_choices(rows, colours))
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
        raise _which_code(rows, [name], [])
    found = _coded(rows, name, meanings)
    if not colours or colours.doubt:
        return replace(found, own_names=_own_names(name, meanings))
    clash, among = _contradicted(rows, found, colours)
    text = f"{colours.word} and {colours.ink} contradict your codes in {clash.sum():,} trials."
    if clash.sum() > among / 2:
        swap = {
            v.CONDITIONS[INCONGRUENT - code]: tuple(t for t in meanings if meanings[t] == code)
            for code in meanings.values()
        }
        right = choice("those columns are right (in place of your codes)", **swap)
        raise rows.error(text, clash, [right, choice("your codes are right", ink_column="@none")])
    if clash.any():
        rows.note(text, clash)
    return found


def _own_names(name: str, meanings: dict[str, int]) -> tuple[str, str] | None:
    """What the file calls the two sides, if they are something else, such as threat and neutral."""
    sides = [[t for t in meanings if meanings[t] == code] for code in (CONGRUENT, INCONGRUENT)]
    if all(len(t) < 3 or v.truth(t) is not None for t in meanings):
        if name.isdigit() or v.matches(f"{v.NAMES.condition}|.*stroop.*", name):
            return None
        sides = [[f"{name} {text}" for text in side] for side in sides]
    elif any(v.condition(text, short=True) == v.INCONGRUENT for text in meanings):
        return None
    return "/".join(sorted(sides[0])), "/".join(sorted(sides[1]))
