"""Which files to read, and their bytes."""

import gzip
import io
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ....stimuli.errors import StrooplabError
from ..findings import Findings, Unreadable, listed
from . import limits

_DATA = re.compile(
    r"\.(csv|tsv|tab|txt|dat|iqdat|jsonl?|ndjson|xls[xm]?|ods|z?sav|dta)(\.gz)?$", re.I
)
_OUR_PAGES = ("codebook.md", "readme.md", "thumbs.db", "desktop.ini")
_OUR_OTHERS = re.compile(r"checks/check_.*\.json|.*_session\.json\.new")
_OUR_LOG = re.compile(r"sub-.+_ses-\d+_[a-z]+\.csv")
_EXPORT_MARK = ".strooplab-export"
_RESULTS = ("results.json", "report.html", "participants.csv", "tables", "figures")
_BIDS_ASIDE = ("derivatives", "sourcedata", "code", "stimuli")


@dataclass(frozen=True)
class Candidate:
    path: Path
    size: int
    named: bool  # by the user, and not just found in a folder


class Skipped:
    """Files that were passed over, by reason, so that a thousand of a kind make one note."""

    def __init__(self) -> None:
        self.by_reason: dict[str, list[str]] = defaultdict(list)
        self.exports: list[Path] = []  # ours, whose side files need no mention

    def add(self, place: Path | str, reason: str) -> None:
        self.by_reason[reason].append(str(place))

    def notes(self) -> list[str]:
        quiet = tuple(f"{path}{end}" for path in self.exports for end in (os.sep, ", sheet"))
        loud = {
            why: [place for place in places if not place.startswith(quiet)]
            for why, places in self.by_reason.items()
        }
        return [f"Skipped {listed(places)}: {why}." for why, places in loud.items() if places]


def find_files(paths: Iterable[Path | str], skipped: Skipped, found: Findings) -> list[Candidate]:
    files: dict[str, Candidate] = {}
    for given in map(Path, paths):
        if not given.exists():
            raise StrooplabError(f"{given}: no such file or folder. Check the name.")
        named = not given.is_dir()
        for path in _without_exports([given] if named else list(_walk(given, skipped)), skipped):
            real = os.path.realpath(path)
            if real in files:
                found.notes.append(f"{path}: given twice, and read once.")
            else:
                files[real] = Candidate(path, path.stat().st_size if path.exists() else 0, named)
    return list(files.values())


def _walk(folder: Path, skipped: Skipped) -> Iterator[Path]:
    try:
        paths = sorted(folder.iterdir(), key=lambda path: _in_order(path.name))
    except OSError as error:
        raise StrooplabError(
            f"{folder}: cannot be opened ({error.strerror}). Check that you may read it."
        ) from None
    names = {path.name for path in paths}
    has_results = "results.json" in names and _is_our_result(folder / "results.json")
    for path in paths:
        name = path.name
        if name.startswith((".", "~$", "__MACOSX")) or name.lower() in _OUR_PAGES:
            continue
        if _OUR_OTHERS.fullmatch(f"{folder.name}/{name}"):
            continue
        if has_results and name in _RESULTS:
            skipped.add(path, "earlier results of strooplab")
        elif not path.is_dir():
            if _DATA.search(name) and (path.is_file() or not path.exists()):
                yield path
            else:
                skipped.add(path, "not a kind of file that strooplab reads")
        elif name in _BIDS_ASIDE and "dataset_description.json" in names:
            skipped.add(path, "not the raw data of this BIDS data set")
        elif path.is_symlink():
            skipped.add(path, "a link to a folder. Name it to have it read")
        else:
            yield from _walk(path, skipped)


def _without_exports(paths: list[Path], skipped: Skipped) -> list[Path]:
    """Our exports are copies, and may still hold someone who has since withdrawn."""
    exports = set()
    for folder in {
        folder for path in {p.parent for p in paths} for folder in (path, *path.parents)
    }:
        with suppress(OSError):
            names = (folder / _EXPORT_MARK).read_text("utf-8", errors="replace").splitlines()
            exports |= {folder / name for name in names if name} or {folder}
    if not exports:
        return paths
    skipped.exports += exports
    copies = {path: exports & {path, *path.parents} for path in paths}
    if not any(_OUR_LOG.fullmatch(path.name) for path in paths if not copies[path]):
        return paths
    for export in sorted(set().union(*copies.values())):
        skipped.add(export, "an export of these logs")
    return [path for path in paths if not copies[path]]


def _in_order(name: str) -> list[str]:
    """p2 comes before p10, and a file before its copies."""
    stem, dot, suffix = name.rpartition(".")
    return [re.sub(r"\d+", lambda m: m[0].zfill(12), stem if dot else name), suffix]


def _is_our_result(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return b'"results_version"' in file.read(200)
    except OSError:
        return False


def read_bytes(file: Candidate) -> bytes:
    limits.check_size(file.path, file.size)
    if file.path.exists() and not file.path.is_file():
        raise Unreadable(f"{file.path}: not an ordinary file. Save the data in one.")
    try:
        return file.path.read_bytes()
    except OSError as error:
        raise Unreadable(
            f"{file.path}: cannot be read ({error.strerror}). Close it in other programs, and "
            "check that you may read it."
        ) from None


def unpacked(path: Path, raw: bytes) -> bytes:
    if not raw.startswith(b"\x1f\x8b"):
        return raw
    packed, whole = io.BytesIO(raw), io.BytesIO()
    try:
        with gzip.open(packed) as file:
            while piece := file.read(2**22):
                whole.write(piece)
                limits.check_unpacked(path, whole.tell(), packed.tell())
    except (OSError, EOFError, zlib.error):
        raise Unreadable(
            f"{path}: the gzip file is cut off or damaged. Copy or download it again."
        ) from None
    return whole.getvalue()
