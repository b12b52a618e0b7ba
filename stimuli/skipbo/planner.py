"""The planning bot: the solver's line to a stock card, or else the best table to leave behind.

The unit of the weights is one hand card played, which means one more card drawn next turn.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from .game import View
from .position import Position
from .rules import HIGHEST, PASS, PILES, WILD, Cards, Move, Source, advanced, discard, fits, play
from .solver import TooLarge, gap, solve

SOLVER_LIMIT = 5_000  # positions; a bot must not keep a person waiting
TABLES_WEIGHED = 200

_WILD_KEPT = 4.0
_DISCARD_CLEARED = 0.7
_FRESH_HAND = 5.0
_OWN_STOCK = 5.0
_NEXT_STOCK = 8.0
_FIND = 0.45  # rough chance of coming by one missing number in a turn


class _Table(NamedTuple):
    build: Cards
    hand: Cards
    piles: tuple[Cards, ...]  # the player's discard piles, then the partner's


def planner(view: View, chance: Random) -> Sequence[Move]:
    """Plays a stock card whenever the solver finds a way, and otherwise ends the turn with care."""
    table = _Table(view.build, view.hand, _piles(view, view.seat))
    return _to_stock(view, table) or _to_end_of_turn(view, table)


def line_to_stock(view: View, limit: int) -> list[Move] | None:
    """The shortest line that plays the player's or the partner's stock card with no drawn card.

    Raises `TooLarge` rather than search more than `limit` positions for either.
    """
    return _shortest(view, _Table(view.build, view.hand, _piles(view, view.seat)), limit)


def _side(view: View, seat: int) -> list[int]:
    partner = view.rules.partner(seat)
    return [seat] if partner is None else [seat, partner]


def _piles(view: View, seat: int) -> tuple[Cards, ...]:
    return tuple(pile for owner in _side(view, seat) for pile in view.discards[owner])


def _stocks(view: View, seat: int) -> Cards:
    return tuple(top for n in _side(view, seat) if (top := view.stock_tops[n]) is not None)


def _from_pile(place: int, pile: int) -> Move:
    return play(Source.DISCARD, place % PILES, pile, place >= PILES)


def _shortest(view: View, table: _Table, limit: int) -> list[Move] | None:
    lines = []
    for owner in _side(view, view.seat):
        if line := solve(Position(*table, view.stock_tops[owner]), limit=limit):
            steps = [
                _from_pile(m.place, m.pile) if m.source == Source.DISCARD else m for m in line[:-1]
            ]
            lines.append([*steps, line[-1]._replace(partner=owner != view.seat)])
    return min(lines, key=len, default=None)


def _to_stock(view: View, table: _Table) -> list[Move]:
    """The solver's line, with as few of the hand's wilds as will do."""
    numbers = tuple(card for card in view.hand if card != WILD)
    for wilds in range(len(view.hand) - len(numbers) + 1):
        offered = numbers + (WILD,) * wilds
        try:
            line = _shortest(view, table._replace(hand=offered), SOLVER_LIMIT)
        except TooLarge:
            continue
        if line:
            if view.stock_tops[_side(view, view.seat)[line[-1].partner]] == WILD:
                piles = (line[0]._replace(pile=pile) for pile in range(PILES))
                return [min(piles, key=lambda m: _threat(view, _built(view.build, m.pile)))]
            return list(_in_real_hand(line, list(offered), list(view.hand)))
    return []


def _in_real_hand(line: list[Move], offered: list[int], hand: list[int]) -> Iterator[Move]:
    for move in line:
        if move.source != Source.HAND:
            yield move
            continue
        place = hand.index(offered.pop(move.place))
        del hand[place]
        yield move._replace(place=place)
        if not hand:
            return


def _built(build: Cards, pile: int) -> Cards:
    return (*build[:pile], advanced(build[pile]), *build[pile + 1 :])


def _plays(table: _Table) -> Iterator[tuple[Move, _Table]]:
    build, hand, piles = table
    for pile, top in enumerate(build):
        if top in build[:pile]:
            continue
        for place, card in enumerate(hand):
            if fits(card, top):
                rest = hand[:place] + hand[place + 1 :]
                yield play(Source.HAND, place, pile), _Table(_built(build, pile), rest, piles)
        for place, cards in enumerate(piles):
            if cards and fits(cards[-1], top):
                left = (*piles[:place], cards[:-1], *piles[place + 1 :])
                yield _from_pile(place, pile), _Table(_built(build, pile), hand, left)


def _to_end_of_turn(view: View, start: _Table) -> list[Move]:
    lines: list[tuple[_Table, list[Move]]] = [(start, [])]
    seen = set()
    for table, line in lines:  # breadth first: the list grows as it is read
        if len(lines) > TABLES_WEIGHED or (line and start.hand and not table.hand):
            continue
        for move, after in _plays(table):
            key = (tuple(sorted(after.build)), tuple(sorted(after.hand)), after.piles)
            if key not in seen:
                seen.add(key)
                lines.append((after, [*line, move]))
    if not view.draw_size + view.completed_size and len(lines) > 1:
        del lines[0]  # with nothing left to draw, holding back only leads to a drawn game
    table, line = max(lines, key=lambda option: _worth(view, option[0]))
    if table.hand:
        return [*line, _careful_discard(view, table)]
    return line or [PASS]


def _worth(view: View, table: _Table) -> float:
    build, hand, piles = table
    within_reach = frozenset(hand) | _near_top(piles)
    return (
        _WILD_KEPT * hand.count(WILD)
        - len(hand)
        - _DISCARD_CLEARED * sum(map(len, piles))
        + _FRESH_HAND * (not hand)
        + _OWN_STOCK * _chance(build, _stocks(view, view.seat), within_reach)
        - _NEXT_STOCK * _threat(view, build) * (1 if hand else 0.5)
    )


def _threat(view: View, build: Cards) -> float:
    """The rough chance that the next player gets a stock card down, from what they show."""
    seat = (view.seat + 1) % view.rules.players
    return _chance(build, _stocks(view, seat), _near_top(_piles(view, seat)))


@lru_cache(maxsize=256)
def _near_top(piles: tuple[Cards, ...]) -> frozenset[int]:
    """Top cards, and those under them that follow on."""
    cards = set()
    for pile in filter(None, piles):
        cards.add(pile[-1])
        for place in range(len(pile) - 1, 0, -1):
            if pile[place - 1] != pile[place] + 1:
                break
            cards.add(pile[place - 1])
    return frozenset(cards)


def _route(top: int, stock: int) -> list[int]:
    """The numbers that take a building pile from `top` to where `stock` fits."""
    return [(top + step) % HIGHEST + 1 for step in range(gap(top, stock))]


@lru_cache(maxsize=4096)
def _missing(top: int, stock: int, held: frozenset[int]) -> int:
    return max(0, sum(card not in held for card in _route(top, stock)) - (WILD in held))


def _chance(build: Cards, stocks: Cards, held: frozenset[int]) -> float:
    return _FIND ** min(_missing(top, stock, held) for top in build for stock in stocks)


def _careful_discard(view: View, table: _Table) -> Move:
    """Keep wilds and the way to the stock card, and stack piles so that they play off in order."""
    build, hand, piles = table
    routes = (_route(top, stock) for top in build for stock in _stocks(view, view.seat))
    nearest = min(routes, key=len)
    needed = set(nearest)

    def cost(move: Move) -> float:
        card, pile = hand[move.place], piles[move.pile]
        spare = hand.count(card) > 1
        parting = 20 * (card == WILD) + (card in needed and not spare) - spare
        if not pile:
            return parting + 1.5 - card / HIGHEST
        top = pile[-1]
        if top - card in (0, 1):
            return parting + 0.3 * (top - card)
        burying = 3 * (top == WILD or (top in needed and top not in hand))
        return parting + burying + (2 + 0.3 * (top - card) if top > card else 4.5) + 0.1 * len(pile)

    return min((discard(n, pile) for n in range(len(hand)) for pile in range(PILES)), key=cost)
