"""The folders of results in a study's folder, and whether they still go with its data."""

import hashlib
import io
import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from ...analysis.defaults import RESULTS_FOLDER
from ...analysis.report.folder import RESULTS
from .dropped_files import numbered
from .studies import StudyFolder


class SavedResults(NamedTuple):
    """`results` is what the folder's results.json holds."""

    folder: Path
    results: dict[str, Any]

    @property
    def made(self) -> datetime:
        return datetime.fromtimestamp((self.folder / RESULTS).stat().st_mtime)

    @property
    def files(self) -> list[str]:
        """The files that the analysis wrote, and that are still there."""
        there = {
            path.relative_to(self.folder).as_posix()
            for path in self.folder.rglob("*")
            if path.is_file() and not path.is_symlink()
        }
        return [name for name in (RESULTS, *self.results["files"]) if name in there]

    def zipped(self, names: list[str]) -> bytes:
        with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name in names:
                archive.write(self.folder / name, name)
        return packed.getvalue()

    def changes(self, study: StudyFolder) -> list[str]:
        """The names of the data files that have come, gone or changed since the analysis."""
        inputs = self.results["inputs"]
        used, files = {file["sha256"] for file in inputs}, list(data_files(study))
        names = {Path(file["path"]).name for file in inputs}
        beside = [path for path in study.folder.iterdir() if path.name in names and path.is_file()]
        now = {path: _digest(path) for path in [*files, *beside]}
        # A file in a zip file has no checksum of its own here, so the zip file goes by its date.
        there = {*now.values(), *(path.name for path in files if path.suffix.lower() == ".zip")}
        paths = ((Path(file["path"]), file["sha256"]) for file in inputs)
        gone = [path for path, digest in paths if there.isdisjoint({digest, *path.parent.parts})]
        made = self.made.timestamp()
        new = [path for path in files if now[path] not in used and _arrived(path) > made]
        return list(dict.fromkeys(path.name for path in [*new, *gone]))


def saved_results(study: StudyFolder) -> list[SavedResults]:
    """The latest first. Those that the command wrote there are among them."""
    found = []
    for file in study.folder.glob(f"*/{RESULTS}"):
        with suppress(ValueError, TypeError, OSError):
            results = json.loads(file.read_bytes())
            if {"results_version", "finding", "files", "inputs"} <= {*results}:
                found.append(SavedResults(file.parent, results))
    return sorted(found, key=lambda saved: saved.made, reverse=True)


def next_results_folder(study: StudyFolder) -> Path:
    folders = (study.folder / name for name in numbered(RESULTS_FOLDER))
    return next(folder for folder in folders if not folder.exists())


def data_of(study: StudyFolder) -> Path:
    """A folder with neither a protocol nor a data folder is taken to hold the data itself."""
    return study.data if study.protocol or study.data.is_dir() else study.folder


def data_files(study: StudyFolder) -> Iterator[Path]:
    return _files_in(data_of(study)) if data_of(study).is_dir() else iter(())


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(path for path in folder.iterdir() if not path.name.startswith(".")):
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink() and not (path / RESULTS).exists():
            yield from _files_in(path)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _arrived(path: Path) -> float:
    """A copy keeps the date of its original, but gets a new ctime."""
    status = path.stat()
    return max(status.st_mtime, status.st_ctime)
