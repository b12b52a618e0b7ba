"""What must hold at every moment of any game."""

from copy import deepcopy
from itertools import chain, product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from strooplab.stimuli.language import load_language
from strooplab.stimuli.skipbo import IllegalMove, Move, Refusal, Rules, Source, deal
from strooplab.stimuli.skipbo.rules import Action

TABLES = [Rules(n, short) for n in range(2, 7) for short in (False, True)]
TABLES += [Rules(n, short, partners=True) for n in (4, 6) for short in (False, True)]
DECK = sorted([*range(1, 13)] * 12 + [0] * 18)

any_game = given(st.sampled_from(TABLES), st.integers(0, 2**32), st.sampled_from([0, 0.6, 1]))


def playout(rules, seed, eagerness):
    """Every state of a random game, and its moves. `eagerness` is the wish to play a card."""
    rng, games, moves = Random(seed), [deal(rules, seed)], []
    while games[-1].outcome is None:
        assert len(moves) < 20_000, "the game does not end"
        plays = games[-1].view().legal_plays() if rng.random() < eagerness else []
        moves.append(rng.choice(plays or games[-1].legal_moves()))
        games.append(games[-1].apply(moves[-1]))
    return games, moves


@pytest.mark.slow
@any_game
def test_all_162_cards_are_always_accounted_for_and_every_game_ends(rules, seed, eagerness):
    games, _ = playout(rules, seed, eagerness)
    for game in games:
        piles = (*game.hands, *game.stocks, *chain(*game.discards), *game.building)
        assert sorted(chain(*piles, game.draw, game.completed)) == DECK
        assert all(card in (0, n) for pile in game.building for n, card in enumerate(pile, 1))
        assert max(map(len, game.hands)) <= 5
    end = games[-1]
    assert not any(end.stocks[seat] for seat in end.outcome.winners)
    assert end.outcome.winners or not (end.draw or end.completed)


@any_game
def test_a_seed_and_a_list_of_moves_replay_the_game(rules, seed, eagerness):
    games, moves = playout(rules, seed, eagerness)
    assert deal(rules, seed).replay(moves) == games[-1]


def test_a_stored_seed_still_deals_the_same_cards():
    game = deal(Rules(), 2026)
    assert (game.dealer, game.view().hand, game.view().stock_tops) == (0, (9, 5, 0, 0, 5), (3, 1))


@pytest.mark.slow
@settings(max_examples=15)
@any_game
def test_just_the_listed_moves_are_accepted_and_a_refusal_changes_nothing(rules, seed, eagerness):
    games, _ = playout(rules, seed, eagerness)
    attempts = product((Action.PLAY, Action.DISCARD), Source, range(-1, 6), range(-1, 5), (0, 1))
    attempts = [Move(*attempt) for attempt in attempts] + [Move(Action.PASS)]
    for game in games[::40]:
        before, legal = deepcopy(game), set(game.legal_moves())
        for move in attempts:
            if move in legal:
                assert game.apply(move) != game
            else:
                with pytest.raises(IllegalMove):
                    game.apply(move)
        assert game == before


@settings(max_examples=20)
@any_game
def test_a_view_is_the_same_whatever_the_hidden_cards_and_the_seed(rules, seed, eagerness):
    games, _ = playout(rules, seed, eagerness)

    def hidden(cards):
        return (None,) * len(cards)

    for game, seat in product(games[::10], range(rules.players)):
        masked = game._replace(
            seed=None,
            hands=tuple(hand if n == seat else hidden(hand) for n, hand in enumerate(game.hands)),
            stocks=tuple(hidden(stock[:-1]) + stock[-1:] for stock in game.stocks),
            draw=hidden(game.draw),
            completed=hidden(game.completed),
        )
        assert masked.view(seat) == game.view(seat)


def test_every_refusal_can_be_told_to_a_participant():
    for reason in Refusal:
        assert load_language().text(f"skipbo_refusal.{reason.name.lower()}")
