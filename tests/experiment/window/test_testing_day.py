"""Prompts, the station check and the screenless demo, through the real commands."""

import json
import re
import subprocess
import sys
import time

import pytest

from support.rig import Rig
from support.running import play
from support.sessions import (
    QUICK,
    SHORT,
    protocol_of,
    record_of,
    sit,
    step,
)

COMMAND = (sys.executable, "-m", "strooplab.cli")


def test_run_asks_for_the_id_then_consent_questions_and_a_note(screen, tmp_path, data, terminal):
    opening = step("consent", text="Our study.") + step("question", name="age", text="Age?")
    protocol = protocol_of(tmp_path, QUICK + opening + step("colour_check") + SHORT)
    sit(protocol, data, "007")
    with Rig.run(screen, tmp_path, "study.toml", stdin=terminal[1]) as rig:
        terminal[0].write(b"../x\n7\nn\n\n")
        rig.wait_for_page()
        for key in ("space", "1", "3", "4", "return", "space"):
            rig.keys.tap(key)
            time.sleep(0.7)
        while "colour_check" not in record_of(data, "008"):
            rig.keys.tap("d")
            time.sleep(0.1)
        play(rig)
        while "A note" not in rig.output() and rig.process.poll() is None:
            time.sleep(0.1)
        terminal[0].write(b"Wore glasses\n")
        status, output = rig.finish()
    assert status == 0
    assert "Participant id [008]" in output
    assert "already has a participant 007" in output
    assert "The colour check confused" in output
    record = record_of(data, "008")
    assert (record["answers"], record["consent"][0]["agreed"]) == ({"age": 34}, True)
    assert [note["text"] for note in record["notes"]] == ["Wore glasses"]


@pytest.mark.slow
@pytest.mark.parametrize(("typed", "left"), [(b"7\n", 2), (b"007\n", 0)])
def test_withdrawing_at_a_terminal_asks_for_the_id_again(tmp_path, data, terminal, typed, left):
    sit(protocol_of(tmp_path, SHORT), data)
    terminal[0].write(typed)
    subprocess.run([*COMMAND, "withdraw", "007"], cwd=tmp_path, stdin=terminal[1], check=False)
    assert len(list(data.glob("sub-*"))) == left


def test_check_tries_each_key_and_saves_a_record(screen, tmp_path):
    with Rig(screen, [*COMMAND, "check"], tmp_path) as rig:
        while rig.process.poll() is None:
            for key in ("d", "f", "j", "k", "space"):
                rig.keys.tap(key)
                time.sleep(0.05)
        status, output = rig.finish()
    (path,) = (tmp_path / "data" / "checks").iterdir()
    findings = {f["name"]: f["status"] for f in json.loads(path.read_bytes())["findings"]}
    passed = ["clock", "fonts", "keyboard", *(f"key {k}" for k in (*"DFJK", "Space"))]
    assert status == 0
    assert {name: findings[name] for name in passed} == dict.fromkeys(passed, "ok")
    assert findings["refresh"] == "warning"
    assert "photodiode" in output


def test_check_says_what_to_do_about_a_key_that_never_comes_or_no_screen(strooplab, screen):
    done = strooplab("check", "--json", display=screen.display, ok=False)
    (failed,) = [f for f in json.loads(done.stdout)["findings"] if f["status"] == "failed"]
    assert failed["name"] == "key D"
    assert "Input Monitoring" in failed["detail"]
    assert "There is no screen" in strooplab("check", ok=False).stdout


def test_without_a_screen_the_demo_rehearses_in_the_real_window(strooplab, screen, tmp_path):
    done = strooplab("demo")
    assert "There is no screen" in done.stdout
    (planted,) = re.findall(r"planted Stroop effect is (\d+) ms", done.stdout)
    low, high = re.search(r"interval (\d+) to (\d+) ms", done.stdout).groups()
    assert int(low) < int(planted) < int(high)
    (path,) = tmp_path.rglob("*_session.json")
    record = json.loads(path.read_bytes())
    assert (record["source"], record["keyboard_backend"]) == ("simulated", "ptb")
    assert record["completed"]
    assert "simulated" in (tmp_path / "results" / "report.html").read_text(encoding="utf-8").lower()
