"""A study's size, planned from stated variances or from a pilot."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.tasks.contrast import Contrast
from .. import wording
from ..read import ReadOptions, read_logs
from ..statistics.inference import NotComputable
from ..statistics.options import Options
from ..statistics.power import Goal, Variances, pilot_variances
from ..statistics.reliability import trials_per_cell
from ..statistics.selection import select
from ..statistics.study import prepare
from .section import Section, Table

# Rounded from the manual Stroop task of Hedge, Powell and Sumner (2018).
_TYPICAL = Variances(between_sd=34, trial_sd=230, usable=0.9)
_TRIALS = (24, 48, 96, 192, 384)
_EFFECTS_MS = (10.0, 20.0, 30.0, 50.0, 75.0)
_FEW = 30
_TESTS = {"paired": "paired test", "groups": "test of two groups", "correlation": "test of r"}
# The keys of the size that was asked for, and of the size that the study would measure.
_SIZE_KEYS = {
    "paired": ("effect_ms", "dz"),
    "groups": ("effect_ms", "d"),
    "correlation": ("correlation", "r"),
}


@dataclass(frozen=True)
class Basis:
    """The variances of an effect, where each came from, and what to bear in mind."""

    contrast: str
    variances: Variances
    origins: dict[str, str]
    trials: int = 96
    simulated: bool = False
    notes: list[str] = field(default_factory=list)

    def stating(self, between_sd: float | None, trial_sd: float | None, loss: float | None) -> Self:
        """With the values that the user gave. Both SDs without a loss mean that none is lost."""
        if (
            loss is None
            and None not in (between_sd, trial_sd)
            and self.origins["usable"] != "pilot"
        ):
            loss = 0
        if loss is not None and 0 < loss < 1:
            raise StrooplabError(f"--loss is a percentage. For {loss:.0%}, give {100 * loss:g}.")
        usable = None if loss is None else 1 - loss / 100
        given = {"between_sd": between_sd, "trial_sd": trial_sd, "usable": usable}
        stated: dict[str, Any] = {k: value for k, value in given.items() if value is not None}
        origins = self.origins | dict.fromkeys(stated, "stated")
        return replace(self, variances=replace(self.variances, **stated), origins=origins)


def typical_variances(cells: int) -> Variances:
    return replace(_TYPICAL, cells=cells)


def assumed(contrast: Contrast) -> Basis:
    return Basis(contrast.name, typical_variances(len(contrast.cells)), _all("assumed"))


def from_pilot(paths: Iterable[Path], contrast: str | None, reading: ReadOptions) -> Basis:
    """`contrast` is a name or COLUMN=A,B. Without one, it is the pilot's main effect."""
    stated = (contrast,) if contrast and "=" in contrast else ()
    study = prepare(read_logs(paths, reading), Options(contrast=stated))
    own = {parsed.name: parsed for parsed in map(Contrast.parse, stated)}
    known = own | study.design.contrasts
    contrast = next(iter(own), contrast) or study.main or next(iter(known), "")
    if study.data.per_person:
        raise StrooplabError("--pilot needs single trials, and this table has one row per person.")
    if contrast not in known:
        raise StrooplabError(
            f'--contrast: the pilot has no effect "{contrast}". {suggest(contrast, known)}'
        )
    try:
        found = study.selections.get(contrast) or select(study.trials, known[contrast])
        if isinstance(found, NotComputable):
            raise found
        variances = pilot_variances(study.trials, known[contrast])
    except NotComputable as reason:
        raise StrooplabError(f"--pilot: these data cannot give {contrast}. {reason}") from reason
    scores = found.scores()
    n, mean = int(np.isfinite(scores).sum()), float(np.nanmean(scores))
    notes = [
        *study.data.decisions,
        *study.data.notes,
        f"The pilot has {n:,} participants and an effect of {wording.number(mean)} "
        "ms. Plan for the smallest effect that matters to you, not for that one.",
    ]
    if variances.between_sd == 0:
        notes.append(
            "Its participants differ no more than noise would make them, so the SD of true effects "
            "came out as 0. That is the best case: try a larger --between-sd too."
        )
    elif n < _FEW:
        notes.append("From so few, the SD of true effects is rough: try a larger --between-sd too.")
    trials = max(round(trials_per_cell(found)), 1)
    return Basis(contrast, variances, _all("pilot"), trials, study.simulated, notes)


def plan(
    basis: Basis, goal: Goal, answer: bool, trials: int | None, participants: int | None
) -> Section:
    """A table of designs and, with `answer`, the one for the goal's own size."""
    if participants and not answer:
        raise StrooplabError("--participants needs --effect-ms, the effect that they should find.")
    variances, trials = basis.variances, trials or basis.trials
    part = Section("Power")
    part.results = {
        "contrast": basis.contrast,
        "test": goal.test,
        "simulated": basis.simulated,
        "power": goal.power,
        "alpha": goal.alpha,
        "between_sd_ms": variances.between_sd,
        "trial_sd_ms": variances.trial_sd,
        "usable": variances.usable,
        "cells": variances.cells,
        "origins": basis.origins,
        "trials_per_cell": trials,
    }
    if basis.simulated:
        part.terminal.append("SIMULATED DATA: this pilot says nothing about people.\n")
    if answer:
        # An assumed reliability is no knowledge of this study's, so only the table uses it.
        own = replace(goal, noisy=basis.origins["between_sd"] != "assumed")
        _answer(basis, own, trials, part)
        if participants:
            _with_participants(variances, own, trials, participants, part)
    designs = [
        {
            _SIZE_KEYS[goal.test][0]: size,
            "trials_per_cell": count,
            "participants": replace(goal, size=size).participants(variances, count),
            "reliability": variances.reliability(count),
        }
        for count in sorted({*_TRIALS, trials})
        for size in ((goal.size,) if answer else _EFFECTS_MS)
    ]
    notes = [*_assumptions(basis), *basis.notes]
    part.results |= {"designs": designs, "notes": notes}
    part.terminal += [_table(pd.DataFrame(designs), goal), *notes]
    return part


def _answer(basis: Basis, goal: Goal, trials: int, part: Section) -> None:
    variances, (stated, seen) = basis.variances, _SIZE_KEYS[goal.test]
    needed, size = goal.participants(variances, trials), goal.measured(variances, trials)
    part.results |= {stated: goal.size, seen: size, "participants_needed": needed}
    design = f"with {trials:,} trials in each of {variances.cells} cells"
    effect = f"{goal.size:g} ms ({basis.contrast}, {seen} = {wording.number(size, 2)})"
    if goal.test == "paired":
        text = f"An effect of {effect} needs {needed:,} participants, {design}."
    elif goal.test == "groups":
        part.results["participants_in_all"] = 2 * needed
        text = (
            f"A difference between two groups' effects of {effect} needs {needed:,} participants "
            f"in each group, {2 * needed:,} in all, {design}."
        )
    else:
        own = {"effect": variances.reliability(trials)} if goal.noisy else {}
        known = own | ({"other measure": goal.reliability} if goal.reliability < 1 else {})
        part.results["reliabilities"] = {k.replace(" ", "_"): r for k, r in known.items()}
        text = f"A correlation of {wording.bounded(goal.size)} with the effect ({basis.contrast}) "
        if known:
            why = wording.listed(f"{wording.bounded(r)} for the {k}" for k, r in known.items())
            text += f"is measured as {wording.bounded(size)}, given a reliability of {why}. That "
        text += f"needs {needed:,} participants" + (f", {design}." if goal.noisy else ".")
        if not goal.noisy:
            text += (
                " This takes the effect to be measured without noise, which it never is: the table "
                "allows for an assumed reliability. Give --pilot or --between-sd for your own."
            )
    part.terminal.append(text)


def _with_participants(
    variances: Variances, goal: Goal, trials: int, participants: int, part: Section
) -> None:
    if participants < goal.fewest:
        raise StrooplabError(f"--participants must be {goal.fewest} or more for this test.")
    reached = goal.reached(variances, trials, participants)
    part.results |= {"participants": participants, "power_reached": reached}
    each = " in each group" * (goal.test == "groups")
    text = f"With {participants:,} participants{each} the power is {wording.bounded(reached)}."
    if goal.noisy or goal.test != "correlation":
        try:
            part.results["trials_needed"] = count = goal.trials(variances, participants)
            text += f" They reach {goal.power:.0%} with {count:,} trials a cell."
        except NotComputable as reason:
            part.results["not_computed"] = {"trials_needed": str(reason)}
            text += f" {reason}"
    part.terminal.append(text)


def _table(designs: pd.DataFrame, goal: Goal) -> Table:
    key = _SIZE_KEYS[goal.test][0]
    wide = designs.pivot(index="trials_per_cell", columns=key, values="participants")
    heading = "True r = {:g}" if goal.test == "correlation" else "{:g} ms"
    shown = wide.rename(columns=heading.format)
    reliability = designs.groupby("trials_per_cell")["reliability"].first()
    shown["Reliability"] = reliability.map(wording.bounded)
    title = (
        f"Participants{' in each group' * (goal.test == 'groups')} for {100 * goal.power:g}% power "
        f"in a two-sided {_TESTS[goal.test]} at α = {goal.alpha:g}"
    )
    return Table("power", title, designs, shown.rename_axis("Trials a cell").reset_index())


def _assumptions(basis: Basis) -> list[str]:
    variances, origins = basis.variances, basis.origins
    found = [
        f"SD of true effects {variances.between_sd:.1f} ms ({origins['between_sd']}), SD of trials "
        f"{variances.trial_sd:.1f} ms ({origins['trial_sd']}), {1 - variances.usable:.0%} of "
        f"trials lost ({origins['usable']})."
    ]
    if "assumed" in origins.values():
        found.append(
            "Assumed values are those of the Stroop effect in Hedge, Powell and Sumner (2018). "
            "Give your own with --between-sd and --trial-sd, or with --pilot."
        )
    return found


def _all(origin: str) -> dict[str, str]:
    return dict.fromkeys(("between_sd", "trial_sd", "usable"), origin)
