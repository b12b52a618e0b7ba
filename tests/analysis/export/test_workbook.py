import re
import zipfile

import openpyxl
import pytest

from strooplab.analysis.export import export_logs, workbook
from strooplab.analysis.read import read_logs
from strooplab.experiment.logformat.trials import TRIALS


def records(sheet):
    header, *lines = sheet.iter_rows()
    return [{name.value: cell for name, cell in zip(header, line, strict=True)} for line in lines]


@pytest.fixture(scope="module")
def book(lab):
    return openpyxl.load_workbook(lab.xlsx / "strooplab.xlsx")


def test_text_stays_text(book, lab):
    people = records(book["participants"])
    assert [person["participant"].value for person in people] == lab.ids
    assert {person["answer_group"].value for person in people} == {"=1+1", "#N/A"}
    for name in ("participant", "answer_group"):
        assert {person[name].data_type for person in people} == {"s"}
    assert people[0]["participant"].number_format == "@"
    with zipfile.ZipFile(lab.xlsx / "strooplab.xlsx") as archive:
        sheets = [archive.read(n) for n in archive.namelist() if "worksheets/sheet" in n]
    assert len(sheets) == 5
    assert not any(re.search(rb'<f[ >]|t="e"', sheet) for sheet in sheets)


def test_numbers_are_numbers_so_no_decimal_mark_is_stored(book, lab, rows):
    trials = [row for row in records(book["trials"]) if row["participant"].value == "1e3"]
    for cells, row in zip(trials, rows(lab.logs / "sub-1e3_ses-1_trials.csv"), strict=True):
        for column in TRIALS.columns:
            assert cells[column.name].value == column.parse(row[column.name])
    assert records(book["participants"])[2]["age"].value == 93


def test_the_codebook_has_every_column_of_every_sheet(book):
    entries = records(book["codebook"])
    assert all(entry["meaning"].value for entry in entries)
    assert [(entry["sheet"].value, entry["column"].value) for entry in entries] == [
        (name, cell.value)
        for name in ("participants", "sessions", "trials")
        for cell in book[name][1]
    ]


@pytest.mark.slow
def test_a_table_too_long_for_a_sheet_goes_on_in_the_next(lab, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 200)
    done = export_logs([lab.logs], "xlsx", tmp_path)
    book = openpyxl.load_workbook(done.path)
    assert (book["trials"].max_row, book["trials_2"].max_row) == (201, done.rows["trials"] - 199)
    assert "trials_2" in done.notes[-1]
    assert len(read_logs([done.path]).trials) == done.rows["trials"]
