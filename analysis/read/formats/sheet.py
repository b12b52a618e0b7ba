"""One table of text cells, and where each row stood in its file."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..files import limits

# Logs repeat a few values, so each column is held as codes into a list of them.
CODED = pa.dictionary(pa.int32(), pa.string())


class Unparsed(NamedTuple):
    delimiter: str
    names: tuple[str, ...]
    rows: bytes


@dataclass
class Sheet:
    path: Path
    columns: dict[str, pa.ChunkedArray]
    lines: NDArray[np.int64]
    line_word: str = "line"
    tab: str = ""  # the worksheet, where a workbook has several
    is_json: bool = False
    has_header: bool = True
    run_starts: list[int] = field(default_factory=list)  # rows at which another run begins
    faults: dict[int, str] = field(default_factory=dict)  # by row
    cut_line: int | None = None  # a half-written last row, which is not among the rows
    unparsed: Unparsed | None = None  # in place of the columns, until a Pile takes it

    @property
    def names(self) -> frozenset[str]:
        return frozenset(self.unparsed.names if self.unparsed else self.columns)

    @property
    def label(self) -> str:
        return f'{self.path}, sheet "{self.tab}"' if self.tab else str(self.path)

    @property
    def folder(self) -> str:
        return self.path.absolute().parent.name

    @cached_property
    def stem(self) -> str:
        stem = Path(self.path.name.removesuffix(".gz")).stem
        return f"{stem} {self.tab}".strip()


def unique_names(header: Iterable[str]) -> list[str]:
    """Names for a header's columns. One without a name goes by its number."""
    names, seen = [], Counter[str]()
    for number, cell in enumerate(header, 1):
        name = " ".join(_encodable(cell).replace("\u200b", "").split()) or str(number)
        while seen[name.casefold()]:
            seen[name.casefold()] += 1
            name = f"{name} #{seen[name.casefold()]}"
        seen[name.casefold()] += 1
        names.append(name)
    return names


def coded(cells: Sequence[str]) -> pa.Array:
    try:
        return pa.array(cells, pa.string()).dictionary_encode()
    except UnicodeError:
        return coded([_encodable(cell) for cell in cells])


def _encodable(text: str) -> str:
    """JSON can hold half of a character."""
    return text.encode(errors="replace").decode()


def transpose(rows: list[list[str]], width: int) -> list[pa.Array]:
    """Rows of at most `width` cells as `width` columns."""
    return [coded(cells[1:]) for cells in zip_longest([""] * width, *rows, fillvalue="")]


def from_records(path: Path, records: Sequence[Mapping[str, str]], lines: Sequence[int]) -> Sheet:
    fields = list(dict.fromkeys(chain.from_iterable(records)))
    limits.check_shape(path, len(records) * 4, len(fields))  # such cells cost four times as much
    columns = {
        name: pa.chunked_array([coded([record.get(source, "") for record in records])])
        for name, source in zip(unique_names(fields), fields, strict=True)
    }
    return Sheet(path, columns, np.array(lines, dtype=np.int64))
