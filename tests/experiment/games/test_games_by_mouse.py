"""Whole games by mouse alone, and the pause screen."""

import pytest

from strooplab.analysis import analyze
from strooplab.experiment.games.pause_screen import PauseScreen
from strooplab.experiment.games.replay import replay_log
from strooplab.experiment.logformat.games import SKIPBO, STROOPD
from strooplab.experiment.logformat.trials import TRIALS
from strooplab.experiment.running.frontend import Press, Stopped
from strooplab.stimuli.language import load_language
from support.games import Guest, SkipboGuest, StroopdGuest, rows_of, sit
from support.mouse import Clicking


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "guest", "options"),
    [
        (SKIPBO, SkipboGuest, {"players": 4, "partners": True, "short": True}),
        (STROOPD, StroopdGuest, {"players": 5}),
    ],
)
def test_clicks_play_the_same_games_as_keys(tmp_path, table, guest, options):
    _, by_keys = sit(tmp_path / "keys", guest(), table.name, games=2, **options)
    winners, log = sit(tmp_path / "mouse", Clicking(guest()), table.name, games=2, **options)
    expected = [row | {"key": row["key"] and "mouse"} for row in rows_of(by_keys, table)]
    assert rows_of(log, table) == expected
    assert replay_log(table.name, log.path(table))[1] == winners


@pytest.mark.slow
def test_clicks_in_stroopd_stay_out_of_its_effects(tmp_path):
    _, keys = sit(tmp_path, StroopdGuest(), "stroopd", games=3)
    _, mouse = sit(tmp_path, Clicking(StroopdGuest()), "stroopd", "g2", games=3)
    assert {(row["phase"], row["response_key"]) for row in rows_of(mouse, TRIALS)} == {
        ("warmup", "mouse")
    }
    counts = analyze(tmp_path).results["games"]["stroopd"]
    assert counts["on_new_card"] == len(rows_of(keys, TRIALS, phase="test"))
    assert counts["by_mouse"] == len(rows_of(mouse, STROOPD, actor="person", action="play"))


def test_the_pause_screen_offers_to_leave_the_game(tmp_path):
    class Leaver(Guest):
        def react(self, screen):
            self.screens.append(screen)
            return [Press("escape" if len(self.screens) > 1 else "space", 600)]

    guest = Leaver()
    with pytest.raises(Stopped, match="escape"):
        sit(tmp_path, Clicking(guest), "skipbo")
    assert guest.screens[-1] == PauseScreen()
    said = repr(PauseScreen().scene(load_language()))
    assert "Leave the game" in said
    assert "session" not in said
