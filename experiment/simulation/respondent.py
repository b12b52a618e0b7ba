"""The simulated participant at a questionnaire. Its traits are made up, and no model of people."""

from math import sqrt
from statistics import NormalDist

from ..design.counterbalance import seeded
from ..design.questionnaire import Item
from ..running.frontend import TYPED, Press
from ..running.question_screens import NEXT, ItemPage

# How much of an item's variance comes from its questionnaire's trait, and from its subscale's.
_TRAIT, _FACET = 0.45, 0.15
_WORDS = "simulated"
_KEY_MS = 200


def respond(page: ItemPage, seed: int, reading_ms: float) -> Press:
    """The next key on the way to this person's answer, which `seed` and the item's name settle."""
    item = page.item
    wait_ms = _KEY_MS if page.typed or page.point is not None else reading_ms / 2
    if not item.points:
        rng = seeded(seed, "answer", item.name)
        text = _WORDS if item.type == "text" else str(rng.randint(item.min, item.max))
        if len(page.typed) >= len(text):
            return Press(NEXT, wait_ms)
        return Press(TYPED * (item.type == "text") + text[len(page.typed)], wait_ms)
    point = _point(page, seed)
    if point == page.point:
        return Press(NEXT, wait_ms)
    if page.point is None and 0 <= item.min <= point <= 9:
        return Press(str(point), wait_ms)
    return Press("right" if page.point is None or page.point < point else "left", wait_ms)


def _point(page: ItemPage, seed: int) -> int:
    item = page.item
    rng = seeded(seed, "answer", item.name)
    if item.type == "choice" or item.filler:
        return rng.choice(item.points)
    level = _trait(item, page.questionnaire, seed) + rng.gauss(0, sqrt(1 - _TRAIT - _FACET))
    share = NormalDist(0, 1.3).cdf(-level if item.reverse else level)
    return item.points[min(int(share * len(item.points)), len(item.points) - 1)]


def _trait(item: Item, questionnaire: str, seed: int) -> float:
    trait = seeded(seed, "trait", questionnaire).gauss(0, sqrt(_TRAIT))
    return trait + seeded(seed, "facet", questionnaire, *item.subscale[:1]).gauss(0, sqrt(_FACET))
