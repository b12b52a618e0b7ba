"""A lab's own table gives the same rows however it was saved."""

import io

import openpyxl
import pytest

from strooplab.stimuli.errors import StrooplabError
from strooplab.stimuli.tablefile import read_table

ROWS = [["word", "count", "kind"], ["Bär, groß", "2", ""], ["1.125", "", "x"]]


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    sheet = book.create_sheet()
    for row in (ROWS[0], ["Bär, groß", 2.0], [1.125, None, "x"]):
        sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "numbers"),
    [
        ('word,count,kind\n"Bär, groß",2,\n1.125,,x'.encode(), [1, 2, 3]),
        (
            "sep=;\r\nword;count;kind;\r\n;;\r\nBär, groß ; 2\r\n1.125;;x;\r\n".encode("utf-8-sig"),
            [2, 4, 5],
        ),
        ("word\tcount\tkind\n\nBär, groß\t2\n1.125\t\tx\n".encode("utf-16"), [1, 3, 4]),
        (workbook(), [1, 2, 3]),
        ('```csv\nword,count,kind\n"Bär, groß",2,\n1.125,,x\n```,,\n\n'.encode(), [2, 3, 4]),
        ("word | count | kind\n---|--:|:-:\nBär, groß | 2 |\n1.125 | | x".encode(), [1, 3, 4]),
    ],
    ids=["commas", "semicolons", "tabs", "xlsx", "fenced", "markdown"],
)
def test_rows_come_with_their_numbers(tmp_path, content, numbers):
    (path := tmp_path / "items").write_bytes(content)
    assert read_table(path, "word") == list(zip(numbers, ROWS, strict=True))


@pytest.mark.parametrize("text", ["word\n----\n~~~~", "word,ink\n----,\n~~~~,red"])
def test_a_row_of_signs_stays_an_item(tmp_path, text):
    (path := tmp_path / "items").write_text(text)
    assert [row[0] for _, row in read_table(path, "word")] == ["word", "----", "~~~~"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"ink,count\nred,1\n", 'no column is headed "word"'),
        (b'word\n"beer\nboat\n', "line 2: a quotation mark"),
        (b"```\nword\nbeer\n```\nHope this helps!", "row 5: this comes after the ``` in row 4"),
        (b"PK\x03\x04 cut off", "not a whole workbook"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused(tmp_path, content, message):
    (path := tmp_path / "items").write_bytes(content)
    with pytest.raises(StrooplabError, match=message):
        read_table(path, "word")
