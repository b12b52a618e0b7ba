"""The bytes of a file, on disk or in a zip file. Its size is checked before it is loaded."""

import gzip
import io
import re
import zlib
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

import pandas as pd

from ..findings import Unreadable
from . import limits

# RuntimeError stands for a password or an unknown way of packing.
_DAMAGE = (BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, RuntimeError, ValueError)


class File(NamedTuple):
    path: Path  # in a zip file, such as data.zip/p1.csv
    size: int
    named: bool = False  # by the user, and not just found in a folder
    given: bool = True  # false for a session file that comes along with its log
    member: ZipInfo | None = None  # of the zip file that `path` leads through
    problem: str = ""
    archive: ZipFile | None = None
    frame: pd.DataFrame | None = None  # a table in memory, which stands in for the bytes

    def read(self, most: int = -1) -> bytes:
        if self.problem:
            raise Unreadable(self.problem)
        limits.check_size(self.path, self.size)
        try:
            if self.archive and self.member:
                with self.archive.open(self.member) as member:
                    return member.read(self.size if most < 0 else most)
            if self.path.exists() and not self.path.is_file():
                raise Unreadable(f"{self.path}: not an ordinary file. Save the data in one.")
            with self.path.open("rb") as file:
                return file.read(most)
        except _DAMAGE:
            raise _damaged(self.path) from None
        except OSError as error:
            raise Unreadable(
                f"{self.path}: cannot be read ({error.strerror}). Close it in other programs, and "
                "check that you may read it."
            ) from None


def on_disk(path: Path, named: bool = False, given: bool = True) -> File:
    return File(path, path.stat().st_size if path.exists() else 0, named, given)


def zip_members(file: File, data_name: re.Pattern[str]) -> list[File]:
    """The files in a zip file. Those with a `data_name` count towards the limits."""
    try:
        archive = ZipFile(io.BytesIO(file.read()))
    except _DAMAGE:
        raise _damaged(file.path) from None
    members = [member for member in archive.filelist if not member.is_dir()]
    size = sum(member.file_size for member in members if data_name.search(member.filename))
    limits.check_unpacked(file.path, size, file.size)
    return [File(file.path / _name(m), m.file_size, member=m, archive=archive) for m in members]


def _name(member: ZipInfo) -> str:
    name = member.filename.replace("\\", "/").lstrip("/")
    try:  # macOS writes names in UTF-8 without saying so, and zipfile then takes them for cp437.
        return name.encode("cp437").decode()
    except UnicodeError:
        return name


def gunzipped(path: Path, raw: bytes) -> bytes:
    if not raw.startswith(b"\x1f\x8b"):
        return raw
    packed, whole = io.BytesIO(raw), io.BytesIO()
    try:
        with gzip.open(packed) as file:
            while piece := file.read(2**22):
                whole.write(piece)
                limits.check_unpacked(path, whole.tell(), packed.tell())
    except _DAMAGE:
        raise _damaged(path) from None
    return whole.getvalue()


def _damaged(path: Path) -> Unreadable:
    return Unreadable(f"{path}: cut off, damaged or locked by a password. Copy or pack it again.")
