"""A round as the first release's routes deal it, which is how its page's runs are scored."""

import io
import secrets
import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...stimuli.errors import StrooplabError
from ...stimuli.language import Language
from ...stimuli.scene import Art
from ...stimuli.stroopd.art import CardFace, HandCard
from ...stimuli.stroopd.cards import Card, Colour, Kind, required_colour
from ...stimuli.tasks.trial import Trial
from ..design.counterbalance import Group, seeded, steps_for
from ..design.dealing import Run, deal, trial_stream
from ..design.keys import key_label
from ..design.protocol import Protocol
from ..design.timing import ERROR_FEEDBACK

_PIXELS = 1100  # to the scene's unit: a card is 660 high, which is sharp on a phone


@dataclass(frozen=True)
class Part:
    run: Run
    phase: str

    def cards(self) -> list[tuple[Trial, int | None]]:
        """Each card with its place in the run. A warm-up has none."""
        warmup = [(self.run.warmup, None)] if self.run.warmup else []
        return [*warmup, *((trial, place) for place, trial in enumerate(self.run.trials, 1))]


@dataclass(frozen=True)
class Deal:
    """The same seed gives the same parts, so a run can be scored after a restart."""

    protocol: Protocol
    group: Group
    seed: int
    class_version: int

    @cached_property
    def parts(self) -> list[Part]:
        parts = []
        for number, step in enumerate(steps_for(self.protocol, self.group), 1):
            if step.kind not in ("practice", "list", "block") or not self._is_card(step.rule):
                raise StrooplabError(
                    f"{self.protocol.name}, step {number}: the classroom page shows only Stroop'd "
                    "practice, lists and blocks. Remove this step, or use `strooplab run`."
                )
            practice = step.kind == "practice"
            stream = trial_stream(self.seed, number, *[0] * practice)
            if self.class_version == 1:
                # A page may still hold an unsent run, which was dealt from this stream.
                stream = seeded(self.seed, number)
            run = deal(self.protocol, step, self.group, stream)
            parts.append(Part(run, "practice" if practice else "test"))
        return parts

    def _is_card(self, rule: str) -> bool:
        return "ink" in self.protocol.task(rule).rules


class Gallery:
    """Pictures under names that give nothing away, each drawn once."""

    def __init__(self) -> None:
        self._prefix = secrets.token_hex(4)
        self._names: dict[Art, str] = {}
        self._art: dict[str, Art] = {}
        self._drawing = threading.Lock()
        self.drawn: dict[str, bytes] = {}

    def url(self, art: Art) -> str:
        if art not in self._names:
            self._names[art] = name = f"{self._prefix}-{len(self._names)}.webp"
            self._art[name] = art
        return f"/cards/{self._names[art]}"

    def draw(self, name: str) -> bytes | None:
        with self._drawing:
            if name in self._art and name not in self.drawn:
                file = io.BytesIO()
                self._art[name].draw(_PIXELS).save(file, "WEBP", quality=90, method=2)
                self.drawn[name] = file.getvalue()
        return self.drawn.get(name)


def plan(deal: Deal, gallery: Gallery) -> dict[str, Any]:
    """All that the page needs to play a round with no network. Only practice has the answers."""
    protocol, language, parts = deal.protocol, deal.protocol.load_language(), deal.parts
    patch, task = protocol.hand == "patches", parts[0].run.task
    tests = [part for part in parts if part.phase == "test"]

    def title(part: Part) -> str:
        if part.phase == "practice":
            return language.text("practice.title")
        return language.text("student.part", part=tests.index(part) + 1, parts=len(tests))

    def shown(trial: Trial, part: Part) -> dict[str, str]:
        image = {"image": gallery.url(trial.shows[0].art)}
        solution = _solution(trial.factors["task"], Colour(str(trial.answer)), language)
        return image | (solution if part.phase == "practice" else {})

    timing = protocol.timing
    return {
        "timing": timing.model_dump(exclude_none=True)
        | {"error_feedback_ms": timing.feedback_ms * ERROR_FEEDBACK},
        "hand": [
            {
                "colour": colour,
                "name": language.colour_words[colour],
                "key": key,
                "label": key_label(key, language),
                "image": gallery.url(HandCard(colour, language, patch, not patch, 0.3)),
            }
            for key, colour in zip(task.keys, map(Colour, task.order), strict=True)
        ],
        "parts": [
            {
                "title": title(part),
                "rule": language.text(f"rule.{part.run.rule}"),
                "examples": [
                    {"image": gallery.url(CardFace(card, language))}
                    | _solution(card.kind.task, required_colour(card), language)
                    for card in _examples(part.run.rule, patch)
                ],
                "cards": [shown(trial, part) for trial, _ in part.cards()],
            }
            for part in parts
        ],
    }


def _solution(rule: str, answer: Colour, language: Language) -> dict[str, str]:
    advice = language.text(f"student.{rule}", colour=language.colour_words[answer])
    return {"answer": answer, "advice": advice}


def _examples(task: str, coloured: bool) -> list[Card]:
    word = None if task == "keys" else Colour.RED
    kinds = [kind for kind in Kind if task in ("mixed", kind.task)] or [Kind.SPLATTER]
    return [Card(kind, word, Colour.GREEN, Colour.BLUE if coloured else None) for kind in kinds]
