"""How often the tests of a design are significant in simulated studies with no true effect.

    python benchmarks/null_designs.py [--studies 1000]

Each study has 24 people in groups of 9 and 15, two sessions and 30 trials a cell, with skewed
times and 6% errors. People differ in speed and in their effect. Many studies go through the
analysis as one table, and each is then tested by itself.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from strooplab.analysis.statistics import correlation, equivalence_test, group_test, paired_test
from strooplab.analysis.statistics.anova import anova_table
from strooplab.analysis.statistics.association import adjusted_difference
from strooplab.analysis.statistics.combined import combined
from strooplab.analysis.statistics.comparison import compare
from strooplab.analysis.statistics.distributions import EZ_PARAMETERS, ez_cells, mean_of_solved
from strooplab.analysis.statistics.inference import Floats, Result

PEOPLE, TRIALS, BOUND_MS = 24, 30, 40
GROUP = np.arange(PEOPLE) >= 9


def draw(rng: np.random.Generator, studies: int) -> pd.DataFrame:
    person, session, trial = np.indices((studies * PEOPLE, 2, 2 * TRIALS)).reshape(3, -1)
    speed, effect = (
        rng.normal(*normal, studies * PEOPLE)[person] for normal in ((560, 50), (0, 30))
    )
    noise = rng.normal(0, 40, len(trial)) + rng.exponential(120, len(trial))
    columns = {
        "participant": person,
        "session": session,
        "condition": pd.Categorical.from_codes(trial % 2, pd.Index(["congruent", "incongruent"])),
        "correct": rng.random(len(trial)) > 0.06,
        "rt_ms": speed + effect * (trial % 2 - 0.5) + noise,
    }
    return pd.DataFrame(columns)


def tests(rng: np.random.Generator, studies: int) -> Iterator[tuple[str, Result]]:
    parts = list(compare(draw(rng, studies), "session", "stroop").parts.values())
    effects = np.array([part.scores() for part in parts])
    speeds = parts[0].table().mean(axis=1)
    ez = np.array([mean_of_solved(ez_cells(part)) for part in parts])
    person = parts[0].trials["participant"].cat.codes.to_numpy()
    for study in range(studies):
        own = slice(study * PEOPLE, (study + 1) * PEOPLE)
        first = effects[0, own]
        age = rng.normal(40, 10, PEOPLE)
        yield "Overall RT between groups", between(speeds[own])
        yield "Simple effect", paired_test(first)
        term = anova_table(effects[:, own].T, {"session": 2}, {"group": GROUP.astype(np.intp)})
        yield "Group × session", {"p": term["p"].iloc[-1]}
        yield "Correlation", correlation(age, first)
        older = age + 8 * GROUP
        sides = (np.where(side == GROUP, first + 2 * older, np.nan) for side in (False, True))
        yield "ANCOVA", adjusted_difference(next(sides), next(sides), older[:, None])
        # An equivalence test is wrong when the true effect lies on its bound.
        yield "TOST, paired", equivalence_test(paired_test(first + BOUND_MS), BOUND_MS)
        yield "TOST, groups", equivalence_test(between(first + BOUND_MS * GROUP), BOUND_MS)
        for name, (a, b) in zip(EZ_PARAMETERS, ez[:, :, own].swapaxes(0, 1), strict=True):
            yield f"EZ {name}, paired", paired_test(b - a)
            yield f"EZ {name}, groups", between(a)
        # BIS is standardised within a study.
        for name, (a, b) in combined([p.only(person // PEOPLE == study) for p in parts]).items():
            yield name.upper(), paired_test(a)
            yield f"{name.upper()} by session", paired_test(b - a)


def between(scores: Floats) -> Result:
    return group_test(scores[~GROUP], scores[GROUP])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    hits = defaultdict(list)
    for seed in range(parser.parse_args().studies // 10):
        for name, result in tests(np.random.default_rng(seed), 10):
            hits[name].append(result["p"] < 0.05)
    for name, found in hits.items():
        print(f"{name:30}{100 * np.mean(found):5.1f}% of {len(found):,}")


if __name__ == "__main__":
    main()
