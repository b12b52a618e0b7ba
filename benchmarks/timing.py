"""Logged reaction times against an outside observer, beside a plain PsychoPy loop.

    python benchmarks/timing.py [--trials 2000] [--busy] [--markers] [--protocol FILE]

This process watches the photodiode square in Xvfb's frame buffer, waits 20 to 50 ms, and presses a
key by XTEST. The error is the logged time less the interval that it measured itself. Linux only.
With --busy, the process that keeps a core busy watches too, and the first sighting is the onset.
"""

import argparse
import multiprocessing
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, MutableSequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import psutil

from strooplab.experiment.window.virtual import VirtualScreen

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))
from support.rig import Rig, loopback_only, read_table, run_command  # noqa: E402

BLANK_MS, FIXATION_MS = 20, 20
PAGE_S = 3  # With no card for this long, a page is taken to be waiting for Space.
WATCHED_MS = 0.1  # An observer that was kept off the CPU for longer does not know the onset.
PROTOCOL = f"""
name = "timing"
[timing]
blank_ms = {BLANK_MS}
fixation_ms = {FIXATION_MS}
[[step]]
kind = "block"
neutral = false
trials = {{trials}}
"""
RECORDER = """
import pylsl
inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", "strooplab", timeout=60)[0])
while inlet.pull_sample(timeout=60)[0] not in ([101], None):
    pass
"""


class Observed(NamedTuple):
    intervals_ms: list[float]
    blind_ms: list[float]  # how long before each onset the square was last seen dark
    memory_mb: list[float]  # the program's, after each press
    other_load: float  # cores used by programs that are no part of the benchmark


def others_cpu_s() -> float:
    machine, own = psutil.cpu_times(), psutil.Process()
    ours = sum(sum(each.cpu_times()[:4]) for each in (own, *own.children(recursive=True)))
    return machine.user + machine.nice + machine.system + machine.steal - ours


def next_onset(rig: Rig) -> tuple[float, float] | None:
    """When the square was first seen lit, and last seen dark. None once the program has ended."""
    for _ in range(40):
        dark = start = time.perf_counter()
        while (looked := time.perf_counter()) < start + PAGE_S:
            if rig.lit():
                return time.perf_counter(), dark
            dark = looked
        if rig.process.poll() is not None:
            return None
        rig.keys.tap("space", hold_s=0)
    sys.exit(f"No card came, and Space does not lead to one.\n{rig.output()}")


def watch(rig: Rig, sighting: MutableSequence[float]) -> None:
    """Spin for ever, and keep the newest onset in `sighting`, as `next_onset` gives one."""
    dark = None
    while True:
        looked = time.perf_counter()
        if not rig.lit():
            dark = looked
        elif dark:
            sighting[:], dark = (time.perf_counter(), dark), None


@contextmanager
def busy_core(rig: Rig, busy: bool) -> Iterator[MutableSequence[float]]:
    """Keep a core busy with watching the square, and yield the newest sighting.

    The observer then shares the other core with the X server, and so is mostly off the CPU just
    when the square is drawn. One of the two is nearly always on it.
    """
    sighting = multiprocessing.RawArray("d", 2)
    with ExitStack() as stack:
        if busy:
            watcher = multiprocessing.get_context("fork").Process(None, watch, args=(rig, sighting))
            watcher.start()
            stack.callback(watcher.kill)
        yield sighting


def answer_all(rig: Rig, count: int, keys: list[str], hold_s: float, busy: bool) -> Observed:
    """Answer `count` cards, or as many as come."""
    rng, intervals, blind, memory = Random(1), [], [], []
    program, cpu_s, start = psutil.Process(rig.process.pid), others_cpu_s(), time.perf_counter()
    with busy_core(rig, busy) as sighting:
        while len(intervals) < count and (seen := next_onset(rig)):
            (onset, dark), key = seen, keys[len(intervals) % len(keys)]
            interval = rig.answer(onset, rng.uniform(0.02, 0.05), key, hold_s)
            if sighting[0] > dark:  # It is of this card.
                interval += max(0, onset - sighting[0]) * 1000
                onset, dark = min(onset, sighting[0]), max(dark, sighting[1])
            intervals.append(interval)
            blind.append((onset - dark) * 1000)
            memory.append(program.memory_info().rss / 1e6)
            rig.wait(lit=False)
        other_load = (others_cpu_s() - cpu_s) / (time.perf_counter() - start)
    if len(intervals) < 3:
        sys.exit(f"Too few cards were shown.\n{rig.output()}")
    return Observed(intervals, blind, memory, other_load)


def strooplab(screen: VirtualScreen, folder: Path, given: argparse.Namespace) -> tuple[float, int]:
    """The RMS error, and how many cards were answered."""
    protocol = given.protocol.resolve() if given.protocol else folder / "timing.toml"
    if not given.protocol:
        protocol.write_text(PROTOCOL.format(trials=given.trials), encoding="utf-8")
    command = run_command(str(protocol), "--participant", "rig")
    with ExitStack() as stack:
        if given.markers:
            reading, port = os.openpty()
            cat = subprocess.Popen(["cat"], stdin=reading, stdout=subprocess.DEVNULL)
            stack.callback(cat.kill)
            (folder / "recorder.py").write_text(RECORDER, encoding="utf-8")
            run = shlex.join([*command, "--lsl", "--serial", os.ttyname(port)])
            # Off the network, where a lab's real recorder could find the stream.
            command = loopback_only(f'"$0" recorder.py & exec {run}')
        with Rig(screen, command, folder, poll_s=0) as rig:
            observed = answer_all(rig, given.trials + 1, given.keys, 0.001, given.busy)
            rig.process.terminate()
            rig.finish()
    rows = read_table(folder / "data" / "sub-rig_ses-1_trials.csv")
    doubled = sum(int(row[f"{kind}_presses"]) for row in rows for kind in ("early", "extra"))
    logged = [float(row["rt_ms"] or "nan") for row in rows]
    return report("strooplab", logged, observed, f"doubled {doubled}  "), len(rows)


def plain(screen: VirtualScreen, folder: Path, cards: int, busy: bool) -> float:
    arguments = (cards, *screen.size, BLANK_MS, FIXATION_MS, "times.txt")
    with Rig(screen, [sys.executable, HERE / "plain_loop.py", *arguments], folder, poll_s=0) as rig:
        # It is given longer presses, since it can miss a tap of 1 ms.
        observed = answer_all(rig, cards, list("dfjk"), 0.01, busy)
        rig.finish()
    times = (folder / "times.txt").read_text(encoding="utf-8").split()
    return report("plain loop", list(map(float, times)), observed)


def report(name: str, logged: list[float], observed: Observed, doubled: str = "") -> float:
    true, blind, memory, other_load = observed
    if len(logged) != len(true):
        sys.exit(f"{name} logged {len(logged)} trials, but the square lit {len(true)} times.")
    errors = (np.array(logged) - np.array(true))[1:]  # without the warm-up
    lost = int(np.isnan(errors).sum())
    watched = errors[~np.isnan(errors) & (np.array(blind[1:]) < WATCHED_MS)]
    errors = errors[~np.isnan(errors)]
    rms = float(np.sqrt(np.mean(errors**2)))
    print(
        f"{name:11} n {len(errors)}  mean {errors.mean():+.2f}  median {np.median(errors):+.2f}  "
        f"SD {errors.std(ddof=1):.2f}  RMS {rms:.2f}  worst {np.abs(errors).max():.1f} ms  "
        f"lost {lost}  {doubled}memory {memory[len(memory) // 10]:.0f} to {memory[-2]:.0f} MB\n"
        f"{'':11} onsets watched {len(watched)}, their RMS {np.sqrt(np.mean(watched**2)):.2f}  "
        f"other programs {max(0, other_load):.0%} of a core",
        flush=True,
    )
    return rms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000, help="a multiple of 16")
    parser.add_argument("--protocol", type=Path, help="run this file, for at most --trials cards")
    parser.add_argument("--keys", nargs="+", default=list("dfjk"), help="its response keys")
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720))
    parser.add_argument("--busy", action="store_true", help="keep one core busy")
    parser.add_argument("--markers", action="store_true", help="send LSL and serial markers")
    given = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        screen = stack.enter_context(VirtualScreen(tuple(given.size)))
        ours, cards = strooplab(screen, folder, given)
        print(f"ratio of the RMS errors {ours / plain(screen, folder, cards, given.busy):.2f}")


if __name__ == "__main__":
    main()
