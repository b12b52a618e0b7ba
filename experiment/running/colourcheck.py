"""The colour check: can this person tell the study's colours apart on this screen? No diagnosis."""

from dataclasses import dataclass
from itertools import permutations
from typing import Any

from ...stimuli.language import Language
from ...stimuli.scene import Panel, Scene, Sprite, Text
from ...stimuli.stroopd.art import PLATE, KeyCap
from ...stimuli.stroopd.cards import Colour
from ..design.steps import ColourCheck
from ..logformat.screening import colour_check_result
from .frontend import Paused
from .screens import Blank, Page
from .seat import Seat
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

    @property
    def pair(self) -> str:
        return " and ".join(sorted((self.common, self.odd)))

    def plate(self, place: int, language: Language, x: float = 0) -> list[Sprite]:
        ink = language.palette[self.odd if place == self.place else self.common]
        return [
            Sprite(Panel(0.26, 0.11, PLATE, 0.02), x, 0.05),
            Sprite(Text("XXXX", language.bold_font, 0.064, ink), x, 0.05),
        ]

    def scene(self, language: Language) -> Scene:
        sprites = [Sprite(Text(language.text("colour_check.question"), language.font), 0, 0.25)]
        for place, (x, label) in enumerate(zip(_X, self.labels, strict=True)):
            sprites += self.plate(place, language, x)
            sprites.append(Sprite(KeyCap(label, language.bold_font), x, -0.07))
        return Scene(tuple(sprites))


def colour_items(seat: Seat, step: ColourCheck) -> list[OddOneOut]:
    """Each pair of colours comes four times."""
    rng, keys = seat.rng("colour check"), step.own_keys(seat.protocol)
    labels = tuple(map(seat.key_label, keys))
    colours: list[Any] = seat.protocol.colour_names()
    pairs = list(permutations(colours, 2)) * 2
    return [
        OddOneOut(a, b, rng.randrange(4), keys, labels) for a, b in rng.sample(pairs, len(pairs))
    ]


def run_colour_check(session: Session, step: ColourCheck) -> None:
    text, items = session.language.text, colour_items(session, step)
    caps = (KeyCap(label, session.language.bold_font, 0.08) for label in items[0].labels)
    shown = tuple(map(Sprite, caps, _X))
    session.page(
        Page(text("colour_check.title"), text("colour_check.text"), text("page.start"), shown)
    )
    verdicts = [(item.pair, _ask(session, item) == item.keys[item.place]) for item in items]
    session.log.record["colour_check"] = colour_check_result(verdicts)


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
