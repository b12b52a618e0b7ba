"""Working out the participants and trials that an effect needs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...analysis.defaults import ALPHA, POWER
from ...analysis.prepare.design import STROOPD
from ...analysis.read import ReadOptions
from ...analysis.sections import sample_size
from ...analysis.sections.section import Section
from ...stimuli.errors import StrooplabError, suggest
from .. import defaults


def plan_sample(
    effect_ms: float | None = None,
    contrast: str = defaults.POWER_CONTRAST,
    trials: int | None = None,
    participants: int | None = None,
    stated: Sequence[float | None] = (None, None, None),
    pilot: Sequence[Path] | None = None,
    reading: ReadOptions | None = None,
    power: float = POWER,
    alpha: float = ALPHA,
) -> Section:
    """`stated` is the SD between people, the SD of trials and the percentage lost, where known."""
    if not pilot and contrast not in STROOPD:
        raise StrooplabError(f'--contrast: no effect "{contrast}". {suggest(contrast, STROOPD)}')
    if (trials is not None and not 1 <= trials <= 10**6) or (
        participants is not None and not 2 <= participants <= 10**7
    ):
        raise StrooplabError(
            "--trials must be from 1 to a million, and --participants from 2 to ten million."
        )
    if pilot:
        # Pilot runs are the very data that are asked for here.
        reading = replace(reading or ReadOptions(), include_pilot=True)
        basis = sample_size.from_pilot(pilot, contrast, reading)
    else:
        basis = sample_size.assumed(contrast)
    basis = basis.stating(*stated)
    return sample_size.plan(basis, effect_ms, trials, participants, power, alpha)
