"""Studies from the real trial loop: several tasks in one protocol, and logs of two versions."""

import csv
import json
import shutil

import pandas as pd
import pytest
from pytest import approx

from strooplab.analysis import Options, analyze
from strooplab.analysis.export import export_logs
from strooplab.analysis.export.files import write_table
from strooplab.analysis.read import ReadOptions, read_logs, read_participants
from strooplab.experiment import load_protocol, simulate
from support.paths import FROZEN

pytestmark = pytest.mark.slow
QUICK, POOLED = Options(splits=5), ReadOptions(source=("all",), pool_protocols=True)
TASKS = {"flanker": "flanker", "simon": "simon", "stroop": "ink"}


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three")
    steps = (f'[[step]]\nkind = "block"\ntask = "{t}"\ntrials = 72\n' for t in TASKS.values())
    (folder / "three.toml").write_text('name = "three"\n' + "".join(steps), encoding="utf-8")
    simulate(load_protocol(folder / "three.toml"), 3, folder / "data", seed=1)
    return folder / "data"


@pytest.fixture(scope="module")
def both(three, tmp_path_factory):
    folder = shutil.copytree(three, tmp_path_factory.mktemp("both") / "data")
    return shutil.copytree(FROZEN / "session-v1", folder, dirs_exist_ok=True)


def by_hand(folder, task):
    logs = (pd.read_csv(path, dtype={"participant": str}) for path in folder.glob("*_trials.csv"))
    valid = "task == @task and phase == 'test' and correct == 1 and 200 <= rt_ms <= 3000"
    rows = pd.concat(logs, ignore_index=True).query(f"{valid} and block_type == 'pure'")
    table = rows.pivot_table("rt_ms", "participant", "congruency")
    return (table["incongruent"] - table["congruent"]).to_dict()


def test_each_task_of_a_protocol_has_its_own_effect_and_figures(three, tmp_path):
    analysis = analyze(three, QUICK)
    people = analysis.participants.set_index("participant")
    for name, task in TASKS.items():
        assert people[f"{name}_ms"].to_dict() == approx(by_hand(three, task))
    assert analysis.finding.count("On average") == 3
    analysis.write(tmp_path)
    assert len(list(tmp_path.glob("figures/distributions*.svg"))) == 3


def test_logs_of_both_versions_are_analysed_together(both):
    analysis = analyze(both, QUICK, reading=POOLED)
    found = analysis.participants.set_index("participant")["stroop_ms"].to_dict()
    assert "007" in found and found == approx(by_hand(both, "ink"))
    assert analysis.results["effects"]["flanker"]["n"] == 3
    assert analysis.results["rescoring"]["mismatches"] == 0


def test_an_export_has_each_sessions_own_columns_and_is_valid(both, tmp_path, bids_issues):
    export_logs([both], "bids", tmp_path, source=["all"])
    for log in both.glob("*_trials.csv"):
        events = next(tmp_path.glob(f"{log.name.split('_')[0]}/*/beh/*_events.tsv"))
        assert list(pd.read_csv(events, sep="\t"))[4:] == list(pd.read_csv(log))
    described = json.loads((tmp_path / "task-three_events.json").read_bytes())
    assert described["side"]["Description"] == "The side on which it appeared."
    assert bids_issues(tmp_path)["error"] == set()


@pytest.mark.parametrize("format", ["bids", "psychds"])
def test_no_exported_cell_is_a_formula(three, tmp_path, format):
    folder = shutil.copytree(three, tmp_path / "data")
    path = next(folder.glob("*_session.json"))
    edits = {"answers": {"sum": "=1+1", "mood": -2}, "notes": [{"text": "@SUM(A1)"}]}
    path.write_text(json.dumps(json.loads(path.read_bytes()) | edits), encoding="utf-8")
    export_logs([folder], format, tmp_path / "out", private=True)
    cells = set()
    for table in (tmp_path / "out").rglob("*.[ct]sv"):
        lines = table.read_text(encoding="utf-8").splitlines()
        cells.update(*csv.reader(lines, delimiter="\t" if format == "bids" else ","))
    assert {"'=1+1", "'@SUM(A1)", "-2"} <= cells and not {"=1+1", "@SUM(A1)"} & cells


@pytest.mark.slow
@pytest.mark.parametrize("format", ["bids", "psychds", "xlsx"])
def test_text_comes_back_from_an_export_as_it_was(tmp_path, format):
    texts = ["=1+1", "'=1+1", "@home", "-ing", "'tis", "-2"]
    steps = (f'[[step]]\nkind = "block"\ntrials = 36\nlabels.kind = "{text}"\n' for text in texts)
    (tmp_path / "p.toml").write_text("".join(steps))
    simulate(load_protocol(tmp_path / "p.toml"), 1, tmp_path / "logs", seed=1)
    export_logs([tmp_path / "logs"], format, tmp_path / "out")
    for folder in ("logs", "out"):
        assert set(read_logs(tmp_path / folder).trials["kind"].dropna()) == set(texts)


def test_text_comes_back_from_an_exported_participants_table(tmp_path):
    write_table(tmp_path / "p.csv", pd.DataFrame({"participant": ["-a"], "group": ["=1+1"]}))
    assert read_participants(tmp_path / "p.csv").to_numpy().tolist() == [["-a", "=1+1"]]
