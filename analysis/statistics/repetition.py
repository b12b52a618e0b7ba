"""Whether a trial repeats the word or the colour of the one before."""

import numpy as np
import pandas as pd

from ..prepare.trials import Mask, factor, holds, previous_row

_WORD = ("word",)
_INK = ("ink_colour", "ink", "color", "colour")


def repeats_a_feature(trials: pd.DataFrame) -> Mask | None:
    """Where the word or the ink is the word or the ink of the trial before. None if unknown."""
    names = [next((name for name in choices if name in trials), "") for choices in (_WORD, _INK)]
    if not all(names):
        return None
    shared: dict[str, int] = {}
    features = []
    for name in names:
        level, labels = factor(trials, name)
        numbers = [shared.setdefault(label.casefold(), len(shared)) for label in labels]
        features.append(np.array([*numbers, -1])[level])
    word, ink = features
    congruent = holds(trials, "congruency", "congruent") & (word >= 0)
    # Words and inks that are coded apart, such as RED and #f00, cannot be compared.
    if not congruent.any() or (word != ink)[congruent].any():
        return None
    row = previous_row(trials)
    same = (word == word[row]) | (word == ink[row]) | (ink == word[row]) | (ink == ink[row])
    return np.asarray(same & (row >= 0) & (word >= 0))
