"""In every built-in language, no text of a session leaves the screen or runs into its neighbour."""

from dataclasses import replace
from functools import cache
from itertools import permutations
from random import Random

import pytest

from strooplab.experiment.design.protocol import load_protocol
from strooplab.experiment.procedure import run_protocol
from strooplab.experiment.records.enrolment import enrol
from strooplab.experiment.records.study import Study
from strooplab.experiment.running.frontend import Press
from strooplab.experiment.running.screens import Page
from strooplab.experiment.simulation.frontend import SimulatedFrontEnd
from strooplab.experiment.simulation.participant import SimulatedParticipant
from strooplab.stimuli.language import built_in_languages, load_language
from strooplab.stimuli.scene import Scene, Sprite, Text

SIZE = (800, 600)  # the narrowest shape that a page is laid out for
PROTOCOL = """
step = [
    { kind = "consent", text = "..." },
    { kind = "question", name = "age", text = "?", max = 120 },
    { kind = "question", name = "side", text = "?", choices = ["a", "b"] },
    { kind = "questionnaire", name = "q", items = "items.csv", max = 11 },
    { kind = "practice", task = "ink", trials = 8, criterion = 1.0, tries = 1 },
    { kind = "colour_check" },
    { kind = "practice", task = "mixed", trials = 8, criterion = 1.0, tries = 2 },
]
"""


class Watcher(SimulatedParticipant):
    def __init__(self, presses_at_random):
        super().__init__({}, Random(1))
        self.seen, self.presses_at_random = [], presses_at_random

    def react(self, screen):
        self.seen.append(screen)
        if self.presses_at_random and hasattr(screen, "trial"):
            return [Press(self._rng.choice("dfjk"), 500)]
        return super().react(screen)


def scenes_of(code, folder):
    """One scene for each set of texts."""
    (folder / "own.toml").write_text(PROTOCOL, encoding="utf-8")
    items = f"text,type,min,max,anchors\na,text\nb,,-5,5,{'Not at all true of me|' * 2}Yes\n"
    (folder / "items.csv").write_text(f"{items}{'Long words ' * 17},,,,{'a|' * 10}a", "utf-8")
    scenes, language = {}, load_language(code)
    for number, name in enumerate(("stroopd", "planning", folder / "own.toml", "planning-memory")):
        protocol, watcher = load_protocol(name, code), Watcher(presses_at_random=number == 2)
        with enrol(protocol, Study(folder), f"p{number}", seed=1, durable=False) as log:
            run_protocol(protocol, log, SimulatedFrontEnd(watcher))
        for screen in dict.fromkeys(watcher.seen):
            scene = screen.scene(language)
            texts = (s.art.text for s in scene.sprites if isinstance(s.art, Text))
            scenes.setdefault("".join(filter(str.isalpha, "".join(texts))), scene)
    return list(scenes.values())


@cache
def ink(sprite, scale):
    image = sprite.art.draw(scale)
    x, y = sprite.corner(image.size, scale, SIZE)
    box = image.getbbox()
    return box and (x + box[0], y + box[1], x + box[2], y + box[3])


def inside(a, b):
    return b[0] <= a[0] and b[1] <= a[1] and a[2] <= b[2] and a[3] <= b[3]


def overflows(scene):
    """A text may lie wholly on a panel or a card, but not across an edge or on another text."""
    boxes = [(s.art, box) for s in scene.sprites if (box := ink(s, scene.scale(SIZE)))]
    found = {a.text for a, box in boxes if isinstance(a, Text) and not inside(box, (0, 0, *SIZE))}
    for (art, a), (other, b) in permutations(boxes, 2):
        touch = a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
        if isinstance(art, Text) and touch and (isinstance(other, Text) or not inside(a, b)):
            found.add(art.text)
    return found


@pytest.mark.slow
@pytest.mark.parametrize("code", built_in_languages())
def test_sessions_fit(code, tmp_path):
    scenes = scenes_of(code, tmp_path)
    assert len(scenes) > 30
    assert set().union(*map(overflows, scenes)) == set()


def test_an_overflow_would_be_found():
    language = load_language()
    long = Text("word " * 40, language.font)
    assert overflows(Scene((Sprite(long),)))
    assert not overflows(Scene((Sprite(replace(long, width=1)),)))
    picture = (Sprite(Text("x", language.font), 0, 0.1),)
    assert overflows(Page("Title", "line\n" * 9, pictures=picture).scene(language))
