"""Keeping files that come from a browser. Their names are not trusted, and nothing is replaced."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from ...stimuli.errors import StrooplabError
from .. import defaults
from .studies import new_folder

MOST_FILES = 10_000
# A drive, a stream or a device on Windows, and what no system takes in a name.
_UNSAFE = re.compile(r"(?i)[. ]*|.*[:\x00-\x1f].*|(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.S)


def keep_as_study(workspace: Path, files: Sequence[tuple[str, BinaryIO]]) -> Path:
    """Copy the files into the data folder of a new study, which is named after them."""
    if not files:
        raise StrooplabError("No file was chosen, or the folder is empty.")
    if len(files) > MOST_FILES:
        raise StrooplabError(f"These are over {MOST_FILES:,} files. Pack them into a zip file.")
    paths = [_relative(name) for name, _ in files]
    title = re.sub(r"[\W_]+", "-", PurePosixPath(paths[0].parts[0]).stem)[:40].strip("-")
    name = next(name for name in numbered(title or "data") if not (workspace / name).exists())
    folder = new_folder(workspace, name)
    try:
        for path, (_, content) in zip(paths, files, strict=True):
            _write(folder / defaults.DATA_FOLDER / path, content)
    except (OSError, StrooplabError):
        shutil.rmtree(folder)
        raise
    return folder


def keep_in(folder: Path, name: str, content: bytes) -> Path:
    """Save one file. If another has its name, it gets a number."""
    given = _relative(name)
    for stem in numbered(given.stem):
        path = folder / f"{stem}{given.suffix}"
        with suppress(FileExistsError), path.open("xb") as file:
            file.write(content)
        if path.is_file() and path.read_bytes() == content:
            break
    return path


def numbered(name: str) -> Iterator[str]:
    return (name if number == 1 else f"{name}-{number}" for number in count(1))


def _relative(name: str) -> PurePosixPath:
    parts = re.split(r"[/\\]", name)
    if any(map(_UNSAFE.fullmatch, parts)):
        raise StrooplabError(f'"{name}" cannot be the name of a file here. Rename it.')
    return PurePosixPath(*parts)


def _write(path: Path, content: BinaryIO) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():
        raise StrooplabError(f'Two files are called "{path.name}". Drop the folder that has both.')
    with path.open("xb") as file:
        shutil.copyfileobj(content, file)
