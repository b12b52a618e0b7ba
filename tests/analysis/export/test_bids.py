import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strooplab.analysis.export.events import EVENTS
from strooplab.analysis.export.labels import labels
from strooplab.experiment.logformat.codebook import TABLES
from support.classroom import Server
from support.paths import FROZEN

# Fields that only the lab can fill in, such as the licence and the institution.
LEFT_TO_THE_LAB = {
    "JSON_KEY_RECOMMENDED",
    "SIDECAR_KEY_RECOMMENDED",
    "NO_AUTHORS",
    "TOO_FEW_AUTHORS",
}
GAMES = FROZEN / "games-v1"


def assert_valid(issues):
    assert issues["error"] == set()
    assert issues["warning"] <= LEFT_TO_THE_LAB


def test_the_validator_accepts_awkward_ids_and_answers(lab, bids_issues):
    assert_valid(bids_issues(lab.bids))


def test_the_validator_would_notice_a_wrong_cell(lab, bids_issues, tmp_path):
    shutil.copytree(lab.bids, tmp_path / "broken")
    events = next((tmp_path / "broken").rglob("*_events.tsv"))
    events.write_bytes(events.read_bytes().replace(b"\tsplatter\t", b"\tspatter\t", 1))
    assert bids_issues(tmp_path / "broken")["error"] == {"TSV_VALUE_INCORRECT_TYPE"}


def test_planning_and_games_are_valid_together(planning, strooplab, tmp_path, bids_issues, rows):
    authors = ("--author", "A. Example", "--author", "B. Example", "--name", "Plans", "--private")
    strooplab("export", planning, GAMES, "--format", "bids", "--out", "b", *authors)
    issues = bids_issues(tmp_path / "b")
    assert_valid(issues)
    assert not any("AUTHORS" in code for code in issues["warning"])
    for task, log in (
        ("planningpuzzles", planning / "sub-sim001_ses-1_puzzles.csv"),
        ("planningmoves", planning / "sub-sim001_ses-1_moves.csv"),
        ("playstroopd", GAMES / "sub-sim_ses-1_stroopd.csv"),
        ("playskipbo", GAMES / "sub-sim_ses-2_skipbo.csv"),
    ):
        name = f"{log.name.rpartition('_')[0]}_task-{task}_events.tsv"
        for event, row in zip(rows(next(tmp_path.rglob(name))), rows(log), strict=True):
            assert {key: event[key] for key in row} == {k: v or "n/a" for k, v in row.items()}
    move = rows(next(tmp_path.rglob("*planningmoves_events.tsv")))[0]
    assert float(move["duration"]) * 1000 == pytest.approx(
        float(move["source_rt_ms"]) + float(move["pile_rt_ms"])
    )


def test_a_class_is_valid_without_its_dropped_runs_or_secrets(strooplab, tmp_path, bids_issues):
    with Server(tmp_path / "class") as server:
        pupils = [server.join() for _ in range(3)]
        for pupil in pupils:
            pupil.finish().raise_for_status()
    dropped = next(server.folder.glob(f"*{pupils[0].id}*_session.json"))
    dropped.write_bytes(dropped.read_bytes().replace(b'"dropped": false', b'"dropped": true'))
    printed = strooplab("export", "class", "--format", "bids", "--out", "b").stdout
    assert "Participants: 2." in printed
    assert_valid(bids_issues(tmp_path / "b"))
    everything = b"".join(p.read_bytes() for p in (tmp_path / "b").rglob("*") if p.is_file())
    assert not any(pupil.key.encode() in everything for pupil in pupils)


def test_events_are_in_seconds(lab, rows):
    events = rows(next(lab.bids.rglob("sub-007_ses-2_*_events.tsv")))
    logged = rows(lab.logs / "sub-007_ses-2_trials.csv")
    assert list(events[0])[:4] == ["onset", "duration", "trial_type", "response_time"]
    assert logged[2]["outcome"] == "timeout"
    for event, row in zip(events, logged, strict=True):
        assert float(event["onset"]) == pytest.approx(float(row["onset_ms"]) / 1000, abs=1e-9)
        assert event["trial_type"] == row["congruency"]
        if row["rt_ms"]:
            assert event["duration"] == event["response_time"]
            assert float(event["duration"]) == pytest.approx(float(row["rt_ms"]) / 1000, abs=1e-9)
        else:
            assert (event["duration"], event["response_time"]) == ("2.500000", "n/a")


def test_every_column_is_described(lab, rows):
    for table, sidecar in (
        ("sub-7/*/beh/*_events.tsv", "task-*_events.json"),
        ("sub-7/*_sessions.tsv", "sessions.json"),
        ("participants.tsv", "participants.json"),
    ):
        described = json.loads(next(lab.bids.glob(sidecar)).read_text(encoding="utf-8"))
        columns = set(rows(next(lab.bids.glob(table)))[0]) - {"participant_id", "session_id"}
        assert all(described[column]["Description"] for column in columns)


def test_participants_keep_their_ids_and_answers(lab, rows):
    people = {row["participant"]: row for row in rows(lab.bids / "participants.tsv")}
    assert list(people) == lab.ids
    assert (people["007"]["participant_id"], people["P12"]["participant_id"]) == (
        "sub-007",
        "sub-P12",
    )
    for who, row in people.items():
        for events in (lab.bids / row["participant_id"]).rglob("*_events.tsv"):
            assert {event["participant"] for event in rows(events)} == {who}
    first = people["007"]
    assert (first["age"], first["handedness"], first["answer_group"]) == ("41", "links", "'=1+1")
    assert first["mood"] == 'so, "so"'
    assert people["7"]["age"] == "89"
    assert "Ages above 89" in lab.printed["bids"]
    visits = rows(lab.bids / "sub-007" / "sub-007_sessions.tsv")
    assert [(v["age"], v["handedness"], v["days_after_first"], v["minutes"]) for v in visits] == [
        ("n/a", "links", "0", "12.5"),
        ("41", "rechts", "14", "12.5"),
    ]


def test_every_table_of_the_log_has_its_events():
    assert set(EVENTS) == {table.name for table in TABLES}


@given(st.sets(st.text("aA1-_.éx被", min_size=1, max_size=4), max_size=30))
def test_labels_are_plain_and_never_merge(names):
    chosen = labels(names)
    assert len({label.lower() for label in chosen.values()}) == len(names)
    assert all(label.isascii() and label.isalnum() for label in chosen.values())
    assert labels(sorted(names, reverse=True)) == chosen


def test_labels_change_no_more_than_they_must():
    assert labels(["P-12", "José", "007"]) == {"P-12": "P12", "José": "Jose", "007": "007"}
    hashed = labels(["P-12", "P12"])["P-12"]
    assert len(set(labels(["P-12", "P12", hashed]).values())) == 3
