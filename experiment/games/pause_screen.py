"""The pause in a game, from which the person goes on or leaves."""

from dataclasses import dataclass

from ...stimuli.language import Language
from ...stimuli.scene import Scene, Sprite
from . import keys
from .layout import WIDTH, Pen, hint_area, note

_CHOICES = ((keys.GO_ON, "play.go_on", -0.22), ("escape", "play.leave", 0.2))


@dataclass(frozen=True)
class PauseScreen:
    def scene(self, language: Language) -> Scene:
        pen = Pen(language)
        sprites = (
            Sprite(pen.line(note("pause.title"), 0.06, 1.2, bold=True), 0, 0.12),
            Sprite(pen.line(note("pause.text"), 0.032, 1.2), 0, 0.03),
            *(part for key, text, x in _CHOICES for part in pen.hint([key], text, x, -0.1, 0.23)),
        )
        areas = tuple(hint_area(key, x, -0.1) for key, _, x in _CHOICES)
        return Scene(sprites, width=WIDTH, areas=areas)
