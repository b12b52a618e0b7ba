import json

import pandas as pd
import pytest

from strooplab.analysis.pipeline import analyze
from strooplab.analysis.read import ReadOptions
from strooplab.experiment.logformat.games import SKIPBO, STROOPD
from strooplab.stimuli.skipbo.bots import naive, planner
from strooplab.stimuli.skipbo.position import Position
from strooplab.stimuli.skipbo.rules import Source
from support.games import SkipboGuest, StroopdGuest, rows_of, sit


def play_stroopd(folder, source="simulated"):
    """Effects of 70, 80 and 90 ms, and none on own cards, whose times would pass the trimming."""
    return [
        sit(folder, StroopdGuest(500, ms, own_ms=300), "stroopd", f"p{ms}", source, ms, games=6)[1]
        for ms in (70, 80, 90)
    ]


def test_interference_from_play_leaves_out_plays_onto_ones_own_card(tmp_path):
    logs = play_stroopd(tmp_path)
    results = analyze(tmp_path).results
    for effect in ("stroop", "reverse_stroop"):
        assert results["effects"][effect]["n"] == 3
        assert results["effects"][effect]["mean_ms"] == pytest.approx(80)
    own = sum(len(rows_of(log, STROOPD, action="play", sight="own")) for log in logs)
    assert results["games"]["stroopd"]["on_own_card"] == own > 50
    assert results["games"]["stroopd"]["finished"] == 18


def test_the_actions_alone_give_no_effect_and_say_what_is_missing(tmp_path):
    results = analyze(play_stroopd(tmp_path)[0].path(STROOPD)).results
    assert not results["effects"]
    assert any("_trials.csv" in text for text in results["warnings"])


@pytest.mark.slow
def test_play_is_never_pooled_with_lab_trials(tmp_path):
    sit(tmp_path / "lab", StroopdGuest(500, 20), "stroopd", "p70", "lab", games=6)
    next((tmp_path / "lab").glob("*_stroopd.csv")).unlink()
    play_stroopd(tmp_path / "games", "game")
    asked = ReadOptions(source=("game",))
    both, games = analyze(tmp_path).results, analyze(tmp_path, reading=asked).results
    assert (both["source"], games["source"]) == ("lab", "game")
    assert both["effects"]["stroop"]["mean_ms"] == pytest.approx(20)
    assert games["effects"]["stroop"]["mean_ms"] == pytest.approx(80)
    assert "games" not in both


def can_play_stock(position, seen):
    """Brute force, by the engine alone."""
    moves = position.legal_moves()
    if any(move.source == Source.STOCK for move in moves):
        return True
    following = {position.after(move) for move in moves} - seen
    seen |= following
    return any(can_play_stock(after, seen) for after in following)


def careless(view, chance):
    return [chance.choice(view.legal_moves())] if chance.random() < 0.25 else naive(view, chance)


def test_missed_stock_cards_agree_with_brute_force(tmp_path):
    _, log = sit(tmp_path, SkipboGuest(careless), "skipbo", short=True, games=4)
    missed = {}
    for row in rows_of(log, SKIPBO, actor="person"):
        turn = row["game"], row["turn"]
        if row["action"] == "play" and row["card_source"] == "stock":
            missed[turn] = False
        elif row["action"] in ("play", "discard"):
            reachable = can_play_stock(Position.parse(row["position"]), set())
            missed[turn] = missed.get(turn, False) or reachable
    analysis = analyze(tmp_path)
    analysis.write(tmp_path / "out", report=False)
    turns = pd.read_csv(tmp_path / "out" / "tables" / "skipbo_turns.csv")
    assert turns.set_index(["game", "turn"])["missed"].to_dict() == missed
    assert analysis.results["games"]["skipbo"]["missed"] == sum(missed.values()) > 5


def test_a_planner_misses_no_stock_card_even_in_partnerships(tmp_path):
    sit(tmp_path, SkipboGuest(planner), "skipbo", players=4, partners=True, short=True, games=2)
    found = analyze(tmp_path).results["games"]["skipbo"]
    assert found["chances"] > found["missed"] == 0


def test_a_game_that_does_not_replay_is_left_out_with_a_warning(tmp_path):
    _, log = sit(tmp_path, SkipboGuest(), "skipbo", short=True, games=2)
    whole = analyze(tmp_path).results["games"]["skipbo"]["turns"]
    path, seed = log.path(SKIPBO), rows_of(log, SKIPBO, game=2)[0]["game_seed"]
    path.write_bytes(path.read_bytes().replace(b",%d," % seed, b",7,"))
    results = analyze(tmp_path).results
    assert 0 < results["games"]["skipbo"]["turns"] < whole
    assert any("game 2" in text and "does not replay" in text for text in results["warnings"])


@pytest.mark.slow
def test_the_command_reports_both_games_from_one_folder(tmp_path, strooplab):
    play_stroopd(tmp_path / "data", "game")
    sit(tmp_path / "data", SkipboGuest(naive), "skipbo", "007", "game", short=True, games=2)
    results = json.loads(strooplab("analyze", "data", "--out", "out", "--json").stdout)
    assert set(results["games"]) == {"stroopd", "skipbo"}
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "saw coming" in page
    assert "Stock cards left unplayed" in page
    people = pd.read_csv(tmp_path / "out" / "participants.csv", dtype={"participant": str})
    assert people.set_index("participant").loc["007", "skipbo_games"] == 2
