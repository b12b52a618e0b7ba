"""Making and solving Skip-Bo puzzles, as the records of a puzzle file."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ...stimuli.errors import StrooplabError
from ...stimuli.skipbo.puzzlefile import as_json, as_record, entries, solved
from ...stimuli.skipbo.puzzles import PuzzleKind, make_puzzles
from ...stimuli.skipbo.sets import BUILT_IN
from ...stimuli.textfile import read_json

MOST = 5000

Records = list[dict[str, Any]]


def make_puzzle_file(
    count: int,
    seed: int,
    lengths: Sequence[int],
    kind: str,
    twins: bool,
    out: Path | None,
    found_one: Callable[[], None],
) -> Records:
    """New puzzles with their solutions, saved in `out` if that is given."""
    if not 1 <= count <= MOST:
        raise StrooplabError(f"--count {count}: use 1 to {MOST}.")
    _require_new(out)
    made = make_puzzles(count, seed, lengths, PuzzleKind(kind), twins, found_one)
    return _save([solved(entry) for entry in entries(list(map(as_record, made)), "")], out)


def solve_puzzle_file(
    file: str, out: Path | None, progress: Callable[[str, float], None]
) -> tuple[Records, list[str]]:
    """The solved positions of a file or built-in set, and a remark on each wrong `min_moves`."""
    _require_new(out)
    path = Path(file) if Path(file).is_file() else BUILT_IN.get(file, Path(file))
    found, records, remarks = entries(read_json(path), file), [], []
    for entry in found:
        records.append(record := solved(entry))
        progress("Solving", len(records) / len(found))
        if (stated := entry.record.get("min_moves")) not in (None, record["min_moves"]):
            truth = record["min_moves"] or "none: the stock card cannot be played"
            remarks.append(f"{entry.where}: min_moves was {stated!r}, and is {truth}.")
    return _save(records, out), remarks


def _require_new(out: Path | None) -> None:
    if out is not None and out.exists():
        raise StrooplabError(f"{out}: already exists, and a study may rely on it. Use a new name.")


def _save(records: Records, out: Path | None) -> Records:
    if out is not None:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("x", encoding="utf-8", newline="\n") as saved:
            saved.write(as_json(records))
    return records
