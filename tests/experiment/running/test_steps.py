"""Practice, consent, questions and the colour check, with scripted participants."""

import pytest

from strooplab.experiment.running.colourcheck import OddOneOut
from strooplab.experiment.running.frontend import Press, Stopped
from strooplab.experiment.running.question_screens import ExperimenterPage
from strooplab.experiment.running.screens import Feedback, Page, TrialScreen
from strooplab.stimuli.stroopd.cards import required_colour
from support.sessions import SHORT, protocol_of, record_of, sit, step, trials_of


class Scripted:
    """Gets the first `errors` cards wrong, and gives the `typed` keys where a page asks."""

    def __init__(self, errors=0, typed=(), confuses=()):
        self.errors, self.typed, self.confuses, self.seen = errors, list(typed), set(confuses), []

    def react(self, screen):
        self.seen.append(screen)
        if isinstance(screen, TrialScreen):
            self.errors -= 1
            right = screen.key_map.keys.index(
                screen.key_map.key(required_colour(screen.trial.shows[0].art.card))
            )
            return [Press(screen.key_map.keys[right - (self.errors >= 0)], 500)]
        if isinstance(screen, OddOneOut):
            miss = {screen.common, screen.odd} == self.confuses
            return [Press(screen.keys[screen.place - miss], 500)]
        if isinstance(screen, ExperimenterPage):
            return [Press(key, 500) for key in self.typed]
        if isinstance(screen, Page) and screen.title == "Paused":
            return [Press("escape", 500)]
        if isinstance(screen, Page):
            return [Press("space" if "space" in screen.keys else self.typed.pop(0), 500)]
        return []


def test_practice_is_repeated_until_the_criterion_with_feedback_only_there(tmp_path):
    player = Scripted(errors=14)
    record = sit(protocol_of(tmp_path, step("practice") + SHORT), tmp_path, player=player)
    assert record["practice"] == [
        {"step": 1, "task": "ink", "accuracies": [0, 0.8333, 1], "result": "passed"}
    ]
    assert sum(isinstance(screen, Feedback) for screen in player.seen) == 36
    styles = [
        type(screen.key_map.pictures[0]).__name__
        for screen in player.seen
        if isinstance(screen, TrialScreen)
    ]
    assert styles == ["HandCard"] * 36 + ["CardBack"] * 17


def test_after_three_failed_practices_the_experimenter_decides(tmp_path):
    protocol = protocol_of(tmp_path, step("practice") + SHORT)
    with pytest.raises(Stopped):
        sit(protocol, tmp_path, player=Scripted(errors=99, typed=["escape"]))
    assert record_of(tmp_path)["stopped"] == "practice failed"
    record = sit(protocol, tmp_path, player=Scripted(typed=["g", "o", "return"]), again=True)
    assert [entry["result"] for entry in record["practice"]] == [
        "failed, stopped",
        "failed, went on",
    ]
    assert len(trials_of(tmp_path)) == 36 + 17


@pytest.mark.parametrize(
    "waiting",
    [step("practice", tries=1), step("text", text="Call us.", wait_for_experimenter=True)],
)
def test_a_page_for_the_experimenter_names_no_key_and_yields_to_no_single_one(tmp_path, waiting):
    protocol = protocol_of(tmp_path, waiting + SHORT)
    player = Scripted(errors=99, typed=[*"12dfjkog", "space", "return", "g", "x", "o", "return"])
    with pytest.raises(Stopped, match="gave no answer"):
        sit(protocol, tmp_path, player=player)
    page = player.seen[-1]
    scene = page.scene(protocol.load_language())
    assert [s.art.text for s in scene.sprites if s.art.text] == [
        *filter(None, [page.title]),
        page.text,
    ]
    assert not scene.areas
    assert "tries" not in page.text
    player = Scripted(typed=["space", "g", "o", "return"])
    assert sit(protocol, tmp_path, player=player, again=True)["completed"]


def test_breaks_show_progress_and_previous_cells_are_empty_after_them(tmp_path):
    player = Scripted()
    sit(protocol_of(tmp_path, SHORT * 4), tmp_path, player=player)
    pages = [screen for screen in player.seen if isinstance(screen, Page)]
    assert [page.progress for page in pages] == [0, 0.25, 0.5, 0.75, 1]
    for row in trials_of(tmp_path):
        cells = [row[name] for name in ("transition", "previous_congruency", "previous_correct")]
        assert all(cells) if row["phase"] == "test" else not any(cells)


def test_a_long_consent_text_is_shown_whole_and_declining_ends_the_session(tmp_path):
    words = [f"word{number}" for number in range(600)]
    protocol = protocol_of(tmp_path, step("consent", text=" ".join(words) + " {x} <b>") + SHORT)
    player = Scripted(typed="2")
    with pytest.raises(Stopped):
        sit(protocol, tmp_path, player=player)
    assert " ".join(page.text for page in player.seen[:-1]).split() == [*words, "{x}", "<b>"]
    assert record_of(tmp_path)["stopped"] == "consent declined"
    assert trials_of(tmp_path) == []


def test_answers_are_stored_and_a_number_out_of_range_is_asked_again(tmp_path):
    text = (
        step("question", name="age", text="Age?", min=18, max=99)
        + step("question", name="hand", text="Hand?", choices=["right", "left"])
        + step("question", name="language", text="Language?", choices=["en", "de"])
    )
    typed = ["7", "return", "2", "9", "backspace", "num_4", "return", "2", "tab"]
    record = sit(protocol_of(tmp_path, text), tmp_path, player=Scripted(typed=typed))
    assert record["answers"] == {"age": 24, "hand": "left", "language": None}


@pytest.mark.parametrize(
    ("confuses", "confused"), [((), []), (("red", "green"), ["green and red"])]
)
def test_the_colour_check_names_the_pair_that_was_confused(tmp_path, confuses, confused):
    protocol = protocol_of(tmp_path, step("colour_check"))
    check = sit(protocol, tmp_path, player=Scripted(confuses=confuses))["colour_check"]
    assert (check["confused"], check["passed"]) == (confused, not confused)
    assert check["correct"] == 24 - 4 * len(confused)


def test_the_colour_check_tries_the_protocols_own_colours_whatever_its_keys(tmp_path):
    text = 'colours = ["red", "green", "blue"]\nkeys = ["j", "k", "l"]\n' + step("colour_check")
    record = sit(protocol_of(tmp_path, text), tmp_path, player=Scripted(confuses=("red", "blue")))
    assert (record["colour_check"]["items"], record["colour_check"]["confused"]) == (
        12,
        ["blue and red"],
    )
