"""Reliability, each person's effect, and flags."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from strooplab.analysis import statistics as st
from strooplab.analysis.prepare.grouped import Cells
from strooplab.analysis.statistics.splits import half_effects
from support.studies import cell, plain_study


def shuffled_halves(trials, centre, splits):
    """The mean correlation when every cell is really shuffled for every split."""
    rng, effects = np.random.default_rng(5), []
    for _, own in trials[trials["correct"] == 1].groupby("participant"):
        found = []
        for _, times in own.groupby("condition")["rt_ms"]:
            x, half = rng.permuted(np.tile(times, (splits, 1)), axis=1), len(times) // 2
            found.append(np.array([centre(x[:, :half], axis=1), centre(x[:, half:], axis=1)]))
        effects.append(found[1] - found[0])
    first, second = np.transpose(effects, (1, 2, 0))
    r = np.array([np.corrcoef(a, b)[0, 1] for a, b in zip(first, second, strict=True)])
    return r.mean(), np.quantile(2 * r / (1 + abs(r)), [0.025, 0.975])


@pytest.mark.slow
@pytest.mark.parametrize(("trials", "errors"), [(4, 0), (31, 0), (40, 0.1)])
@pytest.mark.parametrize(("measure", "centre"), [("mean", np.mean), ("median", np.median)])
def test_shared_masks_give_what_real_shuffles_give(trials, errors, measure, centre):
    table = plain_study(people=40, trials=trials, errors=errors)
    ours, (r, interval) = (
        st.split_half(table, measure=measure),
        shuffled_halves(table, centre, 4000),
    )
    assert ours["mean_r"] == approx(r, abs=0.01)
    assert ours["interval95"] == approx(list(interval), abs=0.035)


def test_every_half_is_equally_likely():
    cells = Cells(np.zeros(5, dtype=int), 2.0 ** np.arange(5), 1)
    rounds = half_effects(cells, np.array([[0]]), np.ones(1), 20_000, np.random.default_rng(0))
    counts = np.unique(
        np.concatenate([first[0] for first, _ in rounds]).round(3), return_counts=True
    )[1]
    assert list(counts) == approx([2000] * 10, rel=0.08)


def test_the_seed_alone_decides_the_splits():
    trials = plain_study()
    assert st.split_half(trials, splits=200) == st.split_half(trials, splits=200)
    assert (
        st.split_half(trials, splits=200)["mean_r"]
        != st.split_half(trials, "stroop", "mean", 200, 1)["mean_r"]
    )


def test_the_trials_needed_bring_the_target():
    short = st.split_half(plain_study(people=3000, trials=30), splits=100)["reliability"]
    longer = plain_study(people=1000, trials=st.trials_needed(short, 30, 0.8), seed=1)
    assert st.split_half(longer, splits=100)["reliability"] == approx(0.8, abs=0.03)
    with pytest.raises(st.NotComputable):
        st.trials_needed(-0.1, 30)


def test_retest_agrees_with_pingouin_and_ignores_a_rare_third_session():
    import pingouin

    trials = plain_study(people=15, sessions=2)
    means = trials[trials["correct"] == 1].pivot_table(
        "rt_ms", ["participant", "session"], "condition"
    )
    effects = (means["incongruent"] - means["congruent"]).rename("effect").reset_index()
    theirs = pingouin.intraclass_corr(effects, "participant", "session", "effect")["ICC"]
    ours = st.retest(pd.concat([trials, plain_study(people=1, seed=3).assign(session=0)]))
    assert (ours["n"], ours["sessions"]) == (15, ["1", "2"])
    assert (ours["icc21"], ours["icc31"]) == approx((theirs[1], theirs[2]))


@pytest.mark.parametrize(("measure", "slack"), [("mean", 0.012), ("median", 0.025)])
def test_a_persons_interval_covers_and_shrinkage_comes_closer(measure, slack):
    trials = plain_study(people=3000, effect=0)
    truth = np.random.default_rng(9).normal(60, 25, 3000)
    # Every trial is drawn alike, so that the true effects are known.
    trials["rt_ms"] = 500 + np.random.default_rng(8).exponential(120, len(trials))
    trials["rt_ms"] += np.repeat(truth, 80) * (trials["condition"] == "incongruent")
    own = st.person_effects(trials, measure=measure).sort_index(key=lambda ids: ids.astype(int))
    covered = (own["ci95_low_ms"] < truth) & (truth < own["ci95_high_ms"])
    assert covered.mean() == approx(0.95, abs=slack)
    raw, shrunken = ((own[name] - truth).std() for name in ("effect_ms", "shrunken_ms"))
    assert shrunken < 0.75 * raw


def test_each_kind_of_doubtful_participant_is_flagged():
    trials = plain_study(people=6, neutral=True)

    def of(person, every=1):
        return (trials["participant"] == person) & (trials["trial"] % every == 0)

    trials.loc[of("001", 2), "correct"] = 0
    trials.loc[
        of("002") & (trials["condition"] == "incongruent") & (trials["trial"] > 45), "correct"
    ] = 0
    trials.loc[of("003", 5), "rt_ms"] = 90
    trials.loc[of("004", 5), ["rt_ms", "correct"]] = [np.nan, 0]
    trials = trials[~(of("005") & (trials["trial"] > 15))]
    assert list(st.flag_participants(trials)["flags"]) == [
        "low accuracy",
        "mostly wrong in one condition",
        "many anticipations",
        "many timeouts",
        "thin cell",
        "",
    ]


def test_ez_diffusion_gives_the_worked_example_of_its_paper():
    """Wagenmakers et al. (2007): accuracy .802, mean .723 s and variance .112 s²."""
    x = np.resize([-1.0, 1.0], 802)
    times = 723 + x / x.std(ddof=1) * 1000 * 0.112**0.5
    trials = pd.concat(
        [cell("a", "congruent", times), cell("a", "congruent", [700] * 198, correct=0)]
    )
    fit = st.ez_diffusion(trials).iloc[0]
    assert list(fit[["drift", "boundary", "non_decision_s"]]) == approx([0.1, 0.14, 0.3], abs=2e-4)
