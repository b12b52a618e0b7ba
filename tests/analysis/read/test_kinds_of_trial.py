"""Retries, misses, errors with no time, means, and tasks that are not Stroop's."""

import json

import pytest

from strooplab.analysis.read.dataset import Design
from support import exports as x
from support.exports import found, read, refusal, save, truth


@pytest.mark.parametrize("builder", [1, 2])
@pytest.mark.parametrize("restarts", [False, True])
def test_gorilla_counts_each_screen_once(tmp_path, builder, restarts):
    kind, late = (("Zone Type", "timelimit_screen"), ("Response Type", "timedOut"))[builder - 1]
    rows = []
    for row in x.gorilla_rows("a", builder):
        if restarts and row.get("display") == "trials":
            row["Trial Number"] %= 12
        rows.append(row)
        if row.get("Screen Number") == 2 and row[kind] != late:
            rows += [row | {"Correct": 1, "Reaction Time": 1700}] * (not row["Correct"])
            rows.append(row | {kind: late, "Correct": 0, "Reaction Time": 2000.4})
    data = read(save(tmp_path, "a.csv", rows))
    assert found(data) == truth("a")
    assert data.left_out["a time limit after the response"] == 23 + 4


@pytest.mark.parametrize(
    "stimulus", [lambda n: f"img/item{n}.png", lambda n: f"<p id='w{n}'>WORD</p>", lambda n: "+"]
)
def test_a_jspsych_miss_with_no_verdict_is_not_a_fixation(tmp_path, stimulus):
    rows = []
    for n, t in enumerate(x.trials("a")):
        shared = {"trial_type": "keyboard", "condition": t.condition}
        rows.append(shared | {"trial_index": 2 * n, "stimulus": "<b>+</b>", "rt": None})
        cells = {"stimulus": stimulus(n), "rt": t.rt, "correct": t.rt and t.correct}
        rows.append(shared | {"trial_index": 2 * n + 1} | cells)
    assert found(read(save(tmp_path, "a.json", json.dumps(rows)))) == truth("a")


def test_a_jspsych_trial_tagged_as_the_test_is_never_practice(tmp_path):
    rows = x.jspsych_rows("a")
    for row in rows[:9]:
        row["task"] = None
    rows[0]["task"] = "practice_intro"
    rows.append(rows[0] | {"task": "test_over", "trial_index": 99})
    assert found(read(save(tmp_path, "a.csv", rows))) == truth("a")


def test_psychopy_mouse_clicks(tmp_path):
    rows = x.psychopy_rows("a", keys="mouse")
    for n, row in enumerate(rows[1:]):
        time = row.pop("mouse.rt")
        del row["mouse.keys"]
        row |= {"mouse.x": (n * 7 % 11 - 5) / 9, "mouse.time": f"[{time}]"}
    assert found(read(save(tmp_path, "a.csv", rows))) == truth("a")


def test_a_true_or_false_column_is_no_time(tmp_path):
    rows = [row | {"is.artifactual.rt": row["trial"] == 3} for row in x.plain_rows("a")]
    assert found(read(save(tmp_path, "a.csv", rows))) == truth("a")


def test_a_summary_typed_beside_the_trials_offers_no_second_id(tmp_path):
    rows = x.plain_rows("a", "b")
    rows[0]["Participant"], rows[1]["Participant"] = "a", "b"
    assert found(read(save(tmp_path, "a.csv", rows))) == truth("a", "b")


def test_errors_that_have_no_time_are_not_misses(tmp_path):
    rows = x.plain_rows(*"abcd")
    assert "untimed" not in read(save(tmp_path, "a.csv", rows)).trials
    withheld = [row | {"rt": row["rt"] if row["correct"] else ""} for row in rows]
    trials = read(save(tmp_path, "a.csv", withheld)).trials
    assert list(trials["untimed"]) == [not row["correct"] for row in rows]
    keyed = [row | {"key": "d" * bool(old["rt"])} for row, old in zip(withheld, rows, strict=True)]
    trials = read(save(tmp_path, "a.csv", keyed[:24])).trials
    assert list(trials.index[trials["untimed"]]) == [3, 10]


def test_the_errors_of_many_labs_3(reference):
    trials = read(reference / "sets" / "manylabs3" / "trials.csv.gz").trials
    assert trials["untimed"].equals(trials["rt_ms"].isna())
    assert (trials.groupby("participant")["correct"].mean() < 0.6).sum() == 32


def test_means_for_each_cell_of_a_larger_design_are_not_trials(tmp_path):
    rows = [
        {"id": n, "dose": dose, "condition": side, "rt": 600 + 9 * n + dose + 80 * len(side)}
        for n in range(6)
        for dose in (10, 20, 30)
        for side in ("con", "incon")
    ]
    data = read(save(tmp_path, "a.csv", rows))
    assert (data.per_person, len(data.trials)) == (True, 36)


def labelled(congruent, incongruent, **more):
    return [
        row | {"condition": congruent if row["condition"] == "congruent" else incongruent} | more
        for row in x.plain_rows("a")
    ]


@pytest.mark.parametrize(
    ("name", "rows", "options", "design"),
    [
        ("a.csv", labelled("con", "inc"), {}, Design()),
        ("a.csv", labelled(1, 2), {"congruent": "1", "incongruent": "2"}, Design()),
        ("a_flanker.csv", labelled("con", "inc"), {}, Design("flanker", False)),
        ("eriksen-flanker/a.csv", labelled("con", "inc"), {}, Design("flanker", False)),
        ("a.csv", labelled("con", "inc", task="Simon"), {}, Design("Simon", False)),
        ("a.csv", labelled("con", "inc", flanker="<"), {}, Design("flanker", False)),
        ("a.csv", labelled("con", "inc"), {"task": "Navon"}, Design("Navon", False)),
        ("simon/a.csv", x.psychopy_rows("a"), {}, Design()),
        (
            "a.csv",
            labelled("neutral", "threat"),
            {"congruent": "neutral", "incongruent": "threat"},
            Design("", False, "neutral", "threat"),
        ),
    ],
)
def test_what_the_task_is_called(tmp_path, name, rows, options, design):
    assert read(save(tmp_path, name, rows), **options).design == design


def test_two_tasks_in_two_folders_are_not_pooled(tmp_path):
    save(tmp_path, "simon/a.csv", x.plain_rows("a"))
    save(tmp_path, "flanker/b.csv", x.plain_rows("b"))
    assert "--protocol flanker" in refusal(tmp_path)
