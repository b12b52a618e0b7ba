"""Tests on scores, ANOVA and power, against R, scipy, pingouin and simulation."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from strooplab.analysis import statistics as st
from strooplab.analysis.statistics.inference import holm
from strooplab.analysis.statistics.power import t_test_power
from support.studies import plain_study

FROM_R = json.loads(Path(__file__).with_name("mixed_design.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("n", "shift"), [(2, 1), (5, -0.3), (30, 0.1), (49, -1), (400, 0.2)])
def test_paired_test_agrees_with_scipy_and_pingouin(n, shift):
    import pingouin

    x = np.random.default_rng(n).normal(shift, 1, n)
    ours, theirs = st.paired_test(x), stats.ttest_1samp(x, 0)
    assert (ours["t"], ours["p"]) == approx((theirs.statistic, theirs.pvalue))
    assert ours["ci95"] == approx(list(theirs.confidence_interval()))
    ranks = stats.wilcoxon(x, correction=True, method="exact" if n < 50 else "approx")
    assert ours["wilcoxon_p"] == approx(ranks.pvalue)
    factor = float(pingouin.bayesfactor_ttest(ours["t"], n, paired=True))
    assert 10 ** ours["log10_bf10"] == approx(factor, rel=1e-5)
    tails = [stats.nct.cdf(ours["t"], n - 1, dz * math.sqrt(n)) for dz in ours["dz_ci95"]]
    assert tails == approx([0.975, 0.025], abs=1e-5)


def test_group_test_is_welchs():
    import pingouin

    rng = np.random.default_rng(1)
    a, b = rng.normal(0, 1, 9), rng.normal(1, 3, 23)
    ours, theirs = st.group_test(a, b), stats.ttest_ind(b, a, equal_var=False)
    assert (ours["t"], ours["df"], ours["p"]) == approx((theirs[0], theirs.df, theirs[1]))
    assert ours["ci95"] == approx(list(theirs.confidence_interval()))
    assert ours["d"] == approx(pingouin.compute_effsize(b, a))
    student = float(stats.ttest_ind(b, a).statistic)
    assert 10 ** ours["log10_bf10"] == approx(float(pingouin.bayesfactor_ttest(student, 9, 23)))


@pytest.mark.parametrize("n", [2, 3, 40, 5000])
@pytest.mark.parametrize("spread", [1e-5, 1e-2, 1, 30, 1e4])
def test_extreme_scores_give_finite_results(n, spread):
    result = st.paired_test(np.random.default_rng(0).normal(100, spread, n))
    json.dumps(result, allow_nan=False)
    assert result["dz_ci95"][0] < result["dz"] < result["dz_ci95"][1]
    assert 0 < result["p"] <= 1


def test_one_score_or_equal_scores_get_a_reason_and_no_test():
    for scores, reason in (([5], "two participants"), ([0.1 + 0.2, 0.3, 0.3], "no variance")):
        result = st.paired_test(scores)
        assert reason in result["note"] and not {"t", "p", "ci95", "dz"} & set(result)


def test_holm():
    assert list(holm([0.04, 0.01, 0.03, 0.5])) == approx([0.09, 0.04, 0.09, 0.5])


def test_an_unbalanced_mixed_anova_is_that_of_afex():
    cells = pd.DataFrame(FROM_R["cells"]).assign(correct=1)
    ours = st.rm_anova(cells, ["group", "site", "day", "congruency"]).set_index("term")
    assert len(ours) == len(FROM_R["terms"]) == 15
    for term, theirs in FROM_R["terms"].items():
        row = ours.loc[term.replace(":", " × ")]
        assert {key: row[key] for key in theirs} == approx(theirs, rel=1e-8, abs=0), term


def test_an_anova_leaves_out_those_who_lack_a_cell():
    trials = plain_study(neutral=True)
    lacking = (trials["participant"] == "003") & (trials["condition"] == "neutral")
    without = st.rm_anova(trials[trials["participant"] != "003"])
    pd.testing.assert_frame_equal(st.rm_anova(trials[~lacking]), without)
    assert without["n"][0] == 11


def test_three_groups_get_a_one_way_anova_and_adjusted_pairs():
    trials = plain_study(people=20)
    trials["group"] = trials["participant"].astype(int) % 3
    ours = st.effect_by(trials, "group")
    effects = st.person_effects(trials)["effect_ms"]
    theirs = stats.f_oneway(*(x for _, x in effects.groupby(effects.index.astype(int) % 3)))
    assert ours["design"] == "between"
    assert (ours["anova"]["F"], ours["anova"]["p"]) == approx(tuple(theirs))
    assert [(d["first"], d["second"]) for d in ours["differences"]] == [
        ("0", "1"),
        ("0", "2"),
        ("1", "2"),
    ]
    assert all(d["p_holm"] >= d["p"] for d in ours["differences"])


@pytest.mark.slow
def test_intervals_cover_the_truth_in_95_percent_of_1000_null_studies():
    """Each study has skewed times, errors and people who differ, and goes through the trimming."""
    covered = {"mean": [], "dz": [], "errors": []}
    for seed in range(1000):
        trials = st.trim(plain_study(people=16, trials=24, effect=0, seed=seed))
        times, errors = st.effect(trials), st.effect(trials, measure="errors")
        bounds = times["ci95_ms"], times["dz_ci95"], errors["ci95_points"]
        for found, (low, high) in zip(covered.values(), bounds, strict=True):
            found.append(low <= 0 <= high)
    shares = {name: float(np.mean(found)) for name, found in covered.items()}
    print(shares)
    # Three standard errors of a share of 1,000.
    assert shares == approx(dict.fromkeys(shares, 0.95), abs=0.021)


@pytest.mark.parametrize("goal", FROM_R["power"])
def test_participants_needed_are_those_of_r(goal):
    variances = st.Variances(between_sd=30, trial_sd=200)  # an SD of 50 ms at 50 trials
    found = st.participants_needed(50 * goal["dz"], variances, 50, goal["power"], goal["alpha"])
    assert found == goal["n"]


@pytest.mark.slow
def test_the_planned_study_has_the_planned_power():
    pilot = st.pilot_variances(plain_study(people=1500, trials=30))
    assert (pilot.between_sd, pilot.trial_sd) == approx((30, math.hypot(40, 120)), rel=0.08)
    assert pilot.usable == approx(0.94, abs=0.005)
    n = st.participants_needed(30, pilot, 20)
    people = plain_study(people=n * 600, trials=20, effect=30, seed=1)
    scores = st.person_effects(people)["effect_ms"].to_numpy().reshape(600, n)
    assert (stats.ttest_1samp(scores, 0, axis=1).pvalue < 0.05).mean() == approx(0.81, abs=0.05)


def test_trials_for_power_are_the_fewest_that_do():
    variances = st.Variances(20, 150, cells=4, usable=0.9)
    trials = st.trials_for_power(20, variances, 40)
    reached = [t_test_power(20 / variances.sd(count), 40) for count in (trials - 1, trials)]
    assert reached[0] < 0.8 <= reached[1]
    with pytest.raises(st.NotComputable, match="No number of trials"):
        st.trials_for_power(20, variances, 5)
