"""Small planning protocols, and players whose every key at the table is known."""

import json
from random import Random

from strooplab.experiment.design.protocol import load_protocol
from strooplab.experiment.logformat.planning import MOVES, PUZZLES
from strooplab.experiment.logformat.trials import TRIALS
from strooplab.experiment.planning.puzzle_screen import TableScreen
from strooplab.experiment.procedure import run_protocol
from strooplab.experiment.records.disk import read_rows
from strooplab.experiment.records.enrolment import enrol
from strooplab.experiment.records.study import Study
from strooplab.experiment.running.frontend import Press
from strooplab.experiment.simulation.frontend import SimulatedFrontEnd
from strooplab.experiment.simulation.participant import SimulatedParticipant
from strooplab.stimuli.skipbo import solve

# Three moves: U ←, U ←, S ←. The hand's 5 (X) is fatal, and its 10s and 11 waste a move.
DIG = {
    "id": "dig",
    "build": [4, 9, 9, 9],
    "hand": [5, 10, 10, 10, 11],
    "discards": [[6, 5], [], [], []],
    "stock_top": 7,
}
SOLUTION = "u left u left s left"


def write_protocol(folder, *steps, positions=(DIG,), top=""):
    """A protocol of these steps, beside mine.json."""
    (folder / "mine.json").write_text(json.dumps(list(positions)), encoding="utf-8")
    text = top + "".join(f"\n[[step]]\n{step}\n" for step in steps)
    (folder / "own.toml").write_text(text, encoding="utf-8")
    return load_protocol(folder / "own.toml")


class Faultless:
    """Plays a shortest line, with 400 ms to a card and 200 ms to a pile. `seen` has each screen."""

    def __init__(self, plan_ms=(4000,)):
        self.seen = []
        self._plan_ms = list(plan_ms)
        self._rest = SimulatedParticipant({}, Random(0), reading_ms=150)

    def react(self, screen):
        self.seen.append(screen)
        if not isinstance(screen, TableScreen):
            return self._rest.react(screen)
        if screen.mode == "plan":
            self._plan_ms.append(self._plan_ms.pop(0))
            return [Press("space", self._plan_ms[-1], screen.controls.device)]
        return [] if screen.mode == "look" else self.at_table(screen)

    def at_table(self, screen):
        spot, pile = screen.pointer or screen.board.play(solve(screen.board.position)[0])
        if screen.chosen:
            return [Press(screen.controls.piles[pile].name, 200, screen.controls.device)]
        return [Press(screen.controls.key(spot).name, 400, screen.controls.device)]


class Scripted(Faultless):
    """Answers each board that comes up with the next script, and is faultless after the last.

    A script is keys, `gap_ms` apart. A number among them is a longer wait, in ms. @key is a click.
    """

    def __init__(self, *scripts, gap_ms=100, **options):
        super().__init__(**options)
        self._scripts, self._gap_ms, self._scripted = list(scripts), gap_ms, False

    def at_table(self, screen):
        fresh = getattr(self.seen[-2], "mode", None) not in ("play", "hurry")
        if fresh:
            self._scripted = bool(self._scripts)
        if not self._scripted:
            return super().at_table(screen)
        presses, time_ms = [], 0
        for word in self._scripts.pop(0).split() if fresh else ():
            time_ms += int(word) if word.isdigit() else self._gap_ms
            if not word.isdigit():
                presses.append(Press(word.lstrip("@"), time_ms, "mouse" if "@" in word else "key"))
        return presses


def logged(folder):
    """The puzzles, moves and trials of the one session in `folder`."""
    return [read_rows(folder / f"sub-p_ses-1{t.suffix}", t) for t in (PUZZLES, MOVES, TRIALS)]


def sit(protocol, folder, player, markers=None, frontend=None, seed=1):
    with enrol(protocol, Study(folder), "p", seed=seed, source="simulated", durable=False) as log:
        run_protocol(protocol, log, frontend or SimulatedFrontEnd(player), markers, closing=False)
    return logged(folder)


def cells(rows, *names):
    return [row[names[0]] if len(names) == 1 else tuple(row[n] for n in names) for row in rows]
