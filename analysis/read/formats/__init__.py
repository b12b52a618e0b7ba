"""From the bytes of a file to sheets of text cells. Nothing here knows what a trial is."""

from pathlib import Path

from ....stimuli.textfile import decode
from ..files import limits
from ..findings import NotData, Unreadable
from ..table.vocabulary import is_known_word
from .delimited import read_delimited
from .frames import read_frames
from .records import looks_like_json, read_records
from .sheet import Sheet
from .workbook import read_workbook


def read_sheets(path: Path, raw: bytes, no_header: bool = False) -> list[Sheet]:
    """The tables in a file, which is known by its content and not by its name."""
    if raw.startswith(b"PK\x03\x04"):
        return read_workbook(path, raw, no_header)
    data = _as_utf8(path, raw)
    start = data[:4000].lstrip()
    if not start and not data.strip():
        raise NotData("it is empty")
    is_frames = start.startswith(b"*** Header Start ***")
    if is_frames or looks_like_json(start):
        if len(data) > limits.MAX_NESTED_BYTES:
            raise limits.too_large(path, f"is over {limits.megabytes(limits.MAX_NESTED_BYTES)}")
        return [(read_frames if is_frames else read_records)(path, data.decode())]
    if ".json" in path.suffixes:
        raise Unreadable(f"{path}, line 1: not a list of JSON records. Export it again.")
    limits.check_lines(path, data)
    return [read_delimited(path, data, no_header)]


def _as_utf8(path: Path, raw: bytes) -> bytes:
    if not raw.isascii() or b"\0" in raw or raw.endswith(b"\x1a"):
        text = decode(raw, is_known_word)
        if text is None:
            line = raw.count(b"\n", 0, max(0, raw.find(b"\0"))) + 1
            raise Unreadable(
                f"{path}, line {line}: neither text nor an xlsx workbook. Save it as CSV or xlsx, "
                "or go back to a copy that is whole."
            )
        raw = text.encode()
    if b"\r" in raw:
        raw = raw.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return raw
