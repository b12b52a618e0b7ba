"""A puzzle as it lies on the table: each card keeps its place, and so its key."""

from dataclasses import dataclass
from typing import NamedTuple

from .position import Position
from .rules import PILES, Cards, Move, Rules, Source, play


class Spot(NamedTuple):
    """A place that a card is taken from. Slots count from the left, from 0."""

    source: Source
    slot: int = 0


STOCK = Spot(Source.STOCK)
SPOTS = (
    *(Spot(Source.HAND, slot) for slot in range(Rules().hand_size)),
    *(Spot(Source.DISCARD, slot) for slot in range(PILES)),
    STOCK,
)


class Play(NamedTuple):
    spot: Spot
    pile: int


@dataclass(frozen=True)
class Board:
    position: Position
    hand_slots: tuple[int, ...]  # where each card still in the hand lies
    showing: Cards  # the card on top of each building pile, which may be a wild
    depth: int  # the tallest discard pile at the start, which the layout makes room for

    @classmethod
    def of(cls, position: Position) -> "Board":
        slots = tuple(range(len(position.hand)))
        return cls(position, slots, position.build, max(map(len, position.discards)))

    def card(self, spot: Spot) -> int | None:
        """The card that can be taken from `spot`, if any."""
        if spot.source == Source.HAND:
            return dict(zip(self.hand_slots, self.position.hand, strict=True)).get(spot.slot)
        if spot.source == Source.DISCARD:
            return next(reversed(self.position.discards[spot.slot]), None)
        return self.position.stock_top

    def move(self, attempt: Play) -> Move:
        """The engine's move, which counts hand cards without the gaps."""
        (source, slot), pile = attempt
        return play(source, self.hand_slots.index(slot) if source == Source.HAND else slot, pile)

    def play(self, move: Move) -> Play:
        slot = self.hand_slots[move.place] if move.source == Source.HAND else move.place
        return Play(Spot(move.source, slot), move.pile)

    def after(self, attempt: Play) -> "Board":
        """The board once the engine has accepted `attempt`. Otherwise it raises `IllegalMove`."""
        move = self.move(attempt)
        position = self.position.after(move)
        showing = list(self.showing)
        showing[move.pile] = self.position.card(move)
        slots = tuple(slot for slot in self.hand_slots if Spot(Source.HAND, slot) != attempt.spot)
        return Board(position, slots, tuple(showing), self.depth)
