"""`strooplab export`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from .options import Names, option


def export(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="The study's folder.")],
    format: Annotated[str, typer.Option(metavar="bids|psychds|xlsx", help="What to write.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the export.")],
    name: Annotated[str, typer.Option(help="Title of the data set.")] = "",
    author: Annotated[Names, option("--author", "An author. Repeatable.", "NAME")] = None,
    source: Annotated[
        Names, option("--source", "Export this source, such as demo. Repeatable.", "NAME")
    ] = None,
    protocol: Annotated[
        Names, option("--protocol", "Export only this protocol. Repeatable.", "NAME")
    ] = None,
    include_pilot: Annotated[bool, option("--include-pilot", "Export pilot runs too.")] = False,
    private: Annotated[
        bool, option("--private", "Keep dates, notes and free text, for the lab's own use.")
    ] = False,
    as_json: Annotated[bool, option("--json", "Print the summary as JSON.")] = False,
) -> None:
    """Write a study's logs as BIDS, Psych-DS or an Excel workbook."""
    from rich.console import Console

    from ...analysis.export import export_logs

    with Console(stderr=True, quiet=not sys.stderr.isatty()).status("Exporting"):
        done = export_logs(
            paths,
            format.lower().replace("-", ""),
            out,
            source=source or (),
            protocol=protocol or (),
            include_pilot=include_pilot,
            name=name,
            authors=author or (),
            private=private,
        )
    if as_json:
        print(json.dumps(asdict(done), indent=2, default=str))
        return
    rows = ", ".join(f"{table} {count:,}" for table, count in done.rows.items())
    print(f'Exported "{done.name}" to {done.path}')
    print(f"Participants: {done.participants}. Sessions: {done.sessions}. Rows: {rows}.")
    for note in done.notes:
        print(note)
    if private:
        print("It holds dates and the experimenter's notes. To share it, leave out --private.")
    else:
        print("Dates and notes are left out. Ids and answers are not: check them before you share.")
