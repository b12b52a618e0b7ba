"""Which keys stand for which responses, which task comes first, and who gets which."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import lcm
from operator import attrgetter
from random import Random
from typing import TYPE_CHECKING, Any

from .steps import Instructions
from .trial_steps import Block, Practice

if TYPE_CHECKING:
    from .protocol import AnyStep, Protocol

_SWAPPED = {"ink": "word", "word": "ink"}


def seeded(seed: int, *labels: object) -> Random:
    """A stream of chance of its own for each use, so that one use cannot shift another."""
    return Random("/".join(map(str, (seed, *labels))))


@dataclass(frozen=True)
class Group:
    """A place in the counterbalancing. `key_map` is a row of a Latin square of the responses.

    Each arm has the same numbers, so that a number does not give the arm away.
    """

    number: int
    key_map: int
    order: int
    arm: str = ""


def key_maps(protocol: Protocol) -> int:
    return lcm(*(task.key_maps() for task in protocol.all_tasks()))


def groups_of(protocol: Protocol) -> list[Group]:
    """In each arm, every key map with the first order of the steps, then with the second."""
    maps, orders, arms = key_maps(protocol), 1, protocol.arms or [""]
    if protocol.counterbalance_order is True:
        counts = (sum(bool(name) for name, _ in _sections(protocol, arm)) for arm in arms)
        orders = lcm(*(max(2, len(_balanced_orders(count))) for count in counts))
    return [Group(n + 1, n % maps, n // maps, arm) for arm in arms for n in range(maps * orders)]


def group_in(groups: Iterable[Group], record: Mapping[str, Any]) -> Group | None:
    """The group that a session file names."""
    place = record.get("group"), record.get("arm") or ""
    return next((group for group in groups if (group.number, group.arm) == place), None)


def next_group(groups: Sequence[Group], taken: Sequence[Group], rng: Random) -> Group:
    """The emptiest of `groups`. Ties go to rarer arms, key maps and orders, and then to chance."""
    tallies = [
        (feature, Counter(map(feature, taken)))
        for feature in (attrgetter("number", "arm"), *map(attrgetter, ("arm", "key_map", "order")))
    ]
    rng.shuffle(shuffled := list(groups))
    return min(shuffled, key=lambda group: [tally[feature(group)] for feature, tally in tallies])


def steps_for(protocol: Protocol, group: Group, seed: int = 0) -> list[AnyStep]:
    """The steps as one participant meets them: in their order, and with repeats written out."""
    sections = _sections(protocol, group.arm)
    movable = [steps for name, steps in sections if name]
    if protocol.counterbalance_order == "random":
        seeded(seed, "order").shuffle(movable)
    elif movable:
        orders = _balanced_orders(len(movable))
        movable = [movable[place] for place in orders[group.order % len(orders)]]
    turns = iter(movable)
    steps = [step for name, own in sections for step in (next(turns) if name else own)]
    if group.order % 2 and not movable and _swaps_rules(protocol, steps):
        steps = [
            step.model_copy(update={"task": _SWAPPED.get(step.task, step.task)})
            if isinstance(step, Block | Practice)
            else step
            for step in steps
        ]
    return [step for step in steps for _ in range(step.repeat)]


def _sections(protocol: Protocol, arm: str) -> list[tuple[str, list[AnyStep]]]:
    """Runs of steps that change places, each with its name, and nameless runs that stay."""
    steps = [step for step in protocol.step if step.arm in ("", arm)]
    for index, step in enumerate(steps):
        if isinstance(step, Instructions) and not step.task:
            rules = (later.rule for later in steps[index:] if later.request())
            steps[index] = step.model_copy(update={"task": next(rules, protocol.rules()[0])})
    names = [step.section for step in steps]
    if not any(names) and len(protocol.rules()) > 1:
        names = [step.rule and protocol.task(step.rule).name for step in steps]
    elif not any(names) and not _swaps_rules(protocol, steps):
        names = [str(index) * step.is_part for index, step in enumerate(steps)]
    if not protocol.counterbalance_order or len(set(names) - {""}) < 2:
        return [("", steps)]
    runs = groupby(zip(names, steps, strict=True), lambda pair: pair[0])
    return [(name, [step for _, step in run]) for name, run in runs]


def _swaps_rules(protocol: Protocol, steps: list[AnyStep]) -> bool:
    """Whether counterbalancing swaps ink and word, as it does for Stroop'd's own cards."""
    is_plain = not any(getattr(s, "items", 0) or getattr(s, "labels", 0) for s in steps)
    is_stroopd = "ink" in protocol.task(protocol.rules()[0]).rules
    return protocol.counterbalance_order is True and is_plain and is_stroopd


def _balanced_orders(count: int) -> list[list[int]]:
    """A Williams square: each section comes equally often in each place, and after each other."""
    first = [(n + 1) // 2 if n % 2 else -n // 2 for n in range(count)]
    rows = [[(place + shift) % count for place in first] for shift in range(count)]
    return rows + [row[::-1] for row in rows] * (count % 2)
