"""Excel workbooks: each worksheet is a sheet."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..files import limits
from ..findings import NotData, Unreadable
from .delimited import read_delimited
from .grid import SAMPLE_ROWS, Line, build_sheet
from .sheet import Sheet

_MOST_ROWS = 2**20  # Excel's own limit


def read_workbook(path: Path, raw: bytes, no_header: bool) -> list[Sheet]:
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            limits.check_unpacked(path, sum(part.file_size for part in archive.filelist), len(raw))
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            sheets = list(_sheets(path, raw, no_header))
    except Unreadable:
        raise
    except Exception as error:  # openpyxl lets through whatever zip, zlib and XML raise
        raise Unreadable(
            f"{path}: not a whole xlsx workbook ({type(error).__name__}). Open it in a "
            "spreadsheet program and save it again as xlsx or CSV."
        ) from None
    if not sheets:
        raise NotData("it holds no table")
    if len(sheets) == 1:
        sheets[0].tab = ""
    return sheets


def _sheets(path: Path, raw: bytes, no_header: bool) -> Iterator[Sheet]:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
    for worksheet in book.worksheets:
        lines = _lines(path, worksheet)
        sample = list(islice(lines, SAMPLE_ROWS))
        try:
            if all(len(cells) < 2 for _, cells in sample):  # a CSV file that landed in column A
                text = "".join("".join(cells) + "\n" for _, cells in chain(sample, lines))
                sheet = read_delimited(path, text.replace("\r", "").encode(), no_header)
            else:
                sheet = build_sheet(path, chain(sample, lines), no_header, ragged=True)
        except (NotData, csv.Error):
            continue
        sheet.tab, sheet.line_word = worksheet.title, "row"
        yield sheet


def _lines(path: Path, worksheet: Any) -> Iterator[Line]:
    worksheet.reset_dimensions()  # the stated size may be wrong, or vast
    cells = 0
    for number, row in enumerate(islice(worksheet.values, _MOST_ROWS), 1):
        cells += len(row)
        limits.check_shape(path, cells * 4, 1)
        texts = [_text(value) for value in row]
        while texts and not texts[-1]:
            texts.pop()
        yield number, texts


def _text(value: object) -> str:
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 1e15:
            return str(int(value))
        # A fourth decimal leaves no doubt that the point in 1.234 is a decimal point.
        return repr(value) + "0" * (repr(value)[-4:-3] == "." and "e" not in repr(value))
    return "" if value is None else str(value)
