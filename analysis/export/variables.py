"""Tables as every format gets them: described columns, and cells as the log spells them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import pandas as pd

from ...experiment.logformat.table import Column, Table
from ...stimuli.tasks.contrast import label


@dataclass(frozen=True)
class Variable:
    name: str
    type: Literal["text", "integer", "boolean", "number"]
    description: str
    levels: tuple[str, ...] = ()
    unit: str = ""

    @classmethod
    def of(cls, column: Column) -> Self:
        if column.type == "ms":
            return cls(column.name, "number", column.description, unit="ms")
        return cls(column.name, column.type, column.description, column.levels)


@dataclass(frozen=True)
class Sheet:
    """`cells` has a column of text for each variable. A missing value is the empty text."""

    name: str
    description: str
    variables: tuple[Variable, ...]
    cells: pd.DataFrame

    @classmethod
    def of_log(cls, table: Table, rows: pd.DataFrame) -> Self:
        rows = rows.reindex(columns=table.names)
        cells = pd.DataFrame({c.name: _as_logged(c, rows[c.name]) for c in table.columns})
        return cls(table.name, table.description, tuple(map(Variable.of, table.columns)), cells)

    @classmethod
    def of_rows(
        cls,
        name: str,
        description: str,
        variables: Sequence[Variable],
        rows: Iterable[Mapping[str, Any]],
    ) -> Self:
        names = [variable.name for variable in variables]
        cells = pd.DataFrame([[_text(row.get(n)) for n in names] for row in rows], columns=names)
        return cls(name, description, tuple(variables), cells)


def _as_logged(column: Column, values: "pd.Series[Any]") -> list[str]:
    codes, distinct = pd.factorize(values)
    # A missing value has the code -1.
    texts = [label(v) if column.type == "text" else column.format(v) for v in distinct] + [""]
    return [texts[code] for code in codes.tolist()]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(int(value))
    return "" if value is None else one_line(str(value))


def one_line(text: str) -> str:
    """Without the tabs, line ends and control characters that would break a cell."""
    return " ".join("".join(c if c >= " " else " " for c in text).split())
