"""One simulated session that keeps no data, to see what a protocol does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from ..design.counterbalance import Group, group_in, groups_of, steps_for
from ..design.protocol import AnyStep, Protocol
from ..procedure import run_protocol
from ..records.enrolment import enrol
from ..records.log import SessionLog
from ..records.study import Study
from ..running.frontend import Player
from .frontend import SimulatedFrontEnd
from .participant import SimulatedParticipant

READING_S = 10  # how long the simulated participant stays on a page
_SEED = 0


@dataclass(frozen=True)
class DryRun:
    """`folder` holds the logs. `steps` are in the order in which they ran."""

    folder: Path
    group: Group
    steps: list[AnyStep]
    minutes: float


@contextmanager
def dry_run(
    protocol: Protocol, arm: str, watch: Callable[[Player, SessionLog], Player] | None = None
) -> Iterator[DryRun]:
    """`watch` may put another player in front of the simulated participant."""
    person: Player = SimulatedParticipant({}, Random(_SEED), 1000 * READING_S)
    with TemporaryDirectory() as name:
        study = Study(Path(name))
        with enrol(
            protocol, study, "sim", seed=_SEED, source="simulated", durable=False, arm=arm or None
        ) as log:
            frontend = SimulatedFrontEnd(watch(person, log) if watch else person)
            run_protocol(protocol, log, frontend, closing=watch is not None)
        group = group_in(groups_of(protocol), log.record) or groups_of(protocol)[0]
        steps = steps_for(protocol, group, _SEED)
        yield DryRun(study.folder, group, steps, frontend.now() / 60_000)
