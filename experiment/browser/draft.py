"""A plan while it is being written, and the pages in it."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from ...stimuli.scene import Art, Sprite
from ...stimuli.stroopd.art import KeyCap
from ..running.screens import Page
from ..running.seat import Seat
from .pictures import Gallery, Placed

Node = dict[str, Any]


class Pool:
    """Values that are stored once each, and referred to by their place."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self._places: dict[str, int] = {}

    def place(self, value: Any) -> int:
        place = self._places.setdefault(json.dumps(value), len(self.values))
        if place == len(self.values):
            self.values.append(value)
        return place


def either(make: Callable[[bool], Any]) -> Any:
    """What `make(touch)` gives for a keyboard and for a touch screen. The page takes its own."""
    keys, touch = make(False), make(True)
    return keys if keys == touch else {"either": [keys, touch]}


class Draft:
    """The page gets `looks` and `boards`. Python keeps `facts` and `entries`, to build the logs."""

    def __init__(self, seat: Seat, gallery: Gallery) -> None:
        self.seat, self.text, self._gallery = seat, seat.language.text, gallery
        self.looks, self.boards, self.facts = Pool(), Pool(), Pool()
        self.entries: list[Node] = []
        self.pictures: dict[str, tuple[float, float]] = {}
        self.episodes = 0

    def entry(self, kind: str, **known: Any) -> int:
        """Note something that the page will report on. Its events name it by this number."""
        self.entries.append({"kind": kind, "step": self.seat.step, **known})
        return len(self.entries) - 1

    def placed(self, sprites: Iterable[Sprite], up: float = 0) -> list[Placed]:
        placed = self._gallery.placed(sprites, up)
        self.pictures |= {each.name: (each.width, each.height) for each in placed}
        return placed

    def picture(self, art: Art) -> str:
        name, *size = self._gallery.picture(art)
        self.pictures[name] = (size[0], size[1])
        return name

    def page(self, page: Page, touch: bool = False, button: str = "mouse.next") -> Node:
        """A page in words that the browser sets to fit its screen. A button replaces the prompt."""
        sprites = (s for s in page.pictures if not (touch and isinstance(s.art, KeyCap)))
        return {
            "type": "page",
            "title": page.title,
            "text": page.text,
            "prose": page.prose,
            "progress": page.progress,
            "sprites": self.placed(sprites),
            "button": self.text(button),
        }
