import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from support.needs import need

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def reference():
    """The folder of real data sets and logs, which belong to others and are not in the tree."""
    folder = ROOT.parent / "shared" / "reference"
    need(folder.is_dir(), "the reference data are not in ../shared/reference")
    return folder


@pytest.fixture
def strooplab(tmp_path):
    """Run the real command in an empty folder, with no terminal and, unless given, no screen."""

    def run(*arguments, ok=True, display=None, timeout=600, env=None):
        environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k} | (env or {})
        if display:
            environment["DISPLAY"] = display
        done = subprocess.run(
            [sys.executable, "-m", "strooplab.cli", *map(str, arguments)],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode == 0) == ok, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def screen():
    """A virtual screen of 1280 x 720 for the real PsychoPy window."""
    need(find_spec("psychopy") and shutil.which("Xvfb"), "window tests need PsychoPy and Xvfb")
    from strooplab.experiment.window.virtual import VirtualScreen

    with VirtualScreen() as virtual:
        yield virtual


@pytest.fixture
def analyzed(strooplab):
    """The effects that `strooplab analyze` finds, with no options."""

    def run(path):
        return json.loads(strooplab("analyze", path, "--json", "--no-report").stdout)["effects"]

    return run
