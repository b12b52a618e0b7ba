"""Numbers as people's programs write them: 1234.5, 1234,5, 1,234.5, 1.234,5 or 1 234,5."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .rows import Rows
from .text_column import Cells, Floats, Mask

_UNIT = r"\s*(ms|msec|s|sec|secs|sek|seconds)\.?$"


class _Readings(NamedTuple):
    """What each distinct value is under a decimal point and under a decimal comma, or NaN."""

    point: Floats
    comma: Floats
    has_point: Mask
    has_comma: Mask


def simple_numbers(cells: Cells) -> Floats:
    """For counters and codes, where a lone mark is a decimal mark. NaN for what is no number."""
    point, comma, _, has_comma = _readings(cells.values)
    return np.where(np.isnan(point) | has_comma & ~np.isnan(comma), comma, point)[cells.codes]


def plain_numbers(cells: Cells) -> Floats | None:
    """The quick way, for a column in which every number has a point and three decimals."""
    if not pc.all(pc.match_substring_regex(cells.values, r"^(-?\d{1,12}\.\d{3})?$")).as_py():
        return None
    numbers = pc.if_else(pc.equal(cells.values, ""), None, cells.values).cast(pa.float64())
    return np.asarray(numbers.to_numpy(zero_copy_only=False))[cells.codes]


def typed(cells: Cells, rows: Mask) -> "pd.Series[Any]":
    """A column that is only carried along: numbers if it is all numbers, and else text."""
    here = rows & cells.filled
    if not here.any() or not cells[int(here.argmax())].lstrip("-")[:1].isdigit():
        return cells.text(rows)
    values = simple_numbers(cells)
    padded = np.asarray(pc.match_substring_regex(cells.values, r"^0\d"), dtype=bool)[cells.codes]
    if (np.isnan(values) | padded | (abs(values) > 1e15))[here].any():
        return cells.text(rows)
    return as_series(values[rows])


def as_series(values: Floats) -> "pd.Series[Any]":
    """Integers, unless a value is missing or has decimals."""
    return pd.Series(values.astype(np.int64 if (values % 1 == 0).all() else float), copy=False)


def read_numbers(rows: Rows, name: str, decimal: str | None) -> Floats:
    """A column of measurements, with each file's own decimal mark. NaN for what is no number."""
    cells = rows[name]
    readings = _readings(cells.values)
    if decimal:
        return (readings.point if decimal == "point" else readings.comma)[cells.codes]
    point, comma = readings.point[cells.codes], readings.comma[cells.codes]
    values = np.where(np.isnan(point), comma, point)
    doubtful = ~np.isnan(point + comma) & (point != comma) & rows.live
    for sheet in np.unique(rows.sheet[doubtful]):
        span = slice(rows.starts[sheet], rows.starts[sheet + 1])
        codes = cells.codes[span][rows.live[span]]
        values[span][rows.live[span]] = _settle(_Readings(*(part[codes] for part in readings)))
    return values


def _settle(cells: _Readings) -> Floats:
    """Read values such as 1,234 in the light of the other values in their column."""
    point, comma, has_point, has_comma = cells
    values = np.where(np.isnan(point), comma, point)
    doubtful = ~np.isnan(point + comma) & (point != comma)
    small, large = np.fmin(point, comma), np.fmax(point, comma)
    sure = ~doubtful & (values > 0)
    ungrouped = (sure & (values >= 1000) & (point == comma)).any()
    points = (sure & has_point & np.isnan(comma)).sum()
    commas = (sure & has_comma & np.isnan(point)).sum()
    for mark, own, other in ((has_point, points, commas), (has_comma, commas, points)):
        these = doubtful & mark
        if not these.any():
            continue
        grouping = False
        if sure.any() and (not own or own < other):
            usual = np.log(np.median(values[sure]))
            far = [abs(np.log(abs(np.median(v[these])) + 1e-9) - usual) for v in (small, large)]
            grouping = far[1] < far[0]
        # A program that groups thousands does so in every row. If not, the cells were rewritten.
        values[these] = small[these] if not grouping else np.nan if ungrouped else large[these]
    return values


def _readings(texts: pa.Array) -> _Readings:
    if pc.any(pc.match_substring_regex(texts, "[^-0-9.,]")).as_py():
        texts = _bare(texts)
    has_point, has_comma = (np.asarray(pc.match_substring(texts, m), dtype=bool) for m in ".,")
    return _Readings(_under(texts, ".", ","), _under(texts, ",", "."), has_point, has_comma)


def _bare(texts: pa.Array) -> pa.Array:
    """Without brackets, spaces between thousands, or a unit that all the values share."""
    texts = pc.replace_substring_regex(texts, r"""^(?:\[(.*)\]|="(.*)"|'(.*))$""", r"\1\2\3")
    texts = pc.replace_substring(texts, "−", "-")
    texts = pc.replace_substring_regex(texts, "(\\d)[ '’\xa0\u202f](\\d{3})\\b", r"\1\2")
    with_unit = texts.filter(pc.match_substring_regex(texts, rf"\d{_UNIT}")).to_pylist()
    if len({"m" in match[1] for text in with_unit if (match := re.search(_UNIT, text))}) == 1:
        texts = pc.replace_substring_regex(texts, _UNIT, "")
    return texts


def _under(texts: pa.Array, mark: str, group: str) -> Floats:
    plain = rf"(\d+([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d{{1,2}})?"
    grouped = rf"[1-9]\d{{0,2}}([{group}]\d{{3}})+([{mark}]\d+)?"
    valid = pc.match_substring_regex(texts, rf"^[-+]?({plain}|{grouped})$")
    numbers = pc.replace_substring(pc.if_else(valid, texts, None), group, "")
    numbers = pc.utf8_ltrim(pc.replace_substring(numbers, mark, "."), "+")
    values = np.asarray(numbers.cast(pa.float64()).to_numpy(zero_copy_only=False), dtype=float)
    return np.where(abs(values) < 1e100, values, np.nan)
