"""The verdict on one response to one card."""

from ..scoring import Outcome, Score, judge
from .cards import Card, Colour, required_colour


def lures(top: Card) -> dict[str, str]:
    """The colours on `top` that could draw a wrong response, with the name of that error."""
    found = ((top.background, Outcome.BACKGROUND), (top.distractor, Outcome.DISTRACTOR))
    return {colour: outcome for colour, outcome in found if colour}


def score(
    top: Card, response: Colour | None, rt_ms: float | None, previous: Colour | None = None
) -> Score:
    """Judge `response` to `top`. `previous` is the response to the card before, if any."""
    return judge(required_colour(top), lures(top), response, rt_ms, previous)
