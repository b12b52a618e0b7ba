"""Whether the puzzle scores can tell one person from another."""

import numpy as np
import pandas as pd

from .. import wording
from ..prepare.grouped import Cells
from ..statistics.inference import NotComputable, Result
from ..statistics.reliability import halves_of_means
from ..statistics.study import Study
from .section import Section

_SCORES = {
    "solved_in_minimum": "the share solved in the minimum",
    "first_move_ms": "first-move time",
    "execution_ms": "execution time",
}


def add_puzzle_reliability(section: Section, puzzles: pd.DataFrame, study: Study) -> None:
    found: dict[str, Result] = {}
    for score in _SCORES:
        with section.attempt(f"planning.reliability.{score}"):
            found[score] = _halves(puzzles, score, study)
    if not found:
        return
    section.results["planning"]["reliability"] = found
    values = (
        f"{wording.bounded(r['split_half'])} for {_SCORES[score]} (n = {r['n']:,})"
        for score, r in found.items()
    )
    text = f"The split-half reliability of the puzzle scores was {wording.listed(values)}."
    section.body.append(
        f"{text} It is the share of the differences between people that is not noise."
    )
    section.apa_results = f"{section.apa_results} {text}".strip()
    section.apa_methods += (
        " For split-half reliability, each person's puzzles were halved at random, after taking "
        "out the mean of each length and kind, and the mean r was Spearman-Brown corrected."
    )


def _halves(puzzles: pd.DataFrame, score: str, study: Study) -> Result:
    if score == "execution_ms":
        puzzles = puzzles[puzzles["solved_in_minimum"] == 1]
    puzzles = puzzles.dropna(subset=score)
    if puzzles.empty:
        raise NotComputable("No puzzle has this score.")
    # Otherwise a half that drew the harder puzzles would count as noise in the person's score.
    alike = puzzles.groupby(["min_moves", "puzzle_kind"], observed=True, dropna=False)[score]
    values = (puzzles[score] - alike.transform("mean")).to_numpy(dtype=float)
    person, names = pd.factorize(puzzles["participant"], sort=True)
    cells = Cells(person.astype(np.intp), values, len(names))
    return halves_of_means(cells, study.options.splits, study.options.seed)
