import json
import tomllib
from importlib.resources import files

import pytest

from strooplab.stimuli import StrooplabError
from strooplab.stimuli.tasks.contrast import Contrast, read_contrasts

TEXT = files("strooplab.stimuli").joinpath("tasks/stroopd/contrasts.toml").read_text("utf-8")
STROOPD = read_contrasts(tomllib.loads(TEXT))
ROW = {"task": "ink", "congruency": "incongruent", "block_type": "pure", "load": None}


@pytest.mark.parametrize("name", STROOPD)
def test_a_contrast_comes_back_from_a_session_file_unchanged(name):
    stored = json.loads(json.dumps(STROOPD[name].to_data()))
    assert Contrast.from_data(name, stored) == STROOPD[name]


def test_a_second_column_gives_a_difference_of_differences():
    assert {cell.name: cell.sign for cell in STROOPD["load_interaction"].cells} == {
        "control_congruent": 1,
        "control_incongruent": -1,
        "plan_congruent": -1,
        "plan_incongruent": 1,
    }


@pytest.mark.parametrize(
    ("name", "change", "sign"),
    [
        ("stroop", {}, 1),
        ("stroop", {"task": "word"}, None),
        ("facilitation", {}, None),
        ("mixing_cost", {}, -1),
        ("mixing_cost", {"load": "plan"}, None),
        ("mixing_cost", {"block_type": "mixed", "transition": "repeat"}, 1),
        ("mixing_cost", {"block_type": "mixed", "transition": "switch"}, None),
        ("sequence", {"previous_congruency": "incongruent", "previous_correct": True}, -1),
        ("sequence", {"previous_congruency": "incongruent", "previous_correct": 0}, None),
    ],
)
def test_a_row_falls_in_its_cell(name, change, sign):
    cell = STROOPD[name].cell(ROW | change)
    assert (cell and cell.sign) == sign


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({}, "compare must name one column"),
        ("a,b", "must be a table"),
        ({"compare": {"x": ["a", "a"]}}, "compare.x must list two different"),
        ({"compare": {"x": ["a", "b"]}, "were": {}}, 'Did you mean "where"'),
        ({"compare": {"x": ["a", "b"]}, "where": {"y": []}}, "where.y must be a list"),
        ({"compare": {"x": ["a", "b"]}, "title": 3}, "title must be text"),
    ],
)
def test_malformed_data_names_the_contrast_and_the_key(data, message):
    with pytest.raises(StrooplabError, match=f'The contrast "mine".*{message}'):
        Contrast.from_data("mine", data)


@pytest.mark.parametrize("text", ["category", "category=a", "=a,b", "category=a,b,c", "c=a,"])
def test_the_short_form_needs_a_column_and_two_levels(text):
    with pytest.raises(StrooplabError, match="category=alcohol,neutral"):
        Contrast.parse(text)
