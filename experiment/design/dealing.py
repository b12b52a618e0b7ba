"""Dealing a step's trials. Every front end gets its trials here."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TYPE_CHECKING, Any

from ...stimuli.errors import suggest
from ...stimuli.tasks.constraints import Constraint
from ...stimuli.tasks.contrast import label
from ...stimuli.tasks.folders import blaming
from ...stimuli.tasks.order import MAX_RUN, MAX_SHARE
from ...stimuli.tasks.task import WIDESCREEN, Task
from ...stimuli.tasks.trial import Request, Trial
from .counterbalance import Group, seeded, steps_for
from .steps import Step
from .task_checks import check_trials
from .timing import Time, Timing, draws
from .trial_steps import TrialStep

if TYPE_CHECKING:
    from .protocol import Protocol

# Shorter names by which a constraint may call a column.
_ALIASES = {"ink": "ink_colour", "answer": "target"}
_PER_TRIAL = set(Timing.model_fields) - {"feedback_ms"}


@dataclass(frozen=True)
class Run:
    """Trials shown without a break. `rule` is the step's `task`, and `step` has its options."""

    task: Task
    rule: str
    step: TrialStep
    timing: Timing
    trials: tuple[Trial, ...]
    warmup: Trial | None = None

    @property
    def block_type(self) -> str:
        return "mixed" if self.rule == "mixed" else "pure"


def trial_stream(seed: int, step_number: int, *attempt: int) -> Random:
    """The chance for one run of trials. A step with several runs numbers them from 0."""
    return seeded(seed, step_number, "cards", *attempt)


def deal(
    protocol: "Protocol", step: Step, group: Group, rng: Random, aspect: float = WIDESCREEN
) -> Run:
    """Raises ValueError for a design that cannot be dealt. Loading a protocol rules that out."""
    if (request := step.request()) is None:
        raise TypeError(f"{type(step).__name__} has no trials to deal")
    options = step if isinstance(step, TrialStep) else TrialStep()
    task, timing = protocol.task(request.rule, group.key_map, aspect), options.timing_in(protocol)
    with blaming(task):
        trials = task.deal(request, rng)
    has_warmup = request.kind == "block"
    if options.constraints() or (has_warmup and not task.orders(request)):
        trials = task.reordered(_ordered(trials, options, request, rng))
    # The warm-up draws its times last, so that it takes none from the test trials' decks.
    trials = list(_timed(trials[has_warmup:] + trials[:has_warmup], task, timing, options, rng))
    warmup = trials.pop() if has_warmup else None
    return Run(task, request.rule, options, timing, tuple(trials), warmup)


def _ordered(trials: list[Trial], step: TrialStep, request: Request, rng: Random) -> list[Trial]:
    """The trials in an order that meets the step's constraints, after a warm-up that does too."""
    from ...stimuli.tasks.arrange import arrange  # It needs numpy, which is slow to load.

    has_warmup = request.kind == "block"
    trials = trials[has_warmup:]
    asked = step.constraints()
    for rule in asked:
        known = [*_ALIASES, "target", *dict.fromkeys(n for t in trials for n in t.factors)]
        if rule.column not in known:
            raise ValueError(f"{rule}: no such column. {suggest(rule.column, known)}")
        if obstacle := rule.obstacle(_column(trials, rule)):
            raise ValueError(obstacle)
    capped = [*asked, *_usual_caps(trials, asked)]
    for rules in [capped] if capped == asked else [capped, asked]:
        columns = [_column(trials, rule) for rule in rules]
        rows = [tuple(column[index] for column in columns) for index in range(len(trials))]
        if (order := arrange(rows, rules, rng)) is not None:
            trials = [trials[index] for index in order]
            break
    else:
        raise ValueError(
            f"no order was found that meets {' and '.join(map(str, asked))}. Each is possible "
            "alone, but they seem to work against each other. Loosen one, or add other items."
        )
    if not _meets(trials, rules):
        raise RuntimeError("The generator's order does not pass the checker.")
    opening = trials[: max((rule.limit for rule in rules), default=0)]
    candidates = rng.sample(trials, min(len(trials), 50))
    warmup = next((t for t in candidates if _meets([t, *opening], rules)), trials[-1])
    return [warmup] * has_warmup + trials


def _usual_caps(trials: Sequence[Trial], asked: Sequence[Constraint]) -> Iterator[Constraint]:
    """No long runs of an answer, a congruency or a rule, unless it makes up most of the block."""
    for column in ("target", "congruency", "task"):
        rule = Constraint("max_run", column, MAX_RUN)
        is_free = all(_ALIASES.get(other.column, other.column) != column for other in asked)
        if is_free and max(Counter(_column(trials, rule)).values()) <= MAX_SHARE * len(trials):
            yield rule


def _meets(trials: Sequence[Trial], rules: Sequence[Constraint]) -> bool:
    return all(rule.holds(_column(trials, rule)) for rule in rules)


def _column(trials: Sequence[Trial], rule: Constraint) -> list[str]:
    name = _ALIASES.get(rule.column, rule.column)
    return [label(t.answer if name == "target" else t.factors.get(name)) for t in trials]


def _timed(
    trials: Sequence[Trial], task: Task, timing: Timing, step: TrialStep, rng: Random
) -> Iterator[Trial]:
    """Give each trial its times, its cue and SOA, and the step's labels."""
    times: dict[str, Time] = {k: v for k, v in timing if v is not None and k in _PER_TRIAL}
    # Each condition has its own decks, so that it meets every listed time equally often.
    decks: dict[object, dict[str, Iterator[float]]] = defaultdict(
        lambda: {key: draws(time, rng) for key, time in times.items()}
    )
    fixed = {key: time for key, time in times.items() if isinstance(time, int | float)}
    order = task.order
    for trial in trials:
        drawn: dict[str, Any] = fixed
        if len(fixed) < len(times):
            own = decks[trial.factors["task"], trial.factors.get("congruency")]
            drawn = {key: next(deck) for key, deck in own.items()}
        planned: dict[str, float] = {
            key: drawn[key] for key in ("cue_ms", "soa_ms") if key in drawn
        }
        yield replace(
            _in_parts(trial, task, drawn),
            factors={**trial.factors, **step.labels, **planned},
            responses=trial.responses or order,
            blank_ms=drawn["blank_ms"] if trial.blank_ms is None else trial.blank_ms,
            fixation_ms=drawn["fixation_ms"] if trial.fixation_ms is None else trial.fixation_ms,
            deadline_ms=trial.deadline_ms or drawn["deadline_ms"],
            length_ms=drawn.get("trial_ms"),
        )


def _in_parts(trial: Trial, task: Task, times: dict[str, float]) -> Trial:
    """The trial with its cue before it, its distractor early or late, and its end."""
    cue, soa, exposure = (times.get(key, 0) for key in ("cue_ms", "soa_ms", "exposure_ms"))
    if not (cue or soa or exposure):
        return trial
    frames, shows = dict(trial.frames), trial.shows
    if cue:
        frames[min(soa, 0) - cue] = task.part(trial, "cue")
    if soa < 0:
        frames[soa] = task.part(trial, "distractor")
    if soa > 0:
        frames[soa], shows = shows, task.part(trial, "target")
    if exposure:
        frames = {at: shown for at, shown in frames.items() if at < exposure} | {exposure: ()}
    return replace(trial, shows=shows, frames=frames)


def rehearse(protocol: "Protocol", group: Group, seed: int) -> None:
    """Deal and draw all that a lab's own tasks will show this participant, to find any mistake."""
    for number, step in enumerate(steps_for(protocol, group, seed), 1):
        if step.request() and protocol.task(step.rule).digest:
            for attempt in [[n] for n in range(getattr(step, "tries", 0))] or [[]]:
                run = deal(protocol, step, group, trial_stream(seed, number, *attempt))
                check_trials(
                    run.task, [*run.trials, *filter(None, [run.warmup])], protocol.columns()
                )
