"""Files that could pass for something else give the right numbers, a question or a caveat."""

import statistics as st

import pytest

from strooplab.analysis import Options, analyze
from support import exports as x
from support.exports import found, outcomes, read, refusal, save, truth

TIMES = [(613.2, 655.0), (714.7, 771.8), (580.0, 638.0), (563.7, 632.1), (723.8, 800.7)]


def plain(cells, without="", people="ab"):
    every = [t for who in people for t in x.trials(who)]
    return [
        {name: value for name, value in row.items() if name not in without.split()} | cells(t)
        for row, t in zip(x.plain_rows(*people), every, strict=True)
    ]


def to_paste(path, by=()):
    sections = analyze(path, Options(by=by)).sections
    return " ".join(text for section in sections for text in section.caveats)


@pytest.mark.parametrize("ids", ["12345", ["Al", "Bo", "Cy", "Di", "Ed"]])
@pytest.mark.parametrize("on_top", [False, True])
def test_summary_rows_are_known_by_their_values(tmp_path, ids, on_top):
    ways = {"MW": st.mean, "STABW": st.stdev, "SF": lambda t: st.stdev(t) / 5**0.5}
    ways |= {"Md": st.median, "Σ": sum}
    sums = [(k, *(round(f(t), 1) for t in zip(*TIMES, strict=True))) for k, f in ways.items()]
    people = [(who, *pair) for who, pair in zip(ids, TIMES, strict=True)]
    lines = [("id", "con", "incon"), *(sums + people if on_top else people + sums)]
    data = read(save(tmp_path, "a.csv", "".join(f"{a},{b},{c}\n" for a, b, c in lines)))
    assert list(data.trials["rt_ms"]) == [time for pair in TIMES for time in pair]
    assert data.left_out == {"a total, not a person": 5}


def test_a_pupil_at_the_mean_of_whole_seconds_stays(tmp_path):
    text = "name,congruent,incongruent\nAl,10,18\nBo,14,22\nCy,11,17\nDi,13,23\nEd,12,20\n"
    assert len(found(read(save(tmp_path, "a.csv", text)))) == 5


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("esito", "giusto", "sbagliato"),
        ("ответ", "верно", "неверно"),
        ("correct", "x", ""),
        ("correct", "1.0", ""),
        ("error", "", "1"),
    ],
)
def test_the_first_advice_on_accuracy_is_right(tmp_path, name, right, wrong):
    rows = plain(lambda t: {name: right if t.correct else wrong}, "correct")
    path = save(tmp_path, "a.csv", rows)
    assert "--wrong" in refusal(path)
    assert found(outcomes(path)[0]) == truth("a", "b")
    assert found(read(path, correct=(right,), wrong=(wrong,))) == truth("a", "b")


def test_a_miss_with_an_ordinary_time_is_an_error(tmp_path):
    rows = plain(lambda t: {"outcome": "hit" if t.correct else "miss"}, "correct")
    assert found(read(save(tmp_path, "a.csv", rows))) == truth("a", "b")


def test_the_text_says_that_errors_are_in_the_means(tmp_path):
    text = to_paste(save(tmp_path, "a.csv", plain(lambda t: {}, "correct")))
    assert "wrong answers are in the mean" in text and "no error has" not in text


def test_swapped_codes(tmp_path):
    rows = plain(
        lambda t: {"congruent": 1 - t.congruent, "word": t.word, "ink": t.ink}, "condition"
    )
    path = save(tmp_path, "a.csv", rows)
    assert "in every trial" in refusal(path)
    swapped, by_colours, overruled = outcomes(path)
    assert found(swapped) == found(by_colours) == truth("a", "b") and not swapped.cautions
    assert "say the opposite in 48 of 48 trials" in overruled.cautions[0].fact


def halves(name, first, second):
    later = plain(lambda t: {name: second}, people="yz")
    later = [r | {"subject": "ab"[r["subject"] == "z"], "trial": r["trial"] + 24} for r in later]
    return plain(lambda t: {name: first}) + later


def test_two_tasks_in_halves_are_not_pooled_unasked(tmp_path):
    path = save(tmp_path, "a.csv", halves("test", "colourword", "arrows"))
    assert found(outcomes(path)[0]) == truth("a", "b")


def test_other_stretches_are_named_unless_they_are_compared_or_blocks(tmp_path):
    path = save(tmp_path, "a.csv", halves("koe", "p", "q"))
    assert "--keep koe=p" in read(path).cautions[0].advice
    assert "pooled over koe" in to_paste(path)
    assert "pooled over koe" not in to_paste(path, by=("koe",))
    assert not read(path, keep=("koe=*",)).cautions
    assert not read(save(tmp_path, "a.csv", halves("list", "p", "q"))).cautions


def test_ids_that_start_again_without_a_trial_column(tmp_path):
    rows = [{k: v for k, v in r.items() if k != "trial"} for r in halves("diagnosis", "TD", "ADHD")]
    people = found(outcomes(save(tmp_path, "a.csv", rows))[0])
    assert list(people.values()) == list(truth(*"abyz").values())


def test_an_id_in_the_first_row_alone(tmp_path):
    rows = [row | {"subject": row["subject"] * (row["trial"] == 1)} for row in x.plain_rows(*"ab")]
    message = refusal(save(tmp_path, "a.csv", rows))
    assert "Fill it down" in message and "--skip-damaged" not in message


def test_item_means_are_not_trials(tmp_path):
    rows = [
        {"subject": who, "item": n, "condition": t.condition, "mean_rt": t.rt or 700}
        for who in "ab"
        for n, t in enumerate(x.trials(who))
    ]
    data = read(save(tmp_path, "a.csv", rows), rt_column="mean_rt")
    assert data.per_person and list(data.trials["rt_ms"]) == [row["mean_rt"] for row in rows]


def test_a_few_guesses_that_hit_the_word_do_not_put_the_task_in_doubt(tmp_path):
    rows = [
        {"word": t.word, "ink": t.ink, "response": t.ink if n % 5 > 1 else t.word, "rt": t.rt}
        for n, t in enumerate(x.trials("a"))
    ]
    clashes = [row for row in rows if row["word"] != row["ink"]]
    assert 0.3 < st.fmean(row["response"] == row["word"] for row in clashes) <= 0.5
    assert set(read(save(tmp_path, "a.csv", x.table(rows))).trials["task"]) == {"ink"}


@pytest.mark.parametrize("shown", ["<p class='s'>{}</p>", "\\t{}", "{}\t", "&nbsp;{}<br>"])
def test_a_word_with_markup_or_a_tab_is_still_that_word(tmp_path, shown):
    rows = plain(lambda t: {"word": shown.format(t.word), "ink": t.ink}, without="condition")
    assert found(read(save(tmp_path, "a.csv", x.table(rows)))) == truth("a", "b")


@pytest.mark.parametrize(("column", "path"), [("file", "{0}.csv"), ("folder", "{0}/all.csv")])
def test_groups_that_only_their_place_names_can_be_compared(tmp_path, column, path):
    for group, people in {"young": "ab", "old": "cde"}.items():
        save(tmp_path, path.format(group), x.plain_rows(*people))
    levels = analyze(tmp_path, Options(by=[column], splits=30)).results["by"][column]["stroop"]
    assert {name: level["n"] for name, level in levels["levels"].items()} == {"young": 2, "old": 3}
