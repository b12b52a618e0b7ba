"""The effects planted in simulated data. The defaults are made up, and are no finding."""

from collections import defaultdict
from collections.abc import Mapping
from math import isfinite
from statistics import fmean
from typing import Any

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.tasks.contrast import Contrast
from ..design.protocol import Protocol
from ..design.study_contrasts import own_contrasts, sample_trials

MAX_MS = 1000


def planted_effects(protocol: Protocol, given: Mapping[str, float]) -> dict[str, float]:
    """The mean of each of the tasks' effects, and of those others that were given.

    A name such as `primed.stroop` is for one arm alone.
    """
    names = list(protocol.all_contrasts())
    names += [f"{arm}.{name}" for arm in protocol.arms for name in names]
    for name, value in given.items():
        if name not in names:
            raise StrooplabError(f'--effect: there is no effect "{name}". {suggest(name, names)}')
        if not isfinite(value) or abs(value) > MAX_MS:
            raise StrooplabError(f"--effect {name}: use from -{MAX_MS} to {MAX_MS} milliseconds.")
    planted = {n: ms for task in protocol.all_tasks() for n, ms in task.planted(given).items()}
    return planted | {name: ms for name, ms in given.items() if name not in planted}


def effects_in_arm(protocol: Protocol, given: Mapping[str, float], arm: str) -> dict[str, float]:
    own = {
        name.removeprefix(f"{arm}."): ms for name, ms in given.items() if name.startswith(f"{arm}.")
    }
    return planted_effects(protocol, {**given, **own})


def extra_costs(
    protocol: Protocol, effects: Mapping[str, float], arm: str
) -> list[tuple[Contrast, float]]:
    """What to add for each of the protocol's own contrasts, so that it comes out as planted.

    They may share trials with each other and with the tasks' effects, so all are solved at once.
    """
    contrasts = [c for name, c in own_contrasts(protocol.contrasts).items() if name in effects]
    if not contrasts:
        return []
    import numpy as np

    trials = sample_trials(protocol, arm)
    rows = [row for _, row in trials]
    costs = [sum(part * effects[n] for n, part in task.costs(row).items()) for task, row in trials]
    shares = [[share(contrast, row) for row in rows] for contrast in contrasts]
    matrix = [[_effect(contrast, rows, added) for added in shares] for contrast in contrasts]
    lacking = [effects[contrast.name] - _effect(contrast, rows, costs) for contrast in contrasts]
    return list(
        zip(contrasts, np.linalg.lstsq(matrix, lacking, rcond=None)[0].tolist(), strict=True)
    )


def share(contrast: Contrast, row: Mapping[str, Any]) -> float:
    """How much of a contrast's cost a trial bears."""
    return cell.sign / len(contrast.cells) if (cell := contrast.cell(row)) else 0


def _effect(contrast: Contrast, rows: list[Any], times: list[float]) -> float:
    cells: dict[tuple[str, int], list[float]] = defaultdict(list)
    for row, time in zip(rows, times, strict=True):
        if cell := contrast.cell(row):
            cells[cell.name, cell.sign].append(time)
    return sum(sign * fmean(found) for (_, sign), found in cells.items())
