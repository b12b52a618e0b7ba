"""One column of text, stored as codes so that each distinct value is examined only once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .vocabulary import WORDS

Mask = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]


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

    @classmethod
    def joined(cls, chunks: Sequence[pa.Array]) -> "Cells":
        whole = pa.chunked_array(chunks).combine_chunks()
        return cls.of(whole.indices.to_numpy(), whole.dictionary)

    @cached_property
    def levels(self) -> list[str]:
        return list(self.values.to_pylist())

    @cached_property
    def filled(self) -> Mask:
        """The rows that hold a value, and not a blank, NA, None or the like."""
        return ~self.one_of(WORDS.missing)

    def __getitem__(self, row: int | np.integer[Any]) -> str:
        return str(self.values[int(self.codes[row])].as_py())

    def _matches(self, texts: Iterable[str]) -> Mask:
        found = pc.is_in(pc.utf8_lower(self.values), pa.array(list(texts), pa.string()))
        return np.asarray(found, dtype=bool)

    def has_any(self, texts: Iterable[str]) -> bool:
        return bool(self._matches(texts).any())

    def one_of(self, texts: Iterable[str]) -> Mask:
        """The rows that hold one of `texts`, which are in lower case."""
        return self._matches(texts)[self.codes]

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

    def distinct(self, rows: Mask) -> int:
        return int(np.count_nonzero(np.bincount(self.codes[rows])))

    def unless(self, rows: Mask, other: "Cells") -> "Cells":
        """These cells, but those of `other` in `rows`."""
        codes = np.where(rows, other.codes.astype(np.int64) + len(self.values), self.codes)
        return Cells.of(codes, pa.concat_arrays([self.values, other.values]))

    def text(self, rows: Mask | Ints) -> "pd.Series[str]":
        """A column for a DataFrame, in which a blank is missing."""
        values = pc.if_else(pc.equal(self.values, ""), None, self.values)
        series: pd.Series[str] = values.cast(pa.large_string()).take(self.codes[rows]).to_pandas()
        return series


def groups(*codes: NDArray[Any]) -> Ints:
    """A number for each combination of `codes`, from 0, in the order they first appear."""
    number = np.zeros(len(codes[0]), dtype=np.int64)
    for part in codes:
        if part.dtype.kind not in "ub":
            part = pd.factorize(part, use_na_sentinel=False)[0]
        size = int(part.max(initial=0)) + 1
        if int(number.max(initial=0)) * size > 2**60:
            number = pd.factorize(number)[0]
        number = number * size + part
    return pd.factorize(number)[0]


def changes(codes: NDArray[Any]) -> Mask:
    """The rows that differ from the row before. The first does not."""
    changed = np.zeros(len(codes), dtype=bool)
    changed[1:] = codes[1:] != codes[:-1]
    return changed


def repeats(*codes: NDArray[Any]) -> Mask:
    """The rows whose combination of `codes` has come before."""
    return ~np.diff(np.maximum.accumulate(groups(*codes)), prepend=-1).astype(bool)


def firsts(codes: NDArray[Any]) -> Ints:
    """The row in which each code first appears."""
    return np.flatnonzero(~pd.Series(codes).duplicated().to_numpy())


def by_group(values: NDArray[Any], group: Ints, statistic: Any) -> Floats:
    """For each row, a statistic of its group's values, NaN aside."""
    return pd.Series(values).groupby(group, sort=False).transform(statistic).to_numpy(dtype=float)
