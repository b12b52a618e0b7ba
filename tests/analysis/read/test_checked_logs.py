"""Our own logs against their session files, in `analyze`, `export`, `status` and `--resume`."""

import csv
import json
import shutil
import unicodedata
import zipfile

import pandas as pd
import pytest

from strooplab.analysis import analyze
from strooplab.analysis.export import export_logs
from strooplab.cli.actions.status import study_status, withdraw_participant
from strooplab.experiment import load_protocol, simulate
from strooplab.experiment.records.housekeeping import add_note
from strooplab.experiment.running.frontend import Stopped
from strooplab.stimuli.errors import StrooplabError
from support.exports import read, refusal, save
from support.paths import FROZEN
from support.sessions import SHORT, person, protocol_of, record_of, sit, trials_of

TRIALS, SESSION = "sub-007_ses-1_trials.csv", "sub-007_ses-1_session.json"


@pytest.fixture
def protocol(tmp_path):
    return protocol_of(tmp_path, SHORT * 2)  # two blocks, each of a warm-up and 16 test trials


@pytest.fixture
def data(tmp_path, protocol):
    for seed, who in enumerate(("007", "008")):
        sit(protocol, tmp_path / "data", who, person(seed))
    return tmp_path / "data"


def edit_rows(folder, change):
    rows = change(trials_of(folder))
    with (folder / TRIALS).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])


def edit_record(folder, **values):
    save(folder, SESSION, json.dumps(record_of(folder) | values))


def people(data):
    return sorted(data.trials["participant"].unique())


def status_says(folder):
    status = study_status(folder)
    return " ".join([*status.warnings, *(line for s in status.sessions for line in s["missing"])])


def all_say(folder):
    exported = export_logs([folder], "psychds", folder.parent / "export")
    return [" ".join(read(folder).notes), " ".join(exported.notes), status_says(folder)]


def withdraw(folder, who):
    return withdraw_participant(folder, who, lambda *_: None)[0]


def test_whole_logs_pass_in_silence(data):
    assert all_say(data) == ["", "", ""]
    assert record_of(data)["rows"] == {"trials": 34}


@pytest.mark.parametrize("name", ["read-v1", "games-v1", "classroom-v1", "session-v1"])
def test_whole_logs_of_version_1_pass_too(name):
    assert read(FROZEN / name).log_problems == []
    assert [s["missing"] for s in study_status(FROZEN / name).sessions if s["missing"]] == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: rows[:20], "is missing 14 of 34 rows: trials 21 to 34."),
        (lambda rows: rows[1:4] + rows[6:], "is missing 3 of 34 rows: trials 1, 5 to 6."),
        (
            lambda rows: [{k: v for k, v in row.items() if k != "transition"} for row in rows],
            'has lost the column "transition".',
        ),
        (None, "is missing or empty, and should have 34 rows."),
    ],
    ids=["cut", "rows", "column", "file"],
)
def test_what_a_log_has_lost_is_named(data, change, words):
    edit_rows(data, change) if change else (data / TRIALS).unlink()
    assert [f"{TRIALS} {words}" in text for text in all_say(data)] == [True] * 3
    assert [bool(session["missing"]) for session in study_status(data).sessions] == [True, False]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: rows[:17], "it ends at trial 17, and has only 16 of the 32 test trials"),
        (lambda rows: rows[:4] + rows[5:], "is missing 1 of 34 rows: trial 5."),
        (None, "is missing or empty"),
    ],
    ids=["cut", "row", "file"],
)
def test_version_1_is_checked_against_its_steps(tmp_path, change, words):
    data = shutil.copytree(FROZEN / "read-v1", tmp_path / "data")
    edit_rows(data, change) if change else (data / TRIALS).unlink()
    assert [words in text for text in all_say(data)] == [True] * 3


def test_rows_that_a_filter_leaves_out_are_not_missing(data):
    assert read(data, keep=("congruency=congruent",)).notes == []


def test_a_named_log_brings_its_session_file_along():
    alone = read(FROZEN / "read-v1" / TRIALS)
    assert (alone.notes, len(alone.sessions), alone.tables) == ([], 1, {})


@pytest.mark.parametrize("cut", [True, False], ids=["cut", "removed"])
def test_a_lost_session_file_is_a_warning(data, cut):
    edit_record(data, dropped=True)
    assert read(data).people_left_out == {"007": "dropped by the teacher"}
    save(data, SESSION, '{"format_version": 1, "part') if cut else (data / SESSION).unlink()
    assert [f"{TRIALS}: no session file can be read" in text for text in all_say(data)] == [
        True
    ] * 3


class Leaving:
    """A participant who stops answering after some screens."""

    def __init__(self, screens):
        self.screens, self.person = screens, person()

    def react(self, screen):
        self.screens -= 1
        return self.person.react(screen) if self.screens > 0 else []


@pytest.mark.parametrize(("gone", "words"), [((2, 3), "trials 3 to 4"), ((15, 16), "16 to 17")])
def test_a_log_that_lost_rows_is_not_resumed(tmp_path, protocol, gone, words):
    with pytest.raises(Stopped):
        sit(protocol, tmp_path, player=Leaving(20))
    assert len(trials_of(tmp_path)) == 17
    edit_rows(tmp_path, lambda rows: [row for at, row in enumerate(rows) if at not in gone])
    before = (tmp_path / TRIALS).read_bytes()
    with pytest.raises(StrooplabError, match=f"cannot go on.*{words}.*--session 2"):
        sit(protocol, tmp_path, again=True)
    assert (tmp_path / TRIALS).read_bytes() == before


COPIES = ["sub-007_ses-1_trials (conflicted copy).csv", f"Copy of {TRIALS}"]


def test_withdrawing_takes_the_copies_too(data):
    for name in COPIES:
        shutil.copy(data / TRIALS, data / name)
    assert {path.name for path in withdraw(data, "007")} == {TRIALS, SESSION, *COPIES}
    assert not list(data.glob("*007*"))


@pytest.mark.parametrize("name", [*COPIES, TRIALS, "backup.csv", f"old/{TRIALS}"])
def test_a_copy_that_turns_up_later_is_named_and_left_out(data, name):
    rows = (data / TRIALS).read_bytes()
    withdraw(data, "007")
    path = save(data, name, rows)
    got = read(data)
    assert (people(got), got.people_left_out) == (["008"], {"007": "withdrew"})
    assert f"{path}: left out, because" in got.notes[0]
    assert export_logs([data], "psychds", data.parent / "export").participants == 1


@pytest.mark.parametrize("old_mark", [False, True])
def test_a_restored_session_stays_withdrawn_and_a_new_person_may_have_the_id(
    data, protocol, old_mark
):
    files = {name: (data / name).read_bytes() for name in (TRIALS, SESSION)}
    withdraw(data, "007")
    if old_mark:
        save(data, ".withdrawn", (data / ".withdrawn").read_text().split()[0] + "\n")
    for name, content in files.items():
        save(data, name, content)
    assert people(read(data)) == ["008"]
    assert [session["participant"] for session in study_status(data).sessions] == ["008"]
    assert "withdrew" in status_says(data)
    with pytest.raises(StrooplabError, match="withdrew"):
        sit(protocol, data, again=True)
    withdraw(data, "007")
    sit(protocol, data, started="2999-01-01T00:00:00+00:00")
    assert (people(read(data)), status_says(data)) == (["007", "008"], "")


def test_a_withdrawal_spares_a_lookalike(data, protocol):
    sit(protocol, data, "7")
    withdraw(data, "007")
    assert people(read(data)) == ["008", "7"]


def test_renamed_files_point_to_rename(data):
    for name in (TRIALS, SESSION):
        (data / name).rename(data / name.replace("007", "070"))
    advice = "`strooplab rename 007 070`"
    assert [advice in text for text in all_say(data)] == [True] * 3
    for who in ("007", "070"):
        with pytest.raises(StrooplabError, match=advice):
            withdraw(data, who)
        with pytest.raises(StrooplabError, match=advice):
            add_note(data, who, None, "late")


def test_two_stations_in_one_folder(data, protocol, tmp_path):
    sit(protocol, tmp_path / "other", "007", person(5))
    for path in (tmp_path / "other").glob("sub-*"):
        shutil.copy(path, data / f"{path.stem} (2){path.suffix}")
    assert refusal(data).endswith("add --participant-column @file.")
    got = read(data, participant_column=("@file",))
    assert (
        people(got) == sorted(s["participant"] for s in got.sessions) == ["007", "007 (2)", "008"]
    )
    times = got.trials.loc[got.trials["participant"] == "007 (2)", "rt_ms"]
    assert times.sum() == pd.read_csv(tmp_path / "other" / TRIALS)["rt_ms"].sum()
    assert got.notes == []
    assert "(2).csv is not listed" in status_says(data)


def test_a_note_typed_into_the_session_file(data):
    edit_record(data, notes=["fire alarm"])
    assert study_status(data).sessions[0]["notes"] == ["fire alarm"]
    assert f'{SESSION}: "notes" was edited by hand' in status_says(data)


@pytest.mark.parametrize("value", ["text", 3, [7], {"trials": "x"}, None])
def test_no_edit_of_a_session_file_ends_in_a_traceback(data, value):
    whole = record_of(data)
    for key in [*whole, "practice", "colour_check", "markers_lost"]:
        save(data, SESSION, json.dumps(whole | {key: value}))
        assert study_status(data).sessions[-1]["participant"] in ("008", value)
        try:
            assert "008" in people(read(data))
        except StrooplabError as error:
            assert key in str(error)


def test_one_protocol_name_in_two_unicode_forms(tmp_path):
    for who, form in (("a", "NFC"), ("b", "NFD")):
        name = unicodedata.normalize(form, "übung")
        sit(protocol_of(tmp_path, f'name = "{name}"\n{SHORT}'), tmp_path / "data", who)
    got = read(tmp_path / "data")
    assert (got.protocols, len(got.sessions)) == (("übung",), 2)
    assert {s["protocol"] for s in study_status(tmp_path / "data").sessions} == {"übung"}


def test_a_zip_file_is_read_as_its_folder(data, tmp_path):
    rows = (data / TRIALS).read_bytes()
    withdraw(data, "007")
    save(data, COPIES[0], rows)
    with zipfile.ZipFile(tmp_path / "data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in data.rglob("*"):
            archive.write(path, path.relative_to(tmp_path))
        archive.writestr(f"__MACOSX/data/._{TRIALS}", b"\0\5\26\7")
    got, want = read(tmp_path / "data.zip"), read(data)
    pd.testing.assert_frame_equal(got.trials, want.trials)
    assert (people(got), got.sessions, len(got.notes)) == (["008"], want.sessions, 1)


def test_both_versions_give_one_table(tmp_path):
    shutil.copytree(FROZEN / "read-v1", tmp_path / "old")
    simulate(load_protocol("flanker"), 1, tmp_path / "new", seed=1)
    new = read(tmp_path / "new")
    assert (new.notes, "ink_colour" in new.trials) == ([], False)
    got = read(tmp_path, pool_protocols=True)
    tasks = dict(list(got.trials.groupby("task")))
    assert (got.notes, set(tasks)) == ([], {"ink", "flanker"})
    assert tasks["ink"]["target"].tolist() == [
        r["target_colour"] for r in trials_of(tmp_path / "old")
    ]
    written = trials_of(tmp_path / "new", "sim001")
    assert tasks["flanker"]["target"].tolist() == [row["target"] for row in written]
    assert tasks["flanker"]["ink_colour"].isna().all()
    next((tmp_path / "new").glob("*.json")).unlink()
    pd.testing.assert_frame_equal(read(tmp_path / "new").trials, new.trials, check_like=True)


def test_the_compact_table_gives_the_same_results(data):
    assert analyze(data).results == analyze(read(data)).results


def test_a_skipped_log_is_one_fault_and_one_person_set_aside(data):
    edit_rows(data, lambda rows: [{k: v for k, v in r.items() if k != "phase"} for r in rows])
    found = read(data, skip_unreadable=True)
    assert found.log_problems == ['There is a session file but no rows for "007" (session 1).']
    text = json.dumps(analyze(found).results, default=str)
    assert "1 participant (no readable log: 1)" in text and "1 file could not be read" in text
    assert "No participant was excluded" not in text
