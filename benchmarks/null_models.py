"""How often each test of `analyze --model` is significant in simulated studies with no effect.

    python benchmarks/null_models.py [--studies 1000] [--only NAME ...]

Times are skewed, and people differ in speed, spread and true effect. The average effect is 0.
"""

import argparse
import math
from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from strooplab.analysis.prepare.grouped import Cells
from strooplab.analysis.prepare.trials import Codes, Floats
from strooplab.analysis.statistics import NotComputable, paired_test
from strooplab.analysis.statistics.models.exgauss import PARAMETERS, fit_cells
from strooplab.analysis.statistics.models.exgauss_effects import equalised_fits
from strooplab.analysis.statistics.models.factorial import Factor, MixedModel

PEOPLE, TRIALS, ITEMS = 30, 96, 24
PERSON, TRIAL = np.indices((PEOPLE, TRIALS)).reshape(2, -1)
CONDITION = Factor("condition", "ab", TRIAL % 2)
X = CONDITION.level - 0.5
Tests = dict[str, float]


def each(rng: Generator, sd: float, unit: Codes = PERSON) -> Floats:
    return rng.normal(0, sd, unit.max() + 1)[unit]


def times(rng: Generator, person: Codes = PERSON) -> Floats:
    tail = 150 * np.exp(each(rng, 0.25, person))
    return rng.normal(500 + each(rng, 60, person), 50) + rng.exponential(tail)


def plain(rng: Generator) -> Tests:
    rt = times(rng) * np.exp(X * each(rng, 0.05))
    outcomes = {"RT": rt, "log RT": np.log(rt)}
    return {k: MixedModel(y, PERSON, [CONDITION]).test([0])["p"] for k, y in outcomes.items()}


def errors(rng: Generator) -> Tests:
    chance = expit(-2.7 + each(rng, 0.7) + X * each(rng, 0.4))
    wrong = (rng.random(len(X)) < chance).astype(float)
    return {"errors": MixedModel(wrong, PERSON, [CONDITION], binary=True).test([0])["p"]}


def items(rng: Generator) -> Tests:
    item = TRIAL % ITEMS
    rt = times(rng) + X * each(rng, 30) + each(rng, 25, item)
    return {
        "RT, items that differ, in the model": (
            MixedModel(rt, PERSON, [CONDITION], item=item).test([0])["p"]
        ),
        "RT, items that differ, left out": MixedModel(rt, PERSON, [CONDITION]).test([0])["p"],
    }


def within(rng: Generator) -> Tests:
    session = Factor("session", "12", TRIAL // (TRIALS // 2))
    s = session.level - 0.5
    rt = times(rng) + X * (50 + each(rng, 30)) + s * each(rng, 50) + X * s * each(rng, 40)
    return {
        "RT, effect × session": MixedModel(rt, PERSON, [CONDITION, session]).test([0, 1])["p"],
        "The same by a paired t test": paired_test(np.bincount(PERSON, rt * X * s))["p"],
    }


def between(rng: Generator) -> Tests:
    factors = [CONDITION, Factor("group", "abc", PERSON % 3)]
    rt = times(rng) + X * (50 + each(rng, 30))
    return {"RT, effect × three groups": MixedModel(rt, PERSON, factors).test([0, 1])["p"]}


def _parameters(label: str, fits: Floats) -> Tests:
    differences = (fits[1::2] - fits[::2]).T
    return {
        f"{k}, {label}": paired_test(d)["p"] for k, d in zip(PARAMETERS, differences, strict=True)
    }


def exgauss(rng: Generator) -> Tests:
    cells = Cells(2 * PERSON + CONDITION.level, times(rng), 2 * PEOPLE)
    return _parameters("48 and 48 trials", fit_cells(cells).parameters)


def unequal(rng: Generator) -> Tests:
    cells = Cells(2 * PERSON + (TRIAL < TRIALS // 4), times(rng), 2 * PEOPLE)
    equalised = equalised_fits(cells, 2, np.ones(PEOPLE, dtype=bool), seed=0)
    return _parameters("72 and 24 trials", equalised) | _parameters(
        "72 and 24 trials, not equalised", fit_cells(cells).parameters
    )


STUDIES: dict[str, Callable[[Generator], Tests]] = {
    study.__name__: study for study in (plain, errors, items, within, between, exgauss, unequal)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=STUDIES)
    given = parser.parse_args()
    print(f"Chance moves a true 5% by up to {196 * math.sqrt(0.0475 / given.studies):.1f} points.")
    for name in given.only:
        rng, significant, failed = np.random.default_rng(1), Counter[str](), 0
        for _ in range(given.studies):
            try:
                significant.update({k: int(p < 0.05) for k, p in STUDIES[name](rng).items()})
            except NotComputable:
                failed += 1
        for test, count in significant.items():
            rate = count / (given.studies - failed)
            print(f"{test:44}{rate:6.1%}   {failed} not fitted", flush=True)


if __name__ == "__main__":
    main()
