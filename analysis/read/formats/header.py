"""Rows of cells, from text or a worksheet, as a sheet: find the header, and check the rest."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from statistics import mode

import numpy as np
import pyarrow as pa

from ....stimuli.tablefile import Line
from ..files import limits
from ..findings import NotData
from ..table.vocabulary import condition, is_usual_name
from .sheet import Sheet, coded, unique_names

SAMPLE_ROWS = 60
_CHUNK_ROWS = 20_000
_NUMBER = re.compile(r"\s*[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s*")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def usual_names(cells: list[str]) -> int:
    return sum(len(cell) < 80 and is_usual_name(cell) for cell in cells)


def find_header(rows: list[list[str]]) -> int | None:
    """Which of the first rows names the columns. Those above it are titles."""

    def merit(cells: list[str]) -> int:
        texts = [cell for cell in cells if cell.strip() and not is_number(cell)]
        numbers = sum(map(is_number, cells))
        if len(texts) < 2 or 3 * numbers > len(texts):
            return 0
        if numbers and not usual_names([cell for cell in texts if not condition(cell)]):
            return 0
        return max(1, len(set(texts)) + 2 * usual_names(texts) - 3 * numbers)

    merits = [merit(cells) for cells in rows]
    if not any(merits):
        return None
    best = merits.index(max(merits))
    # A row of text below rows of numbers is a remark, or heads a second table.
    width = len(rows[best])
    above = sum(len(row) >= width and sum(map(is_number, row)) > 1 for row in rows[:best])
    return find_header(rows[:best]) if above > 2 else best


def build_sheet(path: Path, lines: Iterable[Line], no_header: bool, ragged: bool) -> Sheet:
    """`ragged` says that a row may leave out its empty last cells, as in a worksheet."""
    filled: Iterator[Line] = (line for line in lines if "".join(line[1]).strip())
    sample = list(islice(filled, SAMPLE_ROWS))
    if not sample:
        raise NotData("it is empty")
    widths = [len(cells) for _, cells in sample]
    limits.check_shape(path, 1, max(widths))
    at = None if no_header else find_header([cells for _, cells in sample])
    header = [""] * mode(widths) if at is None else sample[at][1]
    sample = sample if at is None else sample[at + 1 :]
    header += [""] * (max(widths[at:]) - len(header)) * ragged
    return replace(_fill(path, header, chain(sample, filled), ragged), has_header=at is not None)


def _fill(path: Path, header: list[str], lines: Iterator[Line], ragged: bool) -> Sheet:
    width, names = len(header), unique_names(header)
    named = max((i for i, cell in enumerate(header, 1) if cell.strip()), default=width)
    chunks, numbers = [pa.table([coded([])] * width, names)], list[int]()
    short, long = {}, {}
    writes_empty_ends = False
    while batch := list(islice(lines, _CHUNK_ROWS)):
        limits.check_shape(path, len(numbers) + len(batch), width)
        for row, (_, cells) in enumerate(batch, len(numbers)):
            if len(cells) < named:
                if len(cells) > 1 or cells[0].strip()[:1].isdigit():  # A lone text is a remark.
                    short[row] = len(cells)
            elif len(cells) > width and "".join(cells[named:]).strip():
                long[row] = len(cells)
            else:
                writes_empty_ends = writes_empty_ends or not cells[named - 1]
            del cells[width:]
        numbers += [number for number, _ in batch]
        columns = zip_longest(names, *(cells for _, cells in batch), fillvalue="")
        chunks.append(pa.table([coded(cells[1:]) for cells in columns], names))
    # Some programs never write a row's empty last cells. Then a short row is no fault.
    if ragged or (len(short) > 2 and not writes_empty_ends):
        short = {}
    faults = {
        row: f"the row has {cells} cells where {named} are expected"
        for row, cells in (short | ({} if ragged else long)).items()
    }
    return Sheet(path, pa.concat_tables(chunks), np.array(numbers, dtype=np.int64), faults=faults)
