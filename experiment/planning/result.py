"""A puzzle's row, worked out from the rows of its moves, so that it survives a resumed session."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...stimuli.skipbo.puzzles import Puzzle
from ...stimuli.skipbo.solver import Grade
from ..design.puzzle_steps import SPARE_MOVES
from ..logformat.table import Row

Moves = Sequence[Mapping[str, Any]]


def time_used(moves: Moves) -> float:
    return float(sum(move["source_rt_ms"] + move["pile_rt_ms"] for move in moves))


def result(puzzle: Puzzle, moves: Moves, ended: str, last_cancels: int) -> Row:
    """`last_cancels` are those that came after the last attempt."""
    grades = [move["grade"] for move in moves if move["legal"]]
    wrong = (number for number, given in enumerate(grades, 1) if given != Grade.OPTIMAL)
    row: Row = {
        "puzzle_kind": puzzle.kind,
        "twin": puzzle.twin,
        "position": str(puzzle.position),
        "min_moves": puzzle.min_moves,
        "budget": puzzle.min_moves + SPARE_MOVES,
        "moves_made": len(grades),
        "illegal_attempts": len(moves) - len(grades),
        "cancels": last_cancels + sum(move["cancels"] for move in moves),
        "first_wrong_move": next(wrong, None),
        "solved": ended == "solved",
        "solved_in_minimum": ended == "solved" and len(grades) == puzzle.min_moves,
        "ended": ended,
    }
    if moves:
        row["onset_ms"] = moves[0]["onset_ms"]
        row["first_move_ms"] = moves[0]["source_rt_ms"]
        row["execution_ms"] = time_used(moves) - moves[0]["source_rt_ms"]
    return row
