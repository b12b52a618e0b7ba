"""The Skip-Bo steps that a protocol can list, and their keys."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import ValidationInfo, model_validator

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.settings import Settings, setting
from ...stimuli.skipbo.puzzlefile import as_record, at, puzzles_from
from ...stimuli.skipbo.puzzles import Puzzle
from ...stimuli.skipbo.rules import PILES, Rules
from ...stimuli.skipbo.sets import BUILT_IN
from ...stimuli.skipbo.solver import Distances
from ...stimuli.tasks.trial import Request
from ...stimuli.textfile import read_json
from ..logformat.planning import SPARE_MOVES as SPARE_MOVES
from .keys import RESPONSE_KEYS
from .steps import MAX_TRIALS, Step, beside_protocol

if TYPE_CHECKING:
    from .protocol import Protocol

CANCEL, GIVE_UP = "backspace", "tab"
TALLEST_PILE = 12  # that the table can show with its numbers still legible
LONGEST_SHOWN = 8  # moves of a solution that the table has room to letter
MAX_STATES = 50_000  # so that a puzzle is mapped in well under a second, before it is shown

_HOUR = 3_600_000


class SkipBoKeys(Settings):
    """`piles` are the left, the upper, the lower and the right building pile."""

    hand: list[str] = setting(["x", "c", "v", "b", "n"], "Hand", form="words")
    discards: list[str] = setting(["u", "i", "o", "p"], "Discard piles", form="words")
    stock: str = setting("s", "Stock")
    piles: list[str] = setting(
        ["left", "up", "down", "right"],
        "Building piles",
        "The left, the upper, the lower and the right one.",
        form="words",
    )

    @model_validator(mode="after")
    def _usable(self) -> "SkipBoKeys":
        for name, count in (("hand", Rules().hand_size), ("discards", PILES), ("piles", PILES)):
            if len(getattr(self, name)) != count:
                raise ValueError(f"{name} needs {count} keys. List one for each place.")
        keys = [*self.hand, *self.discards, self.stock, *self.piles]
        for key in keys:
            if key not in RESPONSE_KEYS:
                raise ValueError(f'Skip-Bo cannot use "{key}". {suggest(key, RESPONSE_KEYS)}')
            if keys.count(key) > 1:
                raise ValueError(f'"{key}" has two jobs in Skip-Bo. Give each place its own key.')
        return self


class _AtTheTable(Step):
    """The table takes keys and clicks. With `mouse` it takes clicks alone."""

    mouse: bool = setting(
        False, "Mouse only", "Without this, the table takes both keys and clicks."
    )

    def own_keys(self, protocol: "Protocol") -> tuple[str, ...]:
        if self.mouse:
            return ()
        keys = protocol.skipbo_keys
        return (*keys.hand, *keys.discards, keys.stock, *keys.piles, CANCEL, GIVE_UP)


class Tutorial(_AtTheTable):
    """Teaches the rules of Skip-Bo in guided puzzles."""

    kind: Literal["tutorial"]
    criterion: float = setting(
        0.75, "Share to solve", "From 0 to 1, of a round of unaided puzzles.", ge=0, le=1
    )
    tries: int = setting(3, "Tries", ge=1, le=20)


class _PuzzleSet(_AtTheTable):
    """A step that plays a built-in `set`, or the `positions` read from the researcher's file."""

    is_part: ClassVar[bool] = True
    file_holds: ClassVar[str] = "A JSON file of your own positions, in place of a built-in set."
    set: Literal["standard", "episodes"] | None = setting(None, "Built-in set")
    positions: list[dict[str, Any]] = setting([], "Positions", form="never")
    count: int | None = setting(
        None, "Puzzles", "The first so many of the set. Leave it empty for all.", ge=1
    )

    @model_validator(mode="before")
    @classmethod
    def _positions_from_file(cls, given: Any, info: ValidationInfo) -> Any:
        """Take the positions in, so that the session file and the hash hold what was played."""
        if not isinstance(given, dict):
            return given
        if len(named := [key for key in ("set", "file", "positions") if given.get(key)]) > 1:
            raise ValueError(f"it has both {named[0]} and {named[1]}. Remove one.")
        if str(given.get("set")).lower().endswith(".json"):
            raise ValueError(f'set names a built-in set. Write file = "{given["set"]}".')
        try:
            if "file" in given:
                path = beside_protocol(str(given["file"]), info)
                records = _playable(read_json(path), str(path))
            elif given.get("positions"):
                records = _playable(given["positions"], "positions")
            else:
                return given
        except StrooplabError as problem:
            raise ValueError(str(problem)) from None
        rest = {key: value for key, value in given.items() if key != "file"}
        return rest | {"set": None, "positions": records}

    @cached_property
    def available(self) -> list[Puzzle]:
        records = read_json(BUILT_IN[self.set]) if self.set else self.positions
        return puzzles_from(records, self.set or "positions")

    def _first(self, groups: Sequence[tuple[Puzzle, ...]]) -> list[tuple[Puzzle, ...]]:
        """The first groups, which have `count` puzzles between them."""
        total = 0
        for number, group in enumerate(groups, 1):
            total += len(group)
            if total == self.count:
                return list(groups[:number])
            if self.count and total > self.count:
                what = "a pair" if len(group) == 2 else "three boards that belong together"
                raise ValueError(f"count = {self.count} would split {what}. Use {total}.")
        if self.count:
            raise ValueError(
                f"count = {self.count}, but the set has enough for {total}. Lower it, or make a "
                "larger set with `strooplab puzzles make`."
            )
        return list(groups)


def _playable(records: object, name: str) -> list[dict[str, Any]]:
    puzzles = puzzles_from(records, name)
    for number, puzzle in enumerate(puzzles, 1):
        with at(f"{name}, position {number}"):
            if max(map(len, puzzle.position.discards)) > TALLEST_PILE:
                raise StrooplabError(
                    f"the table shows at most {TALLEST_PILE} cards of a discard pile. Shorten it."
                )
            Distances(puzzle.position, MAX_STATES)
    return list(map(as_record, puzzles))


class Puzzles(_PuzzleSet):
    """Skip-Bo puzzles on their own, in a random order."""

    kind: Literal["puzzles"]
    set: Literal["standard", "episodes"] | None = setting("standard", "Built-in set")
    limit_ms: float = setting(60_000, "Time for a puzzle (ms)", ge=1000, le=_HOUR)

    def groups(self) -> list[tuple[Puzzle, ...]]:
        """The puzzles to play, with each trap and its twin together."""
        groups: dict[frozenset[str], tuple[Puzzle, ...]] = {}
        for puzzle in self.available:
            ids = frozenset({puzzle.id, puzzle.twin or puzzle.id})
            groups[ids] = (*groups.get(ids, ()), puzzle)
        return self._first(list(groups.values()))

    def check(self, protocol: "Protocol") -> None:
        self.groups()


class Episodes(_PuzzleSet):
    """Stroop trials between seeing a Skip-Bo board and playing it."""

    kind: Literal["episodes"]
    set: Literal["standard", "episodes"] | None = setting("episodes", "Built-in set")
    trials: int = setting(16, "Stroop trials in an episode", ge=1, le=MAX_TRIALS)
    practice: bool = setting(True, "Begin with practice episodes")
    memory: bool = setting(False, "Add the memory load", "A solution is shown, and must be held.")
    wait_ms: float | None = setting(
        None, "Wait before the trials (ms)", "If empty, it lasts until Space.", ge=500, le=60_000
    )
    study_ms: float = setting(30_000, "Longest look at a board (ms)", rare=True, ge=1000, le=_HOUR)
    first_control_ms: float = setting(
        10_000, "Look at the first control board (ms)", rare=True, ge=1000, le=_HOUR
    )
    move_ms: float = setting(3000, "Time for a move (ms)", rare=True, ge=500, le=_HOUR)

    @property
    def rule(self) -> str:
        return "ink"

    def request(self) -> Request:
        return Request("block", self.rule, self.trials, neutral=False)

    @property
    def loads(self) -> tuple[str, ...]:
        return ("plan", "memory", "control") if self.memory else ("plan", "control")

    def pairs(self) -> list[tuple[Puzzle, ...]]:
        """Boards of one length and kind, one for each load: pairs, or with `memory` threes."""
        waiting: dict[tuple[int, str], list[Puzzle]] = {}
        groups: list[tuple[Puzzle, ...]] = []
        for puzzle in self.available:
            alike = puzzle.min_moves, puzzle.kind
            waiting.setdefault(alike, []).append(puzzle)
            if len(waiting[alike]) == len(self.loads):
                groups.append(tuple(waiting.pop(alike)))
        if waiting and not (groups and (self.count or self.set)):
            odd = next(iter(waiting.values()))[0]
            needs = "a memory and a control board" if self.memory else "a control board"
            raise ValueError(
                f"each plan board needs {needs} of its length and kind, and puzzle {odd.id} "
                f"({odd.min_moves} moves, {odd.kind}) has {'too few' if self.memory else 'none'}. "
                "Add one, or take it out."
            )
        return self._first(groups)

    def episodes(self) -> int:
        """How many it runs, with those for practice."""
        return len(self.loads) * (len(self.pairs()) + self.practice)

    def check(self, protocol: "Protocol") -> None:
        super().check(protocol)
        longest = max(group[0].min_moves for group in self.pairs())
        if self.memory and longest > LONGEST_SHOWN:
            raise ValueError(
                f"memory can show a solution of at most {LONGEST_SHOWN} moves, and a board needs "
                f"{longest}. Use shorter ones."
            )

    def cards(self) -> int:
        return self.episodes() * self.trials
