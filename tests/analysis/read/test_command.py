"""Reading through the real command."""

import json
import re
from dataclasses import fields
from statistics import fmean

import pytest

from strooplab.analysis.read import ReadOptions
from support import exports as x
from support.paths import ROOT

PAGE = (ROOT / "docs" / "other-tools.md").read_text(encoding="utf-8")


def effect(who):
    def mean(congruent):
        return fmean(t.rt for t in x.trials(who) if t.correct and t.congruent == congruent)

    return mean(False) - mean(True)


@pytest.mark.slow
def test_the_mapping_file_in_the_docs(strooplab, tmp_path):
    for who in "abc":
        x.save(tmp_path, f"data/{who}.txt", x.psytoolkit_text(who))
    x.save(tmp_path, "map.toml", re.search(r"```toml\n(.*?)```", PAGE, re.S)[1])
    assert "--no-header" in strooplab("analyze", "data", ok=False).stderr
    done = strooplab("analyze", "data", "--mapping", "map.toml", "--json", "--no-report")
    stroop = json.loads(done.stdout)["effects"]["stroop"]
    assert stroop["mean_ms"] == pytest.approx(fmean(map(effect, "abc")), abs=1e-3)


@pytest.mark.slow
def test_decisions_are_printed_and_reported_and_results_are_not_read_back(strooplab, tmp_path):
    for who in "abc":
        x.save(tmp_path, f"data/{who}.csv", x.psychopy_rows(who))
    done = strooplab("analyze", "data", "--out", "data", "--drop", "participant=c")
    assert "key_resp.rt, in s" in done.stdout + done.stderr
    assert "key_resp.rt, in s" in (tmp_path / "data" / "report.html").read_text(encoding="utf-8")
    data = x.read(tmp_path / "data")
    assert x.found(data) == x.truth(*"abc")
    assert "earlier results" in data.notes[0]


def test_every_option_is_in_the_help_and_in_the_docs(strooplab):
    text = strooplab("analyze", "--help").stdout
    rules = (ROOT / "docs" / "reading.md").read_text(encoding="utf-8")
    for field in fields(ReadOptions):
        flag = "--" + field.name.replace("_", "-")
        assert flag in text
        assert flag in PAGE + rules
