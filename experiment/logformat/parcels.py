"""The text that a published page sends back: a series of parcels, each a line of JSON.

A parcel holds the events of one `run` from the index `first` on. Each load of the `page` starts
again from index 0, in a parcel that also holds the plan's `key`, so that it stands alone. `check`
is the CRC-32 of all that comes before it. The page writes only ASCII, and escapes spaces and ">",
so a mail program or an editor may wrap, indent, quote or re-encode the text.
"""

import base64
import gzip
import json
import re
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

VERSION = 1
_NAME = '"strooplab_result"'
_MOST_KEY_BYTES = 100_000_000
_NOT_WRITTEN = bytes([*range(ord("!")), ord(">"), *range(ord("~") + 1, 256)])
_START = re.compile(r"(?=\{" + _NAME + ")")
_HEAD = re.compile(
    r'\{"strooplab_result":(\d{1,9})(?:,"participant":("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*"),'
    r'"run":"(\w+)"(?:,"page":"(\w+)","first":(\d{1,9}))?)?'
)
_CHECK = re.compile(r',"check":"([0-9a-f]{8})"\}')


class Parcel(NamedTuple):
    """`text` is empty if the parcel is damaged. So is whatever else could not be read."""

    version: int
    participant: str
    run: str
    page: str
    first: int
    text: str


def holds_parcels(raw: bytes) -> bool:
    return _NAME.encode() in raw.translate(None, _NOT_WRITTEN)


def parcels_in(raw: bytes) -> Iterator[Parcel | str]:
    """The parcels, and any other text between them."""
    for piece in filter(None, _START.split(raw.translate(None, _NOT_WRITTEN).decode())):
        if not (head := _HEAD.match(piece)):
            yield Parcel(VERSION, "", "", "", 0, "") if _START.match(piece) else piece
            continue
        version, participant, run, page, first = head.groups("")
        check = _CHECK.search(piece)
        whole = check and page and int(check[1], 16) == _crc(piece[: check.start()])
        kept = piece[: check.end()] if check and whole else ""
        who = json.loads(participant or '""', strict=False)
        yield Parcel(int(version), who, run, page, int(first or 0), kept)
        if check and piece[check.end() :]:
            yield piece[check.end() :]


def _crc(text: str) -> int:
    return zlib.crc32(text.encode())


def pack(value: object) -> str:
    """JSON, gzipped and in base64."""
    raw = json.dumps(value, separators=(",", ":")).encode()
    return base64.b64encode(gzip.compress(raw, mtime=0)).decode()


def unpack(text: str) -> Any:
    """Raises ValueError if `pack` did not make this."""
    try:
        raw = zlib.decompressobj(wbits=31).decompress(base64.b64decode(text), _MOST_KEY_BYTES)
    except zlib.error as error:
        raise ValueError(str(error)) from None
    return json.loads(raw)
