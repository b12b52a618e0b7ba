"""An exact solver: the fewest moves that play the stock card, using no drawn card.

Building piles are interchangeable, and so are equal hand cards. A state of the search is therefore
the sorted top values, and one integer that packs the height of each stack of cards: the discard
piles, and one stack for each number in the hand.
"""

from collections import Counter
from enum import StrEnum
from functools import cache
from heapq import heappop, heappush
from itertools import pairwise

from ..errors import StrooplabError
from .position import Position
from .rules import HIGHEST, WILD, Cards, Move, Source, advanced, fits, play

# This many take some seconds and 100 MB. Puzzles for people need under a hundredth of it.
MAX_STATES = 400_000

_State = tuple[Cards, int]
_BITS = 8  # per stack: none can hold more than the deck's 162 cards
_MASK = (1 << _BITS) - 1


class TooLarge(StrooplabError):
    def __init__(self, limit: int) -> None:
        super().__init__(
            f"too large to solve exactly: more than {limit:,} positions can be reached. "
            "Use shorter discard piles or fewer wilds."
        )


class Grade(StrEnum):
    OPTIMAL = "optimal"
    WASTEFUL = "wasteful"
    FATAL = "fatal"
    ILLEGAL = "illegal"


def grade(before: int | None, after: int | None) -> Grade:
    """The grade of a legal move, from the distances to the goal before and after it."""
    if after is None:
        return Grade.FATAL
    return Grade.OPTIMAL if after + 1 == before else Grade.WASTEFUL


def gap(top: int, stock: int) -> int:
    """How many cards a building pile needs before it takes `stock`, going past 12 if it must."""
    return 0 if stock == WILD else (stock - 1 - top) % HIGHEST


@cache
def _builds_after(build: Cards) -> tuple[tuple[Cards, ...], ...]:
    """For each card, the sorted top values that playing it can leave."""
    after = {
        top: tuple(sorted((*build[:pile], advanced(top), *build[pile + 1 :])))
        for pile, top in enumerate(build)
    }
    return tuple(
        tuple(tops for top, tops in after.items() if fits(card, top)) for card in range(HIGHEST + 1)
    )


@cache
def _lower_bound(build: Cards, stock: int) -> int:
    return 1 + min(gap(top, stock) for top in build)


class _Stacks(dict[int, list[tuple[int, int]]]):
    """For packed heights, each card within reach and the heights once it has been taken."""

    def __init__(self, position: Position) -> None:
        self.numbers = sorted(set(position.hand))
        held = [(card,) * position.hand.count(card) for card in self.numbers]
        self.stacks = [(_BITS * n, cards) for n, cards in enumerate([*position.discards, *held])]

    def __missing__(self, heights: int) -> list[tuple[int, int]]:
        self[heights] = tops = [
            (cards[height - 1], heights - (1 << shift))
            for shift, cards in self.stacks
            if (height := heights >> shift & _MASK)
        ]
        return tops

    def state(self, position: Position) -> _State:
        heights = [*map(len, position.discards), *map(position.hand.count, self.numbers)]
        return tuple(sorted(position.build)), sum(h << _BITS * n for n, h in enumerate(heights))


def _shortest(position: Position, stock: int, within: int, limit: int) -> list[_State] | None:
    """A* from `position` to a state that takes the stock card.

    Every path to a state has the same length, the number of cards gone, so none is seen twice.
    """
    stacks = _Stacks(position)
    start = stacks.state(position)
    came_from: dict[_State, _State | None] = {start: None}
    least = _lower_bound(start[0], stock)
    queue = [(least, least, start)] if least <= within else []
    while queue:
        total, left, state = heappop(queue)
        if left == 1:
            path = [state]
            while (earlier := came_from[path[-1]]) is not None:
                path.append(earlier)
            return path[::-1]
        if len(came_from) > limit:
            raise TooLarge(limit)
        made = total - left + 1
        builds = _builds_after(state[0])
        for card, heights in stacks[state[1]]:
            for build in builds[card]:
                least = _lower_bound(build, stock)
                if made + least <= within and (child := (build, heights)) not in came_from:
                    came_from[child] = state
                    heappush(queue, (made + least, least, child))
    return None


def min_moves(position: Position, within: int = _MASK, limit: int = MAX_STATES) -> int | None:
    """The fewest moves that play the stock card, itself included; None if not `within` so many.

    Raises `TooLarge` rather than search more than `limit` positions.

    >>> min_moves(Position.parse("build 3 0 0 0; hand 4 9; discards 5 / - / - / -; stock 6"))
    3
    """
    if position.stock_top is None:
        return 0
    path = _shortest(position, position.stock_top, within, limit)
    return None if path is None else len(path)


def solve(position: Position, within: int = _MASK, limit: int = MAX_STATES) -> list[Move] | None:
    """One shortest line that plays the stock card, or None. See `min_moves`.

    As in the engine, a hand card's place is counted in the hand as it is at that move.

    >>> line = solve(Position.parse("build 3 0 0 0; hand 4 9; discards 5 / - / - / -; stock 6"))
    >>> [str(move.source) for move in line]
    ['hand', 'discard', 'stock']
    """
    stock = position.stock_top
    if stock is None:
        return []
    path = _shortest(position, stock, within, limit)
    if path is None:
        return None
    stacks = _Stacks(position)
    build, hand, line = list(position.build), list(position.hand), []
    for (tops, heights), (new_tops, new_heights) in pairwise(path):
        pile = build.index(next(iter(Counter(tops) - Counter(new_tops))))
        build[pile] = advanced(build[pile])
        stack = (heights - new_heights).bit_length() // _BITS
        if stack < len(position.discards):
            line.append(play(Source.DISCARD, stack, pile))
        else:
            place = hand.index(stacks.numbers[stack - len(position.discards)])
            del hand[place]
            line.append(play(Source.HAND, place, pile))
    return [*line, play(Source.STOCK, 0, [fits(stock, top) for top in build].index(True))]


class Distances:
    """The distance to the goal from every position that legal play can reach from `start`.

    All the searching is done here, so that `distances[position]` is only a look-up.
    """

    def __init__(self, start: Position, limit: int = MAX_STATES) -> None:
        if start.stock_top is None:
            raise ValueError("The stock card has been played.")
        stock, stacks = start.stock_top, _Stacks(start)
        table: dict[_State, int] = {}

        def explore(state: _State) -> int:
            if len(table) > limit:
                raise TooLarge(limit)
            builds = _builds_after(state[0])
            nearest = 0 if builds[stock] else _MASK
            for card, heights in stacks[state[1]]:
                for build in builds[card]:
                    child = (build, heights)
                    distance = table.get(child) or explore(child)
                    if distance < nearest:
                        nearest = distance
            table[state] = nearest + 1
            return nearest + 1

        explore(stacks.state(start))
        self._start, self._stacks, self._table = start, stacks, table

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, position: Position) -> int | None:
        """The fewest moves from `position`: 0 at the goal, None if it cannot be reached."""
        if position.stock_top is None:
            return 0
        distance = self._table[self._stacks.state(position)]
        return None if distance > _MASK else distance

    @property
    def hand_can_empty(self) -> bool:
        """Whether some legal line plays out the hand, which in a real game would draw five."""
        hand_starts = _BITS * len(self._start.discards)
        return any(heights >> hand_starts == 0 for _, heights in self._table)

    def optimal_moves(self, position: Position) -> list[Move]:
        here = self[position]
        return [
            move
            for move in position.legal_moves()
            if grade(here, self[position.after(move)]) is Grade.OPTIMAL
        ]
