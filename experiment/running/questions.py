"""Running the steps that show the lab's own words: texts, consent and questions."""

from collections.abc import Sequence
from dataclasses import replace
from string import digits

from ...stimuli.language import Language
from ...stimuli.lettering import wrap_lines
from ...stimuli.scene import Panel, Sprite, Text
from ...stimuli.stroopd.art import KeyCap
from ..design.steps import Consent, Question, TextStep
from ..logformat.stopping import DECLINED
from ..records.log import timestamp
from .frontend import Paused, Stopped
from .screens import TEXT_SIZE, TEXT_WIDTH, Page
from .session import Session

LINES_PER_PAGE = 17
_SKIP = "tab"
_ENTER = ("return", "num_enter")
_DIGITS = (*digits, *(f"num_{digit}" for digit in digits))


def _pages(title: str, text: str, language: Language) -> list[Page]:
    # A little narrower than the page, so that no screen's rounding breaks a line again.
    lines = wrap_lines(
        text.strip().expandtabs(4), language.font, TEXT_SIZE * 1000, TEXT_WIDTH * 950
    )
    starts = range(0, len(lines), LINES_PER_PAGE)
    pages = []
    for number, start in enumerate(starts, 1):
        prompt = language.text("page.next") + (f"  ({number}/{len(starts)})" * (len(starts) > 1))
        body = "\n".join(lines[start : start + LINES_PER_PAGE]).strip("\n")
        pages.append(Page(title, body, prompt, prose=len(lines) > 6))
    return pages


def run_text(session: Session, step: TextStep | Consent) -> None:
    for page in _pages(step.title, step.text, session.language):
        session.page(page)


def choose(
    session: Session, page: Page, options: Sequence[str], optional: bool = False
) -> int | None:
    """Which option was picked with a number key, from 0, or None if an optional one was skipped."""
    language = session.language
    pitch = min(0.08, 0.56 / len(options))
    pictures: list[Sprite] = []
    for index, option in enumerate(options):
        y = 0.12 - index * pitch
        pictures += [
            Sprite(KeyCap(str(index + 1), language.bold_font), -0.36, y),
            Sprite(
                Text(option, language.font, TEXT_SIZE, width=0.95, align="start"), -0.31, y, "left"
            ),
        ]
    numbers = digits[1 : len(options) + 1]
    keys = (*numbers, *(f"num_{number}" for number in numbers), *[_SKIP] * optional)
    prompt = language.text("question.choose_or_skip" if optional else "question.choose")
    key = session.page(replace(page, prompt=prompt, pictures=tuple(pictures), keys=keys))
    return None if key == _SKIP else int(key[-1]) - 1


def run_consent(session: Session, step: Consent) -> None:
    text = session.language.text
    options = [text(f"consent.{name}") for name in ("agree", "decline", "again")]
    choice: int | None = 2
    while choice == 2:
        run_text(session, step)
        choice = choose(session, Page(step.title, text("consent.question")), options)
    answer = {"step": session.step, "agreed": choice == 0, "time": timestamp()}
    session.log.record.setdefault("consent", []).append(answer)
    if choice != 0:
        raise Stopped(DECLINED)


def run_question(session: Session, step: Question) -> None:
    answer: str | int | None
    if step.choices:
        choice = choose(session, Page("", step.text), step.choices, optional=True)
        answer = None if choice is None else step.choices[choice]
    else:
        answer = _number(session, step)
    session.log.record.setdefault("answers", {})[step.name] = answer


def _number(session: Session, step: Question) -> int | None:
    language, frontend = session.language, session.frontend
    typed, objection, since = "", "", None
    prompt = language.text("question.number", min=step.min, max=step.max)
    while True:
        box = (
            Sprite(Panel(0.36, 0.11)),
            Sprite(Text(typed + "_", language.bold_font, 0.06)),
            Sprite(Text("" if typed else objection, language.font), 0, -0.11),
        )
        page = Page("", step.text, prompt, box, (_SKIP, *_ENTER, "backspace", *_DIGITS))
        try:
            onset = frontend.show(page)
            # Keys typed while the box was redrawn count too.
            since = onset if since is None else since
            press = frontend.next_press(page.keys, since)
        except Paused:
            session.pause()
            since = None
            continue
        if press is None or press.key == _SKIP:
            return None
        if press.key in _ENTER:
            if typed and step.min <= int(typed) <= step.max:
                return int(typed)
            typed = ""
            objection = language.text("question.out_of_range", min=step.min, max=step.max)
        elif press.key == "backspace":
            typed = typed[:-1]
        elif len(typed) < 6:
            typed += press.key[-1]
