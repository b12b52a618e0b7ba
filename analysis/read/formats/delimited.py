"""CSV and its kin: commas, semicolons, tabs, bars or spaces between the cells."""

import csv
import io
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from ....stimuli.tablefile import DELIMITERS, Line, OpenQuote, split_lines
from ..files import limits
from ..findings import NotData, Unreadable
from .header import SAMPLE_ROWS, build_sheet, find_header, is_number, usual_names
from .sheet import Layout, Sheet, unique_names

_SAMPLE_BYTES = 300_000
_SMALL_BYTES = 1_000_000


def read_delimited(path: Path, data: bytes, no_header: bool = False) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))
    layout = None if no_header else _layout(data[: max(0, data.find(b"\n", 0, _SAMPLE_BYTES))])
    sheet = layout and _read_regular(path, data, layout)
    if not sheet:
        data = _unwrapped(data)
        delimiter = layout.delimiter if layout else _delimiter(data)
        sheet = _read_irregular(path, data, delimiter, no_header)
    if sheet.cut_line is None and _last_row_is_cut(sheet, data):
        last = len(sheet.lines) - 1
        sheet.cut_line = int(sheet.lines[last])
        sheet.lines, sheet.table = sheet.lines[:last], sheet.table[:last]
        sheet.faults.pop(last, None)
    return sheet


@lru_cache(maxsize=64)
def _layout(line: bytes) -> Layout | None:
    """How pyarrow is to read a file, if its first line is beyond doubt the header."""
    for delimiter in DELIMITERS:
        cells = next(csv.reader([line.decode()], delimiter=delimiter), [])
        if len(cells) < limits.MAX_COLUMNS and usual_names(cells) > 2:
            if any(is_number(cell) or '"' in cell for cell in cells):
                return None
            return Layout(unique_names(cells), delimiter)
    return None


def _read_regular(path: Path, data: bytes, layout: Layout) -> Sheet | None:
    """The quick way, for a file with one whole row on each line. None for any other."""
    rows = data.count(b"\n") - data.endswith(b"\n")
    limits.check_shape(path, rows, len(layout.names))
    if b'"' in data and (data.count(b'"') % 2 or f'{layout.delimiter} "'.encode() in data):
        return None
    body = memoryview(data)[data.index(b"\n") + 1 :]
    # Small files come by the thousand, and are parsed far quicker together.
    if len(data) < _SMALL_BYTES and b"{" not in data and layout.surely_fits(data):
        return Sheet(path, layout.empty, np.arange(2, rows + 2), layout=layout, unparsed=body)
    try:
        table = layout.parse(body)
    except pa.ArrowException:
        return None
    return Sheet(path, table, np.arange(2, rows + 2)) if len(table) == rows else None


def _read_irregular(path: Path, data: bytes, delimiter: str, no_header: bool) -> Sheet:
    cut_lines = []

    def lines(quoted: bool) -> Iterator[Line]:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
        try:
            for number, cells in split_lines(path, text, delimiter, quoted):
                if not (cells and cells[0].startswith("#") and not "".join(cells[1:])):
                    yield number, cells
        except OpenQuote as error:
            if not error.is_last:
                raise Unreadable(str(error)) from None
            cut_lines.append(error.line)

    try:
        sheet = build_sheet(path, lines(quoted=True), no_header, ragged=False)
    except Unreadable as error:
        if delimiter in ",;":
            raise
        # Between tabs or spaces, a quotation mark may be part of the text.
        sheet = build_sheet(path, lines(quoted=False), no_header, ragged=False)
        if sheet.faults and sheet.has_header and delimiter != " ":
            raise error from None
    sheet.cut_line = min(cut_lines, default=None)
    return sheet


def _sample(data: bytes) -> list[str]:
    lines = data[:_SAMPLE_BYTES].decode(errors="ignore").split("\n")
    return [line.strip(" ") for line in lines if line.strip()][:SAMPLE_ROWS]


def _unwrapped(data: bytes) -> bytes:
    """Undo what a spreadsheet does to a file whose delimiter it missed: one cell for each line."""
    if not all(re.fullmatch(r'"([^"]|"")*+"', line) for line in _sample(data)):
        return data
    return b"\n".join(line[1:-1].replace(b'""', b'"') for line in data.split(b"\n"))


def _delimiter(data: bytes) -> str:
    sample = _sample(data)

    def merit(delimiter: str) -> tuple[bool, int, float]:
        split = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
        rows = [next(split([line]))[:500] for line in sample]
        at = find_header(rows)
        widths = [len(row) for row in rows[at:]]
        names = 0 if at is None else usual_names(rows[at])
        if delimiter != " ":
            share = sum(width > 1 for width in widths) / len(widths)
            return share > 0.4 or names > 1, names, round(share, 1)
        # Prose has spaces too, so most lines must have as many cells as the first.
        share = widths.count(widths[0]) / len(widths) - 0.2
        return share > 0.4 and len(widths) > 1 and widths[0] > 1, names, round(share, 1)

    merits = {d: merit(d) for d in DELIMITERS + " " if any(d in line for line in sample)}
    best = max(merits, key=merits.__getitem__, default=None)
    if best is None or not merits[best][0]:
        raise NotData("it is not a table")
    return best


def _last_row_is_cut(sheet: Sheet, data: bytes) -> bool:
    """Whether the program that wrote the file stopped in the middle of its last row."""
    last = len(sheet.lines) - 1
    if last not in sheet.faults and (data.endswith(b"\n") or last < 5):
        return False
    *others, cell = sheet.table[last:].to_pylist()[0].values()
    if last in sheet.faults:
        return not cell.strip()
    # Editors too leave off the last line end, so the last cell must also look cut short.
    column, cell = sheet.table.columns[-1][:last].cast(pa.string()), cell.strip()
    if not cell and not any(others[1:]):  # A lone cell is a remark, unless it begins a row.
        before, line = (text.strip() for text in data.rsplit(b"\n", 2)[1:])
        return before.startswith(line)
    if not cell:
        return bool(column.to_pylist().count("") < last / 4)
    above = {text.strip() for text in column.unique().to_pylist()}
    if cell in above:
        return False
    if not is_number(cell):
        return any(text.startswith(cell) for text in above)
    sizes = [len(text) for text in above if is_number(text) and text.strip("-0.,1")]
    decimals = any(not text.isdigit() for text in above if text.strip("-1"))
    # Spreadsheets drop the zeros that end a decimal, so such a number may be one digit shorter.
    return bool(sizes) and len(cell) < min(sizes) - (decimals and min(sizes) < max(sizes))
