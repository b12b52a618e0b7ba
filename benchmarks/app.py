"""How soon the app's pages come, and whether reaction times suffer while it is open.

    python benchmarks/app.py pages [--sessions 1000]
    python benchmarks/app.py timing [--trials 320] [--pairs 2]

Both start the real command and use it in Chromium. `timing` has the observer of timing.py, and
starts sessions in turn from the terminal and from the Run page, which stays open. Linux only.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright
from timing import PROTOCOL, Observed, Rig, answer_all, read_table, report, run_command

from strooplab.cli.actions.protocol import copy_protocol
from strooplab.cli.actions.studies import OpenedStudies
from strooplab.experiment import load_protocol, simulate
from strooplab.experiment.window.virtual import VirtualScreen

APP = [sys.executable, "-m", "strooplab.cli", "app", "--no-browser"]
LAUNCHES = 5
READING_S = 2  # from the home page to the click on a study
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


@contextmanager
def chromium() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": 1280, "height": 720})
        browser.close()


def user_with(protocol: Path) -> dict[str, str]:
    """The environment of someone who has opened only this study."""
    OpenedStudies(protocol.parent / "strooplab" / "studies.txt").open(protocol)
    return {"XDG_CONFIG_HOME": str(protocol.parent)}


def pages(folder: Path, sessions: int) -> None:
    copy_protocol("classic", protocol := folder / "large.toml")
    simulate(load_protocol(protocol), sessions, folder / "data", seed=1)
    env, times = os.environ | user_with(protocol), []
    with chromium() as tab:
        for _ in range(LAUNCHES):
            start = time.perf_counter()
            with subprocess.Popen(APP, env=env, stdout=subprocess.PIPE, text=True) as app:
                assert app.stdout
                try:
                    tab.goto(app.stdout.readline().split()[-1])
                    tab.evaluate(PAINTED)
                    first = time.perf_counter() - start
                    time.sleep(READING_S)
                    times.append((first, *list_sessions(tab, sessions)))
                finally:
                    app.terminate()
    names = ("launch to first page", f"{sessions} sessions listed", "quality of those in view")
    for name, seconds in zip(names, zip(*times, strict=True), strict=True):
        print(f"{name:26} median {median(seconds):.2f}  worst {max(seconds):.2f} s")


def list_sessions(tab: Page, sessions: int) -> tuple[float, float]:
    address = tab.get_by_role("link", name="large").first.evaluate("(link) => link.href")
    start = time.perf_counter()
    tab.goto(address)
    tab.evaluate(PAINTED)
    listed = time.perf_counter() - start
    tab.wait_for_function(
        """() => [...document.querySelectorAll(".sessions tbody tr")].slice(0, 30).every(
          (row) => row.querySelector(".cards") || row.getBoundingClientRect().top > innerHeight)"""
    )
    filled = time.perf_counter() - start
    if (rows := tab.locator(".sessions tbody tr").count()) != sessions:
        sys.exit(f"{rows} sessions were listed, not {sessions}.")
    return listed, filled


def take_part(rig: Rig, cards: int) -> Observed:
    """The opening page is read first, which also lets the new browser finish starting."""
    rig.wait_for_page()
    time.sleep(5)
    return answer_all(rig, cards, list("dfjk"), 0.001, busy=False)


def from_terminal(screen: VirtualScreen, protocol: Path, who: str, cards: int) -> Observed:
    with Rig(screen, run_command(protocol, "--participant", who), protocol.parent, poll_s=0) as rig:
        observed = take_part(rig, cards)
        rig.process.terminate()
        rig.finish()
    return observed


def from_app(screen: VirtualScreen, protocol: Path, who: str, cards: int) -> Observed:
    env = user_with(protocol)
    with Rig(screen, APP, protocol.parent, env, poll_s=0) as rig, chromium() as tab:
        while "\n" not in rig.output():
            time.sleep(0.05)
        tab.goto(rig.output().splitlines()[0].split()[-1])
        tab.get_by_role("link", name=protocol.stem).first.click()
        tab.get_by_label("Participant id").fill(who)
        tab.get_by_text("This station:").click()
        tab.get_by_label("for a photodiode").check()
        tab.get_by_role("button", name="Start the session").click()
        tab.locator(".job").wait_for()
        try:
            return take_part(rig, cards)
        finally:
            for window in psutil.Process(rig.process.pid).children():
                window.terminate()
            tab.locator(".job").wait_for(state="detached")


def timing(folder: Path, trials: int, pairs: int) -> None:
    (protocol := folder / "timing.toml").write_text(PROTOCOL.format(trials=trials), "utf-8")
    routes = {"terminal": from_terminal, "app": from_app}
    errors: dict[str, list[float]] = {name: [] for name in routes}
    with VirtualScreen((1280, 720)) as screen:
        for pair in range(pairs):
            for name in list(routes)[:: -1 if pair % 2 else 1]:
                observed = routes[name](screen, protocol, who := f"{name}{pair}", trials + 1)
                rows = read_table(folder / "data" / f"sub-{who}_ses-1_trials.csv")
                logged = [float(row["rt_ms"] or "nan") for row in rows]
                report(name, logged, observed)
                errors[name] += list(np.subtract(logged, observed.intervals_ms)[1:])
    for name, found in errors.items():
        print(
            f"all, {name:9} n {len(found)}  median {np.median(found):+.2f}  "
            f"RMS {np.sqrt(np.mean(np.square(found))):.2f}  "
            f"95% within {np.quantile(np.abs(found), 0.95):.2f} ms"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["pages", "timing"])
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--trials", type=int, default=320, help="a multiple of 16")
    parser.add_argument("--pairs", type=int, default=2)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.part == "pages":
            pages(Path(scratch), given.sessions)
        else:
            timing(Path(scratch), given.trials, given.pairs)


if __name__ == "__main__":
    main()
