"""Our own logs, from the real trial loop: which cards feed which effect, and rescoring."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from strooplab.analysis import Options, analyze, summarize
from strooplab.analysis.read import read_logs
from strooplab.analysis.statistics import Trimming, effect
from support.commands import run_strooplab
from support.studies import plain_study

pytestmark = pytest.mark.slow

QUICK = Options(splits=20)
PLANTED = {"stroop": 120, "reverse_stroop": 40, "switch_cost": 60, "mixing_cost": 150}


@pytest.fixture(scope="module")
def simulate(tmp_path_factory):
    def run(protocol, people, **effects):
        out = tmp_path_factory.mktemp(protocol)
        planted = [f"--effect={name}={ms}" for name, ms in effects.items()]
        command = ["simulate", protocol, f"--participants={people}", f"--out={out}", "--seed=1"]
        run_strooplab(*command, *planted, cwd=out.parent)
        return out

    return run


@pytest.fixture(scope="module")
def folder(simulate):
    return simulate("stroopd", 24, **PLANTED)


@pytest.fixture(scope="module")
def data(folder):
    return read_logs([folder])


@pytest.fixture(scope="module")
def results(data):
    return analyze(data, QUICK).results


@pytest.fixture(scope="module")
def planning(simulate):
    return simulate("planning", 8, load_interaction=120)


def raw(folder):
    files = sorted(folder.glob("*_trials.csv"))
    return pd.concat([pd.read_csv(f, dtype={"participant": str}) for f in files], ignore_index=True)


def by_hand(trials, column, *cells):
    """The group mean of the sum of `cells`, each a sign and a query, straight from the rows."""
    trials = trials.query("phase == 'test' and 200 <= rt_ms <= 3000")
    trials = trials.assign(errors=100 - 100 * trials["correct"])
    if column == "rt_ms":
        trials = trials.query("correct == 1")
    return sum(
        sign * trials.query(query).groupby("participant")[column].mean() for sign, query in cells
    ).mean()


def difference(where, more="incongruent", less="congruent", sign=1):
    return [(sign * s, f"{where} and congruency == '{c}'") for s, c in ((1, more), (-1, less))]


INK = "task == 'ink' and block_type == 'pure'"
AFTER = f"{INK} and previous_correct == 1 and previous_congruency =="
REPEAT = "block_type == 'mixed' and transition == 'repeat'"
DEFINITIONS = {
    "stroop": difference(INK),
    "reverse_stroop": difference("task == 'word' and block_type == 'pure'"),
    "interference": difference(INK, less="neutral"),
    "facilitation": difference(INK, more="neutral"),
    "switch_cost": [(1, "block_type == 'mixed' and transition == 'switch'"), (-1, REPEAT)],
    "mixing_cost": [(1, REPEAT), (-1, "block_type == 'pure' and congruency != 'neutral'")],
    "sequence": difference(f"{AFTER} 'congruent'") + difference(f"{AFTER} 'incongruent'", sign=-1),
}


@pytest.mark.parametrize("name", DEFINITIONS)
def test_each_effect_is_its_definition(folder, results, name):
    ours, trials = results["effects"][name], raw(folder)
    assert ours["mean_ms"] == approx(by_hand(trials, "rt_ms", *DEFINITIONS[name]))
    assert ours["errors"]["mean_points"] == approx(by_hand(trials, "errors", *DEFINITIONS[name]))
    if name in PLANTED:
        assert ours["mean_ms"] == approx(PLANTED[name], abs=3.5 * ours["sd_ms"] / 24**0.5)


def test_pure_and_mixed_blocks_are_broken_down(folder, results):
    stroop, trials = results["effects"]["stroop"], raw(folder)
    mixed = by_hand(trials, "rt_ms", *difference("task == 'ink' and block_type == 'mixed'"))
    assert stroop["by_block_type"]["pure"]["mean_ms"] == stroop["mean_ms"]
    assert stroop["by_block_type"]["mixed"]["mean_ms"] == approx(mixed)
    assert effect(trials[trials["block_type"] == "mixed"])["mean_ms"] == approx(mixed)
    counted = trials.query("phase == 'test'")["outcome"].value_counts().to_dict()
    assert {kind: n for kind, n in results["outcomes"].items() if n} == counted
    assert results["rescoring"] == {"rows": len(trials), "mismatches": 0}
    assert set(results["anova"]) == {"congruency", "pure_blocks", "mixed_blocks"}


def test_a_screen_shows_the_numbers_of_analyze(folder, results):
    trials = raw(folder)
    rows = trials.astype(object).where(trials.notna(), None).to_dict("records")
    for name in ("stroop", "switch_cost"):
        people, group = summarize(rows, name)
        assert group["ci95_ms"] == approx(results["effects"][name]["ci95_ms"])
        assert people["effect_ms"].mean() == approx(group["mean_ms"])
    for few in ([], rows[:3]):
        people, group = summarize(few)
        assert group == {} and people["congruent_n"].sum() == 0 and people["effect_ms"].isna().all()


def test_the_mixing_cost_compares_like_with_like(folder):
    """Someone who never reached a pure word block must not have words on one side only."""
    trials = raw(folder).query("not (task == 'word' and block_type == 'pure')")
    slowed = trials.assign(rt_ms=trials["rt_ms"] + 400 * (trials["task"] == "word"))
    assert effect(slowed, "mixing_cost") == effect(trials, "mixing_cost")


def test_load_interaction(planning):
    results, trials = analyze(planning, QUICK).results, raw(planning)
    cells = difference("load == 'plan'") + difference("load == 'control'", sign=-1)
    ours = results["effects"]["load_interaction"]
    assert ours["mean_ms"] == approx(by_hand(trials, "rt_ms", *cells))
    assert ours["errors"]["mean_points"] == approx(by_hand(trials, "errors", *cells))
    assert ours["ci95_ms"][0] > 0
    assert f"Holding a plan added {ours['mean_ms']:.0f} ms" in results["finding"]
    simple = [results["load"][load]["mean_ms"] for load in ("control", "plan")]
    assert simple[1] - simple[0] == approx(ours["mean_ms"])
    assert results["anova"]["load"]["rt"][-1]["F"] == approx(ours["t"] ** 2)


def test_episodes_stay_out_of_the_effects_of_ordinary_blocks(folder, planning):
    ordinary = raw(folder)
    both = pd.concat([ordinary, raw(planning).query("load.notna()").assign(session=2)])
    for name in ("stroop", "mixing_cost", "sequence"):
        assert effect(both, name) == effect(ordinary, name)


def test_another_studys_load_column_is_not_our_planning_load():
    trials = plain_study()
    loaded = trials.assign(load=np.where(trials["trial"] > 40, "control", "high"))
    assert effect(loaded) == effect(trials)


def test_whole_lists_are_pointed_out_and_give_no_sequence_effect(simulate):
    results = analyze(simulate("demo", 4), QUICK).results
    assert any("whole lists" in text for text in results["warnings"])
    assert "sequence" not in results["effects"]


def test_an_edited_log_is_reported_and_the_engine_decides(data, results):
    trials = data.trials.copy()
    wrong = trials.query("phase == 'test' and outcome == 'distractor'").index[:30]
    trials.loc[wrong, ["correct", "outcome"]] = [1, "correct"]
    after = [row for row in wrong + 1 if pd.notna(trials.loc[row, "previous_correct"])]
    trials.loc[after, "previous_correct"] = 1
    edited = analyze(replace(data, trials=trials), QUICK).results
    assert edited["rescoring"]["mismatches"] == 30
    assert "mismatch on 30 trials" in edited["warnings"][0]
    assert edited["effects"] == results["effects"]


def test_disturbed_trials_are_reported_and_dropped_only_on_request(data, results):
    trials = data.trials.copy()
    rows = trials.query("phase == 'test' and outcome == 'correct'").index
    trials.loc[rows[:5], "lost_focus"] = 1
    trials.loc[rows[5:7], "clock_step_ms"] = -900.0
    kept = analyze(replace(data, trials=trials), QUICK).results
    assert kept["effects"] == results["effects"]
    assert any("7 test trials" in text and "--drop-disturbed" in text for text in kept["warnings"])
    options = replace(QUICK, trimming=Trimming(drop_disturbed=True))
    dropped = analyze(replace(data, trials=trials), options).results
    assert dropped["ledger"]["trials"]["disturbed"]["total"] == 7


@pytest.mark.parametrize("rows", [10, 110, 300])
def test_an_interrupted_session_gives_what_it_can(folder, tmp_path, rows):
    log, session = (sorted(folder.glob(f"*_{end}"))[0] for end in ("trials.csv", "session.json"))
    (tmp_path / log.name).write_bytes(b"".join(log.read_bytes().splitlines(True)[: rows + 1]))
    record = json.loads(session.read_bytes()) | {"completed": False}
    (tmp_path / session.name).write_text(json.dumps(record), encoding="utf-8")
    analysis = analyze(tmp_path, QUICK)
    assert bool(analysis.results["effects"]) == (rows != 10)
    assert "Incomplete sessions" in analysis.write(tmp_path / "out").read_text(encoding="utf-8")


def test_answers_and_troubles_come_from_the_session_files(data):
    sessions = [
        record | {"answers": {"age": 20 + n, "hand": ("left", "right")[n % 2]}}
        for n, record in enumerate(data.sessions)
    ]
    sessions[3] |= {"keyboard_backend": "window", "colour_check": {"passed": False}}
    analysis = analyze(replace(data, sessions=sessions), replace(QUICK, by=("answer_hand",)))
    stroop = analysis.results["by"]["answer_hand"]["stroop"]
    table = analysis.participants
    assert list(table["age"]) == list(range(20, 44))
    assert stroop["levels"]["left"]["mean_ms"] == approx(np.mean(table["stroop_ms"][::2]))
    assert sum("sim004 (session 1)" in text for text in analysis.warnings) >= 2


def test_simulated_data_are_marked_in_every_output(folder, strooplab, tmp_path):
    done = strooplab("analyze", folder, "--splits", 20)
    assert done.stdout.startswith("SIMULATED DATA")
    files = [path for path in (tmp_path / "results").rglob("*") if path.is_file()]
    # The plan holds choices and no data, and is meant to be used again on real ones.
    files.remove(tmp_path / "results" / "plan.toml")
    assert {path.suffix for path in files} == {".html", ".json", ".csv", ".svg"}
    for path in files:
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".csv":
            assert set(pd.read_csv(path)["simulated"]) == {1}, path
        else:
            assert "SIMULATED DATA" in text, path
    assert strooplab("power", "--pilot", folder).stdout.startswith("SIMULATED DATA")
