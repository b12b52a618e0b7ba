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
from .sheet import Sheet, from_records, unmistakable

Record = dict[str, str]

_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=unmistakable, parse_constant=str, strict=False
)
_GAP = re.compile(r"[\s,\x1e]*")


def looks_like_json(start: bytes) -> bool:
    return bool(re.match(rb'\{\s*["}]|\[\s*[\[\]{]', start))


def read_json_records(path: Path, text: str) -> Sheet:
    try:
        documents, cut_line = _documents(path, text)
        runs = [run for run in _runs([value for _, value in documents], {}) if run]
    except RecursionError:
        raise limits.too_large(path, f"is nested over {limits.MAX_DEPTH} levels deep") from None
    records = [record for run in runs for record in run]
    if len(records) < 2:
        raise NotData("it holds no list of records")
    sheet = from_records(path, records, "record")
    if len(records) == len(documents):
        sheet.lines, sheet.line_word = np.array([line for line, _ in documents]), "line"
    sheet.is_json, sheet.cut_line = True, cut_line
    sheet.run_starts = np.cumsum([len(run) for run in runs[:-1]]).tolist()
    return sheet


def unpack_json_cells(sheet: Sheet) -> Sheet:
    """A survey may keep each person's trials as JSON in one cell. Any other sheet is unchanged."""
    if sheet.unparsed or any(is_rt(n) or n == "sender" for n in sheet.table.column_names):
        return sheet
    if not any(pc.any(pc.starts_with(c.cast("string"), "[{")).as_py() for c in sheet.table.columns):
        return sheet
    runs, lines = [], []
    for line, row in zip(sheet.lines, sheet.table.to_pylist(), strict=True):
        try:
            cells = {k: _DECODER.decode(v) if v.startswith("[{") else v for k, v in row.items()}
            runs.append([record for run in _runs(cells, {}) for record in run] or [row])
        except (ValueError, RecursionError):
            raise Unreadable(
                f"{sheet.label}, line {line}: the JSON in a cell is cut off."
            ) from None
        lines += [line] * len(runs[-1])
    if len(lines) == len(runs):
        return sheet
    table = from_records(sheet.path, [record for run in runs for record in run], "line").table
    starts = np.cumsum([len(run) for run in runs[:-1]]).tolist()
    return replace(sheet, table=table, lines=np.array(lines), run_starts=starts, faults={})


def _documents(path: Path, text: str) -> tuple[list[tuple[int, Any]], int | None]:
    """Each JSON value in the file with its line, and the line of a half-written last one."""
    documents: list[tuple[int, Any]] = []
    start = end = 0
    line = 1
    while True:
        gap = _GAP.match(text, end)
        before, start = start, gap.end() if gap else end
        line += text.count("\n", before, start)
        if start == len(text):
            return documents, None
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
    return (
        isinstance(value, dict)
        and not _is_columns(value)
        and any(
            name in ("trialdata", "sender", "trial_type")
            or (is_rt(name) and not isinstance(item, dict))
            for name, item in value.items()
        )
    )


def _holds_trials(value: Any) -> bool:
    if isinstance(value, list):
        return any(_is_trial(item) or _holds_trials(item) for item in value)
    if isinstance(value, dict):
        return _is_columns(value) or any(map(_holds_trials, value.values()))
    return False


def _is_columns(value: dict[str, Any]) -> bool:
    """Whether an object is a table by columns: lists of one length, with one of times."""
    return (
        all(isinstance(item, list) for item in value.values())
        and len({len(item) for item in value.values()}) == 1
        and any(map(is_rt, value))
    )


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
