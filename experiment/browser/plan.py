"""One participant's session, dealt beforehand: a script for the page, and a key for scoring."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from ..design.dealing import rehearse
from ..design.protocol import Protocol
from ..logformat.browser import KEY_VERSION
from ..records.enrolment import design_details, step_details
from ..records.log import software
from ..running.screens import FIXATION_Y, Blank
from ..running.seat import Seat
from ..running.trials import TOGETHER_MS
from . import puzzle_nodes, question_nodes, trial_nodes
from .draft import Draft, Node
from .pictures import Gallery

# A kind of step that is not here must be refused in `limits`.
WRITERS: dict[str, Callable[[Draft, Any], list[Node]]] = {
    "block": trial_nodes.block,
    "colour_check": question_nodes.colour_check,
    "consent": question_nodes.consent,
    "episodes": puzzle_nodes.episodes,
    "instructions": trial_nodes.instructions,
    "list": trial_nodes.block,
    "practice": trial_nodes.practice,
    "puzzles": puzzle_nodes.puzzles,
    "question": question_nodes.question,
    "questionnaire": question_nodes.questionnaire,
    "rest": trial_nodes.rest,
    "text": question_nodes.text,
    "tutorial": puzzle_nodes.tutorial,
}
_TEXTS = ("browser", "feedback", "keys", "mouse", "pause", "question", "score")
_PUZZLE_TEXTS = ("puzzle", "puzzle_result", "skipbo_refusal")


class Plan(NamedTuple):
    """`script` is all that the page needs. `key` is all that `logformat.browser` needs."""

    script: Node
    key: Node


def make_plan(seat: Seat, gallery: Gallery) -> Plan:
    protocol, language = seat.protocol, seat.language
    rehearse(protocol, seat.group, seat.seed)
    if (height_cm := protocol.browser.height_cm) and protocol.screen_width_cm:
        seat.aspect = protocol.screen_width_cm / height_cm  # so that size_deg comes out right
    draft, steps = Draft(seat, gallery), []
    for number, step in enumerate(seat.steps, 1):
        seat.enter(number, step)
        steps.append(WRITERS[step.kind](draft, step))
    sections = _TEXTS + _PUZZLE_TEXTS * bool(draft.boards.values)
    script = {
        "language": language.code,
        "direction": language.direction,
        "texts": {f"{s}.{key}": text for s in sections for key, text in language.texts[s].items()},
        **protocol.browser.model_dump(include={"keyboard", "fullscreen", "height_cm"}),
        "together_ms": TOGETHER_MS,
        "cross": draft.placed(Blank(fixation=True).scene(language).sprites, -FIXATION_Y),
        "steps": steps,
        "looks": draft.looks.values,
        "boards": draft.boards.values,
        "table": puzzle_nodes.table(draft) if draft.boards.values else None,
        "pictures": draft.pictures,
    }
    key = {
        "version": KEY_VERSION,
        "record": _record(seat),
        "entries": draft.entries,
        "facts": draft.facts.values,
        "table_keys": _table_keys(protocol),
    }
    # As they will be after a journey, whether or not they make one.
    return Plan(*json.loads(json.dumps([script, key])))


def _record(seat: Seat) -> Node:
    return {
        **design_details(seat.protocol, seat.group, seat.seed),
        **step_details(seat.steps),
        "versions": {name: software()["versions"].get(name) for name in ("strooplab", "pillow")},
    }


def _table_keys(protocol: Protocol) -> list[str]:
    keys = protocol.skipbo_keys
    return [*keys.hand, *keys.discards, keys.stock, *keys.piles]
