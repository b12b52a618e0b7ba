"""One section of the results, as plain values that the writers turn into every output."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..statistics.inference import NotComputable
from ..wording import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


@dataclass(frozen=True)
class Table:
    """`data` is saved whole as `tables/NAME.csv`; the page and the terminal print `shown`.

    The columns of `shown` are its headings. Its floats get one decimal, so format any others
    yourself (see `wording`). Without `shown` the table is only saved. Indexes are dropped.
    """

    name: str
    title: str
    data: pd.DataFrame
    shown: pd.DataFrame | None = None
    note: str = ""


@dataclass(frozen=True)
class Figure:
    """`draw` fills an empty matplotlib figure, and is called only if a report is wanted."""

    name: str
    caption: str
    draw: Callable[["Canvas"], None]
    inches: tuple[float, float] = (7.5, 3.3)


@dataclass
class Section:
    """All text is plain: the writers escape it."""

    title: str
    # Top-level keys of results.json. numpy values are fine; NaN and None are dropped.
    results: dict[str, Any] = field(default_factory=dict)
    # The page, in order. A string is a paragraph.
    body: list[str | Table | Figure] = field(default_factory=list)
    terminal: list[str | Table] = field(default_factory=list)
    # Columns for participants.csv, indexed by participant.
    participants: pd.DataFrame | None = None
    # One plain sentence. The report opens with those of the effects, or else with the first.
    finding: str = ""
    # Whether the report opens with its finding too, in the order of the sections.
    is_main: bool = False
    # A label, a value and a remark, shown under the opening in place of the main effect's.
    tiles: list[tuple[str, str, str]] = field(default_factory=list)
    # Sentences for the two paragraphs to paste.
    apa_methods: str = ""
    apa_results: str = ""
    # Filled by `caution`: for the top of the report, and for the end of the text to paste.
    warnings: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    # What could not be computed, by its key in results.json, and why.
    not_computed: dict[str, str] = field(default_factory=dict)

    def caution(self, fact: str, advice: str = "", who: Collection[str] = ()) -> None:
        """Record what limits the results. The text to paste gets the fact alone."""
        named = f"{fact.removesuffix('.')}: {listed(who)}." if len(who) else fact
        self.warnings.append(f"{named} {advice}".strip())
        self.caveats.append(fact)

    def add_columns(self, table: pd.DataFrame, prefix: str) -> None:
        columns, earlier = table.add_prefix(prefix), self.participants
        self.participants = columns if earlier is None else earlier.join(columns, how="outer")

    @contextmanager
    def attempt(self, key: str) -> Iterator[None]:
        """If the block raises `NotComputable`, record the reason under `key` and go on."""
        try:
            yield
        except NotComputable as reason:
            self.not_computed[key] = str(reason)
