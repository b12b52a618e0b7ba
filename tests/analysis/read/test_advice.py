"""Every choice that a refusal offers leads to a result, and one of them to the right result."""

import json
import random
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from strooplab.analysis.read import ReadOptions, findings
from strooplab.analysis.read.options import matcher
from support import exports as x
from support.exports import found, outcomes, read, refusal, save, truth

CASES = Path(__file__).with_name("cases")


def plain(cells, without="", people="ab"):
    every = [t for who in people for t in x.trials(who)]
    return [
        {name: value for name, value in row.items() if name not in without.split()} | cells(t)
        for row, t in zip(x.plain_rows(*people), every, strict=True)
    ]


def restarting(name):
    return [
        row | {name: "xy"[row["subject"] > "b"], "subject": "ac".count(row["subject"])}
        for row in x.plain_rows(*"abcd")
    ]


def shuffled_jspsych():
    rows = [r | {"subject_id": None, "koehenkilo": w} for w in "ab" for r in x.jspsych_rows(w)]
    return random.Random(2).sample(rows, len(rows))


def two_tasks(name, labels, reads=False):
    def cells(label):
        return lambda t: {name: label, "word": t.word, "ink": t.ink, "response": t.response}

    other = plain(cells(labels[1]), people="yz")
    for row in other:
        row |= {"subject": "ab"[row["subject"] == "z"], "trial": row["trial"] + 24}
        row["response"] = row["word"] if reads else row["response"]
    return plain(cells(labels[0])) + other


DOUBTS = {
    "two times": lambda: plain(lambda t: {"rt 2 ($)": (t.rt or 0) + 120}),
    "no name for the time": lambda: plain(lambda t: {"how fast?": t.rt}, "rt"),
    "a word for a miss": lambda: plain(lambda t: {"rt": t.rt or "zu langsam"}),
    "unit": lambda: plain(lambda t: {"rt_s": t.rt}, "rt"),
    "signed codes": lambda: plain(lambda t: {"cond": 1 if t.congruent else -1}, "condition"),
    "a mistyped congruent": lambda: plain(
        lambda t: {"condition": "cngrt" if t.congruent else "incongruent"}
    ),
    "an unknown word for incongruent": lambda: plain(
        lambda t: {"condition": "congruent" if t.congruent else "hard one"}
    ),
    "four codes": lambda: plain(
        lambda t: {"cond": 1 + 2 * t.congruent + (t.ink == "red")}, "condition"
    ),
    "codes under no known name": lambda: plain(lambda t: {"x": "AB"[t.congruent]}, "condition"),
    "colours under no known name": lambda: plain(lambda t: {"p": t.word, "q": t.ink}, "condition"),
    "two conditions": lambda: plain(lambda t: {"congruent": int(not t.congruent)}),
    "codes against colours": lambda: plain(
        lambda t: {"congruency": int(t.congruent == bool(t.rt)), "word": t.word, "ink": t.ink},
        "condition",
    ),
    "kinds of error": lambda: plain(
        lambda t: {"correct": "richtig" if t.correct else "falsche Farbe" if t.rt else "zu spät"}
    ),
    "one and two": lambda: plain(lambda t: {"correct": 1 + t.correct}),
    "verdicts against responses": lambda: plain(
        lambda t: {"correct": int(not t.correct), "response": t.response, "corrAns": t.ink}
    ),
    "ids in each group": lambda: restarting("Gruppe"),
    "ids in each unknown thing": lambda: restarting("ryhmä"),
    "ids in each file": lambda: {
        f"{g}.csv": restarting("g")[n : n + 48] for g, n in (("x", 0), ("y", 48))
    },
    "ids in each folder": lambda: {
        f"{'xy'[who > 'b']}/{'ac'.count(who)}.csv": plain(lambda t: {}, "subject", who)
        for who in "abcd"
    },
    "no id": lambda: plain(lambda t: {}, "subject"),
    "shuffled with a strange id": shuffled_jspsych,
    "reverse task": lambda: two_tasks("versie", ("stroop", "stroop omgekeerd")),
    "unknown tasks": lambda: two_tasks("tâche", ("T1", "T2")),
    "responses show two tasks": lambda: two_tasks("osa", ("p", "q"), reads=True),
    "short first block": lambda: x.psychopy_rows("a", loop="trials_2", practice_loop="trials"),
    "no header": lambda: {f"{who}.txt": x.psytoolkit_text(who) for who in "ab"},
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_advice_leads_to_the_right_trials(tmp_path, doubt):
    files = DOUBTS[doubt]()
    for name, content in (files if isinstance(files, dict) else {"data.csv": files}).items():
        save(tmp_path, name, content)
    assert "--" in refusal(tmp_path)
    people = "abcd" if "ids in" in doubt else "a" if "first" in doubt else "ab"
    most = 1 if doubt == "no header" else 8  # its four questions branch too widely
    results = [found(data).values() for data in outcomes(tmp_path, most=most)]
    wanted = truth(*people).values()
    assert any(len(got) == len(people) and all(each in got for each in wanted) for got in results)


def stroop(data):
    trials = data.trials.query("task == 'ink' and correct == 1 and 200 <= rt_ms <= 3000")
    means = trials.groupby(["congruency", "participant"])["rt_ms"].mean()
    effects = means["incongruent"] - means["congruent"] if len(means) else means
    return len(effects), effects.mean()


# For the cases that give only a refusal: computed with pandas from the files.
RIGHT = {
    "codes-reversed-unchecked": (3, 99.356),
    "long-means-no-id": (8, 101.292),
    "responses-follow-the-word": (3, 89.327),
    "one-mistyped-group-cell": (6, 60.518),
}


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.iterdir()))
def test_inputs_modelled_on_public_files(name):
    case = json.loads((CASES / name / "case.json").read_text(encoding="utf-8"))
    words = iter(case.get("options", []))
    given = {word[2:].replace("-", "_"): word == "--no-header" or next(words) for word in words}
    given.pop("by", None)
    count, mean = RIGHT.get(name) or (case["right"]["stroop.n"], case["right"]["stroop.mean_ms"])
    results = outcomes(CASES / name / "data", ReadOptions(**given))
    assert (count, pytest.approx(mean, abs=0.01)) in map(stroop, results)
    if name == "one-mistyped-group-cell":
        assert 'line 2: group is "control"' in results[0].odd_cells["group"]
    elif len(results) > 1 or "right" not in case:
        message = refusal(CASES / name / "data", **given)
        assert all(words in message for words in case["refusal"])


def test_the_codes_offered_cover_the_column():
    with pytest.raises(findings.Refusal) as error:
        read(CASES / "signed-codes-advice" / "data")
    for each in error.value.questions[0].choices:
        sides = ("congruent", "incongruent", "neutral")
        assert sorted(c for side in sides for c in each.options.get(side, ())) == ["-1", "0", "1"]


def test_skipping_is_not_offered_where_nobody_would_be_left(tmp_path):
    rows = x.plain_rows(*"ab")
    rows[0]["rt"] = "7.45E+18"
    assert found(*outcomes(save(tmp_path, "a.csv", rows))) == truth("b")
    rows[30]["rt"] = "7.45E+18"
    assert "--skip-damaged" not in refusal(save(tmp_path, "a.csv", rows))


def test_an_option_for_some_files_does_not_stop_the_others(tmp_path):
    save(tmp_path, "a.csv", x.plain_rows("a"))
    save(tmp_path, "b.csv", plain(lambda t: {"speed": t.rt}, "rt", "b"))
    assert found(*outcomes(tmp_path)) == truth("a", "b")


VALUES = ["a b", "task=*", "-1", "a,b", "it's", 'say "x"', "$HOME", "50%", "a&b|c", "é(1)", "@file"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
def test_options_come_through_sh_unchanged():
    line = " ".join(findings.option("keep", value) for value in VALUES)
    printed = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {line}"], text=True)
    assert printed.replace("--keep\n", "").replace("--keep=", "").splitlines() == VALUES


@pytest.mark.parametrize("value", VALUES)
def test_options_on_windows_hold_nothing_that_powershell_or_cmd_would_expand(monkeypatch, value):
    monkeypatch.setattr(findings, "WINDOWS", True)
    typed = findings.option("keep", value)[7:]
    assert typed == "-1" or (typed[0] == typed[-1] == '"' and not set(typed[1:-1]) & set('"$%`!'))
    assert matcher(shlex.split(typed))(value)


def test_a_file_for_each_condition_may_also_hold_fillers(tmp_path):
    rows = x.plain_rows(*"ab")
    save(tmp_path, "whole/both.csv", rows)
    for side in ("congruent", "incongruent"):
        own = [row for row in rows if row["condition"] == side]
        filler = own[0] | {"condition": "filler", "trial": 99}
        save(tmp_path, f"apart/{side}.csv", [row | {side[:2]: 1} for row in [*own, filler]])
    apart, whole = (found(read(tmp_path / name)) for name in ("apart", "whole"))
    assert {who: set(apart[who]) for who in apart} == {who: set(whole[who]) for who in "ab"}
