"""Tasks that the analysis has never heard of, known only from their session files."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from strooplab.analysis import Options, analyze
from strooplab.analysis.read import Dataset
from strooplab.analysis.statistics import Trimming, effect
from strooplab.stimuli import StrooplabError
from support.studies import plain_study

ARROWS = {"where": {"task": ["arrows"]}, "compare": {"congruency": ["incongruent", "congruent"]}}
CUE = {"where": {"task": ["posner"]}, "compare": {"cue": ["invalid", "valid"]}, "title": "Cue cost"}
RECORD = {
    "contrasts": {"cueing": CUE, "arrows": ARROWS},
    "tasks": {
        "posner": {"title": "Cueing", "method": "A cue came first.", "responses": ["l", "r"]}
    },
}


@pytest.fixture
def trials():
    arrows, posner = (plain_study(5, effect=ms, seed=ms) for ms in (40, 200))
    cue = posner.pop("condition").map({"congruent": "valid", "incongruent": "invalid"})
    arrows = arrows.rename(columns={"condition": "congruency"}).assign(task="arrows")
    table = pd.concat([arrows, posner.assign(task="posner", cue=cue, block=2)], ignore_index=True)
    return table.assign(format_version=2, target="l", response=np.where(table["correct"], "l", "r"))


def run(trials, *records, **options):
    data = Dataset(trials, "lab", native=True, sessions=list(records or [RECORD]))
    return analyze(data, Options(splits=5, **options))


def by_hand(trials, column, a, b):
    table = trials[trials["correct"] == 1].pivot_table("rt_ms", "participant", column)
    return table[a] - table[b]


def test_each_task_gets_its_own_results(trials):
    done = run(trials)
    results, cost = done.results, by_hand(trials, "cue", "invalid", "valid")
    assert list(results["effects"]) == ["cueing", "arrows"]
    assert list(done.participants["cueing_ms"]) == approx(list(cost))
    conflict = by_hand(trials, "congruency", "incongruent", "congruent")
    assert list(done.participants["arrows_ms"]) == approx(list(conflict))
    assert list(results["conditions"]["posner"]) == ["valid", "invalid"]
    assert "invalid_ms" in results["delta"][0]
    assert "incongruent_ms" in results["others"]["arrows"]["delta"][0]
    assert "split_half" in results["reliability"]["others"]["arrows"]
    assert f"{cost.mean():.0f} ms slower on invalid trials" in done.finding
    assert f"{conflict.mean():.0f} ms slower on incongruent trials" in done.finding
    assert results["text"]["methods"].startswith("A cue came first.")
    assert "In errors, the arrows effect" in results["text"]["results"]
    assert sum(row["total"] for row in results["ledger"]["trials"].values()) == len(trials)


def test_a_response_is_judged_again_against_its_target(trials):
    honest = run(trials).results
    edited = run(trials.assign(correct=1)).results
    assert edited["rescoring"]["mismatches"] == (trials["correct"] == 0).sum()
    assert edited["effects"] == honest["effects"]


def test_guessing_in_one_task_is_flagged(trials):
    guesses = (
        (trials["participant"] == "002") & (trials["task"] == "arrows") & (trials.index % 2 == 0)
    )
    trials.loc[guesses, ["response", "correct"]] = ["r", 0]
    assert run(trials).results["participants"]["flagged"] == {"002": "low accuracy"}


def test_outliers_are_judged_within_a_tasks_own_conditions(trials):
    done = run(trials, trimming=Trimming(rule="sd", criterion=2))
    right = trials[trials["correct"] == 1]
    cells = right.groupby(["participant", "cue"])["rt_ms"]
    kept = right[(right["rt_ms"] - cells.transform("mean")).abs() <= 2 * cells.transform("std")]
    expected = by_hand(kept, "cue", "invalid", "valid").mean()
    assert done.results["effects"]["cueing"]["mean_ms"] == approx(expected)


def test_the_single_statistics_take_a_task_or_two_levels(trials):
    effects = run(trials).results["effects"]
    assert effect(trials, "arrows")["mean_ms"] == effects["arrows"]["mean_ms"]
    assert effect(trials, "cue=invalid,valid")["mean_ms"] == effects["cueing"]["mean_ms"]


def test_session_files_that_disagree_or_lack_contrasts_are_named(trials):
    other = {"contrasts": {"cueing": CUE | {"compare": {"cue": ["valid", "invalid"]}}}}
    assert 'define "cueing" in different ways' in run(trials, RECORD, other).warnings[0]
    assert "No session file names an effect of the arrows" in run(trials, {"seed": 1}).warnings[0]
    with pytest.raises(StrooplabError, match="session file was changed"):
        run(trials, {"contrasts": {"cueing": {}}})
