"""Short sessions without a window."""

import csv
import json
from random import Random

from strooplab.experiment.design.protocol import load_protocol
from strooplab.experiment.procedure import run_protocol
from strooplab.experiment.records.enrolment import enrol, resume
from strooplab.experiment.records.study import Study
from strooplab.experiment.simulation.frontend import SimulatedFrontEnd
from strooplab.experiment.simulation.participant import SimulatedParticipant

QUICK = "[timing]\nblank_ms = 40\nfixation_ms = 40\nfeedback_ms = 40\n"


def step(kind="block", **keys):
    lines = (f"{key} = {json.dumps(value)}" for key, value in {"kind": kind, **keys}.items())
    return "[[step]]\n" + "\n".join(lines) + "\n"


SHORT = step(trials=16, neutral=False)


def write_protocol(folder, text, name="study"):
    path = folder / f"{name}.toml"
    path.write_text(text, encoding="utf-8")
    return path


def protocol_of(folder, text):
    return load_protocol(write_protocol(folder, text))


def person(seed=0):
    return SimulatedParticipant({}, Random(seed))


def sit(protocol, folder, participant="007", player=None, again=False, **options):
    """Run a session, or with `again` resume it, and return its session file's contents."""
    if again:
        log = resume(protocol, Study(folder), participant, **options)
    else:
        log = enrol(protocol, Study(folder), participant, **{"seed": 1, "durable": False} | options)
    with log:
        run_protocol(protocol, log, SimulatedFrontEnd(player or person()))
    return record_of(folder, participant, log.record["session"])


def record_of(folder, participant="007", session=1):
    return json.loads((folder / f"sub-{participant}_ses-{session}_session.json").read_bytes())


def trials_of(folder, participant="007", session=1):
    path = folder / f"sub-{participant}_ses-{session}_trials.csv"
    if not path.exists():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def cards_dealt(rows):
    """The sequence, apart from warm-ups."""
    columns = ("phase", "block", "position", "artwork", "word", "ink_colour", "background_colour")
    return [tuple(row[column] for column in columns) for row in rows if row["phase"] != "warmup"]
