"""strooplab's own logs: choosing among them, and after crashes and spreadsheets."""

import csv
import json
import re
import shutil

import pandas as pd
import pytest

from support.exports import read, refusal, save, table
from support.paths import FROZEN

SAMPLE = FROZEN / "read-v1"
STEM = "sub-007_ses-1"


def rows_of(name="trials"):
    with (SAMPLE / f"{STEM}_{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def session(folder, who="007", number=1, record=None, **cells):
    """Write the frozen session under another name, with some cells changed."""
    cells = {"participant": who, "session": number, "source": "lab"} | cells
    stem = f"sub-{who}_ses-{number}"
    own = json.loads((SAMPLE / f"{STEM}_session.json").read_text(encoding="utf-8"))
    own |= {name: cells[name] for name in ("participant", "session", "source")} | (record or {})
    own["protocol"]["name"] = cells.get("protocol", own["protocol"]["name"])
    own["protocol"]["step"] = []  # since the puzzles are not copied
    save(folder, f"{stem}_session.json", json.dumps(own))
    return save(folder, f"{stem}_trials.csv", [row | cells for row in rows_of()])


def people(data):
    return list(data.trials["participant"].unique())


def test_the_frozen_log_comes_back_as_pandas_reads_it():
    data = read(SAMPLE)
    assert (data.native, data.source, data.notes, data.left_out) == (True, "simulated", [], {})
    assert [record["participant"] for record in data.sessions] == ["007"]
    assert set(data.tables) == {"puzzles", "moves"}
    for name, got in {"trials": data.trials, **data.tables}.items():
        text = dict.fromkeys(("participant", "session", "protocol_hash", "puzzle"), str)
        want = pd.read_csv(SAMPLE / f"{STEM}_{name}.csv", dtype=text).dropna(axis=1, how="all")
        pd.testing.assert_frame_equal(got[want.columns], want, check_dtype=False)


def test_a_folder_with_no_trials(tmp_path):
    shutil.copy(SAMPLE / f"{STEM}_puzzles.csv", tmp_path)
    save(tmp_path, f"{STEM}_trials.csv", ",".join(rows_of()[0]) + "\r\n")
    data = read(tmp_path)
    assert data.trials.empty
    assert "congruency" in data.trials
    assert len(data.tables["puzzles"]) == len(rows_of("puzzles"))


def test_the_games_tables():
    data = read(SAMPLE.parent / "games-v1")
    assert data.notes == []
    for name, stem in (("stroopd", "sub-sim_ses-1"), ("skipbo", "sub-sim_ses-2")):
        assert len(data.tables[name]) == len(
            pd.read_csv(SAMPLE.parent / "games-v1" / f"{stem}_{name}.csv")
        )


def test_sources_are_not_pooled_unasked(tmp_path):
    session(tmp_path / "simulated", "s1", source="simulated")
    session(tmp_path, "d1", source="demo")
    session(tmp_path, "c1", source="classroom")
    data = read(tmp_path)
    assert (data.source, people(data), len(data.sessions)) == ("classroom", ["c1"], 1)
    assert ["--source demo" in data.notes[0], "--source simulated" in data.notes[1]] == [True] * 2
    assert data.rows_read == 3 * len(rows_of())
    assert read(tmp_path, source=("simulated", "demo")).source == "demo+simulated"
    assert "not in these files" in refusal(tmp_path, source=("lab",))


def test_other_tools_files_come_after_our_real_data_and_before_simulated(tmp_path):
    save(tmp_path, "old.csv", "subject,congruent,incongruent\nold,600,700\n")
    session(tmp_path / "simulated", "s1", source="simulated")
    assert people(read(tmp_path)) == ["old"]
    session(tmp_path, "p1")
    data = read(tmp_path)
    assert people(data) == ["p1"]
    assert any("--source external" in note for note in data.notes)
    assert people(read(tmp_path, source=("external",))) == ["old"]


def test_several_protocols_are_refused(tmp_path):
    session(tmp_path, "a", protocol="one")
    session(tmp_path, "b", protocol="two")
    assert "--protocol one or --protocol two, or add --pool-protocols" in refusal(tmp_path)
    assert people(read(tmp_path, protocol=("two",))) == ["b"]
    assert read(tmp_path, pool_protocols=True).protocols == ("one", "two")


def test_a_protocol_that_changed_is_pointed_out(tmp_path):
    session(tmp_path, "a", protocol_hash="aaa")
    session(tmp_path, "b", protocol_hash="bbb")
    assert '"aaa" for "a"; "bbb" for "b"' in read(tmp_path).notes[0]
    assert people(read(tmp_path, keep=("protocol_hash=bbb",))) == ["b"]


def test_the_rounds_of_a_class_may_differ_and_a_prank_is_left_out(tmp_path):
    session(tmp_path, "a", 1, source="classroom", protocol_hash="aaa")
    session(tmp_path, "a", 2, source="classroom", protocol_hash="bbb")
    assert read(tmp_path).notes == []
    session(tmp_path, "b", 1, {"dropped": True}, source="classroom", protocol_hash="aaa")
    data = read(tmp_path)
    assert (people(data), data.left_out) == (["a"], {"dropped by the teacher": len(rows_of())})


def test_a_session_whose_consent_was_declined_is_set_aside(tmp_path):
    session(tmp_path, "b", 1, {"stopped": "consent declined"})
    assert "consent declined" in refusal(tmp_path)
    session(tmp_path, "a")
    data = read(tmp_path)
    assert (people(data), len(data.sessions)) == (["a"], 1)
    assert data.notes == ['Set aside 1 session ("b"): consent declined.']


def test_pilots(tmp_path):
    session(tmp_path, "try", pilot=1, protocol="draft")
    assert "--include-pilot" in refusal(tmp_path)
    assert people(read(tmp_path, include_pilot=True)) == ["try"]
    session(tmp_path, "a")
    data = read(tmp_path)
    assert (people(data), data.left_out) == (["a"], {"pilot": len(rows_of())})


@pytest.mark.slow
def test_an_interrupted_session_cut_at_any_byte(tmp_path):
    path = session(tmp_path)
    whole = path.read_bytes()
    want = read(path).trials.iloc[:-1]
    for end in range(whole.rstrip().rindex(b"\n") + 2, len(whole) - 1, 7):
        path.write_bytes(whole[:end] + b"\0" * (end % 2) * 9)
        data = read(tmp_path)
        pd.testing.assert_frame_equal(data.trials, want, check_dtype=False)
        assert f"line {len(want) + 2}: the last row is half written" in data.notes[0]


def test_a_newer_format_is_refused(tmp_path):
    assert "Update strooplab" in refusal(session(tmp_path / "a", format_version=3))
    assert "Update strooplab" in refusal(
        session(tmp_path / "b", record={"format_version": 3}).parent
    )


def test_after_a_trip_through_a_german_spreadsheet(tmp_path):
    path = session(tmp_path)
    want = read(path).trials
    rows = [
        {
            name: re.sub(r"^(\d+)\.(\d*?)0*$", r"\1,\2", str(cell)).rstrip(",")
            for name, cell in row.items()
        }
        | {
            "participant": 7,
            "source": "Lab",
            "correct": "WAHR" if row["correct"] == "1" else "FALSCH",
        }
        for row in sorted(rows_of(), key=lambda row: row["congruency"])
    ]
    save(tmp_path, path.name, table(rows, ";").encode("utf-8-sig"))
    data = read(tmp_path)
    pd.testing.assert_frame_equal(data.trials, want)
    assert len(data.sessions) == 1


def test_a_spreadsheet_that_took_the_points_for_thousands(tmp_path):
    rows = [row | {"rt_ms": row["rt_ms"].replace(".", "")} for row in rows_of()]
    assert "line 2" in refusal(save(tmp_path, f"{STEM}_trials.csv", table(rows, ";")))


def test_a_copy_counts_once_and_a_namesake_is_refused(tmp_path):
    path = session(tmp_path / "room1")
    save(tmp_path, "backup.csv", path.read_text(encoding="utf-8").replace(",", ";"))
    assert read(tmp_path).left_out == {"given twice": len(rows_of())}
    (tmp_path / "backup.csv").unlink()
    session(tmp_path / "room2", rt_ms=500)
    assert "--participant-column @folder" in refusal(tmp_path)
    data = read(tmp_path, participant_column=("@folder",))
    assert people(data) == [s["participant"] for s in data.sessions] == ["room1_007", "room2_007"]


@pytest.mark.parametrize(
    "cells",
    [{"congruency": "yes"}, {"correct": ""}, {"rt_ms": "-5"}, {"rt_ms": ""}, {"source": "x"}],
)
def test_a_cell_that_we_never_write_is_damage(tmp_path, cells):
    rows = rows_of()
    rows[4] |= cells
    assert "line 6" in refusal(save(tmp_path, f"{STEM}_trials.csv", rows))


def test_what_else_lies_in_a_data_folder_passes_in_silence(tmp_path):
    session(tmp_path)
    for name in (
        ".locks/a.lock",
        ".withdrawn",
        "codebook.md",
        "checks/check_2026.json",
        f"{STEM}_session.json.new",
    ):
        save(tmp_path, name, '{"checks": [{"name": "clock"}, {"name": "disk"}]}')
    assert read(tmp_path).notes == []


def test_a_session_that_never_reached_a_trial_is_mentioned(tmp_path):
    session(tmp_path, "a")
    session(tmp_path, "b").unlink()
    assert '"b" (session 1)' in read(tmp_path).notes[0]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["bids", "psychds", "xlsx"])
def test_our_exports_give_the_same_effects_as_the_logs(strooplab, tmp_path, kind):
    strooplab("simulate", "planning", "--participants", 3, "--seed", 1, "--out", "logs")
    strooplab("export", "logs", "--format", kind, "--out", "export")
    logs, export = (
        json.loads(
            strooplab("analyze", name, "--json", "--no-report", "--out", f"{name}-out").stdout
        )
        for name in ("logs", "export")
    )
    assert "load_interaction" in logs["effects"]
    assert export["effects"] == logs["effects"]
    data = read(tmp_path / "export")
    assert (data.notes, len(data.sessions)) == ([], 0 if kind == "xlsx" else 3)
    (tmp_path / "export").rename(tmp_path / "logs" / "copy")
    assert "an export of these logs" in read(tmp_path / "logs").notes[0]
    (tmp_path / "logs" / "copy").rename(tmp_path / "export")
    assert {n: len(t) for n, t in read(tmp_path / "export").tables.items()} == {
        n: len(t) for n, t in read(tmp_path / "logs").tables.items()
    }
