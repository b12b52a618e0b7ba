"""JSON: a list of records, an object that holds such a list, or one of these on each line."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ..files import limits
from ..findings import NotData, Unreadable
from ..table.vocabulary import is_rt
from .sheet import Sheet, from_runs, unmistakable

Record = dict[str, str]

_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=unmistakable, parse_constant=str, strict=False
)
_VALUE_START = re.compile(r"[^\s,\x1e]")


def looks_like_json(start: bytes) -> bool:
    return bool(re.match(rb'\{\s*["}]|\[\s*[\[\]{]', start))


def read_json_records(path: Path, text: str) -> Sheet:
    try:
        documents, cut_line = _documents(path, text)
        runs = list(_runs([value for _, value in documents], {}))
    except RecursionError:
        raise limits.too_large(path, f"is nested over {limits.MAX_DEPTH} levels deep") from None
    if sum(map(len, runs)) < 2:
        raise NotData("it holds no list of records")
    sheet = replace(from_runs(path, runs, "record"), is_json=True, cut_line=cut_line)
    if len(sheet.lines) == len(documents):
        sheet.lines, sheet.line_word = np.array([line for line, _ in documents]), "line"
    return sheet


def unpack_json_cells(sheet: Sheet) -> Sheet:
    """A survey may keep each person's trials as JSON in one cell. Any other sheet is unchanged."""
    if sheet.layout or sheet.is_json or any(is_rt(n) or n == "sender" for n in sheet.names):
        return sheet
    if not any(pc.any(pc.starts_with(c.cast("string"), "[{")).as_py() for c in sheet.table.columns):
        return sheet
    runs = []
    for line, row in zip(sheet.lines, sheet.table.to_pylist(), strict=True):
        try:
            cells = {k: _DECODER.decode(v) if v.startswith("[{") else v for k, v in row.items()}
            runs.append([record for run in _runs(cells, {}) for record in run] or [row])
        except (ValueError, RecursionError):
            fault = f"{sheet}, line {line}: the JSON in a cell is cut off."
            raise Unreadable(fault) from None
    if all(len(run) == 1 for run in runs):
        return sheet
    whole, lines = from_runs(sheet.path, runs, "line"), sheet.lines.repeat(list(map(len, runs)))
    return replace(sheet, table=whole.table, lines=lines, run_starts=whole.run_starts, faults={})


def _documents(path: Path, text: str) -> tuple[list[tuple[int, Any]], int | None]:
    """Each JSON value in the file with its line, and the line of a half-written last one."""
    documents: list[tuple[int, Any]] = []
    start, end, line = 0, 0, 1
    while value_start := _VALUE_START.search(text, end):
        line += text.count("\n", start, value_start.start())
        start = value_start.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            if documents and line > documents[-1][0] and "\n" not in text[start:].strip():
                return documents, line
            raise Unreadable(
                f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). "
                "The file may have been cut off: export it again."
            ) from None
        documents.append((line, value))
    return documents, None


def _runs(value: Any, shared: Record) -> Iterator[list[Record]]:
    """The lists of records in `value`. Each record gets the plain values that stand around it."""
    if isinstance(value, dict):
        around = shared | {k: _cell(v) for k, v in value.items() if not isinstance(v, list | dict)}
        if _is_columns(value):
            rows = zip(*value.values(), strict=True)
            yield [shared | _flat(dict(zip(value, row, strict=True))) for row in rows]
            return
        inner = {name: v for name, v in value.items() if _holds_trials(v)}
        for name, item in inner.items():
            # Lists side by side are told apart by name: practice and test, or one person each.
            yield from _runs(item, around | ({"list": _cell(name)} if len(inner) > 1 else {}))
    elif isinstance(value, list):
        loose = []
        for item in value:
            if isinstance(item, dict) and (_is_trial(item) or not _holds_trials(item)):
                loose.append(shared | _flat(item))
            else:
                yield from _runs(item, shared)
        if any(map(_holds_trials, value)) and not any(map(_is_trial, value)):
            return  # Records that stand between runs describe them, and are not trials.
        yield loose


def _is_trial(value: Any) -> bool:
    if not isinstance(value, dict) or _is_columns(value):
        return False
    timed = (is_rt(name) and not isinstance(item, dict) for name, item in value.items())
    return bool(value.keys() & {"trialdata", "sender", "trial_type"}) or any(timed)


def _holds_trials(value: Any) -> bool:
    if isinstance(value, list):
        return any(_is_trial(item) or _holds_trials(item) for item in value)
    return isinstance(value, dict) and (
        _is_columns(value) or any(map(_holds_trials, value.values()))
    )


def _is_columns(value: dict[str, Any]) -> bool:
    """Whether an object is a table by columns: lists of one length, with one of times."""
    lengths = {len(item) if isinstance(item, list) else None for item in value.values()}
    return len(lengths) == 1 and None not in lengths and any(map(is_rt, value))


def _flat(record: dict[str, Any]) -> Record:
    cells = {name: v if isinstance(v, str) else _cell(v) for name, v in record.items()}
    for name in ("data", "trialdata"):
        if isinstance(record.get(name), dict):
            del cells[name]
            cells |= _flat(record[name])
    return cells


def _cell(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "" if value is None else "true" if value else "false"
    if isinstance(value, list) and len(value) == 1:
        return _cell(value[0])
    return value if isinstance(value, str) else json.dumps(value)
