"""One participant's version of a protocol: their steps, tasks, keys and trials."""

from collections.abc import Mapping
from random import Random

from ...stimuli.tasks.task import WIDESCREEN, Task
from ..design.counterbalance import Group, seeded, steps_for
from ..design.dealing import Run, deal, trial_stream
from ..design.keys import key_label
from ..design.protocol import Protocol
from ..design.steps import Step
from .screens import KeyMap


class Seat:
    """`step` numbers the current one of `steps`. `part` and `parts` are the progress bar's.

    `aspect` is the screen's width over its height. `printed` has the keyboard's labels, if known.
    """

    def __init__(
        self,
        protocol: Protocol,
        group: Group,
        seed: int,
        aspect: float = WIDESCREEN,
        printed: Mapping[str, str] | None = None,
    ) -> None:
        self.protocol, self.group, self.seed, self.aspect = protocol, group, seed, aspect
        self.language = protocol.load_language()
        self.steps = steps_for(protocol, group, seed)
        self.step = self.part = 0
        self.parts = sum(step.is_part for step in self.steps)
        self._printed = {**(printed or {}), **protocol.key_labels}

    def enter(self, number: int, step: Step) -> None:
        """Come to a step, whether it is to be run or was done before the session was resumed."""
        self.step = number
        self.part = sum(each.is_part for each in self.steps[:number])

    def progress(self, done: int, total: int) -> float:
        """The progress bar, after `done` of this part's `total` pieces."""
        return (self.part - 1 + done / total) / self.parts

    def rng(self, *labels: object) -> Random:
        """Chance for one use in this step, the same again when the session is resumed."""
        return seeded(self.seed, self.step, *labels)

    def deal(self, step: Step, *attempt: int) -> Run:
        stream = trial_stream(self.seed, self.step, *attempt)
        return deal(self.protocol, step, self.group, stream, self.aspect)

    def task(self, rule: str) -> Task:
        return self.protocol.task(rule, self.group.key_map, self.aspect)

    def key_map(self, task: Task, teaching: bool = True, mouse: bool = False) -> KeyMap:
        """With `teaching`, each key shows what it stands for."""
        return KeyMap.of(task, self.key_label, teaching, mouse)

    def key_label(self, key: str) -> str:
        return key_label(key, self.language, self._printed)
