"""A study's size, planned from stated variances or from a pilot."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ...stimuli.errors import StrooplabError, suggest
from .. import wording
from ..prepare.design import find_contrast
from ..read import ReadOptions, read_logs
from ..statistics import power as model
from ..statistics.inference import NotComputable
from ..statistics.options import Options
from ..statistics.power import Variances
from ..statistics.reliability import trials_per_cell
from ..statistics.study import prepare
from .section import Section, Table

# Rounded from the manual Stroop task of Hedge, Powell and Sumner (2018).
_TYPICAL = Variances(between_sd=34, trial_sd=230, usable=0.9)
_TRIALS = (24, 48, 96, 192, 384)
_EFFECTS_MS = (10.0, 20.0, 30.0, 50.0, 75.0)
_FEW = 30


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


def assumed(contrast: str) -> Basis:
    variances = typical_variances(len(find_contrast(contrast, pd.DataFrame()).cells))
    return Basis(contrast, variances, _all("assumed"))


def from_pilot(paths: Iterable[Path], contrast: str, reading: ReadOptions) -> Basis:
    study = prepare(read_logs(paths, reading), Options())
    if study.data.per_person:
        raise StrooplabError("--pilot needs single trials, and this table has one row per person.")
    if contrast not in study.selections:
        raise StrooplabError(
            f'--contrast: the pilot has no effect "{contrast}". '
            + suggest(contrast, study.selections)
        )
    try:
        if isinstance(found := study.selections[contrast], NotComputable):
            raise found
        variances = model.pilot_variances(study.trials, study.design.contrasts[contrast])
    except NotComputable as reason:
        raise StrooplabError(f"--pilot: these data cannot give {contrast}. {reason}") from reason
    scores = study.effects[contrast].scores()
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
    trials = max(round(trials_per_cell(study.effects[contrast])), 1)
    return Basis(contrast, variances, _all("pilot"), trials, study.simulated, notes)


def plan(
    basis: Basis,
    effect_ms: float | None,
    trials: int | None,
    participants: int | None,
    power: float,
    alpha: float,
) -> Section:
    """The answer for one effect, if one is given, and a table of the designs around it."""
    if participants and effect_ms is None:
        raise StrooplabError("--participants needs --effect-ms, the effect that they should find.")
    variances, trials = basis.variances, trials or basis.trials
    part = Section("Power")
    part.results = {
        "contrast": basis.contrast,
        "simulated": basis.simulated,
        "power": power,
        "alpha": alpha,
        "between_sd_ms": variances.between_sd,
        "trial_sd_ms": variances.trial_sd,
        "usable": variances.usable,
        "cells": variances.cells,
        "origins": basis.origins,
        "trials_per_cell": trials,
    }
    if basis.simulated:
        part.terminal.append("SIMULATED DATA: this pilot says nothing about people.\n")
    if effect_ms is not None:
        _answer(basis, effect_ms, participants, part)
    effects = _EFFECTS_MS if effect_ms is None else (effect_ms,)
    designs = [
        {
            "effect_ms": effect,
            "trials_per_cell": count,
            "participants": model.participants_needed(effect, variances, count, power, alpha),
            "reliability": variances.reliability(count),
        }
        for count in sorted({*_TRIALS, trials})
        for effect in effects
    ]
    notes = [*_assumptions(basis), *basis.notes]
    part.results |= {"designs": designs, "notes": notes}
    part.terminal += [_table(pd.DataFrame(designs), power, alpha), *notes]
    return part


def _answer(basis: Basis, effect_ms: float, participants: int | None, part: Section) -> None:
    results, variances = part.results, basis.variances
    trials, power, alpha = results["trials_per_cell"], results["power"], results["alpha"]
    needed = model.participants_needed(effect_ms, variances, trials, power, alpha)
    dz = effect_ms / variances.sd(trials)
    results |= {"effect_ms": effect_ms, "dz": dz, "participants_needed": needed}
    part.terminal.append(
        f"An effect of {effect_ms:g} ms ({basis.contrast}, dz = {wording.number(dz, 2)}) needs "
        f"{needed:,} participants, with {trials:,} trials in each of {variances.cells} cells."
    )
    if participants is None:
        return
    reached = model.t_test_power(dz, participants, alpha)
    results |= {"participants": participants, "power_reached": reached}
    text = f"With {participants:,} participants the power is {wording.bounded(reached)}."
    try:
        count = model.trials_for_power(effect_ms, variances, participants, power, alpha)
    except NotComputable as reason:
        results["not_computed"] = {"trials_needed": str(reason)}
        part.terminal.append(f"{text} {reason}")
    else:
        results["trials_needed"] = count
        part.terminal.append(f"{text} They reach {power:.0%} with {count:,} trials a cell.")


def _table(designs: pd.DataFrame, power: float, alpha: float) -> Table:
    wide = designs.pivot(index="trials_per_cell", columns="effect_ms", values="participants")
    shown = wide.rename(columns=lambda effect: f"{effect:g} ms")
    reliability = designs.groupby("trials_per_cell")["reliability"].first()
    shown["Reliability"] = reliability.map(wording.bounded)
    title = f"Participants for {100 * power:g}% power in a two-sided paired test at α = {alpha:g}"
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
