"""Short files in old code pages: read rightly, or refused with the --encoding that settles it."""

from itertools import product

import pytest

from strooplab.analysis.read import ReadOptions, Refusal, read_logs
from support.exports import refusal, save

WORDS = [
    ("cp1252", "röd grön blå"),
    ("cp1252", "RÖD GRÖN BLÅ"),
    ("cp1252", "rot grün blau"),
    ("cp1252", "punainen vihreä sininen"),
    ("mac_roman", "rød grøn blå"),
    ("mac_roman", "rot grün blau"),
    ("cp850", "rød grøn blå"),
    ("cp1250", "czerwony żółty niebieski"),
    ("cp1251", "красный зелёный синий"),
    ("cp1254", "kırmızı yeşil mavi"),
    ("cp932", "赤 緑 青"),
    ("gbk", "红 绿 蓝"),
    ("cp950", "紅 綠 藍"),
]


def congruencies(path, page):
    try:
        data = read_logs(path)
    except Refusal as error:
        assert "--encoding" in str(error)
        data = read_logs(path, ReadOptions(encoding=page))
    return data.trials["congruency"].tolist()


# With two inks, a misread second word would pass for a neutral one.
@pytest.mark.parametrize("inks", [("red", "green", "blue"), ("red", "blue")])
@pytest.mark.parametrize(("page", "words"), WORDS)
def test_colour_words(tmp_path, page, words, inks):
    second = "yellow" if page == "cp1250" else "green"
    names = dict(zip(("red", second, "blue"), words.split(), strict=True))
    pairs = list(product(names, [second if ink == "green" else ink for ink in inks]))
    rows = [f"{n},{names[word]},{ink},{600 + 7 * n}\n" for n, (word, ink) in enumerate(pairs, 1)]
    path = save(tmp_path, "p1.csv", ("trial,word,ink,rt\n" + "".join(rows)).encode(page))
    assert congruencies(path, page) == ["in" * (word != ink) + "congruent" for word, ink in pairs]


@pytest.mark.parametrize("page", ["cp1252", "mac_roman", "cp850"])
def test_practice_is_never_analysed_under_a_misread_name(tmp_path, page):
    rows = "1,Übung,congruent,900\n2,Test,congruent,612\n3,Test,incongruent,705\n"
    path = save(tmp_path, "p1.csv", f"trial,phase,type,rt\n{rows}".encode(page))
    assert congruencies(path, page) == ["congruent", "incongruent"]


def test_a_question_about_words_that_we_do_not_know_names_the_option(tmp_path):
    rows = "1,κόκκινο,red,612\n2,πράσινο,red,705\n3,πράσινο,green,640\n"
    path = save(tmp_path, "p1.csv", f"trial,word,ink,rt\n{rows}".encode("cp1253"))
    assert "--encoding" in refusal(path, rt_column="rt", condition_column="word")


# What a detector makes of so few letters changes with its version, so wrong pages are named too.
@pytest.mark.parametrize("read_as", [None, "cp1252", "cp1258", "hp_roman8", "mac_roman"])
@pytest.mark.parametrize(("page", "words"), WORDS)
def test_colour_words_that_decide_nothing_raise_no_question(tmp_path, page, words, read_as):
    pairs = list(product(words.split(), repeat=2))
    want = ["in" * (word != ink) + "congruent" for word, ink in pairs]
    rows = [f"{n + 1},{','.join(pair)},{want[n]},{600 + 7 * n}\n" for n, pair in enumerate(pairs)]
    path = save(tmp_path, "p1.csv", ("trial,word,ink,type,rt\n" + "".join(rows)).encode(page))
    assert read_logs(path, ReadOptions(encoding=read_as)).trials["congruency"].tolist() == want


@pytest.mark.parametrize(
    ("words", "inks"), [("má mà mạ", "má mà mạ"), ("ČERVENÁ MODRÁ ŽLUTÁ", "cervena modra zluta")]
)
def test_accents_count_only_where_they_tell_inks_apart(tmp_path, words, inks):
    pairs = list(product(range(3), repeat=2)) * 2
    rows = [
        f"a,{words.split()[word]},{inks.split()[ink]},{600 + 7 * n}\n"
        for n, (word, ink) in enumerate(pairs)
    ]
    data = read_logs(save(tmp_path, "p1.csv", "subject,word,ink,rt\n" + "".join(rows)))
    assert data.trials["congruency"].tolist() == ["in" * (w != i) + "congruent" for w, i in pairs]
