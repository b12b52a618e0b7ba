"""Seeing what a protocol does, with nothing written into its study."""

from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from ....experiment.design.protocol import Protocol
from ....experiment.design.study_contrasts import own_contrasts
from ....experiment.records.enrolment import enrol
from ....experiment.records.study import Study
from ....experiment.simulation.effects import MAX_MS, planted_effects
from ....experiment.simulation.simulate import simulate
from ....experiment.simulation.tour import Shot, tour
from ....experiment.window.opening import require_window
from ....stimuli.errors import StrooplabError
from ....stimuli.own_code import approved_tasks
from ..analyze import analyze_into
from ..run import Equipment, run_session
from .draft import Draft, Drafted


def screens_of(protocol: Protocol, step: int | None) -> list[Shot]:
    """Those of one step, by its place in the file, or else of the whole session."""
    arm = (protocol.step[step].arm if step is not None else "") or next(iter(protocol.arms), "")
    in_order = protocol.model_copy(update={"counterbalance_order": False})
    place = sum(s.repeat for s in protocol.step[:step] if s.arm in ("", arm))
    return tour(in_order, arm, None if step is None else place)


def try_out(draft: Draft, path: Path) -> str:
    """Run the draft as a pilot in the real window, and keep nothing. Say how it went."""
    require_window()
    # A window needs the main thread of a process.
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_pilot, draft, path, approved_tasks.get()).result()


def _pilot(draft: Draft, path: Path, approved: set[str] | None) -> str:
    approved_tasks.set(approved)
    protocol, warnings = Drafted(draft, path).sound(), list[str]()
    with (
        TemporaryDirectory() as folder,
        enrol(protocol, Study(Path(folder)), "try", pilot=True, durable=False) as log,
    ):
        run_session(protocol, log, Equipment(coarse_timing=True), lambda _: None, warnings.append)
    ending = "ran to its end" if log.record["completed"] else "was stopped"
    return "\n".join([f"The try {ending}. Nothing was recorded.", *warnings])


@dataclass(frozen=True)
class Simulation:
    """The report is deleted with this object."""

    protocol: Protocol
    participants: int
    given: Mapping[str, float]
    planted: Mapping[str, float]  # with the defaults for the rest
    report: Path
    _folder: TemporaryDirectory[str]


def simulate_report(
    protocol: Protocol,
    participants: int,
    effects: Mapping[str, float],
    progress: Callable[[str, float], None],
) -> Simulation:
    folder, done = TemporaryDirectory(), count(1)
    data, out = Path(folder.name, "simulated"), Path(folder.name, "results")

    def one_more() -> None:
        progress("Simulating participants", next(done) / participants / 2)

    simulate(protocol, participants, data, None, effects, one_more)
    _, report = analyze_into([data], out, progress=lambda s, share: progress(s, (1 + share) / 2))
    planted = planted_effects(protocol, effects)
    # The study's own contrasts come first, and have no effect of their own unless it is given.
    own = {name: planted.get(name, 0) for name in own_contrasts(protocol.contrasts)}
    return Simulation(protocol, participants, effects, own | planted, report, folder)


def typed_effect(text: str) -> float:
    with suppress(ValueError):
        if abs(ms := float(text.replace("−", "-") or 0)) <= MAX_MS:
            return ms
    raise StrooplabError(f"Type milliseconds, from -{MAX_MS} to {MAX_MS}.")
