"""`strooplab run`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from ...stimuli.errors import StrooplabError
from .. import defaults
from . import options
from .options import as_typed, option
from .printing import tell, warn


@options.with_groups(ports=options.MARKERS)
def run(
    protocol: options.ProtocolName,
    ports: options.Group,
    participant: Annotated[
        str | None, typer.Option(metavar="ID", help="Asked for if left out.")
    ] = None,
    session: Annotated[int | None, typer.Option(min=1, max=9999, help="Default: 1.")] = None,
    out: options.DataFolder = defaults.DATA_FOLDER,
    seed: options.Seed = None,
    resume: Annotated[bool, option("--resume", "Go on with an unfinished session.")] = False,
    pilot: Annotated[
        bool, option("--pilot", "Mark the data, so that analysis leaves them out.")
    ] = False,
    arm: Annotated[
        str | None, typer.Option(metavar="NAME", help="Put them in this arm. Default: by chance.")
    ] = None,
    station: Annotated[
        str | None,
        typer.Option(metavar="K/N", help="Station K of N that share no folder. Remembered."),
    ] = None,
    language: options.LanguageName = None,
    windowed: options.Windowed = False,
    screen: options.Monitor = defaults.SCREEN,
    photodiode: Annotated[
        bool, option("--photodiode", "Light the top left corner while a card is up.")
    ] = False,
    coarse_timing: Annotated[
        bool, option("--coarse-timing", "Go on if the millisecond keyboard fails.")
    ] = False,
) -> None:
    """Run a participant through a protocol in the PsychoPy window."""
    from ...experiment.design.protocol import load_protocol
    from ...experiment.records.stations import take_share
    from ...experiment.records.study import Study
    from ..actions.check import MarkerPorts
    from ..actions.run import STOPPED_EARLY, Equipment, Visit, open_session, run_session
    from . import experimenter

    asked = participant is None
    if station is not None:
        take_share(out, station)
    with ExitStack() as offers:
        if participant is None:
            loaded = load_protocol(protocol, language)
            visit = experimenter.ask_who(Study(out), loaded, session, resume, pilot, offers)
        else:
            visit = Visit(participant, session, resume)
        loaded, log, warnings = open_session(
            protocol, out, visit._replace(arm=arm), seed, pilot, language
        )
    with log:
        for warning in warnings:
            warn(warning)
        if asked and warnings:
            typer.confirm("Start all the same?", abort=True)
        equipment = Equipment(windowed, screen, photodiode, coarse_timing, MarkerPorts(**ports))
        run_session(loaded, log, equipment, tell, warn)
    experimenter.print_outcome(out, log.record)
    _offer_note(out, log.record["participant"], log.record["session"], asked)
    if not log.record["completed"]:
        again = [word for word in sys.argv[1:] if word != "--resume"]
        again += ["--participant", visit.participant] * asked
        again += ["--session", str(log.record["session"])] * (asked and log.record["session"] > 1)
        raise StrooplabError(
            f"{STOPPED_EARLY} To go on:\n  strooplab {as_typed(*again, '--resume')}"
        )


def _offer_note(out: Path, participant: str, session: int, asked: bool) -> None:
    from ...experiment.records.housekeeping import add_note
    from .experimenter import drop_typed_keys

    if not asked:
        words = [
            "note",
            participant,
            "Your note",
            *(["--folder", out] * (out != defaults.DATA_FOLDER)),
        ]
        print(f"To add a note: strooplab {as_typed(*words)}")
        return
    drop_typed_keys()
    if text := typer.prompt("A note on this session (Enter for none)", "", show_default=False):
        add_note(out, participant, session, text)
