"""Tables of text cells, with where each row stood in its file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from ..files import limits


class Layout:
    """The columns and the delimiter of the files that begin with one header line."""

    def __init__(self, names: list[str], delimiter: str) -> None:
        self.names, self.delimiter = names, delimiter
        self.empty = pa.table([coded([])] * len(names), names)
        self._text = bytes(set(range(256)) - set(f'"\n{delimiter}'.encode()))

    def surely_fits(self, data: bytes) -> bool:
        """Whether each line ends and has every cell, and no quoted cell holds a delimiter."""
        marks = data.translate(None, self._text).replace(b'""', b"")
        line = f"{self.delimiter * (len(self.names) - 1)}\n".encode()
        return data.endswith(b"\n") and marks == line * marks.count(b"\n")

    def parse(self, rows: bytes | memoryview) -> pa.Table:
        return csv.read_csv(
            pa.BufferReader(rows),
            csv.ReadOptions(column_names=self.names, use_threads=False, block_size=2**24),
            csv.ParseOptions(delimiter=self.delimiter),
            csv.ConvertOptions(column_types=self.empty.schema),
        )


@dataclass
class Sheet:
    path: Path
    table: pa.Table  # of coded columns; None once a Stack has taken it
    lines: NDArray[np.int64]
    line_word: str = "line"
    tab: str = ""  # the worksheet, where a workbook has several
    is_json: bool = False
    has_header: bool = True
    run_starts: list[int] = field(default_factory=list)  # rows at which another run begins
    faults: dict[int, str] = field(default_factory=dict)  # by row
    cut_line: int | None = None  # a half-written last row, which is not among the rows
    encoding: str | None = None  # if it is not Unicode
    layout: Layout | None = None  # if the rows are still `unparsed`, and `table` is empty
    unparsed: bytes | memoryview = b""

    def __str__(self) -> str:
        return f'{self.path}, sheet "{self.tab}"' if self.tab else str(self.path)

    @property
    def folder(self) -> str:
        return self.path.absolute().parent.name

    @cached_property
    def names(self) -> list[str]:
        return self.layout.names if self.layout else list(self.table.column_names)

    @cached_property
    def stem(self) -> str:
        return f"{Path(self.path.name.removesuffix('.gz')).stem} {self.tab}".strip()


class Stack:
    """Sheets that have the same columns, joined into one table."""

    def __init__(self, *sheets: Sheet) -> None:
        self.sheets, self._waiting = list(sheets), list(sheets)
        self._tables: list[Future[pa.Table]] = []
        self._parser = ThreadPoolExecutor(1)

    def add(self, sheet: Sheet) -> None:
        if len(self._waiting) == 100:  # Thousands of small tables take far more memory than one.
            self._join()
        self.sheets.append(sheet)
        self._waiting.append(sheet)

    def _join(self) -> None:
        """Parse the waiting sheets in a thread, while the next files are being read."""
        wait(self._tables)  # or the bytes would pile up
        self._tables.append(self._parser.submit(_take_cells, self._waiting))
        self._waiting = []

    def drain(self) -> Iterator[tuple[str, pa.DictionaryArray]]:
        """Hand over the columns one by one, so that each one's memory is freed in turn."""
        self._join()
        self._parser.shutdown()
        table = pa.concat_tables(map(Future.result, self._tables), promote_options="default")
        self._tables = []
        while table.num_columns:
            yield table.field(0).name, table.column(0).combine_chunks()
            table = table.remove_column(0)


def _take_cells(sheets: list[Sheet]) -> pa.Table:
    tables = []
    for layout, alike in groupby(sheets, lambda sheet: sheet.layout):
        parts = [sheet.unparsed if layout else sheet.table for sheet in alike]
        tables += [layout.parse(b"".join(parts))] if layout else parts
    for sheet in sheets:
        sheet.table, sheet.unparsed = None, b""
    return pa.concat_tables(tables, promote_options="default").combine_chunks()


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
    """Logs repeat a few values, so each column is held as codes into a list of them."""
    try:
        return pa.array(cells, pa.string()).dictionary_encode()
    except UnicodeError:
        return coded([_encodable(cell) for cell in cells])


def _encodable(text: str) -> str:
    """JSON can hold half of a character."""
    return text.encode(errors="replace").decode()


def unmistakable(number: str) -> str:
    """1.234 as 1.2340, whose point cannot be taken for a mark between thousands."""
    return number + "0" if number[-4:-3] == "." and number[-3:].isdigit() else number


def from_columns(path: Path, columns: Mapping[str, Sequence[str]], line_word: str) -> Sheet:
    table = pa.table([coded(cells) for cells in columns.values()], unique_names(columns))
    return Sheet(path, table, np.arange(1, len(table) + 1), line_word)


def from_runs(path: Path, runs: Sequence[Sequence[Mapping[str, str]]], line_word: str) -> Sheet:
    """A row for each record, in each run of the experiment."""
    records = list(chain.from_iterable(runs))
    names = dict.fromkeys(chain.from_iterable(records))
    limits.check_shape(path, len(records) * 4, len(names))  # Such cells take four times the room.
    sheet = from_columns(path, {n: [r.get(n, "") for r in records] for n in names}, line_word)
    sheet.run_starts = list(accumulate(len(run) for run in runs if run))[:-1]
    return sheet
