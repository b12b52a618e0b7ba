import json

import pytest

from strooplab.experiment import load_protocol
from strooplab.experiment.records.study import Study
from strooplab.experiment.running.frontend import Stopped
from support.sessions import SHORT, protocol_of, record_of, sit, trials_of, write_protocol


class Absent:
    def react(self, screen):
        return []


@pytest.fixture
def data(tmp_path):
    protocol, folder = protocol_of(tmp_path, SHORT), tmp_path / "data"
    for participant in ("006", "007", "007_ses-1"):
        sit(protocol, folder, participant)
    sit(protocol, folder, "007", session=2)
    sit(protocol, folder, "try", pilot=True)
    with pytest.raises(Stopped):
        sit(protocol, folder, "008", player=Absent())
    return folder


def test_status_lists_participants_groups_completeness_and_notes(strooplab, data):
    strooplab("note", "007", "Sneezed; <b>twice</b>")
    sessions = {
        (s["participant"], s["session"]): s
        for s in json.loads(strooplab("status", "--json").stdout)
    }
    assert len(sessions) == 6
    assert sessions["007", 2]["notes"] == ["Sneezed; <b>twice</b>"]
    assert record_of(data, session=2)["completed"]
    correct = [int(row["correct"]) for row in trials_of(data, "006")[1:]]
    assert sessions["006", 1]["accuracy"] == sum(correct) / 16
    text = strooplab("status").stdout
    assert "unfinished at step 1/1" in text
    assert "study (pilot)" in text
    assert "1 in 1, 1 in 2, 1 in 3, 1 in 4" in text
    assert "Next free id: 009" in text


def test_status_names_damaged_files_and_goes_on(strooplab, data):
    (data / "sub-006_ses-1_session.json").write_text("{")
    (data / "sub-007_ses-1_trials.csv").write_text("a;b\n")
    done = strooplab("status")
    assert "sub-006_ses-1_session.json" in done.stderr
    assert "sub-007_ses-1_trials.csv" in done.stdout


@pytest.mark.slow
def test_withdrawing_needs_confirmation_and_removes_that_participant_alone(strooplab, data):
    before = set(data.glob("sub-*"))
    assert "--yes" in strooplab("withdraw", "007", ok=False).stderr
    assert "Did you mean 007" in strooplab("withdraw", "7", "--yes", ok=False).stderr
    assert set(data.glob("sub-*")) == before
    strooplab("withdraw", "007", "--yes")
    gone = {path.name for path in before - set(data.glob("sub-*"))}
    assert gone == {
        f"sub-007_ses-{n}_{end}" for n in "12" for end in ("trials.csv", "session.json")
    }
    strooplab("withdraw", "008", "--yes")
    strooplab("withdraw", "007_ses-1", "--yes")
    assert Study(data).next_id() == "009"


def test_with_no_terminal_run_does_not_ask_but_suggests_an_id(strooplab, data):
    assert "--participant 009" in strooplab("run", "study.toml", ok=False).stderr


@pytest.mark.slow
def test_resume_keeps_the_language_and_says_when_there_is_nothing_to_resume(strooplab, tmp_path):
    write_protocol(tmp_path, SHORT)
    assert "Leave out --resume" in strooplab("run", "study.toml", "--resume", ok=False).stderr
    with pytest.raises(Stopped):
        sit(load_protocol(tmp_path / "study.toml", "de"), tmp_path / "data", player=Absent())
    resume = ("run", "study.toml", "--participant", "007", "--resume")
    assert "other settings" not in strooplab(*resume, ok=False).stderr
    assert "language was de, now fr" in strooplab(*resume, "--language", "fr", ok=False).stderr


def test_a_letter_among_digits_is_pointed_out(strooplab):
    assert (
        "looks like a digit" in strooplab("run", "classic", "--participant", "0O1", ok=False).stderr
    )


def test_a_near_duplicate_id_and_a_changed_protocol_are_pointed_out(strooplab, tmp_path, data):
    protocol_of(tmp_path, SHORT.replace("16", "32"))
    warnings = strooplab("run", "study.toml", "--participant", "7", ok=False).stderr
    assert "already has a participant 007" in warnings
    assert "step 1 trials was 16, now 32" in warnings
