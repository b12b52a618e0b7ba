import json

import pytest

from strooplab.analysis.pipeline import analyze
from support.paths import FROZEN

SAMPLE = FROZEN / "games-v1"


@pytest.mark.parametrize(("game", "players"), [("stroopd", 2), ("stroopd", 10), ("skipbo", 6)])
def test_bots_alone_need_no_window_store_nothing_and_repeat(strooplab, tmp_path, game, players):
    options = ("play", game, "--humans", 0, "--players", players, "--games", 20, "--json")
    tally = json.loads(strooplab(*options).stdout)
    assert len(tally["wins"]) == players
    assert tally["games"] == sum(tally["wins"]) + tally["draws"] == 20
    assert json.loads(strooplab(*options, "--seed", tally["seed"]).stdout) == tally
    assert not list(tmp_path.iterdir())


def test_each_bot_may_have_its_own_level(strooplab):
    options = ("--humans", 0, "--games", 10, "--level", "easy,hard", "--seed", 1, "--json")
    easy, hard = json.loads(strooplab("play", "skipbo", *options).stdout)["wins"]
    assert hard > 3 * easy


def test_bots_play_a_match_in_partnerships(strooplab):
    options = ("--humans", 0, "--players", 4, "--partners", "--match", "--seed", 1, "--json")
    tally = json.loads(strooplab("play", "skipbo", *options).stdout)
    assert tally["wins"][:2] == tally["wins"][2:]
    assert tally["games"] > 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("skip-bo", 'Did you mean "skipbo"'),
        ("stroopd --players 11", "2 to 10 players"),
        ("skipbo --players 7", "2 to 6 players"),
        ("skipbo --players 3 --partners", "Use 4 or 6"),
        ("stroopd --short", "for Skip-Bo"),
        ("stroopd --humans 2", "one person"),
        ("stroopd --level hrad", 'Did you mean "hard"'),
        ("stroopd --level easy,hard", "Name just one"),
        ("stroopd --games 0", "1 or more"),
        ("stroopd --participant ../x", "cannot be a participant id"),
        ("stroopd --replay nothing.csv", "ends in _stroopd.csv"),
        ("stroopd", "--humans 0"),
    ],
)
def test_bad_options_are_refused_before_anything_is_stored(strooplab, tmp_path, arguments, message):
    assert message in strooplab("play", *arguments.split(), ok=False).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("game", ["stroopd", "skipbo"])
def test_logs_of_version_1_still_replay_and_a_lost_row_is_noticed(strooplab, tmp_path, game):
    [log] = SAMPLE.glob(f"*_{game}.csv")
    tally = json.loads(strooplab("play", game, "--replay", log, "--json").stdout)
    assert (tally["games"], tally["unfinished"]) == (1, 0)
    lines = log.read_bytes().splitlines(keepends=True)
    lines.remove(next(line for line in lines if b",bot," in line and b",play," in line))
    (tmp_path / log.name).write_bytes(b"".join(lines))
    assert "does not replay" in strooplab("play", game, "--replay", log.name, ok=False).stderr


def test_logs_of_version_1_are_still_analysed():
    games = analyze(SAMPLE).results["games"]
    assert games["stroopd"]["finished"] == games["skipbo"]["finished"] == 1
    assert games["skipbo"]["turns"] > 0
