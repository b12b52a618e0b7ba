"""Which files to read: those named, and those in the named folders and zip files."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ....experiment.logformat.names import parse_name
from ....experiment.logformat.withdrawals import WITHDRAWN, Withdrawals
from ....stimuli.errors import StrooplabError
from ..findings import Unreadable, listed
from .loading import File, on_disk, zip_members

_DATA = re.compile(
    r"\.(csv|tsv|tab|txt|dat|iqdat|jsonl?|ndjson|xls[xm]?|ods|z?sav|dta|zip)(\.gz)?$", re.I
)
_HIDDEN = (".", "~$", "__MACOSX")
_NEVER_DATA = re.compile(
    r"checks/check_.*\.json|.*_session\.json\.new|.*/((codebook|readme)\.md|thumbs\.db|desktop\.ini)"
)
_EXPORT_MARK = ".strooplab-export"
_RESULTS = ("results.json", "report.html", "participants.csv", "tables", "figures", "manuscript")
_PLANS = ("plan.toml", "plan_as_run.toml")
_BIDS_ASIDE = ("derivatives", "sourcedata", "code", "stimuli")


class Finder:
    def __init__(self, paths: list[Path], notes: list[str], people: Path | None) -> None:
        self._people = people and os.path.realpath(people)  # read apart, and so not skipped
        self.withdrawals: dict[Path, Withdrawals] = {}  # by folder
        self._skipped: dict[str, dict[str, None]] = defaultdict(dict)  # by reason
        self._exports: set[Path] = set()  # our own, whose side files need no mention
        self.broken: dict[Path, Unreadable] = {}  # zip files, which --skip-unreadable may skip
        found: dict[str, File] = {}
        for given in paths:
            for file in self._without_exports(self._files_at(given)):
                if found.setdefault(os.path.realpath(file.path), file) is not file:
                    notes.append(f"{file.path}: given twice, and read once.")
        for given in paths:  # Our log is read with its session file.
            if name := parse_name(given.name):
                self.withdrawals[given.parent] = Withdrawals.of(given.parent)
                beside = given.with_name(given.name.replace(f"_{name.table}.csv", "_session.json"))
                if beside.is_file():
                    found.setdefault(os.path.realpath(beside), on_disk(beside))
        self.files = {file.path: file for file in found.values()}

    def skip(self, reason: str, *places: object) -> None:
        for place in places:
            file = str(getattr(place, "path", place))  # A sheet stands for its workbook.
            if not self._people or os.path.realpath(file) != self._people:
                self._skipped[reason][str(place)] = None

    def skip_notes(self) -> list[str]:
        """One note for each reason, however many files were skipped for it."""
        quiet = tuple(f"{path}{end}" for path in self._exports for end in (os.sep, ", sheet"))
        loud = {
            why: [p for p in at if not p.startswith(quiet)] for why, at in self._skipped.items()
        }
        return [f"Skipped {listed(places)}: {why}." for why, places in loud.items() if places]

    def _files_at(self, given: Path) -> list[File]:
        if not given.exists():
            raise StrooplabError(f"{given}: no such file or folder. Check the name.")
        if given.is_dir():
            return self._data_among(given, self._walk(given))
        file = on_disk(given)
        return self._data_in_zip(file) if given.suffix.lower() == ".zip" else [file]

    def _walk(self, folder: Path) -> Iterator[File]:
        def refuse(error: OSError) -> None:
            fault = f"cannot be opened ({error.strerror}). Check that you may read it."
            raise StrooplabError(f"{error.filename}: {fault}")

        for parent, folders, names in os.walk(folder, onerror=refuse):
            folders[:] = [name for name in folders if not name.startswith(_HIDDEN)]
            links = filter(Path.is_symlink, map(Path(parent).joinpath, folders))
            self.skip("a link to a folder. Name it to have it read", *links)
            yield from map(on_disk, map(Path(parent).joinpath, names))

    def _data_in_zip(self, file: File) -> list[File]:
        try:
            return self._data_among(file.path, zip_members(file, _DATA))
        except Unreadable as error:
            self.broken[file.path] = error
            return [file]

    def _data_among(self, top: Path, listing: Iterable[File]) -> list[File]:
        files = sorted(listing, key=lambda file: _in_order(file.path))
        aside = {path: why for file in files for path, why in self._read_marks(file)}
        data, depth = [], len(top.parts)
        for file in files:
            path = file.path
            hidden = any(part.startswith(_HIDDEN) for part in path.parts[depth:])
            if hidden or _NEVER_DATA.fullmatch(f"{path.parent.name}/{path.name}".lower()):
                continue
            if aside and (within := aside.keys() & {path, *path.parents}):
                self.skip(aside[min(within)], min(within))
            elif not _DATA.search(path.name):
                self.skip("not a kind of file that strooplab reads", path)
            elif path.suffix.lower() != ".zip":
                data.append(file)
            elif file.member:
                self.skip("a zip file inside another. Unpack the outer one to have it read", path)
            else:
                data += self._data_in_zip(file)
        return data

    def _read_marks(self, file: File) -> Iterator[tuple[Path, str]]:
        """Take note of a file that says something about its folder. Yields what is not data."""
        folder, name = file.path.parent, file.path.name
        if name == WITHDRAWN:
            changed = None if file.member else file.path.stat().st_mtime
            self.withdrawals[folder] = Withdrawals(file.read(), changed)
        elif name == "dataset_description.json":
            yield from ((folder / n, "not the raw data of this BIDS data set") for n in _BIDS_ASIDE)
        with suppress(Unreadable):
            if name == _EXPORT_MARK:
                names = file.read().decode(errors="replace").splitlines()
                self._exports |= {folder / name for name in names if name} or {folder}
            elif name == "results.json" and b'"results_version"' in file.read(200):
                yield from ((folder / n, "earlier results of strooplab") for n in _RESULTS + _PLANS)

    def _without_exports(self, files: list[File]) -> list[File]:
        """Our exports are copies, and may still hold someone who has since withdrawn."""
        for folder in files[0].path.parents if files else ():  # The mark may lie above the files.
            if (folder / _EXPORT_MARK).is_file():
                list(self._read_marks(on_disk(folder / _EXPORT_MARK)))
        if not self._exports:
            return files
        inside = {file.path: self._exports & {file.path, *file.path.parents} for file in files}
        others = [file for file in files if not inside[file.path]]
        if not any(parse_name(file.path.name) for file in others):
            return files
        self.skip("an export of these logs", *sorted(set().union(*inside.values())))
        return others


def _in_order(path: Path) -> tuple[bool, list[str]]:
    """p2 comes before p10, and a file before its copies."""
    parts = (*path.parent.parts, path.stem, path.suffix)
    is_copy = bool((name := parse_name(path.name)) and name.copy)
    return is_copy, re.sub(r"\d+", lambda digits: digits[0].zfill(12), "\0".join(parts)).split("\0")
