"""The Skip-Bo rules engine. A game is an immutable value, and its chance comes from its seed."""

from collections.abc import Callable, Iterable
from random import Random
from typing import NamedTuple

from .rules import (
    HIGHEST,
    PASS,
    PILES,
    WILD,
    Action,
    Cards,
    IllegalMove,
    Move,
    Refusal,
    Rules,
    Source,
    discard,
    fits,
    play,
)

# Bots make some hundred thousand moves a second, so the hot paths avoid enum lookups and
# NamedTuple's own constructor, either of which costs as much as the rest of a move.
_HAND, _DISCARDS, _STOCK = Source.HAND, Source.DISCARD, Source.STOCK
_PLAY, _DISCARD, _PASS = Action.PLAY, Action.DISCARD, Action.PASS
_new = tuple.__new__

NO_PILES: tuple[Cards, ...] = ((),) * PILES


class Outcome(NamedTuple):
    """The winning seats (a pair in partnerships, none in a drawn game) and what they score."""

    winners: tuple[int, ...]
    points: int


class View(NamedTuple):
    """What the player at `seat` can see. Tuples of stocks, discards and sizes go by seat."""

    rules: Rules
    seat: int
    turn: int
    hand: Cards
    build: Cards  # each building pile's top value
    building: tuple[Cards, ...]  # the cards in them, which show where wilds lie
    discards: tuple[tuple[Cards, ...], ...]
    stock_tops: tuple[int | None, ...]
    stock_sizes: tuple[int, ...]
    hand_sizes: tuple[int, ...]
    draw_size: int
    completed_size: int
    outcome: Outcome | None

    def playable(self) -> list[tuple[int, Source, int, bool]]:
        """The cards within reach as (card, source, place, partner): stocks, hand, then discards."""
        partner = self.rules.partner(self.seat)
        owners = [(self.seat, False)] if partner is None else [(self.seat, False), (partner, True)]
        cards = [
            (card, _STOCK, 0, borrowed)
            for owner, borrowed in owners
            if (card := self.stock_tops[owner]) is not None
        ]
        cards += [(card, _HAND, place, False) for place, card in enumerate(self.hand)]
        cards += [
            (pile[-1], _DISCARDS, place, borrowed)
            for owner, borrowed in owners
            for place, pile in enumerate(self.discards[owner])
            if pile
        ]
        return cards

    def legal_plays(self) -> list[Move]:
        """Every legal move onto a building pile, in the order of `playable`."""
        if self.outcome is not None or self.seat != self.turn:
            return []
        return [
            play(source, place, pile, borrowed)
            for card, source, place, borrowed in self.playable()
            for pile, top in enumerate(self.build)
            if fits(card, top)
        ]

    def legal_moves(self) -> list[Move]:
        """Every legal play, then every way to end the turn."""
        if self.outcome is not None or self.seat != self.turn:
            return []
        ends = [discard(place, pile) for place in range(len(self.hand)) for pile in range(PILES)]
        return self.legal_plays() + (ends or [PASS])


class Game(NamedTuple):
    """The whole table, hidden cards included. In every pile the top card is the last.

    Seats count from 0, each to the left of the one before. Drawing is automatic, so the player
    whose `turn` it is has always drawn already.
    """

    rules: Rules
    seed: int
    dealer: int
    turn: int
    hands: tuple[Cards, ...]
    stocks: tuple[Cards, ...]
    discards: tuple[tuple[Cards, ...], ...]
    building: tuple[Cards, ...] = NO_PILES
    draw: Cards = ()
    completed: Cards = ()
    shuffles: int = 0
    idle: int = 0  # turns running, this one included, with no draw and no play
    outcome: Outcome | None = None

    def view(self, seat: int | None = None) -> View:
        """What `seat` sees; by default, the player whose turn it is."""
        rules, _, _, turn, hands, stocks, discards, building, draw, completed, _, _, outcome = self
        if seat is None:
            seat = turn
        a, b, c, d = building
        return _new(
            View,
            (
                rules,
                seat,
                turn,
                hands[seat],
                (len(a), len(b), len(c), len(d)),
                building,
                discards,
                tuple([stock[-1] if stock else None for stock in stocks]),
                tuple(map(len, stocks)),
                tuple(map(len, hands)),
                len(draw),
                len(completed),
                outcome,
            ),
        )

    def legal_moves(self) -> list[Move]:
        return self.view().legal_moves()

    def apply(self, move: Move, seat: int | None = None) -> "Game":
        """The game after `move`, or `IllegalMove` with the reason. `seat` is who attempts it."""
        if self.outcome is not None:
            raise IllegalMove(Refusal.GAME_OVER)
        if seat is not None and seat != self.turn:
            raise IllegalMove(Refusal.OUT_OF_TURN)
        action = move[0]
        if action == _PLAY:
            return _play(self, move)
        if action == _DISCARD:
            return _discard(self, move)
        if action != _PASS:
            raise IllegalMove(Refusal.UNKNOWN_MOVE)
        if self.hands[self.turn]:
            raise IllegalMove(Refusal.MUST_DISCARD)
        return _end_turn(self, self.hands, self.discards)

    def replay(self, moves: Iterable[Move]) -> "Game":
        game = self
        for move in moves:
            game = game.apply(move)
        return game


def deal(rules: Rules, seed: int, dealer: int | None = None) -> Game:
    """A new game. Unless `dealer` is given, the players draw cards for it.

    >>> deal(Rules(players=2), seed=1).view().stock_sizes
    (30, 30)
    """
    if dealer is None:
        chance = Random(f"{seed}/dealer").random
        dealer = draw_for_dealer(rules.players, lambda: rules.deck[int(chance() * len(rules.deck))])
    deck = _shuffled(rules.deck, seed, 0)
    size, players = rules.stock_size, rules.players
    stocks = tuple(deck[seat * size : (seat + 1) * size] for seat in range(players))
    hands: tuple[Cards, ...] = ((),) * players
    game = Game(rules, seed, dealer, dealer, hands, stocks, (NO_PILES,) * players)
    return _end_turn(game._replace(draw=deck[players * size :]), hands, game.discards)


def draw_for_dealer(players: int, draw: Callable[[], int]) -> int:
    """The seat that draws the highest card. A wild draws again, and so do those who tie."""
    seats = list(range(players))
    while len(seats) > 1:
        cards = [next(card for card in iter(draw, None) if card != WILD) for _ in seats]
        seats = [seat for seat, card in zip(seats, cards, strict=True) if card == max(cards)]
    return seats[0]


def _shuffled(cards: Cards, seed: int, count: int) -> Cards:
    # Only `random()` is promised to stay the same across Pythons, and stored games must replay.
    chance = Random(f"{seed}/{count}").random
    return tuple(sorted(cards, key=lambda _: chance()))


def _play(game: Game, move: Move) -> Game:
    rules, seed, dealer, turn, hands, stocks, discards, building, draw, done, shuffles, _, _ = game
    _, source, place, pile, borrowed = move
    owner = _partner(game, source) if borrowed else turn
    if source == _HAND and 0 <= place < len(hand := hands[turn]):
        card = hand[place]
        changed = list(hands)
        changed[turn] = hand[:place] + hand[place + 1 :]
        hands = tuple(changed)
    elif source == _DISCARDS and 0 <= place < PILES and (cards := discards[owner][place]):
        card = cards[-1]
        discards = _with_discards(discards, owner, place, cards[:-1])
    elif source == _STOCK and place == 0 and (cards := stocks[owner]):
        card = cards[-1]
        stocks = (*stocks[:owner], cards[:-1], *stocks[owner + 1 :])
    else:
        raise IllegalMove(Refusal.NO_CARD)
    if not 0 <= pile < PILES:
        raise IllegalMove(Refusal.NO_PILE)
    piles = list(building)
    if not fits(card, len(piles[pile])):
        raise IllegalMove(Refusal.NOT_NEXT if piles[pile] else Refusal.NEEDS_ONE)
    piles[pile] += (card,)
    if len(piles[pile]) == HIGHEST:
        done += piles[pile]
        piles[pile] = ()
    building = tuple(piles)
    outcome = None if stocks[owner] else _victory(rules, stocks, turn)
    if source == _HAND and not hands[turn]:
        hands, draw, done, shuffles = _fill(game, hands, turn, done)
    table = (hands, stocks, discards, building, draw, done, shuffles, 0, outcome)
    return _new(Game, (rules, seed, dealer, turn) + table)  # noqa: RUF005 (unpacking is slower)


def _partner(game: Game, source: Source) -> int:
    partner = game.rules.partner(game.turn)
    if partner is None:
        raise IllegalMove(Refusal.NO_PARTNER)
    if source == _HAND:
        raise IllegalMove(Refusal.PARTNERS_HAND)
    return partner


def _victory(rules: Rules, stocks: tuple[Cards, ...], seat: int) -> Outcome | None:
    side = rules.side(seat)
    if any(stocks[member] for member in side):
        return None
    return Outcome(side, 25 + 5 * sum(map(len, stocks)))


def _discard(game: Game, move: Move) -> Game:
    _, source, place, pile, borrowed = move
    turn, discards = game.turn, game.discards
    hands = list(game.hands)
    hand = hands[turn]
    if source != _HAND or borrowed:
        raise IllegalMove(Refusal.DISCARD_FROM_HAND)
    if not 0 <= place < len(hand):
        raise IllegalMove(Refusal.NO_CARD)
    if not 0 <= pile < PILES:
        raise IllegalMove(Refusal.NO_PILE)
    hands[turn] = hand[:place] + hand[place + 1 :]
    discards = _with_discards(discards, turn, pile, (*discards[turn][pile], hand[place]))
    return _end_turn(game, tuple(hands), discards)


def _with_discards(
    discards: tuple[tuple[Cards, ...], ...], seat: int, place: int, cards: Cards
) -> tuple[tuple[Cards, ...], ...]:
    everyone, piles = list(discards), list(discards[seat])
    piles[place] = cards
    everyone[seat] = tuple(piles)
    return tuple(everyone)


def _end_turn(
    game: Game, hands: tuple[Cards, ...], discards: tuple[tuple[Cards, ...], ...]
) -> Game:
    rules, seed, dealer, turn, _, stocks, _, building, _, done, _, idle, _ = game
    if idle >= 2 * rules.players:
        return game._replace(hands=hands, discards=discards, outcome=Outcome((), 0))
    turn = (turn + 1) % rules.players
    filled, draw, done, shuffles = _fill(game, hands, turn, done)
    idle = idle + 1 if filled[turn] == hands[turn] else 0
    table = (filled, stocks, discards, building, draw, done, shuffles, idle, None)
    return _new(Game, (rules, seed, dealer, turn) + table)  # noqa: RUF005


def _fill(
    game: Game, hands: tuple[Cards, ...], seat: int, completed: Cards
) -> tuple[tuple[Cards, ...], Cards, Cards, int]:
    """Hands, draw pile, completed cards and shuffles so far, once `seat` has drawn what it can."""
    draw, shuffles = game.draw, game.shuffles
    wanted = game.rules.hand_size - len(hands[seat])
    if wanted <= 0:
        return hands, draw, completed, shuffles
    if wanted > len(draw) and completed:
        shuffles += 1
        draw, completed = _shuffled(completed, game.seed, shuffles) + draw, ()
    filled = list(hands)
    filled[seat] += draw[: -wanted - 1 : -1]
    return tuple(filled), draw[:-wanted], completed, shuffles
