"""The illustrated pages that teach a task and open each run of trials."""

from ...stimuli.language import Language
from ...stimuli.scene import MUTED, Art, Panel, Sprite, Text
from ...stimuli.tasks.task import Task
from ..design.steps import Instructions
from ..design.trial_steps import TrialStep
from .screens import Page
from .seat import Seat


def _arrow(language: Language, x: float, y: float) -> Sprite:
    return Sprite(Text("→", language.bold_font, 0.05, MUTED), x, y)


def _worked(
    seat: Seat, task: Task, example: tuple[Art, str | None], x: float, y: float = 0
) -> list[Sprite]:
    """A trial, an arrow, and the key to press for it, side by side around `x`."""
    (art, answer), language = example, seat.language
    right = x + task.example_width / 2 - 0.11
    sprites = [Sprite(art, x - 0.11, y), _arrow(language, right + 0.06, y)]
    if answer is None:
        return [*sprites, Sprite(Text("✕", language.bold_font, 0.06, MUTED), right + 0.165, y)]
    return sprites + seat.key_map(task).sprites_of(answer, language, right + 0.165, y + 0.03)


def introduction(seat: Seat, task: Task) -> list[Page]:
    language, key_map = seat.language, seat.key_map(task)
    words, about_keys = task.introduction(key_map.labels)
    half, prompt = task.example_width / 2, language.text("page.next")
    trial: tuple[Sprite, ...] = (
        Sprite(Panel(0.21, 0.3), -0.265 - half, -0.1),
        Sprite(Text("+", language.font, 0.07), -0.265 - half, -0.1),
        _arrow(language, -0.085 - half, -0.1),
        *_worked(seat, task, task.examples("keys")[0], 0.11, -0.1),
    )
    if not seat.protocol.timing.fixation_ms:
        trial = tuple(_worked(seat, task, task.examples("keys")[0], 0, -0.1))
    is_later = any(isinstance(step, Instructions) for step in seat.steps[: seat.step - 1])
    title = language.text("instructions.next_title" if is_later else "instructions.title")
    pages = [Page(title, words, prompt, trial)]
    if about_keys:
        pages.append(Page(*about_keys, prompt, key_map.sprites(language, -0.05)))
    return pages


def opening(seat: Seat, step: TrialStep, title: str, progress: float | None = None) -> Page:
    """The rule for the coming trials, with worked examples and what each key stands for."""
    language, task = seat.language, seat.task(step.task)
    examples = task.examples("picture" if step.pictures else step.task)
    rule = language.text("plain.picture") if step.pictures else task.rule_text(step.task)
    if step.is_scored() and not any("points" in item for item in step.items):
        stakes = {
            "points": f"+{step.points}",
            "penalty": f"−{step.penalty}" if step.penalty else "0",
        }
        rule += "\n" + language.text("score.stakes", **stakes)
    elif step.is_scored():
        rule += "\n" + language.text("score.item_stakes")
    places = (-0.31, 0.33) if len(examples) > 1 else (0,)
    worked = [_worked(seat, task, *pair) for pair in zip(examples, places, strict=True)]
    pictures = (
        *(s for row in worked for s in row),
        *seat.key_map(task).sprites(language, -0.275),
    )
    prompt = language.text("page.start")
    return Page(title, rule, prompt, pictures, progress=progress, mouse=step.mouse)


def part_opening(seat: Seat, step: TrialStep) -> Page:
    """The opening of a test block, which is also the break after the one before."""
    name = "page.part" if seat.part == 1 else "page.part_after_break"
    title = seat.language.text(name, part=seat.part, parts=seat.parts)
    return opening(seat, step, title, (seat.part - 1) / seat.parts)
