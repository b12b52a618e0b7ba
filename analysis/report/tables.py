"""A table's cells as text, for the page and the terminal, and as a CSV file."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .. import wording

_NUMERIC = re.compile(r"[\d\s.,%<>\[\]×−–+⁰¹²³⁴⁵⁶⁷⁸⁹⁻]*")


class Grid(NamedTuple):
    headings: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    more: int

    def least_widths(self) -> list[int]:
        """The letters that each column needs. Text may wrap between words, but a number not."""
        widths = []
        for heading, numeric, *cells in zip(self.headings, self.numeric, *self.rows, strict=True):
            pieces = cells if numeric else " ".join(cells).split()
            widths.append(max(map(len, [*heading.split(), *pieces]), default=1))
        return widths

    def card_widths(self) -> list[int]:
        """The letters of each column's longest cell, or of its heading in smaller type."""
        columns = zip(self.headings, *self.rows, strict=True)
        return [max([round(0.9 * len(name)), *map(len, cells)]) for name, *cells in columns]


def grid(shown: pd.DataFrame, most: int) -> Grid:
    """The first `most` rows. `more` counts the rest."""
    rows = [list(map(_text, row)) for row in shown.head(most).itertuples(index=False)]
    numeric = [
        index > 0 and all(_NUMERIC.fullmatch(row[index]) for row in rows)
        for index in range(shown.shape[1])
    ]
    return Grid(list(map(str, shown.columns)), rows, numeric, max(len(shown) - most, 0))


def csv_bytes(table: pd.DataFrame, simulated: bool) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    table = table.assign(simulated=1) if simulated else table.copy()
    for name in table:
        if not pd.api.types.is_numeric_dtype(table[name]):
            table[name] = table[name].astype(object).map(wording.inert)
    table = table.rename(columns=wording.inert)
    return table.to_csv(index=False, lineterminator="\r\n").encode("utf-8", "replace")


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return wording.MISSING
    if isinstance(value, int | np.integer):
        return wording.number(int(value), 0)
    return wording.number(float(value)) if isinstance(value, float | np.floating) else str(value)
