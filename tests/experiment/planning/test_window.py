"""A planning protocol in the real PsychoPy window, with real key presses."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

from strooplab.experiment.window.virtual import VirtualKeyboard
from support.planning import DIG, SOLUTION, cells, logged, write_protocol
from support.window import run_script

SCRIPT = """
from pathlib import Path
from strooplab.experiment.design.protocol import load_protocol
from support.planning import SOLUTION, Scripted, sit

player = Scripted(
    "600 s up x backspace " + SOLUTION,  # an illegal move and a cancel
    "c right",  # and then nothing, until the time is up
    "v down escape",
    "n down i tab tab",
    gap_ms=150,
    plan_ms=[1200],
)
with window_with(player) as frontend:
    sit(load_protocol("own.toml"), Path("data"), player, frontend=frontend)
"""


def test_a_planning_protocol_with_an_illegal_move_a_cancel_and_a_timeout(
    screen, strooplab, tmp_path
):
    write_protocol(
        tmp_path,
        'kind = "puzzles"\nfile = "mine.json"\nlimit_ms = 5000',
        'kind = "episodes"\ncount = 2\npractice = false\nfirst_control_ms = 1000',
        positions=[DIG | {"id": name} for name in "abc"],
        top="[timing]\nblank_ms = 50\nfixation_ms = 50",
    )
    run_script(screen, SCRIPT, tmp_path)

    puzzles, moves, trials = logged(tmp_path / "data")
    assert cells(
        puzzles[:3], "ended", "moves_made", "illegal_attempts", "cancels", "interrupted"
    ) == [
        ("solved", 3, 1, 1, False),
        ("timeout", 1, 0, 0, False),
        ("gave_up", 2, 0, 0, True),
    ]
    assert cells(moves[:4], "source_key", "pile_key", "grade") == [
        ("s", "up", "illegal"),
        ("u", "left", "optimal"),
        ("u", "left", "optimal"),
        ("s", "left", "optimal"),
    ]
    # Wide, because a busy machine delays the injected keys.
    assert puzzles[0]["first_move_ms"] == pytest.approx(750, abs=140)
    assert puzzles[0]["execution_ms"] == pytest.approx(1350, abs=200)
    assert sorted(cells(puzzles[3:], "load", "solved_in_minimum")) == [
        ("control", True),
        ("plan", True),
    ]
    assert cells(trials, "phase").count("test") == 32

    results = json.loads(strooplab("analyze", "data", "--out", "results", "--json").stdout)
    assert results["planning"]["overall"]["solved_in_minimum"]["mean"] == 0.5
    assert "load_interaction" in results["effects"]
    page = (tmp_path / "results" / "report.html").read_text(encoding="utf-8")
    assert "Skip-Bo planning" in page
    assert "Were the plans held?" in page


def test_the_real_command_resumes_in_the_middle_of_a_puzzle_after_a_kill(screen, tmp_path):
    write_protocol(tmp_path, 'kind = "puzzles"\nfile = "mine.json"')
    data = tmp_path / "data"

    @contextmanager
    def running(*options):
        command = [sys.executable, "-m", "strooplab.cli", "run", "own.toml", "--participant", "p"]
        environment = os.environ | {"DISPLAY": screen.display}
        with subprocess.Popen(
            [*command, *options], cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL
        ) as process:
            try:
                yield
            finally:
                process.kill()

    def make_move(number, card, pile):
        """Space leaves each page. At the table it means nothing, nor does a played card's key."""
        for _ in range(100):
            for key in ("space", card, pile):
                keyboard.tap(key)
            time.sleep(1)
            if len(logged(data)[1]) >= number:
                return
        pytest.fail("the move never reached the log")

    with closing(VirtualKeyboard(screen.display)) as keyboard:
        with running():
            make_move(1, "c", "up")
        with running("--resume"):
            make_move(2, "v", "down")
            for key in SOLUTION.split():
                keyboard.tap(key)
                time.sleep(0.05)
            for _ in range(100):
                time.sleep(0.1 * (not logged(data)[0]))
    puzzles, moves, _ = logged(data)
    assert cells(moves, "card") == [10, 10, 5, 6, 7]
    assert cells(moves[:3], "attempt", "after_gap") == [(1, False), (2, True), (3, False)]
    assert cells(puzzles, "solved", "moves_made", "interrupted") == [(True, 5, True)]
