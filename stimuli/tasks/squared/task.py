"""Stroop Squared, after Burgoyne et al. (2023): conflict in the target and in the options."""

from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar

from ...scene import Panel, Sprite, Text, fitted
from ...stroopd.art import PLATE
from ...stroopd.cards import Colour
from ..task import Task
from ..trial import Trial

_OTHER = {Colour.RED: Colour.BLUE, Colour.BLUE: Colour.RED}
_OPTION_X = {"left": -0.22, "right": 0.22}
_OPTION_Y, _PLATE = -0.13, (0.38, 0.16)


class Squared(Task):
    title = "Stroop Squared"
    method = (
        "In Stroop Squared, a colour word in red or blue ink stood above two options that were "
        "themselves coloured words. Participants chose the option whose meaning was the ink of "
        "the word above."
    )
    responses: ClassVar = {"left": "f", "right": "j"}
    rotates_keys = False
    factors: ClassVar = {
        "congruency": ["congruent", "incongruent"],
        "option_congruency": ["congruent", "incongruent"],
        "target_ink": ["red", "blue"],
        "side": ["left", "right"],
    }
    columns: ClassVar = {
        "option_congruency": "Whether each option is printed in the colour that it names.",
        "target_ink": "The ink of the word at the top. `congruency` says whether that word agrees.",
        "side": "Where the right option stood.",
    }
    simulated: ClassVar = {"target_conflict": (90.0, 30.0), "option_conflict": (140.0, 40.0)}
    example_width = 0.34

    def trial(self, condition: Mapping[str, Any], rng: Random) -> Trial:
        ink, side = Colour(condition["target_ink"]), condition["side"]
        hard_target = condition["congruency"] == "incongruent"
        hard_options = condition["option_congruency"] == "incongruent"
        shows = self._plate(_OTHER[ink] if hard_target else ink, ink, 0, 0.11)
        for place, x in _OPTION_X.items():
            word = ink if place == side else _OTHER[ink]
            shows += self._plate(word, _OTHER[word] if hard_options else word, x, _OPTION_Y)
        return Trial(shows, side, marker=71 + 2 * hard_target + hard_options)

    def _plate(self, word: Colour, ink: Colour, x: float, y: float) -> list[Sprite]:
        language = self.language
        text = Text(language.colour_words[word], self.bold_font, 0.085, language.palette[ink])
        return [Sprite(Panel(*_PLATE, PLATE, 0.02), x, y), Sprite(fitted(text, 0.35), x, y)]

    def response_area(self, response: str) -> tuple[float, float, float, float]:
        return _OPTION_X[response], _OPTION_Y, *_PLATE
