"""Real exports give the numbers that were worked out for them, or the right refusal."""

import json
import re

import pandas as pd
import pytest

from strooplab.analysis.read import ReadOptions, read_logs
from strooplab.analysis.read.intake import Intake
from strooplab.analysis.read.load import read_any
from strooplab.stimuli.errors import StrooplabError

NO_HEADER = {
    "no_header": True,
    "participant_column": ("1",),
    "rt_column": "15",
    "accuracy_column": "14",
    "missed": ("-3",),
}
OPTIONS = {
    "bids-ds000164": {},
    "eprime-utf16": {},
    "inquisit-tutorial": {"participant_column": ("@run",)},
    "jspsych-expfactory": {},
    "labjs-class-sheet": {"skip_damaged": True},
    "opensesame-classroom": {"keep": ("task=naming",), "participant_column": ("@file",)},
    "osweb-jatos": {"keep": ("block=naming",)},
    "plaintext-loeffler": NO_HEADER,
    "psychojs-demo": {},
    "psychopy-2018": {},
    "psychopy-practice-loop": {},
    "voicekey-pss": {},
}


def expected(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


def assert_matches(trials, want):
    other = 40 * ("negative_prime" in want["untrimmed"]["mean_rt_ms"])  # a fourth condition
    answered = trials["rt_ms"].notna()
    assert len(trials) == want["n_trials"] - other
    assert (~answered).sum() == want["n_no_response"]
    assert (answered & (trials["correct"] == 0)).sum() == want["n_wrong"]
    valid = trials[answered & (trials["correct"] == 1)]
    window = valid[valid["rt_ms"].between(200, 3000)]
    for rows, values in ((valid, want["untrimmed"]), (window, want["window_200_3000"])):
        for name in ("n_valid_by_condition", "mean_rt_ms"):
            values[name].pop("negative_prime", None)
        times = rows.groupby("congruency")["rt_ms"]
        assert times.size().to_dict() == values["n_valid_by_condition"]
        assert times.mean().to_dict() == pytest.approx(values["mean_rt_ms"], abs=1e-5)


@pytest.mark.parametrize("name", OPTIONS)
def test_each_participant_has_the_expected_numbers(reference, name):
    folder = reference / "logs" / name
    data = read_any(Intake([folder], ReadOptions(**OPTIONS[name])))
    files = {k: v for k, v in expected(folder)["files"].items() if "simon" not in k}
    people = {who: want for file in files.values() for who, want in file.items()}
    got = dict(list(data.trials.groupby("participant", sort=False)))
    if name in ("inquisit-tutorial", "osweb-jatos"):  # runs, which have no names of their own
        got = dict(zip(people, got.values(), strict=True))
    assert got.keys() == people.keys()
    for who, want in people.items():
        assert_matches(got[who], want)
    assert sum(file.rows for file in data.files) <= data.rows_read


def test_the_simon_run_is_set_aside_but_can_be_chosen(reference):
    folder = reference / "logs" / "psychopy-2018"
    assert any('"simon"' in note for note in read_logs(folder).notes)
    data = read_logs(folder, ReadOptions(protocol=("simon",)))
    assert_matches(data.trials, expected(folder)["files"]["p01_simon_2018_May_03_2013.csv"]["p01"])
    assert any("not a Stroop task" in note for note in data.notes)


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("eprime-utf16", ["no Stroop contrast", "768 trials are incongruent"]),
        ("gorilla-not-stroop", ["no Stroop contrast"]),
        ("inquisit-tutorial", ["--participant-column @run"]),
        ("opensesame-classroom", ["--keep task=naming", "--participant-column @file"]),
        ("osweb-jatos", ["--keep block=naming"]),
        ("plaintext-loeffler", ["--no-header", '15: "0.7782"']),
    ],
)
def test_refusals_say_why(reference, name, phrases):
    with pytest.raises(StrooplabError) as refusal:
        read_logs(reference / "logs" / name)
    for phrase in phrases:
        assert phrase in str(refusal.value)


def test_everyone_damaged_in_the_class_sheet_is_named_with_a_line(reference):
    folder = reference / "logs" / "labjs-class-sheet"
    with pytest.raises(StrooplabError, match="--skip-damaged") as refusal:
        read_logs(folder)
    named = re.findall(r'class_sheet.csv, line (\d+): participant "(\w+)"', str(refusal.value))
    assert {who for _, who in named} == set(expected(folder)["damaged"])
    lines = (folder / "class_sheet.csv").read_text(encoding="utf-8").split("\n")
    assert all(lines[int(line) - 1].startswith(f"{who},Stroop screen") for line, who in named)


@pytest.mark.parametrize("name", ["dmcfun-flanker", "hedge2018", "lin2020", "manylabs3", "prepdat"])
def test_plain_data_sets_come_back_as_pandas_reads_them(reference, name):
    (path,) = (reference / "sets" / name).glob("trials.csv*")
    want = pd.read_csv(path, dtype={"participant": str, "session": str})
    want = want.rename(columns={"condition": "congruency"})
    want.loc[(want["rt_ms"] == 0) & (want["correct"] == 0), "rt_ms"] = None
    if name == "manylabs3":  # whose rows are not in the order they were run
        want = want.iloc[
            want[["participant", "trial"]].astype(int).sort_values(["participant", "trial"]).index
        ]
        want = want.reset_index(drop=True)
    columns = ["participant", "session", "block", "trial", "congruency", "correct", "rt_ms"]
    got = read_logs(path).trials
    pd.testing.assert_frame_equal(got[columns], want[columns], check_dtype=False)


@pytest.mark.parametrize(
    "path", ["udacity24", "udacity24/stroop_semicolon_decimal_comma.csv", "lakens"]
)
def test_tables_with_a_row_for_each_person(reference, path):
    want = pd.read_csv(reference / "sets" / path.split("/")[0] / "pairs.csv")
    data = read_logs(reference / "sets" / path)
    assert (data.per_person, data.unit) == (True, "s")
    for name in ("Congruent", "Incongruent"):
        got = data.trials.loc[data.trials["congruency"] == name.lower(), "rt_ms"]
        assert list(got) == pytest.approx(list(want[name] * 1000))
