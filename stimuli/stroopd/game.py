"""The Stroop'd rules engine. A game is an immutable value, and its chance comes from its seed.

As at a table, a wrong card can be played. It stands unless somebody challenges it.
"""

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from ..errors import StrooplabError
from .cards import Card, deck, is_legal
from .rules import MOST_IN_A_RACE, Action, IllegalAction, Refusal, Timed, Verb, hand_size

Cards = tuple[Card, ...]


class Play(NamedTuple):
    """A play that can still be challenged: `card` went `onto` another while it was `turn`."""

    seat: int
    card: Card
    onto: Card
    turn: int | None

    @property
    def is_right(self) -> bool:
        return is_legal(self.onto, self.card)

    @property
    def skipped(self) -> int | None:
        return None if self.turn == self.seat else self.turn


class Outcome(NamedTuple):
    winner: int | None  # None in a drawn game


class View(NamedTuple):
    """What the player at `seat` can see. Their `hand` is empty while it lies face down."""

    seat: int
    dealer: int
    hand: Cards
    hand_sizes: tuple[int, ...]
    draw_size: int
    top: Card | None
    showing: int
    open_play: Play | None
    turn: int | None
    skipper: int | None
    may_play: bool
    outcome: Outcome | None


class Game(NamedTuple):
    """The whole table, hidden cards included. In every pile the top card is the last.

    Seats count from 0, clockwise, so each is on the left of the one before. `turn` is None in a
    race, and at a larger table until somebody has opened the game.
    """

    seed: int
    dealer: int
    hands: tuple[Cards, ...]
    draw: Cards
    discards: Cards = ()
    showing: int = 0  # how often the top card has changed, which is how an action names it
    turn: int | None = None
    open_play: Play | None = None
    shuffles: int = 0
    outcome: Outcome | None = None

    @property
    def players(self) -> int:
        return len(self.hands)

    @property
    def top(self) -> Card | None:
        return self.discards[-1] if self.discards else None

    @property
    def winners(self) -> tuple[int, ...]:
        """The winning seat; none in a game that is drawn or goes on."""
        return () if self.outcome is None or self.outcome.winner is None else (self.outcome.winner,)

    @property
    def skipper(self) -> int | None:
        return None if self.turn is None else self.left_of(self.turn)

    @property
    def claimant(self) -> int | None:
        """The player whose last card is down."""
        return next((seat for seat, hand in enumerate(self.hands) if not hand), None)

    @property
    def needs_flip(self) -> bool:
        """Whether it is for the dealer to turn up a card."""
        if self.outcome or self.turn is not None or self.claimant is not None:
            return False
        return self.top is None or not self.holders(self.top)

    def left_of(self, seat: int) -> int:
        return (seat + 1) % self.players

    def holders(self, top: Card) -> list[int]:
        """The seats that hold a right card for `top`."""
        return [n for n, hand in enumerate(self.hands) if any(is_legal(top, c) for c in hand)]

    def may_play(self, seat: int) -> bool:
        """Whether a card from `seat`, right or wrong, would land now."""
        if self.outcome or self.top is None or self.claimant is not None:
            return False
        return self.turn is None or seat in (self.turn, self.skipper)

    def view(self, seat: int) -> View:
        return View(
            seat,
            self.dealer,
            self.hands[seat] if self.discards else (),
            tuple(map(len, self.hands)),
            len(self.draw),
            self.top,
            self.showing,
            self.open_play,
            self.turn,
            self.skipper,
            self.may_play(seat),
            self.outcome,
        )

    def apply(self, action: Action) -> "Game":
        """The game after `action`, or `IllegalAction` with the reason."""
        _require(self.outcome is None, Refusal.GAME_OVER)
        _require(0 <= action.seat < self.players, Refusal.NO_SEAT)
        _require(action.answers in (None, self.showing), Refusal.COVERED)
        game = _RULES[action.verb](self, action)
        # A play never draws the game by itself, since it may yet be challenged.
        is_drawn = action.verb != Verb.PLAY and _is_dead(game)
        return game._replace(outcome=Outcome(None)) if is_drawn else game

    def replay(self, actions: Iterable[Action]) -> "Game":
        game = self
        for action in actions:
            game = game.apply(action)
        return game

    def race(self, attempts: Iterable[Timed]) -> tuple["Game", list[tuple[Action, Refusal]]]:
        """The game after attempts made at about the same time, and the refused ones."""
        game, refused = self, []
        for _, action in sorted(attempts, key=lambda attempt: attempt.time_ms):
            if action.answers is None:
                action = action._replace(answers=self.showing)
            try:
                game = game.apply(action)
            except IllegalAction as illegal:
                refused.append((action, illegal.reason))
        return game, refused

    def next_game(self) -> "Game":
        """The winner deals the same cards again. After a drawn game, the dealer stays."""
        if self.outcome is None:
            raise ValueError("This game is not over.")
        dealer = self.dealer if self.outcome.winner is None else self.outcome.winner
        seed = int(Random(f"{self.seed}/next").random() * 2**32)
        order = {card: place for place, card in enumerate(deck())}
        cards = sorted(sum(self.hands, self.draw + self.discards), key=lambda c: order.get(c, -1))
        return deal(self.players, seed, dealer, cards)


def deal(
    players: int, seed: int, dealer: int | None = None, cards: Sequence[Card] | None = None
) -> Game:
    """A new game, with hands face down and no card turned up. `cards` is a custom deck.

    >>> game = deal(players=2, seed=1, dealer=0).apply(Action(Verb.FLIP, seat=0))
    >>> game.view(1).hand_sizes
    (14, 14)
    """
    size = hand_size(players)
    pile = _shuffled(deck() if cards is None else cards, seed, 0)
    if len(pile) <= players * size:
        raise StrooplabError(
            f"{players} hands of {size} and a first discard need {players * size + 1} cards, and "
            f"this deck has {len(pile)}. Use a larger deck or fewer players."
        )
    if dealer is None:
        dealer = int(Random(f"{seed}/dealer").random() * players)
    _require(0 <= dealer < players, Refusal.NO_SEAT)
    hands = tuple(pile[seat * size : (seat + 1) * size] for seat in range(players))
    return Game(seed, dealer, hands, pile[players * size :])


def _require(condition: object, otherwise: Refusal) -> None:
    if not condition:
        raise IllegalAction(otherwise)


def _shuffled(cards: Sequence[Card], seed: int, count: int) -> Cards:
    # Only `random()` is promised to stay the same across Pythons, and stored games must replay.
    chance = Random(f"{seed}/{count}").random
    return tuple(sorted(cards, key=lambda _: chance()))


def _with_hand(game: Game, seat: int, hand: Cards) -> Game:
    return game._replace(hands=(*game.hands[:seat], hand, *game.hands[seat + 1 :]))


def _refilled(game: Game) -> Game:
    """With an empty draw pile replaced by the discards, shuffled, all but the top one."""
    if game.draw or len(game.discards) < 2:
        return game
    # A challenge needs the card under the top one too, so that goes only if there is no other.
    keep = 2 if game.open_play and len(game.discards) > 2 else 1
    return game._replace(
        draw=_shuffled(game.discards[:-keep], game.seed, game.shuffles + 1),
        discards=game.discards[-keep:],
        open_play=game.open_play if keep == 2 else None,
        shuffles=game.shuffles + 1,
    )


def _draw_one(game: Game, seat: int) -> Game:
    game = _refilled(game)
    return _with_hand(game, seat, game.hands[seat] + game.draw[-1:])._replace(draw=game.draw[:-1])


def _touch(game: Game, action: Action) -> Game:
    _require(game.top is None, Refusal.STARTED)
    return _draw_one(game, action.seat) if len(game.draw) > 1 else game  # one is left to turn up


def _flip(game: Game, action: Action) -> Game:
    _require(action.seat == game.dealer, Refusal.NOT_DEALER)
    _require(game.claimant is None, Refusal.LAST_CARD)
    _require(game.needs_flip, Refusal.SOMEONE_CAN_PLAY)
    game = _refilled(game._replace(open_play=None))
    return game._replace(
        draw=game.draw[:-1], discards=game.discards + game.draw[-1:], showing=game.showing + 1
    )


def _play(game: Game, action: Action) -> Game:
    seat, card = action.seat, action.card
    _require(game.top, Refusal.NOT_STARTED)
    _require(game.claimant is None, Refusal.LAST_CARD)
    _require(game.may_play(seat), Refusal.OUT_OF_TURN)
    hand = list(game.hands[seat])
    if card is None or card not in hand:
        raise IllegalAction(Refusal.NO_CARD)
    hand.remove(card)
    return _with_hand(game, seat, tuple(hand))._replace(
        discards=(*game.discards, card),
        showing=game.showing + 1,
        turn=game.left_of(seat) if game.players > MOST_IN_A_RACE else None,
        open_play=Play(seat, card, game.discards[-1], game.turn),
    )


def _draw(game: Game, action: Action) -> Game:
    _require(game.claimant is None, Refusal.LAST_CARD)
    _require(action.seat == game.turn, Refusal.NO_DRAWING)
    return _draw_one(game, action.seat)._replace(turn=game.left_of(action.seat))


def _challenge(game: Game, action: Action) -> Game:
    play = game.open_play
    if play is None:
        raise IllegalAction(Refusal.NO_PLAY)
    _require(play.seat != action.seat, Refusal.OWN_PLAY)
    game = game._replace(open_play=None)
    if play.is_right:
        outcome = None if game.claimant is None else Outcome(game.claimant)
        return _draw_one(game, action.seat)._replace(outcome=outcome)
    game = _with_hand(game, play.seat, (*game.hands[play.seat], play.card))
    game = game._replace(discards=game.discards[:-1], showing=game.showing + 1, turn=play.turn)
    return _draw_one(game, play.seat)


def _claim(game: Game, action: Action) -> Game:
    _require(action.seat == game.claimant, Refusal.CARDS_LEFT)
    return game._replace(open_play=None, outcome=Outcome(action.seat))


def _is_dead(game: Game) -> bool:
    """Whether nobody can play, and no drawing or turning up can change that."""
    if game.top is None or game.claimant is not None or game.holders(game.top):
        return False
    spare = game.draw + game.discards[:-1]
    return not spare if game.turn is not None else not any(map(game.holders, spare))


_RULES = {
    Verb.TOUCH: _touch,
    Verb.FLIP: _flip,
    Verb.PLAY: _play,
    Verb.DRAW: _draw,
    Verb.CHALLENGE: _challenge,
    Verb.CLAIM: _claim,
}
