"""A lab's own designs in the real window, with injected keys and clicks."""

import json
import time

import numpy as np
import pytest

from strooplab.experiment.design.protocol import protocol_path
from support.rig import Rig
from support.running import RUN
from support.sessions import record_of, step, trials_of, write_protocol

INKS = {"red": (230, 30, 30), "green": (34, 196, 112), "blue": (47, 107, 255)}


def ink_in(screen, box):
    """The commonest ink in a part of the screen, and how many pixels wide it reaches."""
    pixels = np.array(screen.picture().crop(box).convert("RGB"))
    masks = {name: (pixels == rgb).all(axis=2) for name, rgb in INKS.items()}
    name = max(masks, key=lambda name: masks[name].sum())
    return name, np.ptp(np.flatnonzero(masks[name].any(axis=0)))


def test_an_emotional_stroop_with_arms_and_jitter_survives_a_kill(strooplab, screen, tmp_path):
    (tmp_path / "words.csv").write_text(
        "word,count,category\nwhisky sour,3,alcohol\ncup,3,neutral\n"
    )
    top = 'display = "plain"\ncolours = ["red", "green", "blue"]\nkeys = ["j", "k", "l"]\n'
    top += 'arms = ["control", "primed"]\ncontrasts = ["category=alcohol,neutral"]\n'
    top += "[timing]\nblank_ms = [100, 300]\nfixation_ms = 40\n"
    write_protocol(tmp_path, top + step(items="words.csv", arm="primed") + step(arm="control"))
    data, truth = tmp_path / "data", {True: [], False: []}
    for extra, trials in ((("--arm", "primed"), 8), (("--resume",), 12)):
        with Rig.run(screen, tmp_path, *RUN, *extra) as rig:
            onset = rig.start()
            keys = {colour: key for key, colour in record_of(data)["key_map"].items()}
            for trial in range(trials):
                time.sleep(0.1)
                ink, width = ink_in(screen, (200, 230, 1080, 350))
                interval = rig.answer(onset, 0.3 + 0.1 * (width > 250), keys[ink])
                truth[width > 250] += [interval] * (trial > 0)
                onset = rig.next_card() if trial < 11 else None
            if trials == 12:
                status, output = rig.finish()
    assert (status, "primed" in output) == (0, False)
    rows = [row for row in trials_of(data) if row["phase"] == "test"]
    assert {(row["arm"], row["correct"]) for row in rows} == {("primed", "1")}
    assert [row["position"] for row in rows] == [str(n) for n in range(1, 19)]
    assert np.ptp([float(row["blank_ms"]) for row in rows]) > 100
    effects = json.loads(strooplab("analyze", "data", "--json", "--no-report").stdout)["effects"]
    injected = np.mean(truth[True]) - np.mean(truth[False])
    assert effects["alcohol_vs_neutral"]["mean_ms"] == pytest.approx(injected, abs=10)


def test_a_scanner_run_counts_its_onsets_from_the_trigger(screen, tmp_path):
    times = "[timing]\nblank_ms = 200\nfixation_ms = 100\ndeadline_ms = 300\ntrial_ms = 600\n"
    write_protocol(tmp_path, times + step("scanner") + step(trials=16, neutral=False))
    with Rig.run(screen, tmp_path, *RUN) as rig:
        rig.wait_for_page()
        rig.keys.tap("space")
        assert rig.wait(lit=True, timeout=2) is None
        zero = time.perf_counter()
        rig.keys.tap("5")
        seen = [rig.wait(lit=True), *(rig.next_card() for _ in range(16))]
        assert rig.finish()[0] == 0
    logged = np.array([float(row["scan_onset_ms"]) for row in trials_of(tmp_path / "data")])
    assert np.median(np.abs(logged - (np.array(seen) - zero) * 1000)) < 15
    assert np.median(np.abs(logged - 300 - 600 * np.arange(17))) < 15


def test_squared_is_played_by_mouse_and_ends_on_time(screen, tmp_path):
    whole = protocol_path("squared").read_text(encoding="utf-8")
    top, *_, block = whole.split("[[step]]")
    write_protocol(tmp_path, f"{top}[[step]]{block}".replace("duration_s = 90", "duration_s = 6"))
    data, clicks = tmp_path / "data", 0
    with Rig.run(screen, tmp_path, *RUN) as rig:
        while not (data / "sub-007_ses-1_session.json").exists() or not rig.wait(True, 0.5):
            assert rig.process.poll() is None, rig.output()
            rig.keys.click(640, 684)
            time.sleep(0.1)
        while rig.wait(lit=True, timeout=2):
            time.sleep(0.25)
            if not rig.lit():
                break
            ink, _ = ink_in(screen, (500, 150, 780, 260))
            # RED is the shorter word.
            widths = [ink_in(screen, (x - 130, 330, x + 130, 430))[1] for x in (482, 798)]
            rig.keys.click(482 if (widths[0] < widths[1]) == (ink == "red") else 798, 382)
            clicks += 1
            rig.wait(lit=False)
        rig.keys.click(640, 684)
        assert rig.finish()[0] == 0
    rows = trials_of(data)
    assert len(rows) in (clicks, clicks - 1)
    assert {(row["response_key"], row["earned"]) for row in rows} == {("mouse", "1")}
    assert 4500 < float(rows[-1]["elapsed_ms"]) < 6600
