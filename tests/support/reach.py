"""A pytest plugin: with --reach, the run fails unless the quick tests call into every package."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from .paths import module_name, source_files
from .tracing import NOTES, noting_calls


def pytest_addoption(parser):
    parser.addoption("--reach", action="store_true", help=__doc__.partition(", ")[2])


def pytest_configure(config):
    if config.option.reach and not hasattr(config, "workerinput"):
        os.environ["STROOPLAB_TEST_REACH"] = folder = tempfile.mkdtemp(prefix="strooplab-reach-")
        config.add_cleanup(lambda: shutil.rmtree(folder))


_traced = set()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    # Tracing is slow, so only the first case of each test is traced.
    test = item.path, item.originalname
    if not item.config.option.reach or item.get_closest_marker("slow") or test in _traced:
        return (yield)
    _traced.add(test)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(NOTES, os.environ["STROOPLAB_TEST_REACH"])
        with noting_calls():
            return (yield)


def packages_with_functions():
    files = (path for path in source_files() if b"def " in path.read_bytes())
    return {module_name(path.with_name("__init__.py")) for path in files}


def pytest_sessionfinish(session):
    if session.config.option.reach and not hasattr(session.config, "workerinput"):
        notes = Path(os.environ["STROOPLAB_TEST_REACH"]).iterdir()
        reached = {name for path in notes for name in path.read_text(encoding="utf-8").split()}
        packages = packages_with_functions()
        print(f"\nThe quick tests call into {len(packages & reached)} of {len(packages)} packages.")
        for package in sorted(packages - reached):
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
            print(f"FAILED: no quick test calls a function of {package}")
