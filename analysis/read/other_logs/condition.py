"""Which trials were congruent: from labels, from codes, or from the word and its ink."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ..dataset import Caution
from ..findings import Choice, Question, Refusal, choice, listed, one_of, quoted, shown
from ..options import matcher
from ..table import vocabulary as v
from ..table.numbers import Ints, Mask
from ..table.text_column import by_group
from ..tools.base import Tool
from .codes import CONGRUENT, INCONGRUENT, NEUTRAL, UNKNOWN, Meanings, coding, explained
from .word_and_ink import WordAndInk, colour_choices, named_pair, word_and_ink

_FLAGS = {code: v.CONDITIONS[code] for code in (CONGRUENT, INCONGRUENT, NEUTRAL)}


class Condition(NamedTuple):
    column: str  # blank where it comes from the word and the ink
    codes: Ints
    how: str
    is_flag: bool = False
    own_names: tuple[str, str] | None = None  # where the two sides are not kinds of congruency


def find_condition(rows: Tool, colours: WordAndInk | None) -> Condition | None:
    """None where the file has no sign of a condition."""
    options, sure = rows.options, colours if colours and not colours.doubt else None
    if options.condition_column == "@none":
        return Condition("", np.full(len(rows), NEUTRAL, dtype=np.int8), "no congruency is read")
    if options.condition_column or options.congruent or options.incongruent or options.neutral:
        told = _as_told(rows, colours, sure)
        _check(rows, told, colours or word_and_ink(rows, options.word_column), most=1)
        return told
    if options.ink_column != "@none" and (options.word_column or options.ink_column):
        return _from_colours(rows, colours)
    if found := labelled(rows):
        return _agreed(rows, found, sure)
    rows.confirm_letters(v.WORD)
    coded = [name for name in rows.factors() if v.matches(v.NAMES.condition, name)]
    if sure:
        for name in coded:
            _check_codes(rows, name, sure)
        return _from_colours(rows, sure)
    for name in rows.find(f"{v.NAMES.condition}|stim.*|image|picture|item"):
        if set(map(named_pair, rows.labels(name))) == {CONGRUENT, INCONGRUENT}:
            codes = rows[name].numbered(named_pair).astype(np.int8)
            return Condition(name, codes, f"the colours named in {name}")
    if coded:
        raise _which_code(rows, coded, colour_choices(rows, colours))
    if colours:
        text = f"the condition is not given, and {colours.doubt}."
        raise rows.error(text, *condition_choices(rows, colours))
    return None


def condition_choices(rows: Tool, colours: WordAndInk | None) -> list[Choice]:
    """Where nothing is named as the condition, the columns that could hold it."""
    taken = f"{v.ACCURACY}|{v.ERROR}|{v.RESPONSE}|{v.ANSWER}|{v.PARTICIPANT}|{v.SESSION}"
    names = [name for name in rows.factors() if not any(map(v.colour, rows.labels(name)))]
    names = [name for name in names if not v.matches(taken, name)]
    return colour_choices(rows, colours) + one_of("condition_column", names)


def _from_colours(rows: Tool, colours: WordAndInk | None) -> Condition:
    rows.confirm_letters(v.WORD)
    if not colours:
        text = "name both columns, with --word-column and --ink-column."
        raise rows.error(text, *colour_choices(rows, None))
    if colours.doubt:
        rows.note(f"{colours.doubt}. They are taken to differ.")
    how = f"whether the word in {colours.word} names the ink in {colours.ink}"
    return Condition("", colours.codes, how)


def _which_code(rows: Tool, names: list[str], others: list[Choice]) -> Refusal:
    """Offer every way to give all of a column's codes a condition, the most even first."""
    name = min(names, key=lambda name: not v.matches(".*([ck]ong|interf|compat).*", name))
    labels = sorted(rows.labels(name))
    every = product(_FLAGS, repeat=len(labels)) if len(labels) < 7 else ()
    ways = [way for way in every if CONGRUENT in way and INCONGRUENT in way]
    ways.sort(key=lambda w: (abs(w.count(CONGRUENT) - w.count(INCONGRUENT)), w.count(NEUTRAL)))
    told = [coding(dict(zip(labels, w, strict=True)), _FLAGS, condition_column=name) for w in ways]
    others = others + one_of("condition_column", (other for other in names if other != name))
    text = f"{name} holds {quoted(labels)}, and nothing says which is congruent."
    text += " Give each value to --congruent, --incongruent or --neutral." * (not ways)
    return rows.error(text, *told[:6], *others, *told[6:])


def which_is_the_other(rows: Tool, found: Condition, unknown: list[str]) -> list[Question]:
    """Where only one side has a label that is understood, an unknown one may be the other."""
    lacking = {CONGRUENT, INCONGRUENT} - set(np.unique(found.codes[rows.live]))
    if len(lacking) != 1 or not unknown:
        return []
    code, name = lacking.pop(), found.column
    known = {t: c for c in _FLAGS for t in rows[name].counts(rows.live & (found.codes == c))}
    text = f"no Stroop contrast: {name} holds {quoted([*known, *unknown])}, and nothing says"
    choices = [coding(known | {label: code}, _FLAGS, condition_column=name) for label in unknown]
    return [Question(f"{rows.place()}: {text} which is {_FLAGS[code]}.", choices)]


def _coded(rows: Tool, name: str, meanings: Meanings, is_flag: bool = False) -> Condition:
    codes = rows[name].numbered(lambda text: meanings.get(text, UNKNOWN)).astype(np.int8)
    return Condition(name, codes, explained(name, meanings, dict(enumerate(v.CONDITIONS))), is_flag)


def labelled(rows: Tool) -> list[Condition]:
    """The conditions by each column that spells them out."""
    names = [name for name in rows.own if not v.is_about_another_trial(name)]
    names = [name for name in names if not v.matches(f"{v.ACCURACY}|{v.RESPONSE}|{v.ANSWER}", name)]
    return [
        c for name in names if (c := _by_labels(rows, name, v.matches(v.NAMES.condition, name)))
    ]


def _by_labels(rows: Tool, name: str, fitting: bool) -> Condition | None:
    """A `fitting` column is named as the condition, by the file or by the user."""
    labels = rows.labels(name)
    full, short = (_meanings(labels, short) for short in (False, True))
    truths = {text: truth for text in labels if (truth := v.truth(text)) is not None}
    in_words = not any(text[0].isdigit() for text in truths)
    if v.matches(v.NAMES.flag, name) or (v.matches(v.NAMES.congruency, name) and in_words):
        flipped = v.matches("(is|stroop|trial|stim)?(in[ck]o|conflict).*", name)
        meanings = {text: NEUTRAL for text in short if short[text] == NEUTRAL}
        meanings |= {t: INCONGRUENT if truths[t] == flipped else CONGRUENT for t in truths}
        stray = {text: count for text, count in labels.items() if text not in meanings}
        numbers = any(text.lstrip("-")[:1].isdigit() for text in stray)
        if truths and not numbers and sum(stray.values()) < sum(labels.values()) / 20:
            return _coded(rows, name, meanings, is_flag=True)
    # C and I could stand for anything, and need more to go on.
    spelled = all(len(text) > 2 and text in short and text != "same" for text in labels)
    if {CONGRUENT, INCONGRUENT} <= set(short.values()) and (fitting or spelled):
        return _coded(rows, name, short)
    kinds = set(full.values())
    return _coded(rows, name, full) if len(kinds) > 1 or (fitting and kinds - {NEUTRAL}) else None


def _meanings(labels: dict[str, int], short: bool = False) -> Meanings:
    return {
        text: v.CONDITIONS.index(found) for text in labels if (found := v.condition(text, short))
    }


def _comparable(rows: Tool, first: Ints, second: Ints, neutral: bool = False) -> Mask:
    """The rows to which two witnesses both give a condition, and if `neutral` that one too."""
    kinds = [CONGRUENT, INCONGRUENT] + [NEUTRAL] * neutral
    return rows.live & np.isin(first, kinds) & np.isin(second, kinds)


def _agreed(rows: Tool, found: list[Condition], colours: WordAndInk | None) -> Condition:
    """The one answer that all the columns give."""
    # Labels can tell neutral trials apart, and a true-or-false column cannot.
    best = max(found, key=lambda c: (not c.is_flag, (c.codes != UNKNOWN)[rows.live].sum()))
    for other in found:
        differ = (best.codes != other.codes) & ~(other.is_flag & (best.codes == NEUTRAL))
        if (clash := differ & _comparable(rows, best.codes, other.codes, neutral=True)).any():
            text = f"{best.column} and {other.column} disagree about the condition."
            names = (each.column for each in found)
            raise rows.error(text, *one_of("condition_column", names), row=clash)
    # A lab may call SKY in red incongruent, or RED in white neutral.
    _check(rows, best, colours, 0, neutral=best.is_flag)
    return best


def _check_codes(rows: Tool, name: str, colours: WordAndInk) -> None:
    """A column of codes that mostly follows the word and its ink must always follow them."""
    at = _comparable(rows, colours.codes, colours.codes) & rows[name].filled
    share = by_group(np.where(at, colours.codes == CONGRUENT, np.nan), rows[name].codes, "mean")
    usual = np.select([~at, share > 0.5], [UNKNOWN, CONGRUENT], INCONGRUENT)
    follows = len(set(usual[at])) > 1 and (usual != colours.codes)[at].mean() < 0.1
    if follows or v.matches(f"{v.NAMES.flag}|{v.NAMES.congruency}", name):
        _check(rows, Condition(name, usual, ""), colours, 0, ink_column="@none")


def _check(
    rows: Tool,
    found: Condition,
    colours: WordAndInk | None,
    most: float,
    neutral: bool = False,
    **overrule: str,
) -> None:
    """Check a column against the word and its ink. Stop if over `most` of the trials disagree."""
    if not colours or colours.doubt:
        return
    both = _comparable(rows, found.codes, colours.codes, neutral)
    if not (clash := both & (found.codes != colours.codes)).any():
        return
    name, row, share = found.column, int(clash.argmax()), clash.sum() / both.sum()
    where = f"in {clash.sum():,} of {both.sum():,} trials"
    word, ink, cell = (shown(rows[n][row]) for n in (colours.word, colours.ink, name))
    text = f"{name} is {cell}, but {word} in {colours.word} and {ink} in {colours.ink} make it"
    text += f" {_FLAGS[colours.codes[row]]}."
    if share <= most:
        fact = f"The conditions were taken from {name}, although {colours.word} and {colours.ink}"
        advice = "The effect may have the wrong sign." * bool(share > 0.5)
        rows.found.cautions.append(Caution(f"{fact} say the opposite {where}.", advice))
        return rows.note(text, row)
    # Codes that the user gave outrank the colours, so only other codes can mend them.
    choices = colour_choices(rows, colours, "the word and the ink are right") * (not most)
    choices.append(choice(f"{name} is right", condition_column=name, **overrule))
    if most or (colours.codes == INCONGRUENT - found.codes)[both].all():
        swap = {
            t: INCONGRUENT - c
            for c in _FLAGS
            for t in rows[name].counts(rows.live & (found.codes == c))
        }
        choices.insert(0, coding(swap, _FLAGS, "the codes are swapped", condition_column=name))
    text += f" They disagree {where if share < 1 else 'in every trial'}."
    raise rows.error(text, *choices, row=row)


def _as_told(rows: Tool, colours: WordAndInk | None, sure: WordAndInk | None) -> Condition:
    options = rows.options
    told = {code: matcher(values) for code in _FLAGS if (values := getattr(options, _FLAGS[code]))}
    fits = [n for n in rows.own if any(any(map(test, rows.labels(n))) for test in told.values())]
    fits = [name for name in fits if v.matches(v.NAMES.condition, name)] or fits
    if not options.condition_column and len(fits) != 1:
        text = "no one column holds the values that you gave for the conditions."
        raise rows.error(text, *one_of("condition_column", fits))
    name = rows.require(options.condition_column or fits[0], "condition-column")
    labels = rows.labels(name)
    if not told:
        if found := _by_labels(rows, name, fitting=True):
            return found
        if options.word_column and options.ink_column and colours:
            return _from_colours(rows, colours)
        if len(labels) < 2:
            raise rows.error(f"{name} does not hold conditions. Check --condition-column.")
        raise _which_code(rows, [name], colour_choices(rows, colours))
    for text in labels:
        if len(flags := [f"--{_FLAGS[code]}" for code in told if told[code](text)]) > 1:
            fault = f"{shown(text)} in {name} fits {listed(flags)}."
            raise rows.error(f"{fault} Give each value to one of them.")
    meanings = _meanings(labels) | {t: code for code in told for t in filter(told[code], labels)}
    if len(set(meanings.values())) < min(2, len(labels)):
        raise _which_code(rows, [name], [])
    found = _coded(rows, name, meanings)
    _check(rows, found, sure, 0.5, ink_column="@none")
    return found if sure else found._replace(own_names=_own_names(name, meanings))


def _own_names(name: str, meanings: Meanings) -> tuple[str, str] | None:
    """What the file calls the two sides, if they are something else, such as threat and neutral."""
    sides = [[t for t in meanings if meanings[t] == code] for code in (CONGRUENT, INCONGRUENT)]
    if all(len(t) < 3 or v.truth(t) is not None for t in meanings):
        if name.isdigit() or v.matches(f"{v.NAMES.condition}|.*stroop.*", name):
            return None
        sides = [[f"{name} {text}" for text in side] for side in sides]
    elif INCONGRUENT in _meanings(meanings, short=True).values():
        return None
    return "/".join(sorted(sides[0])), "/".join(sorted(sides[1]))
