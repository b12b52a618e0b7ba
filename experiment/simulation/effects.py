"""The effects planted in simulated data. The defaults are made up, and are no finding."""

from collections.abc import Mapping
from math import isfinite

from ...stimuli.errors import StrooplabError, suggest
from ..design.protocol import Protocol

MAX_MS = 1000


def planted_effects(protocol: Protocol, given: Mapping[str, float]) -> dict[str, float]:
    """The mean of every effect that the protocol's tasks have."""
    tasks = protocol.all_tasks()
    names = [name for task in tasks for name in task.contrasts]
    for name, value in given.items():
        if name not in names:
            raise StrooplabError(f'--effect: there is no effect "{name}". {suggest(name, names)}')
        if not isfinite(value) or abs(value) > MAX_MS:
            raise StrooplabError(f"--effect {name}: use from -{MAX_MS} to {MAX_MS} milliseconds.")
    return {name: mean for task in tasks for name, mean in task.planted(given).items()}
