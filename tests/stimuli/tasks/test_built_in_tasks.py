"""Flanker and Simon trials, judged from what is on the screen, and protocols of several tasks."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from strooplab.experiment import load_protocol
from strooplab.experiment.design.counterbalance import groups_of, steps_for
from strooplab.experiment.design.dealing import deal, trial_stream
from strooplab.stimuli import StrooplabError
from support.sessions import protocol_of, sit, step, trials_of
from support.tasks import PAGE


def dealt(name, group):
    protocol = load_protocol(name)
    return deal(protocol, protocol.step[-1], groups_of(protocol)[group], trial_stream(1, 1))


def pointing(sprite):
    """An arrow's head is its tallest part."""
    heights = np.array(sprite.art.draw(300))[:, :, 3].sum(axis=0, dtype=float)
    half = len(heights) // 2
    return "right" if heights[half + 1 :].max() > heights[: half - 1].max() else "left"


def test_a_flanker_trial_is_labelled_as_it_is_drawn():
    for trial in dealt("flanker", 0).trials[:16]:
        arrows = [pointing(sprite) for sprite in sorted(trial.shows, key=lambda s: s.x)]
        assert trial.answer == arrows.pop(2)
        assert set(arrows) == {trial.factors["flankers"]}
        assert (arrows[0] == trial.answer) == (trial.factors["congruency"] == "congruent")


@pytest.mark.parametrize("group", [0, 1])
def test_a_simon_trial_is_congruent_when_its_shape_is_on_the_side_of_its_key(group):
    run = dealt("simon", group)
    assert run.task.order[group] == "circle"
    for trial in run.trials[:16]:
        shape = trial.shows[0]
        assert trial.answer == ("square" if shape.art.draw(200).getpixel((1, 1))[3] else "circle")
        same_side = (shape.x < 0) == (run.task.order[0] == trial.answer)
        assert same_side == (trial.factors["congruency"] == "congruent")


def test_each_task_of_a_protocol_has_its_own_keys_and_columns(tmp_path):
    text = re.search(r"```toml\n(.*?)```", PAGE, re.S)[1] + step(task="simon", trials=8)
    record = sit(protocol_of(tmp_path, text), tmp_path)
    rows = [row for row in trials_of(tmp_path) if row["response"]]
    keys = {
        t: {r["response_key"] for r in rows if r["task"] == t} for t in ("flanker", "ink", "simon")
    }
    assert keys == {"flanker": {"left", "right"}, "ink": set("dfjk"), "simon": set("fj")}
    assert all(bool(row["ink_colour"]) == (row["task"] == "ink") for row in rows)
    assert next(iter(record["contrasts"])) == "flanker"
    assert {"stroop", "simon"} < set(record["contrasts"])


def test_each_task_comes_equally_often_in_each_place_and_after_each_other(tmp_path):
    tasks = ("flanker", "simon", "ink")
    text = "".join(step("instructions") + step(task=task) for task in tasks)
    protocol = protocol_of(tmp_path, "counterbalance_order = true\n" + text)
    orders = [[s.task for s in steps_for(protocol, group)] for group in groups_of(protocol)]
    assert all(order[::2] == order[1::2] for order in orders)
    assert set(Counter(p for order in orders for p in enumerate(order[::2])).values()) == {8}
    assert set(Counter(p for order in orders for p in pairwise(order[::2])).values()) == {8}


def test_a_share_of_congruent_trials_and_top_level_keys_work_for_any_task(tmp_path):
    text = 'keys = ["a", "l"]\n' + step(task="flanker", trials=40, congruent_share=0.8)
    assert list(sit(protocol_of(tmp_path, text), tmp_path)["key_map"]) == ["a", "l"]
    assert sum(row["congruency"] == "congruent" for row in trials_of(tmp_path)[1:]) == 32


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (step(task="flancker"), 'step 1: task cannot be "flancker". Did you mean "flanker"?'),
        (step(task="simon", trials=50), "over congruency and shape. Use 48 or 52."),
        ("tasks.simon.sise = 1\n" + step(task="simon"), '[tasks.simon]: there is no key "sise"'),
        ("tasks.simon.size = 1\n" + step(task="simon"), "size = 1 is too large"),
        ('tasks.simon.keys = ["f"]\n' + step(task="simon"), "keys must be two different keys"),
        ("tasks.simon.size = 0.1\n" + step(), "[tasks.simon]: no step has this task"),
        (
            'keys = ["a", "l"]\n' + step(task="simon") + step(task="flanker"),
            "each task has its own",
        ),
        (step(task="keys"), 'a block cannot have task = "keys"'),
    ],
)
def test_a_mistake_in_a_protocols_tasks_is_named(tmp_path, text, message):
    with pytest.raises(StrooplabError, match=re.escape(message)):
        protocol_of(tmp_path, text)
