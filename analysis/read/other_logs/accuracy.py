"""Whether each response was right."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ..findings import Choice, choice, one_of, quoted
from ..options import matcher
from ..table import vocabulary as v
from ..table.numbers import Floats, Mask
from ..table.text_column import changes, count_groups
from ..tools.base import Tool
from .codes import Meanings, coding, explained
from .times import first_in_list

WRONG, RIGHT, MISSED = 0, 1, 2
_FLAGS = {RIGHT: "correct", WRONG: "wrong", MISSED: "missed"}
_MOST_CODES = 12
_BLANK = "@blank"  # PowerShell drops an empty argument
_ALL_RIGHT = choice("every response is to count as right", accuracy_column="@none")


class Accuracy(NamedTuple):
    correct: Floats  # NaN where the row has no verdict
    missed: Mask
    how: str
    column: str = ""


def find_accuracy(rows: Tool, target: str | None) -> Accuracy | None:
    """None where accuracy was not recorded. `target` is the column of the colour to be named."""
    if told := rows.options.accuracy_column:
        return None if told == "@none" else _verdicts(rows, rows.require(told, "accuracy-column"))
    names = [name for name in rows.accuracy_columns() if _holds_verdicts(rows, name)]
    names = names or [name for name in rows.own if _holds_verdict_words(rows, name)]
    names = names or [name for name in rows.find("status") if _holds_verdicts(rows, name)]
    scored = _by_answer(rows, target)
    if names:
        return _agreed(rows, names, scored)
    if rows.response_column():
        rows.confirm_letters(v.WORD)
    if scored:
        return scored
    suspects = rows.accuracy_columns() + [name for name in rows.own if _may_be_verdicts(rows, name)]
    few = [name for name in dict.fromkeys(suspects) if 0 < len(rows.labels(name)) <= _MOST_CODES]
    if len(few) == 1 and (rows.options.correct or rows.options.wrong):
        return _verdicts(rows, few[0])
    if suspects:
        unknown = [name for name in few if rows.labels(name).keys() - _meanings(rows, name)]
        coded = [
            way for name in unknown for way in _codings(name, _with_blanks(rows, name), {})[:1]
        ]
        text = "no column clearly says whether a response was right."
        raise rows.error(text, *coded, *one_of("accuracy_column", few), _ALL_RIGHT)
    return None


def _meanings(rows: Tool, name: str) -> Meanings:
    """The labels of a column that say for themselves what they mean."""
    words = dict.fromkeys(v.WORDS.right, RIGHT) | dict.fromkeys(v.WORDS.wrong, WRONG)
    words |= dict.fromkeys(v.WORDS.no_response, MISSED)
    labels = rows.labels(name)
    found = {
        t: int(v.truth(t) != v.matches(v.ERROR, name)) for t in labels if v.truth(t) is not None
    }
    return found | {text: words[v.key(text)] for text in labels if v.key(text) in words}


def _holds_verdicts(rows: Tool, name: str) -> bool:
    """A column called `correct` may hold the right key, and `accuracy` a running percentage."""
    labels = rows.labels(name)
    codes = 0 < len(labels) < 5 and all(text.lstrip("-").isdigit() for text in labels)
    return codes or sum(labels[text] for text in _meanings(rows, name)) > sum(labels.values()) * 0.7


def _holds_verdict_words(rows: Tool, name: str) -> bool:
    found = set(map(v.key, rows.labels(name)))
    known = v.WORDS.right | v.WORDS.wrong | v.WORDS.no_response
    return bool(found & (v.WORDS.right - {"right", "ok"})) and found <= known


def _may_be_verdicts(rows: Tool, name: str) -> bool:
    labels, live = rows.labels(name), rows.live
    if v.is_about_another_trial(name) or len(labels) < 2:
        return False
    if any(v.has_word(text, {"error", "incorrect", "wrong"}) for text in labels):
        return True  # as in congruent_error
    if name in rows.taken or len(labels) > 3:
        return False
    # Errors are few, scattered, and differ within a person.
    most, total = max(labels.values()), sum(labels.values())
    rare = most > 0.65 * total and not any(v.colour(text) or v.condition(text) for text in labels)
    scattered = rare and changes(rows[name].codes[live]).sum() + 1 > (total - most) / 2
    people = rows.people.distinct(live)
    within = scattered and count_groups(rows.people, rows[name], at=live) > people
    return v.matches(v.NAMES.verdict, name) or bool(within)


def _with_blanks(rows: Tool, name: str) -> dict[str, int]:
    """A column's labels. Beside a single mark, the blank of a timed response is one too."""
    labels, blank = rows.labels(name), rows.live & ~rows[name].filled
    blanks = int((blank & (rows[rows.rt].numbers > 0)).sum()) if len(labels) == 1 else 0
    return labels | {_BLANK: blanks} if blanks else labels


def _is_answered(rows: Tool, marked: Mask) -> bool:
    """Whether rows have times like any other's, as where "miss" is the opposite of "hit"."""
    times = rows[rows.rt].numbers
    own, rest = (times[rows.live & (times > 0) & part] for part in (marked, ~marked))
    timed = len(rest) and len(set(own)) > max(1, (marked & rows.live).sum() / 2)
    return bool(timed and np.median(own) < np.quantile(rest, 0.9))


def _verdicts(rows: Tool, name: str) -> Accuracy:
    options, cells, plain = rows.options, rows[name], _meanings(rows, name)
    given = {code: [text or _BLANK for text in getattr(options, _FLAGS[code])] for code in _FLAGS}
    if any(_BLANK in each for each in given.values()):
        cells = cells.renamed(lambda text: _BLANK if v.is_missing(text) else text)
    elif not (options.correct or options.wrong) and MISSED not in plain.values():
        _ask_about_blanks(rows, name, plain)
    labels = {text: n for text, n in cells.counts(rows.live).items() if not v.is_missing(text)}
    meanings = {t: code for code in sorted(given) for t in filter(matcher(given[code]), labels)}
    rest = [text for text in labels if text not in meanings]
    if options.correct or options.wrong:
        if len(rest) == 1 and not (options.correct and options.wrong) and meanings:
            meanings[rest[0]] = WRONG if options.correct else RIGHT
    elif "2" not in rest or "0" in rest:  # 1 beside 2 could mean either
        meanings = plain | meanings
        for label in (text for text in rest if meanings.get(text) == MISSED):
            if WRONG not in meanings.values() and _is_answered(rows, cells.where(label.__eq__)):
                meanings[label] = WRONG
    codes = cells.numbered(meanings.get)
    stray = np.isnan(codes) & cells.filled & rows.live
    if stray.sum() > options.skip_damaged:  # A single such cell may be damage.
        text = f"{name} holds {quoted(sorted(labels))}, and not all are known as right or wrong."
        raise rows.error(text, *_codings(name, labels, meanings), _ALL_RIGHT, row=stray)
    rows.damage_cells(stray, name, "which is neither right nor wrong")
    how = explained(name, meanings, {RIGHT: "right", WRONG: "wrong", MISSED: "no response"})
    return Accuracy(np.where(codes == MISSED, 0.0, codes), codes == MISSED, how, name)


def _ask_about_blanks(rows: Tool, name: str, plain: Meanings) -> None:
    if _BLANK in (labels := _with_blanks(rows, name)):
        mark = next(iter(labels))
        text = f"{name} holds only {quoted([mark])}, and is blank for {labels[_BLANK]:,} responses."
        unscored = choice("a blank was not scored", accuracy_column=name, correct=mark)
        ways = {"wrong": {mark: RIGHT, _BLANK: WRONG}, "right": {mark: WRONG, _BLANK: RIGHT}}
        ways = {blank: way for blank, way in ways.items() if way | plain == way}
        choices = [coding(ways[b], _FLAGS, f"a blank is {b}", accuracy_column=name) for b in ways]
        raise rows.error(text, *choices, *[unscored] * ("wrong" in ways), _ALL_RIGHT)


def _codings(name: str, labels: dict[str, int], known: Meanings) -> list[Choice]:
    """Ways to give every label a meaning. Those that make the commonest one right come first."""
    ranked = sorted(labels, key=lambda text: -labels[text])
    rest = [text for text in ranked if text not in known]
    psytoolkit = {"1": RIGHT, "2": WRONG, "3": MISSED}
    ways = [psytoolkit] if set(labels) <= set(psytoolkit) else []
    if len(rest) < 4:
        codes = product((WRONG, MISSED, RIGHT), repeat=len(rest))
        ways += [known | dict(zip(rest, way, strict=True)) for way in codes]
    elif len(labels) <= _MOST_CODES:
        ways += [{t: RIGHT if t == right else WRONG for t in rest} | known for right in ["", *rest]]
    ways = [way for way in ways if RIGHT in way.values() and len(set(way.values())) > 1]
    ways.sort(key=lambda way: [text for text in way if way[text] == RIGHT] != ranked[:1])
    return [coding(way, _FLAGS, accuracy_column=name) for way in ways]


def _agreed(rows: Tool, names: list[str], scored: Accuracy | None) -> Accuracy:
    """The one answer that the columns of verdicts give, and the responses themselves."""
    names = sorted(names, key=lambda name: -sum(rows.labels(name).values()))
    each = [_verdicts(rows, name) for name in names]
    best = min(each, key=lambda found: v.matches(v.ERROR, found.column))
    for other in each:
        clash = rows.live & (abs(best.correct - other.correct) == 1)
        # A miss is commonly neither correct nor an error.
        clash &= (other.correct == 0) | (not v.matches(v.ERROR, other.column))
        if clash.any():
            text = f"{best.column} and {other.column} disagree about whether a response was right."
            raise rows.error(text, *one_of("accuracy_column", names), row=clash)
    if scored and (clash := rows.live & (abs(best.correct - scored.correct) == 1)).any():
        text = f"in {clash.sum():,} trials, {best.column} does not say {scored.how}."
        if clash.sum() > rows.live.sum() / 2:
            ways = _codings(best.column, rows.labels(best.column), {})
            raise rows.error(text, *ways, _ALL_RIGHT, row=clash)
        rows.note(text, clash)
    return best


def _by_answer(rows: Tool, target: str | None) -> Accuracy | None:
    """Score the response against the right answer, or else against the colour to be named."""
    if not (response := rows.response_column()):
        return None

    def plain(text: str) -> str:
        return v.colour(text) or text.casefold().removesuffix(".0")

    given = rows[response].renamed(lambda text: plain(first_in_list(text)))
    for name in [*rows.find(f"{v.ANSWER}|correct"), *filter(None, [target])]:
        same = given.equals(rows[name].renamed(plain))
        if name != response and same[rows.live].sum() > (given.filled & rows.live).sum() / 2:
            correct = np.where(rows[name].filled, same, np.nan)
            return Accuracy(correct, rows.nothing, f"whether {response} equals {name}")
    return None
