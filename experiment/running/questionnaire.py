"""Asking items one at a time: a questionnaire's, or the single one of a `question` step."""

import unicodedata
from dataclasses import replace
from string import digits

from ..design.questionnaire import Item, Questionnaire
from ..design.steps import Question
from ..logformat.answers import MAX_TYPED
from .frontend import TYPED, Paused
from .question_screens import BACK, NEXT, SKIP, ItemPage, point_key
from .session import Session

_DIGITS = (*digits, *(f"num_{digit}" for digit in digits))
_ARROWS = {"left": -1, "up": -1, "right": 1, "down": 1}

Answer = str | int | None


def run_questionnaire(session: Session, step: Questionnaire) -> None:
    """A resumed session goes on at the first item that was neither answered nor skipped."""
    answers, items = session.log.record.setdefault("answers", {}), step.items
    at = next((n for n, item in enumerate(items) if item.name not in answers), len(items))
    while at < len(items):
        item = items[at]
        buttons = (BACK,) * (at > 0) + (SKIP, NEXT)
        page = _page(session, item, buttons)
        stem = step.text if item.type == "scale" else ""
        page = replace(page, title=stem, progress=at / len(items), questionnaire=step.name)
        key, answer = _ask(session, _filled(page, answers.get(item.name)))
        if key == BACK:
            at -= 1
            continue
        answers[item.name] = answer
        if session.log.durable:
            session.log.save()
        at += 1


def item_of(step: Question) -> Item:
    fields = {"type": "number", "min": step.min, "max": step.max}
    if step.choices:
        fields = {"type": "choice", "max": len(step.choices), "labels": tuple(step.choices)}
    return Item.model_validate({"name": step.name, "text": step.text, **fields})


def run_question(session: Session, step: Question) -> None:
    """A choice is taken as soon as it is picked, with no Enter."""
    page = _page(session, item_of(step), (SKIP,) if step.choices else (SKIP, NEXT))
    session.log.record.setdefault("answers", {})[step.name] = _ask(session, page)[1]


def _page(session: Session, item: Item, buttons: tuple[str, ...]) -> ItemPage:
    keys = [SKIP, NEXT, "num_enter", BACK, *(f"button {key}" for key in buttons)]
    if item.type == "text":
        prompt, keys = "questionnaire.type", [*keys, TYPED]
    elif item.type == "number":
        prompt, keys = "question.number", [*keys, *_DIGITS]
    elif NEXT not in buttons:
        prompt, keys = "question.choose_or_skip", [*keys, *_DIGITS]
    elif item.min < 0:  # Number keys would make one half of the scale easier to reach.
        prompt, keys = "questionnaire.point", [*keys, *_ARROWS]
    else:
        prompt, keys = "questionnaire.pick", [*keys, *_DIGITS, *_ARROWS]
    keys += map(point_key, item.points)
    words = session.language.text(prompt, min=item.min, max=item.max)
    return ItemPage("", item.text, words, keys=tuple(keys), item=item, buttons=buttons)


def _filled(page: ItemPage, answer: Answer) -> ItemPage:
    if answer is None:
        return page
    if page.item.type == "choice":
        return replace(page, point=page.item.labels.index(str(answer)) + 1)
    return (
        replace(page, point=int(answer)) if page.item.points else replace(page, typed=str(answer))
    )


def _answer(page: ItemPage) -> Answer:
    """The answer on the page, or None if it has none that the item can take."""
    item = page.item
    if item.type == "text":
        return unicodedata.normalize("NFC", page.typed).strip() or None
    if item.type == "number":
        return int(page.typed) if page.typed and item.min <= int(page.typed) <= item.max else None
    if item.type == "choice" and page.point is not None:
        return item.labels[page.point - 1]
    return page.point


def _ask(session: Session, page: ItemPage) -> tuple[str, Answer]:
    """Return how the item was left (NEXT, SKIP or BACK), and its answer."""
    frontend, since = session.frontend, None
    while True:
        try:
            onset = frontend.show(page)
            # Keys typed while the page was redrawn count too.
            since = onset if since is None else since
            press = frontend.next_press(page.keys, since)
        except Paused:
            session.pause()
            since = None
            continue
        pressed = press.key if press else SKIP
        key = NEXT if pressed == "num_enter" else pressed.removeprefix("button ")
        if pressed == BACK and page.typed and not page.item.points:
            page = replace(page, typed=page.typed[:-1])
        elif key in (SKIP, BACK):
            if key in page.buttons:
                return key, None
        elif key != NEXT:
            page = _edited(page, key)
        elif _answer(page) is None and page.item.type == "number":
            limits = {"min": page.item.min, "max": page.item.max}
            objection = session.language.text("question.out_of_range", **limits)
            page = replace(page, typed="", objection=objection)
        if (key == NEXT or NEXT not in page.buttons) and (answer := _answer(page)) is not None:
            return NEXT, answer


def _edited(page: ItemPage, key: str) -> ItemPage:
    points = page.item.points
    if page.item.type == "text":
        return replace(page, typed=(page.typed + key.removeprefix(TYPED))[:MAX_TYPED])
    if page.item.type == "number":
        return replace(page, typed=(page.typed + key[-1])[:6], objection="")
    if key in _DIGITS:
        # 1 and then 0 make 10.
        typed = next((t for t in (page.typed + key[-1], key[-1]) if int(t) in points), "")
        return replace(page, point=int(typed), typed=typed[-2:]) if typed else page
    if key not in _ARROWS:
        point = next(point for point in points if point_key(point) == key)
    elif page.point is None:
        point = points[0] if _ARROWS[key] > 0 else points[-1]
    else:
        point = min(max(page.point + _ARROWS[key], points[0]), points[-1])
    return replace(page, point=point, typed="")
