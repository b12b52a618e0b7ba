"""One player's turn with nothing hidden, which is what a puzzle is and what the solver takes."""

import re
from typing import NamedTuple

from .game import NO_PILES, Game, View
from .rules import WILD, Cards, Move, Rules, Source, card_name

# With a hand size of 0 the engine draws no cards, as a puzzle requires.
_NO_DRAWING = Rules(hand_size=0)
_TEXT = re.compile(r"build (.*); hand (.*); discards (.*); stock (.*)")


class Position(NamedTuple):
    build: Cards  # the four top values, 0 for an empty pile
    hand: Cards
    discards: tuple[Cards, ...]  # each from bottom to top
    stock_top: int | None  # None once it has been played

    def __str__(self) -> str:
        """For example `build 3 0 5 7; hand 9 W; discards 1 2 / - / 5 / 7; stock 8`."""
        stock = () if self.stock_top is None else (self.stock_top,)
        return (
            f"build {' '.join(map(str, self.build))}; hand {_names(self.hand)}; "
            f"discards {' / '.join(map(_names, self.discards))}; stock {_names(stock)}"
        )

    @classmethod
    def parse(cls, text: str) -> "Position":
        """The position whose `str` is `text`."""
        if not (parts := _TEXT.fullmatch(text)):
            raise ValueError(f"Not a Skip-Bo position: {text!r}")
        discards = tuple(map(_cards, parts[3].split("/")))
        return cls(_cards(parts[1]), _cards(parts[2]), discards, next(iter(_cards(parts[4])), None))

    @classmethod
    def of(cls, view: View) -> "Position":
        """The player's own cards and the building piles."""
        return cls(view.build, view.hand, view.discards[view.seat], view.stock_tops[view.seat])

    def game(self) -> Game:
        """A game in which this is the first player's turn, and the stock card wins."""
        stock = () if self.stock_top is None else (self.stock_top,)
        building = tuple(tuple(range(1, top + 1)) for top in self.build)
        hands, stocks, discards = (self.hand, ()), (stock, (WILD,)), (self.discards, NO_PILES)
        return Game(_NO_DRAWING, 0, 1, 0, hands, stocks, discards, building)

    def legal_moves(self) -> list[Move]:
        return [] if self.stock_top is None else self.game().view().legal_plays()

    def after(self, move: Move) -> "Position":
        """The position after `move`, as the engine judges it."""
        return Position.of(self.game().apply(move).view(0))

    def card(self, move: Move) -> int:
        """The card that `move` takes, which must be there."""
        if move.source == Source.HAND:
            return self.hand[move.place]
        if move.source == Source.DISCARD:
            return self.discards[move.place][-1]
        if self.stock_top is None:
            raise ValueError("The stock card has been played.")
        return self.stock_top


def _names(cards: Cards) -> str:
    return " ".join(map(card_name, cards)) or "-"


def _cards(text: str) -> Cards:
    return tuple(WILD if name == "W" else int(name) for name in text.split() if name != "-")
