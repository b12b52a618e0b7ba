"""Bias and false alarms of `load_interaction`, over repeated simulated studies.

    python benchmarks/load_interaction.py --planted 0 --studies 400

Every study goes through the trial loop, the log files and the default pipeline.
"""

import argparse
from math import sqrt
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

from scipy.stats import binomtest

from strooplab.analysis.prepare.trimming import trimmed
from strooplab.analysis.read import read_logs
from strooplab.analysis.statistics.effects import estimate
from strooplab.analysis.statistics.selection import select
from strooplab.experiment.design.protocol import Protocol
from strooplab.experiment.simulation.simulate import simulate


def study(protocol, participants, planted, seed):
    with TemporaryDirectory() as folder:
        simulate(protocol, participants, folder, seed, {"load_interaction": planted})
        cells = select(trimmed(read_logs([Path(folder)]).trials), "load_interaction")
    return estimate(cells, "mean") | {"errors": estimate(cells, "errors")}


def share(flags):
    low, high = binomtest(sum(flags), len(flags)).proportion_ci()
    return (
        f"{sum(flags)} of {len(flags)}, {fmean(flags):.1%} (95% interval {low:.1%} to {high:.1%})"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in ("planted", 0), ("studies", 400), ("participants", 10), ("episodes", 4):
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    step = {"kind": "episodes", "count": given.episodes, "practice": False}
    protocol = Protocol.model_validate({"name": "episodes", "step": [step]})
    seeds = range(given.planted * 10_000, given.planted * 10_000 + given.studies)
    report([study(protocol, given.participants, given.planted, s) for s in seeds], given.planted)


def report(effects, planted):
    means = [effect["mean_ms"] for effect in effects]
    covered = [low <= planted <= high for low, high in (e["ci95_ms"] for e in effects)]
    print(f"Planted {planted} ms")
    print(f"Recovered: {fmean(means):.2f} ms, standard error {stdev(means) / sqrt(len(means)):.2f}")
    print("Intervals that hold it:", share(covered))
    print("Significant on RT:", share([effect["p"] < 0.05 for effect in effects]))
    print("Significant on errors:", share([e["errors"].get("p", 1) < 0.05 for e in effects]))


if __name__ == "__main__":
    main()
