"""Tables with one time for each person and condition."""

import pytest

from support.exports import read, refusal, save

TIMES = [(12.1, 19.3), (16.75, 18.7), (9.5, 21.25), (8.6, 15.7), (14.7, 22.8), (12.25, 20.9)]
WANT = [time * 1000 for pair in TIMES for time in pair]


def sheet(header, row="{n},{c},{i}", more=""):
    lines = [row.format(n=n, c=c, i=i, C=c * 1000, I=i * 1000) for n, (c, i) in enumerate(TIMES, 1)]
    return "\n".join([header, *lines, more])


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        (sheet("student,congruent (s),incongruent (s)", more="7,,\n8,,\n"), "s"),
        (sheet("id,timeCong,timeInco,errorsInco", "{n},{c},{i},{n}"), "s"),
        (sheet("Congruent,Incongruent", "{c},{i}"), "s"),
        (sheet("Name;Inkongruent;Kongruent", "P{n};{i};{c}").replace(".", ","), "s"),
        (sheet("Class 9b,,\n\nid,con,incon", "{n},{c} s,{i} s"), "s"),
        (
            sheet(
                "id,rt_congruent,rt_incongruent,acc_congruent,acc_incongruent",
                "{n},{C},{I},0.9,0.8",
            ),
            "ms",
        ),
        (sheet("student,congruent,incongruent", more="Mean,12.3,19.8\n"), "s"),
        (sheet("congruent,incongruent", "{c},{i}", more="12.3167,19.775\n"), "s"),
        (sheet("student,congruent,incongruent", more="7,13.5,\n6,12.25,20.9\n"), "s"),
        (sheet("subject,condition,time", "{n},congruent,{c}\n{n},incongruent,{i}"), "s"),
        (sheet("subject,condition,mean_rt,accuracy", "{n},con,{C},0.95\n{n},inc,{I},0.9"), "ms"),
    ],
)
def test_is_read(tmp_path, text, unit):
    data = read(save(tmp_path, "class.csv", text))
    assert (data.per_person, data.unit) == (True, unit)
    for condition, want in (("congruent", WANT[::2]), ("incongruent", WANT[1::2])):
        rows = data.trials[data.trials["congruency"] == condition]
        assert list(rows["rt_ms"]) == pytest.approx(want)
        assert rows["participant"].is_unique
    assert any(line.startswith("Unit") for line in data.decisions)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (sheet("student,congruent,incongruent", more="7,1:05,20.1\n"), 'line 8: participant "7"'),
        (sheet("student,congruent,incongruent", more="7,12079,20.1\n"), 'line 8: participant "7"'),
        (sheet("student,congruent,incongruent", more="6,11.5,20.1\n"), "--participant-column @run"),
        ("id,congruent,incongruent\n1,0.98,0.9\n2,1,0.95\n3,0.97,0.92\n", "may be accuracies"),
        (sheet("student,congruent (ms),incongruent (ms)"), "--rt-unit s"),
        (
            sheet("id,congruent_1,incongruent_1,congruent_2", "{n},{c},{i},{i}"),
            "--congruent congruent_1",
        ),
        ("student,congruent (s),incongruent (s)\n1,,\n2,,\n", "not Stroop data"),
    ],
)
def test_is_refused(tmp_path, text, phrase):
    assert phrase in refusal(save(tmp_path, "class.csv", text))


def test_columns_can_be_named(tmp_path):
    path = save(tmp_path, "class.csv", sheet("pupil,List A,List B"))
    data = read(path, congruent=("List A",), incongruent=("List B",))
    assert list(data.trials["rt_ms"]) == pytest.approx(WANT)
