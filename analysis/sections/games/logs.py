"""What the two games' sections share: a log cut into games, and a table with a row per person."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

GAME = ["participant", "session", "game"]


def games(logged: pd.DataFrame) -> Iterator[list[dict[str, Any]]]:
    """The rows of each game in order, with None for an empty cell."""
    for _, rows in logged.groupby(GAME, sort=False, observed=True):
        cells = rows.astype(object).where(rows.notna(), None)
        yield [dict(zip(rows.columns, row, strict=True)) for row in cells.to_numpy().tolist()]


def tally(logged: pd.DataFrame) -> pd.DataFrame:
    """Games begun, finished and won, by participant."""
    ends = logged.groupby(GAME, sort=False, observed=True)["winners"].last().astype("string")
    won = ends.fillna("").map(lambda seats: "1" in seats.split())
    counts = pd.DataFrame({"games": 1, "finished": ends.notna(), "won": won})
    return counts.groupby(level="participant", observed=True).sum().astype(int)
