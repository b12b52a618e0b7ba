"""From the bytes of a file to sheets of text cells. Nothing here knows what a trial is."""

import re
from pathlib import Path

from ....stimuli.tablefile import XLS, ZIP
from ....stimuli.textfile import decode
from ..files import limits
from ..findings import NotData, Unreadable
from .delimited import read_delimited
from .eprime_text import read_eprime_text
from .json_records import looks_like_json, read_json_records, unpack_json_cells
from .sheet import Sheet
from .typed_tables import read_spss_or_stata, read_workbook

_LONE_RETURN = re.compile(rb"\r(?!\r?\n)")


def read_sheets(
    path: Path, raw: bytes, no_header: bool = False, encoding: str | None = None
) -> list[Sheet]:
    """The tables with rows in a file. Its content tells its format, since names often mislead."""
    if raw.startswith((ZIP, XLS)):
        sheets = read_workbook(path, raw, no_header)
    elif raw.startswith((b"$FL2", b"$FL3")) or path.suffix.lower() == ".dta":
        sheets = [read_spss_or_stata(path, raw, encoding)]
    else:
        data, encoding = _as_utf8(path, raw, encoding)
        sheets = [_read_text(path, data, no_header)]
        sheets[0].encoding = encoding
    if not any(len(sheet.lines) for sheet in sheets):
        raise NotData("it has no whole row under its header")
    return [unpack_json_cells(sheet) for sheet in sheets if len(sheet.lines)]


def _read_text(path: Path, data: bytes, no_header: bool) -> Sheet:
    start = data[:4000].lstrip()
    if not start and not data.strip():
        raise NotData("it is empty")
    is_eprime = start.startswith(b"*** Header Start ***")
    if is_eprime or looks_like_json(start):
        limits.check_size(path, len(data), limits.MAX_NESTED_BYTES)
        return (read_eprime_text if is_eprime else read_json_records)(path, data.decode())
    if ".json" in path.suffixes:
        raise Unreadable(f"{path}, line 1: not a list of JSON records. Export it again.")
    limits.check_lines(path, data)
    return read_delimited(path, data, no_header)


def _as_utf8(path: Path, raw: bytes, encoding: str | None) -> tuple[bytes, str | None]:
    """The text as pyarrow takes it, and its encoding if that is not Unicode."""
    if b"\0" not in (whole := raw.rstrip(b"\0\x1a")):  # A power cut leaves zeros at the end.
        raw = whole
    guessed = None
    try:
        if not raw.isascii() or b"\0" in raw:
            text, guessed = decode(raw, encoding)
            raw = text.rstrip("\0").encode()
        if b"\0" in raw:
            raise ValueError("not text")
    except ValueError:
        line = raw.count(b"\n", 0, max(0, raw.find(b"\0"))) + 1
        raise Unreadable(
            f"{path}, line {line}: neither text nor a workbook. Go back to a copy that is whole, "
            "save it as CSV or xlsx, or name its encoding with --encoding."
        ) from None
    return _LONE_RETURN.sub(b"\n", raw).replace(b"\r", b""), guessed
