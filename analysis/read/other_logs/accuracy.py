"""Whether each response was right."""

from dataclasses import dataclass

import numpy as np

from ..findings import either, listed, option, quoted
from ..options import ReadOptions, matcher
from ..table import vocabulary as v
from ..table.rows import Rows
from ..table.text_column import Floats, Mask, changes
from ..tools.base import Tool
from .word_and_ink import WordAndInk

WRONG, RIGHT, MISSED = 0, 1, 2
_VERDICTS = "status|outcome|result|score|feedback|hit|success|ok|right"


@dataclass(frozen=True)
class Accuracy:
    correct: Floats  # NaN where the row has no verdict
    missed: Mask
    how: str
    column: str | None = None


def find_accuracy(
    tool: Tool, rt: str, colours: WordAndInk | None, known: set[str], options: ReadOptions
) -> Accuracy | None:
    """None where accuracy was not recorded. `known` are the columns that serve another end."""
    rows = tool.rows
    if options.accuracy_column == "@none":
        return None
    if options.accuracy_column:
        return _verdicts(rows, rows.require(options.accuracy_column, "accuracy-column"), options)
    names = [name for name in tool.accuracy_columns(rt) if _holds_verdicts(rows, name)]
    names = names or [name for name in rows.own if _holds_verdict_words(rows, name)]
    names = names or [name for name in rows.find("status") if _holds_verdicts(rows, name)]
    if names:
        return _agreed(rows, names, options)
    if scored := _by_answer(tool, rt, colours):
        return scored
    unexplained = [n for n in rows.own if _could_be_accuracy(rows, n, n in known)]
    if suspects := tool.accuracy_columns(rt) + unexplained:
        raise rows.error(
            "no column clearly says whether a response was right. Name it with "
            f"{either('accuracy-column', dict.fromkeys(suspects))}, or add --accuracy-column @none "
            "to count every response as right."
        )
    return None


def _holds_verdicts(rows: Rows, name: str) -> bool:
    """A column called `correct` may hold the right key, and `accuracy` a running percentage."""
    labels = rows.labels(name)
    plain = sum(n for text, n in labels.items() if _meaning(text, name) is not None)
    codes = len(labels) < 5 and all(text.lstrip("-").isdigit() for text in labels)
    return bool(labels) and (codes or plain > sum(labels.values()) * 0.7)


def _holds_verdict_words(rows: Rows, name: str) -> bool:
    found = set(map(v.key, rows.labels(name)))
    known = v.RIGHT | v.WRONG | v.NO_RESPONSE
    return bool(found & (v.RIGHT - {"right", "ok"})) and found <= known


def _could_be_accuracy(rows: Rows, name: str, in_use: bool) -> bool:
    labels = rows.labels(name)
    if v.is_about_another_trial(name) or len(labels) < 2:
        return False
    if any({"error", "incorrect", "wrong"} & set(v.words(text)) for text in labels):
        return True  # as in congruent_error
    if in_use or len(labels) > 3:
        return False
    codes = all(len(text) < 3 or v.truth(text) is not None for text in labels)
    lopsided = max(labels.values()) > 0.65 * sum(labels.values())
    at = np.flatnonzero(rows.live)
    stretches = changes(rows[name].codes[at]).sum() + 1
    scattered = stretches > (sum(labels.values()) - max(labels.values())) / 2
    return v.matches(_VERDICTS, name) or bool(codes and lopsided and scattered)


def _meaning(text: str, column: str) -> int | None:
    word = v.key(text)
    if word in v.NO_RESPONSE:
        return MISSED
    if (truth := v.truth(text)) is not None:
        return int(truth != v.matches(v.ERROR, column))
    return RIGHT if word in v.RIGHT else WRONG if word in v.WRONG else None


def _verdicts(rows: Rows, name: str, options: ReadOptions) -> Accuracy:
    cells = rows[name]
    labels = {t: n for t, n in cells.counts(rows.live).items() if not v.is_missing(t)}
    told = [matcher(values) for values in (options.wrong, options.correct, options.missed)]
    meanings = {t: code for t in labels for code, test in enumerate(told) if test(t)}
    rest = [text for text in labels if text not in meanings]
    if not (options.correct or options.wrong):
        meanings |= {t: code for t in rest if (code := _meaning(t, name)) is not None}
    elif len(rest) == 1 and not (options.correct and options.wrong) and meanings:
        meanings[rest[0]] = WRONG if options.correct else RIGHT
    if unknown := [text for text in labels if text not in meanings]:
        stray = cells.where(set(unknown).__contains__)
        are_codes = any(len(text) < 4 and text.lstrip("-").isdigit() for text in unknown)
        if are_codes or sum(labels[text] for text in unknown) > sum(labels.values()) / 10:
            raise rows.error(
                f"{name} holds {quoted(sorted(labels))}. Say what each means, as in "
                f"{option('accuracy-column', name)} {_likely_codes(labels)}.",
                stray & rows.live,
            )
        rows.damage_cells(stray, name, "which is neither right nor wrong")
    codes = cells.numbered(meanings.get)
    parts = [
        f"{quoted(found, 3)} is {word}"
        for code, word in ((RIGHT, "right"), (WRONG, "wrong"), (MISSED, "no response"))
        if (found := sorted(text for text in meanings if meanings[text] == code))
    ]
    how = f"{name}, where {listed(parts)}"
    return Accuracy(np.where(codes == MISSED, 0.0, codes), codes == MISSED, how, name)


def _likely_codes(labels: dict[str, int]) -> str:
    """Options to start from: PsyToolkit's status codes, or else the commonest value as right."""
    ranked = sorted(labels, key=lambda text: -labels[text])
    if set(labels) <= {"1", "2", "3"}:
        return "--correct 1 --wrong 2 --missed 3"
    if {"0", "1"} <= set(labels):
        ranked.sort(key=lambda text: text not in ("0", "1"))
    if len(ranked) > 3 and not all(text.lstrip("-").isdigit() for text in ranked):
        return "--correct VALUE --wrong VALUE, where * stands for any text"
    flags = ("correct", "wrong", "missed", "missed")
    return " ".join(option(flag, text) for flag, text in zip(flags, ranked, strict=False))


def _agreed(rows: Rows, names: list[str], options: ReadOptions) -> Accuracy:
    names = sorted(names, key=lambda name: -sum(rows.labels(name).values()))
    first, *others = (_verdicts(rows, name, options) for name in names)
    for other in others:
        # A miss is commonly neither correct nor an error.
        clash = rows.live & (abs(first.correct - other.correct) == 1)
        for one in (first, other):
            if v.matches(v.ERROR, str(one.column)):
                clash &= one.correct == 0
        if clash.any():
            raise rows.error(
                f"{first.column} and {other.column} disagree about whether the response was right. "
                f"Choose with {either('accuracy-column', names)}.",
                clash,
            )
    return next((a for a in (first, *others) if not v.matches(v.ERROR, str(a.column))), first)


def _by_answer(tool: Tool, rt: str, colours: WordAndInk | None) -> Accuracy | None:
    """Score the response against the right answer, or else against the ink."""
    rows = tool.rows
    response = tool.response_column(rt)
    if not response:
        return None

    def plain(text: str) -> str:
        return v.colour(text) or text.casefold().removesuffix(".0")

    given = rows[response].renamed(plain)
    for name in [*rows.find(f"{v.ANSWER}|correct"), *([colours.ink] if colours else [])]:
        wanted = rows[name].renamed(plain)
        numbers = {text: number for number, text in enumerate(wanted.levels)}
        same = given.numbered(numbers.get) == wanted.numbered(numbers.get)
        if same[rows.live].sum() > (given.filled & rows.live).sum() / 2:
            correct = np.where(rows[name].filled, same, np.nan)
            return Accuracy(correct, rows.nothing, f"whether {response} equals {name}")
    return None
