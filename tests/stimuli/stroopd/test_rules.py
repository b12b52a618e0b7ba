"""One test for each numbered rule of Stroop'd, then one for each of our rulings."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strooplab.stimuli.errors import StrooplabError
from strooplab.stimuli.stroopd.cards import Card, Colour, Kind, deck
from strooplab.stimuli.stroopd.game import Game, Outcome, deal
from strooplab.stimuli.stroopd.rules import Action, IllegalAction, Refusal, Timed, Verb
from support.paths import ROOT

RED, GREEN, BLUE, YELLOW = Colour
ASKS_RED = Card(Kind.SPLATTER, word=GREEN, ink=RED, background=BLUE)


def card(background, asks=RED):
    return Card(Kind.SPEECH, word=asks, ink=BLUE, background=background)


RIGHT, WRONG, SPARE = card(RED), card(GREEN), card(YELLOW)


def table(players=2, top=ASKS_RED, hand=(RIGHT, WRONG), **changes):
    return Game(1, 0, (hand,) * players, (SPARE,) * 5, (top,), 1)._replace(**changes)


def play(seat, played=RIGHT, answers=None):
    return Action(Verb.PLAY, seat, played, answers)


def challenge(seat):
    return Action(Verb.CHALLENGE, seat)


def draw(seat):
    return Action(Verb.DRAW, seat)


def flip(seat=0):
    return Action(Verb.FLIP, seat)


def refusal(game, action):
    with pytest.raises(IllegalAction) as illegal:
        game.apply(action)
    return illegal.value.reason


def sizes(game):
    return [len(hand) for hand in game.hands]


def survives_a_challenge(top, played):
    return table(top=top, hand=(played, SPARE)).replay([play(0, played), challenge(1)]).top != top


def test_rule_1_first_to_play_out_their_hand_wins_and_deals_the_next_game():
    game = deal(3, seed=4, dealer=0).apply(flip())
    assert refusal(game, Action(Verb.CLAIM, 2)) is Refusal.CARDS_LEFT
    game = game.replay([*(play(2, held) for held in game.hands[2]), Action(Verb.CLAIM, 2)])
    assert game.outcome == Outcome(2)
    assert refusal(game, play(0, game.hands[0][0])) is Refusal.GAME_OVER
    following = game.next_game()
    assert following == deal(3, following.seed, dealer=2)
    assert following.hands != deal(3, seed=4).hands


def test_rule_2_hands_are_14_for_up_to_4_players_7_for_up_to_7_and_5_for_up_to_10():
    for players, size in enumerate([14, 14, 14, 7, 7, 7, 5, 5, 5], start=2):
        assert sizes(deal(players, seed=1)) == [size] * players
    for players in (1, 11):
        with pytest.raises(StrooplabError, match="2 to 10 players"):
            deal(players, seed=1)


def test_rule_3_hands_stay_face_down_until_the_first_discard_and_touching_costs_a_card():
    game = deal(2, seed=1, dealer=0)
    assert game.view(1).hand == ()
    assert refusal(game, play(1, game.hands[1][0])) is Refusal.NOT_STARTED
    game = game.replay([Action(Verb.TOUCH, 1), flip()])
    assert sizes(game) == [14, 15]
    assert game.view(1).hand == game.hands[1]
    assert refusal(game, Action(Verb.TOUCH, 1)) is Refusal.STARTED


def test_rule_4_a_splatter_asks_for_its_ink_whatever_its_word():
    top = Card(Kind.SPLATTER, word=GREEN, ink=RED, background=BLUE)
    assert [c for c in Colour if survives_a_challenge(top, card(c))] == [RED]


def test_rule_5_a_speech_bubble_asks_for_its_word_whatever_its_ink():
    top = Card(Kind.SPEECH, word=GREEN, ink=RED, background=BLUE)
    assert [c for c in Colour if survives_a_challenge(top, card(c))] == [GREEN]


def test_rule_6_only_the_background_of_the_played_card_counts():
    standing = [c for c in deck() if survives_a_challenge(ASKS_RED, c)]
    assert standing == [c for c in deck() if c.background == RED]
    assert {c.kind for c in standing} == set(Kind)


def test_rule_7_a_wrong_play_challenged_goes_back_with_a_card_and_the_turn_is_taken_again():
    game = table(5, turn=1).replay([play(1, WRONG), challenge(4)])
    assert Counter(game.hands[1]) == Counter([RIGHT, WRONG, SPARE])
    assert (game.top, game.turn, sizes(game)) == (ASKS_RED, 1, [2, 3, 2, 2, 2])


def test_rule_7_a_right_play_challenged_stands_and_the_challenger_draws():
    game = table(5, turn=1).replay([play(1), challenge(4)])
    assert (game.top, game.turn, sizes(game)) == (RIGHT, 2, [2, 1, 2, 2, 3])
    assert refusal(game, challenge(3)) is Refusal.NO_PLAY


def test_rule_8_up_to_four_players_race_without_turns_one_card_at_a_time():
    game = table(4, hand=(RIGHT,) * 4).replay([play(3), play(3), play(1), play(0)])
    assert (sizes(game), game.turn) == ([3, 3, 4, 2], None)
    assert refusal(game, draw(2)) is Refusal.NO_DRAWING
    both = [Timed(5, play(2)), Timed(5, play(2))]
    assert sizes(game.race(both)[0]) == [3, 3, 3, 2]


def test_rule_9_the_dealer_turns_up_a_card_when_nobody_can_play():
    assert refusal(table(), flip()) is Refusal.SOMEONE_CAN_PLAY
    stuck = table(hand=(WRONG,), draw=(SPARE, card(BLUE, asks=GREEN)))
    assert refusal(stuck, flip(1)) is Refusal.NOT_DEALER
    assert stuck.apply(flip()).discards == (ASKS_RED, card(BLUE, asks=GREEN))


def test_rule_10_the_first_correct_card_opens_and_turns_go_clockwise_from_there():
    game = table(5).replay([play(1, WRONG), challenge(0)])
    assert game.turn is None
    game = game.apply(play(3))
    assert game.turn == 4
    assert game.apply(play(4)).turn == 0


def test_rule_11_the_active_player_plays_one_card_or_draws_one_by_need_or_choice():
    game = table(5, turn=2)
    assert refusal(game.apply(play(2)), play(2, WRONG)) is Refusal.OUT_OF_TURN
    assert refusal(game, draw(3)) is Refusal.NO_DRAWING
    by_choice = game.apply(draw(2))
    assert (sizes(by_choice), by_choice.turn) == ([2, 2, 3, 2, 2], 3)
    assert refusal(table(5, turn=2, hand=(WRONG,)), flip()) is Refusal.SOMEONE_CAN_PLAY


def test_rule_12_only_the_player_on_the_left_may_skip_the_active_one():
    game = table(6, turn=4)
    assert {refusal(game, play(seat)) for seat in (0, 1, 2, 3)} == {Refusal.OUT_OF_TURN}
    skipped = game.apply(play(5))
    assert (sizes(skipped), skipped.turn) == ([2, 2, 2, 2, 2, 1], 0)
    assert skipped.open_play.skipped == 4


def test_rule_13_everyone_sees_whose_turn_it_is():
    game = table(7, turn=6)
    assert {(game.view(seat).turn, game.view(seat).skipper) for seat in range(7)} == {(6, 0)}


def test_a_deal_that_a_custom_deck_cannot_cover_is_refused():
    assert len(deal(2, 1, cards=deck()[:29]).draw) == 1
    with pytest.raises(StrooplabError, match="need 29 cards, and this deck has 28"):
        deal(2, 1, cards=deck()[:28])


def test_an_empty_draw_pile_is_replaced_by_all_discards_but_the_top_one():
    below = deck()[:20]
    game = table(5, turn=0, draw=(), discards=(*below, ASKS_RED)).apply(draw(0))
    assert game.discards == (ASKS_RED,)
    reshuffled = (*game.draw, game.hands[0][-1])
    assert set(reshuffled) == set(below)
    assert reshuffled != below


def test_a_reshuffle_keeps_the_card_that_an_open_challenge_needs():
    game = table(5, turn=0, draw=(), discards=(*deck()[:5], ASKS_RED))
    game = game.replay([play(0, WRONG), draw(1), challenge(3)])
    assert (game.discards, game.turn) == ((ASKS_RED,), 0)


def test_the_game_is_drawn_when_nobody_can_play_or_draw():
    game = table(5, turn=0, hand=(WRONG,), draw=(SPARE,)).apply(draw(0))
    assert game.outcome == Outcome(None)


def test_a_race_is_drawn_when_no_card_that_could_be_turned_up_can_be_answered():
    assert table(hand=(WRONG,)).apply(flip()).outcome == Outcome(None)


def test_of_two_plays_at_once_the_earlier_wins_and_the_other_goes_back_without_penalty():
    game, refused = table(3).race([Timed(500.2, play(0)), Timed(500.1, play(2))])
    assert sizes(game) == [2, 2, 1]
    assert refused == [(play(0, answers=1), Refusal.COVERED)]


def test_another_card_is_turned_up_when_nobody_can_play_on_the_first():
    game = table(8, hand=(WRONG,), discards=(), draw=(card(BLUE, asks=GREEN), ASKS_RED))
    game = game.replay([flip(), flip()])
    assert (game.top, game.needs_flip) == (card(BLUE, asks=GREEN), False)


def test_a_challenge_is_open_until_the_next_card_lands_and_then_a_wrong_play_stands():
    game = table(5, turn=0).replay([play(0, WRONG), draw(1)])
    assert refusal(game, challenge(0)) is Refusal.OWN_PLAY
    assert game.apply(challenge(3)).top == ASKS_RED
    late = game.replay([play(2), challenge(3)])
    assert late.discards == (ASKS_RED, WRONG, RIGHT)


def test_the_winning_card_can_be_challenged():
    wrong = table(hand=(WRONG,)).apply(play(0, WRONG))
    assert refusal(wrong, play(1, WRONG)) is Refusal.LAST_CARD
    assert sizes(wrong.apply(challenge(1))) == [2, 1]
    assert wrong.apply(Action(Verb.CLAIM, 0)).outcome == Outcome(0)
    assert table(hand=(RIGHT,)).replay([play(0), challenge(1)]).outcome == Outcome(0)


def test_after_a_wrong_skip_is_challenged_the_active_player_goes_on():
    game = table(5, turn=1).replay([play(2, WRONG), challenge(1)])
    assert (game.turn, sizes(game)) == (1, [2, 2, 3, 2, 2])


def test_false_starts_leave_a_card_to_turn_up():
    game = deal(4, 1, dealer=0).replay([Action(Verb.TOUCH, 1)] * 60).apply(flip())
    assert game.top is not None


@given(st.integers(2, 10), st.integers(0, 10**6), st.booleans())
def test_any_table_of_careless_players_keeps_every_card_ends_and_replays(players, seed, small):
    chance = Random(seed)
    cards = chance.sample(deck(), sum(sizes(deal(players, 0))) + 2) if small else deck()
    start = game = deal(players, seed, cards=cards)
    accepted = []
    for _ in range(50_000):
        seat = chance.randrange(players)
        verb = chance.choices(list(Verb), [1, 4, 12, 2, 1, 2])[0]
        action = Action(verb, seat, chance.choice(game.hands[seat] or cards))
        try:
            game = game.apply(action)
        except IllegalAction:
            continue
        accepted.append(action)
        everywhere = sum(game.hands, game.draw + game.discards)
        assert len(everywhere) == len(cards)
        assert set(everywhere) == set(cards)
        if game.outcome:
            break
    assert game.outcome
    assert start.replay(accepted) == game


def test_the_example_in_the_docs_runs():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    names = {}
    exec(page.split("## The Stroop'd engine")[1].split("```python")[1].split("```")[0], names)
    assert names["game"].open_play is None
