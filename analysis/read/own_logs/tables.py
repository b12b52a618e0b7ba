"""strooplab's own logs: as written, as exported, or after a trip through a spreadsheet."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from ....experiment.logformat.codebook import TABLES
from ....experiment.logformat.names import parse_name
from ....experiment.logformat.table import FORMAT_VERSION, SESSION_COLUMNS, SOURCES, Column, Table
from ....experiment.logformat.trials import COMMON, TRIALS, VERSION_1, trials_table
from ..dataset import CORE_COLUMNS
from ..findings import NotData, Unreadable, quoted
from ..options import ReadOptions
from ..other_logs.times import REWRITTEN, check_times
from ..table import vocabulary as v
from ..table.numbers import as_series, plain_numbers, read_numbers, simple_numbers, typed
from ..table.rows import NOT_A_TRIAL, Rows
from ..table.text_column import Cells, Floats, Ints, Mask, firsts, groups

Who = tuple[str, ...]
WHO = ("source", "protocol", "participant", "session")

_BLANKS = ("", "n/a", "na", "nan", "null")  # from us, BIDS, R, Python and databases
_EXPORTED = {"congruency": "trial_type", "rt_ms": "response_time"}
_REQUIRED = {*CORE_COLUMNS, "protocol"}
_FROM_VERSION_1 = {"target": "target_colour", "response": "response_colour"}
_STEM = re.compile(r"sub-(.+)_ses-\d+_")


@dataclass(eq=False)
class Log:
    """The files of one table that have the same columns."""

    table: Table
    rows: Rows
    columns: dict[str, str]  # the file's name for each of the table's columns
    apart_by: Collection[str]  # @folder or @file, where people share an id
    _texts: dict[str, Cells] = field(default_factory=dict)

    @property
    def is_trials(self) -> bool:
        return self.table.name == TRIALS.name

    def text(self, name: str) -> Cells:
        """A text column, with our own spelling of its levels."""
        if name not in self._texts:
            self._texts[name] = self._text(name) if name in self.columns else self.rows.constant("")
        return self._texts[name]

    def _text(self, name: str) -> Cells:
        if name == "participant":
            return self._by_file(self.logged_ids, lambda t, at: labelled(t, at, self.apart_by))
        if name == "session":
            codes, numbers = pd.factorize(np.nan_to_num(self.integers(name)))
            return Cells.of(codes, [f"{number:.0f}" for number in numbers])
        levels = self.table.columns[self.table.names.index(name)].levels
        # Only where the levels are known can a text such as NA be taken for a blank.
        blanks = _BLANKS if levels or name in ("word_colour", *_FROM_VERSION_1) else _BLANKS[:2]
        spelling = dict.fromkeys(blanks, "") | {level.casefold(): level for level in levels}

        def spelled(text: str) -> str:
            return text if text in levels else spelling.get(text.casefold(), normalize("NFC", text))

        return self.rows[self.columns[name]].renamed(spelled)

    @cached_property
    def logged_ids(self) -> Cells:
        return self._by_file(self.rows[self.columns["participant"]], _restored)

    def _by_file(self, cells: Cells, rename: Any) -> Cells:
        pairs, sheets = groups(self.rows.sheet, cells.codes), self.rows.sheets
        texts = [rename(cells[row], sheets[self.rows.sheet[row]].path) for row in firsts(pairs)]
        return Cells.of(pairs, texts)

    def integers(self, name: str) -> Floats:
        cells = self.rows[self.columns[name]]
        # 1,024 has a mark between thousands.
        texts = [re.sub(r"^([1-9]\d{0,2})[.,](\d{3})$", r"\1\2", text) for text in cells.levels]
        plain = simple_numbers(Cells(np.arange(len(texts)), cells.values))
        if (plain % 1 > 0).any():
            plain = simple_numbers(Cells.of(np.arange(len(texts)), texts))
        return np.where((plain % 1 > 0) | (abs(plain) > 1e15), np.nan, plain)[cells.codes]

    def pilots(self) -> Mask:
        name = self.columns.get("pilot")
        return self.rows[name].where(v.truth) if name else self.rows.nothing

    def sessions(self) -> Iterator[tuple[Who, Ints]]:
        """Each session, with its rows that are not left out."""
        columns, live = [self.text(name) for name in WHO], np.flatnonzero(self.rows.live)
        session = groups(*(cells.codes[live] for cells in columns))
        ends = np.cumsum(np.bincount(session))
        for rows in np.split(live[np.argsort(session, kind="stable")], ends)[:-1]:
            yield tuple(cells.levels[cells.codes[rows[0]]] for cells in columns), rows


def labelled(participant: str, path: Path, apart_by: Collection[str]) -> str:
    """An id with what sets its file apart: the folder, or the (2) at the end of its name."""
    if "@file" in apart_by and participant:
        participant += f" {name.copy if (name := parse_name(path.name)) else path.stem}".rstrip()
    is_prefixed = "@folder" in apart_by and participant
    return f"{path.absolute().parent.name}_{participant}" if is_prefixed else participant


def _restored(cell: str, path: Path) -> str:
    """A spreadsheet makes 7 of 007, but the name of the file still has the zeros."""
    in_name = match[1] if (match := _STEM.search(normalize("NFC", path.name))) else ""
    if cell.casefold() == in_name.casefold():
        return in_name
    try:
        number, named = float(cell.replace(",", ".")), float(in_name)
    except ValueError:
        return cell
    rounded = "e+" in cell.lower() and abs(number - named) <= abs(named) / 100
    return in_name if number == named or rounded else cell


def declared_columns(records: Iterable[Mapping[str, Any]]) -> dict[str, Column]:
    """The columns of the sessions' trials. Each allows the levels that any session allows."""
    columns: dict[str, Column] = {}
    for table in {id(table): table for table in map(trials_table, records)}.values():
        for column in table.columns if table is not VERSION_1 else ():
            before = columns.get(column.name, column).levels
            levels = before and column.levels and tuple(dict.fromkeys(before + column.levels))
            columns[column.name] = replace(column, levels=levels)
    return columns


def as_log(rows: Rows, declared: dict[str, Column], options: ReadOptions) -> Log | None:
    """The rows as one of our tables, or None if they are another tool's."""
    names = {v.key(name): name for name in reversed(rows.own)}
    if not {"formatversion", "participant"} <= names.keys():
        return None
    versions = simple_numbers(rows[names["formatversion"]])
    if (newer := (versions > FORMAT_VERSION) & rows.live).sum() > rows.live.sum() / 100:
        raise newer_format(rows.place(newer), f"{versions[newer][0]:g}")
    is_old = not (versions[rows.live] > 1).any()
    table = max((*TABLES, COMMON), key=lambda t: _likeness(t, set(names)))
    if _likeness(table, set(names)) < 0.2:
        raise NotData("it is not one of the tables of a strooplab log")
    needed = {*WHO}
    if table.name == TRIALS.name:
        # Without a session file, nothing says which values a task's own columns may have.
        known = {
            c.name: c if c in COMMON.columns else replace(c, levels=()) for c in TRIALS.columns
        }
        own = (c for n, c in (known | declared).items() if n in COMMON.names or v.key(n) in names)
        table, needed = VERSION_1 if is_old else replace(TRIALS, columns=tuple(own)), _REQUIRED
        names = {
            v.key(n): names[v.key(e)] for n, e in _EXPORTED.items() if v.key(e) in names
        } | names
    columns = {n: n if n in rows.own else names[v.key(n)] for n in table.names if v.key(n) in names}
    if lacking := sorted(needed - columns.keys()):
        raise Unreadable(
            f"{rows.place()}: this strooplab log has lost the column {quoted(lacking)}. Go back "
            "to the file as it was written."
        )
    first = rows.sheets[0].path
    if not parse_name(first.name) and first.suffix != ".xlsx":  # Those two hold text as it is.
        rows.remove_apostrophes()
    return Log(table, rows, columns, options.participant_column)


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
    rows, people = log.rows, log.text("participant")
    rows.damage_ragged_rows()
    remarks = log.logged_ids.one_of(["", "-"]) & ~log.text("source").one_of(SOURCES)
    rows.leave_out_with_note(remarks, NOT_A_TRIAL, "with no participant and no source")
    values = {column.name: _values(log, column, options) for column in log.table.columns}
    _check_rows(log, values)
    rows.settle_damage(people, options.skip_damaged)
    values["session"] = log.text("session")
    frame: dict[str, Any] = {}
    for column in log.table.columns:
        value = values.pop(column.name)
        rows.columns.pop(log.columns.get(column.name, ""), None)  # to free its memory
        if isinstance(value, Cells):
            used = sorted(value.counts(rows.live).keys() - {""})
            place = pd.Index(used, dtype=str).get_indexer(pd.Index(value.levels)).astype(np.int32)
            frame[column.name] = pd.Categorical.from_codes(
                place[value.codes[rows.live]], pd.Index(used, dtype=str)
            )
        elif column.type == "ms":
            frame[column.name] = value[rows.live]
        else:
            series = as_series(value[rows.live])
            small = series.dtype == np.int64 and value.dtype == np.float32
            frame[column.name] = series.astype(np.int32) if small else series
    if log.table is VERSION_1:
        frame |= {name: frame[old] for name, old in _FROM_VERSION_1.items()}
    for name in rows.own:
        if name not in log.columns.values() and name not in frame and not name.startswith("@"):
            frame[name] = typed(rows[name], rows.live)
    return pd.DataFrame(frame | {"@row": np.flatnonzero(rows.live)}, copy=False)


def _check_rows(log: Log, values: Mapping[str, Cells | Floats]) -> None:
    rows, is_old = log.rows, log.table is VERSION_1
    may_be_empty = {"rt_ms"} if is_old else {"rt_ms", "congruency"}
    for name in sorted(_REQUIRED - may_be_empty if log.is_trials else {*WHO} - {"protocol"}):
        value = values[name]
        empty = value.one_of([""]) if isinstance(value, Cells) else np.isnan(value)
        rows.damage(empty, lambda _, name=name: f"{name} is empty")  # type: ignore[misc]
    if log.is_trials:
        times = np.asarray(values["rt_ms"])
        rows.damage_cells(times < 0, log.columns["rt_ms"], REWRITTEN)
        answered = ~log.text("response_colour" if is_old else "response").one_of([""])
        rows.damage(answered & np.isnan(times), lambda _: "there is a response but no time")
        check_times(rows, log.columns["rt_ms"], times, log.text("participant").codes)


def _values(log: Log, column: Column, options: ReadOptions) -> Cells | Floats:
    """A column's values. Rows with a value that we never write are marked as damaged."""
    rows, name = log.rows, log.columns.get(column.name)
    if column.type == "text":
        cells = log.text(column.name)
        if column.levels and name:
            unknown = cells.where(lambda text: text and text not in column.levels)
            rows.damage_cells(unknown, name, "which strooplab never writes")
        return cells
    if name is None:
        return np.full(len(rows), np.nan)
    if column.type == "ms":
        as_written = None if options.decimal else plain_numbers(rows[name])
        values = read_numbers(rows, name, options.decimal) if as_written is None else as_written
        values = np.round(values * 1000, 3) if v.key(name) == "responsetime" else values
    else:
        values = (
            rows[name].numbered(v.truth) if column.type == "boolean" else log.integers(column.name)
        )
    if np.isnan(values).any():
        unread = np.isnan(values) & ~rows[name].one_of(_BLANKS)
        rows.damage_cells(unread, name, "which strooplab never writes; a spreadsheet may have")
    # Small whole numbers are exact in float32, which halves the memory of some twenty columns.
    small = column.type != "ms" and np.nanmax(abs(values), initial=0) < 2**24
    return values.astype(np.float32) if small and column.name not in _REQUIRED else values
