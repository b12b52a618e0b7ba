"""A DataFrame goes in as a file does, and the result shows in a notebook."""

import numpy as np
import pandas as pd
import pytest
from markupsafe import escape

from strooplab.analysis import Options, analyze
from strooplab.analysis.read import ReadOptions, Refusal, read_logs
from strooplab.experiment import load_protocol, simulate
from strooplab.stimuli.errors import StrooplabError
from support.studies import plain_study

QUICK = Options(splits=20)


@pytest.fixture
def frame():
    """In another tool's words: seconds, booleans, and a missed trial."""
    trials = plain_study(people=4, trials=20)
    trials["rt_ms"] = (trials["rt_ms"] / 1000).round(3).mask(trials.index == 5)
    names = {"participant": "subject", "rt_ms": "RT", "correct": "acc", "condition": "trial_type"}
    return trials.astype({"correct": bool, "condition": "category"}).rename(columns=names)


def test_a_data_frame_gives_what_its_file_gives(frame, tmp_path):
    frame.to_csv(tmp_path / "trials.csv", index=False)
    before, filed = frame.copy(), analyze(tmp_path / "trials.csv", QUICK).results
    for given in (frame, frame.set_index(["subject", "trial"]), frame.convert_dtypes()):
        results = analyze(given, QUICK).results
        assert results["effects"] == filed["effects"] and results["ledger"] == filed["ledger"]
        assert results["reading"]["decisions"] == filed["reading"]["decisions"]
    pd.testing.assert_frame_equal(frame, before)


def test_the_checksum_follows_the_cells(frame):
    same, also, other = (read_logs(f).files[0].sha256 for f in (frame, frame.copy(), frame[:-1]))
    assert same == also != other


def test_what_is_unclear_in_a_data_frame_is_asked(frame):
    coded = frame.assign(trial_type=np.where(frame["trial_type"] == "congruent", "x", "y"))
    with pytest.raises(Refusal, match="DataFrame"):
        analyze(coded, QUICK)
    told = ReadOptions(condition_column="trial_type", congruent=("x",), incongruent=("y",))
    assert analyze(coded, QUICK, reading=told).finding == analyze(frame, QUICK).finding
    with pytest.raises(StrooplabError, match=r"DataFrame.*no rows"):
        analyze(frame[:0])


@pytest.mark.slow
def test_our_own_trials_as_a_data_frame_stay_simulated(tmp_path):
    simulate(load_protocol("demo"), 3, tmp_path, seed=1)
    analysis = analyze(read_logs(tmp_path).trials, QUICK)
    assert analysis.results["effects"] == analyze(tmp_path, QUICK).results["effects"]
    assert "SIMULATED" in repr(analysis) and "SIMULATED" in analysis._repr_html_()


@pytest.mark.slow
def test_a_notebook_shows_the_finding_and_how_the_data_were_read(frame):
    frame["<b>arm"] = np.where(frame["subject"] < "003", "<script>", "b")
    analysis = analyze(frame, Options(splits=20, by=("<b>arm",)))
    html = analysis._repr_html_()
    assert "the Stroop effect was" in html and "<table>" in html and "<img" in html
    decisions = analysis.results["reading"]["decisions"]
    assert decisions and all(escape(text) in html for text in decisions)
    assert "&lt;script&gt;" in html and "<script" not in html and "<style" not in html
    assert analysis.finding in repr(analysis) and len(repr(analysis)) < len(analysis.finding) + 100
