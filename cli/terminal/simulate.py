"""`strooplab simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from ...stimuli.errors import StrooplabError
from .. import defaults
from .options import ProtocolName, Seed, as_typed
from .printing import counting_bar


def simulate(
    protocol: ProtocolName,
    participants: Annotated[
        int, typer.Option(min=1, max=100_000, help="How many.")
    ] = defaults.SIMULATED_PARTICIPANTS,
    out: Annotated[Path, typer.Option(help="Folder for the logs.")] = defaults.SIMULATED_FOLDER,
    seed: Seed = None,
    effect: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=MS", help="Plant an effect, such as stroop=60. Repeatable."),
    ] = None,
) -> None:
    """Send synthetic participants through a protocol, with no window."""
    from ...experiment.design.protocol import load_protocol
    from ...experiment.simulation.effects import planted_effects
    from ...experiment.simulation.simulate import simulate

    loaded, effects = load_protocol(protocol), dict(map(_effect, effect or []))
    with counting_bar("Simulating", participants) as progress:
        ids = simulate(loaded, participants, out, seed, effects, progress)
    planted = ", ".join(f"{name} {ms:g}" for name, ms in planted_effects(loaded, effects).items())
    print(f"Simulated {len(ids)} × {loaded.name} into {out}: {ids[0]} to {ids[-1]}.")
    print(f"Planted, in ms: {planted}.")
    print(f"Next: strooplab analyze {as_typed(out)}")


def _effect(given: str) -> tuple[str, float]:
    name, _, value = given.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise StrooplabError(
            f'--effect "{given}": write a name and milliseconds, as in --effect stroop=60.'
        ) from None
