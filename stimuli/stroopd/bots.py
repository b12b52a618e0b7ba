"""Stroop'd bots. They see a player's view, take time, suffer interference and make mistakes.

The numbers are chosen to make a good game. They were not fitted to people's data.
"""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from .cards import Card, Colour, Congruency, Kind, is_legal, required_colour
from .game import Play, View
from .rules import Action, Verb

FASTEST_MS = 300


@dataclass(frozen=True)
class Level:
    """Reaction times are ex-Gaussian, with a mean of `mean_ms` before any cost is added."""

    mean_ms: float
    interference_ms: float  # on an incongruent splatter; a speech bubble costs half
    switch_ms: float  # when the kind of card changes
    lure: float  # chance of answering the dimension to ignore; other slips are a quarter of it
    vigilance: float  # chance of challenging a wrong play
    boldness: float  # chance of trying to skip
    plans_ahead: bool = False  # in a race, leaves a card that it can follow itself


LEVELS = {
    "easy": Level(2000, 260, 200, lure=0.12, vigilance=0.7, boldness=0.25),
    "medium": Level(1300, 160, 130, lure=0.07, vigilance=0.85, boldness=0.55),
    "hard": Level(800, 90, 70, lure=0.03, vigilance=0.95, boldness=0.9, plans_ahead=True),
}


class Intention(NamedTuple):
    after_ms: float
    action: Action


class Bot:
    def __init__(self, level: Level, chance: Random) -> None:
        self.level = level
        self._chance = chance
        self._showing = 0
        self._kind: Kind | None = None

    def decide(self, view: View) -> Intention | None:
        """What the bot will do, and how soon, unless the table changes first."""
        if view.top is None:
            jumpy = self._chance.random() < self.level.lure / 2
            return _intend(view, self._chance.uniform(600, 1400), Verb.TOUCH) if jumpy else None
        is_new, switched = view.showing != self._showing, self._kind not in (None, view.top.kind)
        self._showing, self._kind = view.showing, view.top.kind
        play = view.open_play
        is_own = play is not None and play.seat == view.seat
        if is_new and play and not is_own and self._doubts(play):
            return _intend(view, self._time() * 0.7, Verb.CHALLENGE)
        if not view.may_play:
            return None
        if view.seat == view.skipper and self._chance.random() > self.level.boldness:
            return None
        if is_new and not is_own:
            return self._answer(view, view.top, self._time() + self._cost(view.top, switched))
        return self._answer(view, view.top, self._time() * 0.85)  # it has read this card already

    def _answer(self, view: View, top: Card, after_ms: float) -> Intention | None:
        colour = self._read(top)
        cards = [card for card in view.hand if card.background == colour]
        if not cards and view.turn is None:
            # The table may be waiting for this bot, so it looks again.
            cards = [card for card in view.hand if is_legal(top, card)]
            after_ms += self._time()
        if not cards:
            return _intend(view, after_ms, Verb.DRAW) if view.seat == view.turn else None
        if self.level.plans_ahead and view.turn is None:
            cards.sort(key=lambda card: -sum(is_legal(card, other) for other in view.hand))
        return _intend(view, after_ms, Verb.PLAY, cards[0])

    def _read(self, top: Card) -> Colour | None:
        """The colour that the bot takes `top` to ask for."""
        luck, right = self._chance.random(), required_colour(top)
        if luck < self.level.lure / 4:
            return self._chance.choice([colour for colour in Colour if colour != right])
        return top.distractor if luck > 1 - self.level.lure else right

    def _doubts(self, play: Play) -> bool:
        if not play.is_right:
            return self._chance.random() < self.level.vigilance
        # A bot that misreads the card below only seldom challenges a right play.
        return self._read(play.onto) != play.card.background and self._chance.random() < 0.08

    def _time(self) -> float:
        mean = self.level.mean_ms
        time = self._chance.gauss(0.75 * mean, 0.1 * mean) + self._chance.expovariate(4 / mean)
        return max(FASTEST_MS, time)

    def _cost(self, top: Card, switched: bool) -> float:
        cost = self.level.switch_ms * switched
        if top.congruency is Congruency.INCONGRUENT:
            cost += self.level.interference_ms * (1 if top.kind is Kind.SPLATTER else 0.5)
        return cost


def _intend(view: View, after_ms: float, verb: Verb, card: Card | None = None) -> Intention:
    return Intention(after_ms, Action(verb, view.seat, card, view.showing))
