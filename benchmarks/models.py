"""Time the mixed models beside lmerTest and mixedlm, where those are installed.

    python benchmarks/models.py TRIALS.csv [--runs 3] [--slow]

TRIALS.csv is a plain table with two sessions. Each time is from a table of trimmed trials in memory
to the estimates with their degrees of freedom. lmerTest runs once, and fits the other models only
with --slow.
"""

import argparse
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from strooplab.analysis.prepare.design import STROOPD
from strooplab.analysis.statistics import trim
from strooplab.analysis.statistics.models.mixed import Layout
from strooplab.analysis.statistics.selection import select

FORMULAS = {
    "RT": "rt_ms ~ x + (1 + x | participant)",
    "RT by session": "rt_ms ~ x * s + (1 + x * s | participant)",
}
LMERTEST = """
suppressMessages(library(lmerTest))
d <- read.csv(file("stdin"))
control <- lmerControl("bobyqa")
took <- system.time(found <- coef(summary(lmer({}, d, control = control))))
cat(took[["elapsed"]], found["x", "Estimate"], found["x", "df"])
"""
Answer = tuple[float, float]


def ours(trials: pd.DataFrame, name: str) -> Answer:
    plain = Layout.of(select(trials, "stroop"), STROOPD["stroop"])
    layout = plain.with_factors(["session"]) if "session" in name else plain
    assert layout, "The table needs two sessions."
    found = layout.fit("rt")
    return found["estimate_ms"], found["df"]


def mixedlm(table: pd.DataFrame, name: str) -> Answer:
    fit = import_module("mixedlm").lmer(FORMULAS[name], table)
    return fit.fixef()["x"], import_module("mixedlm.inference.ddf").satterthwaite_df(fit).df[1]


def timed(fit: Callable[[], Answer], runs: int) -> tuple[float, ...]:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        answer = fit()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), *answer


def lmertest(table: pd.DataFrame, name: str) -> tuple[float, ...]:
    command = ["Rscript", "-e", LMERTEST.format(FORMULAS[name]).strip().replace("\n", "; ")]
    text = table.to_csv(index=False)
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    return tuple(map(float, done.stdout.split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--slow", action="store_true")
    given = parser.parse_args()
    trials = trim(pd.read_csv(given.trials, dtype={"participant": str}))
    valid = trials.query("trial_status == 'valid' and congruency != 'neutral'")
    table = valid[["rt_ms"]].assign(
        participant=valid["participant"].astype(str),
        x=(valid["congruency"] == "incongruent") - 0.5,
        s=valid["session"].cat.codes - 0.5,
    )
    for name in FORMULAS:
        found = {"strooplab": timed(partial(ours, trials, name), given.runs)}
        if find_spec("mixedlm"):
            found["mixedlm"] = timed(partial(mixedlm, table, name), given.runs)
        if shutil.which("Rscript") and (name == "RT" or given.slow):
            found["lmerTest"] = lmertest(table, name)
        for program, (seconds, estimate, df) in found.items():
            times = seconds / found["strooplab"][0]
            print(
                f"{name:15}{program:11}{seconds:6.2f} s{times:7.1f} times"
                f"   {estimate:.4f} ms, df {df:.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
