"""Changing the id inside a session's files, and no other byte."""

import json
import re
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path

from ...stimuli.errors import StrooplabError
from ..logformat.names import loosely

# A quoted cell can hold a line break, and a crash can cut it short.
_QUOTED = rb'"[^"]*(?:"|\Z)'
_ROW = re.compile(rb'(?:[^"\r\n]++|%s)*+\r?\n?' % _QUOTED)
_ID_IN_HEADER = re.compile(rb'[^\n]*?([,;\t])"?participant"?\1')
_ID_IN_RECORD = re.compile(rb'"participant"\s*:\s*("(?:[^"\\]|\\.)*")')


def with_new_id(path: Path, old: str, new: str) -> bytes:
    """The file's content, with `new` for `old`. A file that already has `new` stays as it is."""
    raw = path.read_bytes()
    return (_in_record if path.suffix.lower() == ".json" else _in_log)(path, raw, old, new)


def _in_log(path: Path, raw: bytes, old: str, new: str) -> bytes:
    header, *rows = _ROW.findall(raw)
    if not any(rows) and path.suffix.lower() == ".csv":
        return raw
    if not (match := _ID_IN_HEADER.match(header)):
        raise _unreadable(path)
    comma, column = match[1], match[0].count(match[1]) - 1
    before = rb'(?:(?:[^"%s]|%s)*+%s){%d}"?' % (comma, _QUOTED, comma, column)
    cell = re.compile(before + rb'([^"\r\n%s]*)' % comma)
    for index, row in enumerate(rows):
        if not (found := cell.match(row)) or (who := found[1].decode(errors="replace")) in (
            "",
            new,
        ):
            continue
        # A spreadsheet turns 007 into 7.
        if loosely(who) == loosely(old):
            rows[index] = row[: found.start(1)] + new.encode() + row[found.end(1) :]
        elif row.endswith((b"\r", b"\n")) and loosely(who) != loosely(new):
            raise StrooplabError(
                f"{path}, row {index + 2}: the participant is {who}, not {old}. Restore the file "
                "from a backup, or move it out of the folder."
            )
    return b"".join([header, *rows])


def _in_record(path: Path, raw: bytes, old: str, new: str) -> bytes:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        record = json.loads(raw.removeprefix(BOM_UTF8).decode())
        if record["participant"] == new:
            return raw
        for cut in record.get("half_written_rows", ()):
            text = re.sub(rf"^(\d+,){re.escape(old)}(?=,|$)", rf"\g<1>{new}", cut["text"])
            raw = raw.replace(b'"text": ' + _json(cut["text"]), b'"text": ' + _json(text))
        # A question can be named "participant" too, so each place is tried.
        for match in _ID_IN_RECORD.finditer(raw) if record["participant"] == old else ():
            changed = raw[: match.start(1)] + _json(new) + raw[match.end(1) :]
            if json.loads(changed)["participant"] == new:
                return changed
    raise _unreadable(path)


def _json(text: str) -> bytes:
    return json.dumps(text, ensure_ascii=False).encode()


def _unreadable(path: Path) -> StrooplabError:
    return StrooplabError(
        f"{path}: not as strooplab wrote it, so the id in it cannot be changed. Restore it from a "
        "backup or, if it is a copy, move it out of the folder."
    )
