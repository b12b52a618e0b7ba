"""What a lab's own designs cost: in dealing, in timing error, and in drift.

    python benchmarks/designs.py dealing
    python benchmarks/designs.py error [--trials 208]
    python benchmarks/designs.py drift [--minutes 10]

`error` uses the outside observer of timing.py, and needs the machine to itself. Linux only.
"""

import argparse
import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np
import timing
from PIL import Image

from strooplab.experiment import load_protocol
from strooplab.experiment.design.counterbalance import Group
from strooplab.experiment.design.dealing import deal
from strooplab.experiment.window.virtual import VirtualScreen
from strooplab.stimuli import StrooplabError

QUICK = "[timing]\nfixation_ms = 20\n"
BLOCK = '[[step]]\nkind = "block"\n'
CARDS = BLOCK + "neutral = false\ntrials = {trials}\n"
WORDS = BLOCK + 'items = "words.csv"\n'
SKEWED = f'pairing = "all"\n{BLOCK}congruent_share = 0.8\n'
DEALT = {
    "80% congruent": f"{SKEWED}trials = 1980\n",
    "mixed, 80% congruent": f"{SKEWED}trials = 1920\ntask = 'mixed'\n",
    "flanker, 80% congruent": f'{BLOCK}task = "flanker"\ntrials = 2000\ncongruent_share = 0.8\n',
    "500 words, two limits": WORDS + "min_gap = { word = 300, ink = 2 }\n",
    "impossible": WORDS + "min_gap.ink = 4\n",
    "impossible together": WORDS + "min_gap = { word = 499, ink = 3 }\n",
}
TIMED = {
    "fixed times": QUICK + "blank_ms = 60\n" + CARDS,
    "jitter": QUICK + "blank_ms = [20, 100]\n" + CARDS,
    "SOA": QUICK + "blank_ms = 20\nsoa_ms = [-30, -40, -50]\n" + CARDS,
    "500 pictures": QUICK + "blank_ms = 60\n" + BLOCK + 'items = "pictures.csv"\n',
}


def written(folder: Path, text: str) -> Path:
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return folder / "study.toml"


def dealing(folder: Path) -> None:
    (folder / "words.csv").write_text("word\n" + "".join(f"word{n}\n" for n in range(500)))
    for name, text in DEALT.items():
        start = time.process_time()
        try:
            protocol = load_protocol(written(folder, text))
        except StrooplabError:
            print(f"{name:24} refused in {time.process_time() - start:.2f} s")
            continue
        times = []
        for seed in range(5):
            start = time.process_time()
            deal(protocol, protocol.step[0], Group(1, 0, 0), Random(seed))
            times.append(time.process_time() - start)
        print(f"{name:24} dealt in at most {max(times):.2f} s of CPU time")


def error(folder: Path, trials: int) -> None:
    noise = np.random.default_rng(1)
    for number in range(500):
        small = Image.fromarray(noise.integers(0, 255, (30, 40, 3), dtype=np.uint8))
        small.resize((800, 600)).save(folder / f"{number}.jpg")
    rows = (f"{n}.jpg,{('red', 'green', 'blue', 'yellow')[n % 4]}\n" for n in range(500))
    (folder / "pictures.csv").write_text("picture,ink\n" + "".join(rows))
    for name, text in TIMED.items():
        count, out = 500 if "pictures" in name else trials, folder / name
        out.mkdir()
        protocol = written(folder, text.format(trials=trials))
        given = argparse.Namespace(
            protocol=protocol, trials=count, keys=list("dfjk"), markers=False, busy=False
        )
        print(name, flush=True)
        with VirtualScreen() as screen:
            timing.strooplab(screen, out, given)


def drift(folder: Path, minutes: float) -> None:
    """Onsets on this process's clock, against a schedule of one trial every two seconds."""
    trials = round(minutes * 30 / 16) * 16
    text = "[timing]\ndeadline_ms = 1000\ntrial_ms = 2000\n" + CARDS.format(trials=trials)
    command = timing.run_command(str(written(folder, text)), "--participant", "rig")
    with VirtualScreen() as screen, timing.Rig(screen, command, folder) as rig:
        onsets = [rig.start()]
        for _ in range(trials):
            rig.answer(onsets[-1], 0.4)
            onsets.append(rig.next_card())
    late = (np.array(onsets) - onsets[0]) * 1000 - 2000 * np.arange(len(onsets))
    print(
        f"{trials} trials in {trials / 30:.1f} minutes: the last 30 onsets lie "
        f"{np.median(late[-30:]) - np.median(late[:30]):+.2f} ms from the first 30 (medians)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["dealing", "error", "drift"])
    parser.add_argument("--trials", type=int, default=208, help="a multiple of 16")
    parser.add_argument("--minutes", type=float, default=10)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if given.what == "dealing":
            dealing(Path(name))
        elif given.what == "error":
            error(Path(name), given.trials)
        else:
            drift(Path(name), given.minutes)


if __name__ == "__main__":
    main()
