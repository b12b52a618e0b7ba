"""`strooplab protocol copy` and `strooplab protocol check`."""

from pathlib import Path
from typing import Annotated

import typer

from .. import defaults
from .options import ProtocolName, as_typed


def copy(
    protocol: ProtocolName,
    file: Annotated[Path, typer.Argument(help="The file to write.")] = defaults.PROTOCOL_COPY,
) -> None:
    """Write a commented copy of a protocol, to edit."""
    from ..actions.protocol import copy_protocol

    copy_protocol(protocol, file)
    print(f"Wrote {file}. Edit it, then: strooplab protocol check {as_typed(file)}")


def check(protocol: ProtocolName) -> None:
    """Validate a protocol, and list its steps and its length."""
    from ...experiment.design.protocol import load_protocol
    from ..actions.protocol import READING_S, simulated_minutes

    loaded = load_protocol(protocol)
    minutes = simulated_minutes(loaded)
    print(f"{protocol} is valid. Its name is {loaded.name}, and its hash {loaded.fingerprint()}.")
    for number, step in enumerate(loaded.step, 1):
        detail = [getattr(step, key, "") for key in ("kind", "task", "congruency", "name")]
        detail += [f"{step.cards()} cards"] * bool(step.cards())
        detail += [f"{step.repeat} times"] * (step.repeat > 1)
        print(f"{number:3}  {', '.join(filter(None, detail))}")
    kinds = [step.kind for step in loaded.step if step.kind in ("tutorial", "puzzles", "episodes")]
    if kinds and kinds[0] != "tutorial":
        print('Nothing teaches Skip-Bo before its first puzzle. For that, add kind = "tutorial".')
    cards = sum(step.cards() * step.repeat for step in loaded.step)
    print(f"{cards} cards, without warm-ups and repeated practice.")
    print(f"A simulated participant takes {minutes:.1f} minutes, with {READING_S} s a page.")
