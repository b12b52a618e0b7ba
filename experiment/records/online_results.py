"""The results of a published study, as a folder of ordinary logs, for `status` and `merge`."""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from ...stimuli.errors import StrooplabError
from ..logformat.names import parse_name
from ..logformat.online import Results, may_be_result
from ..logformat.withdrawals import turned_up
from .study import Study

_MOST_BYTES = 1_000_000_000
_DEEPEST = 5  # An unpacked export of JATOS takes up three levels.
_HIDDEN = (".", "~$", "__MACOSX")


class Unpacked(NamedTuple):
    folder: Path
    paths: list[Path]  # the files that held results
    notes: list[str]


@contextmanager
def unpacked(paths: Iterable[Path], study: Study, merging: bool = False) -> Iterator[Unpacked]:
    """Score the results in these files and folders into a temporary folder.

    No run takes the place of a session that `study` has. For `merging`, it may complete its own.
    """
    results, notes = Results(), list[str]()
    for given in dict.fromkeys(paths):
        before = len(results.paths)
        others = [path for path, raw in _candidates(given, notes) if not results.add(path, raw)]
        if len(results.paths) > before:
            others = [path for path in others if path.name != "metadata.json"]
            notes += [f"{path}: not a strooplab result." for path in others]
        elif not given.is_dir():
            raise StrooplabError(
                "\n".join(notes)
                or f"{given}: holds no result of a published study. Name such a file, or the "
                "folder that holds the logs."
            )
    scored = results.score()
    scored.leave_out_known(study.records, merging)
    notes = [*scored.problems, *notes] if results.paths else []
    notes[:0] = [scored.summary()] * bool(notes)
    with TemporaryDirectory(prefix="strooplab-") as folder:
        for origin, record, files in scored.sessions:
            if study.is_withdrawn(record):
                notes.append(turned_up(origin, record["participant"]))
                continue
            for name, content in files.items():
                (Path(folder) / name).write_bytes(content)
        yield Unpacked(Path(folder), results.paths, notes)


def _candidates(given: Path, notes: list[str]) -> Iterator[tuple[Path, bytes]]:
    if not given.exists():
        raise StrooplabError(f"{given}: no such folder or file. Name the one that holds the logs.")
    for path in _inside(given) if given.is_dir() else [given]:
        try:
            if path.suffix.lower() == ".zip":
                yield from _members(path)
            elif (path == given or may_be_result(path)) and path.stat().st_size <= _MOST_BYTES:
                yield path, path.read_bytes()
        # RuntimeError stands for a password or an unknown way of packing.
        except (OSError, BadZipFile, EOFError, zlib.error, RuntimeError, ValueError):
            notes.append(f"{path}: cut off, damaged, locked or too large. Copy or pack it again.")


def _inside(top: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        is_deep = len(Path(folder).relative_to(top).parts) >= _DEEPEST
        folders[:] = sorted(name for name in folders if not (is_deep or name.startswith(_HIDDEN)))
        others = (name for name in names if not (name.startswith(_HIDDEN) or parse_name(name)))
        paths = (Path(folder, name) for name in sorted(others))
        yield from filter(Path.is_file, paths)


def _members(path: Path) -> Iterator[tuple[Path, bytes]]:
    with ZipFile(path) as archive:
        members = [member for member in archive.filelist if may_be_result(Path(member.filename))]
        if sum(member.file_size for member in members) > _MOST_BYTES:
            raise ValueError("too large")
        for member in members:
            yield path / member.filename.lstrip("/"), archive.read(member)
