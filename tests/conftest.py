import gc
import json
import os
import shutil
import sys
import warnings
from contextlib import closing
from functools import partial
from importlib.util import find_spec

import pytest
from hypothesis import settings

from support.commands import run_strooplab
from support.needs import need
from support.paths import ROOT

pytest_plugins = ["support.app", "support.leftovers", "support.reach", "support.scheduling"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# Where Python is told to keep no bytecode, each of the many processes would compile the source.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# The workers fill the cores already, and OpenBLAS's idle threads spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish():
    # The libraries stay loaded, so the garbage collector need not visit them again and again.
    gc.freeze()


@pytest.fixture(scope="session")
def reference():
    """The folder of real data sets and logs, which belong to others and are not in the tree."""
    folder = ROOT.parent / "shared" / "reference"
    need(folder.is_dir(), "the reference data are not in ../shared/reference")
    return folder


@pytest.fixture
def strooplab(tmp_path):
    """Run the real command in an empty folder, with no terminal and, unless given, no screen."""
    return partial(run_strooplab, cwd=tmp_path)


@pytest.fixture
def screen():
    """A virtual screen of 1280 x 720 for the real PsychoPy window."""
    need(find_spec("psychopy") and shutil.which("Xvfb"), "window tests need PsychoPy and Xvfb")
    from strooplab.experiment.window.virtual import VirtualScreen

    with VirtualScreen() as virtual:
        yield virtual


@pytest.fixture
def keyboard(screen):
    from strooplab.experiment.window.virtual import VirtualKeyboard

    with closing(VirtualKeyboard(screen.display)) as keys:
        yield keys


@pytest.fixture(autouse=True)
def _own_warnings_only(request):
    """A test that turns warnings into errors must not fail over a file that another left open."""
    if request.node.get_closest_marker("filterwarnings"):
        with warnings.catch_warnings(action="ignore"):
            gc.collect()


@pytest.fixture(scope="session")
def browser_path():
    """Chromium. Every test in a browser asks for this, which marks it as running in real time."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    need(path and find_spec("playwright"), "the browser tests need Playwright and Chromium")
    return path


@pytest.fixture
def analyzed(strooplab):
    """The effects that `strooplab analyze` finds, with no options."""

    def run(path):
        return json.loads(strooplab("analyze", path, "--json", "--no-report").stdout)["effects"]

    return run
