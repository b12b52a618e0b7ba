"""The classroom deals and scores with the window's own functions."""

import shutil

import pytest

from strooplab.experiment.classroom.answers import Answer, scored
from strooplab.experiment.classroom.dealing import Deal
from strooplab.experiment.classroom.lesson import Lesson
from strooplab.experiment.demo.rounds import INK
from strooplab.experiment.design.counterbalance import groups_of
from strooplab.stimuli import StrooplabError
from support.paths import FROZEN
from support.sessions import SHORT, protocol_of, sit, step, trials_of


def test_the_same_seed_and_presses_give_the_windows_rows(tmp_path):
    protocol = protocol_of(tmp_path, step("practice", criterion=0) + step(task="mixed"))
    record, rows = sit(protocol, tmp_path), trials_of(tmp_path)
    presses = [
        {"colour": row["response"], "rt_ms": row["rt_ms"], "by": "key"} if row["rt_ms"] else None
        for row in rows
    ]
    given = [{"response": press, "onset_ms": 0, "fixation_ms": 0} for press in presses]
    answers = [Answer.model_validate(answer, strict=False) for answer in given]
    deal = Deal(protocol, groups_of(protocol)[record["group"] - 1], record["seed"], 2)
    columns = ("word", "ink_colour", "artwork", "outcome", "transition", "response_key")
    assert [[row.get(c) or "" for c in columns] for row in scored(deal, answers)] == [
        [row[c] for c in columns] for row in rows
    ]


@pytest.mark.parametrize("text", [step("text", text="Hello"), step(task="flanker")])
def test_a_step_that_the_page_cannot_show_is_refused(tmp_path, text):
    protocol = protocol_of(tmp_path, SHORT + text)
    with pytest.raises(StrooplabError, match="step 2"):
        _ = Deal(protocol, groups_of(protocol)[0], 1, 2).parts


def test_a_class_of_version_1_still_deals_each_student_the_same_cards(tmp_path):
    folder = shutil.copytree(FROZEN / "classroom-v1", tmp_path / "class")
    logged = [(row["word"], row["ink_colour"]) for row in trials_of(folder, "dwkb-01")]
    trials = [trial for part in Lesson(folder).deal(1, INK).parts for trial, _ in part.cards()]
    assert [(trial.factors["word"], trial.factors["ink_colour"]) for trial in trials] == logged
