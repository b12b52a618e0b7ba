"""Counterbalancing across stations that cannot see each other's sessions."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import lcm
from random import Random
from typing import NamedTuple

from .counterbalance import Group, next_group, seeded

MAX_STATIONS = 20


class Share(NamedTuple):
    """Station `number`, from 1, of so many `stations`."""

    number: int
    stations: int

    @classmethod
    def parse(cls, text: object) -> "Share | None":
        match = re.fullmatch(r"\s*([0-9]{1,2})\s*(?:/|of)\s*([0-9]{1,2})\s*", str(text))
        share = cls(int(match[1]), int(match[2])) if match else None
        return share if share and 1 <= share.number <= share.stations <= MAX_STATIONS else None

    def __str__(self) -> str:
        return f"{self.number}/{self.stations}"

    @property
    def id_prefix(self) -> str:
        return f"s{self.number}-"


def next_place(
    share: Share, study: str, groups: Sequence[Group], taken: Sequence[Group], open_to: list[Group]
) -> Group:
    """The station's first place that is not `taken`, in one of the groups `open_to` the person."""
    filled = Counter(taken)
    for group in places(share, study, groups):
        filled[group] -= 1
        if filled[group] < 0 and group in open_to:
            break
    return group


def places(share: Share, study: str, groups: Sequence[Group]) -> Iterator[Group]:
    """A station's places, without end.

    Every station deals the same list from the study's name, one place to each station in turn,
    and keeps its own. The list is balanced, and so is each station's part of it, so that a station
    may run more people than the others and is not confounded with a group.
    """
    rng, stations = seeded(0, "places", study), share.stations
    arms = list(dict.fromkeys(group.arm for group in groups))
    while True:
        turns = []  # a station and an arm, until each station has had as many as there are groups
        for turn in range(stations * len(groups)):
            if turn % (stations * len(arms)) == 0:
                rng.shuffle(arms)
            # The shift stops a station from meeting the same arm at each of its turns.
            shift = turn // lcm(stations, len(arms))
            turns.append((turn % stations, arms[(turn + shift) % len(arms)]))
        dealt = {
            arm: iter(
                _deal([g for g in groups if g.arm == arm], [s for s, a in turns if a == arm], rng)
            )
            for arm in arms
        }
        yield from [next(dealt[arm]) for _, arm in turns][share.number - 1 :: stations]


def _deal(groups: list[Group], turns: list[int], rng: Random) -> list[Group]:
    """A group for each turn, so that each station and each block of turns has every group once.

    `turns` has the station of each. Stations and blocks form a regular bipartite graph, so there
    is always a perfect matching left for the next group (Kőnig's theorem).
    """
    size = len(groups)
    dealt: dict[int, Group] = {}

    def match(block: int, chosen: dict[int, int], tried: set[int]) -> bool:
        free = [turn for turn in range(block * size, (block + 1) * size) if turn not in dealt]
        for turn in sorted(free, key=lambda turn: turns[turn] in chosen):
            if (station := turns[turn]) not in tried:
                tried.add(station)
                if station not in chosen or match(chosen[station] // size, chosen, tried):
                    chosen[station] = turn
                    return True
        return False

    for _ in groups:
        chosen: dict[int, int] = {}  # each station's turn with this group
        for block in range(len(turns) // size):
            match(block, chosen, set())
        dealt |= dict.fromkeys(chosen.values(), next_group(groups, list(dealt.values()), rng))
    return [dealt[turn] for turn in range(len(turns))]
