"""Questionnaires: the file, the keys and clicks, resuming, and the sums."""

import json

import openpyxl
import pandas as pd
import pytest

from strooplab.analysis import Options, analyze
from strooplab.analysis.export import export_logs
from strooplab.experiment import simulate
from strooplab.experiment.logformat.answers import answers_and_scores, first_answers, scores
from strooplab.experiment.running.frontend import Press, Stopped
from strooplab.experiment.running.question_screens import ItemPage
from strooplab.stimuli.errors import StrooplabError
from support.sessions import SHORT, protocol_of, record_of, sit, step

ITEMS = """text,type,min,max,reverse,subscale,choices,filler
Tense,,,,,body,,
Calm,,,,yes,body|mind,,
Worried,,0,10,,mind,,
Padding,,-3,3,,,,yes
Hand,,,,,,left|right,
Age,number,18,99,,,,
More,text,,,,,,
"""


def asking(folder, items=ITEMS, after="", **keys):
    (folder / "q.csv").write_text(items, encoding="utf-8")
    keys = {"name": "q", "items": "q.csv", "max": 5} | keys
    return protocol_of(folder, step("questionnaire", **keys) + after)


class Typist:
    """Gives one key on each screen, and then falls silent. `watch` is called at each."""

    def __init__(self, keys, watch=lambda screen: None):
        self.keys, self.watch = keys.split(","), watch

    def react(self, screen):
        self.watch(screen)
        return [Press(self.keys.pop(0), 100)] if self.keys else []


def test_keys_and_clicks_answer_and_a_slip_is_taken_back(tmp_path):
    keys = (
        "return,7,2,return,backspace,right,return,"  # no answer yet; off the scale; back, and 3
        "point 1,button return,1,0,return,left,left,return,2,return,4,2,return,"
        "typed:e,typed:\u0301,typed:x,backspace,typed: ,return"
    )
    record = sit(asking(tmp_path), tmp_path, player=Typist(keys))
    assert answers_and_scores(record) == {
        **{"q_1": 3, "q_2": 1, "q_3": 10, "q_4": 2, "q_5": "right", "q_6": 42, "q_7": "é"},
        **{"q": 3 + 5 + 10, "q_body": 3 + 5, "q_mind": 5 + 10},
        **{"q_missing": 0, "q_body_missing": 0, "q_mind_missing": 0},
    }
    assert next(scores(record)).values == {"q_1": 3, "q_2": 5, "q_3": 10}


@pytest.mark.parametrize(("allowed", "sums"), [(0, [None, None, 7]), (1, [10.5, 4, 7])])
def test_a_sum_with_a_missing_item_is_empty_or_prorated(tmp_path, allowed, sums):
    protocol = asking(tmp_path, max_missing=allowed)
    record = sit(protocol, tmp_path, player=Typist("tab,4,return,5,return,tab,tab,tab,tab"))
    found = answers_and_scores(record)
    assert [found[name] for name in ("q", "q_body", "q_mind")] == sums
    assert (found["q_missing"], found["q_mind_missing"]) == (1, 0)
    later = record | {"answers": record["answers"] | {"q_1": 5}}
    assert first_answers([record, later]) == found


def test_each_answer_is_on_disk_before_the_next_item_and_a_resumed_session_goes_on(tmp_path):
    protocol, on_disk, asked = asking(tmp_path), {}, []

    def look(screen):
        on_disk[screen.text] = record_of(tmp_path).get("answers")

    with pytest.raises(Stopped):
        sit(protocol, tmp_path, player=Typist("2,return,tab", look), durable=True)
    assert on_disk == {"Tense": None, "Calm": {"q_1": 2}, "Worried": {"q_1": 2, "q_2": None}}
    player = Typist("3,return,tab,tab,tab,tab", lambda screen: asked.append(screen.text))
    assert sit(protocol, tmp_path, player=player, again=True)["answers"]["q_1"] == 2
    assert asked[0] == "Worried"


def test_all_that_can_be_clicked_is_a_key_of_the_page(tmp_path):
    protocol, pages = asking(tmp_path), []
    sit(protocol, tmp_path, player=Typist(",".join(["tab"] * 7), pages.append))
    pages = [page for page in pages if isinstance(page, ItemPage)]
    areas = [{a.key for a in page.scene(protocol.load_language()).areas} for page in pages]
    assert [len(keys) for keys in areas] == [7, 8, 14, 10, 5, 3, 3]
    assert all(keys <= set(page.keys) for keys, page in zip(areas, pages, strict=True))


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ("text,reversed\na,yes", 'row 1: there is no column "reversed". Did you mean "reverse"'),
        ("text\na\n\nb, or c", 'row 4: "or c" stands under no heading'),
        ("text,max\na,12", "row 2: a scale cannot run from 1 to 12"),
        ("text,max\na,4.5", "row 2: max must be a whole number"),
        ("text,anchors\na,w|x|y|z", "row 2: 4 anchors do not fit 5 points"),
        ("text,reverse\na,perhaps", 'row 2: reverse cannot be "perhaps"'),
        ("text,type,reverse\na,text,yes", "row 2: an item of type text has no reverse"),
        ("text,choices\na,b|b", "row 2: list 2 to 11 different choices"),
        ("text,name\na,x\nb,X", "row 3: it has the name of row 2"),
        ("text,name\n,x", "row 2: it has no text"),
        ("text\na\n被", "row 3: the font .* has no"),
        ("text\n" + "word " * 70, "row 2: .* there is room for 4"),
        ("text\n", "has 0 items"),
    ],
)
def test_a_bad_row_is_refused_with_its_file_and_number(tmp_path, items, message):
    with pytest.raises(StrooplabError, match=f"q.csv[,:] {message}"):
        asking(tmp_path, items)


def test_two_columns_cannot_get_one_name(tmp_path):
    with pytest.raises(StrooplabError, match='"q_body" is asked twice'):
        asking(tmp_path, after=step("question", name="q_body", text="?"))


def test_a_workbook_and_a_european_csv_give_the_same_protocol(tmp_path):
    book = openpyxl.Workbook()
    for row in (["My items"], ["Text", "Max", "Reverse"], ["a, b", 7.0, True]):
        book.active.append(row)
    book.save(tmp_path / "q.xlsx")
    text = asking(tmp_path, "\ufefftext;max;reverse\r\na, b ;7,0;x\r\n;;\r\n")
    given = step("questionnaire", name="q", items="q.xlsx", max=5)
    assert protocol_of(tmp_path, given).fingerprint() == text.fingerprint()


@pytest.mark.slow
def test_simulated_sums_are_reliable_and_reach_the_analysis_and_the_exports(tmp_path):
    rows = "".join(f"Item {n},,{'yes' * (n % 2)},\n" for n in range(10))
    protocol = asking(tmp_path, f"text,type,reverse,choices\n{rows}Hand,,,l|r\nMore,text", SHORT)
    people = simulate(protocol, 30, tmp_path / "data", seed=1)
    analysis = analyze(tmp_path / "data", Options(by=("q_11",)))
    table = analysis.participants.set_index("participant")
    items = table[[f"q_{n}" for n in range(1, 11)]].astype(int)
    items.iloc[:, 1::2] = 6 - items.iloc[:, 1::2]
    assert table["q"].tolist() == items.sum(axis=1).tolist()
    assert 10 / 9 * (1 - items.var().sum() / items.sum(axis=1).var()) > 0.8  # Cronbach's alpha
    assert "q_11" in analysis.results["by"]
    export_logs([tmp_path / "data"], "bids", tmp_path / "bids")
    shared = pd.read_csv(tmp_path / "bids" / "participants.tsv", sep="\t", index_col="participant")
    assert shared.loc[people, "q"].tolist() == table.loc[people, "q"].tolist()
    described = json.loads((tmp_path / "bids" / "participants.json").read_bytes())
    assert "q_1, q_2 (reversed)" in described["q"]["Description"]
    assert "q_12" not in shared
    sidecar = json.loads(next((tmp_path / "bids").glob("sub-*/*/beh/*.json")).read_bytes())
    assert "q_12" not in sidecar["StrooplabSession"]["answers"]
    assert set(table["q_12"]) == {"simulated"}
