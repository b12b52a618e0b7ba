"""The rows of a move and of a puzzle, as the engine judges them for every front end."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ...stimuli.skipbo.board import Board, Play
from ...stimuli.skipbo.greedy import greedy_moves
from ...stimuli.skipbo.position import Position
from ...stimuli.skipbo.puzzles import Puzzle
from ...stimuli.skipbo.rules import IllegalMove, Refusal, Source
from ...stimuli.skipbo.solver import Distances, Grade, grade
from .planning import SPARE_MOVES
from .table import Row

Moves = Sequence[Mapping[str, Any]]


@lru_cache(maxsize=128)
def distances_from(position: Position) -> Distances:
    return Distances(position)


class Judged(NamedTuple):
    board: Board  # after the attempt
    refusal: Refusal | None
    cells: Row


def judge_move(puzzle: Puzzle, before: Board, attempt: Play) -> Judged:
    after, refusal, distances = before, None, distances_from(puzzle.position)
    try:
        after = before.after(attempt)
    except IllegalMove as illegal:
        refusal = illegal.reason
    far, near = distances[before.position], distances[after.position]
    cells: Row = {
        "position": str(before.position),
        "card_source": attempt.spot.source,
        "slot": None if attempt.spot.source == Source.STOCK else attempt.spot.slot + 1,
        "card": before.card(attempt.spot),
        "pile": attempt.pile + 1,
        "legal": not refusal,
        "distance_before": far,
        "distance_after": near,
        "grade": Grade.ILLEGAL if refusal else grade(far, near),
        "greedy": before.move(attempt) in greedy_moves(before.position),
    }
    return Judged(after, refusal, cells)


def ending(position: Position, moves_left: int) -> str | None:
    """How a puzzle ends here, if it does."""
    if position.stock_top is None:
        return "solved"
    if moves_left == 0:
        return "budget"
    return None if position.legal_moves() else "stuck"


def time_used(moves: Moves) -> float:
    return float(sum(move["source_rt_ms"] + move["pile_rt_ms"] for move in moves))


def result(puzzle: Puzzle, moves: Moves, ended: str, last_cancels: int) -> Row:
    """A puzzle's row, from those of its moves, so that it survives a resumed session.

    `last_cancels` are those that came after the last attempt.
    """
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
