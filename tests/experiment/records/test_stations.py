import os
from collections import Counter
from contextlib import ExitStack

import pytest

from strooplab.cli.actions.run import Visit, open_session, unfinished
from strooplab.cli.terminal import experimenter
from strooplab.experiment.records.enrolment import enrol
from strooplab.experiment.records.stations import offer_id, take_share
from strooplab.experiment.records.study import Study
from strooplab.stimuli.errors import StrooplabError
from support.sessions import protocol_of, sit, write_protocol
from support.stations import ARMS, exit_code, in_child, needs_fork, sit_halfway


@pytest.fixture
def protocol(tmp_path):
    return protocol_of(tmp_path, ARMS)


def all_at_once(stations, folder, work):
    """Each process has read the folder before any of them starts. Returns their exit codes."""
    gate, opener = os.pipe()
    study = Study(folder)

    def station():
        os.close(opener)
        os.read(gate, 1)
        work(study)

    children = [in_child(station) for _ in range(stations)]
    os.close(opener)
    os.close(gate)
    return [exit_code(child) for child in children]


@needs_fork
@pytest.mark.slow
def test_stations_that_start_together_get_an_id_and_a_place_each(protocol, tmp_path):
    def start(study):
        with offer_id(study) as who, enrol(protocol, study, who, seed=1) as log:
            log.begin()

    assert all_at_once(8, tmp_path / "data", start) == [0] * 8
    records = Study(tmp_path / "data").records
    assert sorted(r["participant"] for r in records) == [f"00{n}" for n in range(1, 9)]
    assert len({(r["group"], r["arm"]) for r in records}) == 8


@needs_fork
@pytest.mark.slow
def test_of_stations_that_type_one_id_only_one_gets_it(protocol, tmp_path):
    def start(study):
        with enrol(protocol, study, "pP"[os.getpid() % 2] + "1") as log:
            log.begin()

    assert Counter(all_at_once(4, tmp_path / "data", start)) == {0: 1, 1: 3}


def test_an_id_is_on_offer_at_one_station_only(tmp_path):
    with offer_id(Study(tmp_path)) as first, offer_id(Study(tmp_path)) as second:
        assert (first, second) == ("001", "002")
    with offer_id(Study(tmp_path)) as again:
        assert again == "001"


def test_an_offered_id_that_another_station_typed_is_replaced(protocol, tmp_path, monkeypatch):
    def prompt(_, default):
        if default == "001":
            sit_halfway(protocol, tmp_path, "001")
        return default

    monkeypatch.setattr(experimenter, "at_terminal", lambda: True)
    monkeypatch.setattr(experimenter.typer, "prompt", prompt)
    with ExitStack() as offers:
        visit = experimenter.ask_who(Study(tmp_path), protocol, None, False, False, offers)
        with offer_id(Study(tmp_path)) as elsewhere:
            assert (visit.participant, visit.resume, elsewhere) == ("002", False, "003")


def test_a_session_that_runs_elsewhere_is_not_offered_for_resuming(protocol, tmp_path):
    sit_halfway(protocol, tmp_path, "001")
    with enrol(protocol, Study(tmp_path), "002"):
        assert unfinished(Study(tmp_path), protocol, None)["participant"] == "001"


def test_a_share_is_remembered_and_its_ids_are_its_own(protocol, tmp_path):
    take_share(tmp_path, "1/3")
    take_share(tmp_path, "2/3")  # No session has used the mistake yet.
    assert sit(protocol, tmp_path, Study(tmp_path).next_id())["station_share"] == "2/3"
    sit(protocol, tmp_path, "s1-040")
    assert (Study(tmp_path).next_id(), Study(tmp_path).next_id(True)) == ("s2-002", "s2-pilot01")
    assert "does not begin with s2-" in " ".join(warnings_for(tmp_path, ARMS, "007", 1))
    with pytest.raises(StrooplabError, match="folder of station 2/3"):
        take_share(tmp_path, "1/3")
    with pytest.raises(StrooplabError, match="Write 2/3"):
        take_share(tmp_path, "2")


def warnings_for(folder, text, who, session):
    path = write_protocol(folder, text, "second")
    _, log, warnings = open_session(str(path), folder, Visit(who, session))
    log.close()
    return [warning for warning in warnings if "to save" not in warning]  # A slow disk.


@pytest.mark.parametrize(
    "text, who, expected",
    [
        (ARMS, "007", None),
        (ARMS, "008", "no session 1 of 008, so their key map and arm will be drawn afresh"),
        ('keys = ["a", "s", "k", "l"]\n' + ARMS, "007", "has another key map than their session 1"),
        (ARMS.replace("control", "calm").replace("primed", "tense"), "007", "is in another arm"),
    ],
)
def test_a_second_session_warns_and_names_no_arm(protocol, tmp_path, text, who, expected):
    sit(protocol, tmp_path)
    warnings = warnings_for(tmp_path, text, who, 2)
    assert [expected in warning for warning in warnings] == [True] * bool(expected)
    said = " ".join(warnings).replace(str(tmp_path), "")
    assert not any(arm in said for arm in ("control", "primed", "calm", "tense"))
