"""The screens of a session, as values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ...stimuli.language import Language
from ...stimuli.scene import (
    INK,
    MUTED,
    PANEL,
    Area,
    Art,
    Button,
    Panel,
    Scene,
    Sprite,
    Text,
    fitted,
)
from ...stimuli.stroopd.art import KeyCap
from ...stimuli.tasks.task import Task
from ...stimuli.tasks.trial import Trial

FIXATION_Y = 0.1
_KEYS_Y = -0.335
TEXT_WIDTH = 1.2
TEXT_SIZE = 0.032


@dataclass(frozen=True)
class KeyMap:
    """A participant's keys from left to right, each with its label, response and picture."""

    keys: tuple[str, ...]
    labels: tuple[str, ...]
    responses: tuple[str, ...]
    pictures: tuple[Art | None, ...]
    areas: tuple[Area, ...] = ()  # where a click gives each response

    @classmethod
    def of(
        cls, task: Task, label: Callable[[str], str], teaching: bool, mouse: bool = False
    ) -> Self:
        """With `mouse`, the pictures are buttons, unless the stimulus has the options in it."""
        order, keys = task.order, tuple(task.keys)
        own = [area for response in order if mouse and (area := task.response_area(response))]
        pictures = (None if own else task.response_art(r, teaching or mouse) for r in order)
        key_map = cls(keys, tuple(map(label, keys)), order, tuple(pictures))
        boxes = [(x, y + FIXATION_Y, *size) for x, y, *size in own]
        boxes = boxes or [(key_map.x(response), _KEYS_Y - 0.025, 0.15, 0.25) for response in order]
        areas = (Area(key, *box) for key, box in zip(keys, boxes, strict=True))
        return replace(key_map, areas=tuple(areas)) if mouse else key_map

    def response(self, key: str) -> str:
        return self.responses[self.keys.index(key)]

    def key(self, response: str) -> str:
        return self.keys[self.responses.index(response)]

    def label(self, response: str) -> str:
        return self.labels[self.responses.index(response)]

    def x(self, response: str) -> float:
        """An even number of keys has a gap between the two hands."""
        count = len(self.keys)
        place = self.responses.index(response) - (count - 1) / 2
        gap = 0 if count % 2 else 0.045 if place > 0 else -0.045
        return place * (0.17 if count < 6 else 0.15) + gap

    def sprites_of(self, response: str, language: Language, x: float, y: float) -> list[Sprite]:
        picture = self.pictures[self.responses.index(response)]
        cap = KeyCap(self.label(response), language.bold_font, 0.044)
        return [Sprite(picture, x, y), Sprite(cap, x, y - 0.112)] if picture else []

    def sprites(self, language: Language, y: float = _KEYS_Y) -> tuple[Sprite, ...]:
        return tuple(s for r in self.responses for s in self.sprites_of(r, language, self.x(r), y))


def _table(
    language: Language, key_map: KeyMap | None, status: str, *shown: Sprite, lit: bool = False
) -> Scene:
    """What stays around the trials: the keys below, and a timed run's score above."""
    around = list(key_map.sprites(language) if key_map else ())
    around += [Sprite(Text(status, language.font, 0.036, MUTED), 0, 0.455)] * bool(status)
    return Scene((*around, *shown), width=1, shows_card=lit, areas=key_map.areas if key_map else ())


@dataclass(frozen=True)
class Blank:
    """The empty table. The keys stay, so that a trial's onset changes nothing but its stimulus."""

    key_map: KeyMap | None = None
    fixation: bool = False
    status: str = ""

    def scene(self, language: Language) -> Scene:
        bars = (Panel(0.05, 0.006, INK, 0), Panel(0.006, 0.05, INK, 0)) * self.fixation
        return _table(
            language, self.key_map, self.status, *(Sprite(b, 0, FIXATION_Y) for b in bars)
        )


@dataclass(frozen=True)
class TrialScreen:
    """A trial's picture from `at_ms` on. `task` and `facts` are for a simulated participant."""

    trial: Trial = field(hash=False)
    key_map: KeyMap
    task: Task = field(compare=False, repr=False)
    facts: Mapping[str, Any] = field(default_factory=dict, compare=False)
    at_ms: float = 0
    status: str = ""

    def scene(self, language: Language) -> Scene:
        shown = [replace(s, y=s.y + FIXATION_Y) for s in self.trial.picture(self.at_ms)]
        is_up = self.at_ms >= 0 and bool(shown)
        return _table(language, self.key_map, self.status, *shown, lit=is_up)


@dataclass(frozen=True)
class Feedback:
    """The verdict on a trial. After an error, the right key is outlined."""

    key_map: KeyMap
    verdict: str
    advice: str = ""
    answer: str | None = None
    status: str = ""

    def scene(self, language: Language) -> Scene:
        sprites = [
            Sprite(Text(self.verdict, language.bold_font, 0.06), 0, FIXATION_Y),
            Sprite(Text(self.advice, language.font, 0.036, width=0.95), 0, 0.03, "top"),
        ]
        if self.answer and any(self.key_map.pictures):
            outline = Panel(0.15, 0.25, None, 0.02, INK, 0.005)
            sprites.append(Sprite(outline, self.key_map.x(self.answer), -0.36))
        return _table(language, self.key_map, self.status, *sprites)


@dataclass(frozen=True)
class Page:
    """Words for the participant, left by one of `keys`. A simulated person takes the first.

    With `pictures` the text stands at the top, and leaves them the room from y = 0.17 to -0.4.
    """

    title: str
    text: str = ""
    prompt: str = ""
    pictures: tuple[Sprite, ...] = ()
    keys: tuple[str, ...] = ("space",)
    progress: float | None = None
    prose: bool = False  # a long text, set from the top and from the margin
    mouse: bool = False  # a button for the first of `keys` takes the prompt's place
    areas: tuple[Area, ...] = ()  # what can be clicked among the pictures

    def scene(self, language: Language) -> Scene:
        top = 0.42 if self.pictures or self.prose else 0.17
        body = Text(self.text, language.font, TEXT_SIZE, width=TEXT_WIDTH)
        if self.prose:
            body = replace(body, align="start")
        sprites = [
            Sprite(fitted(Text(self.title, language.bold_font, 0.052), TEXT_WIDTH), 0, top),
            Sprite(body, 0, top - 0.06, "top"),
            *self.pictures,
        ]
        areas = self.areas
        if self.mouse:
            button = Button(self.keys[0], language.text("mouse.next"), language.bold_font, 0, -0.45)
            sprites += button.sprites
            areas += (button.area,)
        else:
            prompt = fitted(Text(self.prompt, language.font, 0.028, MUTED), TEXT_WIDTH)
            sprites.append(Sprite(prompt, 0, -0.455))
        if self.progress is not None:
            done = max(0.008, 0.8 * self.progress)
            sprites += [
                Sprite(Panel(0.8, 0.008, PANEL, 0.004), 0, 0.48),
                Sprite(Panel(done, 0.008, MUTED, 0.004), -0.4, 0.48, "left"),
            ]
        return Scene(tuple(sprites), areas=areas)
