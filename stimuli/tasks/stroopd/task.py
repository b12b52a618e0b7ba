"""Stroop'd: answer a paint splatter with its ink, and a speech bubble with its word."""

from collections.abc import Mapping, Sequence
from math import isclose
from random import Random
from typing import Any, ClassVar, Literal

from ...errors import StrooplabError
from ...language import Language
from ...scene import Art, Sprite
from ...settings import Settings
from ...stroopd.art import CardBack, CardFace, HandCard
from ...stroopd.cards import Card, Colour, Kind, required_colour
from ...stroopd.scoring import lures
from ..task import Task
from ..trial import Request, Trial
from .sequences import KINDS, Dealer, Pairs, unit

CARD_HEIGHT = 0.6
_HAND_HEIGHT = 0.16
_SIGN = {"congruent": -1, "neutral": 0, "incongruent": 1}


class StroopdSettings(Settings):
    """These stand at the top of a protocol file."""

    hand: Literal["memorised", "labels", "patches"] = "memorised"
    background: Literal["grey", "chain"] = "grey"
    pairing: Literal["pairs", "all"] = "pairs"


class Stroopd(Task, StroopdSettings):
    title = "Stroop'd"
    method = (
        "Each card showed a word in coloured ink. Participants pressed the key for the ink's "
        "colour if the word lay on a paint splatter, and for the colour that it named if it lay "
        "on a speech bubble."
    )
    rules = ("ink", "word", "mixed", "keys")
    responses: ClassVar = dict(zip(Colour, "dfjk", strict=True))
    simulated: ClassVar = {
        "interference": (60.0, 20.0),
        "facilitation": (15.0, 10.0),
        "reverse_stroop": (30.0, 15.0),
        "switch_cost": (90.0, 30.0),
        "mixing_cost": (70.0, 30.0),
    }
    example_width = 0.21

    @property
    def pairs(self) -> Pairs:
        """The outer and the inner keys' colours: each pair has one finger of each hand."""
        a, b, c, d = map(Colour, self.order)
        return (a, d), (b, c)

    def unit(self, request: Request) -> tuple[int, str]:
        return unit(request, self.pairing, self.background == "chain")

    def deal(self, request: Request, rng: Random) -> list[Trial]:
        pairs = self.pairs if self.pairing == "pairs" else None
        dealer = Dealer(pairs, self.background == "chain", rng)
        deal = {"block": dealer.block, "practice": dealer.practice, "list": dealer.card_list}
        hand = {"hand": self.hand, "hand_order": " ".join(self.order)}
        return [card_trial(*card, self._language, hand) for card in deal[request.kind](request)]

    def response_art(self, response: str, teaching: bool) -> Art:
        if self.hand == "memorised" and not teaching:
            return CardBack(_HAND_HEIGHT)
        patch, label = self.hand != "labels", self.hand != "patches"
        return HandCard(Colour(response), self._language, patch, label, _HAND_HEIGHT)

    def examples(self, rule: str) -> list[tuple[Art, str | None]]:
        (ink, word), (other, _) = self.pairs
        background = other if self.background == "chain" else None
        cards = [Card(k, None if rule == "keys" else word, ink, background) for k in KINDS[rule]]
        return [(CardFace(card, self._language, 0.3), required_colour(card)) for card in cards]

    def rule_text(self, rule: str) -> str:
        return self._language.text(f"rule.{rule}")

    def introduction(self, labels: Sequence[str]) -> tuple[str, tuple[str, str]]:
        text = self._language.text
        fingers = text("instructions.hand", keys="  ".join(labels))
        if self.hand == "memorised":
            fingers += "\n" + text("instructions.memorise")
        return text("instructions.text"), (text("instructions.hand_title"), fingers)

    def response_name(self, response: str) -> str:
        return self._language.colour_words[Colour(response)]

    def advice(self, trial: Trial, label: str) -> str:
        colour = self.response_name(str(trial.answer))
        return self._language.text(f"feedback.{trial.factors['task']}", colour=colour, key=label)

    def planted(self, given: Mapping[str, float]) -> dict[str, float]:
        """`stroop` is the sum of `interference` and `facilitation`."""
        effects = super().planted(given)
        if "stroop" in given:
            if "facilitation" not in given:
                interference = given.get("interference", 0.8 * given["stroop"])
                effects["facilitation"] = given["stroop"] - interference
            if "interference" not in given:
                effects["interference"] = given["stroop"] - effects["facilitation"]
        total = effects["interference"] + effects["facilitation"]
        if not isclose(given.get("stroop", total), total, abs_tol=1e-6):
            raise StrooplabError(
                f"--effect: stroop is interference plus facilitation, here {total:g} ms. "
                "Give two of the three."
            )
        return effects | {"stroop": given.get("stroop", total)}

    def costs(self, row: Mapping[str, Any]) -> dict[str, float]:
        """These contrasts share their trials, so each cost is set to leave the others alone."""
        sign = _SIGN[row["congruency"]]
        costs = {"reverse_stroop": sign / 2}
        if row["task"] == "ink":
            costs = {
                "interference" if sign > 0 else "facilitation": sign,
                "sequence": -sign * _SIGN.get(row.get("previous_congruency", ""), 0) / 4,
                "load_interaction": sign
                * {"plan": 1, "control": -1}.get(row.get("load", ""), 0)
                / 4,
            }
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
