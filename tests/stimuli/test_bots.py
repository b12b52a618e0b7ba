from collections import Counter
from random import Random
from statistics import mean, median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strooplab.stimuli.skipbo import game as skipbo
from strooplab.stimuli.skipbo.bots import BOTS, greedy, naive, planner, play_out
from strooplab.stimuli.skipbo.position import Position
from strooplab.stimuli.skipbo.rules import WILD, Rules, Source
from strooplab.stimuli.stroopd.bots import LEVELS, Bot
from strooplab.stimuli.stroopd.cards import Card, Colour, Kind, deck
from strooplab.stimuli.stroopd.game import Game, deal
from strooplab.stimuli.stroopd.live_game import LiveGame
from strooplab.stimuli.stroopd.rules import Verb

RED, GREEN, BLUE, YELLOW = Colour
ONE_OF_EACH = tuple(Card(Kind.SPEECH, RED, RED, colour) for colour in Colour)


@given(st.integers(2, 10), st.integers(0, 10**6), st.sampled_from(list(LEVELS.values())))
def test_stroopd_bots_end_every_game_with_every_card_and_it_replays(players, seed, level):
    table = LiveGame(deal(players, seed), [level] * players)
    times, actions = zip(*table.play_out(), strict=True)
    end = table.game
    assert end.outcome
    assert Counter(sum(end.hands, end.draw + end.discards)) == Counter(deck())
    assert list(times) == sorted(times)
    assert deal(players, seed).replay(actions) == end


def test_a_stroopd_view_is_the_same_whatever_is_hidden():
    game = next(t.game for t in [LiveGame(deal(3, 1), [LEVELS["hard"]] * 3)] for _ in t.play_out())
    mine, second, third = game.hands
    swapped = game._replace(hands=(mine, third, second), draw=game.draw[::-1], seed=99)
    assert swapped.view(0) == game.view(0)


def answers(level, word, count=3000):
    view = Game(1, 0, (ONE_OF_EACH,) * 2, (), (Card(Kind.SPLATTER, word, RED, BLUE),), 1).view(0)
    chance = Random(1)
    return [Bot(level, chance).decide(view) for _ in range(count)]


@pytest.mark.parametrize("level", LEVELS.values(), ids=LEVELS)
def test_stroopd_bots_are_slowed_and_lured_by_an_incongruent_word(level):
    congruent, incongruent = answers(level, RED), answers(level, GREEN)
    times = [answer.after_ms for answer in congruent]
    assert mean(times) == pytest.approx(level.mean_ms, rel=0.03)
    assert median(times) < mean(times)
    slowing = mean(answer.after_ms for answer in incongruent) - mean(times)
    assert slowing == pytest.approx(level.interference_ms, rel=0.25)
    played = Counter(answer.action.card.background for answer in incongruent)
    assert played[RED] > played[GREEN] > 3 * played[YELLOW] > 0


def test_stroopd_bots_skip_start_falsely_and_challenge_both_rightly_and_wrongly():
    seen = Counter()
    for seed in range(30):
        table = LiveGame(deal(6, seed), [LEVELS["medium"]] * 6)
        before = table.game
        for _, action in table.play_out():
            seen[action.verb] += 1
            if action.verb is Verb.CHALLENGE:
                seen["lost" if before.open_play.is_right else "won"] += 1
            before = table.game
            seen["skip"] += action.verb is Verb.PLAY and before.open_play.skipped is not None
    assert seen["won"] > seen["lost"] > 0
    assert min(seen["skip"], seen[Verb.TOUCH], seen[Verb.DRAW]) > 0


@pytest.mark.parametrize(("better", "worse"), [("hard", "medium"), ("medium", "easy")])
def test_a_higher_stroopd_level_wins_more(better, worse):
    wins = 0
    for seed in range(100):
        table = LiveGame(deal(2, seed), [LEVELS[better], LEVELS[worse]])
        list(table.play_out())
        wins += table.game.outcome.winner == 0
    assert wins > 60


@pytest.mark.parametrize("bot", BOTS.values(), ids=BOTS)
@pytest.mark.parametrize("players", range(2, 7))
def test_skipbo_bots_make_only_legal_moves_and_end_the_game(bot, players):
    for seed, partners in enumerate({False, players in (4, 6)}):
        end = play_out(skipbo.deal(Rules(players, partners=partners), seed), [bot] * players)
        assert not any(end.stocks[seat] for seat in end.outcome.winners)


def turn(bot, text, next_stock=12):
    """The table after `bot` has played from a position, up to its stock card or its discard."""
    game = Position.parse(text).game()
    game = game._replace(stocks=(game.stocks[0], (next_stock,)), draw=(12,) * 9)
    while game.turn == 0 and not game.outcome:
        game = game.replay(bot(game.view(), Random(1)))
    return game


def test_the_planner_finds_a_detour_that_the_greedy_bot_misses():
    trap = "build 5 9 0 0; hand W 12; discards 6 10 / - / - / -; stock 8"
    assert turn(planner, trap).outcome
    assert not turn(greedy, trap).outcome


def test_the_planner_keeps_a_wild_that_it_does_not_need():
    end = turn(planner, "build 5 9 0 0; hand W 12; discards 6 10 / 7 / - / -; stock 8")
    assert end.outcome
    assert WILD in end.hands[0]


def test_the_planner_does_not_feed_the_next_players_stock():
    position = "build 5 0 0 0; hand 6 11 11 9; discards - / - / - / -; stock 4"
    assert turn(planner, position, next_stock=12).view().build[0] == 6
    assert turn(planner, position, next_stock=7).view().build[0] == 5
    assert turn(greedy, position, next_stock=7).view().build[0] == 6


def test_the_planner_discards_so_that_a_pile_plays_off_in_order():
    end = turn(planner, "build 0 0 0 0; hand W 9 5; discards 3 / 12 / 10 / 2; stock 7")
    assert end.discards[0] == ((3,), (12,), (10, 9), (2,))


def test_the_planner_plays_its_partners_stock_from_its_partners_discards():
    game = skipbo.deal(Rules(4, partners=True), 1, dealer=3)
    discards = (skipbo.NO_PILES, skipbo.NO_PILES, ((), (2, 1), (), ()), skipbo.NO_PILES)
    game = game._replace(
        hands=((9, 9), (), (), ()), stocks=((12,), (5,), (8, 3), (5,)), discards=discards
    )
    assert game.replay(planner(game.view(), Random(1))).stocks[2] == (8,)


@pytest.mark.parametrize("bot", [naive, greedy])
def test_the_simple_bots_play_the_stock_first(bot):
    view = Position.parse("build 3 0 0 0; hand 4 1; discards 4 / - / - / -; stock 4").game().view()
    assert bot(view, Random(1))[0].source == Source.STOCK


@pytest.mark.slow
@pytest.mark.parametrize(("rival", "at_least"), [(naive, 36), (greedy, 28)])
def test_the_planner_beats_the_other_bots(rival, at_least):
    ends = [play_out(skipbo.deal(Rules(), n, n % 2), [planner, rival]) for n in range(40)]
    assert sum(end.outcome.winners == (0,) for end in ends) >= at_least


def test_the_naive_bot_discards_only_when_the_engine_allows_no_play():
    game, chance = skipbo.deal(Rules(4, partners=True), 1), Random(1)
    while not game.outcome:
        [move], legal = naive(game.view(), chance), game.view().legal_plays()
        assert move in legal if legal else move.action != "play"
        game = game.apply(move)
