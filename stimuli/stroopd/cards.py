"""Stroop'd cards, the deck, and which card may be played on which."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import product


class Colour(StrEnum):
    RED = "red"
    GREEN = "green"
    BLUE = "blue"
    YELLOW = "yellow"


# Codes of the neutral words, each as long as its colour's name. Every language fills these slots.
NEUTRAL_WORDS = dict(zip(Colour, ("lot", "chair", "ship", "pocket"), strict=True))


class Kind(StrEnum):
    SPLATTER = "splatter"
    SPEECH = "speech"

    @property
    def task(self) -> str:
        """What a card of this kind asks for: `ink` or `word`."""
        return "ink" if self is Kind.SPLATTER else "word"


class Congruency(StrEnum):
    CONGRUENT = "congruent"
    NEUTRAL = "neutral"
    INCONGRUENT = "incongruent"


@dataclass(frozen=True, slots=True)
class Card:
    """One card. The game's deck has every colour set; experiments may leave some out.

    `word` is the colour the word names (None: a neutral word), `ink` is what it is printed in
    (None: white), and `background` is the card's own colour (None: grey).
    """

    kind: Kind
    word: Colour | None
    ink: Colour | None
    background: Colour | None = None

    @property
    def congruency(self) -> Congruency:
        if self.word is None or self.ink is None:
            return Congruency.NEUTRAL
        return Congruency.CONGRUENT if self.word == self.ink else Congruency.INCONGRUENT

    @property
    def distractor(self) -> Colour | None:
        """The colour on the dimension to ignore."""
        return self.word if self.kind == Kind.SPLATTER else self.ink


def deck() -> tuple[Card, ...]:
    """Our 96 cards: every kind, word, ink and background, with the background unlike the ink.

    >>> len(deck())
    96
    """
    return tuple(
        Card(kind, word, ink, background)
        for kind, word, ink, background in product(Kind, Colour, Colour, Colour)
        if background != ink
    )


def required_colour(top: Card) -> Colour:
    """The background that may be played on `top`: a splatter's ink, a speech bubble's word.

    >>> print(required_colour(Card(Kind.SPLATTER, word=Colour.RED, ink=Colour.BLUE)))
    blue
    """
    colour = top.ink if top.kind == Kind.SPLATTER else top.word
    if colour is None:
        raise ValueError(f"A {top.kind} card needs a colour in its {top.kind.task}.")
    return colour


def is_legal(top: Card, played: Card | Colour) -> bool:
    """Whether `played`, a card or just its background, may go on `top`.

    >>> is_legal(Card(Kind.SPEECH, word=Colour.RED, ink=Colour.BLUE), Colour.RED)
    True
    """
    background = played.background if isinstance(played, Card) else played
    return background == required_colour(top)
