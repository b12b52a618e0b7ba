"""Running the steps that show the lab's own words: texts and consent."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase

from ...stimuli.language import Language
from ...stimuli.lettering import wrap_lines
from ..design.steps import Consent, TextStep
from ..logformat.stopping import DECLINED
from ..records.log import timestamp
from .frontend import Paused, Stopped
from .question_screens import GO_ON, ExperimenterPage, option_list, point_key
from .screens import TEXT_SIZE, TEXT_WIDTH, Page
from .session import Session

LINES_PER_PAGE = 17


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
    *pages, last = _pages(step.title, step.text, session.language) or [Page(step.title)]
    for page in pages:
        session.page(page)
    if isinstance(step, TextStep) and step.wait_for_experimenter:
        await_experimenter(session, ExperimenterPage(last.title, last.text, prose=last.prose))
    else:
        session.page(last)


def await_experimenter(session: Session, page: ExperimenterPage) -> None:
    """Return once the experimenter has typed `GO_ON`. Raises `Stopped` after Escape twice."""
    frontend, keys = session.frontend, (*ascii_lowercase, "space", "return")
    while True:
        try:
            onset, last = frontend.show(page), ("",) * len(GO_ON)
            while last != GO_ON:
                press = frontend.next_press(keys, onset)
                last = (*last[1:], press.key if press else "")
        except Paused:
            session.pause()
        else:
            return


def _choose(session: Session, page: Page, options: Sequence[str]) -> int:
    """Which option was clicked, or picked with a number key, from 0."""
    points = range(1, len(options) + 1)
    pictures, areas = option_list(points, options, session.language)
    keys = (*map(str, points), *(f"num_{point}" for point in points), *map(point_key, points))
    prompt = session.language.text("question.choose")
    key = session.page(replace(page, prompt=prompt, pictures=pictures, areas=areas, keys=keys))
    return int(key[-1]) - 1


def run_consent(session: Session, step: Consent) -> None:
    text = session.language.text
    options = [text(f"consent.{name}") for name in ("agree", "decline", "again")]
    choice = 2
    while choice == 2:
        run_text(session, step)
        choice = _choose(session, Page(step.title, text("consent.question")), options)
    answer = {"step": session.step, "agreed": choice == 0, "time": timestamp()}
    session.log.record.setdefault("consent", []).append(answer)
    if choice != 0:
        raise Stopped(DECLINED)
