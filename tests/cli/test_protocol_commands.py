"""`protocol check` and `protocol preview`."""

import json
import re
from functools import cache

import pytest
from PIL import Image

from strooplab.cli.actions.power import plan_sample
from strooplab.cli.actions.preview import preview_protocol
from strooplab.cli.actions.protocol_check import check_protocol
from strooplab.experiment.design.protocol import built_in_protocols, load_protocol
from strooplab.experiment.simulation.tour import tour
from strooplab.stimuli.errors import StrooplabError
from support.sessions import SHORT, protocol_of, step, write_protocol

TOP = 'display = "plain"\ncontrasts = ["category=drink,plain"]\n'
FAIR = "word,ink,count,category\nbeer,,4,drink\nboat,,4,plain\n"
ARMS = 'arms = ["a", "b"]\n'


@cache
def built_in(name):
    return check_protocol(load_protocol(name))


def codes(found):
    return {warning["code"] for warning in found["warnings"]}


def with_items(folder, items, blocks=None, top=""):
    (folder / "words.csv").write_text(items, encoding="utf-8")
    blocks = blocks or step(items="words.csv")
    return check_protocol(protocol_of(folder, TOP + top + step("practice") + blocks))


@pytest.mark.slow
def test_the_released_protocols_get_the_figures_of_power_and_the_reviewers_objections():
    (arm,) = built_in("stroopd")["arms"]
    stroop = arm["contrasts"]["stroop"]
    assert (arm["cards"], stroop["cells"]) == (544 + 72, {"congruent": 48, "incongruent": 48})
    assert round(stroop["reliability"], 2) == 0.32
    assert stroop["participants"]["20"] == plan_sample(20, trials=48).results["participants_needed"]
    assert codes(built_in("stroopd")) == {
        "few_trials",
        "predictable_answers",
        "background_conflict",
    }
    assert codes(built_in("classic")) == {"predictable_answers"}
    assert {"planning_control", "puzzle_keys"} <= codes(built_in("planning"))


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (FAIR, set()),
        (FAIR.replace("beer", "whisky"), {"word_length"}),
        (
            FAIR.replace("beer,,4", "beer,red,8,drink\nbeer,blue,8"),
            {"contingency", "unequal_answers"},
        ),
        (
            FAIR.replace("beer,,4,drink\n", "")
            + "beer,red,4,drink\nwine,blue,4,drink\nport,green,4,drink\nsake,yellow,4,drink\n",
            {"contingency"},
        ),
    ],
)
def test_what_else_differs_between_the_categories_is_named(tmp_path, items, expected):
    found = with_items(tmp_path, items)
    assert found["arms"][0]["contrasts"]["drink_vs_plain"]["cells"] == {"plain": 16, "drink": 16}
    assert codes(found) - {"few_trials"} == expected


@pytest.mark.parametrize(
    ("top", "order", "warned"),
    [
        ("", "drink plain", True),
        ("", "drink plain plain drink", False),
        ("counterbalance_order = true\n", "drink plain", False),
        ('counterbalance_order = "random"\n', "drink plain", False),
    ],
)
def test_blocks_in_a_fixed_order_are_named(tmp_path, top, order, warned):
    blocks = "".join(f'{step(items="words.csv")}where.category = "{c}"\n' for c in order.split())
    assert ("fixed_order" in codes(with_items(tmp_path, FAIR, blocks, top))) == warned


@pytest.mark.slow
def test_the_command_gives_each_arm_its_length_and_prints_json_alone(tmp_path, strooplab):
    write_protocol(tmp_path, ARMS + SHORT + step(trials=32, neutral=False, arm="b"))
    a, b = json.loads(strooplab("protocol", "check", "study.toml", "--json").stdout)["arms"]
    assert [(arm["arm"], arm["cards"]) for arm in (a, b)] == [("a", 16), ("b", 48)]
    assert b["minutes"] > 2 * a["minutes"]
    printed = strooplab("protocol", "check", "study.toml").stdout
    assert re.search(r"Arm b.*stroop +24 / 24 +\.19.*Hedge.*No practice", printed, re.DOTALL)


def test_two_tasks_of_two_answers_are_not_taken_for_alternating_pairs(tmp_path):
    blocks = step(task="flanker", trials=48) + step(task="simon", trials=48)
    assert codes(check_protocol(protocol_of(tmp_path, blocks))) == {"few_trials", "no_practice"}


def test_the_tour_has_each_of_the_labs_pages_and_one_of_our_breaks(tmp_path):
    pay = step("text", title="Pay 5", text="Go.") + step("text", title="Pay 10", text="Go.")
    captions = [shot.caption for shot in tour(protocol_of(tmp_path, pay + SHORT * 4), "")]
    assert captions[:2] == ["Pay 5", "Pay 10"]
    assert sum(caption.startswith("Rest") for caption in captions) == 1


def test_a_protocol_without_trials_has_only_a_length(tmp_path):
    found = check_protocol(protocol_of(tmp_path, step("text", text="Hello")))
    assert (found["arms"][0]["contrasts"], found["warnings"]) == ({}, [])
    assert found["arms"][0]["minutes"] == pytest.approx(10 / 60)


def test_the_tour_meets_the_screens_that_only_a_slip_brings_up(tmp_path):
    shots = tour(protocol_of(tmp_path, step("practice") + SHORT), "")
    captions = [shot.caption for shot in shots]
    assert {"Feedback: Correct", "Feedback: Too slow", "Feedback: Not quite"} < set(captions)
    assert any("experimenter" in caption for caption in captions)
    assert captions[-2:] == ["That was all. Thank you!", "Paused"]
    test = [s.caption for s in shots if s.step.startswith("Step 2") and "Trial" in s.caption]
    assert sorted(test) == ["Trial: ink, congruent", "Trial: ink, incongruent"]


@pytest.mark.slow
def test_a_preview_has_every_arm_and_replaces_only_an_earlier_preview(tmp_path):
    primed = step("text", title="<b>Party</b>", text="Think back.", arm="b")
    out = tmp_path / "preview"
    page, count = preview_protocol(protocol_of(tmp_path, ARMS + primed + SHORT), out)
    first, second = page.read_text(encoding="utf-8").split("Arm: b")
    assert ("Party" in first, "&lt;b&gt;Party" in second, "<b>" in second) == (False, True, False)
    listed = set(re.findall(r'src="(.*?)"', first + second))
    assert listed == {path.name for path in out.glob("*.png")}
    with Image.open(out / max(listed)) as picture:
        assert len(picture.getcolors(10**6)) > 2
    fewer = preview_protocol(protocol_of(tmp_path, step("text", text="Hello")), out)[1]
    assert len(list(out.glob("*.png"))) == fewer < count
    with pytest.raises(StrooplabError, match="holds something else"):
        preview_protocol(load_protocol("demo"), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", sorted({*built_in_protocols()} - {"stroopd", "classic", "planning"})
)
def test_every_built_in_protocol_can_be_checked(name):
    assert all(arm["contrasts"] for arm in built_in(name)["arms"])
    assert not {"fixed_order", "no_effect", "unequal_answers"} & codes(built_in(name))
