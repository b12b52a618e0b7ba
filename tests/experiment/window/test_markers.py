"""Serial, parallel and LSL markers from the real window."""

import json
import os
import select
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from strooplab.experiment.window.marker_devices import _Port, parallel_port, serial_port
from strooplab.stimuli.errors import StrooplabError
from support.classroom import until
from support.needs import need
from support.rig import Rig, loopback_only, run_command
from support.running import play
from support.sessions import (
    record_of,
    trials_of,
)

RUN = ("study.toml", "--participant", "007")


CODES = {"congruent": 11, "incongruent": 13}


def expected_markers(rows):
    pairs = ((CODES[row["congruency"]], 1 if row["correct"] == "1" else 2) for row in rows)
    return [100, *(code for pair in pairs for code in pair), 101]


def test_serial_markers_follow_each_card_and_response(screen, tmp_path, data, terminal):
    with Rig.run(screen, tmp_path, *RUN, "--serial", os.ttyname(terminal[1].fileno())) as rig:
        play(rig)
        assert rig.finish()[0] == 0
    received = b""
    while select.select([terminal[0]], [], [], 0.2)[0]:
        received += terminal[0].read(4096)
    assert [code for code in received if code] == expected_markers(trials_of(data))
    assert received.count(0) > 17
    assert received[-1] == 0


def test_a_device_lost_midway_is_logged_and_costs_no_trial(screen, tmp_path, data, terminal):
    with Rig.run(screen, tmp_path, *RUN, "--serial", os.ttyname(terminal[1].fileno())) as rig:
        play(rig, 5)
        onset = rig.next_card()
        time.sleep(0.2)
        terminal[0].close()
        play(rig, 12, onset)
        status, output = rig.finish()
    assert (status, len(trials_of(data))) == (0, 17)
    assert [loss["trial"] for loss in record_of(data)["markers_lost"]] == [6]
    assert "failed at trial 6" in output


@pytest.mark.parametrize("option", ["--serial", "--parallel"])
def test_a_missing_device_stops_the_run_before_it_starts(strooplab, screen, tmp_path, data, option):
    done = strooplab("run", *RUN, option, tmp_path / "absent", display=screen.display, ok=False)
    assert f"The {option[2:]} port" in done.stderr
    assert not list(data.glob("sub-*"))


def test_parallel_markers_reach_the_driver(screen, tmp_path, data):
    """There is no port here, so a stand-in for pyparallel takes what PsychoPy sends."""
    (tmp_path / "parallel.py").write_text(
        "class Parallel:\n"
        "    def __init__(self, path): self.file = open(path, 'wb', buffering=0)\n"
        "    def setData(self, code): self.file.write(bytes([code]))\n"
    )
    with Rig.run(screen, tmp_path, *RUN, "--parallel", "lines") as rig:
        play(rig)
        assert rig.finish()[0] == 0
    codes = [code for code in (tmp_path / "lines").read_bytes() if code]
    assert codes == expected_markers(trials_of(data))


RECORDER = """
import json, os, pylsl
inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", "strooplab", timeout=60)[0])
samples = []
while not samples or samples[-1][0] != 101:
    (code,), stamp = inlet.pull_sample(timeout=60)
    samples.append((code, stamp))
with open("lsl.part", "w") as file:
    json.dump(samples, file)
os.rename("lsl.part", "lsl.json")
"""


def test_lsl_markers_reach_a_real_inlet_with_the_logs_times(screen, tmp_path, data):
    works = shutil.which("unshare") and subprocess.run(loopback_only("true")).returncode == 0
    need(works, "this test needs a network namespace")
    (tmp_path / "recorder.py").write_text(RECORDER)
    run = shlex.join(run_command(*RUN, "--lsl"))
    with Rig(screen, loopback_only(f"exec {run} --lsl-wait 0.5"), tmp_path) as rig:
        assert "Nothing recorded the LSL stream" in rig.finish()[1]
    with Rig(screen, loopback_only(f'"$0" recorder.py & exec {run}'), tmp_path) as rig:
        play(rig)
        assert rig.finish()[0] == 0
    until((tmp_path / "lsl.json").exists)  # The recorder may end after the run.
    codes, stamps = zip(*json.loads((tmp_path / "lsl.json").read_text()), strict=True)
    rows = trials_of(data)
    assert list(codes) == expected_markers(rows)
    errors = [
        abs((response - onset) * 1000 - float(row["rt_ms"]))
        for onset, response, row in zip(stamps[1:-1:2], stamps[2::2], rows, strict=True)
    ]
    assert sorted(errors)[8] < 0.5


def test_a_busy_computer_loses_no_serial_marker(terminal, monkeypatch):
    write = os.write

    def write_and_be_kept_waiting(*arguments):
        written = write(*arguments)
        time.sleep(0.01)
        return written

    monkeypatch.setattr(os, "write", write_and_be_kept_waiting)
    with closing(serial_port(os.ttyname(terminal[1].fileno()), 9600)) as port:
        port.send(11, 0)
    assert [terminal[0].read(1) for _ in range(3)] == [b"\0", bytes([11]), b"\0"]


def test_a_stalled_serial_device_is_reported_and_not_waited_for(terminal):
    import termios

    with closing(serial_port(os.ttyname(terminal[1].fileno()), 9600)) as port:
        termios.tcflow(terminal[1], termios.TCOOFF)
        with pytest.raises(OSError):
            port.send(11, 0)


class LatchingBox:
    """Keeps each code on its lines. Writes fail as `failures` says: before or after the byte."""

    def __init__(self, failures):
        self.failures, self.writes, self.levels = failures, 0, []

    def write(self, code):
        failure = self.failures.get(self.writes)
        self.writes += 1
        if failure != "before":
            self.levels.append(code)
        if failure:
            raise TimeoutError


def test_a_0_follows_a_code_whose_write_went_out_but_was_reported_as_failed():
    box = LatchingBox({1: "after"})
    with closing(_Port("box", box.write, list)) as port, pytest.raises(TimeoutError):
        port.send(11, 0)
    assert box.levels == [0, 11, 0]


def test_a_0_that_fails_is_sent_again():
    box = LatchingBox({2: "before"})
    with closing(_Port("box", box.write, list)) as port:
        port.send(11, 0)
        until(lambda: box.writes == 4, 10)
        port.send(11, 0)
    assert box.levels == [0, 11, 0, 11, 0]


def test_lines_that_stayed_high_are_reported_at_the_marker_that_they_may_hide():
    box = LatchingBox(dict.fromkeys((2, 3, 4), "before"))
    with closing(_Port("box", box.write, list)) as port:
        port.send(11, 0)
        until(lambda: box.writes == 5, 10)
        with pytest.raises(OSError, match="did not return to 0"):
            port.send(11, 0)
    assert box.levels == [0, 11, 11, 0]


@pytest.mark.slow
def test_windows_without_a_parallel_driver_is_told_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "psychopy.parallel", SimpleNamespace(ParallelPort=None))
    with pytest.raises(StrooplabError, match=r"has no driver.*InpOut"):
        parallel_port("0x0378")
