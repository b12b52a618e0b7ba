"""Public data sets, against values computed in R and against their authors' own tables."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from strooplab.analysis import Options, analyze
from strooplab.analysis import statistics as st

SETS = ["hedge2018", "lin2020", "manylabs3", "prepdat", "dmcfun-flanker"]
_RENAMED = {"wilcoxon_V": "wilcoxon_v", "wilcoxon_p_exact": "wilcoxon_p"}
# R finds the noncentral bounds by a search, and BayesFactor approximates at large t.
_LOOSER = {"dz_ci95": 1e-4, "log10_bf10_BayesFactor": 1e-5}


@cache
def _load(folder):
    expected = json.loads((folder / "reference.json").read_text(encoding="utf-8"))
    path = next(folder.glob("trials.csv*"))
    # R's values pool prepdat's two lists. The other sets have one kind of list, so get the default.
    pool = folder.name == "prepdat"
    trials = st.trim(pd.read_csv(path, dtype={"participant": str}), pool_lists=pool)
    splits = expected["split_half"]["permutations"]
    return trials, analyze(path, Options(splits=splits, pool_lists=pool)), expected


@pytest.fixture
def load(reference):
    return lambda name: _load(reference / "sets" / name)


def agree(ours, theirs, unit="ms", factor=1):
    """Every value that R gives for a test is ours too."""
    for key, value in theirs.items():
        if key in ("mean", "sd", "ci95"):
            assert ours[f"{key}_{unit}"] == approx(np.multiply(value, factor).tolist(), rel=1e-9)
        elif key in _LOOSER:
            assert ours[key.removesuffix("_BayesFactor")] == approx(value, abs=_LOOSER[key]), key
        else:
            assert ours[_RENAMED.get(key, key)] == approx(value, rel=1e-7, abs=1e-300), key


@pytest.mark.parametrize("name", SETS)
def test_effects_and_counts(load, name):
    _, analysis, expected = load(name)
    results, counts = analysis.results, expected["counts"]
    agree(results["effects"]["stroop"], expected["incongruent_minus_congruent_ms"])
    for condition, mean in expected["condition_means_ms"].items():
        assert results["conditions"]["ink"][condition]["mean_ms"] == approx(mean, rel=1e-10)
    total = {status: row["total"] for status, row in results["ledger"]["trials"].items()}
    assert counts == {
        "participants": results["participants"]["read"],
        "trials": results["ledger"]["rows_read"],
        "no_rt": total["no response"],
        "outside_window": total["too fast"] + total["too slow"],
        "errors_in_window": total["error"],
        "valid": total["valid"],
    }
    assert sum(total.values()) == counts["trials"]


@pytest.mark.parametrize("name", SETS)
def test_each_participants_means(load, reference, name):
    ours = load(name)[1].participants.set_index("participant")
    path = reference / "sets" / name / "per_participant.csv"
    theirs = pd.read_csv(path, dtype={"participant": str}).set_index("participant")
    for column in theirs:
        mine = ours["stroop_ms" if column == "interference" else f"{column}_ms"][theirs.index]
        np.testing.assert_allclose(mine, theirs[column], atol=1e-8)


@pytest.mark.parametrize("name", SETS)
def test_trimming_choices(load, name):
    trials, analysis, expected = load(name)
    table = {row["choice"]: row for row in analysis.results["sensitivity"]}
    for key, choice, ours in (
        ("medians", "Medians", st.effect(trials, measure="median")),
        ("sd_2.5", "2.5 SD", st.effect(st.trim(trials, st.Trimming(rule="sd")))),
        ("mad_3", "3 MAD", st.effect(st.trim(trials, st.Trimming(rule="mad")))),
    ):
        agree(ours, expected["trimming"][key])
        assert table[choice]["mean_ms"] == approx(expected["trimming"][key]["mean"])


@pytest.mark.parametrize("name", [name for name in SETS if name != "manylabs3"])
def test_errors_and_diffusion(load, name):
    _, analysis, expected = load(name)
    results = analysis.results
    agree(results["effects"]["stroop"]["errors"], expected["error_effect_points"], "points")
    for condition, percent in expected["error_percent"].items():
        assert results["conditions"]["ink"][condition]["error_percent"] == approx(percent)
        assert results["ez"][condition] == approx(expected["ez"][condition], rel=1e-9)


@pytest.mark.parametrize("name", SETS)
def test_split_half(load, name):
    trials, analysis, expected = load(name)
    ours, theirs = analysis.results["reliability"]["halves"], expected["split_half"]
    assert ours["n"] == theirs["n"]
    # R counts in the order of the file, which for Many Labs is not always that of the trials.
    in_file_order = st.split_half(trials, splits=1)
    assert in_file_order["odd_even_r"] == approx(theirs["odd_even_r"], rel=1e-9)
    assert in_file_order["odd_even_reliability"] == approx(
        theirs["odd_even_spearman_brown"], rel=1e-9
    )
    # Both sides are random. A tail quantile is about three times as uncertain as a mean.
    slack = 4 * 2**0.5 * theirs["monte_carlo_se"]
    assert ours["mean_r"] == approx(theirs["permutation_mean_r"], abs=slack)
    assert ours["reliability"] == approx(theirs["permutation_spearman_brown_of_mean_r"], abs=slack)
    assert ours["mean_of_corrected"] == approx(
        theirs["permutation_mean_of_spearman_brown"], abs=slack
    )
    assert ours["interval95"] == approx(
        theirs["permutation_spearman_brown_interval95"], abs=3 * slack
    )


@pytest.mark.parametrize("kind", [5, 7])
@pytest.mark.parametrize("name", SETS)
def test_delta_plot(load, name, kind):
    trials, _, expected = load(name)
    ours, theirs = st.delta_plot(trials, quantile_type=kind), expected[f"delta_type{kind}"]
    for column in ("congruent", "incongruent", "delta"):
        assert list(ours[f"{column}_ms"]) == approx(theirs[column], rel=1e-9)


@pytest.mark.parametrize("name", SETS[:4])
def test_sequence(load, name):
    trials, analysis, expected = load(name)
    ours = analysis.results["effects"]["sequence"]
    if name == "manylabs3":
        # Some of its rows are out of order. We go by the trial numbers; R loses those pairs.
        assert ours["mean_ms"] == approx(expected["sequence"]["effect"]["mean"], abs=0.02)
        table = trials[["participant", "trial", "congruency", "correct", "rt_ms"]]
        ours = st.effect(table.assign(block=(table["trial"].diff() != 1).cumsum()), "sequence")
    agree(ours, expected["sequence"]["effect"])
    names = {"c": "congruent", "i": "incongruent"}
    for (before, now), mean in expected["sequence"]["cell_means"].items():
        assert ours["cells_ms"][f"after_{names[before]}_{names[now.lower()]}"] == approx(mean)


@pytest.mark.parametrize("name", ["hedge2018", "lin2020"])
def test_sessions(load, name):
    trials, analysis, expected = load(name)
    reliability = analysis.results["reliability"]
    agree(reliability["retest"], expected["retest_rt"])
    agree(reliability["retest_errors"], expected["retest_errors"])
    assert reliability["retest_icc"] == reliability["retest"]["icc21"]
    by = st.effect_by(trials, "session")
    for session, theirs in expected["by_session"].items():
        agree(by["levels"][session], theirs)
    if name == "lin2020":
        agree(by["differences"][0], expected["interference_deplete_minus_control_ms"])


def test_three_conditions(load):
    _, analysis, expected = load("hedge2018")
    agree(analysis.results["effects"]["interference"], expected["incongruent_minus_neutral_ms"])
    agree(analysis.results["effects"]["facilitation"], expected["neutral_minus_congruent_ms"])
    (term,) = analysis.results["anova"]["congruency"]["rt"]
    pairs = {key: [term[f"{key}1"], term[f"{key}2"]] for key in ("df", "gg_df")}
    agree(term | pairs | {"mauchly_W": term["mauchly_w"]}, expected["anova"])


def test_shrinkage_predicts_hedges_second_session_better(load):
    prediction = load("hedge2018")[1].results["reliability"]["retest"]["prediction"]
    assert prediction["shrunken_rmse_ms"] < 0.9 * prediction["raw_rmse_ms"]
    assert prediction["shrunken_rmse_ms"] < 0.9 * prediction["group_mean_rmse_ms"]


def test_flags_are_the_people_hedge_et_al_excluded(load):
    _, analysis, expected = load("hedge2018")
    assert list(analysis.results["participants"]["flagged"]) == expected["paper"]["excluded"]


def test_the_documented_command_gives_hedges_published_iccs(load, reference, strooplab):
    paper = load("hedge2018")[2]["paper"]
    done = strooplab(
        *("analyze", reference / "sets/hedge2018/trials.csv.gz", "--json", "--no-report"),
        *"--min-rt 100 --max-rt inf --trim mad --upper-only --trim-within session".split(),  # noqa: SIM905
        *("--errors-from", "all", "--exclude", ",".join(paper["excluded"]), "--by", "study"),
    )
    studies = json.loads(done.stdout)["reliability"]["by"]["study"]
    for label, ours in studies.items():
        agree(ours["retest"], paper["reproduced"][f"study{label}"]["retest_rt_cost"])
        agree(ours["retest_errors"], paper["reproduced"][f"study{label}"]["retest_error_cost"])
    assert [round(s["retest_icc"], 2) for s in studies.values()] == [0.60, 0.66]
    assert [round(s["retest_errors"]["icc21"], 2) for s in studies.values()] == [0.48, 0.44]


def test_hedges_costs_by_study_and_session(load):
    trials, _, expected = load("hedge2018")
    rule = st.Trimming(100, np.inf, "mad", upper_only=True, within=("session",))
    kept = st.trim(trials, rule, expected["paper"]["excluded"])
    for study in (1, 2):
        theirs = expected["paper"]["reproduced"][f"study{study}"]["rt_cost_by_session_ms"]
        for session, ours in st.effect_by(kept[kept["study"] == study], "session")[
            "levels"
        ].items():
            agree(ours, theirs[session])


def test_many_labs_has_no_error_rates_and_no_clean_sequence(load):
    results = load("manylabs3")[1].results
    assert "errors" not in results["effects"]["stroop"] and "ez" not in results
    assert "error_percent" not in results["conditions"]["ink"]["congruent"]
    assert "response time" in results["not_computed"]["errors"]
    assert "effects.sequence.no_repetition" in results["not_computed"]


def test_prepdat_by_share_of_congruent_trials(load):
    trials, _, expected = load("prepdat")
    ours = st.effect_by(trials, "percent_congruent")
    assert ours["design"] == "within"
    for level, theirs in expected["by_percent_congruent"].items():
        agree(ours["levels"][level], theirs)


def test_dmcfuns_delta_plot_and_conditional_accuracy(load, reference):
    trials = st.trim(load("dmcfun-flanker")[0], st.Trimming(max_ms=1200))
    folder = reference / "sets" / "dmcfun-flanker"
    ours = st.delta_plot(trials, quantiles=np.arange(1, 20) / 20, quantile_type=5)
    theirs = pd.read_csv(folder / "authors_delta.csv")
    np.testing.assert_allclose(
        ours[["rt_ms", "delta_ms", "sd_ms"]], theirs[["meanBin", "meanEffect", "sdEffect"]]
    )
    ours, theirs = st.conditional_accuracy(trials), pd.read_csv(folder / "authors_caf.csv")
    accuracy = ours.pivot(index="bin", columns="condition", values="accuracy_percent")
    np.testing.assert_allclose(accuracy / 100, theirs[["accPerComp", "accPerIncomp"]])


@pytest.mark.parametrize("name", ["lakens", "udacity24"])
def test_one_row_per_person(reference, name):
    folder = reference / "sets" / name
    expected = json.loads((folder / "reference.json").read_text(encoding="utf-8"))
    analysis = analyze(folder / "pairs.csv")
    results = analysis.results
    agree(results["effects"]["stroop"], expected["incongruent_minus_congruent_s"], factor=1000)
    for condition, mean in expected["condition_means_s"].items():
        assert results["conditions"]["ink"][condition.lower()]["mean_ms"] == approx(1000 * mean)
    assert " s slower" in analysis.finding
    assert "one row per person" in results["not_computed"]["reliability.split_half"]
