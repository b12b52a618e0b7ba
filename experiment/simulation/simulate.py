"""A whole simulated study."""

import secrets
from collections.abc import Callable, Mapping
from itertools import count, islice
from pathlib import Path

from ...stimuli.errors import StrooplabError
from ..design.counterbalance import seeded
from ..design.protocol import Protocol
from ..logformat.codebook import write_codebook
from ..procedure import run_protocol
from ..records.enrolment import enrol
from ..records.study import Study
from .effects import effects_in_arm, extra_costs, planted_effects
from .frontend import SimulatedFrontEnd
from .participant import SimulatedParticipant


def simulate(
    protocol: Protocol,
    participants: int,
    out: Path | str,
    seed: int | None = None,
    effects: Mapping[str, float] | None = None,
    progress: Callable[[], None] | None = None,
) -> list[str]:
    """Write the logs of synthetic participants into `out`, and return their ids.

    `effects` plants effects in ms, by their names in the results. `progress` is called after
    each participant. Ids go on from those in the folder, and nothing there is overwritten.

    >>> from strooplab.experiment import load_protocol
    >>> simulate(load_protocol("demo"), 2, "trial", seed=1, effects={"stroop": 60})
    ['sim001', 'sim002']
    """
    planted = planted_effects(protocol, effects or {})
    seed = secrets.randbelow(2**31) if seed is None else seed
    study = Study(Path(out))
    _refuse_other_effects(study, protocol, planted)
    in_arm = {arm: effects_in_arm(protocol, effects or {}, arm) for arm in protocol.arms or [""]}
    by_arm = {arm: (means, extra_costs(protocol, means, arm)) for arm, means in in_arm.items()}
    taken = {participant.casefold() for participant in study.participants()}
    free = (name for number in count(1) if (name := f"sim{number:03}") not in taken)
    ids = list(islice(free, participants))
    for participant in ids:
        with enrol(
            protocol,
            study,
            participant,
            seed=seeded(seed, participant).randrange(2**31),
            source="simulated",
            durable=False,
            simulation={"seed": seed, "effects_ms": planted},
        ) as log:
            means, extra = by_arm[log.record["arm"] or ""]
            person = SimulatedParticipant(means, seeded(seed, participant, "person"), extra=extra)
            run_protocol(protocol, log, SimulatedFrontEnd(person))
            write_codebook(study.folder, log.trials)
        if progress:
            progress()
    return ids


def _refuse_other_effects(study: Study, protocol: Protocol, planted: Mapping[str, float]) -> None:
    """The analysis would pool the two populations, and recover neither."""
    for record in study.records:
        earlier = record.get("simulation", {}).get("effects_ms", planted)
        # An earlier version may have known fewer effects, and so planted none of the others.
        differs = any(earlier.get(name, 0) != planted.get(name, 0) for name in {*earlier, *planted})
        if record["protocol"].get("name") == protocol.name and differs:
            raise StrooplabError(
                f"{study.folder}: already holds {protocol.name} sessions simulated with other "
                "effects, and an analysis would pool them. Choose a new folder with --out."
            )
