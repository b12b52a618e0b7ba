"""`strooplab play` in the real window, with keys injected into a virtual screen."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from strooplab.experiment.logformat.games import SKIPBO, STROOPD
from strooplab.experiment.logformat.trials import TRIALS
from strooplab.experiment.records.disk import read_rows
from strooplab.experiment.window.virtual import VirtualKeyboard
from support.window import run_script

SCRIPT = """
    import signal, sys
    from strooplab.cli.main import main
    from strooplab.experiment.window import opening
    from support.games import SkipboGuest, StroopdGuest
    from support.mouse import Clicking

    class Victim(StroopdGuest):
        def react(self, screen):
            if screen.__class__.__name__ == "TableScreen" and screen.view.hand_sizes[0] == 11:
                os.kill(os.getpid(), signal.SIGKILL)
            return super().react(screen)

    opening.open_window = lambda language, **options: window_with({guest}, language, **options)
    sys.argv = ["strooplab", "play", *"{options} --games 1 --seed 1 --out . --json".split()]
    main()
"""


def play(screen, folder, guest, options):
    return json.loads(run_script(screen, SCRIPT.format(guest=guest, options=options), folder))


def replayed(strooplab, game):
    log = f"sub-guest_ses-1_{game}.csv"
    return json.loads(strooplab("play", game, "--replay", log, "--json").stdout)


@pytest.mark.parametrize("options", ["stroopd", "stroopd --players 8 --level hard"])
def test_stroopd_is_played_to_its_end_and_the_log_replays(screen, tmp_path, strooplab, options):
    tally = play(screen, tmp_path, "StroopdGuest(450, own_ms=200)", options)
    assert (tally["games"], sum(tally["wins"])) == (1, 1)
    assert replayed(strooplab, "stroopd")["wins"] == tally["wins"]
    plays = [
        row
        for row in read_rows(tmp_path / "sub-guest_ses-1_stroopd.csv", STROOPD)
        if (row["actor"], row["action"], row["sight"]) == ("person", "play", "new")
    ]
    assert 445 < min(row["rt_ms"] for row in plays) < 550  # a busy machine presses late
    trials = read_rows(tmp_path / "sub-guest_ses-1_trials.csv", TRIALS)
    assert {row["source"] for row in plays + trials} == {"game"}


@pytest.mark.parametrize("guest", ["SkipboGuest()", "Clicking(SkipboGuest())"])
def test_skipbo_is_played_to_its_end_and_the_log_replays(screen, tmp_path, strooplab, guest):
    tally = play(screen, tmp_path, guest, "skipbo --short --level easy")
    assert (tally["games"], sum(tally["wins"])) == (1, 1)
    assert replayed(strooplab, "skipbo")["wins"] == tally["wins"]
    rows = read_rows(tmp_path / "sub-guest_ses-1_skipbo.csv", SKIPBO)
    assert {"choose", "play", "discard"} <= {r["action"] for r in rows if r["actor"] == "person"}
    assert {row["key"] == "mouse" for row in rows if row["key"]} == {"Clicking" in guest}
    record = json.loads((tmp_path / "sub-guest_ses-1_session.json").read_text(encoding="utf-8"))
    assert (record["completed"], record["keyboard_backend"]) == (True, "ptb")


def test_a_killed_game_loses_no_action(screen, tmp_path, strooplab):
    with pytest.raises(AssertionError):
        play(screen, tmp_path, "Victim(450)", "stroopd --level easy")
    rows = read_rows(tmp_path / "sub-guest_ses-1_stroopd.csv", STROOPD)
    assert (rows[-1]["actor"], rows[-1]["cards_left"]) == ("person", 11)
    assert replayed(strooplab, "stroopd")["unfinished"] == 1
    record = json.loads((tmp_path / "sub-guest_ses-1_session.json").read_text(encoding="utf-8"))
    assert not record["completed"]


def test_escape_twice_leaves_the_unchanged_command_with_its_log(screen, tmp_path, strooplab):
    keyboard, folder = VirtualKeyboard(screen.display), tmp_path / "data" / "games"
    with ThreadPoolExecutor() as pool:
        options = ("--players", 6, "--participant", "007", "--language", "de", "--windowed")
        run = pool.submit(
            strooplab, "play", "skipbo", *options, display=screen.display, timeout=120
        )
        while not run.done():
            keyboard.tap("escape" if any(folder.glob("*_skipbo.csv")) else "space")
            time.sleep(0.3)
    keyboard.close()
    assert "session 1 of 007" in run.result().stderr
    record = json.loads((folder / "sub-007_ses-1_session.json").read_text(encoding="utf-8"))
    assert (record["completed"], record["stopped"], record["source"]) == (False, "escape", "game")
    assert "_skipbo.csv" in (folder / "codebook.md").read_text(encoding="utf-8")
