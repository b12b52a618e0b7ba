"""What a log table is, how its cells are written and read, and the columns all tables share."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

FORMAT_VERSION = 2

# In the order of preference of the analysis, which never pools them unasked.
SOURCES = ("lab", "online", "classroom", "demo", "game", "simulated")

Cell = str | int | float | bool | None
Row = dict[str, Cell]


@dataclass(frozen=True)
class Column:
    name: str
    type: Literal["text", "integer", "boolean", "ms"]
    description: str
    levels: tuple[str, ...] = ()

    def format(self, value: Cell) -> str:
        if value is None:
            return ""
        if self.type == "ms":
            return f"{float(value):.3f}"
        if self.type != "text":
            return str(int(value))
        if self.levels and value not in self.levels:
            raise ValueError(f"{self.name} cannot be {value!r}")
        return str(value)

    def parse(self, text: str) -> Cell:
        if text == "":
            return None
        if self.type == "ms":
            return float(text)
        if self.type == "boolean":
            return bool(int(text))
        return int(text) if self.type == "integer" else text


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]

    @property
    def suffix(self) -> str:
        return f"_{self.name}.csv"

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def format(self, row: Mapping[str, Cell]) -> list[str]:
        """The row's cells as written to disk. Columns it lacks are empty."""
        if unknown := row.keys() - self.names:
            raise ValueError(f"The {self.name} table has no column {sorted(unknown)}")
        return [column.format(row.get(column.name)) for column in self.columns]

    def parse(self, cells: list[str]) -> Row:
        return {c.name: c.parse(cell) for c, cell in zip(self.columns, cells, strict=True)}


SESSION_COLUMNS = (
    Column("format_version", "integer", "Version of this log format."),
    Column("participant", "text", "Participant id. Always text: 007 is not 7."),
    Column("session", "integer", "Session number, from 1."),
    Column("protocol", "text", "Name of the protocol."),
    Column("protocol_hash", "text", "Fingerprint of the protocol's settings."),
    Column("source", "text", "Where the data came from.", SOURCES),
    Column("pilot", "boolean", "1 for a pilot run, which the analysis leaves out by default."),
)


def file_stem(participant: str, session: int) -> str:
    """The start of the name of each of a session's files."""
    return f"sub-{participant}_ses-{session}"
