"""The Skip-Bo bots' strength and speed, what racing does to an effect, and drawing a table.

python benchmarks/games.py [strength] [speed] [racing] [drawing]
"""

import math
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median, quantiles

from strooplab.analysis.pipeline import analyze
from strooplab.experiment.games import keys, skipbo_screens, stroopd_screens
from strooplab.experiment.games.layout import note
from strooplab.experiment.games.series import Series
from strooplab.experiment.records.study import Study
from strooplab.experiment.running.frontend import Press, Screen
from strooplab.experiment.simulation.frontend import SimulatedFrontEnd
from strooplab.experiment.window.opening import open_window
from strooplab.experiment.window.virtual import VirtualScreen
from strooplab.stimuli.language import load_language
from strooplab.stimuli.skipbo import game as skipbo
from strooplab.stimuli.skipbo.bots import BOTS, naive, play_out
from strooplab.stimuli.skipbo.planner import planner
from strooplab.stimuli.skipbo.rules import Rules
from strooplab.stimuli.stroopd import game as stroopd
from strooplab.stimuli.stroopd.bots import LEVELS
from strooplab.stimuli.stroopd.cards import Colour, Congruency, required_colour
from strooplab.stimuli.stroopd.live_game import LiveGame

GAMES = 1000
FRAME_MS = 1000 / 60
HEADING = note("play.heading", title="Benchmark", game=1, level=note("play.hard"))


def strength() -> None:
    for first, second in (("planner", "naive"), ("planner", "greedy"), ("greedy", "naive")):
        wins = draws = 0
        for seed in range(GAMES):
            # Seat 0 always starts, and the bots take it in turn.
            bots = [BOTS[first], BOTS[second]][:: -1 if seed % 2 else 1]
            outcome = play_out(skipbo.deal(Rules(), seed, dealer=1), bots).outcome
            wins += outcome.winners == (seed % 2,)
            draws += not outcome.winners
        print(f"{first} against {second}: won {wins} of {GAMES}, drew {draws}")


def speed() -> None:
    rates = []
    for _ in range(5):
        start = time.perf_counter()
        for seed in range(GAMES):
            play_out(skipbo.deal(Rules(), seed), [naive, naive])
        rates.append(GAMES / (time.perf_counter() - start))
    print(f"naive games a second: median {median(rates):.0f}, slowest run {min(rates):.0f}")


class Racer:
    """A simulated person who never errs: 900 ms on average, and 100 more if incongruent."""

    def __init__(self, seed: int) -> None:
        self._chance = Random(seed)

    def react(self, screen: Screen) -> list[Press]:
        if not isinstance(screen, stroopd_screens.TableScreen):
            return [Press(keys.GO_ON, 500), Press(keys.FINISH, 501)]
        top = screen.view.top
        for (key, colour), front in zip(keys.COLOURS.items(), screen.fronts, strict=True):
            if screen.view.may_play and front and colour == required_colour(top):
                time_ms = self._chance.gauss(700, 90) + self._chance.expovariate(1 / 200)
                return [Press(key, time_ms + 100 * (top.congruency is Congruency.INCONGRUENT))]
        return [Press(keys.GO_ON, math.inf)]  # abandons any press that was on its way


def racing() -> None:
    language = load_language()
    for players, level in ((2, "easy"), (2, "medium"), (2, "hard"), (4, "medium")):
        with tempfile.TemporaryDirectory() as folder:
            study, games = Study(Path(folder)), []
            for seed in range(40):
                series = Series("stroopd", seed, players, (level,), games=25)
                with series.enrol(study, f"sim{seed}", 1, "simulated", language) as log:
                    log.durable = False
                    games += series.with_person(log, SimulatedFrontEnd(Racer(seed)), language)
            results = analyze(folder).results
        effect, cards = results["effects"]["stroop"], results["games"]["stroopd"]["on_new_card"]
        low, high = effect["ci95_ms"]
        print(
            f"{players} players, {level}: won {games.count((0,))} of {len(games)}, "
            f"{cards / len(games):.1f} test cards a game, "
            f"100 ms measured as {effect['mean_ms']:.0f} [{low:.0f}, {high:.0f}]"
        )


def stroopd_tables() -> Iterator[Screen]:
    table, news = LiveGame(stroopd.deal(10, 1), [LEVELS["medium"]] * 10), ()
    for _, action in table.play_out():
        view = table.game.view(0)
        fronts = tuple(next((c for c in view.hand if c.background == k), None) for k in Colour)
        news = (*news[-4:], note("play_stroopd.played", action.seat))
        yield stroopd_screens.TableScreen(
            view, fronts, HEADING, note("play.turn", view.turn or 0), news
        )


def skipbo_tables() -> Iterator[Screen]:
    game, news = skipbo.deal(Rules(6, partners=True), 1), ()
    while not game.outcome:
        for move in planner(game.view(), Random(1)):
            news = (*news[-5:], note("play_skipbo.from_hand", game.turn, card=move.place + 1))
            game = game.apply(move)
            view = game.view(0)
            slots = (*view.hand, *[None] * 5)[:5]
            yield skipbo_screens.TableScreen(view, slots, HEADING, news, (0,) * 6)


def time_tables() -> None:
    """Every table of one game, shown twice: as it changes, and again as in an animation."""
    with open_window(load_language()) as window:
        print(f"renderer: {window.display.renderer}")
        window.prepare(stroopd_screens.EveryCard())
        for name, tables in (("Stroop'd, 10", stroopd_tables), ("Skip-Bo, 6", skipbo_tables)):
            times: dict[str, list[float]] = {"after a move": [], "unchanged": []}
            for screen in list(tables()):
                for taken in times.values():
                    start = window.now()
                    taken.append(window.show(screen) - start)
            for kind, taken in times.items():
                within = sum(ms < FRAME_MS for ms in taken)
                print(
                    f"{name} players, {kind}: median {median(taken):.1f} ms, 95th percentile "
                    f"{quantiles(taken, n=20)[-1]:.1f} ms, {within} of {len(taken)} in a frame"
                )


def drawing() -> None:
    # The window's process must end before its screen does.
    with VirtualScreen((1280, 720)) as virtual:
        os.environ["DISPLAY"] = virtual.display
        process = multiprocessing.get_context("spawn").Process(target=time_tables)
        process.start()
        process.join()


if __name__ == "__main__":
    for part in (strength, speed, racing, drawing):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
