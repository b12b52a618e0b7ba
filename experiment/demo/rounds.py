"""The rounds that the demo and the classroom share."""

from dataclasses import dataclass, field

from ...stimuli.tasks.contrast import Contrast
from ..design.protocol import Protocol, load_protocol
from ..design.trial_steps import Block, Practice


@dataclass(frozen=True)
class Round:
    """`effect` is the analysis's name for the time on `cells[1]` minus the time on `cells[0]`.

    A teacher's own protocol brings its `contrast`, if it has one. Where that is a difference of
    two differences, those are the two times.
    """

    name: str
    session: int
    effect: str
    cells: tuple[str, str]
    contrast: Contrast | None = field(default=None, compare=False)


INK = Round("ink", 1, "stroop", ("congruent", "incongruent"))
WORD = Round("word", 2, "reverse_stroop", ("congruent", "incongruent"))
MIXED = Round("mixed", 3, "switch_cost", ("repeat", "switch"))
ROUNDS = {each.name: each for each in (INK, WORD, MIXED)}


def round_protocols(name: str, language: str | None) -> dict[Round, Protocol]:
    """Each round's protocol. They share one `name`, and no two measure the same effect in pure
    blocks, so the analysis of a whole folder gives each round's result with no options."""
    ink = load_protocol("demo", language).model_copy(update={"name": name})
    word_steps = [
        Practice(kind="practice", task="word", trials=4, criterion=0, neutral=False),
        Block(kind="block", task="word", trials=48, neutral=False),
    ]
    mixed_steps = [
        Practice(kind="practice", task="mixed", trials=8, criterion=0),
        Block(kind="block", task="mixed", trials=64),
    ]
    as_in_the_game = {"hand": "patches", "background": "chain", "pairing": "pairs"}
    return {
        INK: ink,
        WORD: ink.model_copy(update={"step": word_steps}),
        MIXED: ink.model_copy(update={"step": mixed_steps, **as_in_the_game}),
    }
