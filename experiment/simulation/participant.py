"""A synthetic participant: ex-Gaussian times, effects of their own, errors and lapses."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from random import Random

from ...stimuli.scoring import Outcome
from ...stimuli.tasks.contrast import Contrast
from ...stimuli.tasks.task import Task
from ..design.counterbalance import seeded
from ..planning.puzzle_screen import TableScreen
from ..running.colourcheck import OddOneOut
from ..running.frontend import Press, Screen
from ..running.question_screens import ExperimenterPage, ItemPage
from ..running.screens import Blank, Feedback, Page, TrialScreen
from .effects import share
from .planner import SimulatedPlanner
from .respondent import respond

_EXTRA_SD = 10
_LAPSES = 0.004
_LONGEST_LAPSE_MS = 10_000
_ERRORS_PER_MS = 0.0004  # What slows a response also makes it likelier to be wrong.


class SimulatedParticipant:
    """`effects` are the population's means, from which this person's own are drawn.

    An effect that is not among them has its task's default. `extra` are the mean costs of
    the protocol's own contrasts.
    """

    def __init__(
        self,
        effects: Mapping[str, float],
        rng: Random,
        reading_ms: float = 2000,
        extra: Sequence[tuple[Contrast, float]] = (),
    ) -> None:
        self._rng = rng
        self._reading_ms = reading_ms
        self._means = effects
        self._effects: dict[str, float] = {}
        self._seed = rng.getrandbits(64)
        self._extra = [(c, seeded(self._seed, c.name).gauss(ms, _EXTRA_SD)) for c, ms in extra]
        self._mu = max(380, rng.gauss(500, 55))
        self._sigma = 45 * rng.lognormvariate(0, 0.2)
        self._tau = 130 * rng.lognormvariate(0, 0.3)
        self._errors = 0.025 * rng.lognormvariate(0, 0.4)

    def effect(self, task: Task, name: str) -> float:
        """This person's own effect. It is seeded by its name, so a new one shifts no other."""
        if name not in self._effects:
            mean, sd = task.simulated_ms(name)
            self._effects[name] = seeded(self._seed, name).gauss(self._means.get(name, mean), sd)
        return self._effects[name]

    @cached_property
    def _planner(self) -> SimulatedPlanner:
        return SimulatedPlanner(self._rng)

    def react(self, screen: Screen) -> Sequence[Press]:
        match screen:
            case TrialScreen(at_ms=0):
                return self._respond(screen)
            case TrialScreen() | Blank() | Feedback():
                return []
            case ItemPage():
                return [respond(screen, self._seed, self._reading_ms)]
            case ExperimenterPage():
                return [Press(key, self._reading_ms + 200 * n) for n, key in enumerate(screen.keys)]
            case Page():
                return [
                    Press(key, self._reading_ms, "mouse" if screen.mouse else "key")
                    for key in screen.keys[:1]
                ]
            case TableScreen():
                return self._planner.react(screen)
            case OddOneOut():
                return [Press(screen.keys[screen.place], self._mu)]
        raise TypeError(f"The simulated participant does not know {type(screen).__name__}.")

    def _respond(self, screen: TrialScreen) -> list[Press]:
        trial, task, rng = screen.trial, screen.task, self._rng
        cost = sum(
            part * self.effect(task, name) for name, part in task.costs(screen.facts).items()
        )
        cost += sum(ms * share(contrast, screen.facts) for contrast, ms in self._extra)
        # Nobody sits out a long deadline, which could use up a whole timed block.
        if rng.random() < _LAPSES and (trial.deadline_ms or 0) <= _LONGEST_LAPSE_MS:
            return []
        response = trial.answer
        if rng.random() < self._errors + _ERRORS_PER_MS * cost:
            wrong = [other for other in trial.responses if other != response]
            lures = [other for other in wrong if trial.lures.get(other) == Outcome.DISTRACTOR]
            choices = lures if lures and rng.random() < 0.6 else wrong
            response = rng.choice(choices) if choices else None
        rt_ms = rng.gauss(self._mu + cost, self._sigma) + rng.expovariate(1 / self._tau)
        return [Press(screen.key_map.key(response), max(100, rt_ms))] if response else []
