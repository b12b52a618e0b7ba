"""The planning section: on tables worked out by hand, then on simulated studies."""

import csv
import json
from collections import defaultdict
from statistics import fmean

import pandas as pd
import pytest
from scipy import stats

from strooplab.analysis import Options, analyze, summarize
from strooplab.analysis.read import Dataset, read_logs
from strooplab.analysis.sections.planning.plans_held import at_least
from strooplab.experiment.design.protocol import Protocol, load_protocol
from strooplab.experiment.logformat.planning import PUZZLES
from strooplab.experiment.simulation import planner
from strooplab.experiment.simulation.simulate import simulate
from support.paths import FROZEN

# Three first moves are legal, and only the covering 5 on its one pile leads on. Greedy play
# takes either 5, so it has the better chance: 1 in 2.
EVEN = "build 4 9 0 0; hand 5 10; discards 6 5 / - / - / -; stock 7"


def analysed(*rows, **tables):
    usual = {"session": "1", "step": 1, "phase": "test", "source": "lab", "interrupted": 0}
    usual |= {"position": EVEN, "min_moves": 3, "budget": 5, "puzzle_kind": "other"}
    table = pd.DataFrame([usual | row for row in rows], columns=list(PUZZLES.names))
    return analyze(Dataset(pd.DataFrame(), "lab", native=True, tables={"puzzles": table, **tables}))


def puzzle(participant, name, solved, first=1000, execution=2000, **more):
    kind, pair = name.split()
    other = {"trap": "twin", "twin": "trap"}[kind]
    row = {"participant": participant, "puzzle": name, "twin": f"{other} {pair}"}
    row |= {"puzzle_kind": kind, "solved": solved, "solved_in_minimum": solved}
    return row | {"first_move_ms": first, "execution_ms": execution} | more


def boards(participant, solved, of=12):
    row = {"participant": participant, "load": "plan", "study_ms": 9000}
    return [row | {"solved": 1, "solved_in_minimum": int(n < solved)} for n in range(of)]


def test_participants_weigh_equally_and_traps_meet_only_their_own_twins(tmp_path):
    analysis = analysed(
        puzzle("a", "trap 1", 1, first=5000, execution=3000),
        puzzle("a", "twin 1", 1, first=2000, execution=2500),
        puzzle("a", "trap 2", 0, first=None, execution=None, min_moves=5),
        puzzle("a", "twin 2", 1, first=4000, min_moves=5),
        puzzle("b", "trap 1", 0, first=3000, execution=9000),
        puzzle("b", "twin 1", 1, first=2000),
        puzzle("b", "trap 2", 1, first=99_000, min_moves=5, interrupted=1),
        puzzle("b", "twin 2", 0, first=6000, min_moves=5),
        puzzle("b", "trap 3", 1, phase="practice"),
    )
    results = analysis.results["planning"]
    trap, twin = results["by_kind"]
    assert (trap["solved_in_minimum"]["mean"], twin["solved_in_minimum"]["mean"]) == (0.25, 0.75)
    assert (trap["first_move_ms"]["mean"], trap["execution_ms"]) == (4000, {"n": 1, "mean": 3000})
    assert trap["solved_in_minimum"]["ci95"] == [0, 1]
    assert [(r["min_moves"], r["puzzles"]) for r in results["by_length"]] == [(3, 4), (5, 3)]
    cost = {score: (test["n"], test["mean"]) for score, test in results["trap_cost"].items()}
    assert cost == {
        "solved_in_minimum": (2, -0.75),
        "first_move_ms": (2, 2000),
        "execution_ms": (1, 500),
    }
    assert results["interrupted"] == 1
    people = analysis.participants.set_index("participant")
    assert people["trap_solved_in_minimum"].to_dict() == {"a": 0.5, "b": 0}
    assert people["5_moves_first_move_ms"].to_dict() == {"a": 4000, "b": 6000}
    assert analysis.write(tmp_path).is_file()


@pytest.mark.slow
@pytest.mark.parametrize(
    "rows",
    [
        [puzzle("a", "trap 1", 0, first=None, execution=None)],
        [puzzle("a", "trap 1", 1, interrupted=1)],
        [puzzle("a", "trap 1", 1, twin=None), *boards("b", 3)],
    ],
)
def test_scant_data_still_give_a_report(rows, tmp_path):
    assert "Skip-Bo planning" in analysed(*rows).write(tmp_path).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"load": "control"}, "No plan episode"), ({"position": "spoilt"}, "cannot be read")],
)
def test_a_check_that_cannot_be_made_says_why(change, reason):
    results = analysed(boards("a", 1)[0] | change).results
    assert reason in results["not_computed"]["planning.plans_held"]


def test_plans_count_as_held_only_well_above_chance():
    held = analysed(*boards("a", 12), *boards("b", 11), *boards("c", 12), *boards("d", 9))
    result = held.results["planning"]["plans_held"]
    assert result["chance"]["mean"] == 0.5
    expected = stats.ttest_1samp([12 / 12, 11 / 12, 12 / 12, 9 / 12], 0.5).pvalue
    assert (result["held"], result["p"], result["doubtful"]) == (
        True,
        pytest.approx(expected),
        ["d"],
    )
    assert held.warnings == []

    barely = analysed(*(row for n in range(20) for row in boards(str(n), 7 + n % 2)))
    result = barely.results["planning"]["plans_held"]
    assert (result["p"] < 0.001, result["held"]) == (True, False)
    assert "not shown to be held" in barely.warnings[0]


def test_one_participant_is_tested_on_their_boards():
    result = analysed(*boards("a", 10)).results["planning"]["plans_held"]
    assert result["p"] == pytest.approx(stats.binom.sf(9, 12, 0.5))
    assert at_least(2, [0.1, 0.5, 0.2]) == pytest.approx(0.04 + 0.01 + 0.09 + 0.01)


def test_version_1_logs_still_open():
    data = read_logs([FROZEN / "planning-v1"])
    assert list(data.tables["moves"]["grade"][:3]) == ["illegal", "optimal", "wasteful"]
    overall = analyze(data).results["planning"]["overall"]
    assert (overall["solved"]["mean"], overall["solved_in_minimum"]["mean"]) == (1, 0.5)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planning")
    simulate(load_protocol("planning"), 12, folder, seed=5, effects={"load_interaction": 60})
    return folder


@pytest.mark.slow
def test_the_built_in_protocol_comes_out_of_analyze(strooplab, study, tmp_path):
    results = json.loads(strooplab("analyze", study, "--out", "out", "--json").stdout)
    low, high = results["effects"]["load_interaction"]["ci95_ms"]
    assert 0 < low < 60 < high
    planning = results["planning"]
    shares = [row["solved_in_minimum"]["mean"] for row in planning["by_length"]]
    assert shares[0] > shares[1] > shares[2]
    assert planning["trap_cost"]["solved_in_minimum"]["ci95"][1] < 0
    assert planning["plans_held"]["held"]
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    for heading in ("Puzzle scores", "Traps against their twins", "Were the plans held?"):
        assert heading in page

    cells = defaultdict(lambda: defaultdict(list))
    for path in study.glob("*_puzzles.csv"):
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
            if row["phase"] == "test" and not row["load"] and row["first_move_ms"]:
                cell = cells[int(row["min_moves"]), row["puzzle_kind"]]
                cell[row["participant"]].append(float(row["first_move_ms"]))
    assert {
        (row["min_moves"], row["kind"]): row["first_move_ms"]["mean"]
        for row in planning["by_length_and_kind"]
    } == pytest.approx({key: fmean(map(fmean, cell.values())) for key, cell in cells.items()})


@pytest.mark.slow
def test_an_excluded_participant_is_left_out_of_the_puzzles_too(study):
    planning = analyze(study, Options(exclude=("sim001",), splits=100)).results["planning"]
    assert planning["overall"]["puzzles"] == 11 * 24
    assert planning["plans_held"]["solved"]["n"] == 11


def episodes(count):
    step = {"kind": "episodes", "count": count, "practice": False}
    return Protocol.model_validate({"name": "episodes", "step": [step]})


@pytest.mark.slow
def test_players_who_forget_every_plan_fail_the_check(tmp_path, monkeypatch):
    monkeypatch.setattr(planner, "_FORGETS", 1)
    simulate(episodes(24), 6, tmp_path, seed=1)
    result = analyze(tmp_path, Options(splits=100)).results["planning"]["plans_held"]
    assert (result["held"], len(result["doubtful"])) == (False, 6)
    assert result["control_solved"]["mean"] > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("planted", [0, 80])
def test_repeated_studies_recover_the_planted_interaction(tmp_path, planted):
    """A coarse guard. benchmarks/load_interaction.py runs enough studies to be exact."""
    ids = simulate(episodes(4), 120, tmp_path, planted + 2, {"load_interaction": planted})
    trials = read_logs([tmp_path]).trials
    studies = (trials[trials["participant"].isin(ids[n::30])] for n in range(30))
    effects = [summarize(study, "load_interaction").group for study in studies]
    means = [effect["mean_ms"] for effect in effects]
    assert abs(fmean(means) - planted) < 3 * stats.sem(means) < 25
    assert sum(not e["ci95_ms"][0] < planted < e["ci95_ms"][1] for e in effects) <= 4


def test_traps_and_twins_are_compared_on_pairs_with_both_halves_solved(tmp_path):
    """Only short traps tend to be solved, which would make traps look quick."""
    simulate(load_protocol("planning"), 2, tmp_path, seed=1)
    results = analyze(tmp_path, Options(splits=1)).results["planning"]
    means = {row["kind"]: row["execution_ms"]["mean"] for row in results["by_kind"]}
    paired = results["trap_cost"]["execution_ms"]["mean"]
    assert means["trap"] - means["twin"] == pytest.approx(paired)


@pytest.mark.slow
def test_planning_is_told_from_remembering(tmp_path):
    planted = {"planning_interaction": 90, "memory_interaction": -40}
    simulate(load_protocol("planning-memory"), 12, tmp_path, seed=2, effects=planted)
    found = analyze(tmp_path, Options(splits=100))
    results = found.results
    for name, ms in (planted | {"load_interaction": 50}).items():
        low, high = results["effects"][name]["ci95_ms"]
        assert abs(results["effects"][name]["mean_ms"] - ms) < 0.75 * (high - low) < 50, name

    times = defaultdict(list)
    for path in tmp_path.glob("*_trials.csv"):
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
            if (row["phase"], row["correct"]) == ("test", "1") and float(row["rt_ms"]) >= 200:
                times[row["load"], row["congruency"], row["participant"]].append(
                    float(row["rt_ms"])
                )
    stroop = defaultdict(float)
    for (load, congruency, _), own in times.items():
        stroop[load] += fmean(own) / 12 * (1 if congruency == "incongruent" else -1)
    assert {load: row["mean_ms"] for load, row in results["load"].items()} == pytest.approx(stroop)
    planning = results["effects"]["planning_interaction"]["mean_ms"]
    assert planning == pytest.approx(stroop["plan"] - stroop["memory"])
    assert results["effects"]["stroop"]["mean_ms"] == pytest.approx(fmean(stroop.values()), abs=2)
    assert results["planning"]["solutions_held"]["held"]
    assert results["planning"]["moves_by_mouse"] == 1
    assert f"planning it added {planning:.0f} ms to the effect" in json.dumps(results)


def test_solutions_that_were_not_held_and_mixed_devices_are_reported():
    rows = [*boards("a", 12), *(row | {"load": "memory"} for row in boards("a", 2))]
    moves = pd.DataFrame({"participant": ["a", "b"], "source_key": ["mouse", "s"], "phase": "test"})
    results = analysed(*rows, moves=moves).results
    planning, said = results["planning"], json.dumps(results)
    assert (planning["plans_held"]["held"], planning["solutions_held"]["held"]) == (True, False)
    assert "Shown solutions were not shown to be held: 16.7% of memory boards" in said
    assert "1 of 2 Skip-Bo moves were made by mouse" in said
