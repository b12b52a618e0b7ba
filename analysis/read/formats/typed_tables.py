"""Tables whose cells have types: workbooks, SPSS and Stata files, and pandas DataFrames."""

import csv
import hashlib
import io
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ....stimuli.errors import StrooplabError
from ....stimuli.tablefile import cell_text, read_worksheets
from ..files import limits
from ..findings import NotData, Unreadable
from .delimited import read_delimited
from .header import SAMPLE_ROWS, build_sheet
from .sheet import Sheet, coded, from_columns, unique_names, unmistakable


def read_workbook(path: Path, raw: bytes, no_header: bool) -> list[Sheet]:
    """Each worksheet is a sheet."""
    try:
        check = partial(limits.check_size, path, packed=len(raw))
        worksheets = read_worksheets(path, raw, check, _value_text)
    except StrooplabError as error:
        raise Unreadable(str(error)) from None
    sheets = []
    for title, lines in worksheets:
        with suppress(NotData, csv.Error):
            if all(len(cells) < 2 for _, cells in lines[:SAMPLE_ROWS]):  # CSV text in column A
                text = "".join("".join(cells) + "\n" for _, cells in lines)
                sheet = read_delimited(path, text.replace("\r", "").encode(), no_header)
            else:
                sheet = build_sheet(path, lines, no_header, ragged=True)
            sheet.tab, sheet.line_word = title, "row"
            sheets.append(sheet)
    if not sheets:
        raise NotData("it holds no table")
    if len(sheets) == 1:
        sheets[0].tab = ""
    return sheets


def read_spss_or_stata(path: Path, raw: bytes, encoding: str | None) -> Sheet:
    """A code that has a value label is read as that label."""
    import pyreadstat

    read = pyreadstat.read_sav if raw.startswith(b"$FL") else pyreadstat.read_dta
    try:
        _, about = read(io.BytesIO(raw), metadataonly=True, encoding=encoding)
        limits.check_shape(path, (about.number_rows or 0) * 4, len(about.column_names))
        values, _ = read(io.BytesIO(raw), output_format="dict", encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        raise Unreadable(f"{path}: cannot be read ({error}). Save it again, or as CSV.") from None
    labels = {name: about.variable_value_labels.get(name, {}) for name in values}
    columns = {n: [_value_text(labels[n].get(v, v)) for v in cells] for n, cells in values.items()}
    return from_columns(path, columns, "case")


def read_data_frame(path: Path, frame: pd.DataFrame) -> tuple[Sheet, str]:
    """The sheet and a checksum of its cells. An index that has a name counts as a column."""
    if frame.empty:
        raise NotData("it has no rows")
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    names = unique_names(" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame)
    arrays, digest = [], hashlib.sha256()
    for name, (_, column) in zip(names, frame.items(), strict=True):
        try:
            codes, values = pd.factorize(column)
        except TypeError:  # Cells that hold lists cannot be hashed.
            codes, values = pd.factorize(column.astype(str))
        texts = [*map(_value_text, values.tolist()), ""]
        arrays.append(coded(texts).take(codes % len(texts)))
        digest.update(ascii((name, texts)).encode() + codes.astype("<i8").tobytes())
    # Rows are counted as `iloc` counts them.
    return Sheet(path, pa.table(arrays, names), np.arange(len(frame)), "row"), digest.hexdigest()


def _value_text(value: object) -> str:
    return unmistakable(cell_text(value)) if isinstance(value, float) else cell_text(value)
