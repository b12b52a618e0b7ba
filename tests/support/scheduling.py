"""A pytest plugin: which tests are slow, and how the tests share the cores.

Tests at a window or in a browser mostly wait, but must get a core the moment they need one. They
run in a few lanes of their own, and the other workers fill the gaps at a lower priority.
"""

import os
from itertools import cycle

import pytest

from .commands import stop_warm_pythons

REAL_TIME_FIXTURES = {"screen", "browser_path"}
SLOW_FIXTURES = {"reference", "bids_issues"}
LANES = 2
NICENESS = 10
MOST_CORES = 6  # Each worker costs memory, and more of them would only wait for the lanes.


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests marked slow")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    return min(os.cpu_count(), MOST_CORES) + (0 if config.option.quick else LANES)


def in_real_time(item):
    return item.get_closest_marker("realtime") is not None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if REAL_TIME_FIXTURES.intersection(item.fixturenames):
            item.add_marker("realtime")
        if in_real_time(item) or SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")
    if config.option.quick:
        slow = [item for item in items if item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    if hasattr(config, "workerinput"):
        group_for_workers(items)


def group_for_workers(items):
    """The lanes are handed out first. The rest go file by file, to build each fixture once."""
    items.sort(key=in_real_time, reverse=True)
    lanes = cycle(range(LANES))
    for item in items:
        group = f"lane{next(lanes)}" if in_real_time(item) else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


def pytest_runtest_setup(item):
    """A priority cannot be raised again, but no real-time test comes after another kind."""
    beside_lanes = hasattr(item.config, "workerinput") and in_real_time(item.session.items[0])
    if beside_lanes and not in_real_time(item) and os.name == "posix" and os.nice(0) < NICENESS:
        stop_warm_pythons()
        os.nice(NICENESS)
