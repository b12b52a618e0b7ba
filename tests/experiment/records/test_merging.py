import hashlib
import json
import os
import shutil
from collections import Counter

import pytest

from strooplab.cli.actions.run import Visit, open_session
from strooplab.cli.actions.stations import merge_folders
from strooplab.cli.actions.status import study_status
from strooplab.experiment.procedure import run_protocol
from strooplab.experiment.records.housekeeping import add_note
from strooplab.experiment.records.stations import offer_id
from strooplab.experiment.records.study import Study
from strooplab.experiment.simulation.frontend import SimulatedFrontEnd
from strooplab.stimuli.errors import StrooplabError
from support.paths import FROZEN
from support.sessions import person, record_of, sit, trials_of, write_protocol
from support.stations import (
    ARMS,
    TRIALS,
    after_each_kill,
    contents,
    logs,
    needs_fork,
    rename,
    sit_halfway,
    withdraw,
)


@pytest.fixture
def folders(protocol, tmp_path):
    """Two stations with one person each, and the folder to merge them into."""
    sit(protocol, tmp_path / "a", "001")
    sit(protocol, tmp_path / "b", "002", person(2))
    return tmp_path / "a", tmp_path / "b", tmp_path / "all"


def tree(folder):
    return {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}


def people(folder):
    return sorted(session["participant"] for session in study_status(folder).sessions)


def refusal(a, b, out):
    before = out.exists(), contents(out)
    with pytest.raises(StrooplabError, match="Nothing was merged") as caught:
        merge_folders([a, b], out)
    assert (out.exists(), contents(out)) == before
    return str(caught.value)


def test_a_merge_can_be_repeated_skips_duplicates_and_leaves_its_inputs(folders):
    a, b, out = folders
    shutil.copytree(a, b, dirs_exist_ok=True)
    inputs = tree(a), tree(b)
    first = merge_folders([a, b], out)
    assert (first.added, first.duplicates, first.notes) == (2, 1, [])
    assert logs(out) == logs(b)
    written = [path.stat().st_ino for path in sorted(out.glob("sub-*"))]
    again = merge_folders([b, a, out], out)
    assert (again.added, again.updated, again.unchanged) == (0, 0, 2)
    assert [path.stat().st_ino for path in sorted(out.glob("sub-*"))] == written
    assert (tree(a), tree(b)) == inputs


def test_version_1_and_logs_with_no_session_file_go_along(tmp_path):
    samples = [FROZEN / name for name in ("read-v1", "games-v1", "classroom-v1", "planning-v1")]
    merged = merge_folders(samples, tmp_path)
    assert logs(tmp_path) == {name: raw for s in samples for name, raw in logs(s).items()}
    assert "sub-p_ses-1_moves.csv: no session file" in " ".join(merged.notes)
    assert merge_folders(samples, tmp_path).unchanged == 4


@pytest.mark.parametrize("one, other", [("007", "007"), ("p7", "P7")])
def test_a_clash_is_refused_and_its_way_out_works(folders, protocol, one, other):
    a, b, out = folders
    sit(protocol, a, one)
    sit(protocol, b, other, person(3), seed=2)
    assert f'`strooplab rename {other} NEW --folder "{b}"`' in refusal(a, b, out)
    rename(b, other, "107")
    merge_folders([a, b], out)
    assert people(out) == sorted(["001", "002", one, "107"])


def test_the_longer_copy_wins_and_the_notes_of_both_are_kept(folders, protocol, tmp_path):
    a, _, out = folders
    sit_halfway(protocol, a)
    with (a / TRIALS).open("ab") as file:
        file.write(b"2,007,1,cut off by a crash")
    stale = shutil.copytree(a, tmp_path / "usb")
    merge_folders([a], out)
    add_note(out, "007", None, "first")
    sit(protocol, a, again=True)
    add_note(a, "007", None, "second")
    for inputs, updated in (([stale, a], 1), ([stale], 0), ([a], 0)):
        assert merge_folders(inputs, out).updated == updated
        assert contents(out)[TRIALS] == contents(a)[TRIALS]
        assert [note["text"] for note in record_of(out)["notes"]] == ["first", "second"]
        assert record_of(out) | {"notes": 0} == record_of(a) | {"notes": 0}


def test_a_session_that_was_resumed_in_two_places_is_refused(folders, protocol):
    a, b, out = folders
    sit_halfway(protocol, a)
    merge_folders([a], out)
    sit(protocol, a, player=person(1), again=True)
    sit(protocol, out, player=person(2), again=True)
    assert "neither continues the other" in refusal(a, b, out)


def test_an_edited_log_does_not_replace_the_merged_one(folders):
    a, b, out = folders
    merge_folders([a, b], out)
    path = a / "sub-001_ses-1_trials.csv"
    path.write_bytes(path.read_bytes().replace(b",001,", b",1,"))
    assert str(path) in refusal(a, b, out)


def test_a_log_with_no_session_file_does_not_pass_for_another(folders, protocol):
    a, b, out = folders
    sit(protocol, b, "001", person(3))
    (b / "sub-001_ses-1_session.json").unlink()
    assert str(b / "sub-001_ses-1_trials.csv") in refusal(a, b, out)


@pytest.mark.parametrize("where", [0, 2])
def test_a_withdrawal_holds_in_the_merged_study_wherever_it_was_made(folders, protocol, where):
    a, b, out = folders
    sit(protocol, b, "001", session=2)
    merge_folders([a, b], out)
    withdraw(folders[where], "001")
    merged = merge_folders([a, b], out)
    assert set(logs(out)) == {"sub-002_ses-1_session.json", "sub-002_ses-1_trials.csv"}
    assert Study(out).withdrew("001")
    assert f"{b} still has session 2 of 001" in " ".join(merged.notes)


def test_a_withdrawal_does_not_take_a_namesake_at_another_station(folders, protocol):
    a, b, out = folders
    sit(protocol, b, "001", person(3), seed=2)
    merge_folders([b], out)
    withdraw(a, "001")
    assert "withdrew elsewhere" in refusal(a, b, out)
    rename(b, "001", "101")
    merge_folders([a, b], out)
    assert people(out) == ["002", "101"]


def test_a_withdrawal_of_version_1_keeps_its_time(folders):
    a, b, out = folders
    (a / ".withdrawn").write_text(hashlib.sha256(b"2").hexdigest() + "\n")
    os.utime(a / ".withdrawn", (2**31, 2**31))
    assert merge_folders([a, b], out).withdrawn == 1
    assert people(out) == ["001"]
    assert Study(out).withdrawals.covers("002", "2038-01-01T00:00:00+00:00")
    assert not Study(out).withdrawals.covers("002", "2038-02-01T00:00:00+00:00")


def test_an_id_alone_neither_deletes_nor_overwrites_an_only_copy(folders, protocol):
    a, b, out = folders
    sit(protocol, out, "007")
    (a / ".withdrawn").write_text(hashlib.sha256(b"7").hexdigest() + "\n")
    assert f"{out} still has session 1 of 007" in merge_folders([a, b], out).notes[0]
    assert (people(out), TRIALS in logs(out)) == (["001", "002"], True)
    sit(protocol, a, "007", started="2999-01-01T00:00:00+00:00")
    assert "a new person with that id" in refusal(a, b, out)


@pytest.mark.parametrize("where", [0, 2])
def test_a_corrected_id_holds_in_the_merged_study_wherever_it_was_corrected(folders, where):
    a, b, out = folders
    merge_folders([a, b], out)
    rename(folders[where], "001", "010")
    expected = logs(folders[where]) | logs(b)
    merge_folders([a, b], out)
    assert logs(out) == expected


def test_what_is_not_taken_along_is_named(folders, protocol):
    a, b, out = folders
    sit(protocol, a / "games", "guest")
    (a / "sub-001_ses-1_eeg.edf").touch()
    assert merge_folders([a, b], out).notes == [
        f"Not taken from {a}: games, sub-001_ses-1_eeg.edf."
    ]
    with pytest.raises(StrooplabError, match="no sessions of its own"):
        merge_folders([a.parent], out)


def test_status_reports_duplicates(folders, protocol):
    a, b, out = folders
    shutil.copytree(a, a / "backup")
    sit(protocol, a / "other", "001", seed=2)
    sit(protocol, a, "1", seed=3)
    shutil.copytree(b, a, dirs_exist_ok=True)
    rename(b, "002", "020")
    for path in b.glob("sub-*"):
        shutil.copy(path, a)
    expected = ("020 is a duplicate of that of 002", "both 001 and 1", "one copy", "duplicate id")
    for words, warning in zip(expected, study_status(a).warnings, strict=True):
        assert words in warning
    with pytest.raises(StrooplabError, match="one session under two ids"):
        merge_folders([a], out)


@needs_fork
@pytest.mark.slow
def test_a_killed_merge_loses_nothing_and_is_finished_by_another(folders, protocol, monkeypatch):
    a, b, out = folders
    sit_halfway(protocol, a)
    sit(protocol, b, "030", seed=3)
    sit(protocol, out, "own", seed=4)
    merge_folders([a, b], out)
    own = {name: raw for name, raw in logs(out).items() if "own" in name}
    rows = len(trials_of(out))
    sit(protocol, a, again=True)
    withdraw(a, "001")
    rename(b, "030", "003")
    sit(protocol, b, "030", seed=5)
    inputs = tree(a), tree(b)
    for _ in after_each_kill(out, lambda: merge_folders([a, b], out), monkeypatch):
        assert logs(out).items() >= own.items() and len(trials_of(out)) >= rows
        assert merge_folders([a, b], out).notes == []
        assert logs(out) == logs(a) | logs(b) | own
        assert Study(out).withdrew("001")
    assert (tree(a), tree(b)) == inputs


@pytest.mark.slow
def test_three_stations_make_one_balanced_study_and_its_report(strooplab, tmp_path):
    path = str(write_protocol(tmp_path, ARMS))
    shared, laptop = tmp_path / "shared", tmp_path / "laptop"
    for folder, share in ((shared, "1/2"), (laptop, "2/2")):
        # With no screen this gets as far as the window, and leaves only the share.
        words = ("run", path, "--participant", "x", "--out", folder, "--station", share)
        strooplab(*words, ok=False)

    def run(folder, *ids):
        opened = [open_session(path, folder, Visit(who)) for who in ids]
        for who, (protocol, log, _) in zip(ids, opened, strict=True):
            with log:
                run_protocol(protocol, log, SimulatedFrontEnd(person(who)))

    for turn in range(6):
        with offer_id(Study(shared)) as left, offer_id(Study(shared)) as right:
            run(shared, left, "s1-O12" if turn == 5 else right)
    for _ in range(12):
        run(laptop, Study(laptop).next_id())
    strooplab("merge", shared, laptop, "--out", "study")
    strooplab("rename", "s1-O12", "s1-012", "--folder", shared, "--yes")
    assert "Brought up to date: 1" in strooplab("merge", shared, laptop, "--out", "study").stdout

    status = strooplab("status", "study", "--json", "--arms")
    sessions = json.loads(status.stdout)
    ids = [f"s1-{n:03}" for n in range(1, 13)] + [f"s2-{n:03}" for n in range(1, 13)]
    assert ([s["participant"] for s in sessions], status.stderr) == (ids, "")
    assert list(Counter((s["group"], s["arm"]) for s in sessions).values()) == [3] * 8
    results = json.loads(strooplab("analyze", "study", "--out", "results", "--json").stdout)
    assert results["effects"]["stroop"]["n"] == 24
    assert "s1-012" in (tmp_path / "results" / "participants.csv").read_text(encoding="utf-8")
    assert "24 participants" in (tmp_path / "results" / "report.html").read_text(encoding="utf-8")
