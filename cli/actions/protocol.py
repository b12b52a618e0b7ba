"""Copying a protocol, and finding out how long it takes."""

import json
import re
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from ...experiment.design.protocol import Protocol, built_in_protocols, protocol_path
from ...experiment.procedure import run_protocol
from ...experiment.records.enrolment import enrol
from ...experiment.records.study import Study
from ...experiment.simulation.frontend import SimulatedFrontEnd
from ...experiment.simulation.participant import SimulatedParticipant
from ...stimuli.errors import StrooplabError
from ...stimuli.textfile import read_text

READING_S = 10  # how long the simulated participant stays on a page


def copy_protocol(protocol: str, file: Path) -> None:
    """Write a copy with its comments, and name it after the file."""
    name = f"name = {json.dumps(file.stem, ensure_ascii=False)}"
    text = re.sub(r"(?m)^name = .*$", lambda _: name, read_text(protocol_path(protocol)), count=1)
    copies = {}
    # A built-in protocol's table of items comes along, under the copy's name.
    table = protocol_path(protocol).with_suffix(".csv")
    if protocol in built_in_protocols() and table.exists():
        copies[own := file.with_suffix(".csv")] = read_text(table)
        text = text.replace(f'"{table.name}"', json.dumps(own.name, ensure_ascii=False))
    copies[file] = text
    for path in filter(Path.exists, copies):
        raise StrooplabError(f"{path}: exists already. Give the copy another name.")
    for path, content in copies.items():
        with path.open("x", encoding="utf-8") as copied:
            copied.write(content)


def simulated_minutes(protocol: Protocol) -> float:
    """Send one simulated participant through the protocol, and keep no data."""
    person = SimulatedFrontEnd(SimulatedParticipant({}, Random(0), 1000 * READING_S))
    with (
        TemporaryDirectory() as folder,
        enrol(
            protocol, Study(Path(folder)), "sim", seed=0, source="simulated", durable=False
        ) as log,
    ):
        run_protocol(protocol, log, person, closing=False)
    return person.now() / 60_000
