"""Results and progress in the terminal."""

import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    import pandas as pd

    from ...analysis import Analysis

_MOST_ROWS = 30
# For terminals whose encoding lacks them.
_PLAIN = str.maketrans({"−": "-", "–": "-", "×": "x", "₁": "1", "₀": "0", "…": "..."})


def print_summary(analysis: "Analysis") -> None:
    """The finding, the main tables, and whatever the reader must know."""
    results = analysis.results
    if results["simulated"]:
        say("SIMULATED DATA: no person was tested.\n", bold=True)
    for text in results["reading"]["decisions"]:
        say(text)
    if results["reading"]["decisions"]:
        say("")
    say(analysis.finding, bold=True)
    for section in analysis.sections:
        for item in section.terminal:
            if isinstance(item, str):
                say(f"\n{item}")
            elif item.shown is not None:
                print_table(item.title, item.shown)
    if remarks := [*results["reading"]["notes"], *analysis.warnings]:
        say("\nPlease note", bold=True)
        for text in remarks:
            say(f"- {text}")


def print_table(title: str, shown: "pd.DataFrame") -> None:
    from ...analysis.report.tables import grid

    cells = grid(shown, _MOST_ROWS)
    rows = [[" ".join(text.split()) for text in row] for row in (cells.headings, *cells.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    say(f"\n{title}", bold=True)
    for row in rows:
        aligned = zip(row, widths, cells.numeric, strict=True)
        say("  ".join(t.rjust(w) if right else t.ljust(w) for t, w, right in aligned).rstrip())
    if cells.more:
        say(f"and {cells.more:,} more rows")


def say(text: str, bold: bool = False) -> None:
    """Print text that may come from a data file, so that it cannot steer the terminal."""
    text = "".join(c if c == "\n" or unicodedata.category(c) != "Cc" else "?" for c in text)
    encoding = sys.stdout.encoding or "ascii"
    if not encoding.lower().startswith("utf"):
        text = text.translate(_PLAIN)
    typer.secho(text.encode(encoding, "replace").decode(encoding), bold=bold or None)


def at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def tell(message: str) -> None:
    """Print on standard error, which keeps standard output free for --json."""
    print(message, file=sys.stderr)


def warn(message: str) -> None:
    tell(f"Warning: {message}")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """A bar on standard error, if that is a terminal. It takes a stage and its share done."""
    if not sys.stderr.isatty():
        yield lambda stage, share: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = TextColumn("{task.description:<10}"), BarColumn(), TaskProgressColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda stage, share: bar.update(task, description=stage, completed=share)


@contextmanager
def counting_bar(stage: str, total: int) -> Iterator[Callable[[], None]]:
    """A bar that each call moves on by one in `total`."""
    done = count(1)
    with progress_bar() as progress:
        yield lambda: progress(stage, next(done) / total)
