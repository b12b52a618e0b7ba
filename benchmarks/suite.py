"""Time, peak memory and leftover processes of a test run.

    python benchmarks/suite.py                               all of .ci/run
    python benchmarks/suite.py python -m pytest tests/cli    or any command

Memory is summed over all the run's processes, twice a second. On Linux it is their proportional
set size, which counts a shared page once.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.leftovers import adopt_orphans, end_leftovers  # noqa: E402


def memory_now() -> list[tuple[float, str]]:
    """Megabytes and a description, for each process of the run."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            size = process.memory_full_info().pss if psutil.LINUX else process.memory_info().rss
            if size:
                test = process.environ().get("PYTEST_CURRENT_TEST", "")
                found.append((size / 1e6, f"{process.name()} {test}".strip()))
    return found


def main(command: list[str]) -> int:
    adopt_orphans()
    start, peak, largest, most = time.monotonic(), 0.0, (0.0, ""), 0
    with subprocess.Popen(command, cwd=ROOT) as run:
        while run.poll() is None:
            now = memory_now()
            peak = max(peak, sum(size for size, _ in now))
            largest, most = max([largest, *now]), max(most, len(now))
            time.sleep(0.5)
    wall, times, left = time.monotonic() - start, os.times(), end_leftovers()
    print(f"\nExit status {run.returncode}, on {os.cpu_count()} cores")
    print(f"Time: {wall:.0f} s, and {times.children_user + times.children_system:.0f} s of CPU")
    print(f"Peak memory: {peak:.0f} MB. At most {most} processes ran at once.")
    print(f"Largest process: {largest[0]:.0f} MB, {largest[1]}")
    print(f"Processes left behind: {len(left)}", *left, sep="\n  ")
    return run.returncode or bool(left)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["bash", ".ci/run"]))
