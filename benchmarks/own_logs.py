"""Time `strooplab analyze` on our own logs, and on the same trials as one plain table.

    python benchmarks/own_logs.py [--trials 2500000] [--protocol stroopd] [--folder DIR]

The logs are copies of 20 simulated sessions, each with a new id and its own shift of the times.
A --folder that already has them is used again. Exits with 1 if a target is missed. Needs Linux.
"""

import argparse
import json
import sys
import tempfile
from itertools import count, cycle
from pathlib import Path

import pandas as pd

from analysis import measure
from strooplab.experiment import load_protocol, simulate

MOST_TIMES, MOST_MB = 2, 2000


def make(folder: Path, protocol: str, trials: int) -> None:
    ids = simulate(load_protocol(protocol), 20, folder / "seed", seed=1)
    (logs := folder / "logs").mkdir()
    sessions, written = [], 0
    for who in ids:
        stem = folder / "seed" / f"sub-{who}_ses-1"
        rows = pd.read_csv(f"{stem}_trials.csv", dtype=str)
        times = rows["rt_ms"].astype(float)
        rows = rows.assign(participant="{0}", rt_ms=[f"{{{n + 1}}}" for n in rows.index])
        plain = rows.loc[rows["phase"] == "test"]
        plain = plain[["participant", "trial", "congruency", "correct", "rt_ms"]]
        record = json.loads(Path(f"{stem}_session.json").read_bytes())
        texts = rows.to_csv(index=False, lineterminator="\r\n"), plain.to_csv(index=False)
        sessions.append((record, times, len(plain), *texts))
    with (folder / "table.csv").open("w") as table:
        for number, (record, times, size, log, plain) in zip(count(1), cycle(sessions)):
            who = f"p{number}"
            cells = [f"{t + number % 997 / 41:.3f}" if t == t else "" for t in times.tolist()]
            (logs / f"sub-{who}_ses-1_trials.csv").write_bytes(log.format(who, *cells).encode())
            session = json.dumps(record | {"participant": who}, indent=2)
            (logs / f"sub-{who}_ses-1_session.json").write_text(session, encoding="utf-8")
            table.write(plain[plain.index("\n") + 1 if written else 0 :].format(who, *cells))
            if (written := written + size) >= trials:
                break
    print(f"{written:,} test trials of {number:,} participants")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2_500_000)
    parser.add_argument("--protocol", default="stroopd")
    parser.add_argument("--folder", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.folder or Path(scratch)
        if not (folder / "table.csv").exists():
            make(folder, given.protocol, given.trials)
        command = ("-m", "strooplab.cli", "analyze", "--out", Path(scratch, "results"))
        table, logs = (measure(*command, folder / name) for name in ("table.csv", "logs"))
    print(f"plain table {table[0]:5.1f} s {table[1]:5.0f} MB")
    print(f"own logs    {logs[0]:5.1f} s {logs[1]:5.0f} MB {logs[0] / table[0]:5.2f} times")
    sys.exit(int(logs[0] > MOST_TIMES * table[0] or logs[1] > MOST_MB))


if __name__ == "__main__":
    main()
