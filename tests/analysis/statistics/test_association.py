"""Combined scores, corrected correlations and reliabilities, against their definitions."""

import numpy as np
import pandas as pd
from pytest import approx
from scipy import stats

from strooplab.analysis.prepare.grouped import Cells
from strooplab.analysis.statistics import combined_scores, correlation, equivalence_test, group_test
from strooplab.analysis.statistics.association import adjusted_difference, cronbach_alpha
from strooplab.analysis.statistics.reliability import halves_of_means
from support.studies import plain_study


def test_combined_scores_follow_their_formulas():
    trials = plain_study(people=6, errors=0.1)
    trials.loc[trials["participant"] == "001", "correct"] = 1
    right = trials[trials["correct"] == 1]
    rt = right.pivot_table("rt_ms", "participant", "condition")
    pc = trials.pivot_table("correct", "participant", "condition")
    sd_rt = right.groupby("participant")["rt_ms"].std(ddof=0)
    weight = (sd_rt / trials.groupby("participant")["correct"].std(ddof=0)).replace(np.inf, 0)
    bis = stats.zscore(pc.to_numpy(), axis=None) - stats.zscore(rt.to_numpy(), axis=None)
    cells = {"ies": rt / pc, "lisas": rt + (1 - pc).mul(weight, axis=0), "bis": bis}
    found = combined_scores(trials)
    for name, table in cells.items():
        assert list(found[name]) == approx(list(np.asarray(table) @ [-1, 1]))


def test_the_corrected_correlation_finds_the_true_one():
    rng = np.random.default_rng(0)
    true = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 2000)
    trials, items = (true[:, [i]] + rng.normal(0, 3, (2000, 10)) for i in range(2))
    cells = Cells(np.repeat(np.arange(2000), 10), trials.ravel(), 2000)
    reliabilities = halves_of_means(cells, 50, 0)["split_half"], cronbach_alpha(items)
    assert reliabilities == approx((1 / 1.9, 1 / 1.9), abs=0.04)
    found = correlation(trials.mean(axis=1), items.sum(axis=1), reliabilities)
    assert found["r"] < 0.4 and found["r_corrected"] == approx(0.6, abs=0.08)
    assert "r_corrected" not in correlation(*true.T, (0.1, 0.9))


def test_a_corrected_correlation_never_passes_one():
    for sign in (1, -1):
        x, y = [1, 2, 3, 4, 5], sign * np.array([2, 1, 4, 3, 5])
        near = correlation(x, y, (0.8, 0.9))
        assert max(sign * bound for bound in near["ci95_corrected"]) == 1
        beyond = correlation(x, y, (0.6, 0.9))
        assert beyond["r"] == approx(sign * 0.8) and beyond["exceeds_reliabilities"]
        assert not {"r_corrected", "ci95_corrected"} & beyond.keys()


def test_equivalence_of_groups_is_welchs():
    a, b = np.random.default_rng(1).normal(0, [[5], [15]], (2, 20))
    sides = [("less", 9), ("greater", -9)]
    tests = [stats.ttest_ind(b - d, a, equal_var=False, alternative=s) for s, d in sides]
    weaker, found = max(tests, key=lambda test: test.pvalue), equivalence_test(group_test(a, b), 9)
    assert (found["t"], found["p"]) == approx((weaker.statistic, weaker.pvalue))


def test_the_adjusted_difference_is_the_test_of_the_partial_correlation():
    rng = np.random.default_rng(2)
    group, age = np.arange(30) % 2, rng.normal(40, 9, 30)
    y = 8 * group + age + rng.normal(0, 9, 30)
    r = pd.DataFrame(np.linalg.inv(np.corrcoef([y, group, age])))
    partial = -r[0][1] / np.sqrt(r[0][0] * r[1][1])
    found = adjusted_difference(*(np.where(group == g, y, np.nan) for g in (0, 1)), age[:, None])
    assert found["t"] == approx(partial * np.sqrt(27 / (1 - partial**2)))
