"""Item tables as the tab-separated text that spreadsheets copy and paste."""

import csv
import io
import re
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path

from ....experiment.design.item_table import refuse_formula
from ....stimuli.errors import StrooplabError
from ....stimuli.tablefile import is_markdown, read_table
from ....stimuli.textfile import read_text

HEADINGS = ("word", "picture", "text", "count")
# Spreadsheets put a cell in quotes if it holds a tab or a line end, and some if it holds a quote,
# which they double. Other quotes are the user's.
_CELL = re.compile(r'(?:"(?=[^"\t\n]*+(?:[\t\n]|""))((?:[^"]|"")*+)"|([^\t\n]*))([\t\n])')


def table_text(path: Path) -> str:
    """A saved table as it would be pasted, or "" if there is none."""
    for column in HEADINGS:
        with suppress(StrooplabError):
            rows = (map(_quoted, row) for _, row in read_table(path, column))
            return "\n".join("\t".join(row) for row in rows)
    with suppress(StrooplabError):
        return read_text(path)
    return ""


def _quoted(cell: str) -> str:
    is_plain = not re.search('[\t\n]|^"(?![^"]+"(?!"))', cell)
    return cell if is_plain else '"' + cell.replace('"', '""') + '"'


def pasted_rows(text: str) -> list[list[str]]:
    """Text with no tab is one column, unless its headings stand between other delimiters."""
    text = re.sub("\r\n?", "\n", text).rstrip("\n") + "\n"
    lines = text.split("\n") if "\t" not in text else []
    header = next((line for line in lines if _is_header(re.split("[,;|]", line))), "")
    if delimiter := re.search("[,;|]", header):
        with suppress(csv.Error):
            return list(csv.reader(io.StringIO(text), delimiter=delimiter[0], strict=True))
    rows: list[list[str]] = [[]]
    for quoted, plain, end in _CELL.findall(text):
        rows[-1].append(quoted.replace('""', '"') or plain)
        if end == "\n":
            rows.append([])
    return rows[:-1]


def _is_header(row: list[str]) -> bool:
    return any(cell.strip(' "\xa0').lower() in HEADINGS for cell in row)


def from_header(text: str) -> list[list[str]]:
    """The headings and the rows below them, or nothing if there are no headings."""
    rows = dropwhile(lambda row: not _is_header(row), pasted_rows(text))
    return [[cell.strip() for cell in row] for row in rows if not is_markdown(row)]


def table_bytes(name: str, text: str) -> bytes:
    """The CSV file. It begins with the mark by which Excel knows UTF-8."""
    rows, out = pasted_rows(text), io.StringIO()
    for number, row in enumerate(rows, 1):
        for cell in row:
            if not re.fullmatch(r"[-+\d| ]*", cell):  # A scale's anchors can be -1|0|+1.
                refuse_formula(f"{name}, row {number}: a cell", cell.strip())
    csv.writer(out).writerows(rows)
    return out.getvalue().encode("utf-8-sig", "replace")
