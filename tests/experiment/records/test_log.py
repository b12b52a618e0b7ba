import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from strooplab.experiment.records.enrolment import enrol, resume
from strooplab.experiment.records.study import Study
from strooplab.experiment.running.frontend import Press, Stopped
from strooplab.experiment.running.screens import Blank, Page, TrialScreen
from strooplab.stimuli.errors import StrooplabError
from support.needs import need
from support.paths import TESTS
from support.sessions import (
    SHORT,
    cards_dealt,
    person,
    protocol_of,
    record_of,
    sit,
    step,
    trials_of,
)

TRIALS = "sub-007_ses-1_trials.csv"


class Interrupting:
    """A simulated person who does `action` in place of answering card number `at`."""

    def __init__(self, at, action, on_pause="space"):
        self.person, self.left, self.action, self.on_pause = person(), at, action, on_pause

    def react(self, screen):
        if isinstance(screen, Page) and screen.title == "Paused":
            return [Press(self.on_pause, 1000)]
        if isinstance(screen, TrialScreen):
            self.left -= 1
            if self.left == 0:
                return self.action()
        return self.person.react(screen)


def escape():
    return [Press("escape", 300)]


def stop_at(card, protocol, folder, **options):
    with pytest.raises(Stopped):
        sit(protocol, folder, player=Interrupting(card, escape, "escape"), **options)


def test_the_file_has_the_promised_form(tmp_path):
    sit(protocol_of(tmp_path, step(trials=36)), tmp_path, player=Interrupting(3, list))
    assert (tmp_path / TRIALS).read_bytes().startswith(b"format_version,participant,session,")
    rows = trials_of(tmp_path)
    assert {(row["participant"], row["source"]) for row in rows} == {("007", "lab")}
    missed = rows.pop(2)
    cells = ("response_key", "response_colour", "rt_ms", "correct", "outcome")
    assert [missed[name] for name in cells] == ["", "", "", "0", "timeout"]
    keys = record_of(tmp_path)["key_map"]
    for row in rows:
        assert re.fullmatch(r"\d+\.\d{3}", row["rt_ms"])
        assert row["correct"] == str(int(keys[row["response_key"]] == row["ink_colour"]))


def test_each_trial_is_on_disk_before_its_card_is_taken_away(tmp_path):
    class Watcher:
        def __init__(self):
            self.person, self.cards, self.counts = person(), 0, []

        def react(self, screen):
            self.cards += isinstance(screen, TrialScreen)
            if isinstance(screen, Blank):
                self.counts.append(len(trials_of(tmp_path)) - self.cards)
            return self.person.react(screen)

    sit(protocol_of(tmp_path, SHORT), tmp_path, player=(watcher := Watcher()))
    assert watcher.counts == [0] * 35


def test_an_exception_loses_nothing_and_the_session_file_says_so(tmp_path):
    with pytest.raises(ZeroDivisionError):
        sit(protocol_of(tmp_path, SHORT), tmp_path, player=Interrupting(6, lambda: 1 / 0))
    record = record_of(tmp_path)
    assert (record["completed"], record["stopped"]) == (False, "error: ZeroDivisionError")
    assert len(trials_of(tmp_path)) == 5


def test_escape_just_after_a_response_keeps_that_response(tmp_path):
    player = Interrupting(4, lambda: [Press("d", 400), Press("escape", 405)], "escape")
    with pytest.raises(Stopped):
        sit(protocol_of(tmp_path, SHORT), tmp_path, player=player)
    assert [row["rt_ms"] for row in trials_of(tmp_path)][3:] == ["400.000"]


@pytest.mark.parametrize("stopped", [False, True])
@pytest.mark.parametrize("card", [1, 5, 13, 14, 20, 29, 30, 40])
def test_a_pause_or_a_resume_goes_on_at_the_next_trial_after_a_warm_up(tmp_path, card, stopped):
    protocol = protocol_of(tmp_path, step("practice", criterion=0) + SHORT * 2)
    sit(protocol, tmp_path / "whole")
    if stopped:
        stop_at(card, protocol, tmp_path)
        assert len(trials_of(tmp_path)) == card - 1
        record = sit(protocol, tmp_path, again=True)
    else:
        record = sit(protocol, tmp_path, player=Interrupting(card, escape))
    rows = trials_of(tmp_path)
    assert cards_dealt(rows) == cards_dealt(trials_of(tmp_path / "whole"))
    assert [int(row["trial"]) for row in rows] == list(range(1, len(rows) + 1))
    assert [row["trial"] for row in rows if row["after_gap"] == "1"] == [str(card)]
    assert rows[card - 1]["phase"] == ("practice" if card <= 12 else "warmup")
    assert rows[card - 1]["previous_congruency"] == ""
    assert [gap["reason"] for gap in record["gaps"]] == ["pause", "resumed"][: 1 + stopped]
    assert record["completed"]


@pytest.mark.parametrize("keep", [1, 40, -2, -1])
def test_a_half_written_row_is_set_aside_and_its_trial_run_again(tmp_path, keep):
    protocol = protocol_of(tmp_path, SHORT)
    stop_at(9, protocol, tmp_path)
    *whole, last = (tmp_path / TRIALS).read_bytes().splitlines(keepends=True)
    (tmp_path / TRIALS).write_bytes(b"".join(whole) + last[:keep] + bytes(50))
    record = sit(protocol, tmp_path, again=True)
    assert record["half_written_rows"] == [{"table": "trials", "text": last[:keep].decode()}]
    assert [int(card[2]) for card in cards_dealt(trials_of(tmp_path))] == list(range(1, 17))
    assert (tmp_path / TRIALS).read_bytes().startswith(b"".join(whole))


KILLED = """
import os, signal, sys, time
from pathlib import Path
from random import Random
from strooplab.experiment.design.protocol import load_protocol
from strooplab.experiment.running.screens import Blank, TrialScreen
from support.sessions import person, sit

class Witness:
    # Notes each card once it has left the screen, by the RT that only this response has.
    def __init__(self, rng):
        self.person, self.pending = person(rng.random()), None
    def react(self, screen):
        if self.pending and isinstance(screen, Blank):
            os.write(1, self.pending)
        presses = self.person.react(screen)
        answered = presses and isinstance(screen, TrialScreen) and presses[0].time_ms < 3000
        self.pending = answered and b"%.3f\\n" % presses[0].time_ms
        if answered:
            os.write(started, b".")
        return presses

protocol, rng = load_protocol("study.toml"), Random(1)
for kill in range(100):
    waiting, started = os.pipe()
    options = {"again": True} if kill else {"durable": True}
    if (child := os.fork()) == 0:
        sit(protocol, Path("."), player=Witness(rng), **options)
        os._exit(0)
    os.close(started)
    for _ in range(rng.randint(1, 6)):
        os.read(waiting, 1)
    time.sleep(rng.uniform(0, 0.004))
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    os.close(waiting)
    if rng.random() < 0.3:
        with open("sub-007_ses-1_trials.csv", "ab") as file:
            file.write(b"1,007,1,stu")
"""


@pytest.mark.slow
def test_a_hundred_kills_lose_and_double_no_trial(tmp_path):
    need(hasattr(os, "fork"), "this test needs fork")
    protocol = protocol_of(tmp_path, step(trials=144, repeat=20))
    done = subprocess.run(
        [sys.executable, "-c", KILLED],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(TESTS)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert record_of(tmp_path)["completed"] is False
    record = sit(protocol, tmp_path, again=True)
    sit(protocol, tmp_path / "whole")
    rows = trials_of(tmp_path)
    assert sum(gap["after"] == "crash" for gap in record["gaps"]) == 100
    assert cards_dealt(rows) == cards_dealt(trials_of(tmp_path / "whole"))
    assert [int(row["trial"]) for row in rows] == list(range(1, len(rows) + 1))
    logged = iter(row["rt_ms"] for row in rows)
    assert len(witnessed := done.stdout.split()) > 150
    assert all(rt_ms in logged for rt_ms in witnessed)


def test_a_session_is_never_overwritten_nor_one_whose_id_differs_only_in_case(tmp_path):
    protocol = protocol_of(tmp_path, SHORT)
    sit(protocol, tmp_path, "Ab1")
    before = {path: path.read_bytes() for path in tmp_path.glob("sub-*")}
    with pytest.raises(StrooplabError, match=r"--resume.*--session 2.*Ab2"):
        sit(protocol, tmp_path, "Ab1")
    for session in (1, 2):
        with pytest.raises(StrooplabError, match="letter case"):
            sit(protocol, tmp_path, "aB1", session=session)
    with pytest.raises(StrooplabError, match="is complete"):
        sit(protocol, tmp_path, "Ab1", again=True)
    assert {path: path.read_bytes() for path in tmp_path.glob("sub-*")} == before


@pytest.mark.parametrize(
    "participant", ["../x", "a/b", r"a\b", "/tmp/x", "..", "", "=1+1", "-x", "a b", "a:b", "x" * 99]
)
def test_an_id_cannot_leave_the_folder_or_be_a_formula(tmp_path, participant):
    with pytest.raises(StrooplabError, match="id"):
        sit(protocol_of(tmp_path, SHORT), tmp_path / "data", participant)
    assert [path.name for path in tmp_path.iterdir()] == ["study.toml"]


@pytest.mark.slow
def test_two_processes_cannot_write_one_session(strooplab, tmp_path):
    with enrol(protocol_of(tmp_path, SHORT), Study(tmp_path / "data"), "007") as log:
        log.begin()
        for command in (
            ["run", "study.toml", "--participant", "007", "--resume"],
            ["note", "007", "text"],
            ["withdraw", "007", "--yes"],
        ):
            assert "open in another strooplab" in strooplab(*command, ok=False).stderr


def test_resuming_is_refused_with_other_settings_or_a_file_saved_by_a_spreadsheet(tmp_path):
    protocol = protocol_of(tmp_path, SHORT)
    stop_at(5, protocol, tmp_path)
    changed = protocol_of(tmp_path, "[timing]\nblank_ms = 99\n" + SHORT)
    with pytest.raises(StrooplabError, match=r"timing blank_ms was 250.*now 99"):
        resume(changed, Study(tmp_path), "007")
    with pytest.raises(StrooplabError, match="Did you mean 007"):
        resume(protocol, Study(tmp_path), "7")
    saved = (tmp_path / TRIALS).read_bytes().replace(b",", b";")
    (tmp_path / TRIALS).write_bytes(saved)
    with pytest.raises(StrooplabError, match="not as strooplab wrote it"):
        sit(protocol, tmp_path, again=True)
    assert (tmp_path / TRIALS).read_bytes() == saved


def test_a_log_that_is_open_in_excel_is_named_before_any_card_is_shown(tmp_path, monkeypatch):
    protocol, opened = protocol_of(tmp_path, SHORT), Path.open
    stop_at(5, protocol, tmp_path)

    def locked(path, mode="r", *rest, **options):
        if path.name == TRIALS and "r" not in mode:
            raise PermissionError(13, "Permission denied")
        return opened(path, mode, *rest, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", locked)
        with pytest.raises(StrooplabError, match=f"{TRIALS}.*Close it in Excel.*repeat"):
            sit(protocol, tmp_path, again=True, player=Interrupting(1, pytest.fail))
    assert sit(protocol, tmp_path, again=True)["completed"]


def test_a_person_cannot_resume_a_simulated_session(tmp_path):
    protocol = protocol_of(tmp_path, SHORT)
    stop_at(5, protocol, tmp_path, source="simulated")
    with pytest.raises(StrooplabError, match="holds simulated data"):
        sit(protocol, tmp_path, again=True)


def test_a_folder_that_cannot_be_written_is_refused_before_the_window(strooplab, tmp_path):
    (tmp_path / "file").write_text("")
    done = strooplab("run", "classic", "--participant", "1", "--out", "file/data", ok=False)
    assert "--out" in done.stderr


def test_without_a_screen_the_id_is_not_used_up(strooplab, tmp_path):
    need(sys.platform == "linux", "only Linux can be without a screen")
    assert "no screen" in strooplab("run", "classic", "--participant", "1", ok=False).stderr
    assert not list((tmp_path / "data").glob("sub-*"))
