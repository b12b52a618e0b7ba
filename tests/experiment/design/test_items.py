"""A lab's table of items: what is shown and logged, and what is refused."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import openpyxl
import pytest
from PIL import Image

from strooplab.experiment.running.screens import TrialScreen
from strooplab.stimuli import StrooplabError
from support.sessions import person, protocol_of, sit, step, trials_of

DRINK = 'display = "plain"\ncolours = ["red", "green", "blue"]\nkeys = ["j", "k", "l"]\n'
WORDS = "word,ink,count,category\nbeer,,2,alcohol\nboat,,2,neutral\nsky,green,6,semantic\n"
BLOCK = step(items="words.csv")


def study(folder, table=WORDS, text=DRINK + BLOCK):
    (folder / "words.csv").write_text(table, encoding="utf-8")
    return protocol_of(folder, text)


def screens_of(protocol, folder):
    seen, someone = [], person()

    class Watching:
        def react(self, screen):
            seen.extend([screen] * isinstance(screen, TrialScreen))
            return someone.react(screen)

    sit(protocol, folder, player=Watching())
    return [screen.scene(protocol.load_language()) for screen in seen]


def test_each_item_comes_exactly_its_count_in_its_inks_and_its_factors_are_logged(tmp_path):
    record = sit(study(tmp_path), tmp_path)
    rows = trials_of(tmp_path)[1:]
    inks = ("red", "green", "blue")
    assert Counter((r["word"], r["ink_colour"], r["category"]) for r in rows) == {
        **{("beer", ink, "alcohol"): 2 for ink in inks},
        **{("boat", ink, "neutral"): 2 for ink in inks},
        ("sky", "green", "semantic"): 6,
    }
    for row in rows:
        assert row["correct"] == str(
            int(record["key_map"].get(row["response_key"]) == row["ink_colour"])
        )
    assert record["protocol"]["step"][0]["items"][2]["word"] == "sky"


def test_a_workbook_and_a_european_csv_give_the_same_protocol(tmp_path):
    clean = study(tmp_path).fingerprint()
    messy = "\ufeffMy words\r\n" + WORDS.replace(",", " ;").replace("word ", "Word") + ";;;\r\n"
    assert study(tmp_path, messy).fingerprint() == clean
    book = openpyxl.Workbook()
    for line in WORDS.splitlines():
        book.active.append(
            [int(cell) if cell.isdigit() else cell or None for cell in line.split(",")]
        )
    book.save(tmp_path / "words.xlsx")
    assert protocol_of(tmp_path, DRINK + step(items="words.xlsx")).fingerprint() == clean


def test_a_colour_word_is_congruent_or_not_even_outside_the_responses(tmp_path):
    sit(
        study(
            tmp_path,
            "word,ink\nRed,red\nGRÜN,Rot\nyellow,red\n{blue},blue\n",
            'language = "de"\n' + DRINK + BLOCK,
        ),
        tmp_path,
    )
    assert {(row["word"], row["congruency"]) for row in trials_of(tmp_path)} == {
        ("Red", "congruent"),
        ("GRÜN", "incongruent"),
        ("yellow", "incongruent"),
        ("blue", "congruent"),
    }


def test_named_constraints_hold_in_the_log(tmp_path):
    table = "word,count\n" + "".join(f"word{n},3\n" for n in range(8))
    sit(study(tmp_path, table, BLOCK + "max_run.ink = 1\nmin_gap.word = 5\n"), tmp_path)
    rows = trials_of(tmp_path)
    assert len(rows) == 97
    assert all(a["ink_colour"] != b["ink_colour"] for a, b in pairwise(rows))
    assert all(a["artwork"] != b["artwork"] for a, b in pairwise(rows))
    assert all(len({row["word"] for row in rows[n : n + 6]}) == 6 for n in range(92))


def test_the_plain_word_is_alone_and_has_its_size_in_degrees(tmp_path):
    sized = "size_deg = 2\nscreen_width_cm = 50\ndistance_cm = 57.3\n"
    scene = screens_of(study(tmp_path, "word,ink\nHIT,green\n", sized + DRINK + BLOCK), tmp_path)[0]
    pixels = np.array(scene.render((1920, 1080)), int)
    rows = np.flatnonzero((np.abs(pixels - pixels[0, 0]).sum(axis=2) > 100).any(axis=1))
    # At 57.3 cm a degree is a centimetre.
    assert (rows[-1] - rows[0] + 1) * 50 / 1920 == pytest.approx(2, abs=0.06)


def test_a_picture_is_shown_in_a_frame_of_its_ink_and_a_change_to_it_is_noticed(tmp_path):
    Image.new("RGB", (300, 200), "#804020").save(tmp_path / "cup.png")
    protocol = study(tmp_path, "picture,ink\ncup.png,blue\n")
    shown = screens_of(protocol, tmp_path)[0].render((1280, 720))
    assert (shown.getpixel((640, 288)), shown.getpixel((640 + 260, 288))) == (
        (128, 64, 32),
        (47, 107, 255),
    )
    assert trials_of(tmp_path)[0]["picture"] == "cup.png"
    Image.new("RGB", (300, 200), "black").save(tmp_path / "cup.png")
    assert study(tmp_path, "picture,ink\ncup.png,blue\n").fingerprint() != protocol.fingerprint()


def test_a_table_chooses_the_conditions_of_another_task(tmp_path):
    table = "congruency,count,set\ncongruent,3,a\nincongruent,1,b\n"
    sit(study(tmp_path, table, step(task="flanker", items="words.csv")), tmp_path)
    rows = trials_of(tmp_path)[1:]
    assert Counter((r["set"], r["direction"] == r["flankers"]) for r in rows) == {
        ("a", True): 6,
        ("b", False): 2,
    }


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("word,ink\nbeer,red\nboat,mauve\n", 'row 3: there is no ink "mauve"'),
        ("word,ink\nbeer,yellow\n", 'row 2: there is no ink "yellow"'),
        ("word\nbeer\n啤酒\n", "row 3: "),
        ("word,rt_ms\nbeer,1\n", 'row 1: "rt_ms" is a column that strooplab writes'),
        ("word,congruency\nbeer,neutral\n", '"congruency" is a column that strooplab writes'),
        ("word,colour\nbeer,red\n", 'Did you mean "ink"?'),
        ("word,count\nbeer,two\n", 'row 2: count cannot be "two"'),
        ("word,marker\nbeer,100\n", "row 2: marker 100 already means"),
        ("word,count\n,2\n", "row 2: it has neither a word nor a picture"),
        ("word,count\nbeer,2,extra\n", "row 2: a cell has no heading"),
        ("word\n=1+1\n", "row 2: word is"),
        ("picture\nabsent.png\n", "row 2: there is no picture"),
        ("picture\nbroken.png\n", "row 2: the picture"),
        ("wort\nBier\n", 'no column is headed "word"'),
    ],
)
def test_a_bad_table_is_refused_with_its_file_and_row(tmp_path, table, message):
    Image.effect_noise((99, 99), 50).save(broken := tmp_path / "broken.png")
    broken.write_bytes(broken.read_bytes()[:2000])
    with pytest.raises(StrooplabError, match=re.escape(message)) as refusal:
        study(tmp_path, table)
    assert str(tmp_path / "words.csv") in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BLOCK + "min_gap.word = 3\n", "in 8 of the 22 trials, and keeping those apart takes 30"),
        (BLOCK + "max_run.catgory = 2\n", 'Did you mean "category"?'),
        (BLOCK + "trials = 30\n", "Use 22 or 44."),
        (BLOCK + 'where.category = "alcohl"\n', 'Did you mean "alcohol"?'),
        (BLOCK + "congruent_share = 0.5\n", "the table's counts set the shares"),
        (BLOCK + 'task = "word"\n', '"beer" names none of the colours'),
        (BLOCK + 'labels.phase = "a"\n', '"phase" is a column'),
        (step(items="absent.csv"), "absent.csv"),
        (step() + "max_run.ink = 1\n", 'Add pairing = "all"'),
        ('contrasts = ["category=alcohol,nuetral"]\n' + BLOCK, 'Did you mean "neutral"?'),
        ('contrasts = ["kind=a,b"]\n' + BLOCK, 'no column "kind"'),
        ('colours = ["red", "mauve"]\n' + BLOCK, 'there is no colour "mauve"'),
        (
            'colours = ["red", "green"]\nkeys = ["d", "f", "j", "k"]\n' + step(),
            "two different keys",
        ),
        (
            'colours = ["red", { name = "rose", word = "ROSE", rgb = "#e62030" }]\n' + step(),
            "too like",
        ),
        ('font = "No Such Font"\n' + step(), "font: "),
        ("size_deg = 2\n" + DRINK + step(), "needs screen_width_cm"),
        (DRINK + step(task="mixed"), 'Use display = "card"'),
    ],
)
def test_an_impossible_design_is_refused_with_the_reason(tmp_path, text, message):
    with pytest.raises(StrooplabError, match=re.escape(message)):
        study(tmp_path, text=text)


def test_limits_that_work_against_each_other_are_refused(tmp_path):
    table = "word,ink,count,a,b\nw,red,1,x,p\nw,red,1,x,q\nw,red,1,y,p\nw,red,1,y,q\n"
    with pytest.raises(StrooplabError, match="work against each other"):
        study(tmp_path, table, BLOCK + "max_run = { a = 1, b = 1 }\n")


@pytest.mark.parametrize("count", [2, 3, 4, 5, 6])
def test_two_to_six_colours_with_a_labs_own_among_them_are_balanced(tmp_path, count):
    own = [
        f'{{ name = "{n}", word = "{n}", rgb = "{c}" }}'
        for n, c in (("pink", "#ff7ad9"), ("orange", "#ff9000"))
    ]
    colours = ", ".join([*own, '"red"', '"green"', '"blue"', '"yellow"'][:count])
    text = f'colours = [{colours}]\npairing = "all"\n' + step("instructions") + step("practice")
    record = sit(protocol_of(tmp_path, text + step(trials=3 * count * (count - 1))), tmp_path)
    rows = [row for row in trials_of(tmp_path) if row["phase"] == "test"]
    pairings = Counter(
        (r["word"], r["ink_colour"]) for r in rows if r["congruency"] == "incongruent"
    )
    assert list(pairings.values()) == [1] * count * (count - 1)
    assert len(record["key_map"]) == count
    assert record["colours"]["pink"] == "#ff7ad9"


def test_a_table_can_say_which_colour_a_foreign_word_names(tmp_path):
    sit(
        study(tmp_path, "word,word_colour,ink\nROUGE,red,red\nVERT,green,red\nMUR,,red\n"), tmp_path
    )
    assert {(row["word"], row["congruency"]) for row in trials_of(tmp_path)} == {
        ("ROUGE", "congruent"),
        ("VERT", "incongruent"),
        ("MUR", "neutral"),
    }


@pytest.mark.parametrize(
    ("text", "said", "unsaid"),
    [
        (step(), "a card with a word", "speech bubble"),
        (step(task="mixed"), "speech bubble", "picture"),
        (DRINK + step(task="word"), "for the colour that the word named", "card"),
        (step() + 'items = [{ picture = "cup.png" }]\n', "a picture in a coloured frame", "word"),
    ],
)
def test_the_method_names_only_what_the_test_trials_showed(tmp_path, text, said, unsaid):
    Image.new("RGB", (30, 20)).save(tmp_path / "cup.png")
    method = sit(protocol_of(tmp_path, text), tmp_path)["tasks"]["stroopd"]["method"]
    assert said in method
    assert unsaid not in method
