"""A person at the Stroop'd table, without a window."""

import json

import pytest

from strooplab.experiment.games import keys
from strooplab.experiment.games.replay import replay_log
from strooplab.experiment.games.stroopd_screens import RulesScreen, TableScreen, VerdictScreen
from strooplab.experiment.logformat.games import STROOPD, replay_stroopd
from strooplab.experiment.logformat.trials import TRIALS
from strooplab.experiment.running.frontend import Press, Stopped
from strooplab.experiment.running.screens import Page
from strooplab.stimuli.language import load_language
from strooplab.stimuli.stroopd.cards import Colour, required_colour
from support.games import COLOUR_KEYS, StroopdGuest, rows_of, sit

ENGLISH = load_language()


class Once(StroopdGuest):
    """Plays well, except at the first table for which `deed` gives presses."""

    def __init__(self, deed, **options):
        super().__init__(**options)
        self.deed, self.quiet = deed, 0

    def at_table(self, screen):
        if self.quiet:
            self.quiet -= 1
            return []
        if self.deed and (presses := self.deed(screen.view)):
            self.deed, self.quiet = None, len(presses) - 1
            return presses
        return super().at_table(screen)


def refusals_shown(guest):
    tables = [screen for screen in guest.screens if isinstance(screen, TableScreen)]
    return [screen.refusal.text(ENGLISH) for screen in tables if screen.refusal]


@pytest.mark.parametrize("players", range(2, 11))
def test_games_at_every_table_size_end_and_replay_to_the_table_last_shown(tmp_path, players):
    guest = StroopdGuest(rt_ms=1100, own_ms=700, slips=0.15)
    winners, log = sit(tmp_path, guest, "stroopd", players=players, games=2, seed=players)
    assert replay_log("stroopd", log.path(STROOPD)) == (players, winners)
    assert log.record["completed"]
    second = rows_of(log, STROOPD, game=2)
    assert second[0]["dealer"] == winners[0][0] + 1
    last_table = [screen for screen in guest.screens if isinstance(screen, TableScreen)][-1]
    assert replay_stroopd(second).top == last_table.view.top
    times = [row["time_ms"] for row in rows_of(log, STROOPD)]
    assert times == sorted(times)


def test_reaction_times_are_logged_and_plays_onto_ones_own_card_are_not_test_trials(tmp_path):
    _, log = sit(tmp_path, StroopdGuest(500, stroop_ms=90, own_ms=250), "stroopd", games=4)
    tests = rows_of(log, TRIALS, phase="test")
    assert {(row["congruency"], row["rt_ms"]) for row in tests} == {
        ("congruent", 500),
        ("incongruent", 590),
    }
    own = rows_of(log, STROOPD, action="play", sight="own")
    assert {row["rt_ms"] for row in own} == {250}
    assert len(rows_of(log, TRIALS, phase="warmup", rt_ms=250)) == len(own) > 10
    assert len(tests) == len(rows_of(log, STROOPD, action="play", sight="new"))


def test_a_key_before_the_first_card_costs_a_card(tmp_path):
    guest = Once(lambda view: view.top is None and [Press("f", 500)])
    _, log = sit(tmp_path, guest, "stroopd", games=1)
    [touch] = rows_of(log, STROOPD, action="touch", actor="person")
    assert (touch["cards_left"], touch["rt_ms"]) == (15, None)
    assert guest.screens[2].news[-1].text(ENGLISH) == "False start: you draw a card"


def test_a_key_just_after_a_bots_card_answers_the_covered_card_and_goes_back(tmp_path):
    guest = Once(lambda view: view.open_play and [Press("d", 120)], rt_ms=9000)
    _, log = sit(tmp_path, guest, "stroopd", games=1)
    late = rows_of(log, STROOPD, actor="person", action="play")[0]
    bots = rows_of(log, STROOPD, actor="bot", action="play")[0]
    assert (late["refusal"], late["top_card"]) == ("covered", bots["top_card"])
    assert late["time_ms"] == pytest.approx(bots["time_ms"] + 120, abs=0.01)
    assert rows_of(log, TRIALS)[0]["rt_ms"] == late["rt_ms"] > 400
    assert refusals_shown(guest)[0].startswith("Too late")


def test_of_two_keys_at_once_only_the_first_plays(tmp_path):
    def both(view):
        return view.top and [Press(COLOUR_KEYS[required_colour(view.top)], 400), Press("k", 410)]

    _, log = sit(tmp_path, Once(both), "stroopd", games=1)
    first, second, *_ = rows_of(log, STROOPD, actor="person", action="play")
    assert (first["refusal"], second["refusal"]) == (None, "covered")
    assert [row["rt_ms"] for row in rows_of(log, TRIALS)][:2] != [400, 410]


def test_hammering_the_keys_does_not_win(tmp_path):
    class Hammer(StroopdGuest):
        def at_table(self, screen):
            held = [card for card in screen.fronts if card]
            if not held or len(self.screens) > 300:
                return super().at_table(screen)
            return [Press(COLOUR_KEYS[self.chance.choice(held).background], 320)]

    _, log = sit(tmp_path, Hammer(), "stroopd", games=1, players=3)
    wrong = rows_of(log, STROOPD, actor="person", action="play", refusal=None, correct=False)
    caught = rows_of(log, STROOPD, actor="bot", action="challenge", correct=True)
    assert len(caught) >= 0.9 * len(wrong) > 10
    assert wrong[-1]["cards_left"] > 14


def test_a_lost_challenge_is_explained_and_waits_for_the_person(tmp_path):
    def doubt(view):
        return view.open_play and view.open_play.is_right and [Press(keys.CHALLENGE, 350)]

    guest = Once(doubt, rt_ms=9000)
    _, log = sit(tmp_path, guest, "stroopd", games=1)
    verdict = next(s for s in guest.screens if isinstance(s, VerdictScreen) and s.challenger == 0)
    assert verdict.result.text(ENGLISH) == "The card was right: you draw"
    lost = rows_of(log, STROOPD, action="challenge", actor="person")[0]
    assert (lost["correct"], lost["cards_left"]) == (False, 15)
    assert rows_of(log, STROOPD, event=lost["event"] + 1)[0]["action"] == "go_on"


@pytest.mark.parametrize(
    ("players", "deed", "reason"),
    [
        (2, lambda v: v.top and keys.DRAW, "only on your own turn"),
        (2, lambda v: v.top and not v.open_play and keys.CHALLENGE, "no play to challenge"),
        (2, lambda v: v.open_play and v.open_play.seat == 0 and keys.CHALLENGE, "your own card"),
        (7, lambda v: v.turn == 2 and "d", "Only the active player"),
        (
            2,
            lambda v: (
                v.top
                and v.may_play
                and next(
                    (COLOUR_KEYS[c] for c in Colour if c not in {h.background for h in v.hand}), 0
                )
            ),
            "no card of that colour",
        ),
    ],
)
def test_a_refusal_is_logged_and_its_reason_shown(tmp_path, players, deed, reason):
    guest = Once(lambda view: deed(view) and [Press(deed(view), 301)])
    _, log = sit(tmp_path, guest, "stroopd", games=1, players=players)
    assert reason in refusals_shown(guest)[0]
    assert any(row["refusal"] for row in rows_of(log, STROOPD, actor="person", rt_ms=301))


def test_the_person_can_choose_which_card_of_a_colour_to_play(tmp_path):
    guest = Once(lambda view: view.top and [Press("e", 310)])
    sit(tmp_path, guest, "stroopd", games=1)
    before, after = [s for s in guest.screens if isinstance(s, TableScreen) and s.view.top][:2]
    assert [before.fronts[0], after.fronts[0]] == [
        card for card in before.view.hand if card.background == Colour.RED
    ][:2]


@pytest.mark.parametrize(("key", "shown"), [(keys.RULES, RulesScreen), ("escape", Page)])
def test_the_bots_wait_during_a_break_and_the_card_no_longer_counts_as_new(tmp_path, key, shown):
    class Slow(Once):
        def react(self, screen):
            presses = super().react(screen)
            return [Press(keys.GO_ON, 60_000)] if isinstance(screen, shown) else presses

    guest = Slow(lambda view: view.top and [Press(key, 350)])
    _, log = sit(tmp_path, guest, "stroopd", games=1)
    first = rows_of(log, STROOPD, action="play")[0]
    assert (first["actor"], first["sight"]) == ("person", "seen")
    assert rows_of(log, TRIALS)[0]["phase"] == "warmup"


def test_stopping_keeps_every_action_and_marks_the_session_incomplete(tmp_path):
    class Leaver(StroopdGuest):
        def react(self, screen):
            return [Press("escape", 10)] if len(self.screens) > 8 else super().react(screen)

    with pytest.raises(Stopped):
        sit(tmp_path, Leaver(), "stroopd")
    record = json.loads((tmp_path / "sub-g1_ses-1_session.json").read_text(encoding="utf-8"))
    assert (record["completed"], record["stopped"]) == (False, "escape")
    assert replay_log("stroopd", tmp_path / "sub-g1_ses-1_stroopd.csv") == (2, [None])
