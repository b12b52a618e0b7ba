"""The rows of all the sheets that have the same columns, and which of them are still in use."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from ...wording import as_written, counted
from ..findings import Choice, Findings, Question, Refusal, choice, listed, quoted, shown
from ..formats.sheet import Sheet
from ..formats.stack import Stack
from .text_column import Cells, Ints, Mask, changes, firsts
from .vocabulary import WORD, colour, is_column_name, is_missing, is_practice, key

NOT_A_TRIAL = "not a trial"
# A column with more distinct values than this holds measurements or free text, not labels.
_MOST_LABELS = 300


class Rows:
    """Files with the same columns are read as one: it is quick, and gives more to go on."""

    def __init__(self, stack: Stack) -> None:
        self.sheets = sheets = stack.sheets
        self.found = Findings()
        sizes = [len(sheet.lines) for sheet in sheets]
        self.starts = np.cumsum([0, *sizes])
        self.sheet = np.repeat(np.arange(len(sheets), dtype=np.uint32), sizes)
        self.live = np.ones(len(self.sheet), dtype=bool)  # not left out so far
        self.gaps = ~self.live  # trials that were run, but are left out
        self.after_header = ~self.live
        self.people: Cells | None = None  # each row's participant, once that is known
        self._reasons = ["", NOT_A_TRIAL]  # in the order of use, after the one that says least
        self._reason = np.zeros(len(self.sheet), dtype=np.uint16)  # each row's place in _reasons
        self._faults: list[tuple[Mask, Callable[[int], str]]] = []
        self._labels: dict[str, dict[str, int]] = {}
        chunks = stack.drain()
        self.columns = {name: Cells.joined(chunks.pop(name)) for name in list(chunks)}
        # A delimiter at the end of each line makes a column with no name and no values.
        for name in [name for name in self.columns if name.isdigit() and sheets[0].has_header]:
            if self.columns[name].levels == [""] and len(self.columns) > 1:
                del self.columns[name]
        self.own = list(self.columns)
        self._leave_out_blank_rows_and_headers()
        self.content = self.live  # the rows that hold anything, be they trials or not

    def __getitem__(self, name: str) -> Cells:
        return self.columns[name]

    def __len__(self) -> int:
        return len(self.live)

    @property
    def nothing(self) -> Mask:
        return np.zeros(len(self), dtype=bool)

    def remove_apostrophes(self) -> None:
        """Take off those that our exports put before text such as =1+1."""
        for name, cells in self.columns.items():
            if pc.any(pc.starts_with(cells.values, "'")).as_py():
                self.columns[name] = cells.renamed(as_written)

    def constant(self, text: str) -> Cells:
        return Cells.of(np.zeros(len(self), dtype=np.uint8), [text])

    def per_sheet(self, text: Callable[[Sheet], str]) -> Cells:
        return Cells.of(self.sheet, [text(sheet) for sheet in self.sheets])

    def by_place(self, place: str = "@file") -> Cells:
        """The name of each row's folder for @folder, and else of its file."""
        return self.per_sheet(lambda sheet: sheet.folder if place == "@folder" else sheet.stem)

    @cached_property
    def parts(self) -> Ints:
        """A number for each file, or for each run where the file's structure parts them."""
        starts = changes(self.sheet)
        for sheet, first in zip(self.sheets, self.starts, strict=False):
            if sheet.run_starts:
                starts[first + np.array(sheet.run_starts)] = True
        return np.cumsum(starts, dtype=np.uint32)

    def find(self, pattern: str) -> list[str]:
        """The columns with such a name that have a value in some live row."""
        return [n for n in self.columns if re.fullmatch(pattern, key(n)) and self.has_values(n)]

    def first(self, *patterns: str) -> str | None:
        return next((name for pattern in patterns for name in self.find(pattern)), None)

    def has_values(self, name: str) -> bool:
        return bool((self[name].filled & self.live).any())

    def named(self, name: str) -> str | None:
        """The column that a user means by `name`."""
        if name in self.columns:
            return name
        alike = (n for same in (str.casefold, key) for n in self.columns if same(n) == same(name))
        return next(alike, None)

    def require(self, name: str, flag: str) -> str:
        if found := self.named(name):
            return found
        near = get_close_matches(name, self.own, n=1)
        hint = f"Did you mean {shown(near[0])}?" if near else f"It has {quoted(self.own, 40)}."
        raise self.error(f"--{flag} names {shown(name)}, but there is no such column. {hint}")

    def merged(self, names: Sequence[str]) -> str:
        """A new column with each row's first value among the columns `names`."""
        cells = self[names[0]]
        for name in names[1:]:
            cells = cells.unless(~cells.filled, self[name])
        self.columns[",".join(names)] = cells
        return ",".join(names)

    def labels(self, name: str) -> dict[str, int]:
        """A column's values in the live rows, with their counts. Empty if they are no labels."""
        if name not in self._labels:
            few = len(self[name].values) <= _MOST_LABELS or self[name].distinct(self.live) < 50
            counts = self[name].counts(self.live) if few else {}
            self._labels[name] = {text: n for text, n in counts.items() if not is_missing(text)}
        return self._labels[name]

    def leave_out(self, rows: Mask, reason: str, gap: bool = False) -> int:
        rows = rows & self.live
        if count := int(rows.sum()):
            self.live = self.live & ~rows
            self.found.left_out[reason] += count
            self._reason[rows] = 1 if reason == NOT_A_TRIAL else len(self._reasons)
            self._reasons.append(reason)
            self._labels.clear()
            if gap:
                self.gaps |= rows
        return count

    def leave_out_with_note(self, rows: Mask, reason: str, what: str) -> None:
        rows = rows & self.live
        if count := self.leave_out(rows, reason, gap=True):
            self.note(f"left out {counted(count, 'row')} {what}.", rows)

    def place(self, row: int | Mask | None = None) -> str:
        """The file and line of a row, or of the first of several. Without one, the files."""
        if row is None:
            others = len(self.sheets) - 1
            return self.sheets[0].label + (f" and {others:,} more like it" if others else "")
        at = int(row.argmax()) if isinstance(row, np.ndarray) else row
        sheet = self.sheets[self.sheet[at]]
        return f"{sheet.label}, {sheet.line_word} {sheet.lines[at - self.starts[self.sheet[at]]]}"

    def last_reasons(self, people: Cells) -> dict[str, str]:
        """For each person who lost rows, why the last of them were left out."""
        last = np.zeros(len(people.values), dtype=np.uint16)
        gone = self.content & ~self.live
        np.maximum.at(last, people.codes[gone], self._reason[gone])
        return {people.levels[code]: self._reasons[last[code]] for code in np.flatnonzero(last)}

    def error(
        self, text: str, row: int | Mask | None = None, choices: Sequence[Choice] = ()
    ) -> Refusal:
        """An error that also raises the questions that were being kept for the end."""
        self.ask(text, choices, row)
        return Refusal(*self.found.questions.values())

    def ask(self, text: str, choices: Sequence[Choice], row: int | Mask | None = None) -> None:
        guessed = not text.isascii() and any(sheet.encoding for sheet in self.sheets)
        hint = " If letters look wrong, add --encoding NAME." * guessed
        self.found.questions[text] = Question(f"{self.place(row)}: {text}{hint}", choices)

    def odd_letters(self, names: str) -> list[str]:
        """Unknown accented labels in these columns, if the encoding is a guess."""
        guessed = any(sheet.is_guess for sheet in self.sheets)
        columns = self.find(names) if guessed else []
        accented = [text for name in columns for text in self.labels(name) if not text.isascii()]
        return [] if any(map(is_practice, accented)) else [t for t in accented if not colour(t)]

    def confirm_letters(self, names: str = WORD) -> None:
        """Stop where a misread letter could turn a colour word neutral, or hide the practice."""
        if odd := self.odd_letters(names):
            read_as = next(str(sheet.encoding) for sheet in self.sheets if sheet.is_guess)
            choices = [choice("they are spelt rightly", encoding=read_as)]
            choices += [choice("it is from Windows in a Western language", encoding="cp1252")]
            text = f"read as {read_as}, it holds {quoted(odd)}. Name its encoding with --encoding."
            raise Refusal(Question(f"{self.place(None)}: {text}", choices))

    def note(self, text: str, row: int | Mask | None = None) -> None:
        self.found.notes.append(f"{self.place(row)}: {text}")

    def decide(self, text: str) -> None:
        self.found.decisions.append(text)

    def damage(self, rows: Mask, what: Callable[[int], str]) -> None:
        """Leave out damaged rows. `settle_damage` later names their participants."""
        rows = rows & self.live
        if self.leave_out(rows, "damaged", gap=True):
            self._faults.append((rows, what))

    def damage_cells(self, rows: Mask, name: str, what: str) -> None:
        self.damage(rows, lambda row: f"{name} is {shown(self[name][row])}, {what}")

    def damage_ragged_rows(self) -> None:
        faults = {
            int(first) + row: text
            for sheet, first in zip(self.sheets, self.starts, strict=False)
            for row, text in sheet.faults.items()
        }
        rows = self.nothing
        rows[list(faults)] = True
        self.damage(rows, faults.__getitem__)

    def settle_damage(self, people: Cells, skip: bool) -> None:
        """Name each damaged participant's first bad row, and leave out their other rows."""
        self.people = people
        if not self._faults:
            return
        bad = np.logical_or.reduce([rows for rows, _ in self._faults])
        at = np.flatnonzero(bad)
        counts = people.counts(bad)
        for row in at[firsts(people.codes[at])].tolist():
            what = next(describe(row) for rows, describe in self._faults if rows[row])
            more = counts[people[row]] - 1
            text = f"{self.place(row)}: participant {shown(people[row])}: {what}"
            text += f" (and {counted(more, 'more row')})." if more else "."
            if skip:
                self.found.notes.append(f"{text} This participant is left out.")
            else:
                self.found.damage.append(text)
        self.leave_out(np.isin(people.codes, people.codes[at]), "damaged", gap=True)
        self._faults.clear()

    def _leave_out_blank_rows_and_headers(self) -> None:
        names = {name.casefold(): name for name in self.own if not name.isdigit()}
        blank = ~self.nothing
        in_place, anywhere = np.zeros((2, len(self)), dtype=np.int16)
        for name, cells in self.columns.items():
            if blank.any():
                blank &= cells.one_of([""])
            if self.sheets[0].has_header and cells.has_any(names):
                anywhere += cells.one_of(list(names))
                in_place += cells.one_of([name.casefold()])
        self.leave_out(blank, "empty row")
        if not self.sheets[0].has_header:  # some programs write the names on the last line
            usual = sum(cells.where(is_column_name).astype(int) for cells in self.columns.values())
            self.leave_out(np.asarray(usual) > 1, "repeated header")
        headers = anywhere >= max(2, 0.6 * len(names))
        if (moved := headers & (anywhere > in_place)).any():
            raise self.error(
                "here is a second header, with the columns in another order. Save the rows from "
                "here on as a file of their own.",
                moved,
            )
        self.leave_out(headers, "repeated header")
        self.after_header = headers
        if cut := [sheet for sheet in self.sheets if sheet.cut_line]:
            self.found.left_out["half-written last row"] += len(cut)
            places = listed((f"{sheet.label}, line {sheet.cut_line}" for sheet in cut), 20)
            self.found.notes.append(f"{places}: the last row is half written, and is left out.")
