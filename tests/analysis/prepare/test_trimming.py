"""Which trials count. The outlier rules are checked against plain loops."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some
from pytest import approx

from strooplab.analysis import statistics as st
from strooplab.analysis.prepare import outliers
from strooplab.stimuli.errors import StrooplabError
from support.studies import cell, plain_study


def non_recursive(times):
    x = np.array(times, dtype=float)
    if len(x) < 4:
        return x
    reach = np.interp(len(x), outliers.SIZES, outliers.NON_RECURSIVE) * x.std(ddof=1)
    return x[abs(x - x.mean()) <= reach + 1e-6]


def modified_recursive(times, ddof=1):
    x = sorted(times)
    while len(x) >= 4:
        criterion = np.interp(len(x), outliers.SIZES, outliers.MODIFIED_RECURSIVE)
        mean, reach = np.mean(x[:-1]), criterion * np.std(x[:-1], ddof=ddof) + 1e-6
        kept = x[int(x[0] < mean - reach) : len(x) - int(x[-1] > mean + reach)]
        done, x = len(kept) == len(x) or len(kept) < 5, kept
        if done:
            break
    return np.array(x, dtype=float)


def statuses(trials, **options):
    return list(st.trim(trials, st.Trimming(**options))["trial_status"])


def test_the_window_includes_both_ends():
    trials = cell("a", "congruent", [199.999, 200, 3000, 3000.001, np.nan])
    assert statuses(trials) == ["too fast", "valid", "valid", "too slow", "no response"]


times = some.lists(some.integers(500, 520) | some.integers(200, 3000), min_size=1, max_size=120)


@pytest.mark.slow
@given(some.lists(times, min_size=1, max_size=4))
def test_van_selst_and_jolicoeurs_procedures(cells):
    trials = pd.concat([cell(str(n), "congruent", x) for n, x in enumerate(cells)])
    for name, rule in (
        ("non-recursive", non_recursive),
        ("modified-recursive", modified_recursive),
    ):
        kept = st.trim(trials, st.Trimming(rule=name)).query("trial_status == 'valid'")
        ours = [sorted(x) for _, x in kept.groupby("participant", observed=True)["rt_ms"]]
        assert ours == [sorted(rule(x)) for x in cells]
    hybrid = st.condition_means(st.trim(trials, st.Trimming(rule="hybrid")))["mean"].iloc[0]
    assert hybrid == approx(
        np.mean([(non_recursive(x).mean() + modified_recursive(x).mean()) / 2 for x in cells])
    )


def test_the_plain_loop_is_prepdats_procedure(reference):
    """prepdat divides by n. With that one change, the loop above gives its published means."""
    folder = reference / "sets" / "prepdat"
    trials, theirs = pd.read_csv(folder / "trials.csv"), pd.read_csv(folder / "authors_summary.csv")
    groups = trials[trials["correct"] == 1].groupby(["participant", "block", "condition"])["rt_ms"]
    means = groups.apply(lambda x: modified_recursive(x, ddof=0).mean())
    expected = theirs.sort_values("subject").filter(regex="^mrmc").to_numpy().ravel()
    np.testing.assert_allclose(means, expected, atol=0.5001)


@pytest.mark.parametrize("rule", ["sd", "mad"])
def test_upper_only_keeps_fast_outliers(rule):
    trials = cell("a", "congruent", [210, *range(890, 910), 1600])
    assert statuses(trials, rule=rule)[::21] == ["outlier", "outlier"]
    assert statuses(trials, rule=rule, upper_only=True)[::21] == ["valid", "outlier"]


@pytest.mark.parametrize("rule", ["sd", "mad", "non-recursive", "modified-recursive", "hybrid"])
def test_equal_times_and_lone_trials_are_no_outliers(rule):
    trials = pd.concat([cell("a", "congruent", [500.1] * 9), cell("a", "incongruent", [900])])
    assert set(statuses(trials, rule=rule)) == {"valid"}


def test_outliers_are_judged_within_each_cell_of_the_design():
    fast = cell("a", "congruent", range(500, 560), task="ink", day=1)
    slow = cell("a", "congruent", [900, 901, 902], task="ink", day=2)
    assert statuses(pd.concat([fast, slow]), rule="sd").count("outlier") == 3
    assert "outlier" not in statuses(pd.concat([fast, slow]), rule="sd", within=("day",))
    assert "outlier" not in statuses(pd.concat([fast, slow.assign(task="word")]), rule="sd")


def test_post_error_stops_at_a_break_or_a_missing_trial():
    trials = cell("a", "congruent", [500] * 6, block=[1, 1, 1, 2, 2, 2], trial=[1, 2, 3, 4, 5, 7])
    trials["correct"] = [0, 1, 0, 1, 0, 1]
    expected = ["error", "after an error", "error", "valid", "error", "valid"]
    assert statuses(trials, drop_post_error=True) == expected
    assert statuses(trials[::-1], drop_post_error=True) == expected[::-1]


def test_error_rates_count_timeouts_only_on_request():
    trials = cell("a", "congruent", [500, 500, 500, np.nan, 50], correct=[1, 1, 0, 0, 0])
    for source, percent in (("window", 100 / 3), ("all", 60)):
        kept = st.trim(trials, st.Trimming(errors_from=source))
        assert st.condition_means(kept, measure="errors")["mean"].iloc[0] == approx(percent)


def test_the_ledger_counts_every_row_once_and_the_input_is_untouched():
    trials = plain_study(neutral=True)
    trials.loc[::17, "rt_ms"] = np.nan
    before = trials.copy()
    rule = st.Trimming(500, 900, "sd", 1.5, drop_post_error=True)
    counts = st.ledger(st.trim(trials, rule, exclude=["002"]))
    assert counts.sum().to_dict() == trials["condition"].value_counts().to_dict() | {"total": 1440}
    assert counts["total"]["excluded participant"] == 120
    assert (counts["total"] > 0).sum() == 8
    pd.testing.assert_frame_equal(trials, before)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="rt_ms"), 'no column "rt_ms"'),
        (lambda t: t.assign(condition="incongruant"), 'Did you mean "incongruent"'),
        (lambda t: t.assign(correct=2), "1 for right"),
        (lambda t: t.assign(rt_ms="slow"), "numbers only"),
        (lambda t: t.assign(participant=None), 'no "participant"'),
    ],
)
def test_a_table_that_cannot_be_understood_is_refused(change, message):
    with pytest.raises(StrooplabError, match=message):
        st.effect(change(plain_study(people=2)))
