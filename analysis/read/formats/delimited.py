"""CSV and its kin: commas, semicolons, tabs, bars or spaces between the cells."""

import csv
import io
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..files import limits
from ..findings import NotData, Unreadable
from .grid import SAMPLE_ROWS, Line, build_sheet, find_header, is_number, usual_names
from .sheet import CODED, Sheet, Unparsed, unique_names

# Commas come late, since they may be decimal marks.
_DELIMITERS = "\t;|, "
_SAMPLE_BYTES = 300_000
_SMALL_BYTES = 1_000_000


def read_delimited(path: Path, data: bytes, no_header: bool = False) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))
    first = data[: max(0, data.find(b"\n", 0, _SAMPLE_BYTES))]
    plain = None if no_header else _plain_header(first)
    sheet = plain and _read_regular(path, data, *plain)
    if not sheet:
        data = _unwrapped(data)
        delimiter = plain[0] if plain else _delimiter(data)
        sheet = _read_irregular(path, data, delimiter, no_header)
    if not sheet.unparsed and sheet.cut_line is None and _last_row_is_cut(sheet, data):
        last = len(sheet.lines) - 1
        sheet.cut_line, sheet.lines = int(sheet.lines[last]), sheet.lines[:last]
        sheet.columns = {name: cells[:last] for name, cells in sheet.columns.items()}
        sheet.faults.pop(last, None)
    return sheet


@lru_cache(maxsize=64)
def _plain_header(line: bytes) -> tuple[str, tuple[str, ...]] | None:
    """The delimiter and the names, if the first line is beyond doubt the header."""
    for delimiter in _DELIMITERS.strip(" "):
        cells = next(csv.reader([line.decode()], delimiter=delimiter), [])
        if len(cells) < limits.MAX_COLUMNS and usual_names(cells) > 2:
            clear = not any(is_number(cell) or '"' in cell for cell in cells)
            return (delimiter, tuple(unique_names(cells))) if clear else None
    return None


def _read_regular(path: Path, data: bytes, delimiter: str, names: tuple[str, ...]) -> Sheet | None:
    """The quick way, for a file with one whole row on each line. None for any other."""
    rows = data.count(b"\n") - data.endswith(b"\n")
    limits.check_shape(path, rows, len(names))
    lines = np.arange(2, rows + 2)
    if b'"' in data and (data.count(b'"') % 2 or f'{delimiter} "'.encode() in data):
        return None
    if rows and len(data) < _SMALL_BYTES:
        body = data[data.index(b"\n") + 1 :]
        if _is_regular(body, delimiter.encode(), len(names), rows):
            return Sheet(path, {}, lines, unparsed=Unparsed(delimiter, names, body))
    try:
        columns = parse_regular(data, delimiter, names, skip=1)
    except pa.ArrowException:
        return None
    return Sheet(path, columns, lines) if len(columns[names[0]]) == rows else None


def _is_regular(body: bytes, delimiter: bytes, width: int, rows: int) -> bool:
    """Whether these lines are sure to parse, and so can wait to be parsed with others."""
    if b'"' not in body:
        others = bytes(range(256)).translate(None, delimiter + b"\n")
        return body.translate(None, others) == (delimiter * (width - 1) + b"\n") * rows
    cell = rb'(?:(?:"[^"\n]*+")++|[^"\n%s]*+)' % delimiter
    line = rb"%s(?:[%s]%s){%d}+\n" % (cell, delimiter, cell, width - 1)
    return bool(re.fullmatch(rb"(?:%s)++" % line, body))


def parse_regular(
    data: bytes, delimiter: str, names: tuple[str, ...], skip: int
) -> dict[str, pa.ChunkedArray]:
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(
            column_names=names, skip_rows=skip, use_threads=False, block_size=2**24
        ),
        pyarrow.csv.ParseOptions(delimiter=delimiter),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, CODED)),
    )
    return dict(zip(names, table.columns, strict=True))


def _read_irregular(path: Path, data: bytes, delimiter: str, no_header: bool) -> Sheet:
    cut: list[int] = []
    try:
        sheet = build_sheet(path, _lines(path, data, delimiter, cut), no_header, ragged=False)
    except Unreadable as error:
        if delimiter in ",;":
            raise
        # Between tabs or spaces, a quotation mark may be no more than that.
        cut = []
        lines = _lines(path, data, delimiter, cut, quoted=False)
        sheet = build_sheet(path, lines, no_header, ragged=False)
        if sheet.faults and sheet.has_header and delimiter != " ":
            raise error from None
    sheet.cut_line = cut[0] if cut else None
    return sheet


def _lines(
    path: Path, data: bytes, delimiter: str, cut: list[int], quoted: bool = True
) -> Iterator[Line]:
    """Each row with the line it starts on. A last row that ends inside quotes goes into `cut`."""
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    if delimiter == " ":
        source = (" ".join(line.split()) for line in text)
    else:  # a space after a closing quote is harmless, but not to a strict reader
        source = (
            line.replace(f'" {delimiter}', f'"{delimiter}').rstrip(" \n") + "\n" for line in text
        )
    reader = csv.reader(
        source,
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    number = 1
    try:
        for cells in reader:
            if not (cells and cells[0].startswith("#") and not "".join(cells[1:])):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        if "end of data" not in str(error) or reader.line_num > number:
            raise Unreadable(
                f"{path}, line {number}: a quotation mark is not closed where its cell ends. "
                "Mend it in a text editor."
            ) from None
        cut.append(number)


def _sample(data: bytes) -> list[str]:
    lines = data[:_SAMPLE_BYTES].decode(errors="ignore").split("\n")
    return [line.strip(" ") for line in lines if line.strip()][:SAMPLE_ROWS]


def _unwrapped(data: bytes) -> bytes:
    """Undo what a spreadsheet does to a file whose delimiter it missed: one cell for each line."""
    sample = _sample(data)
    rows = [next(csv.reader([line], delimiter=";")) for line in sample]
    wrapped = all(
        len(row) == 1 and line == '"' + row[0].replace('"', '""') + '"'
        for line, row in zip(sample, rows, strict=True)
    )
    if not wrapped:
        return data
    return b"\n".join(line[1:-1].replace(b'""', b'"') for line in data.split(b"\n"))


def _delimiter(data: bytes) -> str:
    sample = _sample(data)

    def merit(delimiter: str) -> tuple[bool, int, float]:
        rows = [
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))[:500]
            for line in sample
        ]
        at = find_header(rows)
        body = rows if at is None else rows[at:]
        widths = [len(row) for row in body]
        usual = max(set(widths), key=widths.count)
        if delimiter == " ":  # prose has spaces too
            split = widths.count(usual) / len(body) - 0.2 if usual == widths[0] > 1 else 0
        else:
            split = sum(width > 1 for width in widths) / len(body)
        names = 0 if at is None else usual_names(rows[at])
        if delimiter == " " and len(body) < 2:
            return False, 0, 0
        return split > 0.4 or (names > 1 and delimiter != " "), names, round(split, 1)

    merits = {d: merit(d) for d in _DELIMITERS if any(d in line for line in sample)}
    best = max(merits, key=merits.__getitem__, default=None)
    if best is None or not merits[best][0]:
        raise NotData("it is not a table")
    return best


def _last_row_is_cut(sheet: Sheet, data: bytes) -> bool:
    """Whether the program that wrote the file stopped in the middle of its last row."""
    last = len(sheet.lines) - 1
    if last < 0:
        return False
    *_, column = sheet.columns.values()
    cell = column[last].as_py().strip()
    if last in sheet.faults:
        return not cell
    if data.endswith(b"\n") or last < 5:
        return False
    # Editors too leave off the last line end, so the last cell must also look cut short.
    above = {text.strip() for text in column[:last].cast(pa.string()).unique().to_pylist()}
    if not cell:
        line, before = (text.strip() for text in data.rsplit(b"\n", 2)[:0:-1])
        remark = not any(cells[last].as_py() for cells in list(sheet.columns.values())[1:])
        if remark:
            return before.startswith(line)
        return list(column[:last].cast(pa.string()).to_pylist()).count("") < last / 4
    if cell in above:
        return False
    if not is_number(cell):
        return any(text.startswith(cell) for text in above)
    sizes = [len(text) for text in above if is_number(text) and text.strip("-0.,1")]
    decimals = any(not text.isdigit() for text in above if text.strip("-1"))
    # Spreadsheets drop a decimal's last zeros, so there one digit fewer proves nothing.
    return bool(sizes) and len(cell) < min(sizes) - (decimals and min(sizes) < max(sizes))
