"""The codebook, written from the tables' definitions."""

from contextlib import suppress
from pathlib import Path

from .games import SKIPBO, STROOPD
from .planning import MOVES, PUZZLES
from .table import FORMAT_VERSION, Column, Table
from .trials import TRIALS

TABLES = (TRIALS, PUZZLES, MOVES, STROOPD, SKIPBO)

_TYPES = {"boolean": "0 or 1", "ms": "milliseconds"}


def _values(column: Column) -> str:
    return ", ".join(f"`{level}`" for level in column.levels) or _TYPES.get(
        column.type, column.type
    )


def codebook(trials: Table = TRIALS) -> str:
    """Every column of every table, as Markdown."""
    lines = [
        "# Codebook",
        "",
        f"The columns of strooplab's logs, format version {FORMAT_VERSION}. An empty cell is a "
        "missing value.",
    ]
    for table in (trials, *TABLES[1:]):
        lines += ["", f"## `{table.suffix}`", "", table.description, ""]
        lines += ["| Column | Values | Meaning |", "|---|---|---|"]
        lines += [f"| `{c.name}` | {_values(c)} | {c.description} |" for c in table.columns]
    return "\n".join(lines) + "\n"


def write_codebook(folder: Path, trials: Table = TRIALS) -> None:
    """Put a codebook beside the logs, unless there is one, which may be the lab's own."""
    with suppress(OSError), (folder / "codebook.md").open("x", encoding="utf-8") as file:
        file.write(codebook(trials))
