from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from strooplab.stimuli.skipbo import Distances, Position, Source, min_moves, play, solve
from strooplab.stimuli.skipbo.greedy import chance_of_solving, greedy_moves
from strooplab.stimuli.skipbo.puzzles import classify
from strooplab.stimuli.skipbo.solver import Grade, TooLarge, grade
from support.skipbo import fewest_moves, hand_can_empty, position_of, reference_positions

# The 5 in the hand looks right, but only the one on the discard pile uncovers the 6.
DIG = Position.parse("build 4 9 9 9; hand 5 W 2; discards 6 5 / - / - / -; stock 7")


@st.composite
def positions(draw):
    """Small tables, with cards from a few neighbouring numbers so that many can be played."""
    low = draw(st.integers(0, 11))
    top = st.integers(0, 4).map(lambda n: (low + n) % 12)
    card = st.integers(0, 6).map(lambda n: n and (low + n) % 12 + 1)
    cards = st.lists(card, max_size=3).map(tuple)
    stock = (low + draw(st.integers(4, 8))) % 12 + 1
    return Position(draw(st.tuples(*[top] * 4)), draw(cards), draw(st.tuples(*[cards] * 4)), stock)


def assert_solution_replays(position, moves):
    line = solve(position)
    if moves is None:
        assert line is None
    else:
        assert len(line) == moves
        assert position.game().replay(line).outcome.winners == (0,)


def test_agrees_with_all_200_reference_positions(reference):
    records = reference_positions(reference)
    assert len(records) == 200
    for record in records:
        position = position_of(record)
        assert min_moves(position) == Distances(position)[position] == record["min_moves"], record
        assert_solution_replays(position, record["min_moves"])


@pytest.mark.slow
@settings(max_examples=300)
@given(positions())
def test_agrees_with_brute_force(position):
    moves = fewest_moves(position)
    assert min_moves(position) == moves
    assert_solution_replays(position, moves)
    if moves:
        assert (min_moves(position, moves), min_moves(position, moves - 1)) == (moves, None)


@pytest.mark.slow
@settings(max_examples=100)
@given(positions(), st.randoms())
def test_knows_the_distance_from_wherever_play_leads(position, rng):
    distances = Distances(position)
    assert distances.hand_can_empty == hand_can_empty(position)
    while position.stock_top is not None:
        assert distances[position] == fewest_moves(position)
        if not (moves := position.legal_moves()):
            return
        position = position.after(rng.choice(moves))
    assert distances[position] == 0


@given(positions())
def test_a_position_survives_its_text_form(position):
    assert Position.parse(str(position)) == position


def test_grades_moves_as_optimal_wasteful_or_fatal():
    def graded(position, move):
        distances = Distances(position)
        return grade(distances[position], distances[position.after(move)])

    no_wild = DIG._replace(hand=(5, 10))
    assert graded(no_wild, play(Source.DISCARD, 0, 0)) is Grade.OPTIMAL
    assert graded(no_wild, play(Source.HAND, 1, 1)) is Grade.WASTEFUL
    assert graded(no_wild, play(Source.HAND, 0, 0)) is Grade.FATAL
    assert Distances(no_wild).optimal_moves(no_wild) == [play(Source.DISCARD, 0, 0)]


def test_greedy_play_takes_the_stock_or_else_feeds_the_closest_pile():
    assert {(move.source, move.place, move.pile) for move in greedy_moves(DIG)} == {
        ("hand", 0, 0),
        ("hand", 1, 0),
        ("discard", 0, 0),
    }
    assert greedy_moves(DIG._replace(stock_top=5)) == [play(Source.STOCK, 0, 0)]


def test_the_chance_of_random_play_is_what_random_play_scores():
    rng, wins = Random(0), 0
    for _ in range(4000):
        position = DIG
        for _ in range(4):
            moves = position.legal_moves()
            if any(move.source == "stock" for move in moves):
                wins += 1
                break
            if moves:
                position = position.after(rng.choice(moves))
    assert 0.2 < wins / 4000 < 0.9
    assert chance_of_solving(DIG, 4) == pytest.approx(wins / 4000, abs=0.025)


def test_stops_at_its_limit():
    wild = Position((0, 1, 2, 3), (0,) * 5, ((0, 0, 0),) * 4, 12)
    with pytest.raises(TooLarge, match="more than 100 positions"):
        Distances(wild, limit=100)
    with pytest.raises(TooLarge):
        solve(wild, limit=10)


def test_greedy_play_has_its_own_chance():
    # Of its two first moves, only the 5 that covers the 6 leads on.
    assert chance_of_solving(DIG._replace(hand=(5,)), 5, greedy=True) == 0.5


def test_a_table_full_of_wilds_is_still_classified():
    piles = tuple((n, 0, 0, 0) for n in (1, 2, 3, 4))
    assert classify(Position((0, 0, 0, 0), (0,) * 5, piles, 12), 12) == "straight"
