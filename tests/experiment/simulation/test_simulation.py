import json
import shutil

import pandas as pd
import pytest

from strooplab.experiment import Protocol, simulate
from strooplab.stimuli.scene import Scene
from support.paths import ROOT
from support.sessions import person, record_of, step, write_protocol

PLANTED = {
    "interference": 90,
    "facilitation": 30,
    "reverse_stroop": -40,
    "switch_cost": 50,
    "mixing_cost": 120,
    "sequence": 60,
}


@pytest.mark.slow
def test_the_analysis_recovers_every_planted_effect(strooplab, tmp_path):
    effects = [word for name, ms in PLANTED.items() for word in ("--effect", f"{name}={ms}")]
    strooplab("simulate", "stroopd", "--participants", 150, "--seed", 2, "--out", "sim", *effects)
    results = json.loads(strooplab("analyze", "sim", "--json", "--no-report").stdout)
    for name, ms in (PLANTED | {"stroop": 120}).items():
        low, high = results["effects"][name]["ci95_ms"]
        assert results["effects"][name]["mean_ms"] == pytest.approx(ms, abs=0.8 * (high - low)), (
            name
        )
        assert high - low < 30

    rows = pd.concat(map(pd.read_csv, (tmp_path / "sim").glob("*_trials.csv")))
    assert set(rows.source) == {"simulated"}
    assert rows.rt_ms.skew() > 0.8
    assert rows.groupby("participant").rt_ms.mean().std() > 40
    assert 0.02 < 1 - rows.correct.mean() < 0.12
    assert {"timeout", "distractor", "background", "other"} <= set(rows.outcome)


@pytest.mark.slow
def test_a_screen_that_the_simulated_participant_does_not_know_is_an_error():
    with pytest.raises(TypeError, match="does not know Scene"):
        person().react(Scene())


def test_the_same_seed_gives_the_same_logs_and_a_second_run_adds_people(strooplab, tmp_path):
    write_protocol(tmp_path, step(trials=36))
    for folder in ("a", "b", "b"):
        strooplab("simulate", "study.toml", "--participants", 2, "--seed", 3, "--out", folder)
    a, b = ([p.read_bytes() for p in sorted((tmp_path / f).glob("*.csv"))] for f in "ab")
    assert a == b[:2]
    assert len(set(b)) == 4
    assert record_of(tmp_path / "b", "sim004")["simulation"]["effects_ms"]["stroop"] == 75
    other = strooplab("simulate", "study.toml", "--effect", "stroop=0", "--out", "b", ok=False)
    assert "other effects" in other.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("effects", "message"),
    [
        (["strop=5"], 'Did you mean "stroop"'),
        (["stroop"], "stroop=60"),
        (["stroop=nan"], "milliseconds"),
        (["stroop=50", "interference=10", "facilitation=10"], "Give two of the three"),
    ],
)
def test_a_bad_effect_is_refused(strooplab, effects, message):
    options = [word for effect in effects for word in ("--effect", effect)]
    assert message in strooplab("simulate", "classic", *options, ok=False).stderr


def test_a_study_simulated_by_version_1_can_be_added_to(tmp_path):
    shutil.copytree(ROOT / "data" / "example", tmp_path, dirs_exist_ok=True)
    record = record_of(tmp_path, "sim001")
    assert record["format_version"] == 1
    protocol, effects = (
        Protocol.model_validate(record["protocol"]),
        record["simulation"]["effects_ms"],
    )
    assert simulate(protocol, 1, tmp_path, effects=effects) == ["sim013"]
