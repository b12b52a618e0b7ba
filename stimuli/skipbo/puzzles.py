"""Puzzles, their kinds, and the generator of traps, twins and straight runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import accumulate, pairwise
from random import Random

from ..errors import StrooplabError
from .greedy import greedy_endings
from .position import Position
from .rules import HIGHEST, PILES, WILD, Cards, Rules
from .solver import Distances, gap, min_moves

USUAL_LENGTHS = (4, 5, 6)
LONGEST = 12
MAX_LAYOUTS = 60_000  # tried in a row without a find, before the generator gives up
_MAX_REARRANGEMENTS = 400
_MAX_WILDS = 2  # With more, nearly every move is legal.
_DECK = Rules().deck
_HAND = Rules().hand_size


class PuzzleKind(StrEnum):
    TRAP = "trap"
    TWIN = "twin"
    STRAIGHT = "straight"
    OTHER = "other"


USUAL_KIND = PuzzleKind.TRAP


@dataclass(frozen=True)
class Puzzle:
    id: str
    position: Position
    min_moves: int
    kind: PuzzleKind
    twin: str | None = None  # the id of the other puzzle of a pair


def classify(position: Position, moves: int) -> PuzzleKind:
    """A trap if greedy play never succeeds in `moves`, a straight run if it always does."""
    if all(greedy_endings(position, moves)):
        return PuzzleKind.STRAIGHT
    return PuzzleKind.TRAP if _defeats_greed(position, moves) else PuzzleKind.OTHER


def _defeats_greed(position: Position, moves: int) -> bool:
    return not any(any(greedy_endings(position, moves, spare)) for spare in (False, True))


def material(position: Position) -> tuple[Cards, Cards, int | None]:
    """What a trap and its twin have in common: building piles, cards and stock."""
    cards = sorted(card for cards in (position.hand, *position.discards) for card in cards)
    return tuple(sorted(position.build)), tuple(cards), position.stock_top


def make_puzzles(
    count: int,
    seed: int,
    lengths: Sequence[int] = USUAL_LENGTHS,
    kind: PuzzleKind = USUAL_KIND,
    twins: bool = False,
    progress: Callable[[], None] = lambda: None,
) -> list[Puzzle]:
    """`count` traps or straight runs, taking turns over `lengths`; then, if asked, their twins.

    >>> [(puzzle.min_moves, str(puzzle.kind)) for puzzle in make_puzzles(2, seed=1, lengths=[3])]
    [(3, 'trap'), (3, 'trap')]
    """
    _check_request(lengths, kind, twins)
    wanted = [lengths[n % len(lengths)] for n in range(count)]
    found: dict[int, list[tuple[Position, Position | None]]] = {}
    for moves in sorted(set(wanted), reverse=True):  # the hardest first, so that failing is quick
        found[moves] = []
        for find in _search(Random(f"{seed}/{kind}/{moves}").random, moves, kind, twins):
            found[moves].append(find)
            progress()
            if len(found[moves]) == wanted.count(moves):
                break
        else:
            what = "straight runs" if kind == PuzzleKind.STRAIGHT else "traps"
            raise StrooplabError(
                f"Found only {len(found[moves])} of the {wanted.count(moves)} {what} of {moves} "
                f"moves{' with twins' * twins}: {MAX_LAYOUTS:,} layouts in a row held none. "
                "Ask for shorter puzzles."
            )
    puzzles, their_twins = [], []
    for number, moves in enumerate(wanted, 1):
        position, twin = found[moves].pop(0)
        puzzle = Puzzle(str(number), position, moves, kind)
        if twin is not None:
            puzzle = replace(puzzle, twin=str(count + number))
            their_twins.append(Puzzle(str(count + number), twin, moves, PuzzleKind.TWIN, puzzle.id))
        puzzles.append(puzzle)
    return puzzles + their_twins


def _check_request(lengths: Sequence[int], kind: PuzzleKind, twins: bool) -> None:
    if kind not in (PuzzleKind.TRAP, PuzzleKind.STRAIGHT) or (twins and kind != PuzzleKind.TRAP):
        raise StrooplabError("Ask for traps, traps with their twins, or straight runs.")
    for moves in lengths:
        if not 1 <= moves <= LONGEST:
            raise StrooplabError(f"No puzzles of {moves} moves can be made. Use 1 to {LONGEST}.")
        if kind == PuzzleKind.TRAP and moves < 3:
            raise StrooplabError(
                f"No trap of length {moves} exists, because greedy play solves every puzzle that "
                "short. Use 3 moves or more, or ask for straight runs."
            )


Chance = Callable[[], float]  # `Random.random`, the only method that is stable across Pythons


def _search(
    chance: Chance, moves: int, kind: PuzzleKind, twins: bool
) -> Iterator[tuple[Position, Position | None]]:
    seen = set()
    misses = 0
    while misses < MAX_LAYOUTS:
        misses += 1
        position = _layout(chance, moves)
        if position is None or not _suits(position, moves, kind) or material(position) in seen:
            continue
        twin = _twin(position, moves, chance) if twins else None
        if twins and twin is None:
            misses += _MAX_REARRANGEMENTS
            continue
        seen.add(material(position))
        misses = 0
        yield position, twin


def _layout(chance: Chance, moves: int) -> Position | None:
    """A random position, or None if a quick test already rules it out."""
    stock = 1 + int(chance() * HIGHEST)
    build = tuple([int(chance() * HIGHEST) for _ in range(PILES)])
    least = 1 + min(gap(top, stock) for top in build)
    if least > moves or (least == 1) != (moves == 1):
        return None
    heights = [2 + int(chance() * 3) for _ in range(PILES)]
    cards = [_DECK[int(chance() * len(_DECK))] for _ in range(_HAND + sum(heights))]
    if cards.count(WILD) > _MAX_WILDS or max(map(cards.count, cards)) > PILES:
        return None
    return _arranged(build, cards, heights, stock)


def _arranged(
    build: Cards, cards: Sequence[int], heights: Sequence[int], stock: int | None
) -> Position:
    edges = pairwise(accumulate(heights, initial=_HAND))
    return Position(
        build, tuple(cards[:_HAND]), tuple([tuple(cards[a:b]) for a, b in edges]), stock
    )


def _suits(position: Position, moves: int, kind: PuzzleKind) -> bool:
    """The cheapest tests come first."""
    if kind == PuzzleKind.TRAP:
        of_kind = _defeats_greed(position, moves)
    else:
        of_kind = all(greedy_endings(position, moves))
    return (
        of_kind and min_moves(position, moves) == moves and not Distances(position).hand_can_empty
    )


def _twin(trap: Position, moves: int, chance: Chance) -> Position | None:
    """The trap's cards in piles of the same heights, as a straight run of equal length."""
    cards = list(material(trap)[1])
    heights = [len(pile) for pile in trap.discards]
    for _ in range(_MAX_REARRANGEMENTS):
        cards.sort(key=lambda _: chance())
        twin = _arranged(trap.build, cards, heights, trap.stock_top)
        if _suits(twin, moves, PuzzleKind.STRAIGHT):
            return twin
    return None
