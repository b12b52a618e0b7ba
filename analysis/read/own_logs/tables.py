"""strooplab's own logs: as written, as exported, or after a trip through a spreadsheet."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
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
from ..formats.sheet import Sheet, Stack
from ..options import ReadOptions
from ..other_logs.times import REWRITTEN, check_times
from ..table import vocabulary as v
from ..table.numbers import Floats, Ints, Mask
from ..table.rows import NOT_A_TRIAL, Rows
from ..table.text_column import Cells, as_series, firsts, groups

Who = tuple[str, ...]
WHO = ("source", "protocol", "participant", "session")

_BLANKS = ("", "n/a", "na", "nan", "null")  # from us, BIDS, R, Python and databases
_EXPORTED = {"congruency": "trialtype", "rtms": "responsetime"}
_REQUIRED = {*CORE_COLUMNS, "protocol"}
_FROM_VERSION_1 = {"target": "target_colour", "response": "response_colour"}
_STEM = re.compile(r"sub-(.+)_ses-\d+_")


class Log(Rows):
    """The files of one of our tables that have the same columns."""

    @staticmethod
    def recognises(sheet: Sheet) -> bool:
        return {"formatversion", "participant"} <= set(map(v.key, sheet.names))

    def __init__(self, stack: Stack, options: ReadOptions, declared: dict[str, Column]) -> None:
        super().__init__(stack, options)
        names = {v.key(name): name for name in reversed(self.own)}
        self.table = self._which_table(names, declared)
        self.name, self.is_trials = f"strooplab {self.table.name}", self.table.name == TRIALS.name
        if self.is_trials:
            names = {
                key: names[other] for key, other in _EXPORTED.items() if other in names
            } | names
        present = (name for name in self.table.names if v.key(name) in names)
        self.names = {n: n if n in self.own else names[v.key(n)] for n in present}  # in the file
        if lacking := sorted((_REQUIRED if self.is_trials else {*WHO}) - self.names.keys()):
            fault = f"this strooplab log has lost the column {quoted(lacking)}."
            raise Unreadable(f"{self.place()}: {fault} Go back to the file as it was written.")
        first = self.sheets[0].path
        if not parse_name(first.name) and first.suffix != ".xlsx":  # Those two hold text as it is.
            self.remove_apostrophes()
        self.logged_ids = self._by_file(self[self.names["participant"]], _restored)
        apart_by = options.participant_column
        self.people = self._by_file(self.logged_ids, lambda text, at: labelled(text, at, apart_by))
        codes, numbers = pd.factorize(np.nan_to_num(self.integers("session")))
        sessions = Cells.of(codes, [f"{number:.0f}" for number in numbers])
        self._texts = {"participant": self.people, "session": sessions}

    def _which_table(self, names: dict[str, str], declared: dict[str, Column]) -> Table:
        versions = self[names["formatversion"]].numbers
        if (newer := (versions > FORMAT_VERSION) & self.live).sum() > self.live.sum() / 100:
            raise newer_format(self.place(newer), f"{versions[newer][0]:g}")
        table = max((*TABLES, COMMON), key=lambda table: _likeness(table, set(names)))
        if _likeness(table, set(names)) < 0.2:
            raise NotData("it is not one of the tables of a strooplab log")
        if table.name != TRIALS.name or not (versions[self.live] > 1).any():
            return VERSION_1 if table.name == TRIALS.name else table
        # Without a session file, nothing says which values a task's own columns may have.
        known = {
            c.name: c if c in COMMON.columns else replace(c, levels=()) for c in TRIALS.columns
        }
        own = (c for n, c in (known | declared).items() if n in COMMON.names or v.key(n) in names)
        return replace(TRIALS, columns=tuple(own))

    def _by_file(self, cells: Cells, rename: Callable[[str, Path], str]) -> Cells:
        pairs = groups(self.sheet, cells)
        return Cells.of(
            pairs, [rename(cells[row], self.sheet_of(row).path) for row in firsts(pairs)]
        )

    def text(self, name: str) -> Cells:
        """A text column, with our own spelling of its levels."""
        if name in self.names and name not in self._texts:
            levels = self.table.columns[self.table.names.index(name)].levels
            # Only where the levels are known can a text such as NA be taken for a blank.
            blanks = _BLANKS if levels or name in ("word_colour", *_FROM_VERSION_1) else _BLANKS[:2]
            spelling = dict.fromkeys(blanks, "") | {level.casefold(): level for level in levels}
            self._texts[name] = self[self.names[name]].renamed(
                lambda t: t if t in levels else spelling.get(t.casefold(), normalize("NFC", t))
            )
        return self._texts.get(name) or self.constant("")

    def integers(self, name: str) -> Floats:
        cells = self[self.names[name]]
        each = Cells(np.arange(len(cells.values)), cells.values)
        if ((plain := each.numbers) % 1 > 0).any():  # 1,024 has a mark between thousands.
            plain = each.renamed(
                lambda t: re.sub(r"^([1-9]\d?\d?)[.,](\d{3})$", r"\1\2", t)
            ).numbers
        return np.where((plain % 1 > 0) | (abs(plain) > 1e15), np.nan, plain)[cells.codes]

    def pilots(self) -> Mask:
        return self[self.names["pilot"]].where(v.truth) if "pilot" in self.names else self.nothing

    def whole(self) -> Mask:
        """The live rows whose cells are where they belong. The others will be named as damaged."""
        return self.live & self.text("source").one_of(SOURCES)

    def sessions(self) -> Iterator[tuple[Who, Ints]]:
        """Each session, with its rows that are not left out."""
        columns, live = [self.text(name) for name in WHO], np.flatnonzero(self.live)
        session = groups(*columns, at=live)
        ends = np.cumsum(np.bincount(session))
        for rows in np.split(live[np.argsort(session, kind="stable")], ends)[:-1]:
            yield tuple(cells.levels[cells.codes[rows[0]]] for cells in columns), rows

    def read(self) -> pd.DataFrame:
        """The live rows with every column of their table, each of its own type."""
        self.damage_ragged_rows()
        remarks = self.logged_ids.one_of(["", "-"]) & ~self.whole()
        self.leave_out(remarks, NOT_A_TRIAL, note="with no participant and no source")
        values = {column.name: self._values(column) for column in self.table.columns}
        self._check_rows(values)
        self.settle_damage()
        values["session"] = self.text("session")
        frame: dict[str, Any] = {}
        for column in self.table.columns:
            value = values.pop(column.name)
            self.columns.pop(self.names.get(column.name, ""), None)  # to free its memory
            if isinstance(value, Cells):
                frame[column.name] = value.categories(self.live)
            else:
                whole = np.int32 if value.dtype == np.float32 else np.int64
                frame[column.name] = as_series(
                    value[self.live], float if column.type == "ms" else whole
                )
        if self.table is VERSION_1:
            frame |= {name: frame[old] for name, old in _FROM_VERSION_1.items()}
        others = (name for name in self.columns if name not in frame and not name.startswith("@"))
        frame |= {name: self[name].typed(self.live) for name in others}
        return pd.DataFrame(frame | {"@row": np.flatnonzero(self.live)}, copy=False)

    def _check_rows(self, values: Mapping[str, Cells | Floats]) -> None:
        is_old = self.table is VERSION_1
        may_be_empty = {"rt_ms"} if is_old else {"rt_ms", "congruency"}
        for name in sorted(_REQUIRED - may_be_empty if self.is_trials else {*WHO} - {"protocol"}):
            value = values[name]
            empty = value.one_of([""]) if isinstance(value, Cells) else np.isnan(value)
            self.damage(empty, f"{name} is empty")
        if self.is_trials:
            times = np.asarray(values["rt_ms"])
            self.damage_cells(times < 0, self.names["rt_ms"], REWRITTEN)
            answered = ~self.text("response_colour" if is_old else "response").one_of([""])
            self.damage(answered & np.isnan(times), "there is a response but no time")
            check_times(self, self.names["rt_ms"], times)

    def _values(self, column: Column) -> Cells | Floats:
        """A column's values. Rows with a value that we never write are marked as damaged."""
        name = self.names.get(column.name)
        if column.type == "text":
            cells = self.text(column.name)
            if column.levels and name:
                unknown = cells.where(lambda text: text and text not in column.levels)
                self.damage_cells(unknown, name, "which strooplab never writes")
            return cells
        if name is None:
            return np.full(len(self), np.nan)
        if column.type == "ms":
            values = self.measured(name)
            values = np.round(values * 1000, 3) if v.key(name) == "responsetime" else values
        else:
            is_flag = column.type == "boolean"
            values = self[name].numbered(v.truth) if is_flag else self.integers(column.name)
        unread = np.isnan(values) & ~self[name].one_of(_BLANKS)
        self.damage_cells(unread, name, "which strooplab never writes; a spreadsheet may have")
        # Small whole numbers are exact in float32, which halves the memory of some twenty columns.
        small = column.type != "ms" and np.nanmax(abs(values), initial=0) < 2**24
        return values.astype(np.float32) if small and column.name not in _REQUIRED else values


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


def newer_format(place: str, version: object) -> Unreadable:
    return Unreadable(
        f"{place}: format_version is {version}, and this strooplab reads up to {FORMAT_VERSION}. "
        "Update strooplab."
    )


def _likeness(table: Table, keys: set[str]) -> float:
    shared = {v.key(column.name) for column in SESSION_COLUMNS}
    own = {v.key(name) for name in table.names} - shared
    return len(own & keys) / len(own | (keys - shared))
