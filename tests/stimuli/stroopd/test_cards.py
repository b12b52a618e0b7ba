from collections import Counter

import pytest

from strooplab.stimuli.stroopd.cards import Card, Colour, Kind, deck, is_legal
from strooplab.stimuli.stroopd.scoring import score

RED, GREEN, BLUE, YELLOW = Colour


def playable(top):
    return [card for card in deck() if is_legal(top, card)]


def test_the_deck_is_96_different_cards_whose_background_is_never_their_ink():
    assert len(deck()) == len(set(deck())) == 96
    assert not [card for card in deck() if card.background == card.ink]
    assert set(Counter(card.background for card in deck()).values()) == {24}


def test_rule_4_on_a_splatter_play_the_ink_whatever_the_word_says():
    for word in Colour:
        top = Card(Kind.SPLATTER, word=word, ink=BLUE, background=YELLOW)
        assert {card.background for card in playable(top)} == {BLUE}


def test_rule_5_on_a_speech_bubble_play_the_word_whatever_its_ink():
    for ink in Colour:
        top = Card(Kind.SPEECH, word=GREEN, ink=ink, background=YELLOW)
        assert {card.background for card in playable(top)} == {GREEN}


def test_rule_6_only_the_played_cards_background_counts():
    for top in deck():
        cards = playable(top)
        assert len(cards) == 24
        assert {card.kind for card in cards} == set(Kind)
        assert {card.word for card in cards} == set(Colour)


@pytest.mark.parametrize(
    ("response", "rt_ms", "previous", "expected"),
    [
        (None, None, None, (False, "timeout")),
        (BLUE, 199.999, None, (True, "anticipation")),
        (RED, 150, None, (False, "anticipation")),
        (BLUE, 200, BLUE, (True, "correct")),
        (RED, 500, RED, (False, "distractor")),
        (GREEN, 500, GREEN, (False, "background")),
        (YELLOW, 500, YELLOW, (False, "perseveration")),
        (YELLOW, 500, BLUE, (False, "other")),
    ],
)
def test_the_outcome_is_the_first_that_applies(response, rt_ms, previous, expected):
    top = Card(Kind.SPLATTER, word=RED, ink=BLUE, background=GREEN)
    assert score(top, response, rt_ms, previous) == expected
