"""`analyze --model`, from a file to the results and the text."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from strooplab.analysis import Options, analyze
from strooplab.analysis.statistics import example_trials
from strooplab.experiment import load_protocol, simulate
from strooplab.stimuli import StrooplabError

pytestmark = pytest.mark.slow
BOTH = ("mixed", "exgauss")


def run(path, model=BOTH, **options):
    return analyze(path, Options(model=model, splits=10, **options))


def saved(trials, folder):
    trials.to_csv(folder / "trials.csv", index=False)
    return folder / "trials.csv"


def agrees(found, model, term, unit="ms"):
    expected = model["fixed"][term]
    assert found[f"estimate_{unit}"] == approx(expected["estimate"], rel=1e-6)
    assert found[f"se_{unit}"] == approx(expected["se"], rel=1e-4)
    assert (found["t"], found["df"]) == approx((expected["t"], expected["df"]), rel=1e-4)
    [sd] = [r["sd_or_r"] for r in model["random"] if r["term"] == term and not r["with"]]
    assert found[f"sd_{unit}"] == approx(sd, rel=1e-4)


@pytest.mark.parametrize("name", ["dmcfun-flanker", "hedge2018", "lin2020", "manylabs3", "prepdat"])
def test_mixed_models_are_lme4s(reference, name):
    folder = reference / "sets" / name
    from_r = json.loads((folder / "mixed.json").read_text())
    by = ("session",) * bool({"retest", "by_session"} & set(from_r))
    found = run(next(folder.glob("trials.*")), "mixed", by=by).results["models"]["mixed"]["stroop"]
    for key in {"rt", "log_rt", "items"} & set(from_r):
        own, expected = found.get(key, found), from_r[key]
        agrees(own, expected, "x", "log" if key == "log_rt" else "ms")
        assert own["reml"] == approx(expected["reml"], abs=1e-3)
        assert (own["singular"], own["n_trials"]) == (expected["singular"], expected["rows"])
    if expected := from_r.get("errors"):
        # glmer's default tolerance stops its inner loop early; from_r.R tightens it.
        assert found["errors"]["estimate_log_odds"] == approx(expected["log_odds"], rel=1e-3)
        assert found["errors"]["se_log_odds"] == approx(expected["se"], rel=0.02)
        assert found["errors"]["singular"] == expected["singular"]
    if expected := from_r.get("by_session"):
        for own, term in zip(found["by"]["terms"], ("x", "deplete", "x:deplete"), strict=True):
            agrees(own, expected, term)
    if expected := from_r.get("retest"):
        for session, own in found["by"]["levels"]["session"].items():
            agrees(own, expected, f"s{session}:x")


def test_both_models_reach_the_report_and_the_text(tmp_path, strooplab):
    path = saved(example_trials(), tmp_path)
    asked = ("--model", "mixed", "--model", "exgauss", "--by", "session", "--json")
    results = json.loads(strooplab("analyze", path, *asked).stdout)
    mixed, shape = (results["models"][name]["stroop"] for name in BOTH)
    effect = results["effects"]["stroop"]["mean_ms"]
    assert mixed["estimate_ms"] == approx(effect, abs=0.5)
    assert shape["mu"]["mean_ms"] + shape["tau"]["mean_ms"] == approx(effect, abs=0.1)
    assert f"b = {mixed['estimate_ms']:.1f} ms" in results["text"]["results"]
    assert f"on μ was {shape['mu']['mean_ms']:.1f} ms" in results["text"]["results"]
    assert "(1 + congruency * session | participant)" in results["text"]["methods"]
    page = (tmp_path / "results/report.html").read_text(encoding="utf-8")
    assert "Mixed models of errors" in page and "Effects on μ, σ and τ" in page
    people = pd.read_csv(tmp_path / "results/participants.csv")
    assert people["stroop_tau_ms"].mean() == approx(shape["tau"]["mean_ms"], abs=0.01)


def test_what_cannot_be_fitted_is_explained_and_the_rest_is_kept(tmp_path):
    trials = example_trials().query("participant <= 2 and trial <= 15")
    done = run(saved(trials, tmp_path))
    assert "3 participants" in done.results["not_computed"]["models.mixed.stroop"]
    assert "20 valid trials" in done.results["not_computed"]["models.exgauss.stroop"]
    assert "could not be fitted" in done.results["text"]["results"]
    assert done.results["effects"]["stroop"]["n"] == 2
    assert done.write(tmp_path / "out").name == "report.html"


def test_those_with_too_few_trials_or_a_fit_at_its_bound_are_named(tmp_path):
    trials = example_trials().query("participant != 3 or trial <= 10")
    done = run(saved(trials, tmp_path), "exgauss")
    found = done.results["models"]["exgauss"]["stroop"]
    assert (found["too_few_trials"], found["mu"]["n"]) == (["3"], 11)
    # The example's times are exponential, with no normal part.
    assert len(found["at_bound"]) == 11
    assert any("lower bound in a condition: 1, 2, 4" in text for text in done.warnings)


def test_lists_that_differ_in_speed_do_not_pass_for_an_effect(tmp_path):
    rng, (person, block, trial) = np.random.default_rng(1), np.indices((10, 2, 100)).reshape(3, -1)
    incongruent = rng.permuted(trial.reshape(-1, 100), axis=1).ravel() < np.where(block, 80, 20)
    columns = {"participant": person, "block": block, "trial": trial, "correct": 1}
    columns["condition"] = np.where(incongruent, "incongruent", "congruent")
    columns["rt_ms"] = rng.normal(600 + 10 * person + 100 * block, 40).round()
    results = run(saved(pd.DataFrame(columns), tmp_path), "mixed").results
    pooled = results["models"]["mixed"]["stroop"]
    assert (pooled["estimate_ms"], pooled["within_lists"]["estimate_ms"]) == approx((60, 0), abs=6)
    assert "pools blocks" in pooled["note"]
    assert f"b = {pooled['estimate_ms']:.1f} ms" not in results["text"]["results"]


@pytest.mark.parametrize("protocol", ["flanker", "emotional"])
def test_another_tasks_contrast_is_fitted(tmp_path, protocol):
    simulate(load_protocol(protocol), 5, tmp_path, seed=1)
    results = run(tmp_path).results
    name, effect = next(iter(results["effects"].items()))
    mixed = results["models"]["mixed"][name]
    assert mixed["estimate_ms"] == approx(effect["mean_ms"], abs=2)
    assert mixed.get("items", {}).get("item") == (["word"] if protocol == "emotional" else None)
    assert results["models"]["exgauss"][name]["tau"]["n"] == 5


def test_a_misspelt_model_gets_the_nearest():
    with pytest.raises(StrooplabError, match='Did you mean "exgauss"'):
        Options(model="ex-gaussian")
