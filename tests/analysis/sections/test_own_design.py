"""A researcher's own contrasts, factors and covariates, against pandas and scipy."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from strooplab.analysis import Options, analyze
from strooplab.analysis.prepare.trials import occurring
from strooplab.analysis.read import Dataset
from strooplab.stimuli import StrooplabError
from support.studies import plain_study


@pytest.fixture
def trials():
    table = plain_study(people=12, trials=12, sessions=2).rename(
        columns={"condition": "congruency"}
    )
    number = table["participant"].astype(int)
    return table.assign(
        group=np.where(number > 5, "ADHD", "control"),
        dose=np.array(["high", "low", "medium"])[number % 3],
        age=20 + number * 7 % 13,
    )


def run(trials, data=None, **options):
    return analyze(Dataset(trials, **(data or {})), Options(splits=20, **options))


def means(trials, *columns):
    return trials[trials["correct"] == 1].pivot_table("rt_ms", "participant", list(columns))


def stroop(trials):
    return means(trials, "congruency").eval("incongruent - congruent")


@pytest.mark.parametrize("column", ["category", "condition"])
def test_a_file_with_no_congruency_gives_its_own_contrast(tmp_path, column):
    table = plain_study(people=4, trials=12, neutral=True)
    words = {"congruent": "neutral", "incongruent": "Negative", "neutral": "positive"}
    table[column] = table.pop("condition").map(words)
    table.to_csv(tmp_path / "words.csv", index=False)
    done = analyze(tmp_path / "words.csv", Options(contrast=f"{column}=negative,neutral", splits=5))
    cells, results = means(table, column), done.results
    expected = stats.ttest_rel(cells["Negative"], cells["neutral"])
    assert list(results["effects"]) == ["negative_vs_neutral"]
    assert results["effects"]["negative_vs_neutral"]["t"] == approx(expected.statistic)
    assert list(results["conditions"]["negative_vs_neutral"]) == ["neutral", "Negative", "positive"]
    assert "on Negative trials than on neutral" in done.finding
    assert "Stroop" not in " ".join(results["text"].values())


@pytest.mark.parametrize("congruency", [True, False])
def test_a_contrast_between_participants(trials, congruency):
    done = run(
        trials if congruency else trials.assign(congruency=None), contrast="group=ADHD,control"
    )
    cells = means(trials, "group")
    welch = stats.ttest_ind(cells["ADHD"].dropna(), cells["control"].dropna(), equal_var=False)
    assert done.results["effects"]["ADHD_vs_control"]["p"] == approx(welch.pvalue)
    assert "overall in the ADHD group than in the control group" in done.finding
    assert ("by" in done.results) == ("Stroop effect was" in done.finding) == congruency
    assert "Data from 12 participants" in done.results["text"]["methods"]


def test_levels_have_a_natural_order_and_a_chosen_reference(trials):
    for names in (["pre", "post"], ["-200", "0", "50", "200"], ["control", "ADHD"], ["b2", "b10"]):
        assert occurring(pd.DataFrame({"x": names[::-1]}), "x") == names
    done = run(trials, reference="Dose=MEDIUM", by="dose")
    found = done.results["by"]["dose"]["stroop"]
    assert list(found["levels"]) == ["low", "medium", "high"]
    by_dose = stroop(trials).groupby(trials.groupby("participant")["dose"].first()).mean()
    assert [(d["second"], d["first"], d["mean_ms"]) for d in found["differences"]] == [
        (level, "medium", approx(by_dose[level] - by_dose["medium"])) for level in ("low", "high")
    ]


def test_arms_are_compared_unasked_in_the_protocols_order(trials):
    arms = trials.assign(arm=trials["group"].map({"ADHD": "wait", "control": "train"}))
    done = run(arms, {"native": True, "sessions": [{"protocol": {"arms": ["wait", "train"]}}]})
    effects = stroop(trials)
    train, wait = effects[:5].mean(), effects[5:].mean()
    assert f"{train:.0f} ms in the train arm and {wait:.0f} ms in the wait arm" in done.finding
    assert done.sections[0].title == "Effects by arm"
    choices = done.results["sensitivity_by"]["arm"]["choices"]
    assert choices[0]["mean_ms"] == approx(train - wait)
    assert list(done.results["delta_by"]["arm"]) == ["wait", "train"]


def test_two_factors_give_their_interaction_and_simple_effects(trials):
    results = run(trials, by=["session", "group"]).results
    cells = means(trials, "session", "congruency")
    change = cells @ np.array([1, -1, -1, 1])
    t = stats.ttest_ind(change[:5], change[5:]).statistic
    assert results["crossed"]["interaction"]["F"] == approx(t**2)
    (simple,) = results["crossed"]["levels"]["control"]["differences"]
    assert simple["t"] == approx(stats.ttest_1samp(change[:5], 0).statistic)


def test_an_interaction_is_told_as_two_effects(trials):
    compare = {"congruency": ["incongruent", "congruent"], "session": [2, 1]}
    record = {"contrasts": {"practice": {"compare": compare}}}
    done = run(trials, {"native": True, "sessions": [record]})
    first, second = (stroop(trials[trials["session"] == n]).mean() for n in (1, 2))
    assert f"was {second:.0f} ms in session 2 and {first:.0f} ms in session 1" in done.finding
    assert done.results["effects"]["practice"]["simple_effects"]["1"]["mean_ms"] == approx(first)


def test_the_main_contrasts_own_column_gives_every_level(trials):
    table = trials.assign(category=np.array(["a", "b", "c"])[trials["trial"] % 3], congruency=None)
    done = run(table, contrast="category=a,b", by="category")
    found = done.results["by"]["category"]["response_time"]
    assert [r["mean_ms"] for r in found["levels"].values()] == approx(
        list(means(table, "category").mean())
    )
    assert found["anova"]["df1"] == 2 and "could be compared" not in " ".join(done.warnings)


def test_a_covariate_from_a_table_and_the_adjusted_groups(trials, tmp_path):
    age = trials.groupby("participant")["age"].first()
    age.to_csv(tmp_path / "people.csv")
    options = {"participants": tmp_path / "people.csv", "covariate": "age", "by": "group"}
    done = run(trials.drop(columns="age"), **options)
    found, line = done.results["covariates"]["age"]["stroop"], stats.linregress(age, stroop(trials))
    assert (found["r"], found["p"], found["slope_ms"]) == approx((line[2], line[3], line[0]))
    assert found["ci95"] == approx(list(stats.pearsonr(age, stroop(trials)).confidence_interval()))
    x = np.column_stack([np.arange(12) > 4, np.ones(12), age])
    (adjusted,) = done.results["adjusted"]["group"]["stroop"]
    assert adjusted["mean_ms"] == approx(np.linalg.lstsq(x, stroop(trials))[0][0])
    assert "age (r = " in done.finding and "Adjusted for age" in done.results["text"]["results"]


def test_questionnaires_and_other_tasks_are_correlated_unasked():
    rng, spread = np.random.default_rng(3), np.linspace(0, 300, 12)
    tasks = [plain_study(trials=12, seed=seed).assign(task=t) for seed, t in enumerate("ab")]
    table = pd.concat(tasks, ignore_index=True).rename(columns={"condition": "congruency"})
    table["rt_ms"] += spread[table["participant"].astype(int) - 1] * table.eval(
        "congruency == 'incongruent'"
    )
    answers = pd.DataFrame(
        rng.integers(1, 3, (12, 3)) + np.arange(12)[:, None] // 3, columns=[*"xyz"]
    )
    item = {"type": "scale", "filler": False, "subscale": [], "reverse": False}
    step = {"kind": "questionnaire", "name": "worry", "max_missing": 0}
    protocol = {"step": [step | {"items": [item | {"name": name} for name in answers]}]}
    records = [
        {"participant": f"{n:03d}", "protocol": protocol, "answers": given}
        for n, given in enumerate(answers.to_dict("records"), start=1)
    ]
    results = run(table, {"native": True, "sessions": records}).results
    a, b = (stroop(table[table["task"] == task]).to_numpy() for task in "ab")
    covariance = answers.cov().to_numpy()
    alpha = 1.5 * (1 - covariance.trace() / covariance.sum())
    own, other = results["reliability"], results["reliability"]["others"]["b"]
    for name, values, reliability in (
        ("worry", answers.sum(axis=1), alpha),
        ("b_ms", b, other["split_half"]),
    ):
        expected = np.corrcoef(a, values)[0, 1] / np.sqrt(own["split_half"] * reliability)
        assert results["covariates"][name]["a"]["r_corrected"] == approx(expected)
    assert results["text"]["results"].count("The correlation of") == 3


def test_equivalence_reaches_the_finding_and_the_text(trials):
    done = run(trials, by="session", equivalence=200)
    (test,) = done.results["by"]["session"]["stroop"]["differences"]
    change = means(trials, "session", "congruency") @ np.array([1, -1, -1, 1])
    sides = [("less", 200), ("greater", -200)]
    p = max(stats.ttest_1samp(change, bound, alternative=side).pvalue for side, bound in sides)
    assert test["equivalence"]["p"] == approx(p)
    assert "smaller than 200 ms" in done.finding
    assert "equivalence within ±200 ms was shown" in done.results["text"]["results"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"contrast": "grup=ADHD,control"}, 'Did you mean "group"?'),
        ({"contrast": "group=ADDH,control"}, 'Did you mean "ADHD"?'),
        ({"reference": "dose=lw"}, 'Did you mean "low"?'),
        ({"reference": "dose"}, "COLUMN=LEVEL"),
        ({"covariate": "aeg"}, 'Did you mean "age"?'),
        ({"covariate": "group"}, "not a number"),
        ({"covariate": "trial"}, "several values"),
    ],
)
def test_a_mistyped_option_gets_its_fix(trials, options, words):
    with pytest.raises(StrooplabError) as refusal:
        run(trials, **options)
    assert words in str(refusal.value)


def test_lin2020_gives_its_finding(reference):
    done = analyze(reference / "sets/lin2020/trials.csv.gz", Options(by="session", splits=1))
    ez, text = done.results["ez"]["by"]["session"], done.results["text"]["results"]
    tests = [ez[name]["differences"][0]["t"] for name in ("boundary", "drift")]
    assert tests == approx([-4.56, -1.27], abs=0.005)
    assert "t(684) = −4.56" in text and "t(684) = −1.27" in text
    assert "boundary) was lower in the deplete session" in done.finding
    assert "drift rate and non-decision time showed no reliable difference" in done.finding


def test_a_correlation_above_what_its_reliability_allows_is_left_uncorrected(trials):
    slower = trials["participant"].astype(int) * 8 * (trials["congruency"] == "incongruent")
    trials["rt_ms"] += slower
    trials["score"] = trials["participant"].map(stroop(trials) + np.arange(12) % 2)
    results = run(trials, covariate="score").results
    found = results["covariates"]["score"]["stroop"]
    assert found["r"] ** 2 > found["reliability_effect"] > 0.3 and "r_corrected" not in found
    assert "no corrected value is given" in results["text"]["results"]
