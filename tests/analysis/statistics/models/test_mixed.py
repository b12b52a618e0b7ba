"""Mixed models against lmerTest on made-up trials, and against exact results."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from strooplab.analysis.statistics import NotComputable
from strooplab.analysis.statistics.models.factorial import Factor, MixedModel
from support.paths import ROOT

FROM_R = json.loads((ROOT / "tests/analysis/statistics/models/from_r.json").read_text())


def noise(i, seed):
    return stats.norm.ppf((((i + 1) ** 2 * 7919 + (i + 1) * 104729 * seed) % 100003 + 0.5) / 100003)


# The trials of from_r.R.
ROW = np.flatnonzero(noise(np.arange(24 * 96), 1) < 1.2)
PERSON, TRIAL = divmod(ROW, 96)
WORD, X, S = TRIAL // 2 % 8, TRIAL % 2 - 0.5, TRIAL // 48 - 0.5
LATENT = (
    1.2 * noise(PERSON, 2)
    + X * (0.5 + 0.7 * noise(PERSON, 3))
    + S * 0.8 * noise(PERSON, 4)
    + X * S * (0.3 + 0.9 * noise(PERSON, 5))
    + 0.5 * noise(WORD, 6)
    + 0.6 * X * noise(WORD, 7)
    + noise(ROW, 8)
)
RT, ERROR = 700 + 60 * LATENT, (LATENT > 1).astype(float)
CONDITION = Factor("x", "ab", TRIAL % 2)
SESSION, GROUP = Factor("s", "12", TRIAL // 48), Factor("g", "abc", PERSON % 3)


@pytest.mark.parametrize(
    ("name", "factors", "item"),
    [
        ("plain", [CONDITION], None),
        ("session", [CONDITION, SESSION], None),
        ("groups", [CONDITION, GROUP], None),
        ("words", [CONDITION], WORD),
    ],
)
def test_linear_models_are_lmertests(name, factors, item):
    model, expected = MixedModel(RT, PERSON, factors, item=item), FROM_R[name]
    test = model.test(range(len(factors)))
    found = (test["F"], test["df2"]) if "F" in test else (test["t"] ** 2, test["df"])
    assert (*found, test["p"]) == approx((expected["F"], expected["df"], expected["p"]), rel=1e-4)
    # R's codes for three groups are 3 times ours in determinant, for the group and its interaction.
    shift = 4 * np.log(3) * (name == "groups")
    assert model.fit.deviance + shift == approx(expected["deviance"], abs=1e-4)
    assert not model.fit.singular


@pytest.mark.parametrize(("name", "item"), [("errors", None), ("errors_words", WORD)])
def test_logistic_models_are_glmers(name, item):
    model = MixedModel(ERROR, PERSON, [CONDITION], item=item, binary=True)
    found = model.test([0]) | {"deviance": model.fit.deviance}
    assert {key: found[key] for key in FROM_R[name]} == approx(FROM_R[name], rel=1e-4)


def test_the_formula_has_the_slopes_that_the_design_allows():
    crossed = MixedModel(RT, PERSON, [CONDITION, GROUP], item=WORD).formula("y")
    assert crossed == "y ~ x * g + (1 + x | participant) + (1 | item) + (0 + x | item)"
    nested = MixedModel(RT, PERSON, [CONDITION], item=TRIAL % 16).formula("y")
    assert nested == "y ~ x + (1 + x | participant) + (1 | item)"


def balanced(slope_sd, trial_sd=50, people=15):
    rng, (person, trial) = np.random.default_rng(2), np.indices((people, 40)).reshape(2, -1)
    own = rng.normal((600, 30), (80, slope_sd), (people, 2))[person]
    rt = own[:, 0] + own[:, 1] * (trial % 2) + rng.normal(0, trial_sd, len(trial))
    return rt, person, [Factor("x", "ab", trial % 2)]


@pytest.mark.parametrize("trial_sd", [50, 1])
def test_a_balanced_design_gives_the_paired_t_test(trial_sd):
    rt, person, factors = balanced(40, trial_sd)
    means = pd.Series(rt).groupby([person, factors[0].level]).mean().unstack()
    paired, test = stats.ttest_rel(means[1], means[0]), MixedModel(rt, person, factors).test([0])
    assert (test["t"], test["df"], test["p"]) == approx((paired[0], 14, paired[1]), rel=1e-3)


def test_effects_that_do_not_vary_are_singular():
    rt, person, factors = balanced(0)
    cell = pd.Series(rt).groupby([person, factors[0].level]).transform("mean").to_numpy()
    model = MixedModel(rt - cell + 10 * person + 30 * factors[0].level, person, factors)
    assert model.fit.singular
    assert (model.test([0])["estimate"], model.test([0])["sd"]) == approx((30, 0), abs=1e-3)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"person": PERSON % 2}, "3 participants"),
        ({"person": np.arange(len(RT))}, "several trials"),
        ({"values": 500.0 + PERSON}, "do not vary"),
        ({"values": ERROR * (X > 0), "binary": True}, 'no error in the cell with x "a"'),
        ({"factors": [CONDITION, Factor("same", "ab", TRIAL % 2)]}, 'x "a" and same "b"'),
        ({"factors": [CONDITION, Factor("word", "abcdefgh", WORD)]}, "16 of them within"),
        ({"item": ROW % 1001}, "At most 500"),
    ],
)
def test_a_model_that_cannot_be_fitted_says_why(change, reason):
    with pytest.raises(NotComputable, match=reason):
        MixedModel(**{"values": RT, "person": PERSON, "factors": [CONDITION]} | change)


def test_effect_by_session_is_the_paired_t_test_unless_the_fit_is_singular():
    person, trial = np.indices((20, 48)).reshape(2, -1)
    factors = [Factor("x", "ab", trial % 2), Factor("s", "12", trial // 24)]
    x, s = (factor.level - 0.5 for factor in factors)
    rng, singular = np.random.default_rng(0), set()
    for sd in (0, 0, 150, 150):
        slopes = rng.normal(0, [60, 60, 60, sd], (20, 4))[person].T
        rt = rng.normal(600, 100, len(x)) + (slopes * [x * 0 + 1, x, s, x * s]).sum(axis=0)
        model, scores = MixedModel(rt, person, factors), np.bincount(person, rt * x * s) / 3
        found = model.test([0, 1])
        assert found["estimate"] == approx(scores.mean())
        singular.add(model.fit.singular)
        if model.fit.singular:
            assert found["se"] > stats.sem(scores)
        else:
            assert found["p"] == approx(stats.ttest_1samp(scores, 0).pvalue, rel=1e-3)
    assert singular == {True, False}
