"""The bytes of a file, on disk or in a zip file. Its size is checked before it is loaded."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from ..findings import Unreadable
from . import limits


class File(NamedTuple):
    path: Path  # in a zip file, such as data.zip/p1.csv
    size: int
    member: tuple[ZipFile, ZipInfo] | None = None  # of the zip file that `path` leads through

    def read(self, most: int = -1) -> bytes:
        limits.check_size(self.path, self.size)
        if not self.member and self.path.exists() and not self.path.is_file():
            raise Unreadable(f"{self.path}: not an ordinary file. Save the data in one.")
        with _reading(self.path):
            if not self.member:
                with self.path.open("rb") as file:
                    return file.read(most)
            with self.member[0].open(self.member[1]) as member:
                return member.read(self.size if most < 0 else most)


def on_disk(path: Path) -> File:
    return File(path, path.stat().st_size if path.exists() else 0)


def zip_members(file: File, data_name: re.Pattern[str]) -> list[File]:
    """The files in a zip file. Those with a `data_name` count towards the limits."""
    with _reading(file.path):
        archive = ZipFile(io.BytesIO(file.read()))
    members = [member for member in archive.filelist if not member.is_dir()]
    size = sum(member.file_size for member in members if data_name.search(member.filename))
    limits.check_size(file.path, size, packed=file.size)
    return [File(file.path / _name(m), m.file_size, (archive, m)) for m in members]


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
    with _reading(path), gzip.open(packed) as file:
        while piece := file.read(2**22):
            whole.write(piece)
            limits.check_size(path, whole.tell(), packed=packed.tell())
    return whole.getvalue()


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    # RuntimeError stands for a password or an unknown way of packing.
    except (BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, RuntimeError, ValueError):
        fault = "cut off, damaged or locked by a password. Copy or pack it again"
        raise Unreadable(f"{path}: {fault}.") from None
    except OSError as error:
        fix = "Close it in other programs, and check that you may read it"
        raise Unreadable(f"{path}: cannot be read ({error.strerror}). {fix}.") from None
