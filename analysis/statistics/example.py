"""A small table to try the statistics on."""

import numpy as np
import pandas as pd


def example_trials() -> pd.DataFrame:
    """Simulated trials of 12 people in two sessions, with a Stroop effect of about 50 ms.

    >>> example_trials().shape
    (1920, 7)
    """
    rng = np.random.default_rng(1)
    person, session, trial = np.indices((12, 2, 80)).reshape(3, -1)
    incongruent = rng.permuted(trial.reshape(-1, 80) % 2, axis=1).ravel()
    speed, effect = rng.normal(500, 50, 12)[person], np.linspace(0, 100, 12)[person]
    columns = {
        "participant": person + 1,
        "session": session + 1,
        "trial": trial + 1,
        "condition": np.where(incongruent, "incongruent", "congruent"),
        "correct": (rng.random(len(trial)) > 0.05).astype(int),
        "rt_ms": (speed + effect * incongruent + rng.exponential(100, len(trial))).round(),
    }
    return pd.DataFrame(columns).assign(source="simulated")
