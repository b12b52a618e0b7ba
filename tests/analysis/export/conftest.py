"""One awkward study, made once, and its three exports."""

import csv
import json
import os
import subprocess
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from strooplab.experiment.design.protocol import load_protocol
from strooplab.experiment.procedure import run_protocol
from strooplab.experiment.records.enrolment import enrol
from strooplab.experiment.records.study import Study
from strooplab.experiment.running.frontend import Press, Stopped
from strooplab.experiment.running.screens import Page, TrialScreen
from strooplab.experiment.simulation.frontend import SimulatedFrontEnd
from strooplab.experiment.simulation.participant import SimulatedParticipant
from support.commands import run_strooplab
from support.needs import need

PROTOCOL = """
name = "Größe & Farbe 2"
step = [
    { kind = "question", name = "age", text = "Age?" },
    { kind = "question", name = "handedness", text = "Hand?", choices = ["links", "rechts"] },
    { kind = "question", name = "group", text = "Which?", choices = ["=1+1", "#N/A", "1-2"] },
    { kind = "question", name = "mood", text = "Mood?", choices = ["so,\\t\\"so\\"", "gut"] },
    { kind = "block", trials = 36 },
    { kind = "consent", text = "May we keep your data?" },
]
[timing]
deadline_ms = 2500
"""


class Volunteer(SimulatedParticipant):
    """Misses the third card. `choice` is the key for every question."""

    def __init__(self, seed, age=30, choice="1", agrees=True, leaves_at=None):
        super().__init__({}, Random(seed))
        self.cards, self.leaves_at = 0, leaves_at
        self.typed = {"Age?": [*str(age), "return"] if age else ["tab"]}
        self.typed |= {text: [choice] for text in ("Hand?", "Which?", "Mood?")}
        self.typed["Do you agree to take part?"] = ["1" if agrees else "2"]

    def react(self, screen):
        if isinstance(screen, Page) and screen.text in self.typed:
            return [Press(self.typed[screen.text].pop(0), 300)]
        self.cards += isinstance(screen, TrialScreen)
        if self.cards == self.leaves_at:
            raise Stopped("stopped by the experimenter")
        return [] if self.cards == 3 else super().react(screen)


def edit_record(path, **changes):
    record = json.loads(path.read_text(encoding="utf-8")) | changes
    path.write_text(json.dumps(record), encoding="utf-8")


def command(*arguments, cwd):
    return run_strooplab(*arguments, cwd=cwd).stdout


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    root = tmp_path_factory.mktemp("secret-folder")
    (root / "study.toml").write_text(PROTOCOL, encoding="utf-8")
    (root / "ours.toml").write_text('based_on = "en"', encoding="utf-8")
    protocol = load_protocol(root / "study.toml", str(root / "ours.toml"))
    logs = root / "logs"
    visits = [
        ("007", 1, {"age": None}),
        ("007", 2, {"age": 41, "choice": "2"}),
        ("7", 1, {"age": 93}),
        ("P-12", 1, {"choice": "2"}),
        ("P12", 1, {}),
        ("NA", 1, {}),
        ("1e3", 1, {}),
        ("被试", 1, {}),
        ("early", 1, {"leaves_at": 30}),
        ("refuser", 1, {"agrees": False}),
        ("pilot", 1, {}),
    ]
    for seed, (who, session, traits) in enumerate(visits):
        try:
            with enrol(
                protocol, Study(logs), who, session, seed=seed, pilot=who == "pilot", durable=False
            ) as log:
                run_protocol(protocol, log, SimulatedFrontEnd(Volunteer(seed, **traits)))
        except Stopped:
            assert who in ("early", "refuser")
    for session, day in ((1, "04"), (2, "18")):
        edit_record(
            logs / f"sub-007_ses-{session}_session.json",
            started=f"2031-03-{day}T10:00:00+01:00",
            ended=f"2031-03-{day}T10:12:30+01:00",
            notes=[{"time": f"2031-03-{day}T10:13:00+01:00", "text": "Ms Example had a\nmigraine"}],
            gaps=[{"reason": "pause", "time": f"2031-03-{day}T10:05:00+01:00", "step": 5}],
            future_key="migraine",
        )
    edit_record(logs / "sub-NA_ses-1_session.json", notes="typed in by hand", key_map=None)
    formats = ("bids", "psychds", "xlsx")
    printed = {
        f: command("export", logs, "--format", f, "--out", root / f, cwd=root.parent)
        for f in formats
    }
    ids = ["007", "1e3", "7", "NA", "P-12", "P12", "early", "被试"]
    return SimpleNamespace(logs=logs, ids=ids, printed=printed, **{f: root / f for f in formats})


@pytest.fixture(scope="session")
def planning(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planning")
    command(
        "simulate", "planning", "--participants", 4, "--seed", 1, "--out", folder, cwd=folder.parent
    )
    return folder


@pytest.fixture(scope="session")
def rows():
    def read(path):
        with path.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))

    return read


@pytest.fixture(scope="session")
def bids_issues():
    """The codes that the real validator reports, by severity. It is denied the network."""
    try:
        import bids_validator_deno
        from deno import find_deno_bin
    except ImportError:
        need(False, "bids-validator-deno is not installed")
    script = Path(bids_validator_deno.__file__).with_name("bids-validator.js")
    allowed = ["--allow-read", "--allow-env", "--allow-write", "--allow-sys", "--allow-run=git"]

    def validate(folder):
        options = ["--format", "json", "--max-rows", "-1"]
        done = subprocess.run(
            [find_deno_bin(), "run", *allowed, "--deny-net", script, folder, *options],
            env=os.environ | {"DENO_NO_UPDATE_CHECK": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.stdout, done.stderr
        issues = json.loads(done.stdout)["issues"]["issues"]
        return {
            level: {issue["code"] for issue in issues if issue["severity"] == level}
            for level in ("error", "warning")
        }

    return validate
