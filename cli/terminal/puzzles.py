"""`strooplab puzzles`: make Skip-Bo puzzles, and solve a researcher's own."""

import re
from enum import StrEnum
from pathlib import Path
from secrets import randbelow
from typing import Annotated, Any

import typer

from ...stimuli.errors import StrooplabError
from ...stimuli.skipbo import puzzlefile
from ...stimuli.skipbo.puzzles import USUAL_KIND, USUAL_LENGTHS
from .. import defaults
from .options import option
from .printing import counting_bar, progress_bar, tell

_Json = Annotated[bool, option("--json", "Print the list as JSON.")]
_Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Save the list as a new JSON file.")
]


class Kind(StrEnum):
    TRAP = "trap"
    STRAIGHT = "straight"


_MOVES, _KIND = f"{USUAL_LENGTHS[0]}-{USUAL_LENGTHS[-1]}", Kind(USUAL_KIND)


def make(
    count: Annotated[
        int, typer.Option(metavar="N", help="How many, not counting twins.")
    ] = defaults.PUZZLE_COUNT,
    moves: Annotated[
        str, typer.Option(metavar="LENGTHS", help="Their lengths, such as 5, 4-6 or 3,5,7.")
    ] = _MOVES,
    kind: Annotated[
        Kind, typer.Option(help="A trap defeats greedy play; a straight run yields to it.")
    ] = _KIND,
    twins: Annotated[
        bool, option("--twins", "Add each trap's cards rearranged as a straight run.")
    ] = False,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same seed makes the same puzzles.")
    ] = None,
    out: _Out = None,
    as_json: _Json = False,
) -> None:
    """Generate traps, their twins or straight runs."""
    from ..actions.puzzles import make_puzzle_file

    chosen = randbelow(10**6) if seed is None else seed
    with counting_bar("Searching", count) as found_one:
        records = make_puzzle_file(count, chosen, _lengths(moves), kind, twins, out, found_one)
    _print_puzzles(records, out, as_json)
    if seed is None:
        tell(f"To make these again, add --seed {chosen}.")


def solve(
    file: Annotated[
        str, typer.Argument(help="A JSON list of positions, or the set standard or episodes.")
    ],
    out: _Out = None,
    as_json: _Json = False,
) -> None:
    """Check positions, and find the fewest moves and a solution for each."""
    from ..actions.puzzles import solve_puzzle_file

    with progress_bar() as progress:
        records, remarks = solve_puzzle_file(file, out, progress)
    _print_puzzles(records, out, as_json)
    for remark in remarks:
        tell(remark)


def _lengths(text: str) -> list[int]:
    lengths: list[int] = []
    for part in text.split(","):
        span = re.fullmatch(r"\s*([0-9]{1,3})\s*(?:[-–]\s*([0-9]{1,3})\s*)?", part)
        if not span or not (run := range(int(span[1]), int(span[2] or span[1]) + 1)):
            raise StrooplabError(f"--moves {text}: write lengths as 5, 4-6 or 3,5,7.")
        lengths += run
    return lengths


def _print_puzzles(records: list[dict[str, Any]], out: Path | None, as_json: bool) -> None:
    if out is not None:
        typer.echo(f"Saved {len(records)} in {out}.", err=as_json)
    if as_json:
        typer.echo(puzzlefile.as_json(records), nl=False)
    elif out is None:
        for entry in puzzlefile.entries(records, ""):
            typer.echo(_described(entry.id, str(entry.position), entry.record))


def _described(name: str, position: str, record: dict[str, Any]) -> str:
    name = name if name.isprintable() else ascii(name)
    if (moves := record["min_moves"]) is None:
        return f"{name}: the stock card cannot be played\n  {position}"
    piles = [list(pile) for pile in record["discards"]]
    steps = []
    for source, place, pile in record["solution"]:
        if source == "discard":
            card, source = piles[place].pop(), f"discard {place + 1}"
        else:
            card = record["hand"][place] if source == "hand" else record["stock_top"]
        steps.append(f"{int(card) or 'W'} ({source}) on pile {pile + 1}")
    length = f"{moves} move{'s' * (moves > 1)}"
    return f"{name}: {length}, {record['kind']}\n  {position}\n  {', '.join(steps)}"
