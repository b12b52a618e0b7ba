"""Stroop'd: answer a paint splatter with its ink, and a speech bubble with its word."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isclose, radians, tan
from random import Random
from typing import Any, ClassVar, cast

from ...errors import StrooplabError
from ...language import Language
from ...lettering import capital_height
from ...scene import Art, Montage, Panel, Sprite, Text, fitted
from ...stroopd.art import GREY, PLATE, WHITE, CardBack, CardFace, HandCard
from ...stroopd.cards import Card, Colour, Kind, required_colour
from ...stroopd.scoring import lures
from ..task import Condition, Task
from ..trial import Request, Trial
from .art import FramedPicture
from .items import expand
from .sequences import KINDS, Dealer, Pairs, unit
from .settings import DEFAULT_KEYS, StroopdSettings

CARD_HEIGHT = 0.6
_HAND_HEIGHT = 0.16
_PLAIN_SIZE = 0.1
_BAR = "XXXX"  # carries the ink while the word is not shown
_BUILT_IN = {str(colour): colour for colour in Colour}
_SIGN = {"congruent": -1, "neutral": 0, "incongruent": 1}
# Effects that are the sum of two others, with the first one's share where only the sum is given.
_SUMS = {
    "stroop": ("interference", "facilitation", 0.8),
    "load_interaction": ("planning_interaction", "memory_interaction", 0.5),
}
# What each load adds to a simulated Stroop effect.
_LOADS = {
    "plan": {"load_interaction": 0.5},
    "control": {"load_interaction": -0.5},
    "memory": {"load_interaction": -0.5, "memory_interaction": 1},
}


class Stroopd(Task, StroopdSettings):
    title = "Stroop'd"
    rules = ("ink", "word", "mixed", "keys")
    simulated: ClassVar = {
        "interference": (60.0, 20.0),
        "facilitation": (15.0, 10.0),
        "reverse_stroop": (30.0, 15.0),
        "switch_cost": (90.0, 30.0),
        "mixing_cost": (70.0, 30.0),
    }
    example_width = 0.21

    def response_keys(self) -> Mapping[str, str]:
        return dict(zip(self.colour_names(), DEFAULT_KEYS[len(self.colours)], strict=True))

    def description(self, requests: Sequence[Request]) -> str:
        own = [request for request in requests if request.rule in KINDS]
        items = [item for request in own for item in request.items or [{"word": "any"}]]
        size = f", with capitals {self.size_deg:g}° high" if self.size_deg else ""
        word = "a card with a word in coloured ink"
        if self.display == "plain":
            word = f"a word in coloured ink on a dark ground{size}"
        shown = dict.fromkeys(
            "a picture in a coloured frame"
            + ", with a word in that colour on top" * ("word" in item)
            if "picture" in item
            else word
            for item in items
        )
        kinds = {kind for request in own for kind in KINDS[request.rule]}
        answer = "that colour" if Kind.SPLATTER in kinds else "the colour that the word named"
        if len(kinds) > 1:
            marks = ("on a paint splatter", "on a speech bubble")
            ink, named = marks if self.display == "card" else ("in ink blocks", "in word blocks")
            answer = f"the ink's colour {ink}, and for the colour that the word named {named}"
        elif Kind.SPLATTER in kinds and list(shown) == [word]:
            answer = "the ink's colour"
        trial = f"Each trial showed {', or '.join(shown)}."
        return f"{trial} Participants gave the response for {answer}." if own else ""

    def _colours(self, names: Sequence[str]) -> tuple[Colour, ...]:
        """The engine only compares colours, so a lab's own can stand in for its four."""
        return tuple(cast(Colour, _BUILT_IN.get(name, name)) for name in names)

    @property
    def pairs(self) -> Pairs:
        """The outer and the inner keys' colours: each pair has one finger of each hand."""
        a, b, c, d = self._colours(self.order)
        return (a, d), (b, c)

    def expand(self, item: Condition, rule: str) -> list[Condition]:
        if self.background == "chain":
            raise ValueError('items cannot have background = "chain". Use "grey".')
        if "picture" in item and rule not in ("ink", "keys"):
            raise ValueError('a picture is answered by its frame. Use task = "ink".')
        if self._word_size() * len(item.get("word", "")) * 0.75 > 1.7:
            raise ValueError("the word would be wider than the screen. Lower size_deg.")
        cards = expand(item, rule, self.colour_names(), self._language)
        return [condition | {"congruency": condition["card"].congruency} for condition in cards]

    def unit(self, request: Request) -> tuple[int, str]:
        if self.display == "plain" and request.rule == "mixed":
            raise ValueError('a mixed block needs the card to give the rule. Use display = "card".')
        if request.items:
            return super().unit(request)
        pairing = "pairs" if self.in_pairs() else "all"
        return unit(request, pairing, self.background == "chain", len(self.colours))

    def orders(self, request: Request) -> bool:
        return not request.items

    def deal(self, request: Request, rng: Random) -> list[Trial]:
        if request.items:
            return self._dressed(super().deal(request, rng), request)
        pairs, colours = self.pairs if self.in_pairs() else None, self._colours(self.colour_names())
        dealer = Dealer(pairs, self.background == "chain", rng, colours)
        deal = {"block": dealer.block, "practice": dealer.practice, "list": dealer.card_list}
        faces, hand = deal[request.kind](request), self._hand_cells()
        return self._dressed([card_trial(*f, self._language, hand) for f in faces], request)

    def trial(self, condition: Condition, rng: Random) -> Trial:
        word = condition.get("word", "")
        return card_trial(condition["card"], 1, word, self._language, {})

    def _hand_cells(self) -> dict[str, str]:
        return {"hand": self.hand, "hand_order": " ".join(self.order)}

    def _dressed(self, trials: list[Trial], request: Request) -> list[Trial]:
        """The trials with the lab's words and pictures, and as the display shows them."""
        if self.display == "card" and not request.items:
            return trials
        longest = sorted(
            {item.get("word", "") for item in request.items}, key=lambda w: (-len(w), w)
        )
        dressed, hand = [], self._hand_cells()
        for trial in trials:
            face = cast(CardFace, trial.shows[0].art)
            if request.items:
                face = replace(face, text=trial.factors["_shown"], among=tuple(longest[:5]))
            art = self._displayed(face)
            if picture := trial.factors.get("picture"):
                art = FramedPicture(request.folder / picture, face.word, face.ink, self.bold_font)
            factors = {name: value for name, value in trial.factors.items() if name != "_shown"}
            factors |= hand if art is face else {**hand, "artwork": None}
            dressed.append(replace(trial, shows=(Sprite(art),), factors=factors))
        return dressed

    def _displayed(self, face: CardFace) -> Art:
        if self.display == "card":
            return face
        return Text(face.word, self.bold_font, self._word_size(), face.ink)

    def _word_size(self) -> float:
        """The type size, in screen heights, at which a capital letter spans `size_deg`."""
        if not (self.size_deg and self.screen_width_cm and self.distance_cm):
            return _PLAIN_SIZE * (self.display == "plain")
        capital_cm = 2 * self.distance_cm * tan(radians(self.size_deg) / 2)
        return (
            capital_cm
            * max(1, self._aspect)
            / self.screen_width_cm
            / capital_height(self.bold_font)
        )

    def reordered(self, trials: list[Trial]) -> list[Trial]:
        """Each kind's two artworks take turns."""
        shown = Counter[Kind]()
        for place, trial in enumerate(trials):
            if isinstance(face := trial.shows[0].art, CardFace):
                shown[face.card.kind] += 1
                artwork = 1 + shown[face.card.kind] % 2
                factors = {**trial.factors, "artwork": f"{face.card.kind}{artwork}"}
                shows = (Sprite(replace(face, artwork=artwork)),)
                trials[place] = replace(trial, shows=shows, factors=factors)
        return trials

    def part(self, trial: Trial, name: str) -> Sequence[Sprite]:
        """The cue is the card with no word. The word alone is white; the ink alone is a bar."""
        art = trial.shows[0].art
        shows_ink = (name == "target") == (trial.factors["task"] == "ink")
        if isinstance(art, CardFace):
            if name == "cue" or shows_ink:
                return [Sprite(replace(art, text=_BAR * (name != "cue")))]
            return [Sprite(replace(art, card=replace(art.card, ink=None), text=art.word))]
        if isinstance(art, Text) and name != "cue":
            return [Sprite(replace(art, text=_BAR) if shows_ink else replace(art, colour=WHITE))]
        return super().part(trial, name)

    def response_art(self, response: str, teaching: bool) -> Art | None:
        if self.hand == "memorised" and not teaching:
            return CardBack(_HAND_HEIGHT) if self.display == "card" else None
        patch, label = self.hand != "labels", self.hand != "patches"
        return HandCard(self._colours([response])[0], self._language, patch, label, _HAND_HEIGHT)

    def examples(self, rule: str) -> list[tuple[Art, str | None]]:
        ink, *others, word = self._colours(self.order)
        if rule == "picture":
            return [(Panel(0.21, 0.16, GREY, 0, self._language.palette[ink], 0.012), ink)]
        background = others[0] if self.background == "chain" else None
        cards = [Card(k, None if rule == "keys" else word, ink, background) for k in KINDS[rule]]
        faces = [CardFace(card, self._language, 0.3) for card in cards]
        return [(self._small(face), required_colour(face.card)) for face in faces]

    def _small(self, face: CardFace) -> Art:
        word = fitted(Text(face.word, self.bold_font, 0.05, face.ink), 0.18)
        return face if self.display == "card" else Montage((Sprite(word),), 0.21, 0.15, PLATE)

    def rule_text(self, rule: str) -> str:
        return self._language.text(f"{'rule' if self.display == 'card' else 'plain'}.{rule}")

    def browser_rule_text(self, rule: str, touch: bool) -> str:
        """The window's words stay as they are, since labs have studies under way with them."""
        text = self._language.text
        words = text("browser.print_colour") if touch and rule == "keys" else self.rule_text(rule)
        return words + ("\n" + text("browser.background")) * (self.display == "card")

    def introduction(self, labels: Sequence[str]) -> tuple[str, tuple[str, str]]:
        text, keys = self._language.text, "  ".join(labels)
        if self.display == "card" and len(labels) == 4:
            fingers = text("instructions.hand", keys=keys)
            fingers += ("\n" + text("instructions.memorise")) * (self.hand == "memorised")
            return text("instructions.text"), (text("instructions.hand_title"), fingers)
        fingers = text("plain.fingers", keys=keys)
        fingers += ("\n" + text("plain.memorise")) * (self.hand == "memorised")
        return text("plain.text"), (text("plain.title"), fingers)

    def response_name(self, response: str) -> str:
        return self._language.colour_words[self._colours([response])[0]]

    def advice(self, trial: Trial, label: str) -> str:
        colour = self.response_name(str(trial.answer))
        return self._language.text(f"feedback.{trial.factors['task']}", colour=colour, key=label)

    def planted(self, given: Mapping[str, float]) -> dict[str, float]:
        effects = super().planted(given)
        for total, (first, second, share) in _SUMS.items():
            if total in given:
                if second not in given:
                    effects[second] = given[total] - given.get(first, share * given[total])
                if first not in given:
                    effects[first] = given[total] - effects[second]
            both = effects[first] + effects[second]
            effects[total] = given.get(total, both)
            if not isclose(effects[total], both, abs_tol=1e-6):
                raise StrooplabError(
                    f"--effect: {total} is {first} plus {second}, here {both:g} ms. "
                    "Give two of the three."
                )
        return effects

    def costs(self, row: Mapping[str, Any]) -> dict[str, float]:
        """These contrasts share their trials, so each cost is set to leave the others alone."""
        sign = _SIGN[row["congruency"]]
        costs = {"reverse_stroop": sign / 2}
        if row["task"] == "ink":
            costs = {
                "interference" if sign > 0 else "facilitation": sign,
                "sequence": -sign * _SIGN.get(row.get("previous_congruency", ""), 0) / 4,
            }
            costs |= {k: sign * part / 2 for k, part in _LOADS.get(row.get("load", ""), {}).items()}
        if row["block_type"] == "mixed":
            costs |= {"mixing_cost": 1, "switch_cost": row.get("transition") == "switch"}
        return costs


def card_trial(
    card: Card, artwork: int, word: str, language: Language, cells: Mapping[str, str]
) -> Trial:
    """A card as a trial. The rules engine gives its answer and names its errors."""
    answer = required_colour(card)
    factors = {
        "card_kind": card.kind,
        "task": card.kind.task,
        "word": word,
        "word_colour": card.word,
        "ink_colour": card.ink or "white",
        "background_colour": card.background or "grey",
        "artwork": f"{card.kind}{artwork}",
        "congruency": card.congruency,
        "target_colour": answer,
        **cells,
    }
    marker = (12 if card.kind is Kind.SPLATTER else 22) + _SIGN[card.congruency]
    face = Sprite(CardFace(card, language, CARD_HEIGHT, artwork, word))
    return Trial((face,), answer, factors, marker, lures=lures(card))
