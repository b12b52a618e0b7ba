"""Sample sizes for groups, correlations and any contrast."""

import json

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, special, stats

from strooplab.analysis.read import ReadOptions
from strooplab.analysis.statistics import example_trials
from strooplab.analysis.statistics.power import correlation_power
from strooplab.cli.actions.power import plan_sample
from strooplab.stimuli import StrooplabError
from support.tasks import write_cueing

# An SD of 50 ms at 50 trials, and a reliability of .36.
STATED = {"stated": (30, 200, None), "trials": 50}


@pytest.mark.parametrize(
    ("d", "power", "alpha", "each", "with_20"),
    # From R's power.t.test(strict = TRUE).
    [
        (0.5, 0.8, 0.05, 64, 0.3379390289),
        (0.2, 0.9, 0.01, 746, 0.02513156316),
        (1.3, 0.95, 0.05, 17, 0.9795753414),
    ],
)
def test_groups_are_as_large_as_in_r(d, power, alpha, each, with_20):
    plan = plan_sample(50 * d, participants=20, power=power, alpha=alpha, groups=True, **STATED)
    assert (plan.results["participants_needed"], plan.results["d"]) == (each, approx(d))
    assert plan.results["participants_in_all"] == 2 * each
    assert plan.results["power_reached"] == approx(with_20, rel=1e-7)


@pytest.mark.parametrize(("rho", "n"), [(0.3, 84), (-0.5, 29), (0.9, 6), (0.1, 100)])
def test_the_power_of_a_correlation_follows_from_the_density_of_r(rho, n):
    def density(r):
        shape = (1 - r * r) ** (n / 2 - 2) * (1 - rho * r) ** (1.5 - n)
        return shape * special.hyp2f1(0.5, 0.5, n - 0.5, (1 + rho * r) / 2)

    t = stats.t.ppf(0.975, n - 2)
    critical = t / np.sqrt(t * t + n - 2)
    missed = integrate.quad(density, -critical, critical)[0] / integrate.quad(density, -1, 1)[0]
    assert correlation_power(rho, n) == approx(1 - missed, abs=1e-6)


def test_a_correlation_is_attenuated_only_by_what_is_known():
    unknown = plan_sample(correlation=0.3).results
    assert (unknown["r"], unknown["participants_needed"]) == (0.3, 84)
    assert min(design["participants"] for design in unknown["designs"]) > 84
    known = plan_sample(correlation=0.625, reliability=0.64, participants=60, **STATED).results
    assert (known["r"], known["participants_needed"]) == (approx(0.625 * 0.6 * 0.8), 84)
    assert known["power_reached"] < 0.8 and known["trials_needed"] > 50


@pytest.mark.parametrize(
    ("asked", "advice"),
    [
        ({"correlation": 30}, "between -1 and 1"),
        ({"correlation": 0.3, "effect_ms": 20}, "goal of its own"),
        ({"correlation": 0.3, "reliability": 85}, "at most 1"),
        ({"correlation": 0.3, "participants": 2}, "3 or more"),
        ({"correlation": 0.3, "stated": (0, 200, None)}, "correlate with nothing"),
        ({"reliability": 0.8}, "--correlation"),
        ({"contrast": "flankre"}, 'Did you mean "flanker"'),
    ],
)
def test_what_makes_no_sense_is_refused(asked, advice):
    with pytest.raises(StrooplabError, match=advice):
        plan_sample(**asked)


def test_any_tasks_contrast_can_be_planned(tmp_path):
    for contrast, name in (("simon", "simon"), ("category=alcohol,neutral", "alcohol_vs_neutral")):
        plan = plan_sample(25, contrast, **STATED).results
        assert (plan["contrast"], plan["participants_needed"]) == (name, 34)
    own = ReadOptions(protocol=(str(write_cueing(tmp_path)),))
    assert plan_sample(25, reading=own).results["contrast"] == "cueing"


@pytest.mark.slow
def test_a_pilot_gives_the_variances_of_any_column(tmp_path, strooplab):
    trials = example_trials()
    trials["side"] = trials["condition"].map({"incongruent": "left", "congruent": "right"})
    trials.to_csv(tmp_path / "pilot.csv", index=False)
    asked = ("power", "--pilot", "pilot.csv", "--correlation", 0.4, "--json")
    usual = json.loads(strooplab(*asked).stdout)
    own = json.loads(strooplab(*asked, "--contrast", "side=left,right").stdout)
    assert (own["contrast"], own["r"]) == ("left_vs_right", approx(usual["r"]))
    assert 0.3 < own["r"] < 0.4
