"""Working out the participants and trials that an effect needs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...analysis.defaults import ALPHA, POWER
from ...analysis.prepare.design import STROOPD
from ...analysis.read import ReadOptions
from ...analysis.sections import sample_size
from ...analysis.sections.section import Section
from ...analysis.statistics.power import Goal
from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.tasks.contrast import Contrast


def plan_sample(
    effect_ms: float | None = None,
    contrast: str | None = None,
    trials: int | None = None,
    participants: int | None = None,
    stated: Sequence[float | None] = (None, None, None),
    pilot: Sequence[Path] | None = None,
    reading: ReadOptions | None = None,
    power: float = POWER,
    alpha: float = ALPHA,
    groups: bool = False,
    correlation: float | None = None,
    reliability: float | None = None,
) -> Section:
    """`stated` is the SD between people, the SD of trials and the percentage lost, where known."""
    if correlation is not None and (groups or effect_ms is not None):
        raise StrooplabError("--correlation is a goal of its own. Drop --effect-ms and --groups.")
    if correlation is None and reliability is not None:
        raise StrooplabError("--reliability is that of the other measure in a --correlation.")
    if correlation is None:
        size = 1 if effect_ms is None else effect_ms
        goal = Goal(size, "groups" if groups else "paired", power, alpha)
    else:
        other = 1 if reliability is None else reliability
        goal = Goal(correlation, "correlation", power, alpha, other)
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
        basis = sample_size.assumed(_find(contrast, reading.protocol if reading else ()))
    answer = effect_ms is not None or correlation is not None
    return sample_size.plan(basis.stating(*stated), goal, answer, trials, participants)


def _find(name: str | None, protocols: Sequence[str]) -> Contrast:
    """COLUMN=A,B, or an effect of the given protocols or else of the built-in tasks."""
    if name and "=" in name:
        return Contrast.parse(name)
    known = dict(STROOPD)
    # Tasks and protocols load their artwork, so they are imported only if they are needed.
    if protocols:
        from ...experiment.design.protocol import load_protocol

        known = {k: c for own in protocols for k, c in load_protocol(own).all_contrasts().items()}
    elif name and name not in known:
        from ...stimuli.tasks.folders import built_in_tasks

        known |= {k: c for task in built_in_tasks().values() for k, c in task.contrasts.items()}
    if (name := name or next(iter(known), "")) not in known:
        raise StrooplabError(
            f'--contrast: no effect "{name}". {suggest(name, known)} For an effect of your own, '
            "add --protocol FILE or write it as COLUMN=A,B."
        )
    return known[name]
