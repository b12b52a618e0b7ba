"""The steps that show the lab's own words or ask something, as the page plays them."""

from ..design.questionnaire import Item, Questionnaire
from ..design.steps import ColourCheck, Consent, Question, TextStep
from ..logformat.answers import MAX_TYPED
from ..running.colourcheck import colour_items
from ..running.questionnaire import item_of
from ..running.screens import Page
from .draft import Draft, Node, either

_SHORT_TEXT = 300  # characters, which still read well centred


def text(draft: Draft, step: TextStep | Consent) -> list[Node]:
    words = step.text.strip()
    return [draft.page(Page(step.title, words, prose=len(words) > _SHORT_TEXT))]


def consent(draft: Draft, step: Consent) -> list[Node]:
    """The question stands under the text, so there is no need to offer the text again."""
    options = [draft.text(f"consent.{name}") for name in ("agree", "decline")]
    asked = {"prompt": draft.text("consent.question"), "options": options}
    return [text(draft, step)[0] | asked | {"type": "consent", "at": draft.entry("consent")}]


def question(draft: Draft, step: Question) -> list[Node]:
    return [{"type": "questions", "items": [_item(draft, item_of(step), "")]}]


def questionnaire(draft: Draft, step: Questionnaire) -> list[Node]:
    items = [_item(draft, item, step.text * (item.type == "scale")) for item in step.items]
    return [{"type": "questions", "items": items}]


def _item(draft: Draft, item: Item, stem: str) -> Node:
    shape = item.model_dump(mode="json", include={"type", "min", "max", "labels"})
    at = draft.entry("answer", name=item.name, **shape)
    return {"at": at, "stem": stem, "text": item.text, "longest": MAX_TYPED, **shape}


def colour_check(draft: Draft, step: ColourCheck) -> list[Node]:
    title, language, items = draft.text("colour_check.title"), draft.seat.language, []
    for item in colour_items(draft.seat, step):
        plates = [
            {"key": key, "label": label, "sprites": draft.placed(item.plate(place, language))}
            for place, (key, label) in enumerate(zip(item.keys, item.labels, strict=True))
        ]
        at = draft.entry("colour", pair=item.pair, place=item.place)
        items.append({"at": at, "plates": plates})
    texts = ("colour_check.text", "browser.colour_check")
    return [
        either(lambda touch: draft.page(Page(title, draft.text(texts[touch])))),
        {"type": "colours", "text": draft.text("colour_check.question"), "items": items},
    ]
