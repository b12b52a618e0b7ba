"""The built-in protocols, as a choice to start a study from."""

import re
from functools import cache
from itertools import takewhile

from ....experiment.design.protocol import built_in_protocols, load_protocol
from ....experiment.simulation.tour import Shot, tour
from ....stimuli.scene import Scene
from ....stimuli.textfile import read_text

# The most needed come first, and last those that are kept for studies under way.
_FIRST = ("standard", "emotional", "semantic")
_LAST = ("classic", "stroopd", "planning")


def gallery() -> dict[str, str]:
    """Each name, with the first sentence of its file's opening comment."""
    paths, found = built_in_protocols(), {}
    for name in [*_FIRST, *(name for name in paths if name not in _FIRST + _LAST), *_LAST]:
        comment = takewhile(lambda line: line.startswith("#"), read_text(paths[name]).split("\n"))
        found[name] = re.split(r"(?<=\.)(?<!al\.) ", " ".join(c[1:].strip() for c in comment))[0]
    return found


@cache
def cover(name: str) -> Scene:
    """A typical screen of the protocol's first test step."""
    protocol = load_protocol(name)
    step = next(step for step in protocol.step if step.is_part)
    short = step.model_copy(update={"repeat": 1} | ({"count": 2} if step.kind == "puzzles" else {}))
    shots = tour(protocol.model_copy(update={"step": [short]}), "")
    return shots[typical(shots)].scene


def typical(shots: list[Shot]) -> int:
    """Which screen says the most: a trial with a conflict, any trial, a puzzle, or the first."""
    wishes = ("Trial: .*(semantic|negative)", "Trial: .*incongruent", "Trial", "Table", "Item", "")
    return next(n for wish in wishes for n, s in enumerate(shots) if re.match(wish, s.caption))
