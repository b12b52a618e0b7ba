"""The demo: its words, its volunteers, and the real command at the real window."""

import json
import os
import re
import subprocess
import sys
import time
from math import dist

import pytest
from PIL import ImageColor

from strooplab.cli.actions.live_analysis import ANALYST
from strooplab.experiment.demo.results import Result, Summary, in_words
from strooplab.experiment.demo.rounds import INK, MIXED, ROUNDS, round_protocols
from strooplab.experiment.demo.screens import CELL_COLOURS, ResultPage, result_page, welcome
from strooplab.experiment.demo.volunteers import Demo
from strooplab.experiment.records.study import Study
from strooplab.experiment.running.frontend import Press
from strooplab.experiment.running.screens import Page, TrialScreen
from strooplab.experiment.simulation.frontend import SimulatedFrontEnd
from strooplab.stimuli.language import built_in_languages, load_language
from strooplab.stimuli.scene import Text
from strooplab.stimuli.stroopd.art import PAPER
from support.classroom import card_of, right_colour, until


@pytest.mark.parametrize(
    ("result", "title", "words"),
    [
        (Result((600, 750), 150, (90, 210)), "took you 150 ms longer", "is the Stroop effect"),
        (Result((600, 620), 20, (-40, 80)), "took you 20 ms longer", "could go either way"),
        (Result((600, 900), 300, None), "took you 300 ms longer", "could go either way"),
        (Result((600, 510), -90, (-150, -30)), "took you 90 ms less", "nothing wrong"),
        (Result((600, 599.8), -0.2, (-50, 50)), "just as quick", "could go either way"),
        (None, "Not enough cards", "too few"),
    ],
)
def test_a_result_is_worded_kindly_and_claims_only_what_it_shows(result, title, words):
    headline, explanation = in_words(load_language(), INK, result)
    assert title in headline and words in explanation
    assert not re.search(r"\bp\b|signific", headline + explanation)


class Volunteers:
    """Each is 50 ms more troubled by a clash than the last. `choices` leave the result pages."""

    def __init__(self, *choices):
        self.choices, self.results, self.effect_ms, self.cards = list(choices), [], 50, 0

    def react(self, screen):
        if isinstance(screen, ResultPage):
            self.results.append(screen)
            self.effect_ms += 50 * (self.choices[0] == "return")
            return [Press(self.choices.pop(0), 1000)]
        if isinstance(screen, TrialScreen):
            card, self.cards = card_of(screen.trial), self.cards + 1
            rt_ms = 500 + self.cards % 2 * 20 + self.effect_ms * (card.word != card.ink)
            return [Press(screen.key_map.key(right_colour(card)), rt_ms)]
        return [Press("space", 1000)] if isinstance(screen, Page) else []


def sit(folder, *choices):
    player = Volunteers(*choices)
    demo = Demo(Study(folder), round_protocols("demo", None), ANALYST, lambda *_: None)
    demo.run(SimulatedFrontEnd(player))
    return player.results


def words_on(page):
    return [sprite.art.text for sprite in page.pictures if isinstance(sprite.art, Text)]


@pytest.mark.slow
def test_volunteers_add_to_a_running_plot_that_agrees_with_analyze(tmp_path, analyzed):
    first, second_round, second = sit(tmp_path / "demo", "space", "return", "escape")
    assert first.title == "Clashing cards took you 50 ms longer"
    assert {"510 ms", "560 ms", "Volunteers so far: 1"} <= set(words_on(first))
    assert "Rule changed" in words_on(second_round)
    assert {"Volunteers so far: 2", "Average gap: 75 ms"} <= set(words_on(second))
    (third,) = sit(tmp_path / "demo", "escape")
    assert {"Volunteers so far: 3", "Average gap: 67 ms"} <= set(words_on(third))
    effects = analyzed(tmp_path / "demo")
    assert (effects["stroop"]["n"], round(effects["stroop"]["mean_ms"])) == (3, 67)
    assert effects["switch_cost"]["n"] == 1


def test_the_second_round_is_played_as_the_game_is():
    mixed = round_protocols("demo", None)[MIXED]
    assert (mixed.hand, mixed.background, mixed.step[-1].task) == ("patches", "chain", "mixed")
    for protocol in round_protocols("demo", None).values():
        type(protocol).model_validate(protocol.settings())


@pytest.mark.slow
@pytest.mark.parametrize("code", built_in_languages())
def test_no_two_texts_overlap_or_leave_the_screen(code):
    language, size = load_language(code), (1024, 768)
    pages = [welcome(language, coarse=True)]
    for played in ROUNDS.values():
        for effect_ms, low in ((150, 90), (20, -30), (-120, -200)):
            own = Result((1000, 1000 + effect_ms), effect_ms, (low, 300))
            summary = Summary({"1": own, "2": Result((500, 800), 300, None)}, own)
            pages.append(result_page(language, played, summary, "1", played is MIXED))
    for scene in (page.scene(language) for page in pages):
        boxes, scale = [], scene.scale(size)
        for sprite in scene.sprites:
            if isinstance(sprite.art, Text):
                image = sprite.art.draw(scale)
                (x, y), (a, b, c, d) = sprite.corner(image.size, scale, size), image.getbbox()
                a, b, c, d = x + a, y + b, x + c, y + d
                assert a >= 0 and b >= 0 and c <= size[0] and d <= size[1], sprite.art.text
                assert not any(a < r and x < c and b < u and y < d for x, y, r, u in boxes), sprite
                boxes.append((a, b, c, d))


# The real command, with shorter waits between cards.
HURRIED = """
import sys
from strooplab.cli.main import main
from strooplab.experiment.demo import rounds
from strooplab.experiment.design.protocol import Timing
load, quick = rounds.load_protocol, Timing(blank_ms=20, fixation_ms=20, feedback_ms=20)
rounds.load_protocol = lambda *given: load(*given).model_copy(update={"timing": quick})
"""


def start(screen, folder, prelude=""):
    return subprocess.Popen(
        [sys.executable, "-c", f"{HURRIED}{prelude}\nmain()", "demo"],
        cwd=folder,
        env=os.environ | {"DISPLAY": screen.display},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def shows(screen, colour, box=None):
    counts = screen.picture().crop(box).getcolors(1 << 20)
    return sum(n for n, pixel in counts if dist(pixel, ImageColor.getrgb(colour)) < 8) > 60


def test_a_volunteer_at_the_real_window_sees_their_result_and_the_next_starts(
    screen, keyboard, tmp_path
):
    palette = load_language().palette
    folder, plate = tmp_path / "data" / "demo", (540, 268, 740, 308)
    log = folder / "sub-001_ses-1_trials.csv"

    def answered():
        return len(log.read_bytes().splitlines()) - 1 if log.exists() else 0

    def card():
        """The ink on the plate. Until there is one, Space leaves whatever page is up."""
        picture = screen.picture()
        if all(dist(picture.getpixel((640, y)), ImageColor.getrgb(PAPER)) < 8 for y in (76, 500)):
            return next((ink for ink in palette if shows(screen, palette[ink], plate)), None)
        return keyboard.tap("space")

    with start(screen, tmp_path) as demo:
        try:
            until(lambda: shows(screen, palette["yellow"]))
            for number in range(104):
                ink = until(card)
                if not number:
                    record = json.loads((folder / "sub-001_ses-1_session.json").read_text())
                    keys = {colour: key for key, colour in record["key_map"].items()}
                time.sleep(0.35 if 32 <= number < 80 else 0.2)
                keyboard.tap(keys[ink])
                until(lambda done=number + 1: answered() == done)
                time.sleep(0.05)
            until(lambda: all(shows(screen, colour) for colour in CELL_COLOURS))
            keyboard.tap("return")
            until((folder / "sub-002_ses-1_session.json").exists)
            until(lambda: keyboard.tap("escape") or time.sleep(0.3) or demo.poll() is not None)
            printed, errors = demo.communicate()
        finally:
            demo.kill()
    assert (demo.returncode, errors) == (0, "")
    assert 90 < int(re.search(r"001: Clashing cards took you (\d+) ms longer", printed)[1]) < 210
    assert record["source"] == "demo"


def test_with_a_dead_keyboard_back_end_the_demo_goes_on_and_says_so(screen, keyboard, tmp_path):
    record = tmp_path / "data" / "demo" / "sub-001_ses-1_session.json"
    with start(screen, tmp_path, "sys.modules['psychtoolbox'] = None") as demo:
        try:
            until(lambda: shows(screen, CELL_COLOURS[1]))  # the note on the welcome page
            keyboard.tap("space")
            until(lambda: record.exists() and "keyboard_backend" in record.read_text())
            until(lambda: keyboard.tap("escape") or time.sleep(0.3) or demo.poll() is not None)
            errors = demo.communicate()[1]
        finally:
            demo.kill()
    assert demo.returncode == 0 and "coarse timing" in errors
    assert json.loads(record.read_text())["keyboard_backend"] == "window"


@pytest.mark.slow
def test_backspace_drops_a_volunteer_from_the_plot_and_the_analysis(tmp_path, analyzed):
    choices = ("backspace", "backspace", "return", "backspace", "return", "escape")
    pages = sit(tmp_path / "demo", *choices)
    counts = [[word[-1] for word in words_on(page) if "so far" in word] for page in pages]
    assert counts == [["1"], [], ["1"], ["2"], ["1"], ["2"]]
    assert "Volunteers so far: 3" in words_on(*sit(tmp_path / "demo", "escape"))
    assert analyzed(tmp_path / "demo")["stroop"]["n"] == 3


def test_the_bars_differ_by_the_number_in_the_headline():
    own = Result((363.4, 529.6), 166.2, None)
    page = result_page(load_language(), INK, Summary({"1": own}), "1", last=False)
    assert "166 ms" in page.title
    first, second = (int(word.split()[0]) for word in words_on(page) if word.endswith(" ms"))
    assert second - first == 166 and abs(first - 363.4) <= 0.75 and abs(second - 529.6) <= 0.75
