"""Points as a score: their sums, and a reliability that a second session bears out."""

import json

import numpy as np
import pandas as pd
import pytest

from strooplab.analysis import analyze
from strooplab.analysis.statistics.points import points_by_part, split_half_of_sums
from strooplab.experiment import load_protocol, simulate
from support.sessions import trials_of


def timed_blocks(speeds, rng):
    """Ninety seconds of right answers from each person, at noisy intervals."""
    frames = []
    for person, mean_ms in enumerate(speeds):
        elapsed = rng.gamma(2, mean_ms / 2, 200).cumsum()
        frames.append(
            pd.DataFrame({"participant": person, "elapsed_ms": elapsed[elapsed < 90_000]})
        )
    return pd.concat(frames, ignore_index=True).assign(session=1, block=1, earned=1)


@pytest.mark.slow
@pytest.mark.parametrize("sd_ms", [0, 200])
def test_the_split_half_of_a_timed_score_foretells_its_retest(sd_ms):
    rng = np.random.default_rng(1)
    speeds = rng.normal(1400, sd_ms, 500)
    first, second = (points_by_part(timed_blocks(speeds, rng)) for _ in range(2))
    retest = first.sum(axis=1).corr(second.sum(axis=1))
    assert split_half_of_sums(first)["reliability"] == pytest.approx(retest, abs=0.12)


@pytest.mark.slow
def test_points_are_the_finding_of_a_timed_block_and_an_unfinished_session_has_none(tmp_path):
    *people, cut = simulate(load_protocol("squared"), 8, tmp_path, seed=1)
    path = tmp_path / f"sub-{cut}_ses-1_session.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"completed": False}), "utf-8")
    verdicts = {
        who: [row["correct"] for row in trials_of(tmp_path, who) if row["phase"] == "test"]
        for who in people
    }
    expected = {who: own.count("1") - own.count("0") for who, own in verdicts.items()}
    analysis = analyze(tmp_path)
    assert analysis.participants.set_index("participant")["points"].dropna().to_dict() == expected
    mean = np.mean(list(expected.values()))
    assert analysis.results["points"]["mean"] == pytest.approx(mean)
    assert analysis.finding.startswith(f"On average, 7 simulated participants scored {mean:.1f} ")
    assert -1 < analysis.results["points"]["split_half"] < 1
    assert f"Unfinished sessions were given no points: {cut} (session 1)." in analysis.warnings
