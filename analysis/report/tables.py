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
