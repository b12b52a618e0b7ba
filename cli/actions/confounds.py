"""What a reviewer would hold against a design, found in the trials of one simulated session."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...analysis.statistics.selection import Selection
from ...experiment.design.counterbalance import groups_of, steps_for
from ...experiment.design.protocol import Protocol
from ...experiment.simulation.dry_run import DryRun

_PUZZLE_STEPS = ("tutorial", "puzzles", "episodes")
# A contrast's cells may differ by so much in a share, or in letters, before it is worth a warning.
_SHARE, _LETTERS = 0.15, 0.75


@dataclass(frozen=True)
class Concern:
    code: str
    text: str
    fix: str


def of_steps(run: DryRun) -> Iterator[Concern]:
    kinds = [step.kind for step in run.steps if step.kind in _PUZZLE_STEPS]
    if kinds and kinds[0] != "tutorial":
        text = "Nothing teaches Skip-Bo before its first puzzle."
        yield Concern("no_tutorial", text, 'For that, add kind = "tutorial".')
    if any(s.kind in _PUZZLE_STEPS and not getattr(s, "mouse", False) for s in run.steps):
        text = "Puzzles take 14 keys, which is hard on children and older adults."
        yield Concern("puzzle_keys", text, "Add mouse = true to the Skip-Bo steps.")
    if any(s.kind == "episodes" and s.wait_ms is None for s in run.steps):
        text = "The page before an episode's cards is self-paced, so a plan can be rehearsed."
        yield Concern("free_rehearsal", text, "Set wait_ms in the episodes step.")
    before = [s.kind for s in run.steps if s.kind in ("practice", "block", "list")][:1]
    if before and before != ["practice"]:
        text = "No practice comes before the first test trials, so they include learning the keys."
        yield Concern("no_practice", text, 'Add a step with kind = "practice".')


def of_trials(trials: pd.DataFrame) -> Iterator[Concern]:
    """`trials` are the test trials, in order."""
    target = _column(trials, "target")
    before = target.groupby(trials["block"], observed=True).shift()
    # Each task has answers of its own, but Stroop'd's two rules share theirs.
    for _, answers in target.groupby(_column(trials, "task").replace("word", "ink")):
        options = answers.groupby(before).nunique()
        if len(options) >= 4 and len(answers) >= 32 and options.max() <= len(options) / 2:
            yield Concern(
                "predictable_answers",
                f"After any trial only {options.max()} of the {len(options)} answers can come, so "
                "the choice is smaller and predictable. That suits only sequence effects.",
                'Set pairing = "all".',
            )
    background = _column(trials, "background_colour").replace("grey", "")
    if background.any() and not (background == target).any():
        yield Concern(
            "background_conflict",
            "A card's background is always a wrong answer, so no card is free of conflict.",
            'Set background = "grey".',
        )
    if (_column(trials, "hand") == "patches").any():
        yield Concern(
            "matching_by_eye",
            "Ink can be matched to the patches by eye, which weakens the Stroop effect.",
            'Set hand = "memorised" or "labels".',
        )
    loads = set(_column(trials, "load"))
    if "plan" in loads and "memory" not in loads:
        yield Concern(
            "planning_control",
            "The loads plan and control differ in memory, effort and expected difficulty at once, "
            "so a difference need not be one of planning.",
            "Set memory = true in the episodes step, as the protocol planning-memory does.",
        )


def of_contrast(name: str, found: Selection, protocol: Protocol, run: DryRun) -> Iterator[Concern]:
    """What else differs between the cells of a contrast, and so could pass for its effect."""
    trials, chosen = found.trials, found.cell >= 0
    step = pd.to_numeric(_column(trials, "step")).astype(int)
    used = [run.steps[number - 1] for number in step[chosen].unique()]
    if any(getattr(each, "duration_s", None) for each in used):
        return  # What a timed run shows depends on the participant's speed.
    test = _column(trials, "phase") == "test"
    word, target = _column(trials, "word"), _column(trials, "target")
    has_table = any(getattr(each, "items", None) for each in used)
    if word[chosen].all() and (_column(trials, "task")[chosen] == "ink").all():
        ink = test & (_column(trials, "task") == "ink")
        hint = ink.groupby([word, target]).transform("sum") / ink.groupby(word).transform("sum")
        if shown := _unequal(found, hint, _SHARE, ".0%"):
            yield Concern(
                "contingency",
                f"{name}: a word predicts its ink better in some cells ({shown}), and people "
                "learn that.",
                "Show every word equally often in each of its inks, and in equally many."
                if has_table
                else "Use blocks with equal_frequency = true, or report it as a limit.",
            )
        if has_table and (shown := _unequal(found, word.str.len(), _LETTERS, ".1f")):
            text = f"{name}: the words differ in length ({shown} letters)."
            yield Concern("word_length", text, "Match the lists in length.")
    for answer in sorted(set(target[chosen]) - {""}):
        if shown := _unequal(found, target == answer, _SHARE, ".0%"):
            text = f"{name}: the answer {answer} is not equally common in the cells ({shown})."
            yield Concern("unequal_answers", text, "Give every cell the same inks, equally often.")
            break
    late = step.where(test).rank(pct=True)
    if _unequal(found, late, _SHARE, ".0%") and not _order_varies(protocol, run, used):
        yield Concern(
            "fixed_order",
            f"{name}: its cells come in the same order for everyone, so practice and fatigue "
            "count as part of the effect.",
            "Set counterbalance_order = true, with a section for each block, or mix the trials.",
        )


def _unequal(found: Selection, values: "pd.Series[Any]", most: float, form: str) -> str:
    """The cells' means in words, if the contrast applied to `values` comes to more than `most`."""
    numbers = values.to_numpy(dtype=float)
    means = np.array([numbers[found.cell == cell].mean() for cell in range(len(found.names))])
    if abs(means @ found.signs) <= most:
        return ""
    pairs = zip(found.names, means, strict=True)
    return ", ".join(f"{name.replace('_', ' ')}: {mean:{form}}" for name, mean in pairs)


def _order_varies(protocol: Protocol, run: DryRun, used: list[object]) -> bool:
    groups = {g.order: g for g in groups_of(protocol) if g.arm == run.group.arm}.values()
    orders = (steps_for(protocol, group, seed) for group in groups for seed in range(12))
    return len({tuple(used.index(s) for s in steps if s in used) for steps in orders}) > 1


def _column(trials: pd.DataFrame, name: str) -> "pd.Series[str]":
    """A column as plain text, which is empty where the log has none."""
    cells = trials[name].astype(object) if name in trials else pd.Series("", trials.index)
    return cells.where(cells.notna(), "").astype(str)
