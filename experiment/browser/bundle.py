"""A published study: many plans, dealt beforehand, and their pictures."""

import base64
import hashlib
import math
from collections.abc import Callable, Iterator
from typing import Any

from ...stimuli.errors import StrooplabError
from ..design.counterbalance import Group, groups_of, next_group, seeded
from ..design.protocol import Protocol
from ..logformat.parcels import pack
from ..running.seat import Seat
from .pictures import Gallery
from .plan import make_plan

# Unless told how many, it deals from the fewest to the most while they fit in so many bytes.
_FEWEST_PLANS, _MOST_PLANS, _ROOM = 24, 120, 2_700_000

Progress = Callable[[int, int], None]


def make_bundle(
    protocol: Protocol, seed: int, plans: int | None = None, progress: Progress | None = None
) -> dict[str, Any]:
    """What the hosts' JavaScript knows as `bundle`. Each group has equally many of its plans."""
    groups, gallery = groups_of(protocol), Gallery()
    if plans is not None and plans < 1:
        raise StrooplabError("There must be at least one plan.")
    most = math.ceil((plans or _MOST_PLANS) / len(groups)) * len(groups)
    dealt: list[dict[str, str]] = []
    pictures: dict[str, str] = {}
    for number, group in zip(range(1, most + 1), _in_balance(groups, seed), strict=False):
        own_seed = seeded(seed, "plan", number).randrange(2**31)
        script, key = make_plan(Seat(protocol, group, own_seed), gallery)
        dealt.append({"script": pack(script), "key": pack(key)})
        for name in sorted(script["pictures"].keys() - pictures.keys()):
            pictures[name] = base64.b64encode(gallery.webp(name)).decode()
        if progress:
            progress(number, most)
        if not plans and number >= _FEWEST_PLANS and number % len(groups) == 0:
            size = sum(len(text) for plan in dealt for text in plan.values())
            if size * (1 + len(groups) / number) + sum(map(len, pictures.values())) > _ROOM:
                break
    return {
        # Stored runs and JATOS's count of places go by this, so they never meet other plans.
        "study": hashlib.sha256(repr(dealt).encode()).hexdigest()[:12],
        "name": protocol.name,
        "return_url": protocol.browser.return_url,
        "declined_url": protocol.browser.declined_url,
        "texts": dict(protocol.load_language().texts["online"]),
        "plans": dealt,
        "pictures": pictures,
    }


def _in_balance(groups: list[Group], seed: int) -> Iterator[Group]:
    """The groups in the order in which a lab would fill them."""
    rng = seeded(seed, "places")
    while True:
        taken: list[Group] = []
        for _ in groups:
            taken.append(next_group(groups, taken, rng))
        yield from taken
