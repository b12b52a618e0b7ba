"""The files that go in: each parsed once, and those that are skipped accounted for."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from ...stimuli.errors import StrooplabError
from .dataset import Dataset, InputFile
from .files.finding import Finder
from .files.loading import File, gunzipped
from .files.online import OnlineResults
from .findings import Findings, NotData, Question, Refusal, Unreadable, choice, listed
from .formats import read_sheets
from .formats.json_records import unpack_json_cells
from .formats.sheet import Sheet, Stack
from .formats.typed_tables import read_data_frame
from .options import ReadOptions
from .own_logs.session_files import SessionFile, read_session_file
from .table.rows import Rows

Progress = Callable[[int, int], None]


class Intake(Finder):
    def __init__(
        self,
        data: list[Path | str] | pd.DataFrame,
        options: ReadOptions,
        people: Path | None = None,
    ) -> None:
        self.options, self.found = options, Findings()
        self._frame = data if isinstance(data, pd.DataFrame) else None
        self._named = list(map(Path, data)) if isinstance(data, list) else [Path("DataFrame")]
        super().__init__(self._named if self._frame is None else [], self.found.notes, people)
        if self._frame is not None:
            self.files = {path: File(path, 0) for path in self._named}
        self._online = OnlineResults(self.files, self.found.notes)
        self.place = listed(self._named, 3)
        self.session_files: list[SessionFile] = []
        self.unreadable: list[str] = []
        self._digests: dict[Path, str] = {}

    def stacks(self, progress: Progress | None) -> list[Stack]:
        """Every table in the files, with those that have the same columns put together."""
        alike: dict[object, Stack] = defaultdict(Stack)
        originals: dict[str, Path] = {}
        done, total = 0, sum(file.size for file in self.files.values())
        for path, file in self.files.items():
            with self.attempt([path]):
                sheets = self._parse(file)
                if (first := originals.setdefault(self._digests[path], path)) != path and sheets:
                    raise NotData(f"the same file as {first}")
                for sheet in sheets:
                    alike[frozenset(sheet.names), sheet.has_header, sheet.is_json].add(sheet)
            done += file.size
            if progress:
                progress(done, total)
        return list(alike.values())

    def _parse(self, file: File) -> list[Sheet]:
        if self._frame is not None:
            sheet, self._digests[file.path] = read_data_frame(file.path, self._frame)
            return [unpack_json_cells(sheet)]
        if file.path in self.broken:
            raise self.broken[file.path]
        raw = file.read()
        self._digests[file.path] = hashlib.sha256(raw).hexdigest()
        raw = gunzipped(file.path, raw)
        if session := read_session_file(file.path, raw, self.session_files):
            self.session_files.append(session)
            return []
        return read_sheets(file.path, raw, self.options.no_header, self.options.encoding)

    @contextmanager
    def attempt(self, places: Sequence[Path | Sheet]) -> Iterator[None]:
        """Skip stray tables, and stop at unreadable ones unless told to go on."""
        try:
            yield
        except NotData as error:
            if len(self.files) == 1 and Path(str(places[0])) in self._named:
                raise StrooplabError(f"{places[0]}: not Stroop data: {error}.") from None
            self.skip(str(error), *places)
        except Unreadable as error:
            if not self.options.skip_unreadable:
                *others, last = error.questions
                skip = choice("you would rather go on without it", skip_unreadable=True)
                choices = [*last.choices, *[skip] * (len(self.files) > len(places))]
                raise Refusal(*others, Question(last.text, choices)) from None
            self.found.notes.append(f"Skipped as unreadable: {error}")
            self.unreadable += map(str, places)

    def nothing(self, what: str, tables: Sequence[Rows] = ()) -> StrooplabError:
        """The error for a run that ends with no data, which says where they went."""
        counts = "; ".join(f"{reason}: {n:,}" for reason, n in _left_out(tables).items())
        lines = [f"{self.place}: {what}. Check the folder and the options."]
        lines += [f"Rows left out: {counts}."] * bool(counts)
        return StrooplabError("\n".join(lines + self.found.notes[:10] + self.skip_notes()[:10]))

    def finish(self, data: Dataset, tables: Sequence[Rows]) -> Dataset:
        """Give a data set the account of how it was read."""
        sizes, formats, encodings = Counter[Path](), {}, defaultdict(list)
        for rows in tables:
            for sheet in rows.sheets:
                sizes[sheet.path] += len(sheet.lines)
                formats[sheet.path] = rows.name
                encodings[sheet.encoding].append(sheet.path.name)
        used = (path for path in self.files if path in sizes)
        data.files = [InputFile(p, self._digests[p], formats[p], sizes[p]) for p in used]
        data.decisions = list(dict.fromkeys(self.found.decisions)) + [
            f"Encoding: {name} ({listed(where, 2)}). If letters look wrong, add --encoding NAME."
            for name, where in encodings.items()
            if name
        ]
        data.notes = list(dict.fromkeys(self.found.notes + self.skip_notes()))
        data.cautions, data.unreadable = list(dict.fromkeys(self.found.cautions)), self.unreadable
        data.left_out = _left_out(tables)
        return self._online.accounted_for(data)


def _left_out(tables: Sequence[Rows]) -> dict[str, int]:
    return dict(sum((rows.left_out for rows in tables), Counter()))
