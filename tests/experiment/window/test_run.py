"""What `strooplab run` shows in the real window is what it logs and `analyze` finds."""

import json
import time

import numpy as np
import pytest

from strooplab.stimuli.language import load_language
from strooplab.stimuli.stroopd.art import CardFace
from strooplab.stimuli.stroopd.cards import Card, Colour, Kind
from support.rig import Rig
from support.running import RUN, answer
from support.sessions import (
    QUICK,
    SHORT,
    record_of,
    step,
    trials_of,
    write_protocol,
)


def card_reader():
    """Reads a card off the screen as a person would: by its pixels."""
    cards = [Card(Kind.SPLATTER, word, ink) for word in Colour for ink in Colour]
    faces = {card: CardFace(card, load_language()).draw(720).convert("RGB") for card in cards}
    plates = {card: np.array(face, int)[196:236, 54:254] for card, face in faces.items()}

    def read(screen):
        seen = np.array(screen.picture().crop((540, 268, 740, 308)), int)
        return min(plates, key=lambda card: np.abs(plates[card] - seen).sum())

    return read


def test_a_whole_protocol_and_its_analysis_recover_the_injected_delay(strooplab, screen, tmp_path):
    steps = (
        step("instructions") + step("practice", trials=4) + step(trials=16, neutral=False, repeat=2)
    )
    write_protocol(tmp_path, 'background = "chain"\n' + QUICK + steps)
    read, data = card_reader(), tmp_path / "data"
    with Rig.run(screen, tmp_path, *RUN) as rig:
        rig.wait_for_page()
        keys = {colour: key for key, colour in record_of(data)["key_map"].items()}
        while not record_of(data)["completed"] and rig.process.poll() is None:
            if onset := rig.wait(lit=True, timeout=1.5):
                time.sleep(0.1)
                card = read(screen)
                rig.answer(onset, 0.3 + 0.12 * (card.word != card.ink), keys[card.ink])
                rig.wait(lit=False)
            else:
                rig.keys.tap("space")
        status, output = rig.finish()
    assert status == 0
    assert "32, 100.0% correct" in output
    assert str(data / "sub-007_ses-1_trials.csv") in output
    record = record_of(data)
    assert (record["keyboard_backend"], record["screen_size"]) == ("ptb", [1280, 720])
    assert (data / "codebook.md").exists()
    results = json.loads(strooplab("analyze", "data", "--json").stdout)
    assert results["effects"]["stroop"]["mean_ms"] == pytest.approx(120, abs=10)
    assert (tmp_path / "results" / "report.html").exists()


def test_the_window_shows_the_scene_pixel_for_pixel_with_the_photodiode(screen, tmp_path):
    from strooplab.experiment.design.protocol import load_protocol
    from strooplab.experiment.running.screens import KeyMap, TrialScreen
    from strooplab.stimuli.tasks.stroopd.task import card_trial

    with Rig.run(
        screen, tmp_path, write_protocol(tmp_path, 'hand = "patches"\n' + SHORT), *RUN[1:]
    ) as rig:
        rig.wait_for_page()
        assert screen.picture().crop((0, 0, 20, 20)).getcolors() == [(400, (0, 0, 0))]
        onset = rig.start()
        time.sleep(0.3)
        seen = screen.picture()
        answer(rig, onset, 1)
    assert seen.crop((0, 0, 20, 20)).getcolors() == [(400, (255, 255, 255))]
    row = trials_of(tmp_path / "data")[0]
    card = Card(Kind.SPLATTER, Colour(row["word"]), Colour(row["ink_colour"]))
    group = record_of(tmp_path / "data")["group"]
    task = load_protocol(tmp_path / "study.toml").task("ink", group - 1)
    assert " ".join(task.order) == row["hand_order"]
    trial = card_trial(card, int(row["artwork"][-1]), row["word"], load_language(), {})
    logged = TrialScreen(trial, KeyMap.of(task, str.upper, teaching=False), task)
    difference = np.array(seen, int) - np.array(logged.scene(load_language()).render())
    assert np.abs(difference[50:]).max() <= 2


def middle_and_outer_arrows(screen):
    """Where they point, by the side on which each is taller."""
    lit = np.array(screen.picture().convert("L"))[250:326] > 200
    halves = (
        (lit[:, x - 20 : x - 4].sum(axis=0).max(), lit[:, x + 4 : x + 20].sum(axis=0).max())
        for x in (640, 701)
    )
    return ["left" if left > right else "right" for left, right in halves]


def test_flanker_and_its_report_recover_the_injected_delay(strooplab, screen, tmp_path):
    write_protocol(tmp_path, QUICK + step(task="flanker", trials=24))
    truth = {True: [], False: []}
    with Rig.run(screen, tmp_path, *RUN) as rig:
        onset = rig.start()
        for trial in range(25):
            time.sleep(0.1)
            middle, outer = middle_and_outer_arrows(screen)
            key = {"left": "f", "right": "j"}[middle]
            interval = rig.answer(onset, 0.3 + 0.08 * (middle != outer), key)
            truth[middle != outer] += [interval] * (trial > 0)
            onset = rig.next_card() if trial < 24 else None
        assert "24, 100.0% correct" in rig.finish()[1]
    results = json.loads(strooplab("analyze", "data", "--json").stdout)
    injected = np.mean(truth[True]) - np.mean(truth[False])
    assert results["effects"]["flanker"]["mean_ms"] == pytest.approx(injected, abs=10)
    assert injected > 50
    assert "Flanker effect" in (tmp_path / "results" / "report.html").read_text(encoding="utf-8")
