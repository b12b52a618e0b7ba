"""The base of every task: what it declares, and what it gets without code of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from math import lcm
from random import Random
from typing import Any, ClassVar, Self

from pydantic import PrivateAttr

from ..errors import suggest
from ..language import Language
from ..scene import PANEL, Art, Montage, Sprite, Text, fitted
from ..settings import Settings, setting
from .contrast import Contrast, label
from .order import shuffled_decks
from .trial import Request, Trial

Condition = Mapping[str, Any]
WIDESCREEN = 16 / 9


class Task(Settings):
    """A task. Set the names below, write `trial`, and annotate any settings of your own.

    - `title`, `method`: its name in a report, and a sentence or two for the Method section.
    - `responses`: the name of each response, with its default key, from left to right.
    - `factors`: each factor with its levels. A block crosses them; name a level twice to double it.
    - `columns`: what the factors and the trials' further `factors` mean, for the codebook.
    - `rotates_keys`: whether the responses rotate over the keys from person to person.
    - `simulated`: the mean and the SD over people, in ms, of each contrast in simulated data.

    >>> from strooplab.stimuli.tasks import Sprite, Task, Text, Trial
    >>> class Parity(Task):
    ...     responses = {"odd": "f", "even": "j"}
    ...     factors = {"digit": [1, 2, 8, 9]}
    ...     def trial(self, condition, rng):
    ...         digit = Text(str(condition["digit"]), self.bold_font, 0.1)
    ...         return Trial([Sprite(digit)], "odd" if condition["digit"] % 2 else "even")
    """

    title: ClassVar[str] = ""
    method: ClassVar[str] = ""
    responses: ClassVar[Mapping[str, str]] = {}
    factors: ClassVar[Mapping[str, Sequence[Any]]] = {}
    columns: ClassVar[Mapping[str, str]] = {}
    rotates_keys: ClassVar[bool] = True
    simulated: ClassVar[Mapping[str, tuple[float, float]]] = {}

    # These come from the task's folder. `rules` are the names by which steps ask for it.
    name: ClassVar[str]
    rules: ClassVar[tuple[str, ...]] = ()
    contrasts: ClassVar[Mapping[str, Contrast]] = {}
    texts: ClassVar[Mapping[str, Mapping[str, str]]] = {}
    digest: ClassVar[str | None] = None  # of a lab's own files
    example_width: ClassVar[float] = 0.32

    keys: list[str] = setting(
        [], "Response keys", "One for each response, from left to right.", form="words"
    )
    _language: Language = PrivateAttr()
    _key_map: int = PrivateAttr(0)
    _aspect: float = PrivateAttr(WIDESCREEN)

    def trial(self, condition: Condition, rng: Random) -> Trial:
        """One trial with these levels of the factors. Take all chance from `rng`."""
        raise NotImplementedError("the task has no trial(self, condition, rng) method")

    def text(self, key: str, /, **values: object) -> str:
        """One of the task's texts, in the session's language."""
        return self.own_texts()[key].format(**values)

    @property
    def bold_font(self) -> str:
        """The font for stimuli: the protocol's, or else the language's bold one."""
        return self._language.word_font or self._language.bold_font

    @property
    def order(self) -> tuple[str, ...]:
        """This participant's responses, from the leftmost key to the rightmost."""
        names = tuple(self.response_keys())
        turn = self._key_map % self.key_maps()
        return names[turn:] + names[:turn]

    # The rest is not public. Stroop'd overrides parts of it.

    def seated(self, language: Language, key_map: int = 0, aspect: float = WIDESCREEN) -> Self:
        """The task as one participant meets it. `aspect` is the screen's width over its height."""
        task = self.model_copy(update={"keys": self.keys or list(self.response_keys().values())})
        task._language, task._key_map, task._aspect = language, key_map, aspect
        return task

    @property
    def language(self) -> Language:
        return self._language

    def response_keys(self) -> Mapping[str, str]:
        return self.responses

    def description(self, requests: Sequence[Request]) -> str:
        """The sentences for a Method section, about a protocol with these test steps."""
        return self.method

    def key_maps(self) -> int:
        return len(self.response_keys()) if self.rotates_keys else 1

    def own_texts(self) -> Mapping[str, str]:
        language = self._language
        translated = None if self.digest else language.texts.get(self.name)
        codes = (language.code, language.code.split("-")[0])
        return translated or next((self.texts[c] for c in codes if c in self.texts), {})

    def conditions(self, request: Request) -> list[Condition]:
        """The shortest list that has every condition in its right share."""
        found = [
            condition
            for item in request.items or [{}]
            for condition in self.expand(item, request.rule) * int(item.get("count", 1))
        ]
        if request.congruency:
            return [c for c in found if c.get("congruency") == request.congruency]
        found = [c for c in found if request.neutral or c.get("congruency") != "neutral"]
        if request.congruent_share is None:
            return found
        share = Fraction(request.congruent_share).limit_denominator(100)
        sides = [[c for c in found if (c.get("congruency") == "congruent") == s] for s in (1, 0)]
        if not all(sides) or not 0 < share < 1:
            raise ValueError(
                "congruent_share needs both congruent and other trials. Remove it, or use a "
                "share between 0 and 1."
            )
        each = (share / len(sides[0]), (1 - share) / len(sides[1]))
        total = lcm(*(part.denominator for part in each))
        return sides[0] * int(each[0] * total) + sides[1] * int(each[1] * total)

    def expand(self, item: Condition, rule: str) -> list[Condition]:
        """A row of an item table, crossed with the factors that it leaves open."""
        if "picture" in item or "ink" in item.keys() - self.factors.keys():
            raise ValueError(f"{self.name} shows no picture and has no ink. Remove that column.")
        levels = {name: list(own) for name, own in self.factors.items()}
        for name in levels.keys() & item.keys():
            if not (named := [level for level in levels[name] if label(level) == item[name]]):
                known = map(label, levels[name])
                raise ValueError(f'{name} cannot be "{item[name]}". {suggest(item[name], known)}')
            levels[name] = named[:1]
        return [{**item, **dict(zip(levels, c, strict=True))} for c in product(*levels.values())]

    def unit(self, request: Request) -> tuple[int, str]:
        """The fewest trials that can be balanced, and over what. Raises ValueError if none can."""
        if request.equal_frequency:
            raise ValueError("equal_frequency is for Stroop'd cards. Remove it.")
        if not (conditions := self.conditions(request)):
            raise ValueError("it has no trials of the kind asked for. Check its items and counts.")
        return len(conditions), "the items" if request.items else " and ".join(self.factors)

    def deal(self, request: Request, rng: Random) -> list[Trial]:
        """The trials, deck by deck. A block begins with one more, to warm up."""
        deck = self.conditions(request)
        dealt = list(islice(shuffled_decks(deck, rng), request.trials))
        dealt = [rng.choice(deck)] * (request.kind == "block") + dealt
        return [self._trial_for(condition, rng) for condition in dealt]

    def _trial_for(self, condition: Condition, rng: Random) -> Trial:
        trial = self.trial(dict(condition), rng)
        if not isinstance(trial, Trial):
            raise TypeError(f"trial() must return a Trial, not {trial!r:.40}")
        factors = {"task": self.name, **condition, **trial.factors}
        for name in ("count", "card"):
            factors.pop(name, None)
        return replace(trial, marker=int(factors.pop("marker", trial.marker)), factors=factors)

    def orders(self, request: Request) -> bool:
        """Whether `deal` has already put this block into a balanced order."""
        return False

    def reordered(self, trials: list[Trial]) -> list[Trial]:
        """Mend whatever in the trials depends on their order."""
        return trials

    def part(self, trial: Trial, name: str) -> Sequence[Sprite]:
        """The trial's `cue`, its `target` alone, or its `distractor` alone."""
        key = "cue_ms" if name == "cue" else "soa_ms"
        raise ValueError(f"{self.name} has no {name} to show by itself. Remove {key}.")

    def response_area(self, response: str) -> tuple[float, float, float, float] | None:
        """The centre and size of the part of the stimulus that a mouse clicks, if there is one."""
        return None

    def response_name(self, response: str) -> str:
        return self.text(response)

    def response_art(self, response: str, teaching: bool) -> Art | None:
        """The picture above a response's key. With None the keys are not shown."""
        name = fitted(Text(self.response_name(response), self._language.bold_font, 0.026), 0.115)
        return Montage((Sprite(name),), 0.13, 0.15, PANEL) if teaching else None

    def examples(self, rule: str) -> list[tuple[Art, str | None]]:
        """One or two small pictures of trials, each with its answer. The hard sort comes first."""
        rng = Random(0)
        found: dict[str | None, Art] = {}
        conditions = self.conditions(Request("practice", rule, 1))
        for condition in sorted(conditions, key=lambda c: c.get("congruency") != "incongruent"):
            trial = self._trial_for(condition, rng)
            art: Art = Montage(trial.picture(), self.example_width, 0.2, "#14171c", zoom=0.4)
            found.setdefault(trial.answer, art)
        return [(art, answer) for answer, art in found.items()][:2]

    def rule_text(self, rule: str) -> str:
        return self.text("rule")

    def browser_rule_text(self, rule: str, touch: bool) -> str:
        return self.rule_text(rule)

    def introduction(self, labels: Sequence[str]) -> tuple[str, tuple[str, str] | None]:
        """The welcome page's text, and the title and text of a page about the keys, if any."""
        return self.text("instructions" if "instructions" in self.own_texts() else "rule"), None

    def advice(self, trial: Trial, label: str) -> str:
        """What to say after an error in practice. `label` is the right key's."""
        if trial.answer is None or "advice" not in self.own_texts():
            return ""
        return self.text("advice", response=self.response_name(trial.answer), key=label)

    def planted(self, given: Mapping[str, float]) -> dict[str, float]:
        """The mean of each of the task's effects in simulated data."""
        return {name: given.get(name, self.simulated_ms(name)[0]) for name in self.contrasts}

    def simulated_ms(self, name: str) -> tuple[float, float]:
        return self.simulated.get(name, (0.0, 10.0))

    def costs(self, row: Mapping[str, Any]) -> dict[str, float]:
        """How much of each effect a simulated response to this trial bears."""
        cells = {name: contrast.cell(row) for name, contrast in self.contrasts.items()}
        return {name: c.sign / len(self.contrasts[name].cells) for name, c in cells.items() if c}
