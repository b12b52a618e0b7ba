"""A plan file holds every choice, and gives the same results again."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
from typer.main import get_command

from strooplab.analysis import Options, analyze
from strooplab.analysis.read import ReadOptions
from strooplab.analysis.report.plan import choices_of, plan_text, read_plan
from strooplab.analysis.statistics import Limits, Trimming
from strooplab.cli.main import app
from strooplab.stimuli.errors import StrooplabError
from support.paths import FROZEN
from support.studies import plain_study

CHOICES = Options(
    Trimming(max_ms=float("inf"), rule="mad", criterion=2.5, drop_post_error=True),
    measure="median",
    by=("group",),
    exclude=("003",),
    limits=Limits(min_trials=5),
    splits=20,
    quantiles=(0.25, 0.75),
)


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Trials whose times only a mapping file can name, and a table of groups beside them."""
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "study").mkdir()
    trials = plain_study(people=6, trials=20).rename(columns={"rt_ms": 'ö "x"'})
    trials.to_csv(folder / "trials.csv", index=False)
    rows = (f"00{n},{'ab'[n % 2]}\n" for n in range(1, 7))
    (folder / "people.csv").write_text("participant,group\n" + "".join(rows))
    (folder / "map.toml").write_text("rt_column = 'ö \"x\"'", encoding="utf-8")
    return folder


def numbers(results):
    return {k: v for k, v in results.items() if k not in ("options", "inputs", "files", "plan")}


def test_a_plan_has_a_key_for_every_option_of_the_command():
    flags = {p.opts[0][2:].replace("-", "_") for p in get_command(app).commands["plan"].params[1:]}
    assert flags - {"mapping"} == set(choices_of(Options(), ReadOptions()))


def test_the_plan_of_an_analysis_gives_it_again_on_another_machine(study, tmp_path):
    options = Options(**vars(CHOICES) | {"participants": study / "people.csv"})
    first = analyze(study / "trials.csv", options, reading=ReadOptions(mapping=study / "map.toml"))
    first.write("first", report=False)
    text = Path("first/plan.toml").read_text(encoding="utf-8")
    assert tmp_path.name not in text and "map.toml" not in text
    assert tomllib.loads(text)["participants"] == "people.csv"
    (study / "map.toml").unlink()
    moved = study.rename(tmp_path / "elsewhere")
    again = analyze(moved / "trials.csv", plan="first/plan.toml")
    assert numbers(again.results) == numbers(first.results) and "group" in again.results["by"]
    assert again.results["plan"]["departures"] == {}
    (moved / "people.csv").unlink()
    with pytest.raises(StrooplabError, match=r'line \d+, participants: "people.csv" is not beside'):
        analyze(moved / "trials.csv", plan="first/plan.toml")


def test_the_frozen_plan_still_means_the_same(study):
    options, reading = read_plan(FROZEN / "plan-v1.toml").options()
    assert (options, reading) == (CHOICES, ReadOptions(rt_column='ö "x"', drop=("block=0",)))
    (study / "again.toml").write_text(plan_text(options, reading), encoding="utf-8")
    assert read_plan(study / "again.toml").options() == (options, reading)


@pytest.mark.slow
def test_a_flag_that_departs_is_named_even_if_it_is_the_default(study, strooplab):
    choices = "--measure", "median", "--splits", "20", "--mapping", study / "map.toml"
    assert strooplab("plan", "p.toml", *choices).returncode == 0
    assert "exists already" in strooplab("plan", "p.toml", ok=False).stderr
    flags = "--measure", "mean", "--splits", "20", "--json", "--no-report"
    results = json.loads(
        strooplab("analyze", study / "trials.csv", "--plan", "p.toml", *flags).stdout
    )
    assert results["plan"]["departures"] == {"measure": {"planned": '"median"', "used": '"mean"'}}
    told = 'departed from its plan: measure was "mean" (planned: "median")'
    assert told in results["warnings"][0] and told in results["text"]["results"]
    assert results["options"]["measure"] == "mean"


def test_the_given_plan_is_never_replaced(study):
    data, reading = study / "trials.csv", ReadOptions(mapping=study / "map.toml")
    analyze(data, Options(splits=20), reading=reading).write("out", report=False)
    plan = Path("out/plan.toml")
    shutil.copy(plan, "registered.toml")
    analyze(data, plan=plan).write("out", report=False)
    assert not Path("out/plan_as_run.toml").exists()
    analyze(data, Options(measure="log"), plan=plan).write("out", report=False)
    assert plan.read_bytes() == Path("registered.toml").read_bytes()
    assert read_plan(Path("out/plan_as_run.toml")).planned["measure"] == "log"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mesure = 'log'", 'line 3, mesure: there is no such choice. Did you mean "measure"'),
        ("measure = 'medain'", 'line 3, measure: there is no "medain". Did you mean "median"'),
        ("min_rt = '200'", "line 3, min_rt: must be a number"),
        ("min-rt = 5000", "line 3, min_rt: No response lies between"),
        ("criterion = 2", "line 3, criterion: .* need --trim"),
        ("exclude_flagged = 'no'", "line 3, exclude_flagged: must be true or false"),
        ("seed = true", "line 3, seed: must be a whole number"),
        ("rt_unit = 'hours'", "line 3, rt_unit: .*must be ms or s"),
        ("plan_version = 2", "line 3, plan_version: this strooplab reads version 1"),
        ("[trimming]", "line 3, trimming: a plan has no .headings"),
        ("trim = sd", "not valid TOML.*line 3"),
        ("by = 'sesion'", 'line 3, by: .*"sesion". Did you mean "session"'),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, line, message):
    (plan := tmp_path / "plan.toml").write_text(f"# Ours\nsplits = 20\n{line}\n")
    with pytest.raises(StrooplabError, match=rf"plan\.toml[,:] {message}"):
        analyze(plain_study(people=3, trials=5), plan=plan)
