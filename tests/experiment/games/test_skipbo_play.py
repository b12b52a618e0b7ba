"""A person at the Skip-Bo table, without a window."""

from itertools import pairwise

import pytest

from strooplab.experiment.games import keys
from strooplab.experiment.games.replay import replay_log
from strooplab.experiment.games.result_screen import ResultScreen
from strooplab.experiment.games.skipbo_rules_screen import RulesScreen
from strooplab.experiment.games.skipbo_screens import TableScreen
from strooplab.experiment.logformat.games import SKIPBO, replay_skipbo
from strooplab.experiment.running.frontend import Press
from strooplab.stimuli.language import load_language
from strooplab.stimuli.skipbo.bots import greedy
from support.games import SkipboGuest, rows_of, sit

ENGLISH = load_language()


class Opening(SkipboGuest):
    """Presses these keys on its first turn, and plays properly from then on."""

    def __init__(self, *opening):
        super().__init__(greedy)
        self.opening = list(opening)

    def at_table(self, screen):
        if self.opening and screen.view.turn == 0:
            return [Press(self.opening.pop(0), 700)]
        return super().at_table(screen)


def tables(guest):
    return [screen for screen in guest.screens if isinstance(screen, TableScreen)]


@pytest.mark.parametrize("players", range(2, 7))
def test_games_at_every_table_size_end_and_replay_to_the_table_last_shown(tmp_path, players):
    guest = SkipboGuest(greedy)
    winners, log = sit(tmp_path, guest, "skipbo", players=players, games=1, short=players > 2)
    assert replay_log("skipbo", log.path(SKIPBO)) == (players, winners)
    assert replay_skipbo(rows_of(log, SKIPBO)).view(0) == tables(guest)[-1].view
    assert tables(guest)[0].view.stock_sizes[0] == (10 if players > 2 else 30)
    assert {row["rt_ms"] for row in rows_of(log, SKIPBO, actor="person", action="play")} == {20}


def test_partners_play_each_others_cards_and_win_together(tmp_path):
    [winners], log = sit(
        tmp_path, SkipboGuest(), "skipbo", players=4, partners=True, short=True, games=1
    )
    assert winners in ((0, 2), (1, 3))
    assert rows_of(log, SKIPBO, action="play", from_partner=True, actor="person")
    assert rows_of(log, SKIPBO, action="play", from_partner=True, seat=3)
    assert replay_log("skipbo", log.path(SKIPBO)) == (4, [winners])


def test_a_match_goes_on_to_500_and_the_score_sheet_adds_up(tmp_path):
    guest = SkipboGuest(greedy)
    winners, log = sit(tmp_path, guest, "skipbo", players=3, short=True, match=True)
    results = [screen for screen in guest.screens if isinstance(screen, ResultScreen)]
    *games, (_, totals) = results[-1].sheet
    for number, result in enumerate(results, 1):
        _, points = result.sheet[-2]
        end = replay_skipbo(rows_of(log, SKIPBO, game=number))
        assert points[winners[number - 1][0]] == sum(points) == 25 + 5 * sum(map(len, end.stocks))
    assert len(games) < len(results)
    assert totals == tuple(map(sum, zip(*(points for _, points in games), strict=True)))
    assert max(totals) >= 500 > max(results[-2].sheet[-1][1])
    assert tables(guest)[-1].scores == results[-2].sheet[-1][1]


@pytest.mark.parametrize(
    ("presses", "code", "reason"),
    [
        (["left"], "nothing_chosen", "Choose a card first"),
        (["u"], "no_card", "no card there"),
        (["g"], "no_partner", "Only partners"),
        (["return"], "must_discard", "ends by discarding"),
        (["v", "right"], "needs_one", "Only a 1 or a wild"),
    ],
)
def test_a_refusal_is_logged_and_its_reason_shown(tmp_path, presses, code, reason):
    guest = Opening(*presses)
    _, log = sit(tmp_path, guest, "skipbo", short=True, games=1)
    assert [row["refusal"] for row in rows_of(log, SKIPBO) if row["refusal"]] == [code]
    assert reason in next(s.refusal for s in tables(guest) if s.refusal).text(ENGLISH)


def test_every_key_is_logged_and_the_rules_are_one_key_away(tmp_path):
    guest = Opening("x", "c", keys.CANCEL, keys.RULES, "v", "i")
    _, log = sit(tmp_path, guest, "skipbo", short=True, games=1)
    rows = [row for row in rows_of(log, SKIPBO, actor="person") if row["action"] != "hurry"][1:8]
    actions = ["choose", "choose", "cancel", "rules", "go_on", "choose", "discard"]
    assert [row["action"] for row in rows] == actions
    assert [row["rt_ms"] for row in rows] == [700, 700, 700, None, None, 700, 700]
    assert sum(isinstance(screen, RulesScreen) for screen in guest.screens) == 2


def test_hand_cards_keep_their_keys_until_some_are_drawn(tmp_path):
    guest = SkipboGuest(greedy)
    sit(tmp_path, guest, "skipbo", short=True, games=1)
    for before, after in pairwise(tables(guest)):
        assert sorted(card for card in after.slots if card is not None) == sorted(after.view.hand)
        if len(after.view.hand) < len(before.view.hand):
            assert all(b in (a, None) for a, b in zip(before.slots, after.slots, strict=True))


def test_a_bots_cards_are_seen_to_move_unless_the_person_hurries_them(tmp_path):
    lengths = {}
    for hurry in (False, True):
        guest = SkipboGuest(greedy, hurry=hurry)
        _, log = sit(tmp_path, guest, "skipbo", short=True, games=1)
        assert any(screen.flight for screen in tables(guest)) != hurry
        lengths[hurry] = rows_of(log, SKIPBO)[-1]["time_ms"]
    assert lengths[True] < lengths[False] / 3
