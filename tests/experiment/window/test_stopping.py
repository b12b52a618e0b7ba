"""Pauses, stops, kills and a full disk in the real window: none loses a finished trial."""

import os
import subprocess
import time
from random import Random

from support.rig import Rig
from support.running import RUN, answer, stop
from support.sessions import (
    QUICK,
    SHORT,
    cards_dealt,
    protocol_of,
    record_of,
    sit,
    step,
    trials_of,
    write_protocol,
)


def close_window(rig):
    """Send what a window manager sends when the close button is clicked."""
    from Xlib.display import Display
    from Xlib.protocol.event import ClientMessage

    server = Display(rig.screen.display)
    for window in server.screen().root.query_tree().children:
        data = (32, [server.intern_atom("WM_DELETE_WINDOW"), 0, 0, 0, 0])
        kind = server.intern_atom("WM_PROTOCOLS")
        window.send_event(ClientMessage(window=window, client_type=kind, data=data))
    server.sync()
    server.close()


def test_no_way_of_stopping_loses_a_trial_and_resume_finishes_the_same_sequence(
    strooplab, screen, tmp_path, data
):
    ways = [
        ("escape", stop),
        ("window closed", close_window),
        ("SIGTERM", lambda rig: rig.process.terminate()),
        (None, lambda rig: rig.process.kill()),
    ]
    for number, (reason, way) in enumerate(ways):
        with Rig.run(screen, tmp_path, *RUN, *["--resume"] * bool(number)) as rig:
            answer(rig, rig.start(), 4, after_s=0.25)
            way(rig)
            status, output = rig.finish()
        record = record_of(data)
        assert status != 0
        assert (record["completed"], record["stopped"]) == (False, reason)
        assert len(trials_of(data)) == 4 * (number + 1)
        assert reason is None or "--photodiode --resume" in output
    assert "--resume" in strooplab("run", *RUN, display=screen.display, ok=False).stderr
    strooplab("analyze", "data", "--no-report")
    with Rig.run(screen, tmp_path, *RUN, "--resume") as rig:
        answer(rig, rig.start(), 5)
        assert rig.finish()[0] == 0
    sit(protocol_of(tmp_path, QUICK + SHORT), tmp_path / "whole")
    assert cards_dealt(trials_of(data)) == cards_dealt(trials_of(tmp_path / "whole"))


def test_kills_at_random_moments(screen, tmp_path, data):
    """Each kill costs a start of PsychoPy. KILLS=100 runs the long form."""
    kills, rng, gone = int(os.environ.get("KILLS", 4)), Random(2), []
    protocol = protocol_of(tmp_path, QUICK + step(trials=16, neutral=False, repeat=kills))
    for number in range(kills):
        with Rig.run(screen, tmp_path, *RUN, *["--resume"] * bool(number)) as rig:
            before, onset, answered = len(trials_of(data)), rig.start(), 0
            killer = f"sleep {rng.uniform(0, 0.7)}; kill -9 {rig.process.pid}"
            with subprocess.Popen(["sh", "-c", killer]):
                while onset:
                    rig.answer(onset, 0.02)
                    answered += bool(rig.wait(lit=False, timeout=2) and rig.wait(True, 2))
                    onset = rig.lit() and rig.process.poll() is None and time.perf_counter()
        gone.append(len(trials_of(data)) - before - answered)
    # The card that was up at the kill may or may not have been saved.
    assert set(gone) <= {0, 1}
    sit(protocol, data, again=True)
    sit(protocol, tmp_path / "whole")
    assert cards_dealt(trials_of(data)) == cards_dealt(trials_of(tmp_path / "whole"))


def test_escape_pauses_and_space_goes_on(screen, tmp_path, data):
    with Rig.run(screen, tmp_path, *RUN, "--pilot") as rig:
        answer(rig, rig.start(), 3)
        rig.keys.tap("escape")
        answer(rig, rig.start(), 15)
        assert rig.finish()[0] == 0
    rows = trials_of(data)
    assert [row["trial"] for row in rows if row["phase"] == "warmup"] == ["1", "4"]
    assert {row["pilot"] for row in rows} == {"1"}


def test_a_full_disk_stops_the_run_and_leaves_whole_rows(screen, tmp_path, data):
    import resource

    write_protocol(tmp_path, QUICK + step(trials=72))
    with Rig.run(screen, tmp_path, *RUN) as rig:
        onset = rig.start()
        resource.prlimit(rig.process.pid, resource.RLIMIT_FSIZE, (3000, 3000))
        while onset:
            _, onset = answer(rig, onset, 1)
        status, output = rig.finish()
    assert status != 0
    assert "_trials.csv: cannot be written" in output
    assert "--resume" in output
    assert f",{len(trials_of(data)) + 1}," in output.split("Not saved:")[1]
    assert (data / "sub-007_ses-1_trials.csv").read_bytes().endswith(b"\r\n")
