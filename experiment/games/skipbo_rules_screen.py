"""The page with the rules and keys of Skip-Bo."""

from dataclasses import dataclass

from ...stimuli.language import Language
from ...stimuli.scene import Panel, Scene, Sprite
from ...stimuli.skipbo.art import CardFace
from ...stimuli.skipbo.rules import WILD, Rules
from . import keys
from .art import DARK, GOLD
from .layout import WIDTH, Pen, hint_area, note
from .skipbo_screens import FELT


@dataclass(frozen=True)
class RulesScreen:
    rules: Rules
    target: int | None = None  # in a match

    def scene(self, language: Language) -> Scene:
        pen = Pen(language)
        topics = ["build", "turn"]
        topics += ["partners"] * self.rules.partners + ["match"] * bool(self.target)
        text = "\n".join(
            language.text(f"play_skipbo.rules_{t}", target=self.target) for t in topics
        )
        run = (1, 2, 3, 4, WILD, 6, 7, 8, 9, WILD, 11, 12)
        faces = (CardFace(c, 0.09, True, n if c == WILD else None) for n, c in enumerate(run, 1))
        sprites = [
            Sprite(pen.line("Skip-Bo", 0.07, 1, GOLD, bold=True), 0, 0.43),
            Sprite(pen.line(note("play_skipbo.goal"), 0.032, 1.66), 0, 0.355),
            *(Sprite(face, 0.1 * (n - 5.5), 0.25) for n, face in enumerate(faces)),
            Sprite(pen.paragraph(text, 0.027, 1.64), 0, 0.005),
            Sprite(Panel(1.3, 0.24, DARK, 0.03), 0, -0.285),
            Sprite(pen.line(note("mouse.game"), 0.024, 1.2), 0, -0.376),
            *pen.hint([keys.GO_ON], "play.go_on", 0, -0.445, 0.3),
        ]
        rows = {
            "source": [keys.STOCK, *keys.HAND, *keys.DISCARDS],
            "pile": keys.PILES,
            "discard": keys.DISCARDS,
            "cancel": [keys.CANCEL],
        }
        for row, (what, caps) in enumerate(rows.items()):
            sprites += pen.hint(caps, f"play_skipbo.key_{what}", -0.15, -0.2 - 0.044 * row, 0.75)
        return Scene(tuple(sprites), FELT, WIDTH, areas=(hint_area(keys.GO_ON, 0, -0.445),))
