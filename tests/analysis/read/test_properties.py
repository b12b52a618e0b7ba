"""For every tool: merging or shuffling changes nothing, and everyone is accounted for."""

import json
import random

import pandas as pd
import pytest

from support import exports as x
from support.exports import found, read, save, truth

PEOPLE = ("a", "b", "c")


def eprime_rows(who):
    return [
        {"ExperimentName": "Colours", "Subject": who, "Procedure[Block]": procedure, "Trial": n}
        | {"Congruency": t.condition, "Slide1.ACC": int(t.correct), "Slide1.RT": t.rt or 0}
        for procedure, some in (("PracticeProc", x.practice()), ("BlockProc", x.trials(who)))
        for n, t in enumerate(some, 1)
    ]


def jspsych_between_screens(who):
    """Only the screens before each part say which trials are practice."""
    rows = x.jspsych_rows(who, labelled=False)
    rows[0]["trial_id"], rows[9]["trial_id"] = "practice_intro", "test_intro"
    return rows


def nested_psychopy(who):
    rows = [{"blocks.thisN": ""} | row for row in x.psychopy_rows(who)]
    for n, row in enumerate(rows[5:]):
        row |= {"blocks.thisN": n // 4, "trials.thisN": n % 4}
    return rows


# The rows of one person's file, and how rows are written.
FORMATS = {
    "plain": (x.plain_rows, x.table),
    "psychopy": (x.psychopy_rows, x.table),
    "psychopy-nested": (nested_psychopy, x.table),
    "jspsych-csv": (x.jspsych_rows, x.table),
    "jspsych-json": (x.jspsych_rows, json.dumps),
    "jspsych-screens": (jspsych_between_screens, x.table),
    "opensesame": (x.opensesame_rows, x.table),
    "osweb": (lambda who: [r | {"pid": who} for r in x.opensesame_rows(who)], json.dumps),
    "labjs-csv": (x.labjs_rows, x.table),
    "labjs-json": (x.labjs_rows, json.dumps),
    "eprime": (eprime_rows, x.table),
    "inquisit": (x.inquisit_rows, lambda rows: x.table(rows, "\t")),
    "gorilla-1": (x.gorilla_rows, x.table),
    "gorilla-2": (lambda who: x.gorilla_rows(who, 2), x.table),
    "bids": (lambda who: [{"participant_id": who} | r for r in x.bids_rows(who)], x.table),
}


def core(*datasets):
    columns = ["participant", "session", "trial", "task", "congruency", "correct", "rt_ms"]
    trials = pd.concat(data.trials[columns] for data in datasets)
    return trials.sort_values("participant", kind="stable").reset_index(drop=True)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_merged_file_gives_what_its_separate_files_give(tmp_path, kind):
    rows, write = FORMATS[kind]
    apart = [read(save(tmp_path, f"apart/{who}.txt", write(rows(who)))) for who in PEOPLE]
    everyone = [row for who in PEOPLE for row in rows(who)]
    merged = read(save(tmp_path, "all.txt", write(everyone)))
    assert found(merged) == truth(*PEOPLE)
    pd.testing.assert_frame_equal(core(merged), core(*apart))
    pd.testing.assert_frame_equal(core(merged), core(read(tmp_path / "apart")))
    assert merged.rows_read == len(everyone)
    assert merged.people_left_out == {}


@pytest.mark.parametrize("kind", [kind for kind in x.TOOLS if kind not in ("bids", "osweb")])
def test_files_pasted_end_to_end(tmp_path, kind):
    _, name, content = x.TOOLS[kind]
    text = "\n".join(map(content, PEOPLE))
    assert found(read(save(tmp_path, name.format("all"), text))) == truth(*PEOPLE)


@pytest.mark.parametrize("kind", FORMATS)
def test_any_order_of_the_rows_gives_the_same_trials(tmp_path, kind):
    rows, write = FORMATS[kind]
    everyone = [row for who in PEOPLE for row in rows(who)]
    want = read(save(tmp_path, "all.txt", write(everyone)))
    header = dict.fromkeys(name for row in everyone for name in row)
    rng = random.Random(kind)
    by_column = [sorted(everyone, key=lambda r: str(r.get(n))) for n in rng.sample([*header], 2)]
    for order in (everyone[::-1], rng.sample(everyone, len(everyone)), *by_column):
        got = read(save(tmp_path, "all.txt", write([header | row for row in order])))
        assert got.ordered
        assert got.left_out == want.left_out
        pd.testing.assert_frame_equal(core(got), core(want))


def test_without_a_trial_column_the_order_is_unknown_until_the_user_says(tmp_path):
    rows = [{k: v for k, v in row.items() if k != "trial"} for row in x.plain_rows(*PEOPLE)]
    random.Random(1).shuffle(rows)
    path = save(tmp_path, "all.csv", [row | {"nth": n} for n, row in enumerate(rows)])
    data = read(path)
    assert not data.ordered
    assert "--trial-column @row" in " ".join(data.decisions)
    assert {who: set(each) for who, each in found(data).items()} == {
        who: set(each) for who, each in truth(*PEOPLE).items()
    }
    assert read(path, trial_column="@row").ordered
    assert read(path, trial_column="nth").ordered


def test_psychopy_rows_that_were_deleted_leave_a_gap(tmp_path):
    rows = [row for row in x.psychopy_rows("a") if row.get("trials.thisN") != 2]
    assert list(read(save(tmp_path, "a.csv", rows)).trials["trial"][:4]) == [1, 2, 4, 5]


@pytest.mark.parametrize("merged", [True, False])
@pytest.mark.parametrize(
    "kind", [k for k in FORMATS if k not in ("plain", "bids", "jspsych-screens")]
)
def test_someone_who_left_during_practice_is_named(tmp_path, kind, merged):
    rows, write = FORMATS[kind]
    header = dict.fromkeys(name for row in rows("b") for name in row)
    files = {"a": rows("a"), "b": [header | row for row in rows("b")[:4]], "c": rows("c")}
    if merged:
        files = {"all": [row for each in files.values() for row in each]}
    for name, each in files.items():
        save(tmp_path, f"{name}.txt", write(each))
    data = read(tmp_path)
    assert found(data) == truth("a", "c")
    assert data.people_left_out == {"b": "practice"}
    assert data.rows_read == sum(map(len, files.values())) == sum(f.rows for f in data.files)


def test_people_who_are_dropped_damaged_or_copied_are_named(tmp_path):
    rows = x.plain_rows(*"abcd")
    rows[30]["rt"] = "7.45E+18"
    data = read(save(tmp_path, "all.csv", rows), drop=("subject=d",), skip_damaged=True)
    assert data.people_left_out == {"b": "damaged", "d": "--drop"}
    nameless = [{k: v for k, v in row.items() if k != "subject"} for row in x.plain_rows("a")]
    save(tmp_path, "two/a.csv", nameless)
    save(tmp_path, "two/b.csv", x.table(nameless, ";"))
    assert read(tmp_path / "two").people_left_out == {"b": "given twice"}
