"""Each tool's kind of file, with names unlike those of the real samples."""

import gzip
import json
from itertools import pairwise

import pytest

from strooplab.analysis.read.dataset import CORE_COLUMNS
from support import exports as x
from support.exports import found, read, refusal, save, truth


@pytest.mark.parametrize("kind", x.TOOLS)
def test_is_read_with_no_options(tmp_path, kind):
    name, pattern, content = x.TOOLS[kind]
    for who in ("007", "12"):
        save(tmp_path, pattern.format(who), content(who))
    data = read(tmp_path)
    prefix = "sub-" if kind == "bids" else ""
    assert found(data) == {prefix + who: want for who, want in truth("007", "12").items()}
    assert [file.format for file in data.files] == [name, name]
    assert data.rows_read == sum(file.rows for file in data.files)
    assert tuple(data.trials.columns[: len(CORE_COLUMNS)]) == CORE_COLUMNS
    assert list(data.trials["trial"].diff().iloc[1:24]) == [1] * 23
    for topic in ("Condition", "Participant", "Response time", "Accuracy", "No response"):
        assert any(line.startswith(topic) for line in data.decisions)


def test_files_of_several_tools_are_read_together(tmp_path):
    save(tmp_path, "a.csv.gz", gzip.compress(x.table(x.psychopy_rows("a")).encode()))
    save(tmp_path, "b.txt", x.eprime_text("b").encode("utf-16"))
    data = read(tmp_path)
    assert found(data) == truth("a", "b")
    assert "Format: E-Prime (b.txt)." in data.decisions


@pytest.mark.parametrize(
    "names",
    [
        {"keys": "antwort", "loop": "haupt", "practice_loop": "Uebung"},
        {"keys": "r2", "practice_keys": "r1", "practice_loop": "trainingLoop"},
        {"keys": "main", "practice_keys": "pracResp", "practice_loop": "trials_2"},
    ],
)
def test_psychopy_components_and_loops_under_other_names(tmp_path, names):
    assert found(read(save(tmp_path, "a.csv", x.psychopy_rows("a", **names)))) == truth("a")


def test_psychopy_after_r_has_tidied_the_names(tmp_path):
    header, rest = x.table(x.psychopy_rows("a")).split("\n", 1)
    text = header.replace(".", "_").replace("thisN", "this_n") + "\n" + rest
    assert found(read(save(tmp_path, "a.csv", text))) == truth("a")


def test_psychopy_short_first_loop_with_no_label_is_questioned(tmp_path):
    path = save(tmp_path, "a.csv", x.psychopy_rows("a", loop="trials_2", practice_loop="trials"))
    assert "@loop=trials" in refusal(path)
    assert found(read(path, drop=("@loop=trials",))) == truth("a")
    assert len(read(path, keep=("@loop=*",)).trials) == 28


def test_psychopy_two_scored_components_are_questioned(tmp_path):
    rows = x.psychopy_rows("a", keys="b", practice_keys="a", practice_loop="first")
    path = save(tmp_path, "a.csv", rows)
    assert "--rt-column b.rt" in refusal(path)
    assert found(read(path, rt_column="b.rt")) == truth("a")
    assert len(read(path, rt_column="a.rt,b.rt", keep=("@loop=*",)).trials) == 28


def test_psychopy_lists_and_the_columns_that_new_versions_repeat(tmp_path):
    rows = x.psychopy_rows("a")
    for row in rows[1:]:
        row["key_resp.rt"] = f"[{row['key_resp.rt']}]"
    for row in rows[5:]:
        row |= {f"trials.key_resp.{part}": row[f"key_resp.{part}"] for part in ("rt", "corr")}
    assert found(read(save(tmp_path, "a.csv", rows))) == truth("a")


def test_psychopy_side_files_are_skipped(tmp_path):
    save(tmp_path, "data/a.csv", x.psychopy_rows("a"))
    save(tmp_path, "data/gave_up.csv", x.psychopy_rows("b")[:1])
    save(tmp_path, "data/a.log", "0.1 EXP window")
    save(tmp_path, "data/atrials.csv", "congruent,n,resp.rt_mean,resp.rt_raw\n1,2,0.5,0.4\n")
    save(tmp_path, "conditions.csv", "text,letterColor,congruent\nred,red,1\nred,blue,0\n")
    data = read(tmp_path)
    assert found(data) == truth("a")
    assert len(data.notes) == 4


def test_jspsych_unlabelled_practice_is_questioned(tmp_path):
    path = save(tmp_path, "a.json", json.dumps(x.jspsych_rows("a", labelled=False)))
    assert "@part=1" in refusal(path)
    assert found(read(path, drop=("@part=1",))) == truth("a")


def test_jspsych_fixations_that_carry_the_condition_are_no_misses(tmp_path):
    rows = x.jspsych_rows("a")
    for before, row in pairwise(rows):
        if "correct" in row:
            before |= {"correct": False, "task": row["task"]}
    assert found(read(save(tmp_path, "a.json", json.dumps(rows)))) == truth("a")


@pytest.mark.parametrize(
    "wrap",
    [
        lambda a, b: json.dumps(a) + "\n" + json.dumps(b),
        lambda a, b: json.dumps(a) + json.dumps(b),
        lambda a, b: json.dumps(a + b),
        lambda a, b: json.dumps([{"data": a}, {"data": b}], indent=2),
        lambda a, b: json.dumps({"first": {"trials": a}, "second": {"trials": b}}),
        lambda a, b: "\n".join(json.dumps({"trialdata": row}) for row in a + b),
        lambda a, b: x.table(a + b),
    ],
)
def test_jspsych_runs_with_no_id_in_one_file_are_told_apart(tmp_path, wrap):
    runs = [[row | {"subject_id": None} for row in x.jspsych_rows(who)] for who in "ab"]
    data = read(save(tmp_path, "all.txt", wrap(*runs)))
    assert list(found(data).values()) == list(truth("a", "b").values())


def test_jspsych_id_given_on_one_screen_only(tmp_path):
    rows = x.jspsych_rows("a")
    rows[1:] = [row | {"subject_id": None} for row in rows[1:]]
    assert found(read(save(tmp_path, "run.json", json.dumps(rows)))) == truth("a")


def test_opensesame_second_response_in_each_trial_is_questioned(tmp_path):
    rows = x.opensesame_rows("a")
    for n, row in enumerate(rows):
        row |= {"correct_keys": row["correct"], "response_keys": row["response"]}
        row |= {"response_time": 300 + n, "response": "space", "correct": "undefined"}
    path = save(tmp_path, "a.csv", rows)
    assert "--rt-column response_time_keys" in refusal(path)
    assert found(read(path, rt_column="response_time_keys")) == truth("a")


def test_eprime_table_from_dataaid(tmp_path):
    rows = [
        {"ExperimentName": "Colours", "Subject": "a", "Procedure[Block]": procedure}
        | {"Congruency": t.condition, "Slide1.ACC[Trial]": int(t.correct)}
        | {"Slide1.RT[Trial]": t.rt or 0, "Slide1.RTTime[Trial]": 5000 * n}
        for procedure, some in (("PracticeProc", x.practice()), ("BlockProc", x.trials("a")))
        for n, t in enumerate(some)
    ]
    text = "C:\\data\\merged.emrg2\n" + x.table(rows, "\t")
    assert found(read(save(tmp_path, "merged.txt", text.encode("utf-16")))) == truth("a")


def test_eprime_log_cut_inside_a_frame(tmp_path):
    text = x.eprime_text("a")
    data = read(save(tmp_path, "a.txt", text[: text.rindex("Target.RT:") + 12]))
    assert found(data)["a"] == truth("a")["a"][:-1]
    assert "half written" in data.notes[0]


def test_bids_runs_sessions_and_other_tasks(tmp_path):
    for seed, name in enumerate(
        (
            "ses-1_task-stroop_run-1",
            "ses-1_task-stroop_run-2",
            "ses-2_task-stroop_run-1",
            "ses-1_task-flanker",
        )
    ):
        save(tmp_path, f"sub-01/sub-01_{name}_events.tsv", x.table(x.bids_rows(seed), "\t"))
    save(tmp_path, "dataset_description.json", '{"Name": "x", "BIDSVersion": "1.9.0"}')
    save(tmp_path, "participants.tsv", "participant_id\tage\nsub-01\t30\n")
    save(tmp_path, "derivatives/sub-02_task-stroop_events.tsv", x.table(x.bids_rows(9), "\t"))
    sizes = read(tmp_path).trials.groupby(["participant", "session", "block"]).size()
    assert sizes.to_dict() == {("sub-01", s, b): 24 for s, b in (("1", 1), ("1", 2), ("2", 1))}


def test_psytoolkit_needs_its_columns_named(tmp_path):
    for who in "ab":
        save(tmp_path, f"{who}.txt", x.psytoolkit_text(who))
    assert "--no-header --rt-column 8" in refusal(tmp_path)
    options = {"no_header": True, "rt_column": "8", "condition_column": "4", "accuracy_column": "7"}
    assert "--congruent 1 --incongruent 0" in refusal(tmp_path, **options)
    options |= {"congruent": ("1",), "incongruent": ("0",)}
    assert "--correct 1 --wrong 2 --missed 3" in refusal(tmp_path, **options)
    data = read(tmp_path, **options, correct=("1",), wrong=("2",), missed=("3",))
    assert found(data) == truth("a", "b")
