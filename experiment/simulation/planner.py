"""The simulated participant at the puzzle table: it looks a few moves ahead, or plays greedily.

Its numbers are made up, to make longer puzzles and traps harder. They are no model of people.
"""

from random import Random

from ...stimuli.skipbo.board import Play
from ...stimuli.skipbo.greedy import greedy_moves
from ...stimuli.skipbo.position import Position
from ...stimuli.skipbo.rules import PILES, Move
from ...stimuli.skipbo.solver import solve
from ..design.puzzle_steps import CANCEL, GIVE_UP
from ..planning.puzzle_screen import TableScreen
from ..running.frontend import Press

_STUDY_DEPTH = 2  # how much further it sees when told to plan
_HURRIED_DEPTH = 2
_FORGETS = 0.12  # of plans, during the cards
_WANDERS = 0.15  # of moves made with no solution in sight
_SLIPS = 0.02  # of keys


class SimulatedPlanner:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._depth = rng.gauss(4.3, 0.6)
        self._tempo = rng.lognormvariate(0, 0.2)
        self._plan: dict[Position, Move] = {}
        self._intended: Play | None = None

    def react(self, screen: TableScreen) -> list[Press]:
        if screen.mode == "look":
            return []
        return [self._press(screen)._replace(by=screen.controls.device)]

    def _press(self, screen: TableScreen) -> Press:
        if screen.asking:
            return Press(GIVE_UP, 400)
        if screen.mode == "plan":
            if screen.solution:
                thought_ms = self._memorise(screen)
            else:
                thought_ms = self._think(screen, self._sight() + _STUDY_DEPTH)
            if self._rng.random() < _FORGETS:
                self._plan = {}
            return Press("space", 1000 + 1.5 * thought_ms)
        return self._choose_card(screen) if screen.chosen is None else self._choose_pile(screen)

    def _memorise(self, screen: TableScreen) -> float:
        board, self._plan = screen.board, {}
        for play in screen.solution:
            self._plan[board.position] = board.move(play)
            board = board.after(play)
        return self._time(1200 * len(screen.solution))

    def _sight(self) -> int:
        return max(1, round(self._rng.gauss(self._depth, 1)))

    def _time(self, typical_ms: float) -> float:
        return typical_ms * self._tempo * self._rng.lognormvariate(0, 0.3)

    def _think(self, screen: TableScreen, depth: int) -> float:
        """Look for a solution within `depth` moves, and return how long that took."""
        position = screen.board.position
        line = solve(position, min(depth, screen.moves_left)) or []
        self._plan, detours = {}, 0
        for move in line:
            self._plan[position] = move
            detours += move not in greedy_moves(position)
            position = position.after(move)
        return self._time(1200 * (len(line) or depth) + 2000 * detours)

    def _choose_card(self, screen: TableScreen) -> Press:
        rng, position = self._rng, screen.board.position
        wait_ms = self._time(550)
        if screen.pointer:
            self._intended = screen.pointer
        else:
            opening = screen.moves_left == screen.budget
            if position not in self._plan and screen.mode == "hurry":
                wait_ms += self._think(screen, _HURRIED_DEPTH) / 4
            elif position not in self._plan:
                wait_ms += self._think(screen, self._sight() - (not opening)) / (
                    1 if opening else 4
                )
            if not self._plan and screen.moves_left == 1:
                return Press(GIVE_UP, wait_ms)
            guesses = position.legal_moves() if rng.random() < _WANDERS else greedy_moves(position)
            self._intended = screen.board.play(self._plan.get(position) or rng.choice(guesses))
        spot = self._intended.spot
        if rng.random() < _SLIPS:
            spot = rng.choice(screen.controls.spots)[0]
        return Press(screen.controls.key(spot).name, wait_ms)

    def _choose_pile(self, screen: TableScreen) -> Press:
        if self._intended is None or self._intended.spot != screen.chosen:
            return Press(CANCEL, self._time(400))
        slips = self._rng.random() < _SLIPS
        pile = self._rng.randrange(PILES) if slips else self._intended.pile
        return Press(screen.controls.piles[pile].name, self._time(350))
