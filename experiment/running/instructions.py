"""The illustrated pages that teach a task and open each run of trials."""

from ...stimuli.language import Language
from ...stimuli.scene import MUTED, Art, Panel, Sprite, Text
from ...stimuli.tasks.task import Task
from .screens import Page
from .session import Session


def _arrow(language: Language, x: float, y: float) -> Sprite:
    return Sprite(Text("→", language.bold_font, 0.05, MUTED), x, y)


def _worked(
    session: Session, task: Task, example: tuple[Art, str | None], x: float, y: float = 0
) -> list[Sprite]:
    """A trial, an arrow, and the key to press for it, side by side around `x`."""
    (art, answer), language = example, session.language
    right = x + task.example_width / 2 - 0.11
    sprites = [Sprite(art, x - 0.11, y), _arrow(language, right + 0.06, y)]
    if answer is None:
        return [*sprites, Sprite(Text("✕", language.bold_font, 0.06, MUTED), right + 0.165, y)]
    return sprites + session.key_map(task).sprites_of(answer, language, right + 0.165, y + 0.03)


def introduction(session: Session, task: Task) -> list[Page]:
    language, key_map = session.language, session.key_map(task)
    words, about_keys = task.introduction(key_map.labels)
    half, prompt = task.example_width / 2, language.text("page.next")
    trial = (
        Sprite(Panel(0.21, 0.3), -0.265 - half, -0.1),
        Sprite(Text("+", language.font, 0.07), -0.265 - half, -0.1),
        _arrow(language, -0.085 - half, -0.1),
        *_worked(session, task, task.examples("keys")[0], 0.11, -0.1),
    )
    pages = [Page(language.text("instructions.title"), words, prompt, trial)]
    if about_keys:
        pages.append(Page(*about_keys, prompt, key_map.sprites(language, -0.05)))
    return pages


def opening(session: Session, rule: str, title: str, progress: float | None = None) -> Page:
    """The rule for the coming trials, with worked examples and what each key stands for."""
    language, task = session.language, session.task(rule)
    examples = task.examples(rule)
    places = (-0.3, 0.32) if len(examples) > 1 else (0,)
    worked = [_worked(session, task, *pair) for pair in zip(examples, places, strict=True)]
    pictures = (
        *(s for row in worked for s in row),
        *session.key_map(task).sprites(language, -0.275),
    )
    return Page(
        title, task.rule_text(rule), language.text("page.start"), pictures, progress=progress
    )


def part_opening(session: Session, rule: str) -> Page:
    """The opening of a test block, which is also the break after the one before."""
    name = "page.part" if session.part == 1 else "page.part_after_break"
    title = session.language.text(name, part=session.part, parts=session.parts)
    return opening(session, rule, title, (session.part - 1) / session.parts)
