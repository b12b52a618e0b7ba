"""The text to paste says what ran, and nothing else."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from strooplab.analysis import Options, analyze
from strooplab.analysis.read import Dataset
from strooplab.analysis.read.dataset import Design
from strooplab.analysis.statistics import Trimming
from strooplab.experiment import load_protocol, simulate
from strooplab.stimuli import StrooplabError
from support.studies import plain_study


def run(trials, data=None, **options):
    table = trials.rename(columns={"condition": "congruency"})
    return analyze(Dataset(table, **(data or {})), Options(splits=5, **options))


def text(analysis):
    return " ".join(analysis.results["text"].values())


def test_everyone_is_accounted_for():
    trials = plain_study(people=6)
    trials = trials[(trials["participant"] != "003") | (trials["condition"] == "congruent")]
    data = {"people_left_out": {"x": "practice only"}, "left_out": {"practice": 9}}
    done = run(trials, data, exclude=["001"])
    people, stroop = done.results["participants"], done.results["effects"]["stroop"]
    assert (people["read"], people["analysed"], stroop["n"]) == (7, 5, 4)
    assert (list(people["left_out_on_reading"]), stroop["lacking_a_cell"]) == (["x"], ["003"])
    for words in (
        "Data from 7 participants",
        "set aside 1 participant (practice only: 1)",
        "set aside 9 rows (practice: 9)",
        "We excluded 1 participant",
        "Of the 5 analysed, 1 lacked a valid trial",
        "t(3)",
    ):
        assert words in text(done)
    assert "No participant was excluded" not in text(done)


def test_a_log_that_lacks_rows_is_a_caveat():
    data = {"native": True, "log_problems": ["sub-001: 20 rows are missing."]}
    assert "found 1 fault, so the data may be incomplete" in text(run(plain_study(people=3), data))


def test_errors_without_a_time_are_errors_and_no_timeouts():
    trials = plain_study(people=3, errors=0.5)
    trials["rt_ms"] = trials["rt_ms"].where(trials["correct"] == 1)
    done = run(trials)
    right = 100 * trials.groupby("participant")["correct"].mean()
    assert list(done.participants["accuracy_percent"]) == approx(list(right))
    assert set(done.participants["timeout_percent"]) == {0}
    assert f"{(trials['correct'] == 0).sum()} errors among them" in text(done)
    assert "flagged as doubtful (low accuracy" in text(done)


def test_many_labs_has_people_under_60_percent(reference):
    done = analyze(reference / "sets/manylabs3/trials.csv.gz", Options(splits=1))
    trials = pd.read_csv(reference / "sets/manylabs3/trials.csv.gz")
    # 32 people are under 60% on all trials, and four more without the times outside the window.
    judged = trials[trials["rt_ms"].isna() | trials["rt_ms"].between(200, 3000)]
    expected = 100 * judged.groupby("participant")["correct"].mean()
    assert list(done.participants["accuracy_percent"].dropna()) == approx(list(expected))
    assert (expected < 60).sum() == 36
    assert "which left 3,325" in text(done) and "No participant was excluded" not in text(done)


@pytest.mark.parametrize(
    ("design", "words"),
    [
        (Design("flanker", False), "The flanker effect (incongruent − congruent)"),
        (Design("Simon", False), "The Simon effect (incongruent − congruent)"),
        (Design("", False, "neutral", "threat"), "The threat effect (threat − neutral)"),
        (Design("", False), "The congruency effect (incongruent − congruent)"),
    ],
)
def test_another_task_is_not_described_as_naming_the_ink(design, words):
    done = run(plain_study(people=4), {"design": design})
    assert done.results["effects"]["stroop"]["n"] == 4 and words in text(done)
    said = json.dumps([done.finding, done.warnings, text(done), done.results["not_computed"]])
    assert " ink" not in said and "Stroop" not in said


@pytest.mark.parametrize(("names", "retest"), [((1, 2), True), (("control", "deplete"), False)])
def test_only_numbered_sessions_give_a_test_retest_reliability(names, retest):
    trials = plain_study(people=5, sessions=2)
    said = text(run(trials.assign(session=np.array(names)[trials["session"] - 1])))
    assert "ICC(2,1) of" in said and ("Test-retest" in said) == retest
    assert "can produce a sequence effect by themselves" in said


def test_many_numbers_as_groups_are_named_and_no_test_is_claimed_that_did_not_run():
    trials = plain_study(people=16, trials=10)
    done = run(trials.assign(age=20 + trials["participant"].astype(int) % 8), by=["age"])
    assert "Levels of age were compared with an ANOVA." in text(done)
    assert "Welch" not in text(done) and "Holm" not in text(done)
    assert 'Each of the 8 numbers in "age" was taken as a group' in text(done)


@pytest.mark.parametrize(("measure", "words"), [("log", "geometric mean"), ("median", "median")])
def test_the_means_are_called_what_they_are(measure, words):
    said = text(run(plain_study(people=3), measure=measure))
    assert f"{words} response times averaged" in said and "Response times averaged" not in said


def test_an_interaction_comes_with_its_main_effects():
    trials = plain_study(people=10, sessions=2, errors=0)
    trials["group"] = np.where(trials["participant"] < "006", "a", "b")
    done = run(trials, by=["group", "session"])
    cells = trials.pivot_table("rt_ms", ["group", "participant"], ["session", "condition"])
    change = cells @ np.array([1, -1, -1, 1])
    f = stats.ttest_ind(change["a"], change["b"]).statistic ** 2
    assert f"group × session × congruency, F(1, 8) = {f:.2f}" in text(done)
    assert "gave: group, F(1, 8)" in text(done) and "By group, pooling over session" in text(done)
    assert "Test-retest" not in text(done)
    sequence = done.results["effects"]["sequence"]
    means = pd.Series(sequence["cells_ms"])
    main = means.filter(regex="_incongruent$").mean() - means.filter(regex="_congruent$").mean()
    assert sequence["main_effects"]["congruency"]["mean_ms"] == approx(main)
    assert f"the main effect incongruent − congruent was {main:.1f} ms" in text(done)


def test_what_needs_the_order_is_left_out_where_that_is_unknown():
    results = run(plain_study(people=3), {"ordered": False}).results
    assert "in which order" in results["not_computed"]["effects.sequence"]
    assert "No post-error trials" not in [row["choice"] for row in results["sensitivity"]]
    with pytest.raises(StrooplabError, match="in which order"):
        run(plain_study(people=3), {"ordered": False}, trimming=Trimming(drop_post_error=True))


def test_a_missing_effect_names_the_trials_that_are_missing():
    trials = plain_study(people=3).rename(columns={"condition": "kind"})
    done = run(trials.assign(congruency="neutral"), contrast=["kind=incongruent,congruent"])
    assert "There are no congruent trials in the" in json.dumps(done.results["not_computed"])


def test_a_study_without_episodes_is_said_to_have_none(tmp_path):
    simulate(load_protocol("demo"), 2, tmp_path, seed=1)
    reasons = analyze(tmp_path, Options(splits=5)).results["not_computed"]
    assert reasons["effects.load_interaction"] == "There are no planning episodes."
