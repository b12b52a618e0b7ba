"""`strooplab analyze` and `strooplab power` as a user meets them."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from typer.testing import CliRunner

from strooplab.analysis import Options, analyze
from strooplab.analysis import statistics as st
from strooplab.cli.main import app
from strooplab.stimuli.errors import StrooplabError
from support.paths import FROZEN
from support.studies import plain_study


@pytest.fixture
def table(tmp_path):
    plain_study(sessions=2).to_csv(tmp_path / "study.csv", index=False)
    return tmp_path / "study.csv"


def refusal(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)))
    assert isinstance(done.exception, StrooplabError) and done.stdout == ""
    return str(done.exception)


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.slow
def test_the_same_input_gives_the_same_files(table, strooplab, tmp_path):
    summary = strooplab("analyze", table).stdout
    printed = strooplab("analyze", table, "--out", "again", "--json").stdout
    assert contents(tmp_path / "results") == contents(tmp_path / "again")
    assert printed == (tmp_path / "again/results.json").read_text(encoding="utf-8")
    results = json.loads(printed)
    assert results["finding"] in summary and "Where every row went" in summary
    assert "SIMULATED" not in summary + printed
    assert results["inputs"][0]["sha256"] == hashlib.sha256(table.read_bytes()).hexdigest()
    assert results["software"]["pandas"] == pd.__version__
    assert results["options"]["trimming"]["min_ms"] == 200
    people = pd.read_csv(tmp_path / "results/participants.csv", dtype={"participant": str})
    assert people["participant"][0] == "001"
    assert people["stroop_ms"].mean() == approx(results["effects"]["stroop"]["mean_ms"])


@pytest.mark.slow
def test_no_report_skips_no_statistic_and_leaves_no_stale_page(table, strooplab, tmp_path):
    full = json.loads(strooplab("analyze", table, "--json", "--pdf-figures").stdout)
    assert (tmp_path / "results/figures/raincloud.pdf").read_bytes().startswith(b"%PDF")
    (tmp_path / "results/figures/mine.svg").write_text("mine")
    bare = json.loads(strooplab("analyze", table, "--json", "--no-report").stdout)
    assert full | {"files": []} == bare | {"files": []}
    assert not (tmp_path / "results/report.html").exists()
    assert [path.name for path in (tmp_path / "results/figures").iterdir()] == ["mine.svg"]


def test_results_of_version_1_keep_their_keys_and_their_folder_can_be_reused(table, tmp_path):
    frozen = FROZEN / "results-v1.json"

    def keys(value, path=()):
        items = value.items() if isinstance(value, dict) and path != ("files",) else ()
        return {path}.union(*(keys(item, (*path, key)) for key, item in items))

    (tmp_path / "out").mkdir()
    shutil.copy(frozen, tmp_path / "out" / "results.json")
    now = analyze(table).write(tmp_path / "out", report=False)
    assert keys(json.loads(frozen.read_bytes())) <= keys(json.loads(now.read_bytes()))


def test_results_inside_the_data_folder_are_not_read_back(table):
    first = analyze(table.parent)
    first.write(table.parent / "results", report=False)
    assert analyze(table.parent).results["effects"] == first.results["effects"]


@pytest.mark.parametrize("name", ["participants.csv", "results.json", "tables/ledger.csv"])
def test_a_users_file_is_never_replaced(table, tmp_path, name):
    path = tmp_path / "out" / name
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    with pytest.raises(StrooplabError, match="not from an earlier analysis"):
        analyze(table).write(tmp_path / "out", report=False)
    assert list(contents(tmp_path / "out").values()) == [b"mine"]


@pytest.mark.slow
def test_groups_typed_into_an_earlier_participants_file_are_not_lost(table, tmp_path):
    analyze(table).write(tmp_path / "out", report=False)
    path = tmp_path / "out/participants.csv"
    pd.read_csv(path, dtype=str).assign(arm=["a", "b"] * 6).to_csv(path, index=False)
    edited = path.read_bytes()
    for options in (Options(by=("arm",), participants=path), Options()):
        with pytest.raises(StrooplabError, match=r"participants\.csv"):
            analyze(table, options).write(tmp_path / "out", report=False)
    assert path.read_bytes() == edited


@pytest.mark.slow
def test_groups_from_a_participants_table(table, strooplab, tmp_path):
    rows = [f"{n:03d};{'young' if n < 6 else 'old'}" for n in range(1, 12)]
    (tmp_path / "people.csv").write_text("\n".join(["participant;age group", *rows]))
    options = ("--participants", "people.csv", "--by", "age group", "--by", "session")
    results = json.loads(strooplab("analyze", table, *options, "--json").stdout)
    people = pd.read_csv(tmp_path / "results/participants.csv").groupby("age group")["stroop_ms"]
    welch = stats.ttest_ind(people.get_group("young"), people.get_group("old"), equal_var=False)
    (test,) = results["by"]["age group"]["stroop"]["differences"]
    assert (test["first"], test["second"], test["p"]) == ("old", "young", approx(welch.pvalue))
    assert results["by"]["session"]["stroop"]["design"] == "within"
    assert results["anova"]["by"]["rt"][-1]["term"] == "age group × session × congruency"
    assert any("no value for it: 012" in text for text in results["warnings"])


def test_a_group_that_is_spelled_in_two_ways_is_pointed_out(table, tmp_path):
    groups = ["Old.", *["old"] * 5, *["young"] * 6]
    rows = [f"{n:03d},{group}" for n, group in enumerate(groups, start=1)]
    (tmp_path / "people.csv").write_text("\n".join(["participant,GROUP", *rows]))
    analysis = analyze(table, Options(by=("group",), participants=tmp_path / "people.csv"))
    assert any('"old" and "Old."' in text for text in analysis.warnings)


@pytest.mark.parametrize("name, write", [("people.csv", "to_csv"), ("people.xlsx", "to_excel")])
def test_a_participants_table_among_the_data_is_not_called_skipped(tmp_path, name, write):
    plain_study().to_csv(tmp_path / "study.csv", index=False)
    people = pd.DataFrame({"participant": range(1, 13), "group": ["old", "young"] * 6})
    getattr(people, write)(tmp_path / name, index=False)
    assert any(name in text for text in analyze(tmp_path).results["reading"]["notes"])
    used = analyze(tmp_path, Options(by=("group",), participants=tmp_path / name))
    assert used.results["by"]["group"]["stroop"]["design"] == "between"
    assert not any(name in text for text in used.results["reading"]["notes"])


def test_nobody_is_excluded_unless_asked(tmp_path):
    trials = plain_study()
    trials.loc[(trials["participant"] == "004") & (trials["trial"] % 3 > 0), "correct"] = 0
    trials.to_csv(tmp_path / "study.csv", index=False)
    kept = analyze(tmp_path).results
    assert kept["effects"]["stroop"]["n"] == 12
    assert kept["participants"]["flagged"] == {"004": "low accuracy"}
    gone = analyze(tmp_path, Options(exclude=("001, 002",), exclude_flagged=True))
    rest = trials[~trials["participant"].isin(["001", "002", "004"])]
    assert gone.results["effects"]["stroop"]["t"] == approx(st.effect(rest)["t"])
    assert gone.results["sensitivity"][3]["n"] == 9
    assert gone.results["ledger"]["trials"]["excluded participant"]["total"] == 240
    assert list(gone.participants["excluded"][:5]) == [1, 1, 0, 1, 0]
    assert "We excluded 2 participants" in gone.results["text"]["methods"]


def test_log_times_are_tested_as_logs(table):
    valid = pd.read_csv(table).query("correct == 1")
    logs = (
        np.log(valid["rt_ms"]).groupby([valid["participant"], valid["condition"]]).mean().unstack()
    )
    analysis = analyze(table, Options(measure="log"))
    ours = analysis.results["effects"]["stroop"]
    assert ours["t"] == approx(stats.ttest_rel(logs["incongruent"], logs["congruent"]).statistic)
    assert ours["mean_ms"] == approx(np.exp(logs).diff(axis=1)["incongruent"].mean())
    assert f"{100 * np.expm1(ours['mean_log']):.1f}% slower" in analysis.finding


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--by", "sesion"], 'Did you mean "session"?'),
        (["--by", "rt_ms"], "different values"),
        (["--exclude", "7"], 'Did you mean "007"?'),
        (["--trim", "recursive"], "Did you mean"),
        (["--criterion", "2"], "--trim sd"),
        (["--trim", "hybrid", "--measure", "median"], "no median"),
        (["--min-rt", "900", "--max-rt", "300"], "below --max-rt"),
        (["--min-accuracy", "0.8"], "percentage"),
        (["--quantiles", "10,50"], "between 0 and 1"),
        (["--out", "study.csv"], "this is a file"),
    ],
)
def test_a_bad_option_is_refused_with_its_fix(table, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in refusal("analyze", table, "--json", *arguments)
    assert not (tmp_path / "results").exists()


@pytest.mark.slow
def test_a_terminal_without_unicode_gets_the_summary(table, strooplab):
    done = strooplab("analyze", table, "--no-report", env={"PYTHONIOENCODING": "ascii"})
    assert "Stroop effect" in done.stdout and "?" not in done.stdout


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar_and_json_stays_clean(table, tmp_path):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "strooplab.cli", "analyze", table, "--json"]
    environment, shown = os.environ | {"TERM": "xterm"}, b""
    with (tmp_path / "printed").open("wb") as printed:
        process = subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=printed, stderr=theirs
        )
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal, suppress(OSError):  # noqa: PTH123
        while chunk := terminal.read(4096):
            shown += chunk
    assert process.wait() == 0 and b"Drawing" in shown and b"%" in shown
    assert json.loads((tmp_path / "printed").read_bytes())["effects"]


@pytest.mark.slow
def test_reading_does_not_load_the_statistics_and_those_do_not_load_matplotlib():
    script = (
        "import sys, strooplab.analysis.read\n"
        "assert 'scipy' not in sys.modules\n"
        "from strooplab.analysis import analyze, summarize\n"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_power_from_stated_variances(strooplab):
    stated = ("--between-sd", 30, "--trial-sd", 200, "--trials", 50, "--effect-ms", 25)
    plan = json.loads(strooplab("power", *stated, "--participants", 20, "--json").stdout)
    # dz is 0.5, for which every table of sample sizes has 34.
    assert (plan["dz"], plan["participants_needed"]) == (approx(0.5), 34)
    assert plan["power_reached"] == approx(0.5645, abs=1e-4)
    assert plan["trials_needed"] > 50
    assert "(assumed)" in strooplab("power").stdout


@pytest.mark.slow
def test_power_from_a_pilot(table, strooplab):
    plan = json.loads(strooplab("power", "--pilot", table, "--effect-ms", 20, "--json").stdout)
    measured = analyze(table).results["effects"]["stroop"]["sd_ms"]
    assert plan["trials_per_cell"] == 80
    assert 20 / plan["dz"] == approx(measured, rel=0.01)
    done = strooplab("power", "--pilot", table, "--contrast", "switch_cost", ok=False)
    assert "no mixed blocks" in done.stderr


@pytest.mark.parametrize(
    "arguments", [["--power", 80], ["--effect-ms", 0], ["--trial-sd", -1], ["--participants", 20]]
)
def test_power_refuses_what_makes_no_sense(arguments):
    assert arguments[0] in refusal("power", *arguments)


@pytest.mark.slow
def test_figures_drawn_in_a_second_process_are_the_same(table, strooplab, tmp_path):
    strooplab("analyze", table, "--splits", 20, "--by", "session", "--out", "here")
    # Without matplotlib of its own, the first process can only use what the second drew.
    script = (
        "import sys, strooplab.cli.actions.analyze as action; action._LARGE_BYTES = 0;"
        "sys.modules['matplotlib'] = None; import strooplab.cli.__main__"
    )
    words = ["analyze", table, "--splits", "20", "--by", "session", "--out", "there"]
    subprocess.run([sys.executable, "-c", script, *words], cwd=tmp_path, check=True)
    here, there = (
        {path.name: path.read_bytes() for path in (tmp_path / name / "figures").iterdir()}
        for name in ("here", "there")
    )
    assert len(here) > 3
    assert there == here
