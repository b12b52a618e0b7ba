"""The screens that ask a participant something, and the page that waits for the experimenter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...stimuli.language import Language
from ...stimuli.lettering import wrap_lines
from ...stimuli.scene import INK, MUTED, PANEL, Area, Button, Panel, Scene, Sprite, Text, fitted
from ..design.questionnaire import ANCHOR, ITEM, OPTION, STEM, Item
from .screens import Page

NEXT, BACK, SKIP = "return", "backspace", "tab"
# What the experimenter types to go on. These keys sit alike on QWERTY, QWERTZ and AZERTY.
GO_ON = ("g", "o", "return")
GO_ON_HINT = "When a page waits for the experimenter, type go and press Enter. Esc twice stops."

_CHOSEN = "#3d6fd1"
_BOX_LINES = 7


@dataclass(frozen=True)
class ExperimenterPage(Page):
    """It names no key, and only those of `GO_ON`, in that order, leave it."""

    keys: tuple[str, ...] = GO_ON


def point_key(point: int) -> str:
    """What a click on this option counts as."""
    return f"point {point}"


@dataclass(frozen=True, kw_only=True)
class ItemPage(Page):
    """An item with the answer so far: a `point`, or what was `typed`. `title` stands above it."""

    item: Item
    questionnaire: str = ""  # the name of its step
    point: int | None = None
    typed: str = ""
    objection: str = ""
    buttons: tuple[str, ...] = ()  # any of BACK, SKIP and NEXT

    def scene(self, language: Language) -> Scene:
        item = self.item
        frame = Page("", prompt=self.prompt, progress=self.progress).scene(language)
        words = (
            Sprite(Text(self.title, language.font, STEM[0], MUTED, STEM[1]), 0, 0.45, "top"),
            Sprite(self._question(language), 0, 0.36, "top"),
        )
        areas: tuple[Area, ...] = ()
        if not item.points:
            body = self._box(language)
        elif item.is_list:
            body, areas = option_list(item.points, item.labels, language, self.point)
        else:
            body, areas = _point_row(item, language, self.point)
        buttons = list(self._buttons(language))
        sprites = (*frame.sprites, *words, *body, *(s for b in buttons for s in b.sprites))
        return replace(frame, sprites=sprites, areas=(*areas, *(b.area for b in buttons)))

    def _question(self, language: Language) -> Text:
        """In smaller type if it is too long, as that of a `question` step may be."""
        size, width, most = ITEM
        if len(wrap_lines(self.text, language.bold_font, size * 1000, width * 1000)) > most:
            return Text(self.text, language.font, 0.03, INK, width)
        return Text(self.text, language.bold_font, size, INK, width)

    def _buttons(self, language: Language) -> Iterator[Button]:
        for key, name, x in ((BACK, "back", -0.42), (SKIP, "skip", 0), (NEXT, "next", 0.42)):
            if key in self.buttons:
                label = language.text(f"questionnaire.{name}")
                yield Button(f"button {key}", label, language.font, x, -0.39, 0.38, 0.055)

    def _box(self, language: Language) -> tuple[Sprite, ...]:
        if self.item.type == "number":
            return (
                Sprite(Panel(0.36, 0.11)),
                Sprite(Text(self.typed + "_", language.bold_font, 0.06)),
                Sprite(Text(self.objection, language.font), 0, -0.11),
            )
        lines = wrap_lines(self.typed + "_", language.font, 32, 1080)[-_BOX_LINES:]
        text = Text("\n".join(lines), language.font, 0.032, align="start")
        y = 0.105 - len(lines) * 0.0216
        return Sprite(Panel(1.18, 0.36), 0, -0.05), Sprite(text, -0.56, y, "left")


def option_list(
    points: Sequence[int], labels: Sequence[str], language: Language, chosen: int | None = None
) -> tuple[tuple[Sprite, ...], tuple[Area, ...]]:
    """Numbered options one below the other, and where each can be clicked."""
    pitch = min(0.08, 0.495 / len(points))
    texts = [fitted(Text(label, language.font, OPTION[0]), OPTION[1]) for label in labels]
    width = max(0.5, *(text.draw(200).width / 200 + 0.14 for text in texts))
    sprites, areas = [], []
    for index, (point, text) in enumerate(zip(points, texts, strict=True)):
        y = 0.155 - (index + 0.5) * pitch
        sprites += [
            Sprite(Panel(width, pitch * 0.88, *_look(point == chosen)), 0, y),
            Sprite(Text(_number(point), language.bold_font, 0.03), 0.05 - width / 2, y),
            Sprite(text, 0.1 - width / 2, y, "left"),
        ]
        areas.append(Area(point_key(point), 0, y, width, pitch))
    return tuple(sprites), tuple(areas)


def _point_row(
    item: Item, language: Language, chosen: int | None
) -> tuple[tuple[Sprite, ...], tuple[Area, ...]]:
    pitch = min(0.2, 1 / (len(item.points) - 1))
    end = pitch * (len(item.points) - 1) / 2
    sprites, areas = [], []
    for index, point in enumerate(item.points):
        x = index * pitch - end
        sprites += [
            Sprite(Panel(0.088, 0.088, *_look(point == chosen)), x),
            Sprite(Text(_number(point), language.bold_font, 0.034), x),
        ]
        areas.append(Area(point_key(point), x, 0, 0.1, 0.1))
    for index, anchor in enumerate(item.labels):
        x = 2 * end * index / (len(item.labels) - 1) - end
        text = fitted(Text(anchor, language.font, ANCHOR[0], INK, ANCHOR[1]), ANCHOR[1])
        sprites.append(Sprite(text, x, -0.06, "top"))
    return tuple(sprites), tuple(areas)


def _look(chosen: bool) -> tuple[str, float, str | None]:
    """A panel's fill, radius and outline. The outline is for those who cannot see the colour."""
    return (_CHOSEN, 0.012, INK) if chosen else (PANEL, 0.012, None)


def _number(point: int) -> str:
    return str(point).replace("-", "−")
