"""Which key the real window logs, and at what time."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

import numpy as np
import pytest

from strooplab.experiment.design.keys import RESPONSE_KEYS
from support.needs import need
from support.rig import Rig
from support.running import RUN, answer, run_after, stop
from support.sessions import (
    SHORT,
    record_of,
    trials_of,
    write_protocol,
)
from support.window import run_script

# Wide, because other programs may be running. The benchmark has the real figures.
SLACK_MS = 60


def test_taps_held_keys_early_presses_and_two_keys_at_once(screen, tmp_path, data):
    write_protocol(
        tmp_path, "[timing]\nblank_ms = 200\nfixation_ms = 400\ndeadline_ms = 1500\n" + SHORT
    )
    with Rig.run(screen, tmp_path, *RUN) as rig:
        keys = rig.keys
        tap = rig.answer(rig.start(), 0.3, "f", hold_s=0)
        rig.wait(lit=False)
        keys.down("j")  # Early, then held over the onset and into auto-repeat.
        onset = rig.wait(lit=True)
        time.sleep(0.7)
        keys.up("j")
        after_held = rig.answer(onset, 0.9, "k")
        onset = rig.next_card()
        keys.tap("q")
        time.sleep(0.3)
        keys.down("d")
        keys.down("k")
        keys.up("k")
        rig.next_card()  # D stays down through a whole card, which times out.
        rig.wait(lit=False)
        keys.up("d")
        rig.wait(lit=True)
        stop(rig)
    rows = trials_of(data)
    cells = ("response_key", "early_presses", "unmapped_presses", "extra_presses")
    assert [tuple(row[cell] for cell in cells) for row in rows] == [
        ("f", "0", "0", "0"),
        ("k", "1", "0", "0"),
        ("d", "0", "1", "1"),
        ("", "0", "0", "0"),
    ]
    assert [float(row["rt_ms"]) for row in rows[:2]] == pytest.approx(
        [tap, after_held], abs=SLACK_MS
    )
    assert rows[3]["outcome"] == "timeout"
    assert ",q," not in (data / "sub-007_ses-1_trials.csv").read_text()


def test_a_step_of_the_wall_clock_is_taken_out_and_logged(screen, tmp_path, data):
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    need(library, "this test needs faketime")
    (offset := tmp_path / "offset").write_text("+0")
    faked = {
        "LD_PRELOAD": str(library),
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
    # Python's own sleep fails under faketime.
    sleep = "import select, time; time.sleep = lambda seconds: select.select([], [], [], seconds)"
    with Rig(screen, [*run_after(sleep), *RUN], tmp_path, env=faked) as rig:
        onset, intervals = rig.start(), []
        for seconds in ("+0", "+30", "+28", "+28"):
            time.sleep(0.1)
            (tmp_path / "next").write_text(seconds)
            (tmp_path / "next").replace(offset)
            intervals.append(rig.answer(onset, 0.3))
            onset = rig.next_card()
        assert "2 of the cards met a jump of the clock" in stop(rig)[1]
    rows = trials_of(data)
    assert [float(row["rt_ms"]) for row in rows] == pytest.approx(intervals, abs=SLACK_MS)
    steps = [round(float(row["clock_step_ms"] or 0)) for row in rows]
    assert steps == [0, 30_000, -2000, 0]


BREAKAGES = {
    "import": "import sys; sys.modules['psychtoolbox.hid'] = None",
    "silence": "from psychopy.hardware import keyboard; keyboard._KeyBuffer.start = lambda _: None",
}


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_a_dead_keyboard_stops_the_run_unless_coarse_timing_is_accepted(
    screen, tmp_path, data, breakage
):
    command = [*run_after(BREAKAGES[breakage]), "study.toml", "--participant"]
    with Rig(screen, [*command, "006"], tmp_path) as rig:
        if breakage == "silence":
            rig.wait_for_page()
            rig.keys.tap("space")
        status, output = rig.finish()
    assert status != 0
    assert "psychtoolbox" in output
    assert "--coarse-timing" in output
    with Rig(screen, [*command, "007", "--coarse-timing"], tmp_path) as rig:
        onset = rig.start()
        intervals = [rig.answer(onset, 0.05, "f", hold_s=1.5)]  # Auto-repeat answers no card.
        intervals += answer(rig, rig.wait(lit=True), 16)[0]
        assert "timed coarsely" in rig.finish()[1]
    assert record_of(data)["keyboard_backend"] == "window"
    logged = [float(row["rt_ms"]) for row in trials_of(data)]
    assert [row["response_key"] for row in trials_of(data)] == ["f"] + ["d"] * 16
    assert abs(median(np.subtract(logged, intervals))) < SLACK_MS


def test_a_user_who_may_not_have_real_time_priority_can_run_a_session(screen, tmp_path, data):
    """Psychtoolbox's own warning about that crashes Python."""
    limits = ["prlimit", "--rtprio=0", *["unshare", "--map-root-user"] * (os.geteuid() == 0)]
    assert subprocess.run([*limits, "chrt", "-f", "1", "true"], capture_output=True).returncode
    with Rig(screen, [*limits, *run_after("pass"), *RUN], tmp_path) as rig:
        answer(rig, rig.start(), 17)
        status, output = rig.finish()
    assert (status, record_of(data)["keyboard_backend"]) == (0, "ptb")
    assert "PTB-CRITICAL" not in output


def test_lost_focus_is_flagged(screen, tmp_path, data):
    from Xlib import X
    from Xlib.display import Display

    with Rig.run(screen, tmp_path, *RUN) as rig:
        _, onset = answer(rig, rig.start(), 2)
        server = Display(screen.display)
        (ours,) = [
            w for w in server.screen().root.query_tree().children if w.get_attributes().map_state
        ]
        for window in (ours, server.screen().root, ours):
            window.set_input_focus(X.RevertToParent, X.CurrentTime)
            server.sync()
            time.sleep(0.1)
        answer(rig, onset, 2, after_s=0.5)
        server.close()
        stop(rig)
    assert [row["lost_focus"] for row in trials_of(data)] == ["0", "0", "1", "0"]


def test_keys_typed_into_another_window_answer_nothing_and_unnamed_ones_do_no_harm(
    screen, tmp_path
):
    source = """
        import time
        from Xlib import X
        from Xlib.display import Display
        with open_window(load_language()) as window:
            keys, server = VirtualKeyboard(os.environ["DISPLAY"]), Display()
            ours = server.create_resource_object("window", window.display.handle._window)
            other = server.screen().root.create_window(0, 0, 9, 9, 0, 0)
            other.map()
            window.display.handle.on_key_press(None, 0)  # as Cocoa does
            for focus, typed in ((ours, ["d"]), (other, ["f", "escape"]), (ours, ["j"])):
                focus.set_input_focus(X.RevertToParent, X.CurrentTime)
                server.sync()
                time.sleep(0.1)
                for key in typed:
                    keys.tap(key)
                press = window.next_press(list("dfj"), 0, window.now() + 1000)
                print(press and press.key, window.disturbances().unmapped_presses)
    """
    assert run_script(screen, source, tmp_path).splitlines() == ["d 0", "None 2", "j 0"]


def test_every_allowed_key_arrives_once_by_its_name_however_short_the_tap(screen, tmp_path):
    source = """
        import time
        from strooplab.experiment.design.keys import RESPONSE_KEYS
        with open_window(load_language()) as window:
            keys, since = VirtualKeyboard(os.environ["DISPLAY"]), window.now()
            for key in RESPONSE_KEYS * 5:
                keys.tap(key, hold_s=0)
            time.sleep(0.5)
            while press := window.next_press(RESPONSE_KEYS, since, window.now() + 300):
                print(press.key)
    """
    assert run_script(screen, source, tmp_path).split() == list(RESPONSE_KEYS) * 5


def test_keys_are_labelled_by_the_keyboards_own_layout(screen, tmp_path):
    need(shutil.which("setxkbmap"), "this test needs setxkbmap")
    subprocess.run(["setxkbmap", "-display", screen.display, "de"], check=True)
    source = """
        import json
        with open_window(load_language()) as window:
            print(json.dumps(window.describe()["key_labels"]))
    """
    labels = json.loads(run_script(screen, source, tmp_path))
    assert labels == {"y": "Z", "z": "Y", "semicolon": "Ö", "slash": "-"}


def test_nothing_is_built_written_or_collected_between_onset_and_response(screen, tmp_path, data):
    source = """
        import gc, sys
        from pathlib import Path
        from strooplab.experiment.records.enrolment import enrol
        from strooplab.experiment.running.frontend import Press
        from strooplab.experiment.procedure import run_protocol
        from strooplab.experiment.design.protocol import load_protocol
        from strooplab.experiment.running.screens import TrialScreen
        from strooplab.experiment.records.study import Study

        SLOW = {"open", "write", "fsync", "collect", "draw", "_texture"}
        during, seen = False, set()

        def watch(frame, event, value):
            global during
            name = value.__name__ if event == "c_call" else frame.f_code.co_name
            if event == "return" and name == "_stamp":
                during = frame.f_locals["self"].shown.shows_card
            elif event == "return" and name == "next_press":
                during = False
            elif event == "call" and name == "draw" and "scene" in frame.f_locals:
                frame.f_locals["self"].shown = frame.f_locals["scene"]
            if name in SLOW and event in ("call", "c_call"):
                seen.add((name, during))

        class Player:
            def react(self, screen):
                if isinstance(screen, TrialScreen):
                    assert not gc.isenabled()
                    return [Press("d", 50)]
                return [Press("space", 50)] * hasattr(screen, "title")

        protocol = load_protocol("study.toml")
        with enrol(protocol, Study(Path("data")), "007") as log, window_with(Player()) as window:
            sys.setprofile(watch)
            run_protocol(protocol, log, window)
            sys.setprofile(None)
        watched = {("write", False), ("fsync", False), ("draw", False)} <= seen
        print([name for name, timed in seen if timed], watched)
    """
    assert run_script(screen, source, tmp_path).strip() == "[] True"
