"""Which keys stand for which responses, which task comes first, and who gets which."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from math import lcm
from random import Random

from .protocol import AnyStep, Protocol
from .steps import Block, Instructions, Practice

_SWAPPED = {"ink": "word", "word": "ink"}


def seeded(seed: int, *labels: object) -> Random:
    """A stream of chance of its own for each use, so that one use cannot shift another."""
    return Random("/".join(map(str, (seed, *labels))))


@dataclass(frozen=True)
class Group:
    """A place in the counterbalancing. `key_map` is a row of a Latin square of the responses."""

    number: int
    key_map: int
    order: int


def key_maps(protocol: Protocol) -> int:
    return lcm(*(task.key_maps() for task in protocol.all_tasks()))


def groups_of(protocol: Protocol) -> list[Group]:
    """Every key map with the first order of the steps, then with the second, and so on."""
    maps, orders = key_maps(protocol), 1
    if protocol.counterbalance_order:
        orders = max(2, len(_balanced_orders(sum(bool(name) for name, _ in _sections(protocol)))))
    return [Group(n + 1, n % maps, n // maps) for n in range(maps * orders)]


def next_group(groups: list[Group], taken: Iterable[int], rng: Random, keep: int | None) -> Group:
    """The emptiest group, with key map `keep` if given. Ties go to rarer key maps and orders."""
    filled = Counter(groups[number - 1] for number in taken if 0 < number <= len(groups))
    maps = Counter(group.key_map for group in filled.elements())
    orders = Counter(group.order for group in filled.elements())
    groups = [group for group in groups if keep in (None, group.key_map)]
    rng.shuffle(groups)
    return min(groups, key=lambda g: (filled[g], maps[g.key_map], orders[g.order]))


def steps_for(protocol: Protocol, group: Group) -> list[AnyStep]:
    """The steps as this group meets them: in its order, and with repeats written out."""
    sections = _sections(protocol)
    movable = [steps for name, steps in sections if name]
    turns = iter(_balanced_orders(len(movable))[group.order] if len(movable) > 1 else ())
    steps = [s for name, own in sections for s in (movable[next(turns)] if name else own)]
    if group.order and not movable:
        steps = [
            step.model_copy(update={"task": _SWAPPED.get(step.task, step.task)})
            if isinstance(step, Block | Practice)
            else step
            for step in steps
        ]
    return [step for step in steps for _ in range(step.repeat)]


def _sections(protocol: Protocol) -> list[tuple[str, list[AnyStep]]]:
    """Runs of steps that change places, each with its name, and nameless runs that stay."""
    steps = list(protocol.step)
    for index, step in enumerate(steps):
        if isinstance(step, Instructions) and not step.task:
            rules = (later.rule for later in steps[index:] if later.request())
            steps[index] = step.model_copy(update={"task": next(rules, protocol.rules()[0])})
    names = [step.section for step in steps]
    if not any(names) and len(protocol.rules()) > 1:
        names = [step.rule and protocol.task(step.rule).name for step in steps]
    if not protocol.counterbalance_order or len(set(names) - {""}) < 2:
        return [("", steps)]
    runs = groupby(zip(names, steps, strict=True), lambda pair: pair[0])
    return [(name, [step for _, step in run]) for name, run in runs]


def _balanced_orders(count: int) -> list[list[int]]:
    """A Williams square: each section comes equally often in each place, and after each other."""
    first = [(n + 1) // 2 if n % 2 else -n // 2 for n in range(count)]
    rows = [[(place + shift) % count for place in first] for shift in range(count)]
    return rows + [row[::-1] for row in rows] * (count % 2)
