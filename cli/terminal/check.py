"""`strooplab check`."""

import json
from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer

from ...stimuli.errors import StrooplabError
from .. import defaults
from . import options
from .options import option
from .printing import tell


@options.with_groups(ports=options.MARKERS)
def check(
    ports: options.Group,
    protocol: options.ProtocolName = defaults.CHECKED_PROTOCOL,
    out: Annotated[Path, typer.Option(help="The data folder to test.")] = defaults.DATA_FOLDER,
    keys: Annotated[bool, typer.Option(help="Ask for a press of each response key.")] = True,
    language: options.LanguageName = None,
    screen: options.Monitor = defaults.SCREEN,
    as_json: Annotated[bool, option("--json", "Print the record.")] = False,
) -> None:
    """Test this station's screen, keyboard, clock, disk and fonts, and save a record."""
    from ...experiment.running.station import CANNOT_MEASURE
    from ..actions.check import MarkerPorts, check_station

    record, saved = check_station(protocol, out, MarkerPorts(**ports), tell, keys, language, screen)
    lines = [
        fill("{status:8}{name:15}{detail}".format_map(finding), 100, subsequent_indent=" " * 23)
        for finding in record["findings"]
    ]
    lines += ["", fill(CANNOT_MEASURE, 100), *([f"Saved in {saved}."] if saved else [])]
    print(json.dumps(record, indent=2) if as_json else "\n".join(lines))
    if failed := [each["name"] for each in record["findings"] if each["status"] == "failed"]:
        raise StrooplabError(f"The station is not ready. Mend what failed: {', '.join(failed)}.")
