"""`strooplab publish`."""

from pathlib import Path
from typing import Annotated

import typer

from ...stimuli.errors import StrooplabError
from . import options
from .options import option
from .printing import progress_bar, warn

_NEXT = {
    "jatos": "Import it into JATOS. Later, export the results and give them to",
    "file": "Send it to participants. Gather the files that they hand in, and give the folder to",
}


def publish(
    protocol: options.ProtocolName,
    format: Annotated[
        str, typer.Option(metavar="jatos|file", help="A study for JATOS, or one HTML file.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new .jzip or .html file.")],
    language: options.LanguageName = None,
    seed: options.Seed = None,
    plans: Annotated[
        int | None,
        typer.Option(min=1, max=5000, help="Trial orders to deal. Default: as many as fit 3 MB."),
    ] = None,
    overwrite: Annotated[bool, option("--overwrite", "Replace the file if it is there.")] = False,
    # These options of `run` are known only to be refused by name.
    photodiode: Annotated[bool, typer.Option("--photodiode", hidden=True)] = False,
    lsl: Annotated[bool, typer.Option("--lsl", hidden=True)] = False,
    serial: Annotated[str, typer.Option(hidden=True)] = "",
    parallel: Annotated[str, typer.Option(hidden=True)] = "",
) -> None:
    """Write a protocol as a study that runs in a browser."""
    from ..actions.publish import publish

    for flag, given, what in (
        ("--photodiode", photodiode, "time a square for a photodiode"),
        ("--lsl", lsl, "send markers over Lab Streaming Layer"),
        ("--serial", serial, "send markers to a serial port"),
        ("--parallel", parallel, "send markers to a parallel port"),
    ):
        if given:
            raise StrooplabError(
                f"{flag}: a published study cannot {what}. Leave it out, or use `strooplab run`."
            )
    with progress_bar() as bar:
        done = publish(
            protocol,
            format := format.lower(),
            out,
            language=language,
            seed=seed,
            plans=plans,
            overwrite=overwrite,
            progress=lambda dealt, most: bar("Dealing", dealt / most),
        )
    for note in done.notes:
        warn(note)
    print(f"Wrote {done.path}: {done.protocol}, {done.plans} plans, {done.bytes / 1e6:.1f} MB.")
    print(f"{_NEXT[format]} `strooplab analyze`.")
