"""The colour check: can this person tell the study's colours apart on this screen? No diagnosis."""

from collections import Counter
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from ...stimuli.language import Language
from ...stimuli.scene import Panel, Scene, Sprite, Text
from ...stimuli.stroopd.art import PLATE, KeyCap
from ...stimuli.stroopd.cards import Colour
from ..design.steps import ColourCheck
from .frontend import Paused
from .screens import Blank, Page
from .session import Session

_BLANK_MS = 250
_X = (-0.46, -0.17, 0.17, 0.46)


@dataclass(frozen=True)
class OddOneOut:
    """Four plates of lettering as on a card, of which the one at `place` has another colour."""

    common: Colour
    odd: Colour
    place: int
    keys: tuple[str, ...]
    labels: tuple[str, ...]

    def scene(self, language: Language) -> Scene:
        sprites = [Sprite(Text(language.text("colour_check.question"), language.font), 0, 0.25)]
        for place, (x, label) in enumerate(zip(_X, self.labels, strict=True)):
            ink = language.palette[self.odd if place == self.place else self.common]
            sprites += [
                Sprite(Panel(0.26, 0.11, PLATE, 0.02), x, 0.05),
                Sprite(Text("XXXX", language.bold_font, 0.064, ink), x, 0.05),
                Sprite(KeyCap(label, language.bold_font), x, -0.07),
            ]
        return Scene(tuple(sprites))


def run_colour_check(session: Session, step: ColourCheck) -> None:
    """Each pair of colours comes four times. One slip is allowed a pair; guessing gives three."""
    text, rng = session.language.text, session.rng("colour check")
    keys = step.own_keys(session.protocol)
    labels = tuple(map(session.key_label, keys))
    caps = (KeyCap(label, session.language.bold_font, 0.08) for label in labels)
    shown = tuple(map(Sprite, caps, _X))
    session.page(
        Page(text("colour_check.title"), text("colour_check.text"), text("page.start"), shown)
    )
    colours: list[Any] = session.protocol.colour_names()
    pairs = list(permutations(colours, 2)) * 2
    items = [
        OddOneOut(a, b, rng.randrange(4), keys, labels) for a, b in rng.sample(pairs, len(pairs))
    ]
    misses = Counter(
        " and ".join(sorted((item.common, item.odd)))
        for item in items
        if _ask(session, item) != keys[item.place]
    )
    confused = sorted(pair for pair, count in misses.items() if count > 1)
    session.log.record["colour_check"] = {
        "items": len(items),
        "correct": len(items) - misses.total(),
        "misses": dict(sorted(misses.items())),
        "confused": confused,
        "passed": not confused,
    }


def _ask(session: Session, item: OddOneOut) -> str | None:
    frontend = session.frontend
    while True:
        try:
            onset = frontend.show(item, frontend.show(Blank()) + _BLANK_MS)
            press = frontend.next_press(item.keys, onset)
        except Paused:
            session.pause()
        else:
            return press.key if press else None
