"""What a protocol will yield: its length, its cells, the sample it needs, and its weak points."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from statistics import harmonic_mean
from typing import Any

import numpy as np

from ...analysis.defaults import ALPHA, POWER
from ...analysis.prepare.trials import holds
from ...analysis.read import read_logs
from ...analysis.sections.sample_size import typical_variances
from ...analysis.statistics.options import Options
from ...analysis.statistics.power import participants_needed
from ...analysis.statistics.selection import Selection
from ...analysis.statistics.study import prepare
from ...experiment.design.protocol import AnyStep, Protocol
from ...experiment.design.study_contrasts import own_contrasts
from ...experiment.simulation.dry_run import READING_S, DryRun, dry_run
from . import confounds
from .confounds import Concern

EFFECTS_MS = (10, 20, 50)
_FEW_TRIALS = 20
_LOW_RELIABILITY, _FAIR_RELIABILITY = 0.6, 0.7

Data = dict[str, Any]


def check_protocol(protocol: Protocol) -> Data:
    """What `protocol check --json` prints. It runs one simulated session of each arm."""
    arms, concerns = [], dict[Concern, list[str]]()
    for arm in protocol.arms or [""]:
        with dry_run(protocol, arm) as run:
            contrasts, found = _examine(protocol, run)
        cards = sum(step.cards() for step in run.steps if not getattr(step, "duration_s", None))
        length = {"minutes": run.minutes, "cards": cards, "timed": _is_timed(run)}
        arms.append({"arm": arm, **length, "contrasts": contrasts})
        for concern in (*found, *confounds.of_steps(run)):
            concerns.setdefault(concern, []).append(arm)
    typical = typical_variances(2)
    return {
        "name": protocol.name,
        "hash": protocol.fingerprint(),
        "steps": [_described(step) for step in protocol.step],
        "arms": arms,
        "assumptions": {
            "page_s": READING_S,
            "between_sd_ms": typical.between_sd,
            "trial_sd_ms": typical.trial_sd,
            "usable": typical.usable,
            "power": POWER,
            "alpha": ALPHA,
        },
        "warnings": [asdict(c) | {"arms": list(filter(None, own))} for c, own in concerns.items()],
    }


def _described(step: AnyStep) -> Data:
    keys = ("kind", "task", "congruency", "name", "arm", "duration_s")
    found = {key: value for key in keys if (value := getattr(step, key, None))}
    return found | {"cards": 0 if "duration_s" in found else step.cards(), "repeat": step.repeat}


def _is_timed(run: DryRun) -> bool:
    return any(getattr(step, "duration_s", None) for step in run.steps if step.is_part)


def _examine(protocol: Protocol, run: DryRun) -> tuple[Data, list[Concern]]:
    """The analysis itself sorts the trials, so the cells are the ones that it will use."""
    if not any(step.is_part and step.kind != "puzzles" for step in run.steps):
        return {}, []
    study = prepare(read_logs([run.folder]), Options())
    contrasts = {name: _yield_of(found) for name, found in study.effects.items()}
    concerns = list(confounds.of_trials(study.trials[holds(study.trials, "phase", "test")]))
    # The effects that the study is about: its own, or else the first of each task.
    asked = list(own_contrasts(protocol.contrasts)) or [part.main for part in study.by_task()]
    for name in asked:
        if name in study.effects:
            concerns += confounds.of_contrast(name, study.effects[name], protocol, run)
        elif not protocol.arms:
            text = f"{name} could not be computed. {study.selections[name]}"
            concerns.append(Concern("no_effect", text, "Add trials to each of its cells."))
    if not _is_timed(run):
        concerns += _too_few({name: contrasts[name] for name in asked if name in contrasts})
    return contrasts, concerns


def _yield_of(found: Selection) -> Data:
    counts = np.bincount(found.cell[found.cell >= 0], minlength=len(found.names)).tolist()
    # Unequal cells are as noisy as equal ones of their harmonic mean.
    variances, trials = typical_variances(len(counts)), harmonic_mean(counts)
    return {
        "cells": dict(zip(found.names, counts, strict=True)),
        "reliability": variances.reliability(trials),
        "participants": {str(ms): participants_needed(ms, variances, trials) for ms in EFFECTS_MS},
    }


def _too_few(contrasts: Data) -> Iterator[Concern]:
    for name, found in contrasts.items():
        fewest, reliability = min(found["cells"].values()), found["reliability"]
        if reliability < _LOW_RELIABILITY:
            one = typical_variances(len(found["cells"])).reliability(1)
            needed = math.ceil(_FAIR_RELIABILITY / (1 - _FAIR_RELIABILITY) * (1 - one) / one)
            use = "noisy even as" if fewest < _FEW_TRIALS else "fit for"
            yield Concern(
                "few_trials",
                f"{name} has a cell of {fewest} trials. On the assumed variances it is {use} a "
                "group's mean, and too unreliable to rank or correlate people.",
                f"For a reliability of {_FAIR_RELIABILITY:g}, show {needed} trials in each cell.",
            )
