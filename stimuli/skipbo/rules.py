"""Skip-Bo's cards, settings and moves, and why a move can be refused."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from ..errors import StrooplabError

# A card is its number, 1 to 12, or WILD. A building pile is known by its top value, 0 if empty.
WILD = 0
HIGHEST = 12
PILES = 4  # building piles on the table, and discard piles per player

Cards = tuple[int, ...]


def fits(card: int, top: int) -> bool:
    """Whether `card` may go on a building pile that stands at `top`."""
    return card == top + 1 or card == WILD


def advanced(top: int) -> int:
    """Where a building pile stands after one more card. At 12 it is set aside, leaving 0."""
    return (top + 1) % HIGHEST


def card_name(card: int) -> str:
    return "W" if card == WILD else str(card)


@dataclass(frozen=True, slots=True)
class Rules:
    """One table's settings. The defaults are the printed game's."""

    players: int = 2
    short: bool = False
    partners: bool = False
    copies: int = 12
    wilds: int = 18
    max_players: int = 6
    short_stock: int = 10
    hand_size: int = 5

    def __post_init__(self) -> None:
        if not 2 <= self.players <= self.max_players:
            raise StrooplabError(
                f"Skip-Bo is for 2 to {self.max_players} players, not {self.players}."
            )
        if self.partners and (self.players < 4 or self.players % 2):
            raise StrooplabError(
                f"{self.players} players cannot form opposing pairs. Use 4 or 6 for partnerships."
            )
        if min(self.copies, self.short_stock) < 1 or min(self.wilds, self.hand_size) < 0:
            raise StrooplabError(
                "Skip-Bo needs at least 1 of each number and 1 card in a stock, and no count "
                "below 0."
            )
        needed = self.players * (self.stock_size + self.hand_size)
        if needed > len(self.deck):
            raise StrooplabError(
                f"This deal needs {needed} cards and the deck has {len(self.deck)}. "
                "Use fewer players, the short game or a larger deck."
            )

    @property
    def deck(self) -> Cards:
        return tuple(range(1, HIGHEST + 1)) * self.copies + (WILD,) * self.wilds

    @property
    def stock_size(self) -> int:
        if self.short:
            return self.short_stock
        return 30 if self.players <= 4 else 20

    def partner(self, seat: int) -> int | None:
        """Partners sit opposite each other, so the pairs alternate round the table."""
        return (seat + self.players // 2) % self.players if self.partners else None

    def side(self, seat: int) -> tuple[int, ...]:
        """The seats that win together with `seat`, itself included."""
        partner = self.partner(seat)
        return (seat,) if partner is None else (min(seat, partner), max(seat, partner))


class Source(StrEnum):
    HAND = "hand"
    DISCARD = "discard"
    STOCK = "stock"


class Action(StrEnum):
    PLAY = "play"
    DISCARD = "discard"
    PASS = "pass"


class Move(NamedTuple):
    """Take the card at `place` in `source`, and play or discard it onto `pile`. All count from 0.

    With `partner`, the card comes from the partner's stock or discard pile.
    """

    action: Action
    source: Source = Source.HAND
    place: int = 0
    pile: int = 0
    partner: bool = False


PASS = Move(Action.PASS)


@cache
def play(source: Source, place: int, pile: int, partner: bool = False) -> Move:
    """The move onto building pile `pile`. The stock's `place` is 0.

    >>> play(Source.HAND, 2, 0) == Move(Action.PLAY, Source.HAND, place=2, pile=0)
    True
    """
    return Move(Action.PLAY, Source(source), place, pile, partner)


@cache
def discard(place: int, pile: int) -> Move:
    """The move that ends a turn: the hand card at `place` onto one's own discard pile `pile`.

    >>> discard(0, 3) == Move(Action.DISCARD, Source.HAND, place=0, pile=3)
    True
    """
    return Move(Action.DISCARD, Source.HAND, place, pile)


class Refusal(StrEnum):
    """Why a move is illegal. The names, in lower case, are keys of the `skipbo_refusal` texts."""

    GAME_OVER = "The game is over."
    OUT_OF_TURN = "It is another player's turn."
    UNKNOWN_MOVE = "A move is a play, a discard or a pass."
    NO_CARD = "There is no card there."
    NO_PILE = "There is no such pile."
    NO_PARTNER = "Only partners may play each other's cards."
    PARTNERS_HAND = "A partner's hand cannot be played."
    NEEDS_ONE = "Only a 1 or a wild starts a building pile."
    NOT_NEXT = "A building pile takes only the next number or a wild."
    DISCARD_FROM_HAND = "Only a card from your own hand can be discarded."
    MUST_DISCARD = "With cards in hand, a turn ends by discarding one."


class IllegalMove(StrooplabError):
    def __init__(self, reason: Refusal) -> None:
        super().__init__(reason)
        self.reason = reason
