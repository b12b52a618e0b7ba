"""The files that go in: each parsed once, and those that are skipped accounted for."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ...stimuli.errors import StrooplabError
from .dataset import Dataset, InputFile
from .files.finding import Finder
from .files.loading import File, gunzipped
from .files.online import OnlineResults
from .findings import Findings, NotData, Question, Refusal, Unreadable, choice, listed
from .formats import read_sheets
from .formats.data_frame import read_data_frame
from .formats.sheet import Sheet
from .formats.stack import Stack
from .options import ReadOptions
from .own_logs.session_files import SessionFile, read_session_file
from .table.rows import Rows

Progress = Callable[[int, int], None]

_FRAME = Path("DataFrame")


class Intake:
    def __init__(self, data: list[Path | str] | pd.DataFrame, options: ReadOptions) -> None:
        paths = data if isinstance(data, list) else []
        self.place = listed(paths, 3) if isinstance(data, list) else str(_FRAME)
        self.options = options
        self.found = Findings()
        self.finder = Finder(paths, self.found.notes)
        self.files = self.finder.files
        self._online = OnlineResults(self.files, self.found.notes)
        if isinstance(data, pd.DataFrame):
            self.files[_FRAME] = File(_FRAME, 0, named=True, frame=data)
        self.session_files: list[SessionFile] = []
        self.unreadable: list[str] = []
        self._digests: dict[Path, str] = {}
        self._originals: dict[str, Path] = {}

    def batches(self, progress: Progress | None) -> list[Rows]:
        """Every table in the files, with those that have the same columns put together."""
        alike: dict[object, Stack] = defaultdict(Stack)
        done, total = 0, sum(file.size for file in self.files.values())
        for file in self.files.values():
            with self._attempt([str(file.path)], file.named):
                for sheet in self._unseen(file, self._parse(file)):
                    names = sheet.unparsed[0].names if sheet.unparsed else sheet.table.column_names
                    alike[frozenset(names), sheet.has_header, sheet.is_json].add(sheet)
            done += file.size
            if progress:
                progress(done, total)
        batches = [Rows(stack) for stack in alike.values()]
        pa.default_memory_pool().release_unused()
        return batches

    def _parse(self, file: File) -> list[Sheet]:
        if file.frame is not None:
            sheet, self._digests[file.path] = read_data_frame(file.path, file.frame)
            return [sheet]
        raw = file.read()
        self._digests[file.path] = hashlib.sha256(raw).hexdigest()
        raw = gunzipped(file.path, raw)
        if session := read_session_file(file.path, raw, self.session_files):
            self.session_files.append(session)
            return []
        sheets = read_sheets(file.path, raw, self.options.no_header, self.options.encoding)
        if not any(len(sheet.lines) for sheet in sheets):
            raise NotData("it has no whole row under its header")
        sheets[0].is_guess = bool(sheets[0].encoding and not self.options.encoding)
        return [sheet for sheet in sheets if len(sheet.lines)]

    def _unseen(self, file: File, sheets: list[Sheet]) -> list[Sheet]:
        original = self._originals.setdefault(self._digests[file.path], file.path)
        if sheets and original != file.path:
            raise NotData(f"the same file as {original}")
        return sheets

    def attempt(self, rows: Rows) -> AbstractContextManager[None]:
        """Skip stray tables, and stop at unreadable ones unless told to go on."""
        first = rows.sheets[0]
        named = self.files[first.path].named and not first.tab
        return self._attempt([sheet.label for sheet in rows.sheets], named)

    @contextmanager
    def _attempt(self, places: list[str], named: bool) -> Iterator[None]:
        try:
            yield
        except NotData as error:
            if named and len(self.files) == 1:
                raise StrooplabError(f"{places[0]}: not Stroop data: {error}.") from None
            for place in places:
                self.finder.skip(place, str(error))
        except Unreadable as error:
            if self.options.skip_unreadable:
                self.found.notes.append(f"Skipped as unreadable: {error}")
                self.unreadable += places
                return
            *others, last = error.questions
            skip = choice("you would rather go on without it", skip_unreadable=True)
            choices = [*last.choices, *[skip] * (len(self.files) > len(places))]
            raise Refusal(*others, Question(last.text, choices)) from None

    def skip(self, rows: Rows, reason: str) -> None:
        for sheet in rows.sheets:
            self.finder.skip(sheet.label, reason)

    def nothing(self, what: str) -> StrooplabError:
        """The error for a run that ends with no data, which says where they went."""
        counts = [f"{reason}: {n:,}" for reason, n in self.found.left_out.items() if n]
        lines = [
            f"{self.place}: {what}. Check the folder and the options.",
            *([f"Rows left out: {'; '.join(counts)}."] if counts else []),
            *self.found.notes[:10],
            *self.finder.notes()[:10],
        ]
        return StrooplabError("\n".join(lines))

    def finish(self, data: Dataset, formats: list[tuple[Rows, str]]) -> Dataset:
        """Give a data set the account of how it was read."""
        files: dict[Path, InputFile] = {}
        encodings = defaultdict(list)
        for rows, name in formats:
            for sheet in rows.sheets:
                encodings[sheet.encoding].append(sheet.path.name)
                before = files[sheet.path].rows if sheet.path in files else 0
                size = before + len(sheet.lines)
                files[sheet.path] = InputFile(sheet.path, self._digests[sheet.path], name, size)
        data.files = [files[path] for path in self.files if path in files]
        data.decisions = list(dict.fromkeys(self.found.decisions)) + [
            f"Encoding: {name} ({listed(where, 2)}). If letters look wrong, add --encoding NAME."
            for name, where in encodings.items()
            if name
        ]
        data.notes = list(dict.fromkeys(self.found.notes + self.finder.notes()))
        data.cautions, data.unreadable = list(dict.fromkeys(self.found.cautions)), self.unreadable
        data.left_out = {reason: count for reason, count in self.found.left_out.items() if count}
        return self._online.accounted_for(data)
