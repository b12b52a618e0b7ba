"""Blocks with different shares of congruent trials."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from strooplab.analysis import Options, analyze
from strooplab.analysis import statistics as st
from strooplab.analysis.read import Dataset
from support.studies import plain_study


def lists(shares=(80, 20), people=8, trials=100):
    """An effect of 50 ms in every list. Each list is 80 ms slower than the one before."""
    rng, parts = np.random.default_rng(0), []
    for person in range(people):
        for block, share in enumerate(shares):
            hard = rng.permutation(trials) >= trials * share / 100
            columns = {
                "participant": f"p{person}",
                "block": block,
                "trial": np.arange(trials) + block * trials,
                "congruency": np.where(hard, "incongruent", "congruent"),
                "correct": (rng.random(trials) > 0.05).astype(int),
                "rt_ms": rng.normal(600 + 80 * block + 50 * hard, 30),
            }
            parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


def by_hand(trials, *keys, how="mean"):
    cells = trials[trials["correct"] == 1].groupby(["participant", *keys, "congruency"])
    table = cells["rt_ms"].agg(how).unstack()
    return (table["incongruent"] - table["congruent"]).groupby("participant").mean().mean()


@pytest.mark.parametrize("measure", ["mean", "median"])
@pytest.mark.parametrize("shares", [(80, 20), (75, 50, 25), (50, 100), (70, 30)])
def test_an_effect_is_computed_within_each_share(shares, measure):
    trials = lists(shares)
    result = st.effect(trials, measure=measure)
    assert result["mean_ms"] == approx(by_hand(trials, "block", how=measure))
    assert result["within_percent_congruent"] == sorted(set(shares) - {100})


def test_every_statistic_keeps_the_lists_apart_and_the_text_says_so():
    trials = lists()
    results = analyze(Dataset(trials), Options(splits=20)).results
    stroop = results["effects"]["stroop"]
    assert results["anova"]["congruency"]["rt"][0]["F"] == approx(stroop["t"] ** 2)
    assert [row["delta_ms"] for row in results["delta"]] == approx([50] * 5, abs=12)
    assert [row["mean_ms"] for row in results["sensitivity"]] == approx([50] * 12, abs=6)
    assert results["reliability"]["halves"]["n"] == 8
    assert "within each share (20% and 80%" in results["text"]["results"]
    # Four cells of SD 30 with about 76 and 19 valid trials, averaged over two lists.
    assert st.person_effects(trials)["se_ms"].mean() == approx(5.4, rel=0.1)


def test_pooling_is_there_on_request():
    results = analyze(Dataset(lists()), Options(splits=1, pool_lists=True)).results
    assert results["effects"]["stroop"]["mean_ms"] == approx(by_hand(lists()))
    assert results["effects"]["stroop"]["mean_ms"] > 90
    assert "Blocks were pooled" in results["text"]["results"]


def test_lists_are_found_by_another_column_where_there_are_no_blocks():
    trials = lists().rename(columns={"block": "Liste"})
    assert st.effect(trials)["mean_ms"] == approx(by_hand(trials, "Liste"))


def test_whole_lists_of_one_condition_are_compared_with_each_other():
    assert st.effect(lists((100, 0)))["mean_ms"] == approx(by_hand(lists((100, 0))))


@pytest.mark.parametrize("size", [4, 20])
def test_shares_that_vary_by_chance_are_pooled(size):
    trials = plain_study(people=40, trials=60)
    trials["block"] = (trials["trial"] - 1) // size
    assert "within_percent_congruent" not in st.effect(trials)


def test_prepdats_sequence_effect_is_gone_within_its_lists(reference):
    result = st.effect(pd.read_csv(reference / "sets/prepdat/trials.csv"), "sequence")
    assert (result["mean_ms"], result["p"]) == (approx(27.1, abs=0.05), approx(0.21, abs=0.005))
