from dataclasses import replace

import pytest

from strooplab.cli.actions.live_analysis import ANALYST
from strooplab.experiment.demo.results import in_words
from strooplab.experiment.demo.rounds import INK
from strooplab.experiment.demo.screens import result_page
from strooplab.stimuli.language import load_language
from strooplab.stimuli.tasks.contrast import Contrast


@pytest.mark.parametrize(("right_in_four", "doubtful"), [(1, True), (3, False)])
def test_someone_who_mashes_the_keys_is_told_of_no_effect(right_in_four, doubtful):
    rows = [
        {
            "participant": "a",
            "congruency": congruency,
            "correct": trial % 4 < right_in_four,
            "rt_ms": ms + trial,
        }
        for congruency, ms in (("congruent", 500), ("incongruent", 600))
        for trial in range(48)
    ]
    language, people = load_language(), ANALYST.people(rows, INK)
    title, _ = in_words(language, INK, people["a"])
    assert ("100 ms longer" not in title) == doubtful
    page = result_page(language, INK, ANALYST.pool(people), "a", last=False)
    assert (language.text("demo.you") not in repr(page.pictures)) == doubtful


@pytest.mark.parametrize(("answered", "doubtful"), [(8, False), (4, True)])
def test_a_teachers_short_protocol_needs_only_most_of_its_own_trials(answered, doubtful):
    rows = [
        {"participant": "a", "phase": "test", "kind": kind, "correct": trial < answered}
        | {"rt_ms": ms + trial if trial < answered else None}
        for kind, ms in (("food", 600), ("neutral", 500))
        for trial in range(8)
    ]
    played = replace(INK, contrast=Contrast.parse("kind=food,neutral"))
    assert ANALYST.people(rows, played)["a"].doubtful == doubtful
