"""Checking a game log against the rules engine."""

from itertools import groupby
from pathlib import Path

from ...stimuli.errors import StrooplabError
from ..logformat.games import SKIPBO, STROOPD, replay_skipbo, replay_stroopd
from ..logformat.table import FORMAT_VERSION, Row
from ..records.disk import read_rows
from .series import Winners


def replay_log(game: str, path: Path) -> tuple[int, list[Winners | None]]:
    """The table's size, and the winning seats of each logged game; None if it is unfinished.

    Raises `StrooplabError` unless every action is legal and every game ends as logged.
    """
    table = STROOPD if game == "stroopd" else SKIPBO
    if not path.is_file() or not path.name.endswith(table.suffix):
        raise StrooplabError(
            f"{path}: not a log of this game. Name the session's file that ends in {table.suffix}."
        )
    rows = read_rows(path, table)
    if not rows:
        raise StrooplabError(f"{path}: no action was logged, so there is nothing to replay.")
    if rows[0]["format_version"] not in range(1, FORMAT_VERSION + 1):
        raise StrooplabError(f"{path}: written by a newer strooplab. Update this one.")
    try:
        ends = [_end(game, list(its)) for _, its in groupby(rows, lambda row: row["game"])]
    except StrooplabError as error:
        raise StrooplabError(f"{path}, {error} Use an unedited copy of the log.") from None
    return int(str(rows[0]["players"])), ends


def _end(game: str, rows: list[Row]) -> Winners | None:
    if game == "stroopd":
        end = replay_stroopd(rows)
        return end.winners if end.outcome else None
    outcome = replay_skipbo(rows).outcome
    return outcome.winners if outcome else None
