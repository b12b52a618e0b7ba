"""What is worked out from a plain table, and where the reader stops to ask."""

import shlex

import pytest

from strooplab.analysis.read import read_participants
from strooplab.stimuli.errors import StrooplabError
from support import exports as x
from support.exports import found, read, refusal, save, truth
from support.paths import FROZEN

GERMAN = {"red": "ROT", "green": "GRÜN", "blue": "BLAU"}
HEX = {"red": "#FF0000", "green": "#008000", "blue": "rgb(0, 0, 255)"}


def write(folder, cells, without, people=("a", "b")):
    """A plain table in which `cells` gives each trial's columns in place of those `without`."""
    rows = x.plain_rows(*people)
    every = [t for who in people for t in x.trials(who)]
    for row, trial in zip(rows, every, strict=True):
        for name in without.split():
            del row[name]
        row |= cells(trial)
    return save(folder, "data.csv", rows)


def coded(name, congruent, incongruent):
    return lambda t: {name: congruent if t.congruent else incongruent}


@pytest.mark.parametrize(
    "cells",
    [
        coded("cond", "C", "I"),
        coded("trial_type", "con", "inc"),
        coded("x", "cong", "incong"),
        coded("Bedingung", "kongruent", "inkongruent"),
        coded("type", "Compatible", "Incompatible"),
        coded("type", "main_congruent", "main_incongruent"),
        coded("type", "maincongruent", "mainincongruent"),
        coded("type", "congruent", "non-congruent"),
        coded("type", "no conflict", "conflict"),
        coded("condition", "match", "mismatch"),
        coded("isCongruent", "yes", "no"),
        coded("congruent", "1.0", "0.0"),
        coded("incongruent", 0, 1),
        coded("congruency", "WAHR", "FALSCH"),
        lambda t: {"word": t.word.upper(), "ink": t.ink},
        lambda t: {"Wort": GERMAN[t.word], "Farbe": t.ink},
        lambda t: {"text": t.word, "font_color": HEX[t.ink]},
        lambda t: {"word": t.word, "ink": [1 if c == t.ink else -1 for c in x.COLOURS]},
        lambda t: {"word": t.word + "ish", "colour": t.ink + "ish"},
        lambda t: {"image": f"stims/{t.word}_in_{t.ink}.png"},
        lambda t: {"word": t.word, "color": t.ink, "condition": int(not t.congruent)},
        lambda t: {"congruency": t.condition, "prev_congruency": "congruent"},
        lambda t: {"congruency": t.condition, "list": "mostly_congruent"},
    ],
)
def test_condition(tmp_path, cells):
    assert found(read(write(tmp_path, cells, "condition"))) == truth("a", "b")


@pytest.mark.parametrize(
    "cells",
    [
        lambda t: {"RT (s)": x.seconds(t)},
        lambda t: {"latency": x.seconds(t)},
        lambda t: {"Reaction Time": t.rt or -1},
        lambda t: {"Reaktionszeit": t.rt or 0},
        lambda t: {"responseTime": t.rt or "None"},
        lambda t: {"RT": t.rt or "timeout"},
        lambda t: {"RT": t.rt or 2000},
        lambda t: {"RT": t.rt or 9999},
        lambda t: {"RT": t.rt or 1777, "response": t.response},
        lambda t: {"RT": t.rt or 1777, "timed_out": t.rt is None},
        lambda t: {"RT": f"{t.rt} ms" if t.rt else ""},
        lambda t: {"RT": f"{t.rt:,}" if t.rt else ""},
        lambda t: {"time": t.rt},
        lambda t: {"rt": x.seconds(t), "rt_ms": t.rt},
        lambda t: {"rt": t.rt, "log_rt": 6.5, "mean_rt": 700, "prev_rt": 555},
    ],
)
def test_response_time_and_misses(tmp_path, cells):
    assert found(read(write(tmp_path, cells, "rt"))) == truth("a", "b")


@pytest.mark.parametrize(
    "cells",
    [
        lambda t: {"ACC": float(t.correct)},
        lambda t: {"error": int(not t.correct)},
        lambda t: {"is_correct": "VRAI" if t.correct else "FAUX"},
        lambda t: {"result": "correct" if t.correct else "wrong" if t.rt else "too slow"},
        lambda t: {"response": t.response, "corrAns": t.ink},
        lambda t: {"key": t.response and t.response[0], "correct": t.ink[0]},
        lambda t: {"response": t.response, "word": t.word, "ink": t.ink},
    ],
)
def test_accuracy(tmp_path, cells):
    assert found(read(write(tmp_path, cells, "correct"))) == truth("a", "b")


def test_with_nothing_that_could_be_accuracy_every_response_counts(tmp_path):
    data = read(write(tmp_path, lambda t: {}, "correct"))
    assert data.trials["correct"].sum() == 46
    assert "Accuracy: not recorded, so every response counts as right." in data.decisions


def as_options(flags):
    """The ReadOptions that a piece of a command line stands for."""
    words, options = shlex.split(flags), {}
    for flag, value in zip(words[::2], words[1::2], strict=True):
        name = flag[2:].replace("-", "_")
        many = name == "participant_column" or not name.endswith(("column", "unit"))
        options[name] = (*options.get(name, ()), value) if many else value
    return options


@pytest.mark.parametrize(
    ("cells", "without", "flags"),
    [
        (lambda t: {"rt2": (t.rt or 0) + 120}, "", "--rt-column rt"),
        (lambda t: {"speed": t.rt}, "rt", "--rt-column speed"),
        (lambda t: {"rt_s": t.rt}, "rt", "--rt-unit ms"),
        (lambda t: {"rt_ms": x.seconds(t)}, "rt", "--rt-unit s"),
        (coded("cond", 0, 1), "condition", "--condition-column cond --congruent 0 --incongruent 1"),
        (
            coded("congruency", 1, 0),
            "condition",
            "--condition-column congruency --congruent 1 --incongruent 0",
        ),
        (
            coded("congruent", 1, 2),
            "condition",
            "--condition-column congruent --congruent 1 --incongruent 2",
        ),
        (coded("congruent", 0, 1), "", "--condition-column condition"),
        (
            lambda t: {"congruent": int(not t.congruent), "word": t.word, "ink": t.ink},
            "condition",
            "--word-column word --ink-column ink",
        ),
        (lambda t: {"good": int(t.correct)}, "correct", "--accuracy-column good"),
        (lambda t: {"acc": 1}, "", "--accuracy-column correct"),
        (
            lambda t: {"status": 1 if t.correct else 2 if t.rt else 3},
            "correct",
            "--accuracy-column status --correct 1 --wrong 2 --missed 3",
        ),
        (lambda t: {"participant": "same"}, "", "--participant-column subject"),
    ],
)
def test_ambiguity_stops_with_the_option_that_settles_it(tmp_path, cells, without, flags):
    path = write(tmp_path, cells, without)
    message = refusal(path)
    assert flags in message
    assert "data.csv" in message
    assert found(read(path, **as_options(flags))) == truth("a", "b")


def test_a_colour_word_we_do_not_know_is_not_taken_for_neutral(tmp_path):
    path = write(
        tmp_path, lambda t: {"word": t.word.replace("blue", "glas"), "ink": t.ink}, "condition"
    )
    assert '"glas" may name the ink "blue"' in refusal(path)


def test_neutral_words_are_not_hidden_in_a_true_or_false_column(tmp_path):
    def cells(t):
        neutral = (t.word, t.ink) == ("red", "blue")
        return {"word": "XXXX" if neutral else t.word, "ink": t.ink, "congruent": t.congruent}

    path = write(tmp_path, cells, "condition")
    assert '"XXXX"' in refusal(path)
    data = read(path, word_column="word", ink_column="ink")
    assert (data.trials["congruency"] == "neutral").sum() == 4


@pytest.mark.parametrize(
    ("name", "first", "later"),
    [
        ("phase", "Practice", "test"),
        ("block", "training", "1"),
        ("is_practice", "1", "0"),
        ("Teil", "practice", "x"),
        ("blocktype", "Übung", "Test"),
    ],
)
def test_practice(tmp_path, name, first, later):
    rows = [row | {name: first, "subject": "a"} for row in x.plain_rows("z")[:6]]
    data = read(save(tmp_path, "a.csv", rows + [row | {name: later} for row in x.plain_rows("a")]))
    assert found(data) == truth("a")
    assert data.left_out == {"practice": 6}


@pytest.mark.parametrize("name", ["group", "group_type", "session"])
def test_a_training_group_is_not_practice(tmp_path, name):
    rows = [
        r | {name: "training" if r["subject"] == "a" else "waiting"} for r in x.plain_rows(*"abc")
    ]
    assert found(read(save(tmp_path, "a.csv", rows))) == truth(*"abc")


@pytest.mark.parametrize(
    ("name", "ink", "word"),
    [
        ("task", "colour", "word"),
        ("part", "Color naming", "Word reading"),
        ("x", "naming", "reading"),
    ],
)
def test_reading_and_naming_are_never_pooled(tmp_path, name, ink, word):
    rows = [row | {name: ink} for row in x.plain_rows("a")]
    rows += [row | {name: word, "subject": "a"} for row in x.plain_rows("z")]
    path = save(tmp_path, "a.csv", rows)
    assert f"{name}={ink}" in refusal(path)
    assert found(read(path, keep=(f"{name}={ink}",))) == truth("a")
    assert list(read(path, keep=(f"{name}=*",)).trials["task"]) == ["ink"] * 24 + ["word"] * 24


def test_another_task_in_the_same_file_is_questioned(tmp_path):
    rows = [
        r | {"test": "Stroop" if r["subject"] == "a" else "Flanker"} for r in x.plain_rows(*"ab")
    ]
    assert "--keep test=Stroop" in refusal(save(tmp_path, "a.csv", rows))


def test_two_experiments_are_not_pooled_unasked(tmp_path):
    for who in "ab":
        save(
            tmp_path, f"{who}.csv", [r | {"expName": f"stroop_{who}"} for r in x.psychopy_rows(who)]
        )
    assert "--protocol stroop_a or --protocol stroop_b" in refusal(tmp_path)
    assert found(read(tmp_path, protocol=("stroop_b",))) == truth("b")
    assert found(read(tmp_path, pool_protocols=True)) == truth("a", "b")


def test_one_id_in_two_files(tmp_path):
    for who in "ab":
        save(tmp_path, f"{who}.csv", [row | {"subject": 1} for row in x.plain_rows(who)])
    message = refusal(tmp_path)
    assert "--participant-column @file" in message
    assert "--session-column @file" in message
    assert found(read(tmp_path, participant_column=("@file",))) == truth("a", "b")
    assert list(read(tmp_path, session_column="@file").trials["session"].unique()) == ["1", "2"]


def test_one_id_for_two_people_in_one_file(tmp_path):
    rows = [row | {"subject": row["subject"].replace("d", "a")} for row in x.plain_rows(*"abcd")]
    assert '"a" also has a run' in refusal(save(tmp_path, "all.csv", rows))


def test_ids_that_start_again_in_each_study(tmp_path):
    rows = [row | {"study": row["subject"], "subject": 1} for row in x.plain_rows(*"ab")]
    path = save(tmp_path, "all.csv", rows)
    assert "--participant-column study --participant-column subject" in refusal(path)
    assert set(found(read(path, participant_column=("study", "subject")))) == {"a_1", "b_1"}


@pytest.mark.parametrize("name", ["kohde", "code"])
def test_an_id_column_with_a_strange_name_is_not_taken_for_one_person(tmp_path, name):
    rows = [{name: row.pop("subject")} | row for row in x.plain_rows(*"abc")]
    path = save(tmp_path, "all.csv", rows)
    assert f"--participant-column {name}" in refusal(path)
    assert found(read(path, participant_column=(name,))) == truth(*"abc")


def nameless(who):
    return [{k: v for k, v in row.items() if k != "subject"} for row in x.plain_rows(who)]


def test_people_pasted_together_with_no_id(tmp_path):
    path = save(tmp_path, "all.csv", nameless("a") + nameless("b"))
    assert "--participant-column @run" in refusal(path)
    data = read(path, participant_column=("@run",))
    assert list(found(data).values()) == list(truth("a", "b").values())


def test_a_short_first_phase_with_an_unknown_label_is_questioned(tmp_path):
    rows = [row | {"phase": "P" if row["trial"] < 5 else "E"} for row in x.plain_rows(*"ab")]
    assert "--drop phase=P" in refusal(save(tmp_path, "all.csv", rows))


def test_the_file_name_gives_participant_and_session(tmp_path):
    for name in ("p1_session1", "p1_session2", "p2_session1"):
        save(tmp_path, f"{name}.csv", nameless(name))
    sizes = read(tmp_path).trials.groupby(["participant", "session"]).size()
    assert sizes.to_dict() == {("p1", "1"): 24, ("p1", "2"): 24, ("p2", "1"): 24}


def test_practice_and_reading_in_files_of_their_own(tmp_path):
    for name, who in (("a_practice", "x"), ("a_reading", "y"), ("a_naming", "a")):
        save(tmp_path, f"{name}.csv", [row | {"subject": "a"} for row in x.plain_rows(who)])
    assert "@task=naming" in refusal(tmp_path)
    assert found(read(tmp_path, keep=("@task=naming",))) == truth("a")


def test_errors_marked_in_the_condition_are_not_counted_as_right(tmp_path):
    def cells(t):
        return {"type": f"{t.condition}_{'correct' if t.correct else 'error'}"}

    path = write(tmp_path, cells, "condition correct")
    assert "--accuracy-column type" in refusal(path)
    data = read(path, accuracy_column="type", correct=("*_correct",), wrong=("*_error",))
    assert found(data) == truth("a", "b")


def test_files_of_one_name_in_a_folder_each(tmp_path):
    for who in "ab":
        save(tmp_path, f"{who}/data.csv", nameless(who))
    assert "--participant-column @folder" in refusal(tmp_path)
    assert found(read(tmp_path, participant_column=("@folder",))) == truth("a", "b")


def test_trials_left_out_leave_a_gap_in_the_numbers(tmp_path):
    rows = [{k: v for k, v in row.items() if k != "trial"} for row in x.plain_rows("a")]
    rows[2]["condition"], rows[7]["rt"] = "catch", 333
    data = read(save(tmp_path, "a.csv", rows), drop=("rt=333",))
    assert list(data.trials["trial"][:7]) == [1, 2, 4, 5, 6, 7, 9]
    assert 'line 4: left out 1 row whose condition is "catch"' in data.notes[0]


def test_other_columns_are_carried_along(tmp_path):
    data = read(write(tmp_path, lambda t: {"dose": 20, "code": "007", "phase": "pre"}, ""))
    assert data.trials.loc[0, ["dose", "code", "file_phase", "phase"]].tolist() == [
        20,
        "007",
        "pre",
        "test",
    ]


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"rt_column": "rtt"}, 'Did you mean "rt"?'),
        ({"drop": ("subject=zz",)}, "matches no row"),
        ({"keep": ("subject",)}, "COLUMN=VALUE"),
        ({"rt_unit": "minutes"}, "must be ms or s"),
        ({"congruent": ("*congruent",), "incongruent": ("in*",)}, "Give each value to one"),
        ({"keep": ("condition=congruent",)}, "no Stroop contrast"),
    ],
)
def test_mistaken_options(tmp_path, options, phrase):
    assert phrase in refusal(write(tmp_path, lambda t: {}, ""), **options)


MAPPING = FROZEN / "mapping-v1.toml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_the_frozen_mapping_file_however_notepad_saves_it(tmp_path, encoding):
    text = "# Größe\n" + MAPPING.read_text(encoding="utf-8")
    mapping = save(tmp_path, "map.toml", text.replace("\n", "\r\n").encode(encoding))
    save(tmp_path, "a.txt", x.psytoolkit_text("a") + "training red red 1 1 1 1 777\n")
    assert found(read(tmp_path, mapping=mapping)) == truth("a")


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ('rt_colum = "x"', 'Did you mean "rt_column"?'),
        ('no_header = "no"', "true or false"),
        ("keep = [[1]]", "must be a name"),
        ("rt_column = “x”", "straight quotes"),
    ],
)
def test_mistakes_in_a_mapping_file(tmp_path, text, phrase):
    message = refusal(write(tmp_path, lambda t: {}, ""), mapping=save(tmp_path, "m.toml", text))
    assert "m.toml" in message
    assert phrase in message


def test_an_option_overrules_the_mapping_file(tmp_path):
    mapping = save(tmp_path, "m.toml", 'rt-column = "trial"')
    data = read(write(tmp_path, lambda t: {}, ""), mapping=mapping, rt_column="rt")
    assert found(data) == truth("a", "b")


def test_participants_table(tmp_path):
    path = save(
        tmp_path, "p.csv", "Groups\nSubject;group;age\n7;old;71,5\nP2;young;20\n".encode("utf-16")
    )
    table = read_participants(path, ["007", "p2"])
    assert table.to_numpy().tolist() == [["007", "old", 71.5], ["p2", "young", 20]]
    with pytest.raises(StrooplabError, match=r'line 2: "7" has 2 rows'):
        read_participants(save(tmp_path, "p.csv", "id,group\n7,a\n7,b\n"))
