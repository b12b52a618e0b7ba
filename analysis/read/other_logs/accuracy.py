"""Whether each response was right."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ..findings import Choice, choice, listed, one_of, quoted
from ..options import ReadOptions, matcher
from ..table import vocabulary as v
from ..table.numbers import simple_numbers
from ..table.rows import Rows
from ..table.text_column import Floats, Ints, Mask, changes, groups
from ..tools.base import Tool
from .times import first_in_list

WRONG, RIGHT, MISSED = 0, 1, 2
_MOST_CODES = 12
_BLANK = "@blank"  # PowerShell drops an empty argument
_ALL_RIGHT = choice("every response is to count as right", accuracy_column="@none")


@dataclass(frozen=True)
class Accuracy:
    correct: Floats  # NaN where the row has no verdict
    missed: Mask
    how: str
    column: str | None = None


def find_accuracy(
    tool: Tool, rt: str, target: str | None, known: set[str], who: Ints, options: ReadOptions
) -> Accuracy | None:
    """None where accuracy was not recorded.

    `target` is the column of the colour to be named, and `known` those that serve another end.
    """
    rows = tool.rows
    if options.accuracy_column == "@none":
        return None
    if options.accuracy_column:
        return _verdicts(
            rows, rows.require(options.accuracy_column, "accuracy-column"), rt, options
        )
    names = [name for name in tool.accuracy_columns(rt) if _holds_verdicts(rows, name)]
    names = names or [name for name in rows.own if _holds_verdict_words(rows, name)]
    names = names or [name for name in rows.find("status") if _holds_verdicts(rows, name)]
    scored = _by_answer(tool, rt, target)
    if names:
        return _checked(rows, _agreed(rows, names, rt, options), scored)
    if tool.response_column(rt):
        rows.confirm_letters()
    if scored:
        return scored
    unexplained = [n for n in rows.own if _could_be_accuracy(rows, n, n in known, who)]
    if suspects := dict.fromkeys(tool.accuracy_columns(rt) + unexplained):
        few = [name for name in suspects if 0 < len(rows.labels(name)) <= _MOST_CODES]
        if len(few) == 1 and (options.correct or options.wrong):
            return _verdicts(rows, few[0], rt, options)
        unknown = [n for n in few if any(_meaning(text, n) is None for text in rows.labels(n))]
        coded = [_codings(n, _with_blanks(rows, n, rt), {})[0] for n in unknown]
        coded = [each for each in coded if each != _ALL_RIGHT]
        text = "no column clearly says whether a response was right."
        raise rows.error(text, choices=[*coded, *one_of("accuracy_column", few), _ALL_RIGHT])
    return None


def _checked(rows: Rows, found: Accuracy, scored: Accuracy | None) -> Accuracy:
    """Compare a column of verdicts with what the responses themselves say."""
    clash = rows.live & (abs(found.correct - scored.correct) == 1) if scored else rows.nothing
    if scored and clash.any():
        name = str(found.column)
        text = f"in {clash.sum():,} trials, {name} does not say {scored.how}."
        if clash.sum() > rows.live.sum() / 2:
            raise rows.error(text, clash, _codings(name, rows.labels(name), {}))
        rows.note(text, clash)
    return found


def _holds_verdicts(rows: Rows, name: str) -> bool:
    """A column called `correct` may hold the right key, and `accuracy` a running percentage."""
    labels = rows.labels(name)
    plain = sum(n for text, n in labels.items() if _meaning(text, name) is not None)
    codes = len(labels) < 5 and all(text.lstrip("-").isdigit() for text in labels)
    return bool(labels) and (codes or plain > sum(labels.values()) * 0.7)


def _holds_verdict_words(rows: Rows, name: str) -> bool:
    found = set(map(v.key, rows.labels(name)))
    known = v.WORDS.right | v.WORDS.wrong | v.WORDS.no_response
    return bool(found & (v.WORDS.right - {"right", "ok"})) and found <= known


def _could_be_accuracy(rows: Rows, name: str, in_use: bool, who: Ints) -> bool:
    labels = rows.labels(name)
    if v.is_about_another_trial(name) or len(labels) < 2:
        return False
    if any({"error", "incorrect", "wrong"} & set(v.words(text)) for text in labels):
        return True  # as in congruent_error
    if in_use or len(labels) > 3:
        return False
    stimuli = any(v.colour(text) or v.condition(text) for text in labels)
    lopsided = max(labels.values()) > 0.65 * sum(labels.values())
    at = np.flatnonzero(rows.live)
    stretches = changes(rows[name].codes[at]).sum() + 1
    scattered = stretches > (sum(labels.values()) - max(labels.values())) / 2
    if v.matches(v.NAMES.verdict, name):
        return True
    if stimuli or not (lopsided and scattered):
        return False
    return bool(groups(who[at], rows[name].codes[at]).max() > groups(who[at]).max())


def _with_blanks(rows: Rows, name: str, rt: str) -> dict[str, int]:
    """A column's labels. Beside a single mark, the blank of a timed response is one too."""
    labels = rows.labels(name)
    if len(labels) != 1:
        return labels
    blanks = int((rows.live & ~rows[name].filled & (simple_numbers(rows[rt]) > 0)).sum())
    return labels | {_BLANK: blanks} if blanks else labels


def _is_answered(rows: Rows, marked: Mask, rt: str) -> bool:
    """Whether rows have times like any other's, as where "miss" is the opposite of "hit"."""
    times = simple_numbers(rows[rt])
    own, rest = (times[rows.live & (times > 0) & part] for part in (marked, ~marked))
    timed = len(rest) and len(set(own)) > max(1, (marked & rows.live).sum() / 2)
    return bool(timed and np.median(own) < np.quantile(rest, 0.9))


def _meaning(text: str, column: str) -> int | None:
    word = v.key(text)
    if word in v.WORDS.no_response:
        return MISSED
    if (truth := v.truth(text)) is not None:
        return int(truth != v.matches(v.ERROR, column))
    return RIGHT if word in v.WORDS.right else WRONG if word in v.WORDS.wrong else None


def _verdicts(rows: Rows, name: str, rt: str, options: ReadOptions) -> Accuracy:
    given = [
        [t or _BLANK for t in each] for each in (options.wrong, options.correct, options.missed)
    ]
    cells, told = rows[name], list(map(matcher, given))
    if any(_BLANK in each for each in given):
        cells = cells.renamed(lambda text: _BLANK if v.is_missing(text) else text)
    elif not (options.correct or options.wrong) and _BLANK in (
        both := _with_blanks(rows, name, rt)
    ):
        mark = next(iter(both))
        text = f"{name} holds only {quoted([mark])}, and is blank for {both[_BLANK]:,} responses."
        ways = [
            choice("a blank is wrong", accuracy_column=name, correct=mark, wrong=_BLANK),
            choice("a blank is right", accuracy_column=name, correct=_BLANK, wrong=mark),
            choice("a blank was not scored", accuracy_column=name, correct=mark),
        ]
        meaning = _meaning(mark, name)
        ways = ways if meaning is None else ways[::2] if meaning == RIGHT else ways[1:2]
        if meaning != MISSED:
            raise rows.error(text, choices=[*ways, _ALL_RIGHT])
    labels = {t: n for t, n in cells.counts(rows.live).items() if not v.is_missing(t)}
    meanings = {t: code for t in labels for code, test in enumerate(told) if test(t)}
    rest = [text for text in labels if text not in meanings]
    if not (options.correct or options.wrong):
        rest = [] if "2" in rest and "0" not in rest else rest  # 1 beside 2 could mean either
        meanings |= {t: code for t in rest if (code := _meaning(t, name)) is not None}
        for label in (t for t in rest if meanings.get(t) == MISSED):
            if WRONG not in meanings.values() and _is_answered(rows, cells.where(label.__eq__), rt):
                meanings[label] = WRONG
    elif len(rest) == 1 and not (options.correct and options.wrong) and meanings:
        meanings[rest[0]] = WRONG if options.correct else RIGHT
    if unknown := [text for text in labels if text not in meanings]:
        stray = cells.where(set(unknown).__contains__)
        if (stray & rows.live).sum() > 1 or not options.skip_damaged:
            text = (
                f"{name} holds {quoted(sorted(labels))}, and not all are known as right or wrong."
            )
            raise rows.error(text, stray & rows.live, _codings(name, labels, meanings))
        rows.damage_cells(stray, name, "which is neither right nor wrong")
    codes = cells.numbered(meanings.get)
    parts = [
        f"{quoted(found, 3)} is {word}"
        for code, word in ((RIGHT, "right"), (WRONG, "wrong"), (MISSED, "no response"))
        if (found := sorted(text for text in meanings if meanings[text] == code))
    ]
    how = f"{name}, where {listed(parts)}"
    return Accuracy(np.where(codes == MISSED, 0.0, codes), codes == MISSED, how, name)


def _codings(name: str, labels: dict[str, int], known: dict[str, int]) -> list[Choice]:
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
    flags = {"correct": RIGHT, "wrong": WRONG, "missed": MISSED}
    told = [{f: tuple(sorted(t for t in w if w[t] == c)) for f, c in flags.items()} for w in ways]
    return [*(choice("", accuracy_column=name, **way) for way in told), _ALL_RIGHT]


def _agreed(rows: Rows, names: list[str], rt: str, options: ReadOptions) -> Accuracy:
    names = sorted(names, key=lambda name: -sum(rows.labels(name).values()))
    first, *others = (_verdicts(rows, name, rt, options) for name in names)
    for other in others:
        # A miss is commonly neither correct nor an error.
        clash = rows.live & (abs(first.correct - other.correct) == 1)
        for one in (first, other):
            if v.matches(v.ERROR, str(one.column)):
                clash &= one.correct == 0
        if clash.any():
            text = f"{first.column} and {other.column} disagree about whether a response was right."
            raise rows.error(text, clash, one_of("accuracy_column", names))
    return next((a for a in (first, *others) if not v.matches(v.ERROR, str(a.column))), first)


def _by_answer(tool: Tool, rt: str, target: str | None) -> Accuracy | None:
    """Score the response against the right answer, or else against the colour to be named."""
    rows = tool.rows
    response = tool.response_column(rt)
    if not response:
        return None

    def plain(text: str) -> str:
        return v.colour(text) or text.casefold().removesuffix(".0")

    given = rows[response].renamed(lambda text: plain(first_in_list(text)))
    for name in [*rows.find(f"{v.ANSWER}|correct"), *filter(None, [target])]:
        if name == response:
            continue
        wanted = rows[name].renamed(plain)
        numbers = {text: number for number, text in enumerate(wanted.levels)}
        same = given.numbered(numbers.get) == wanted.numbered(numbers.get)
        if same[rows.live].sum() > (given.filled & rows.live).sum() / 2:
            correct = np.where(rows[name].filled, same, np.nan)
            return Accuracy(correct, rows.nothing, f"whether {response} equals {name}")
    return None
