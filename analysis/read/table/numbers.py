"""Numbers as people's programs write them: 1234.5, 1234,5, 1,234.5, 1.234,5 or 1 234,5."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]

_AS_WE_WRITE = r"^(-?\d{1,12}\.\d{3})?$"
_UNIT = r"\s*(ms|msec|s|sec|secs|sek|seconds)\.?$"


class _Readings(NamedTuple):
    """What each distinct value is under a decimal point and under a decimal comma, or NaN."""

    point: Floats
    comma: Floats
    has_point: Mask
    has_comma: Mask


def simple_numbers(texts: pa.Array) -> Floats:
    """For counters and codes, where a lone mark is a decimal mark. NaN for what is no number."""
    point, comma, _, has_comma = _readings(texts)
    return np.where(np.isnan(point) | has_comma & ~np.isnan(comma), comma, point)


def measurements(texts: pa.Array, files: Iterable[Ints], decimal: str | None) -> Iterator[Floats]:
    """For each file, the numbers in these places of `texts`, read with its own decimal mark."""
    if decimal != "comma" and pc.all(pc.match_substring_regex(texts, _AS_WE_WRITE)).as_py():
        return map(_floats(pc.if_else(pc.equal(texts, ""), None, texts)).take, files)  # far quicker
    readings = _readings(texts)
    if decimal:
        return map((readings.point if decimal == "point" else readings.comma).take, files)
    return (_settle(_Readings._make(part[codes] for part in readings)) for codes in files)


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
        these, grouping = doubtful & mark, False
        if these.any() and sure.any() and (not own or own < other):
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
    values = _floats(pc.utf8_ltrim(pc.replace_substring(numbers, mark, "."), "+"))
    return np.where(abs(values) < 1e100, values, np.nan)


def _floats(texts: pa.Array) -> Floats:
    return np.asarray(texts.cast(pa.float64()), dtype=float)
