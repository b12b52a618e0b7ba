"""One test for each printed rule, then one for each of our rulings."""

from collections import Counter

import pytest

from strooplab.stimuli.errors import StrooplabError
from strooplab.stimuli.skipbo import (
    PASS,
    WILD,
    Game,
    IllegalMove,
    Match,
    Move,
    Refusal,
    Rules,
    Source,
    deal,
    discard,
    play,
)
from strooplab.stimuli.skipbo.game import Outcome, draw_for_dealer
from strooplab.stimuli.skipbo.rules import Action

HAND, DISCARD, STOCK = Source.HAND, Source.DISCARD, Source.STOCK
EMPTY = ((), (), (), ())
PAIRS = Rules(players=4, partners=True)


def table(hand=(9, 9), stock=(9, 9), piles=EMPTY, build=(0, 0, 0, 0), rules=None, **fields):
    """Seat 0 to play. The others hold nothing of use."""
    rules = rules or Rules()
    others = rules.players - 1
    return Game(
        rules,
        seed=0,
        dealer=others,
        turn=0,
        hands=(hand, *[(8,)] * others),
        stocks=(stock, *[(7, 7, 7)] * others),
        discards=(piles, *[EMPTY] * others),
        building=tuple(tuple(range(1, top + 1)) for top in build),
        draw=(6,) * 40,
    )._replace(**fields)


def refusal(game, move, seat=None):
    with pytest.raises(IllegalMove) as caught:
        game.apply(move, seat)
    assert str(caught.value) == caught.value.reason.value
    return caught.value.reason


def test_the_deck_has_twelve_of_each_number_and_18_wilds_for_2_to_6_players():
    assert Counter(Rules().deck) == dict.fromkeys(range(1, 13), 12) | {WILD: 18}
    assert [len(deal(Rules(n), 1).hands) for n in range(2, 7)] == [2, 3, 4, 5, 6]
    for players in (1, 7):
        with pytest.raises(StrooplabError, match="2 to 6 players"):
            Rules(players)


def test_the_dealer_is_drawn_for_and_the_player_on_their_left_starts():
    games = [deal(Rules(4), seed) for seed in range(400)]
    assert all(game.turn == (game.dealer + 1) % 4 for game in games)
    dealt = Counter(game.dealer for game in games)
    assert all(70 < dealt[seat] < 130 for seat in range(4))


@pytest.mark.parametrize(("players", "size"), [(2, 30), (3, 30), (4, 30), (5, 20), (6, 20)])
def test_stocks_have_30_20_or_10_cards_and_show_only_the_top(players, size):
    game = deal(Rules(players), 3)
    assert game.view().stock_sizes == (size,) * players
    assert game.view().stock_tops == tuple(stock[-1] for stock in game.stocks)
    assert deal(Rules(players, short=True), 3).view().stock_sizes == (10,) * players


def test_whoever_first_plays_out_their_stock_wins():
    game = table(stock=(2, 1)).apply(play(STOCK, 0, 0))
    assert game.outcome is None
    game = game.apply(play(STOCK, 0, 0))
    assert game.outcome.winners == (0,)
    assert game.legal_moves() == []
    assert refusal(game, discard(0, 0)) is Refusal.GAME_OVER


def test_four_building_piles_start_at_one_and_climb_by_one_and_a_wild_is_any_number():
    for top in range(12):
        for card in range(13):
            game = table(hand=(card, 9), build=(3, 3, 3, top))
            if card in (WILD, top + 1):
                assert game.apply(play(HAND, 0, 3)).view().build == (3, 3, 3, (top + 1) % 12)
            else:
                expected = Refusal.NOT_NEXT if top else Refusal.NEEDS_ONE
                assert refusal(game, play(HAND, 0, 3)) is expected
    assert refusal(table(hand=(1,)), play(HAND, 0, 4)) is Refusal.NO_PILE


def test_building_piles_are_shared():
    game = table(hands=((1, 9), (2,))).replay([play(HAND, 0, 2), discard(0, 0), play(HAND, 0, 2)])
    assert game.building[2] == (1, 2)


def test_a_pile_that_reaches_12_is_set_aside_and_its_place_is_free():
    game = table(hand=(12, 1, 9), build=(11, 5, 5, 5)).apply(play(HAND, 0, 0))
    assert (game.building[0], game.completed) == ((), tuple(range(1, 13)))
    assert game.apply(play(HAND, 0, 0)).building[0] == (1,)


def test_four_discard_piles_take_any_order_and_height_and_give_only_their_top():
    tall = (5, 12, 1, 3) * 5
    game = table(hand=(7,), piles=(tall, (1, 4), (4, 1), ()))
    assert game.apply(discard(0, 0)).discards[0][0] == (*tall, 7)
    assert refusal(game, discard(0, 4)) is Refusal.NO_PILE
    assert refusal(game, play(DISCARD, 1, 0)) is Refusal.NEEDS_ONE
    assert refusal(game, play(DISCARD, 3, 0)) is Refusal.NO_CARD
    assert game.apply(play(DISCARD, 2, 0)).discards[0][2] == (4,)


def test_a_turn_begins_by_filling_the_hand_to_five():
    game = table(hands=((9,), (8, 8)), draw=(1, 2, 3, 4, 5)).apply(discard(0, 0))
    assert (game.hands[1], game.draw) == ((8, 8, 5, 4, 3), (1, 2))
    first = deal(Rules(3), 0, dealer=0)
    assert first.view().hand_sizes == (0, 5, 0)


def test_any_number_of_cards_is_played_from_hand_stock_and_discards_with_no_duty_to_the_stock():
    game = table(hand=(1, 4, 9), stock=(9, 3, 1), piles=((2,), (), (), ()))
    assert game.apply(discard(2, 0)).turn == 1
    line = [(HAND, 0, 0), (DISCARD, 0, 0), (STOCK, 0, 1), (STOCK, 0, 0), (HAND, 0, 0)]
    game = game.replay(play(*move) for move in line)
    assert (game.turn, game.view().build) == (0, (4, 1, 0, 0))


def test_playing_out_the_hand_draws_five_more_and_the_turn_goes_on():
    game = table(hand=(1, 2)).apply(play(HAND, 0, 0))
    assert game.hands[0] == (2,)
    game = game.apply(play(HAND, 0, 0))
    assert (game.turn, game.hands[0]) == (0, (6,) * 5)


def test_the_turn_ends_by_discarding_one_hand_card_onto_ones_own_pile():
    game = table(hand=(3, 4), rules=Rules(3))
    assert refusal(game, PASS) is Refusal.MUST_DISCARD
    game = game.apply(discard(1, 2))
    assert (game.turn, game.hands[0]) == (1, (3,))
    assert game.discards == (((), (), (4,), ()), EMPTY, EMPTY)


def test_an_empty_draw_pile_is_replaced_by_the_completed_piles_shuffled():
    completed = tuple(range(1, 13)) * 2
    game = table(draw=(WILD,), completed=completed, build=(4, 0, 0, 0)).apply(discard(0, 0))
    assert game.hands[1][:2] == (8, WILD)
    shuffled = game.draw + game.hands[1][:1:-1]
    assert sorted(shuffled) == sorted(completed)
    assert shuffled not in (completed, completed[::-1])
    assert (game.completed, game.view().build) == ((), (4, 0, 0, 0))


def test_the_winner_scores_25_and_5_a_card_and_the_first_to_500_wins():
    won = table(rules=Rules(3), stocks=((1,), (7,) * 20, (7,) * 25)).apply(play(STOCK, 0, 0))
    assert won.outcome.points == 250
    match = Match(Rules(3), 0).after(won).after(won._replace(outcome=Outcome((1,), 495)))
    assert (match.scores, match.winners) == ((250, 495, 0), ())
    assert match.after(won).winners == (0,)


def test_partners_play_each_others_stock_and_discards_and_win_when_both_stocks_are_empty():
    game = table(
        rules=PAIRS,
        stocks=((1,), (7,), (3,), (7,)),
        discards=(EMPTY, EMPTY, ((2,), (), (), ()), EMPTY),
    ).apply(play(STOCK, 0, 0))
    assert game.outcome is None
    assert game.replay([discard(0, 0)] * 4).turn == 0
    assert refusal(game, play(STOCK, 0, 0)) is Refusal.NO_CARD
    assert refusal(game, play(HAND, 0, 0, partner=True)) is Refusal.PARTNERS_HAND
    game = game.replay([play(DISCARD, 0, 0, partner=True), play(STOCK, 0, 0, partner=True)])
    assert game.outcome.winners == (0, 2)
    assert refusal(table(), play(STOCK, 0, 0, partner=True)) is Refusal.NO_PARTNER


def test_the_deck_the_table_limit_and_the_short_game_are_settings():
    game = deal(Rules(8, short=True, copies=6, wilds=30, max_players=8, short_stock=4), 0)
    assert game.view().stock_sizes == (4,) * 8
    assert len(game.draw) == 6 * 12 + 30 - 8 * 4 - 5
    with pytest.raises(StrooplabError, match="needs 70 cards and the deck has 42"):
        Rules(copies=2)


def test_the_highest_card_deals_and_a_wild_or_a_tie_draws_again():
    assert draw_for_dealer(3, iter([4, 9, 2]).__next__) == 1
    assert draw_for_dealer(3, iter([WILD, 12, 9, 2]).__next__) == 0
    assert draw_for_dealer(3, iter([9, 3, 9, 1, 2]).__next__) == 2


def test_partners_sit_alternately_and_score_as_one_on_both_opposing_stocks():
    assert [PAIRS.partner(seat) for seat in range(4)] == [2, 3, 0, 1]
    assert [Rules(6, partners=True).side(seat) for seat in range(3)] == [(0, 3), (1, 4), (2, 5)]
    won = table(rules=PAIRS, stocks=((1,), (7,) * 3, (), (7,) * 4)).apply(play(STOCK, 0, 0))
    assert Match(PAIRS, 0).after(won).scores == (60, 0, 60, 0)
    with pytest.raises(StrooplabError, match="pairs"):
        Rules(5, partners=True)


def test_discarding_the_last_hand_card_ends_the_turn_without_a_redraw():
    game = table(hand=(9,)).apply(discard(0, 0))
    assert (game.turn, game.hands[0]) == (1, ())


def test_a_wild_may_be_discarded_but_no_discard_moved_and_no_stock_card_discarded():
    game = table(hand=(WILD, 3), piles=((5,), (), (), ()))
    assert game.apply(discard(0, 1)).discards[0][1] == (WILD,)
    for source in (DISCARD, STOCK):
        assert refusal(game, Move(Action.DISCARD, source, 0, 1)) is Refusal.DISCARD_FROM_HAND


def test_everyone_sees_every_card_of_every_discard_pile():
    piles = ((5, 2, 11), (), (WILD, 3), ())
    assert table(piles=piles).view(1).discards[0] == piles


def test_with_little_to_draw_one_draws_what_there_is_and_with_no_hand_passes():
    game = table(hands=((9,), ()), draw=(4, 4)).apply(discard(0, 0))
    assert game.hands[1] == (4, 4)
    game = game.apply(discard(0, 0))
    assert game.legal_moves() == [PASS]
    assert game.apply(PASS).turn == 1


def test_the_game_is_drawn_after_two_full_rounds_with_no_draw_and_no_play():
    game = table(rules=Rules(3), hands=((9,), (), ()), stock=(9, 1), draw=()).apply(discard(0, 0))
    assert game.replay([PASS] * 5).outcome is None
    assert game.replay([PASS] * 6).outcome == Outcome((), 0)
    played = game.replay([*[PASS] * 5, play(STOCK, 0, 0), PASS])
    assert played.replay([PASS] * 5).outcome is None
    assert played.replay([PASS] * 6).outcome == Outcome((), 0)


def test_what_a_table_would_punish_is_refused():
    game = table(rules=PAIRS, hand=(1, 9))
    for seat in (1, 2, 3):
        assert refusal(game, play(HAND, 0, 0), seat) is Refusal.OUT_OF_TURN
        assert game.view(seat).legal_moves() == []
    assert refusal(game, Move("draw")) is Refusal.UNKNOWN_MOVE


def test_the_deal_of_a_match_passes_to_the_left_with_new_cards():
    match = Match(Rules(3), 5)
    first = match.next_game()
    second = match.after(first._replace(outcome=Outcome((), 0))).next_game()
    assert second.dealer == (first.dealer + 1) % 3
    assert second.stocks != first.stocks
    with pytest.raises(ValueError, match="finished"):
        match.after(first)
