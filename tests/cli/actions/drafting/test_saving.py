import csv
from random import Random

import pytest

from strooplab.cli.actions.drafting.changes import change
from strooplab.cli.actions.drafting.saving import caught_up, data_warning, save
from strooplab.cli.actions.drafting.tables import pasted_rows, table_text
from strooplab.experiment import load_protocol, simulate
from strooplab.stimuli.errors import StrooplabError
from support.drafts import EXAMPLES, drafted, write_example
from support.sessions import sit

TWO = '[[step]]\nkind = "block"\ntrials = 36\n\n[[step]]\nkind = "block"\ntrials = 72\n'


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("example", EXAMPLES)
def test_saving_an_unchanged_study_leaves_every_byte(tmp_path, example):
    path = write_example(example, tmp_path)
    before, opened = files(tmp_path), drafted(path)
    assert opened.load().fingerprint() == load_protocol(path).fingerprint()
    for field in opened.fields():  # Each is typed over, and then typed back.
        is_table, text = field.notation.control == "table", opened.text_of(field)
        action, text = ("paste", opened.table(text)) if is_table else ("type", text)
        change(opened.draft, path, action, field.name, [text, "other"])
        change(opened.draft, path, action, field.name, ["other", text])
    assert save(opened.draft, path) == []
    assert files(tmp_path) == before


def test_a_file_from_notepad_keeps_its_line_ends_and_its_mark(tmp_path):
    raw = f"\ufeff# Größe\n{TWO}".replace("\n", "\r\n").encode()
    (path := tmp_path / "study.toml").write_bytes(raw)
    save(drafted(path, ("type", "step/1/trials", "108")).draft, path)
    assert path.read_bytes() == raw.replace(b"72", b"108")


def test_steps_are_added_copied_moved_and_removed(tmp_path):
    path = write_example("flanker", tmp_path)
    changes = [("copy", "step/2"), ("type", "step/3/trials", "8"), ("up", "step/3")]
    save(
        drafted(
            path,
            *changes,
            ("add", "list"),
            ("type", "step/4/congruency", "congruent"),
            ("remove", "step/0"),
        ).draft,
        path,
    )
    assert [(s.kind, s.task, s.trials, s.repeat) for s in load_protocol(path).step] == [
        ("practice", "flanker", 16, 1),
        ("block", "flanker", 8, 3),
        ("list", "flanker", 24, 1),
        ("block", "flanker", 80, 3),
    ]


def test_a_tasks_settings_go_with_its_last_step(tmp_path):
    path = write_example("flanker", tmp_path)
    save(drafted(path, *(("type", f"step/{n}/task", "simon") for n in (1, 2))).draft, path)
    assert load_protocol(path).rules() == ["simon"]


def test_an_edit_made_meanwhile_is_kept_beside_ones_own(tmp_path):
    path = write_example(TWO, tmp_path)
    draft = drafted(path, ("type", "step/1/trials", "108"), ("type", "language", "de")).draft
    path.write_text("# Theirs\n" + TWO.replace("36", "144"))
    save(draft, path)
    expected = TWO.replace("36", "144").replace("72", "108")
    assert path.read_text() == '# Theirs\nlanguage = "de"\n\n' + expected


@pytest.mark.parametrize(
    ("mine", "theirs", "clash"),
    [
        (("type", "step/1/trials", "108"), TWO.replace("72", "144"), "Trials of step 2"),
        (("type", "step/1/repeat", "2"), TWO.split("\n\n", 1)[1] + TWO, "Repeat of step 2"),
        (("remove", "step/0"), TWO.replace("36", "144"), "the list of steps"),
        (("type", "language", "de"), f'language = "fr"\n{TWO}', "Language"),
    ],
)
def test_a_clash_saves_nothing_and_is_named(tmp_path, mine, theirs, clash):
    path = write_example(TWO, tmp_path)
    draft = drafted(path, mine, ("type", "hand", "labels")).draft
    path.write_text(theirs)
    with pytest.raises(StrooplabError, match="Nothing was saved"):
        save(draft, path)
    assert path.read_text() == theirs
    rest, clashes = caught_up(draft, path)
    assert clashes == [clash]
    save(rest, path)
    assert (
        path.read_text().replace('hand = "labels"\n', "").replace("\n\n", "\n").strip()
        == theirs.replace("\n\n", "\n").strip()
    )
    assert load_protocol(path).hand == "labels"


def test_a_table_that_was_changed_meanwhile_is_not_overwritten(tmp_path):
    path = write_example("semantic", tmp_path)
    table = tmp_path / "study.csv"
    draft = drafted(path, ("paste", "step/3/items", table_text(table).replace("SKY", "SEA"))).draft
    table.write_text(theirs := table.read_text().replace("SKY", "JEANS"))
    assert caught_up(draft, path)[1] == ["study.csv"]
    with pytest.raises(StrooplabError, match="Nothing was saved"):
        save(draft, path)
    assert table.read_text() == theirs


def test_pasted_words_stay_as_they_were_typed(tmp_path):
    words = ["007", "a, b", '"Hi"', "Bär", "<b>x</b>", "1e3", "TRUE", "a;b"]
    path = write_example('[[step]]\nkind = "block"\n', tmp_path)
    pasted = "\r\n".join(["word", *words, ""])
    assert save(drafted(path, ("paste", "step/0/items", pasted)).draft, path)[0] == "items.csv"
    with (tmp_path / "items.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["word"] for row in csv.DictReader(file)] == words
    assert [item["word"] for item in load_protocol(path).step[0].items] == words


def test_cells_are_read_as_spreadsheets_copy_them():
    assert pasted_rows('text\tnote\n"two\nlines ""x"""\t\n"So" I said\t5"\n') == [
        ["text", "note"],
        ['two\nlines "x"', ""],
        ['"So" I said', '5"'],
    ]
    assert pasted_rows("word;category\nbeer;a,b") == [["word", "category"], ["beer", "a,b"]]


@pytest.mark.parametrize(
    "pasted",
    [
        'text\treverse\r\n"I worry,\noften"\t\r\nI say "no"\tTRUE\r\n\t\r\n',
        'text\treverse\r"I worry,\roften"\t\rI say "no"\tTRUE',
        'My scale\t\nText\xa0\treverse\nI worry, often\t\n"I say ""no"""\tyes',
        '```csv\ntext,reverse\n"I worry, often",\nI say "no",yes\n```\n',
        '| text | reverse |\n|---|:-:|\n| I worry, often | |\n| I say "no" | yes |',
    ],
    ids=["crlf", "cr", "doubled quotes and a title", "fenced", "markdown"],
)
def test_questions_are_the_same_wherever_they_were_copied(tmp_path, pasted):
    path = write_example(f'{TWO}[[step]]\nkind = "questionnaire"\nname = "q"\nmax = 5', tmp_path)
    save(drafted(path, ("paste", "step/2/items", pasted)).draft, path)
    items = [(item.text, item.reverse) for item in load_protocol(path).step[2].items]
    assert items == [("I worry, often", False), ('I say "no"', True)]


def test_a_saved_table_is_shown_so_that_it_reads_back_the_same(tmp_path):
    rng = Random(1)
    cells = ("".join(rng.choices('"a\t\n', [4, 4, 1, 1], k=5)).strip() for _ in range(600))
    rows = [["word", "kind"], *([cell or "a", next(cells) or "a"] for cell in cells)]
    with (path := tmp_path / "items.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    assert pasted_rows(table_text(path)) == rows


def test_a_paste_goes_into_the_studys_folder_alone(tmp_path):
    (folder := tmp_path / "study").mkdir()
    (other := tmp_path / "other.csv").write_text("word\nprivate\n")
    path = write_example('[[step]]\nkind = "block"\nitems = "../other.csv"\n', folder)
    assert drafted(path).table("../other.csv") == ""
    save(drafted(path, ("paste", "step/0/items", "word\nbeer")).draft, path)
    assert other.read_text() == "word\nprivate\n"
    assert load_protocol(path).step[0].items == [{"word": "beer"}]


def test_a_draft_with_a_mistake_is_not_saved(tmp_path):
    path = write_example(TWO, tmp_path)
    with pytest.raises(StrooplabError, match="50 trials"):
        save(drafted(path, ("type", "step/0/trials", "50")).draft, path)
    assert path.read_text() == TWO


def test_the_warning_is_about_real_sessions_and_names_the_change(tmp_path):
    path = write_example(TWO, tmp_path)
    draft = drafted(path, ("type", "step/0/trials", "108"))
    simulate(load_protocol(path), 1, tmp_path / "data")
    assert data_warning(draft.study, draft.load()) == ""
    sit(load_protocol(path), tmp_path / "data", source="lab")
    assert "step 1 trials was 36, now 108" in data_warning(draft.study, draft.load())
    assert data_warning(draft.study, load_protocol(path)) == ""
