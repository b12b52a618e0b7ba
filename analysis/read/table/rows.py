"""The rows of all the sheets that have the same columns, and which of them are still in use."""

from collections import Counter
from collections.abc import Callable
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from ...wording import as_written, counted
from ..findings import Choice, Findings, Question, Refusal, choice, listed, quoted, shown
from ..formats.sheet import Sheet, Stack
from ..options import ReadOptions
from . import vocabulary as v
from .numbers import Floats, Mask, measurements
from .text_column import Cells, firsts

NOT_A_TRIAL = "not a trial"
# A column with more distinct values than this holds measurements or free text, not labels.
_MOST_LABELS = 300


class Rows:
    """Files with the same columns are read as one: it is quick, and gives more to go on."""

    name = "plain table"

    def __init__(self, stack: Stack, options: ReadOptions) -> None:
        self.sheets, self.options, self.found = stack.sheets, options, Findings()
        sizes = [len(sheet.lines) for sheet in self.sheets]
        self.starts = np.cumsum([0, *sizes])
        self.sheet = np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)
        self.live = ~self.nothing  # not left out so far
        self.gaps = self.nothing  # trials that were run, but are left out
        self.left_out = Counter[str]()
        self.people = self.constant("")  # each row's participant, once that is known
        self._reasons = ["", NOT_A_TRIAL]  # in the order of use, after the one that says least
        self._reason = np.zeros(len(self), dtype=np.uint16)  # each row's place in _reasons
        self._faults: list[tuple[Mask, Callable[[int], str]]] = []
        self._labels: dict[str, dict[str, int]] = {}
        self.columns = {n: Cells.of(c.indices.to_numpy(), c.dictionary) for n, c in stack.drain()}
        # A delimiter at the end of each line makes a column with no name and no values.
        for name in [name for name in self.columns if name.isdigit() and self.sheets[0].has_header]:
            if self.columns[name].levels == [""] and len(self.columns) > 1:
                del self.columns[name]
        self.own = list(self.columns)
        self.headers = self._leave_out_blank_rows_and_headers()
        self.content = self.live  # the rows that hold anything, be they trials or not

    def __getitem__(self, name: str) -> Cells:
        return self.columns[name] if name in self.columns else self.places[name]

    def __len__(self) -> int:
        return len(self.sheet)

    @property
    def nothing(self) -> Mask:
        return np.zeros(len(self), dtype=bool)

    @cached_property
    def places(self) -> dict[str, Cells]:
        """What may stand in for a column. A file is one run, until more is known."""
        files = self.per_sheet(lambda sheet: sheet.stem)
        return {"@file": files, "@run": files, "@folder": self.per_sheet(lambda s: s.folder)}

    def remove_apostrophes(self) -> None:
        """Take off those that our exports put before text such as =1+1."""
        for name, cells in self.columns.items():
            if pc.any(pc.starts_with(cells.values, "'")).as_py():
                self.columns[name] = cells.renamed(as_written)

    def constant(self, text: str) -> Cells:
        return Cells.of(np.zeros(len(self), dtype=np.uint8), [text])

    def per_sheet(self, text: Callable[[Sheet], str]) -> Cells:
        return Cells.of(self.sheet, [text(sheet) for sheet in self.sheets])

    def sheet_of(self, row: int) -> Sheet:
        return self.sheets[int(self.sheet[row])]

    def find(self, pattern: str) -> list[str]:
        """The columns with such a name that have a value in some live row."""
        return [n for n in self.columns if v.matches(pattern, n) and self.filled(n).any()]

    def first(self, *patterns: str) -> str | None:
        return next((name for pattern in patterns for name in self.find(pattern)), None)

    def filled(self, name: str) -> Mask:
        """The live rows that have a value in this column."""
        return self[name].filled & self.live

    def named(self, name: str) -> str | None:
        """The column that a user means by `name`."""
        if name in self.columns or name in self.places:
            return name
        alike = (n for same in (str.casefold, v.key) for n in self.columns if same(n) == same(name))
        return next(alike, None)

    def require(self, name: str, flag: str) -> str:
        if found := self.named(name):
            return found
        near = get_close_matches(name, self.own, n=1)
        hint = f"Did you mean {shown(near[0])}?" if near else f"It has {quoted(self.own, 40)}."
        raise self.error(f"--{flag} names {shown(name)}, but there is no such column. {hint}")

    def labels(self, name: str) -> dict[str, int]:
        """A column's values in the live rows, with their counts. Empty if they are no labels."""
        if name not in self._labels:
            few = len(self[name].values) <= _MOST_LABELS or self[name].distinct(self.live) < 50
            counts = self[name].counts(self.live) if few else {}
            self._labels[name] = {text: n for text, n in counts.items() if not v.is_missing(text)}
        return self._labels[name]

    def measured(self, name: str) -> Floats:
        """A column of measurements in the live rows. NaN for what is no number."""
        cells, values = self[name], np.full(len(self), np.nan)
        ends = np.cumsum(np.bincount(self.sheet[self.live]))[:-1]
        files = np.split(cells.codes[self.live], ends)
        values[self.live] = np.hstack([*measurements(cells.values, files, self.options.decimal)])
        return values

    def leave_out(self, rows: Mask, reason: str, gap: bool = False, note: str = "") -> int:
        """A `note` says which rows they are. Rows that deserve one also leave a `gap`."""
        rows = rows & self.live
        if count := int(rows.sum()):
            self.live = self.live & ~rows
            self.gaps |= rows & (gap or bool(note))
            self.left_out[reason] += count
            self._reason[rows] = 1 if reason == NOT_A_TRIAL else len(self._reasons)
            self._reasons.append(reason)
            self._labels.clear()
            if note:
                self.note(f"left out {counted(count, 'row')} {note}.", rows)
        return count

    def last_reasons(self) -> dict[str, str]:
        """For each person who lost rows, why the last of them were left out."""
        last = np.zeros(len(self.people.values), dtype=np.uint16)
        gone = self.content & ~self.live
        np.maximum.at(last, self.people.codes[gone], self._reason[gone])
        pairs = zip(self.people.levels, last, strict=True)
        return {person: self._reasons[reason] for person, reason in pairs if person and reason}

    def place(self, row: int | Mask | None = None) -> str:
        """The file and line of a row, or of the first of several. Without one, the files."""
        if row is None:
            others = len(self.sheets) - 1
            return str(self.sheets[0]) + f" and {others:,} more like it" * bool(others)
        at = int(row.argmax()) if isinstance(row, np.ndarray) else row
        sheet = self.sheet_of(at)
        return f"{sheet}, {sheet.line_word} {sheet.lines[at - self.starts[self.sheet[at]]]}"

    def ask(self, text: str, *choices: Choice, row: int | Mask | None = None) -> None:
        """Keep a question for the end, so that the user hears of them all at once."""
        guessed = not text.isascii() and any(sheet.encoding for sheet in self.sheets)
        hint = " If letters look wrong, add --encoding NAME." * (guessed and "--enc" not in text)
        self.found.questions[text] = Question(f"{self.place(row)}: {text}{hint}", list(choices))

    def error(self, text: str, *choices: Choice, row: int | Mask | None = None) -> Refusal:
        """A question that cannot wait, together with those that were being kept."""
        self.ask(text, *choices, row=row)
        return Refusal(*self.found.questions.values())

    def confirm_letters(self, pattern: str) -> None:
        """Stop where a misread letter could turn a colour word neutral, or hide the practice."""
        read_as = next((sheet.encoding for sheet in self.sheets if sheet.encoding), None)
        names = self.find(pattern) if read_as and not self.options.encoding else []
        accented = [text for name in names for text in self.labels(name) if not text.isascii()]
        if (odd := [t for t in accented if not v.colour(t)]) and not any(map(v.is_practice, odd)):
            text = f"read as {read_as}, it holds {quoted(odd)}. Name its encoding with --encoding."
            western = choice("it is from Windows in a Western language", encoding="cp1252")
            raise self.error(text, choice("they are spelt rightly", encoding=str(read_as)), western)

    def note(self, text: str, row: int | Mask | None = None) -> None:
        self.found.notes.append(f"{self.place(row)}: {text}")

    def decide(self, text: str) -> None:
        self.found.decisions.append(text)

    def damage(self, rows: Mask, what: str | Callable[[int], str]) -> None:
        """Leave out damaged rows. `settle_damage` later names their participants."""
        rows = rows & self.live
        if self.leave_out(rows, "damaged", gap=True):
            self._faults.append((rows, what if callable(what) else lambda _: what))

    def damage_cells(self, rows: Mask, name: str, what: str) -> None:
        self.damage(rows, lambda row: f"{name} is {shown(self[name][row])}, {what}")

    def damage_ragged_rows(self) -> None:
        sheets = zip(self.sheets, self.starts.tolist(), strict=False)
        faults = {first + row: text for s, first in sheets for row, text in s.faults.items()}
        rows = self.nothing
        rows[list(faults)] = True
        self.damage(rows, faults.__getitem__)

    def settle_damage(self) -> None:
        """Name each damaged participant's first bad row, and leave out their other rows."""
        if not self._faults:
            return
        people, bad = self.people, np.logical_or.reduce([rows for rows, _ in self._faults])
        at, counts = np.flatnonzero(bad), people.counts(bad)
        for row in at[firsts(people.codes[at])].tolist():
            what = next(describe(row) for rows, describe in self._faults if rows[row])
            more = counts[people[row]] - 1
            text = f"{self.place(row)}: participant {shown(people[row])}: {what}"
            text += f" (and {counted(more, 'more row')})." if more else "."
            if self.options.skip_damaged:
                self.found.notes.append(f"{text} This participant is left out.")
            else:
                self.found.damage.append(text)
        self.leave_out(np.isin(people.codes, people.codes[at]), "damaged", gap=True)
        self._faults.clear()

    def _leave_out_blank_rows_and_headers(self) -> Mask:
        """Gives the rows that repeat the header."""
        names = {name.casefold() for name in self.own if not name.isdigit()}
        blank = ~self.nothing
        in_place, anywhere = np.zeros((2, len(self)), dtype=np.int16)
        for name, cells in self.columns.items():
            if blank.any():
                blank &= cells.one_of([""])
            if self.sheets[0].has_header and (naming := cells.one_of(names)).any():
                anywhere += naming
                in_place += cells.one_of([name.casefold()])
        self.leave_out(blank, "empty row")
        if not self.sheets[0].has_header:  # some programs write the names on the last line
            usual = sum(
                cells.where(v.is_column_name).astype(int) for cells in self.columns.values()
            )
            self.leave_out(np.asarray(usual) > 1, "repeated header")
        headers = anywhere >= max(2, 0.6 * len(names))
        if (moved := headers & (anywhere > in_place)).any():
            text = "here is a second header, with the columns in another order."
            raise self.error(
                f"{text} Save the rows from here on as a file of their own.", row=moved
            )
        self.leave_out(headers, "repeated header")
        if cut := [f"{sheet}, line {sheet.cut_line}" for sheet in self.sheets if sheet.cut_line]:
            self.left_out["half-written last row"] += len(cut)
            text = f"{listed(cut, 20)}: the last row is half written, and is left out."
            self.found.notes.append(text)
        return headers
