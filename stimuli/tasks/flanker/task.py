"""The arrow flanker task: answer the middle arrow, and ignore the four beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

from PIL import Image, ImageDraw
from pydantic import Field

from strooplab.stimuli.tasks import Sprite, Task, Trial

_OPPOSITE = {"left": "right", "right": "left"}
# The upper half of an arrow that points right, in a square of side 1.
_HALF = ((0, 0.39), (0.5, 0.39), (0.5, 0.14), (1, 0.5))


@dataclass(frozen=True)
class Arrow:
    direction: str
    size: float

    def draw(self, scale: float) -> Image.Image:
        side = 4 * max(1, round(self.size * scale))  # Drawn large and shrunk, for smooth edges.
        corners = [*_HALF, *((x, 1 - y) for x, y in reversed(_HALF))]
        image = Image.new("RGBA", (side, side), "#ffffff00")
        ImageDraw.Draw(image).polygon([(x * side, y * side) for x, y in corners], "white")
        image = image.reduce(4)
        return image if self.direction == "right" else image.rotate(180)


class Flanker(Task):
    title = "Flanker"
    method = (
        "In the flanker task, participants saw a row of five arrows and pressed the key on the "
        "side to which the middle one pointed. The outer four pointed the same way (congruent) or "
        "the other way (incongruent)."
    )
    responses: ClassVar = {"left": "f", "right": "j"}
    rotates_keys = False  # A left arrow on the right key would be another task.
    factors: ClassVar = {
        "congruency": ["congruent", "incongruent"],
        "direction": ["left", "right"],
    }
    columns: ClassVar = {
        "direction": "Where the middle arrow pointed.",
        "flankers": "Where the outer arrows pointed.",
    }
    simulated: ClassVar = {"flanker": (50.0, 15.0)}

    size: float = Field(default=0.07, ge=0.01, le=0.14, description="An arrow, in screen heights.")
    gap: float = Field(default=0.015, ge=0, le=0.06, description="The gap between two arrows.")

    def trial(self, condition: Mapping[str, Any], rng: Random) -> Trial:
        direction, congruent = condition["direction"], condition["congruency"] == "congruent"
        flankers = direction if congruent else _OPPOSITE[direction]
        row = [
            Sprite(
                Arrow(flankers if place else direction, self.size), place * (self.size + self.gap)
            )
            for place in range(-2, 3)
        ]
        marker, lures = (51, {}) if congruent else (53, {flankers: "distractor"})
        return Trial(row, direction, {"flankers": flankers}, marker, lures=lures)

    def part(self, trial: Trial, name: str) -> Sequence[Sprite]:
        if name == "cue":
            return super().part(trial, name)
        return [arrow for arrow in trial.shows if (arrow.x == 0) == (name == "target")]
