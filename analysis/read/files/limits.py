"""How large a data file may be. Each limit lies far above any real study."""

from pathlib import Path

from ..findings import Unreadable

MAX_BYTES = 1_000_000_000  # on disk, and again when unpacked
MAX_NESTED_BYTES = 250_000_000  # JSON and E-Prime logs, which take far more memory than a table
MAX_PACKING = 250  # real logs shrink to a tenth or a fiftieth
PACKING_FREE_BYTES = 50_000_000  # below this, any packing ratio is harmless
MAX_LINE_BYTES = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
MAX_DEPTH = 100


def too_large(place: Path | str, what: str) -> Unreadable:
    return Unreadable(
        f"{place}: {what}, which is more than strooplab reads. Check that it is a data file, and "
        "split it if so."
    )


def check_size(path: Path, size: int, limit: int = MAX_BYTES, packed: int = 0) -> None:
    """If the bytes were unpacked, `packed` is how many they were before."""
    if size > limit:
        raise too_large(path, f"{'unpacks to' if packed else 'is'} over {limit // 10**6:,} MB")
    if packed and size > max(PACKING_FREE_BYTES, MAX_PACKING * packed):
        raise too_large(path, f"unpacks to over {MAX_PACKING} times its size")


def check_shape(place: Path | str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise too_large(place, f"has over {MAX_COLUMNS:,} columns")
    if rows * columns > MAX_CELLS:
        raise too_large(place, f"has over {MAX_CELLS:,} cells")


def check_lines(path: Path, data: bytes) -> None:
    start = 0
    while len(data) - start > MAX_LINE_BYTES:
        end = data.rfind(b"\n", start, start + MAX_LINE_BYTES + 1)
        if end < 0:
            line = data.count(b"\n", 0, start) + 1
            raise too_large(f"{path}, line {line}", f"is over {MAX_LINE_BYTES // 10**6} MB long")
        start = end + 1
