"""The verdict on one response, in any task."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

ANTICIPATION_MS = 200


class Outcome(StrEnum):
    """What became of a trial. The first that applies, in this order, is the one recorded."""

    TIMEOUT = "timeout"
    ANTICIPATION = "anticipation"
    CORRECT = "correct"
    DISTRACTOR = "distractor"
    BACKGROUND = "background"
    PERSEVERATION = "perseveration"
    OTHER = "other"


class Score(NamedTuple):
    correct: bool
    outcome: Outcome


def judge(
    answer: str | None,
    lures: Mapping[str, str],
    response: str | None,
    rt_ms: float | None,
    previous: object = None,
) -> Score:
    """`lures` names the outcome of some wrong responses. `previous` is the response before."""
    if response is None or rt_ms is None:
        return Score(True, Outcome.CORRECT) if answer is None else Score(False, Outcome.TIMEOUT)
    correct = response == answer
    if rt_ms < ANTICIPATION_MS:
        return Score(correct, Outcome.ANTICIPATION)
    if correct:
        return Score(True, Outcome.CORRECT)
    otherwise = Outcome.PERSEVERATION if response == previous and answer else Outcome.OTHER
    return Score(False, Outcome(lures.get(response, otherwise)))
