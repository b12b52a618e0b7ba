"""The effects, and the trials that feed each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ...stimuli.errors import StrooplabError, suggest
from ..prepare.grouped import Cells
from ..prepare.trials import CONDITIONS, Codes, Mask, codes, holds, numbers, people
from ..prepare.trimming import analysed, trimmed
from .inference import Floats, NotComputable
from .measures import centres, gather


@dataclass(frozen=True)
class Contrast:
    title: str
    definition: str
    weights: dict[str, int]


_STROOP = {"congruent": -1, "incongruent": 1}


def _crossed(smaller: str, larger: str) -> dict[str, int]:
    return {
        f"{context}_{name}": sign * weight
        for context, sign in ((smaller, -1), (larger, 1))
        for name, weight in _STROOP.items()
    }


CONTRASTS = {
    "stroop": Contrast("Stroop effect", "incongruent − congruent", _STROOP),
    "reverse_stroop": Contrast("Reverse Stroop effect", "incongruent − congruent", _STROOP),
    "interference": Contrast(
        "Interference", "incongruent − neutral", {"neutral": -1, "incongruent": 1}
    ),
    "facilitation": Contrast(
        "Facilitation", "neutral − congruent", {"congruent": -1, "neutral": 1}
    ),
    "switch_cost": Contrast("Switch cost", "switch − repeat", {"repeat": -1, "switch": 1}),
    "mixing_cost": Contrast(
        "Mixing cost", "repeat in mixed blocks − pure blocks", {"pure": -1, "mixed_repeat": 1}
    ),
    "sequence": Contrast(
        "Sequence effect",
        "Stroop effect after a congruent trial − after an incongruent one",
        _crossed("after_incongruent", "after_congruent"),
    ),
    "load_interaction": Contrast(
        "Load interaction",
        "Stroop effect under plan − under control",
        _crossed("control", "plan"),
    ),
}


@dataclass(frozen=True, eq=False)
class Selection:
    """Trials sorted into named cells. `cell` is −1 for the rest; `basis` says which were taken."""

    trials: pd.DataFrame
    cell: Codes
    weights: dict[str, int]
    basis: str
    _gathered: dict[str, Cells] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return list(self.weights)

    @property
    def signs(self) -> Floats:
        return np.array(list(self.weights.values()), dtype=float)

    def only(self, mask: Mask) -> Self:
        return replace(self, cell=np.where(mask, self.cell, -1), _gathered={})

    def weighted(self, weights: Sequence[int]) -> Self:
        """Another contrast on the same cells."""
        return replace(self, weights=dict(zip(self.weights, weights, strict=True)))

    def cells(self, measure: str = "mean") -> Cells:
        key = "mean" if measure == "median" else measure
        if key not in self._gathered:
            self._gathered[key] = gather(self.trials, self.cell, len(self.weights), key)
        return self._gathered[key]

    def grid(self, values: Floats | Codes) -> Floats:
        """One value per cell, as a row for each participant."""
        return np.asarray(values, dtype=float).reshape(-1, len(self.weights))

    def table(self, measure: str = "mean") -> Floats:
        return self.grid(centres(self.cells(measure), measure))

    def scores(self, measure: str = "mean") -> Floats:
        """Each participant's effect. NaN where one of their cells is empty."""
        return np.asarray((self.table(measure) * self.signs).sum(axis=1))


def select(trials: pd.DataFrame, name: str, across: str = "") -> Selection:
    """The trials of an effect. To split it `across` a column, all that column's levels stay."""
    if name not in CONTRASTS:
        raise StrooplabError(f'There is no effect "{name}". {suggest(name, CONTRASTS)}')
    trials = trimmed(trials)
    if name in ("switch_cost", "mixing_cost"):
        masks, basis = _switching(trials, name)
    elif name == "load_interaction":
        masks, basis = _load(trials)
    else:
        rows, basis = task_rows(trials, "word" if name == "reverse_stroop" else "ink", across)
        if name == "sequence":
            masks = _sequence(trials, rows)
        else:
            masks = [rows & holds(trials, "congruency", c) for c in CONTRASTS[name].weights]
    for cell, mask in zip(CONTRASTS[name].weights, masks, strict=True):
        if not mask.any():
            raise NotComputable(f"There are no {cell.replace('_', ' ')} trials in the {basis}.")
    return Selection(trials, _numbered(masks), CONTRASTS[name].weights, basis)


def conditions(trials: pd.DataFrame, rows: Mask, basis: str = "") -> Selection:
    """`rows` sorted by congruency, with the conditions that occur in them."""
    masks = {name: rows & holds(trials, "congruency", name) for name in CONDITIONS}
    found = {name: mask for name, mask in masks.items() if mask.any()}
    if not found:
        raise NotComputable("There are no test trials.")
    return Selection(trials, _numbered(list(found.values())), dict.fromkeys(found, 0), basis)


def task_conditions(trials: pd.DataFrame, task: str = "ink") -> Selection:
    """The trials of a task's Stroop effect, with their neutral ones."""
    trials = trimmed(trials)
    return conditions(trials, *task_rows(trials, task))


def task_rows(trials: pd.DataFrame, task: str, across: str = "") -> tuple[Mask, str]:
    """Pure blocks if there are any, else planning episodes, else mixed blocks.

    The choice is made once for the whole study, so that everyone's effect means the same.
    """
    rows = analysed(trials) & holds(trials, "task", task)
    if not rows.any():
        raise NotComputable(f"There are no test trials of the {task} task.")
    pure, episode = holds(trials, "block_type", "pure"), in_episode(trials)
    choices = [
        (pure & ~episode, f"pure {task} blocks"),
        (episode, "planning episodes"),
        (~pure & ~episode, f"{task} trials of mixed blocks"),
    ]
    if across == "block_type":
        choices.insert(0, (~episode, f"{task} trials"))
    if across in ("load", "episode", "puzzle"):
        choices.insert(0, choices[1])
    for mask, basis in choices:
        if sum((rows & mask & holds(trials, "congruency", c)).any() for c in CONDITIONS) > 1:
            return rows & mask, basis
    return rows, f"{task} trials"


def in_episode(trials: pd.DataFrame) -> Mask:
    return holds(trials, "_load", "plan", "control")


def is_blocked(trials: pd.DataFrame, rows: Mask) -> bool:
    """Whether conditions come in runs: they change far less often than a shuffle would have it."""
    before = trials["_previous_congruency"].to_numpy()
    known = rows & (before >= 0)
    if known.sum() < 16:
        return False
    now = codes(trials, "congruency")[known]
    expected = 1 - ((np.bincount(now) / len(now)) ** 2).sum()
    return bool((now != before[known]).mean() < expected / 4)


def _numbered(masks: list[Mask]) -> Codes:
    cell = np.full(len(masks[0]), -1, dtype=np.int8)
    for index, mask in enumerate(masks):
        cell += mask * np.int8(index + 1)
    return cell.astype(np.intp)


def _stroop_cells(trials: pd.DataFrame, *contexts: Mask) -> list[Mask]:
    return [rows & holds(trials, "congruency", name) for rows in contexts for name in _STROOP]


def _sequence(trials: pd.DataFrame, rows: Mask) -> list[Mask]:
    if is_blocked(trials, rows):
        raise NotComputable("The conditions come in runs, so one hardly ever follows the other.")
    before = trials["_previous_congruency"].to_numpy()
    rows = rows & (numbers(trials, "_previous_correct") == 1)
    contexts = (rows & (before == CONDITIONS.index(name)) for name in ("incongruent", "congruent"))
    return _stroop_cells(trials, *contexts)


def _load(trials: pd.DataFrame) -> tuple[list[Mask], str]:
    rows = analysed(trials) & holds(trials, "task", "ink")
    if not (rows & in_episode(trials)).any():
        raise NotComputable("There are no planning episodes.")
    contexts = (rows & holds(trials, "_load", name) for name in ("control", "plan"))
    return _stroop_cells(trials, *contexts), "planning episodes"


def _switching(trials: pd.DataFrame, name: str) -> tuple[list[Mask], str]:
    rows = analysed(trials) & ~in_episode(trials) & ~holds(trials, "congruency", "neutral")
    mixed, switch = rows & holds(trials, "block_type", "mixed"), trials["_switch"].to_numpy()
    if not mixed.any():
        raise NotComputable("There are no mixed blocks.")
    repeat, pure = mixed & (switch == 0), rows & ~mixed
    if name == "switch_cost":
        return [repeat, mixed & (switch == 1)], "mixed blocks"
    if not pure.any():
        raise NotComputable("There are no pure blocks to compare the mixed ones with.")
    # The tasks differ in speed, so a task counts only for those who met it in both kinds of block.
    pair = codes(trials, "participant") * 2 + codes(trials, "task")
    met = [np.bincount(pair[mask], minlength=2 * len(people(trials))) for mask in (pure, repeat)]
    both = ((met[0] > 0) & (met[1] > 0))[pair]
    return [pure & both, repeat & both], "pure and mixed blocks, without neutral trials"
