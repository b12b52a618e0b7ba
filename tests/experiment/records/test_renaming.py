import json
import shutil

import pytest

from strooplab.cli.actions.status import study_status
from strooplab.experiment.records.enrolment import enrol, resume
from strooplab.experiment.records.housekeeping import add_note
from strooplab.experiment.records.study import Study
from strooplab.stimuli.errors import StrooplabError
from support.paths import FROZEN
from support.sessions import record_of, sit, trials_of
from support.stations import (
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
def data(protocol, tmp_path):
    for who, session in (("007", 1), ("007", 2), ("008", 1)):
        sit(protocol, tmp_path / "data", who, session=session)
    return tmp_path / "data"


def renamed(files, old, new):
    """By plain replacement, which is right for files with nothing awkward in them."""
    for pattern in ("\n1,{},", "\n2,{},", '\n  "participant": "{}"'):
        before, after = (pattern.format(who).encode() for who in (old, new))
        files = {name: raw.replace(before, after) for name, raw in files.items()}
    return {name.replace(f"sub-{old}_", f"sub-{new}_"): raw for name, raw in files.items()}


@pytest.mark.parametrize(
    "sample, old",
    [("read-v1", "007"), ("games-v1", "sim"), ("classroom-v1", "dwkb-01"), ("planning-v1", "p")],
)
def test_version_1_changes_in_the_id_alone(tmp_path, sample, old):
    folder = shutil.copytree(FROZEN / sample, tmp_path / "data")
    before = logs(folder)
    rename(folder, old, "Zoë-1")
    assert logs(folder) == renamed(before, old, "Zoë-1")
    assert all("Zoë-1".encode() in raw for raw in logs(folder).values())
    rename(folder, "Zoë-1", old)
    assert logs(folder) == before


def test_an_id_that_is_also_a_value_changes_only_where_it_is_the_id(protocol, tmp_path):
    sit(protocol, tmp_path, "1", answers={"participant": "1"})
    add_note(tmp_path, "1", None, '2,1, and "participant": "1"')
    before, rows = logs(tmp_path), trials_of(tmp_path, "1")
    rename(tmp_path, "1", "2")
    assert logs(tmp_path) == renamed(before, "1", "2")
    assert trials_of(tmp_path, "2") == [row | {"participant": "2"} for row in rows]


@pytest.mark.parametrize(
    "before, after",
    [
        (
            'v,participant,w\r\n2,007,"a\r\n2,007,""b"\r\n',
            'v,participant,w\r\n2,X,"a\r\n2,007,""b"\r\n',
        ),
        ("\ufeffv;participant;w\n2;7;0,5\n;;\n", "\ufeffv;participant;w\n2;X;0,5\n;;\n"),
        ('"","v","participant","w"\n"1",2,"007",3', '"","v","participant","w"\n"1",2,"X",3'),
        ('v,participant,w\n2,007,a\n2,007,"cut', 'v,participant,w\n2,X,a\n2,X,"cut'),
        ("v,participant,w\n2,007,a\n2,0", "v,participant,w\n2,X,a\n2,0"),
        ("v,participant,w\r2,007,a\r2,007,b\r", "v,participant,w\r2,X,a\r2,X,b\r"),
        ("", ""),
    ],
)
def test_logs_as_a_crash_or_a_spreadsheet_leaves_them(tmp_path, before, after):
    (tmp_path / f"Copy of {TRIALS}").write_bytes(before.encode())
    rename(tmp_path, "007", "X")
    assert logs(tmp_path) == {"Copy of sub-X_ses-1_trials.csv": after.encode()}


def test_an_unfinished_session_resumes_and_its_half_written_row_is_renamed(protocol, tmp_path):
    sit_halfway(protocol, tmp_path)
    with (tmp_path / TRIALS).open("ab") as file:
        file.write(b"2,007,1,stu")
    rename(tmp_path, "007", "070")
    assert sit(protocol, tmp_path, "070", again=True)["completed"]
    rename(tmp_path, "070", "P7")
    assert record_of(tmp_path, "P7")["half_written_rows"][0]["text"] == "2,P7,1,stu"


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("007", "008", "both 007 and 008 have a session 1"),
        ("007", "007", "Both ids"),
        ("7", "009", "Did you mean 007"),
        ("007", "../x", "cannot be a participant id"),
        ("007", "P1", "only in letter case"),
        ("007", "gone", "someone who withdrew"),
        ("p1", "009", "xlsx: not as strooplab wrote it"),
        ("008", "009", "row 2: the participant is 007, not 008"),
    ],
)
def test_a_refusal_changes_nothing(data, protocol, old, new, words):
    for who in ("p1", "gone"):
        sit(protocol, data, who)
    withdraw(data, "gone")
    (data / "sub-p1_ses-1_trials.xlsx").write_bytes(b"PK\3\4")
    if old == "008":
        shutil.copy(data / TRIALS, data / "sub-008_ses-1_trials.csv")
    before = contents(data)
    with pytest.raises(StrooplabError, match=words):
        rename(data, old, new)
    assert contents(data) == before


def test_a_running_session_is_not_renamed(protocol, tmp_path):
    sit_halfway(protocol, tmp_path)
    before = contents(tmp_path)
    with resume(protocol, Study(tmp_path), "007"), pytest.raises(StrooplabError, match="is open"):
        rename(tmp_path, "007", "070")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("old, new", [("007", "070"), ("070", "007")])
def test_files_that_were_renamed_by_hand_are_mended_either_way(data, old, new):
    before = logs(data)
    for path in data.glob("sub-007*"):
        path.rename(data / path.name.replace("007", "070"))
    rename(data, old, new)
    assert logs(data) == renamed(before, old, new)


@pytest.mark.slow
def test_joining_two_ids_is_asked_about(strooplab, data, protocol):
    sit(protocol, data, "OO8", session=2, seed=2)
    asked = strooplab("rename", "OO8", "008", ok=False).stderr
    assert "Join OO8 to 008" in asked and "--yes" in asked
    assert "another key map" in strooplab("rename", "OO8", "008", "--yes").stderr
    listed = json.loads(strooplab("status", "--json").stdout)
    assert [s["session"] for s in listed if s["participant"] == "008"] == [1, 2]


@needs_fork
@pytest.mark.slow
def test_a_killed_rename_loses_nothing_and_is_finished_by_another(data, protocol, monkeypatch):
    before = logs(data)
    after = renamed(before, "007", "070")
    for _ in after_each_kill(data, lambda: rename(data, "007", "070"), monkeypatch):
        whole = {name: raw for name, raw in logs(data).items() if not name.endswith(".new")}
        assert renamed(whole, "007", "070") == after
        if whole not in (before, after):
            assert "`strooplab rename 007 070`" in study_status(data).warnings[0]
            for other in (
                lambda: withdraw(data, "070"),
                lambda: rename(data, "070", "007"),
                lambda: enrol(protocol, Study(data), "007"),
            ):
                with pytest.raises(StrooplabError, match="cut short"):
                    other()
        rename(data, "007", "070")
        assert (logs(data), study_status(data).warnings) == (after, [])


@needs_fork
@pytest.mark.slow
def test_a_killed_withdrawal_spares_the_others_and_is_finished_by_another(
    data, protocol, monkeypatch
):
    sit(protocol, data, "006")
    withdraw(data, "006")
    before = logs(data)
    others = {name: raw for name, raw in before.items() if "008" in name}
    for _ in after_each_kill(data, lambda: withdraw(data, "007"), monkeypatch):
        assert logs(data).items() >= others.items()
        assert logs(data) == before or [r["participant"] for r in Study(data).records] == ["008"]
        withdraw(data, "007")
        assert logs(data) == others
        assert Study(data).withdrew("006") and Study(data).withdrew("007")
