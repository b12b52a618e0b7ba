"""A repeated practice raises the numbers of one person's later blocks."""

import pandas as pd
import pytest

from strooplab.analysis import Options, analyze
from strooplab.experiment import simulate
from support.sessions import protocol_of, step


def test_blocks_are_compared_like_with_like(tmp_path):
    steps = step("practice", trials=12, criterion=1, tries=3) + step(trials=36, repeat=2)
    simulate(protocol_of(tmp_path, steps), 8, data := tmp_path / "data", seed=1)
    rows = pd.concat(map(pd.read_csv, data.glob("*_trials.csv"))).query("phase == 'test'")
    assert rows["block"].nunique() > 2
    rows["nth"] = rows.groupby("participant")["block"].rank(method="dense")
    valid = rows.query("correct == 1 and 200 <= rt_ms <= 3000")
    means = valid.pivot_table("rt_ms", ["nth", "participant"], "congruency")
    expected = (means["incongruent"] - means["congruent"]).groupby("nth").mean()

    results = analyze(data, Options(by=["block"], splits=5)).results
    levels = results["by"]["block"]["stroop"]["levels"]
    assert list(levels) == ["2", "3"]
    assert [level["mean_ms"] for level in levels.values()] == pytest.approx(list(expected))
    assert "as if nobody had" in " ".join(results["text"].values())

    for typed in ("block=3,2", " Block = 3, 2"):
        effects = analyze(data, Options(contrast=[typed], splits=5)).results["effects"]
        overall = valid.pivot_table("rt_ms", "participant", "nth")
        assert effects["3_vs_2"]["mean_ms"] == pytest.approx((overall[2] - overall[1]).mean())
