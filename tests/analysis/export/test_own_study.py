"""A lab's factors, labels, arms and scanner runs, in --by and in each export."""

import pandas as pd
import pytest

from strooplab.analysis import Options, analyze
from strooplab.analysis.export import export_logs
from strooplab.experiment import simulate
from support.sessions import protocol_of

pytestmark = pytest.mark.slow

WORDS = "word,count,category,size\nbeer,2,drink,1\nwine,2,drink,2\nboat,2,plain,1\nroad,2,plain,2\n"
PROTOCOL = """
arms = ["control", "primed"]
contrasts = ["category=drink,plain"]
step = [
    { kind = "practice", timing = { deadline_ms = [500, 700] }, criterion = 0 },
    { kind = "scanner" },
    { kind = "block", items = "words.csv", labels = { half = "first" } },
    { kind = "scanner" },
    { kind = "block", items = "words.csv", labels = { half = "second" } },
]
[timing]
blank_ms = 1000
fixation_ms = 500
deadline_ms = 1500
trial_ms = 4000
"""
BY = Options(by=("arm", "half", "size"))


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "words.csv").write_text(WORDS, encoding="utf-8")
    simulate(protocol_of(folder, PROTOCOL), 6, folder / "data", seed=1)
    return folder / "data", analyze(folder / "data", BY)


def test_each_reaches_by_and_the_arm_is_in_participants_csv(logs):
    by = logs[1].results["by"]
    assert [len(by[column]["drink_vs_plain"]["levels"]) for column in BY.by] == [2, 2, 2]
    assert logs[1].participants["arm"].value_counts().to_dict() == {"control": 3, "primed": 3}


@pytest.mark.parametrize("kind", ["bids", "psychds"])
def test_each_export_gives_the_same_results(logs, tmp_path, kind):
    done = export_logs([logs[0]], kind, tmp_path / "out")
    again = analyze(done.path, BY)
    for key in ("effects", "by", "warnings"):
        assert again.results[key] == logs[1].results[key]
    assert again.participants["arm"].tolist() == logs[1].participants["arm"].tolist()


def test_the_workbook_has_each_as_a_column(logs, tmp_path):
    path = export_logs([logs[0]], "xlsx", tmp_path / "out").path
    sheets = pd.read_excel(path, sheet_name=None, engine="openpyxl")
    test = sheets["trials"].query("phase == 'test'")
    assert test.groupby([*BY.by, "category"]).size().tolist() == [3 * 8] * 16
    assert sheets["participants"]["arm"].tolist() == logs[1].participants["arm"].tolist()


def test_bids_has_a_file_for_each_scanner_run_with_onsets_from_its_trigger(
    logs, tmp_path, bids_issues
):
    root = export_logs([logs[0]], "bids", tmp_path / "out").path
    files = {p.stem.partition("study_")[2]: p for p in root.glob("sub-sim001/*/beh/*.tsv")}
    assert set(files) == {"events", "run-1_events", "run-2_events"}
    for run, half in ((1, "first"), (2, "second")):
        events = pd.read_csv(files[f"run-{run}_events"], sep="\t")
        assert events["onset"].tolist() == pytest.approx([1.5 + 4 * n for n in range(33)])
        assert set(events["half"]) == {half}
    assert set(pd.read_csv(files["events"], sep="\t")["phase"]) == {"practice"}
    assert set(pd.read_csv(root / "participants.tsv", sep="\t")["arm"]) == {"control", "primed"}
    assert not bids_issues(root)["error"]
