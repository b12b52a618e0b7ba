"""One column of text, stored as codes so that each distinct value is examined only once."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .numbers import Floats, Ints, Mask, simple_numbers
from .vocabulary import WORDS


@dataclass(frozen=True, eq=False)
class Cells:
    """Row `i` holds `values[codes[i]]`. The values are distinct, with no space around them."""

    codes: Ints
    values: pa.Array

    @classmethod
    def of(cls, codes: Ints, values: Sequence[str] | pa.Array) -> "Cells":
        texts = values if isinstance(values, pa.Array) else pa.array(values, pa.string())
        distinct = pc.utf8_trim(texts, " \t\n\xa0\u202f\u3000\u200b").dictionary_encode()
        small = np.min_scalar_type(len(distinct.dictionary))
        return cls(distinct.indices.to_numpy().astype(small)[codes], distinct.dictionary)

    @cached_property
    def levels(self) -> list[str]:
        return list(self.values.to_pylist())

    @cached_property
    def filled(self) -> Mask:
        """The rows that hold a value, and not a blank, NA, None or the like."""
        return ~self.one_of(WORDS.missing)

    @property
    def numbers(self) -> Floats:
        return simple_numbers(self.values)[self.codes]

    def __getitem__(self, row: int | np.integer[Any]) -> str:
        return str(self.values[int(self.codes[row])].as_py())

    def one_of(self, texts: Iterable[str]) -> Mask:
        """The rows that hold one of `texts`, which are in lower case."""
        found = np.asarray(pc.is_in(pc.utf8_lower(self.values), pa.array(list(texts), pa.string())))
        return found[self.codes] if found.any() else np.zeros(len(self.codes), dtype=bool)

    def like(self, pattern: str) -> Mask:
        return self.where(re.compile(pattern, re.I).fullmatch)

    def equals(self, other: "Cells") -> Mask:
        places = pc.index_in(self.values, other.values).fill_null(-1).to_numpy()
        return np.asarray(places[self.codes] == other.codes)

    def where(self, test: Callable[[str], object]) -> Mask:
        return np.array([bool(test(text)) for text in self.levels], dtype=bool)[self.codes]

    def numbered(self, number: Callable[[str], float | None]) -> Floats:
        """Each row's `number`, with NaN for None."""
        return np.array([number(text) for text in self.levels], dtype=float)[self.codes]

    def renamed(self, name: Callable[[str], str]) -> "Cells":
        return Cells.of(self.codes, [name(text) for text in self.levels])

    def counts(self, rows: Mask) -> dict[str, int]:
        """How many of `rows` hold each value."""
        counts = np.bincount(self.codes[rows], minlength=len(self.values))
        found = np.flatnonzero(counts)
        return dict(zip(self.values.take(found).to_pylist(), counts[found].tolist(), strict=True))

    def distinct(self, rows: Mask | Ints) -> int:
        return int(np.count_nonzero(np.bincount(self.codes[rows])))

    def unless(self, rows: Mask, other: "Cells") -> "Cells":
        """These cells, but those of `other` in `rows`."""
        codes = np.where(rows, other.codes.astype(np.int64) + len(self.values), self.codes)
        return Cells.of(codes, pa.concat_arrays([self.values, other.values]))

    def joined(self, other: "Cells", by: str = "_") -> "Cells":
        codes = groups(self, other)
        return Cells.of(codes, [f"{self[row]}{by}{other[row]}" for row in firsts(codes)])

    def text(self, rows: Mask | Ints) -> "pd.Series[str]":
        """A column for a DataFrame, in which a blank is missing."""
        values = pc.if_else(pc.equal(self.values, ""), None, self.values)
        series: pd.Series[str] = values.cast(pa.large_string()).take(self.codes[rows]).to_pandas()
        return series

    def categories(self, rows: Mask) -> "pd.Categorical[str]":
        """The same, but in far less memory."""
        used = pd.Index(sorted(self.counts(rows).keys() - {""}), dtype=str)
        places = used.get_indexer(pd.Index(self.levels)).astype(np.int32)
        return pd.Categorical.from_codes(places[self.codes[rows]], used)

    def typed(self, rows: Mask) -> "pd.Series[Any]":
        """A column that is only carried along: numbers if it is all numbers, and else text."""
        here = rows & self.filled
        if not here.any() or not self[here.argmax()].lstrip("-")[:1].isdigit():
            return self.text(rows)
        values = self.numbers
        padded = np.asarray(pc.match_substring_regex(self.values, r"^0\d"))[self.codes]
        is_text = (np.isnan(values) | padded | (abs(values) > 1e15))[here].any()
        return self.text(rows) if is_text else as_series(values[rows])


def as_series(values: Floats, whole: type = np.int64) -> "pd.Series[Any]":
    """Integers, unless a value is missing or has decimals."""
    return pd.Series(values.astype(whole if (values % 1 == 0).all() else float), copy=False)


Key: TypeAlias = "Cells | NDArray[Any] | pd.Series[Any]"


def groups(*keys: Key, at: Ints | Mask | slice = slice(None)) -> Ints:
    """A number for each combination of `keys` in the rows `at`, from 0 in order of appearance."""
    number: Any = np.int64(0)
    for key in keys:
        part = (key.codes if isinstance(key, Cells) else key)[at]
        if not isinstance(part, np.ndarray) or part.dtype.kind not in "ub":
            part = pd.factorize(part, use_na_sentinel=False)[0]
        size = int(part.max(initial=0)) + 1
        if int(number.max(initial=0)) * size > 2**60:
            number = pd.factorize(number)[0]
        number = number * size + part
    return np.asarray(pd.factorize(number)[0])


def count_groups(*keys: Key, at: Ints | Mask | slice = slice(None)) -> int:
    return int(groups(*keys, at=at).max(initial=-1)) + 1


def changes(codes: NDArray[Any]) -> Mask:
    """The rows that differ from the row before. The first does not."""
    changed = np.zeros(len(codes), dtype=bool)
    changed[1:] = codes[1:] != codes[:-1]
    return changed


def repeats(*keys: Key, at: Ints | Mask | slice = slice(None)) -> Mask:
    """The rows whose combination of `keys` has come before."""
    return ~np.diff(np.maximum.accumulate(groups(*keys, at=at)), prepend=-1).astype(bool)


def firsts(codes: NDArray[Any]) -> Ints:
    """The row in which each code first appears."""
    return np.flatnonzero(~pd.Series(codes).duplicated().to_numpy())


def by_group(values: NDArray[Any], group: Ints, statistic: Any) -> Floats:
    """For each row, a statistic of its group's values, NaN aside."""
    return pd.Series(values).groupby(group, sort=False).transform(statistic).to_numpy(dtype=float)
