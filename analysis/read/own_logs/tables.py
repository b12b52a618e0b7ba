"""strooplab's own logs: as written, as exported, or after a trip through a spreadsheet."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ....experiment.logformat.codebook import TABLES
from ....experiment.logformat.table import FORMAT_VERSION, SESSION_COLUMNS, SOURCES, Column, Table
from ....experiment.logformat.trials import TRIALS
from ..dataset import CORE_COLUMNS
from ..findings import NotData, Unreadable, quoted
from ..options import ReadOptions
from ..other_logs.times import REWRITTEN, check_times
from ..table import vocabulary as v
from ..table.numbers import as_series, read_numbers, simple_numbers, typed
from ..table.rows import NOT_A_TRIAL, Rows
from ..table.text_column import Cells, Floats, Mask

_BLANKS = ("", "n/a", "na", "nan", "null")  # from us, BIDS, R, Python and databases
_EXPORTED = {"congruency": "trial_type", "rt_ms": "response_time"}
_REQUIRED = {*CORE_COLUMNS, "protocol"} - {"rt_ms"}
_STEM = re.compile(r"sub-(.+)_ses-(\d+)_")


@dataclass
class Log:
    """The files of one table that have the same columns."""

    table: Table
    rows: Rows
    columns: dict[str, str]  # the file's name for each of the table's columns

    def text(self, name: str) -> Cells:
        """A text column, with our own spelling of its levels."""
        column = next(column for column in self.table.columns if column.name == name)
        if name not in self.columns:
            return self.rows.constant("")
        cells = self.rows[self.columns[name]]
        if name == "participant":
            return self._participants(cells)
        levels = {level.casefold(): level for level in column.levels}
        # A text that we wrote as NA would be rare, but only a level can be known not to be.
        blanks = _BLANKS if levels or name.startswith("word") else _BLANKS[:2]
        return cells.renamed(lambda t: "" if t.lower() in blanks else levels.get(t.casefold(), t))

    def pilots(self) -> Mask:
        name = self.columns.get("pilot")
        return self.rows[name].where(v.truth) if name else self.rows.nothing

    def _participants(self, cells: Cells) -> Cells:
        """A spreadsheet makes 7 of 007, but the name of the file still has it."""
        rows = self.rows
        named = rows.per_sheet(lambda s: m[1] if (m := _STEM.match(s.path.name)) else "")
        pairs = cells.codes.astype(np.int64) * len(named.values) + named.codes
        codes, distinct = pd.factorize(pairs)
        ids = [
            _restored(
                cells.levels[pair // len(named.values)], named.levels[pair % len(named.values)]
            )
            for pair in distinct.tolist()
        ]
        return Cells.of(codes, ids)


def _restored(cell: str, in_name: str) -> str:
    if cell.casefold() == in_name.casefold():
        return in_name
    try:
        number, named = float(cell.replace(",", ".")), float(in_name)
    except ValueError:
        return cell
    rounded = "e+" in cell.lower() and abs(number - named) <= abs(named) / 100
    return in_name if number == named or rounded else cell


def as_log(rows: Rows) -> Log | None:
    """The rows as one of our tables, or None if they are another tool's."""
    names = {v.key(name): name for name in reversed(rows.own)}
    if not {"formatversion", "participant"} <= names.keys():
        return None
    versions = simple_numbers(rows[names["formatversion"]])
    if (newer := (versions > FORMAT_VERSION) & rows.live).sum() > rows.live.sum() / 100:
        raise newer_format(rows.place(newer), f"{versions[newer][0]:g}")
    table = max(TABLES, key=lambda t: _likeness(t, set(names)))
    if _likeness(table, set(names)) < 0.2:
        raise NotData("it is not one of the tables of a strooplab log")
    columns = {name: names[v.key(name)] for name in table.names if v.key(name) in names}
    if table is TRIALS:
        for name, exported in _EXPORTED.items():
            if name not in columns and v.key(exported) in names:
                columns[name] = names[v.key(exported)]
    needed = {*_REQUIRED, "rt_ms"} if table is TRIALS else {"session", "source", "protocol"}
    if lacking := sorted(needed - columns.keys()):
        raise Unreadable(
            f"{rows.place()}: this strooplab log has lost the column {quoted(lacking)}. Go back "
            "to the file as it was written."
        )
    return Log(table, rows, columns)


def newer_format(place: str, version: object) -> Unreadable:
    return Unreadable(
        f"{place}: format_version is {version}, and this strooplab reads up to {FORMAT_VERSION}. "
        "Update strooplab."
    )


def _likeness(table: Table, keys: set[str]) -> float:
    shared = {v.key(column.name) for column in SESSION_COLUMNS}
    own = {v.key(name) for name in table.names} - shared
    return len(own & keys) / len(own | (keys - shared))


def read_log(log: Log, options: ReadOptions) -> pd.DataFrame:
    """The live rows with every column of their table, each of its own type."""
    rows = log.rows
    people = log.text("participant")
    rows.damage_ragged_rows()
    remarks = people.one_of(["", "-"]) & ~log.text("source").one_of(SOURCES)
    rows.leave_out_with_note(remarks, NOT_A_TRIAL, "with no participant and no source")
    values: dict[str, Cells | Floats] = {}
    for column in log.table.columns:
        if column.type == "text":
            values[column.name] = people if column.name == "participant" else _levels(log, column)
        elif column.name in log.columns:
            values[column.name] = _numbers(log, column, options)
        else:
            values[column.name] = np.full(len(rows), np.nan)
    for name in _REQUIRED if log.table is TRIALS else ("participant", "session", "source"):
        value = values[name]
        empty = value.one_of([""]) if isinstance(value, Cells) else np.isnan(value)
        rows.damage(empty, lambda _, name=name: f"{name} is empty")  # type: ignore[misc]
    if isinstance(times := values.get("rt_ms"), np.ndarray) and log.table is TRIALS:
        rows.damage_cells(times < 0, log.columns["rt_ms"], REWRITTEN)
        answered = ~log.text("response_colour").one_of([""])
        rows.damage(answered & np.isnan(times), lambda _: "there is a response but no time")
        check_times(rows, log.columns["rt_ms"], times, people.codes)
    rows.settle_damage(people, options.skip_damaged)
    sessions = np.nan_to_num(np.asarray(values["session"]))
    codes, numbers = pd.factorize(sessions)
    values["session"] = Cells.of(codes, [f"{number:.0f}" for number in numbers])
    frame: dict[str, Any] = {}
    for column in log.table.columns:
        value = values.pop(column.name)
        rows.columns.pop(log.columns.get(column.name, ""), None)  # to make room
        if isinstance(value, Cells):
            frame[column.name] = value.text(rows.live)
            pa.default_memory_pool().release_unused()
        else:
            frame[column.name] = (
                value[rows.live] if column.type == "ms" else _compact(column, value[rows.live])
            )
    for name in rows.own:
        if name not in log.columns.values() and name not in frame and not name.startswith("@"):
            frame[name] = typed(rows[name], rows.live)
    return pd.DataFrame(frame | {"@row": np.flatnonzero(rows.live)}, copy=False)


def _compact(column: Column, values: Floats) -> "pd.Series[Any]":
    series = as_series(values)
    small = series.dtype == np.int64 and values.dtype == np.float32 and column.name not in _REQUIRED
    return series.astype(np.int32) if small else series


def _levels(log: Log, column: Column) -> Cells:
    cells = log.text(column.name)
    if column.levels and column.name in log.columns:
        unknown = cells.where(lambda text: text and text not in column.levels)
        log.rows.damage_cells(unknown, log.columns[column.name], "which strooplab never writes")
    return cells


def _numbers(log: Log, column: Column, options: ReadOptions) -> Floats:
    rows, name = log.rows, log.columns[column.name]
    cells = rows[name]
    if column.type == "boolean":
        values = cells.numbered(v.truth)
    elif column.type == "integer":
        values = simple_numbers(cells)
        if (values % 1 > 0).any():  # 1,024 with a mark between thousands
            grouped = cells.renamed(lambda t: re.sub(r"^([1-9]\d{0,2})[.,](\d{3})$", r"\1\2", t))
            values = simple_numbers(grouped)
        values[(values % 1 > 0) | (abs(values) > 1e15)] = np.nan
    else:
        values = read_numbers(rows, name, options.decimal)
        if v.key(name) == "responsetime":
            values = np.round(values * 1000, 3)
    if np.isnan(values).any():
        unread = np.isnan(values) & ~cells.one_of(_BLANKS)
        rows.damage_cells(unread, name, "which strooplab never writes; a spreadsheet may have")
    # Twenty such columns wait side by side, and small whole numbers lose nothing in half the room.
    small = column.type != "ms" and np.nanmax(abs(values), initial=0) < 2**24
    return values.astype(np.float32) if small else values
