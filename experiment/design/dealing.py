"""Dealing a step's trials. Every front end gets its trials here."""

from dataclasses import dataclass, replace
from random import Random

from ...stimuli.tasks.folders import blaming
from ...stimuli.tasks.task import Task
from ...stimuli.tasks.trial import Trial
from .counterbalance import Group, seeded, steps_for
from .protocol import Protocol
from .steps import Step
from .task_checks import check_trials


@dataclass(frozen=True)
class Run:
    """Trials shown without a break. `rule` is the step's `task`."""

    task: Task
    rule: str
    trials: tuple[Trial, ...]
    warmup: Trial | None = None

    @property
    def block_type(self) -> str:
        return "mixed" if self.rule == "mixed" else "pure"


def trial_stream(seed: int, step_number: int, *attempt: int) -> Random:
    """The chance for one run of trials. A step with several runs numbers them from 0."""
    return seeded(seed, step_number, "cards", *attempt)


def deal(protocol: Protocol, step: Step, group: Group, rng: Random) -> Run:
    request, timing = step.request(), protocol.timing
    if request is None:
        raise TypeError(f"{type(step).__name__} has no trials to deal")
    task = protocol.task(request.rule, group.key_map)
    with blaming(task):
        dealt = task.deal(request, rng)
    trials = [
        replace(
            trial,
            responses=trial.responses or task.order,
            blank_ms=timing.blank_ms if trial.blank_ms is None else trial.blank_ms,
            fixation_ms=timing.fixation_ms if trial.fixation_ms is None else trial.fixation_ms,
            deadline_ms=trial.deadline_ms or timing.deadline_ms,
        )
        for trial in dealt
    ]
    warmup = trials.pop(0) if request.kind == "block" else None
    return Run(task, request.rule, tuple(trials), warmup)


def rehearse(protocol: Protocol, group: Group, seed: int) -> None:
    """Deal and draw all that a lab's own tasks will show this participant, to find any mistake."""
    for number, step in enumerate(steps_for(protocol, group), 1):
        if step.request() and protocol.task(step.rule).digest:
            for attempt in [[n] for n in range(getattr(step, "tries", 0))] or [[]]:
                run = deal(protocol, step, group, trial_stream(seed, number, *attempt))
                check_trials(run.task, [*run.trials, *filter(None, [run.warmup])])
