import pytest

from strooplab.cli.actions.analyze import analyze_into
from strooplab.cli.actions.protocol import copy_protocol
from strooplab.cli.actions.run import Visit, open_session
from strooplab.cli.actions.status import study_status, withdraw_participant
from strooplab.experiment import load_protocol, simulate
from strooplab.stimuli import StrooplabError


def test_a_study_goes_from_protocol_to_results_with_nothing_printed(tmp_path, capfd):
    file, data, stages = tmp_path / "mine.toml", tmp_path / "data", set()
    copy_protocol("demo", file)
    simulate(load_protocol(str(file)), 3, data, seed=1)
    withdraw_participant(data, "sim002", lambda participant, files: None)
    sessions = study_status(data).sessions
    done, written = analyze_into(
        [data], tmp_path / "out", report=False, progress=lambda stage, share: stages.add(stage)
    )
    assert [session["participant"] for session in sessions] == ["sim001", "sim003"]
    assert {session["protocol"] for session in sessions} == {"mine"}
    assert done.results["effects"]["stroop"]["n"] == 2
    assert written.is_file()
    assert "Reading" in stages
    assert capfd.readouterr() == ("", "")


def test_a_withdrawal_that_is_not_confirmed_deletes_nothing(tmp_path):
    def refuse(participant, files):
        raise StrooplabError(f"{participant} keeps {len(files)} files")

    simulate(load_protocol("demo"), 1, tmp_path, seed=1)
    with pytest.raises(StrooplabError, match="sim001 keeps 2 files"):
        withdraw_participant(tmp_path, "sim001", refuse)
    assert len(study_status(tmp_path).sessions) == 1


@pytest.mark.parametrize("confirmed", [False, True])
def test_warnings_come_back_before_any_window_opens(tmp_path, capfd, confirmed):
    _, log, warnings = open_session("classic", tmp_path, Visit("1O1", id_confirmed=confirmed))
    with log:
        assert any("looks like a digit" in warning for warning in warnings) != confirmed
    assert capfd.readouterr() == ("", "")
