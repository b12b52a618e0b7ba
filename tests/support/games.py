"""Stand-ins for a person at the game tables. They act on what the screen shows, by its keys."""

from random import Random

from strooplab.experiment.games import keys, skipbo_screens, stroopd_screens
from strooplab.experiment.games.result_screen import ResultScreen
from strooplab.experiment.games.series import Series
from strooplab.experiment.records.disk import read_rows
from strooplab.experiment.records.study import Study
from strooplab.experiment.running.frontend import Press
from strooplab.experiment.simulation.frontend import SimulatedFrontEnd
from strooplab.stimuli.language import load_language
from strooplab.stimuli.skipbo.bots import planner
from strooplab.stimuli.skipbo.rules import Action, Source
from strooplab.stimuli.stroopd.cards import Congruency, required_colour

COLOUR_KEYS = {colour: key for key, colour in keys.COLOURS.items()}


class Guest:
    """Leaves every screen but the table, and plays on for as long as it is offered."""

    def __init__(self):
        self.screens = []

    def react(self, screen):
        self.screens.append(screen)
        if isinstance(screen, stroopd_screens.TableScreen | skipbo_screens.TableScreen):
            return self.at_table(screen)
        is_last = isinstance(screen, ResultScreen) and screen.is_last
        return [Press(keys.FINISH if is_last else keys.GO_ON, 600)]


class StroopdGuest(Guest):
    """Takes `rt_ms`, and `stroop_ms` more on an incongruent card unless it is its own."""

    def __init__(self, rt_ms=500, stroop_ms=0, own_ms=150, slips=0.0):
        super().__init__()
        self.rt_ms, self.stroop_ms, self.own_ms, self.slips = rt_ms, stroop_ms, own_ms, slips
        self.chance = Random(1)

    def at_table(self, screen):
        view, play = screen.view, screen.view.open_play
        if play and play.seat != 0 and not play.is_right:
            return [Press(keys.CHALLENGE, 400)]
        if not view.may_play:
            return []
        delay = self.rt_ms + self.stroop_ms * (view.top.congruency is Congruency.INCONGRUENT)
        if play and play.seat == 0:
            delay = self.own_ms
        colour = (
            view.top.distractor if self.chance.random() < self.slips else required_colour(view.top)
        )
        if any(card.background == colour for card in view.hand):
            return [Press(COLOUR_KEYS[colour], delay)]
        if any(card.background == required_colour(view.top) for card in view.hand):
            return [Press(COLOUR_KEYS[required_colour(view.top)], delay)]
        return [Press(keys.DRAW, delay)] if view.turn == 0 else []


class SkipboGuest(Guest):
    """Plays as `bot` would, and hurries the others."""

    def __init__(self, bot=planner, rt_ms=20, hurry=True):
        super().__init__()
        self.bot, self.rt_ms, self.hurry = bot, rt_ms, hurry
        self.chance = Random(1)
        self.move = None
        self.has_hurried = False

    def at_table(self, screen):
        view = screen.view
        if view.turn != 0 or view.outcome:
            is_first, self.has_hurried = not self.has_hurried, True
            hurries = is_first and self.hurry and view.turn != 0
            return [Press(keys.HURRY, self.rt_ms)] if hurries else []
        self.has_hurried = False
        if screen.chosen:
            targets = keys.PILES if self.move.action == Action.PLAY else keys.DISCARDS
            return [Press(targets[self.move.pile], self.rt_ms)]
        move = self.move = self.bot(view, self.chance)[0]
        if move.action == Action.PASS:
            return [Press(keys.PASS, self.rt_ms)]
        place = (
            screen.slots.index(view.hand[move.place]) if move.source == Source.HAND else move.place
        )
        key = next(
            k for k, card in keys.SOURCES.items() if card == (move.source, place, move.partner)
        )
        return [Press(key, self.rt_ms)]


def sit(folder, guest, game, participant="g1", source="simulated", seed=1, **options):
    """Play a series without a window. Returns the winners of each game, and the closed log."""
    series = Series(game, seed, **{"players": 2, "levels": ("medium",)} | options)
    language, study = load_language(), Study(folder)
    with series.enrol(study, participant, study.next_session(participant), source, language) as log:
        log.durable = False
        return list(series.with_person(log, SimulatedFrontEnd(guest), language)), log


def rows_of(log, table, **wanted):
    rows = read_rows(log.path(table), table)
    return [row for row in rows if all(row[name] == value for name, value in wanted.items())]
