"""A pytest plugin: a run that leaves a process behind ends it, names it and fails."""

import ctypes
import sys
import time
from contextlib import suppress

import psutil
import pytest

from .commands import stop_warm_pythons

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans():
    """On Linux, a process whose parent ends becomes our child, and so can still be found."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def running_descendants():
    found = {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            command = " ".join(process.cmdline())
            # multiprocessing keeps this helper until its parent ends.
            if process.status() != psutil.STATUS_ZOMBIE and "resource_tracker" not in command:
                test = process.environ().get("PYTEST_CURRENT_TEST", "an unknown test")
                found[process] = f"{command[:120]}, started by {test}"
    return found


def end_leftovers(grace_s=3):
    """Kill the descendants that do not end by themselves in time, and describe each."""
    limit = time.monotonic() + grace_s
    while (left := running_descendants()) and time.monotonic() < limit:
        time.sleep(0.1)
    for process in left:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    return list(left.values())


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        adopt_orphans()


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session):
    stop_warm_pythons()
    if not hasattr(session.config, "workerinput") and (left := end_leftovers()):
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
        print("", *(f"FAILED: a process was left running: {each}" for each in left), sep="\n")
