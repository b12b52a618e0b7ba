import json
import shutil
import zipfile

import pytest

from strooplab.analysis.export import export_logs, psychds
from strooplab.stimuli.errors import StrooplabError

FORMATS = ("bids", "psychds", "xlsx")


def results(strooplab, path, out):
    found = json.loads(strooplab("analyze", path, "--json", "--no-report", "--out", out).stdout)
    return {key: value for key, value in found.items() if key not in ("inputs", "reading")}


def contents(folder):
    files = {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    for path in folder.glob("*.xlsx"):
        with zipfile.ZipFile(path) as archive:
            files |= {name: archive.read(name) for name in archive.namelist()}
    return files


@pytest.mark.slow
def test_every_export_is_analysed_as_the_logs_are(planning, strooplab, tmp_path):
    expected = results(strooplab, planning, "from-logs")
    assert expected["simulated"] and expected["planning"]
    assert {"stroop", "load_interaction"} <= set(expected["effects"])
    for name in FORMATS:
        strooplab("export", planning, "--format", name, "--out", name)
        found = results(strooplab, name, f"from-{name}")
        if name == "xlsx":  # with no session files, this table lacks the groups and the answers
            found["files"]["participants.csv"] = expected["files"]["participants.csv"]
            # It lacks the task's description too, which is all that comes before the sample.
            sample = expected["text"]["methods"].partition("Data from")[2]
            assert found["text"]["methods"].partition("Data from")[2] == sample != ""
            found["text"]["methods"] = expected["text"]["methods"]
        assert found == expected
        assert b"SIMULATED DATA" in b"".join(contents(tmp_path / name).values())


@pytest.mark.slow
def test_awkward_ids_stay_apart_in_the_analysis(lab, strooplab, tmp_path, rows):
    shutil.copytree(lab.logs, tmp_path / "logs", ignore=shutil.ignore_patterns("sub-refuser*"))
    expected = results(strooplab, "logs", "from-logs")["effects"]
    for name in FORMATS:
        assert results(strooplab, getattr(lab, name), name)["effects"] == expected
        people = rows(tmp_path / name / "participants.csv")
        assert sorted(person["participant"] for person in people) == lab.ids


@pytest.mark.parametrize("name", FORMATS)
def test_nothing_private_leaves_the_lab_unless_asked(lab, name, tmp_path):
    shared = b"".join(contents(getattr(lab, name)).values())
    export_logs([lab.logs], name, tmp_path, private=True)
    private = b"".join(contents(tmp_path).values())
    for secret in (b"migraine", b"2031-03"):
        assert secret in private
        assert secret not in shared
    assert b"secret-folder" not in shared
    assert b"NOT FOR SHARING" in private
    assert b"refuser" not in shared + private


def test_the_summary_says_what_was_set_aside(lab):
    printed = lab.printed["psychds"]
    assert "Participants: 8. Sessions: 9." in printed
    assert '("refuser"): consent declined' in printed
    assert "as far as they got: early (session 1)" in printed
    assert "Add --include-pilot to export them." in printed


@pytest.mark.slow
def test_sources_and_pilots_are_chosen_as_in_the_analysis(lab, planning, strooplab):
    def export(out, *options):
        arguments = (lab.logs, planning, "--format", "psychds", "--out", out, "--json", *options)
        return json.loads(strooplab("export", *arguments).stdout)

    real = export("real", "--include-pilot")
    assert (real["participants"], list(real["rows"])) == (9, ["trials"])
    assert any("--source simulated" in note for note in real["notes"])
    both = export("both", "--source", "lab", "--source", "simulated")
    assert both["participants"] == 12
    assert both["name"].endswith("(partly simulated data)")
    assert export("one", "--source", "all", "--protocol", "planning")["participants"] == 4


@pytest.mark.slow
@pytest.mark.parametrize("name", FORMATS)
def test_nothing_is_overwritten(lab, strooplab, name):
    out = getattr(lab, name)
    before = contents(out)
    done = strooplab("export", lab.logs, "--format", name, "--out", out, ok=False)
    assert "Give --out a new folder" in done.stderr
    assert contents(out) == before


def test_a_workbook_does_not_go_into_another_export(lab, strooplab):
    before = contents(lab.bids)
    strooplab("export", lab.logs, "--format", "xlsx", "--out", lab.bids, ok=False)
    assert contents(lab.bids) == before


@pytest.mark.slow
def test_exports_inside_the_study_are_not_read_again(lab, tmp_path):
    logs = shutil.copytree(lab.logs, tmp_path / "logs")
    export_logs([logs], "bids", logs / "bids")
    export_logs([logs], "xlsx", logs)
    for path in logs.glob("sub-P12_*"):
        path.unlink()
    assert export_logs([logs], "psychds", tmp_path / "later").participants == 7


def test_a_failure_half_way_leaves_nothing_behind(lab, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(psychds, "write_table", full)
    with pytest.raises(StrooplabError, match="No space left"):
        export_logs([lab.logs], "psychds", tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_lost_session_file_is_pointed_out(lab, tmp_path, rows, bids_issues):
    shutil.copy(lab.logs / "sub-7_ses-1_trials.csv", tmp_path)
    done = export_logs([tmp_path], "bids", tmp_path / "b")
    assert any("No session file, so no answers" in note for note in done.notes)
    assert rows(next(tmp_path.rglob("*_events.tsv")))[2]["duration"] == "n/a"
    assert bids_issues(tmp_path / "b")["error"] == set()


@pytest.mark.slow
@pytest.mark.parametrize("second", ["demo", "classic"])
def test_two_people_with_one_id_are_not_merged(strooplab, tmp_path, second):
    for seed, protocol in enumerate(("demo", second)):
        strooplab("simulate", protocol, "--participants", 1, "--seed", seed, "--out", f"in/{seed}")
    message = strooplab("export", "in", "--format", "bids", "--out", "b", ok=False).stderr
    assert "sim001" in message
    assert "export one folder at a time" in message.lower()
    assert "--participant-column" not in message
    assert not (tmp_path / "b").exists()


@pytest.mark.slow
def test_nor_are_two_who_only_solved_puzzles(planning, tmp_path):
    for who in ("sim001", "sim002"):
        (tmp_path / who).mkdir()
        rows = (planning / f"sub-{who}_ses-1_puzzles.csv").read_bytes()
        (tmp_path / who / "sub-1_ses-1_puzzles.csv").write_bytes(rows.replace(who.encode(), b"1"))
    with pytest.raises(StrooplabError, match="one folder at a time"):
        export_logs([tmp_path], "bids", tmp_path / "out")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "name", "out", "message"),
    [
        ("nowhere", "bids", "out", "nowhere: no such file"),
        ("other.csv", "bid", "out", 'Did you mean "bids"?'),
        ("other.csv", "bids", "other.csv", "this is a file"),
        ("other.csv", "bids", "out", "not strooplab's own logs"),
    ],
)
def test_mistakes_are_explained(strooplab, tmp_path, path, name, out, message):
    lines = [f"1,{'in' * (n % 2)}congruent,{500 + n},1" for n in range(40)]
    (tmp_path / "other.csv").write_text("\n".join(["participant,condition,rt,correct", *lines]))
    assert message in strooplab("export", path, "--format", name, "--out", out, ok=False).stderr
    assert not (tmp_path / "out").exists()
