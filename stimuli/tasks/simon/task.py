"""The Simon task: answer a shape, and ignore the side on which it appears."""

from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar

from pydantic import Field

from strooplab.stimuli.tasks import Panel, Sprite, Task, Trial


class Simon(Task):
    title = "Simon"
    method = (
        "In the Simon task, a circle or a square appeared to the left or the right of the fixation "
        "cross, and participants pressed a left or a right key for its shape. It appeared on the "
        "side of its key (congruent) or on the other side (incongruent)."
    )
    responses: ClassVar = {"circle": "f", "square": "j"}
    factors: ClassVar = {"congruency": ["congruent", "incongruent"], "shape": ["circle", "square"]}
    columns: ClassVar = {"shape": "The shape shown.", "side": "The side on which it appeared."}
    simulated: ClassVar = {"simon": (30.0, 12.0)}

    size: float = Field(default=0.11, ge=0.01, le=0.2, description="A shape, in screen heights.")
    offset: float = Field(default=0.3, ge=0.05, le=0.4, description="From the cross to a shape.")

    def trial(self, condition: Mapping[str, Any], rng: Random) -> Trial:
        shape, congruent = condition["shape"], condition["congruency"] == "congruent"
        on_left = (shape == self.order[0]) == congruent
        # A square of this side has the circle's area.
        width, radius = (self.size, self.size / 2) if shape == "circle" else (0.886 * self.size, 0)
        shown = Sprite(
            Panel(width, width, "white", radius), -self.offset if on_left else self.offset
        )
        cross = [Sprite(Panel(*bar, "#f4f4f0", 0)) for bar in ((0.05, 0.006), (0.006, 0.05))]
        marker, lures = (61, {}) if congruent else (63, {self.order[not on_left]: "distractor"})
        side = {"side": "left" if on_left else "right"}
        return Trial([shown, *cross], shape, side, marker, lures=lures)
