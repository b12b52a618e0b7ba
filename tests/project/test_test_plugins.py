"""The suite's own checks can fail: each is tried on a small suite made for it."""

import os
import re
import subprocess
import sys

import psutil
import pytest

from support.paths import ROOT, TESTS

pytestmark = pytest.mark.slow


@pytest.fixture
def run_suite(tmp_path):
    def run(source, *options):
        (tmp_path / "test_small.py").write_text(source, encoding="utf-8")
        plugins = [f"-psupport.{name}" for name in ("leftovers", "reach", "scheduling")]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        return subprocess.run(
            [
                sys.executable,
                "-m",
                "pytest",
                "-c",
                ROOT / "setup.cfg",
                "--rootdir=.",
                *plugins,
                *options,
                ".",
            ],
            cwd=tmp_path,
            env=inherited | {"PYTHONPATH": str(TESTS)},
            capture_output=True,
            text=True,
        )

    return run


ORPHAN = """
import subprocess
def test_careless():
    subprocess.run("sleep 60 >/dev/null 2>&1 & echo $! > pid", shell=True, start_new_session=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="orphans are found only on Linux")
def test_a_process_left_behind_fails_the_run_and_is_ended(run_suite, tmp_path):
    done = run_suite(ORPHAN, "-n1")
    assert done.returncode == 1 and "1 passed" in done.stdout
    assert re.search("left running: sleep 60, started by .*test_careless", done.stdout)
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


REACH = """
import pytest
from support.commands import run_strooplab
def test_importing():
    import strooplab.stimuli.skipbo
def test_a_command(tmp_path):
    run_strooplab("--version", cwd=tmp_path)
def test_a_call():
    from strooplab.stimuli.language import load_language
    load_language()
@pytest.mark.slow
def test_slow(tmp_path):
    run_strooplab("puzzles", "make", "--count", 1, "--moves", 3, "--json", cwd=tmp_path)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only forked commands are traced")
def test_only_a_call_in_a_quick_test_reaches_a_package(run_suite):
    done = run_suite(REACH, "--reach")
    assert done.returncode == 1 and "4 passed" in done.stdout
    missed = re.findall(r"no quick test calls a function of strooplab\.(\S+)", done.stdout)
    assert "stimuli.skipbo" in missed
    assert not {"cli", "stimuli"} & set(missed)


PRIORITIES = """
import os, pytest
AT_FIRST = os.nice(0)
@pytest.fixture
def screen(): pass
def test_sums():
    assert "PYTEST_XDIST_WORKER" not in os.environ or os.nice(0) >= 10
@pytest.mark.parametrize("case", range(7))
def test_window(screen, case):
    assert os.nice(0) == AT_FIRST
"""


@pytest.mark.skipif(os.name != "posix", reason="priorities are set only on POSIX systems")
def test_real_time_tests_keep_their_priority_and_are_not_quick(run_suite):
    assert "8 passed" in run_suite(PRIORITIES, "-n2").stdout
    assert "1 passed, 7 deselected" in run_suite(PRIORITIES, "--quick").stdout
