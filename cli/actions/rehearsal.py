"""The main job where there is no screen: the real window on a virtual one, with injected keys."""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random

from ...experiment.design.protocol import Protocol, Timing, load_protocol
from ...experiment.design.steps import Instructions
from ...experiment.design.trial_steps import Block
from ...experiment.logformat.codebook import write_codebook
from ...experiment.logformat.trials import TRIALS
from ...experiment.procedure import run_protocol
from ...experiment.records.enrolment import enrol
from ...experiment.records.study import Study
from ...experiment.running.frontend import Stopped
from ...experiment.simulation.effects import planted_effects
from ...experiment.simulation.participant import SimulatedParticipant
from ...experiment.window.injected import InjectedFrontEnd
from ...experiment.window.opening import open_window, require_psychopy
from ...experiment.window.virtual import VirtualKeyboard, VirtualScreen
from ...stimuli.errors import StrooplabError

_NAME = "rehearsal"
_SEED = 1  # For the person and the cards, so that every machine should report the same effect.
# Large, so that one short block shows it.
_EFFECTS = planted_effects(load_protocol("demo"), {"stroop": 150})


def rehearse(out: Path, tell: Callable[[str], None], language: str | None = None) -> Path:
    """Write a simulated session into `out`, and return its trial log."""
    require_psychopy()
    task = _protocol(language).task("ink")
    own_ms = sum(_person().effect(task, name) for name in ("interference", "facilitation"))
    tell(
        "There is no screen, so a simulated participant will do a short session in the real\n"
        "PsychoPy window on a virtual screen, with injected key presses. It takes about a minute.\n"
        "The data are marked as simulated. This participant's planted Stroop effect is "
        f"{own_ms:.0f} ms.\n"
    )
    # Psychtoolbox holds on to its screen until the process ends, so it gets a process of its own.
    with VirtualScreen() as screen, ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_take_part, screen.display, out, language).result()


def _protocol(language: str | None) -> Protocol:
    steps = [Instructions(kind="instructions"), Block(kind="block", trials=48, neutral=False)]
    timing = Timing(blank_ms=100, fixation_ms=150)
    changes = {"name": _NAME, "pairing": "pairs", "timing": timing, "step": steps}
    return load_protocol("demo", language).model_copy(update=changes)


def _person() -> SimulatedParticipant:
    return SimulatedParticipant(_EFFECTS, Random(_SEED), reading_ms=500)


def _take_part(display: str, out: Path, language: str | None) -> Path:
    os.environ["DISPLAY"] = display
    protocol, study = _protocol(language), Study(out)
    session, planted = study.next_session(_NAME), {"effects_ms": _EFFECTS}
    try:
        with (
            enrol(
                protocol, study, _NAME, session, seed=_SEED, source="simulated", simulation=planted
            ) as log,
            open_window(protocol.load_language()) as window,
            InjectedFrontEnd(window, _person(), VirtualKeyboard(display)) as frontend,
        ):
            run_protocol(protocol, log, frontend)
    except Stopped as stopped:
        raise StrooplabError(f"Stopped ({stopped.reason}). Start it again.") from None
    write_codebook(out)
    return log.path(TRIALS)
