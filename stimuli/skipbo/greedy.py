"""Play without planning, greedy or random: the baselines for a puzzle's difficulty."""

from collections.abc import Iterator
from functools import cache, lru_cache

from .position import Position
from .rules import WILD, Cards, Move, Source, advanced, fits
from .solver import gap


def _closest(build: Cards, cards: set[int], stock: int) -> int | None:
    """The top value of the pile closest below `stock` that one of `cards` fits."""
    tops = (top for top in build if any(fits(card, top) for card in cards))
    return min(tops, key=lambda top: gap(top, stock), default=None)


def greedy_moves(position: Position) -> list[Move]:
    """The stock card if it fits; otherwise any card onto the playable pile closest below it.

    Preferring discards, preferring the hand and hoarding wilds each choose among these.
    """
    moves = position.legal_moves()
    if position.stock_top is None:
        return []
    if wins := [move for move in moves if move.source == Source.STOCK]:
        return wins
    top = _closest(position.build, set(map(position.card, moves)), position.stock_top)
    return [move for move in moves if position.build[move.pile] == top]


def greedy_endings(position: Position, within: int, spare_wilds: bool = False) -> Iterator[bool]:
    """For each way of breaking ties, whether greedy play succeeds `within` so many moves.

    With `spare_wilds`, a number on any pile is preferred to a wild on the closest.
    """
    build, hand, discards, stock = position
    if stock is None:
        raise ValueError("The stock card has been played.")
    seen = set()  # with many wilds, millions of tie-breaks lead to the same few tables

    def endings(build: Cards, stacks: tuple[Cards, ...], left: int) -> Iterator[bool]:
        if (build, stacks) in seen:
            return
        seen.add((build, stacks))
        needed = 1 + min(gap(top, stock) for top in build)
        if needed == 1 or needed > left:
            yield needed <= left
            return
        cards = {stack[-1] for stack in stacks if stack}
        if spare_wilds and _closest(build, cards - {WILD}, stock) is not None:
            cards.discard(WILD)
        if (top := _closest(build, cards, stock)) is None:
            yield False
            return
        pile = build.index(top)
        build = (*build[:pile], advanced(top), *build[pile + 1 :])
        for n, stack in enumerate(stacks):
            if stack and stack[-1] in cards and fits(stack[-1], top) and stack not in stacks[:n]:
                yield from endings(build, (*stacks[:n], stack[:-1], *stacks[n + 1 :]), left - 1)

    return endings(build, (*discards, *((card,) for card in hand)), within)


@lru_cache(maxsize=4096)
def chance_of_solving(position: Position, within: int, greedy: bool = False) -> float:
    """The exact probability that random play succeeds `within` so many moves.

    The random player takes the stock card whenever it fits, and otherwise picks evenly among the
    legal moves, or if `greedy` among the greedy ones.
    """
    stock = position.stock_top
    if stock is None:
        return 1.0

    @cache
    def chance(here: Position, left: int) -> float:
        needed = 1 + min(gap(top, stock) for top in here.build)
        if needed == 1 or needed > left:
            return float(needed <= left)
        moves = greedy_moves(here) if greedy else here.legal_moves()
        after = [_sorted(here.after(move)) for move in moves]
        return sum(chance(there, left - 1) for there in after) / len(after) if after else 0.0

    return chance(position, within)


def _sorted(position: Position) -> Position:
    return position._replace(build=tuple(sorted(position.build)))
