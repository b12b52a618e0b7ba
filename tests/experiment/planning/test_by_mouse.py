"""Puzzles by mouse: what can be clicked, what the screens say, and what the log says."""

import re

import pytest

from strooplab.experiment.planning.puzzle_screen import TableScreen
from strooplab.experiment.running.screens import Page
from strooplab.stimuli.language import built_in_languages, load_language
from strooplab.stimuli.scene import Text
from strooplab.stimuli.skipbo.art import CardFace
from strooplab.stimuli.stroopd.art import KeyCap
from support.mouse import SIZE, Clicking
from support.planning import DIG, SOLUTION, Faultless, Scripted, cells, logged, sit, write_protocol
from support.window import run_script

OWN = 'kind = "puzzles"\nfile = "mine.json"'
MOUSE = "\nmouse = true"
CLICKS = "@u @left @u @left @s @left"


def play(folder, step, script):
    player = Scripted(script)
    [puzzle], moves, _ = sit(write_protocol(folder, step), folder / "data", player)
    return puzzle, moves, [screen for screen in player.seen if isinstance(screen, TableScreen)]


def test_keys_and_clicks_can_be_mixed_and_the_log_says_which(tmp_path):
    puzzle, moves, _ = play(tmp_path, OWN, "u left @u @left @s left")
    assert puzzle["solved_in_minimum"]
    assert cells(moves, "source_key", "pile_key") == [
        ("u", "left"),
        ("mouse", "mouse"),
        ("mouse", "left"),
    ]


def test_a_step_for_the_mouse_alone_counts_keys_as_stray(tmp_path):
    puzzle, moves, _ = play(tmp_path, OWN + MOUSE, f"{SOLUTION} tab tab {CLICKS}")
    assert (puzzle["solved_in_minimum"], puzzle["unmapped_presses"]) == (True, 8)
    assert set(cells(moves, "source_key", "pile_key")) == {("mouse", "mouse")}


def test_a_click_on_a_card_stands_for_that_card_and_a_double_click_does_not_give_up(tmp_path):
    _, _, (table, asking, *_) = play(tmp_path, OWN + MOUSE, f"@tab {CLICKS}")
    scene = table.scene(load_language())
    under = [
        (s.art.card, scene.key_at((640 + 720 * s.x, 360 - 720 * s.y), SIZE))
        for s in scene.sprites
        if isinstance(s.art, CardFace)
    ]
    keys = ["left", "up", "down", "right", "x", "c", "v", "b", "n", "u", "u", "s"]
    assert under == list(zip([*DIG["build"], *DIG["hand"], 6, 5, 7], keys, strict=True))
    give_up = scene.targets(SIZE)["tab"]
    assert asking.scene(load_language()).key_at(give_up, SIZE) == "backspace"


def test_the_tutorial_and_puzzles_need_no_key(tmp_path):
    steps = ('kind = "tutorial"' + MOUSE, 'kind = "puzzles"\ncount = 2' + MOUSE)
    puzzles, *_ = sit(write_protocol(tmp_path, *steps), tmp_path / "data", Clicking(Faultless()))
    assert cells(puzzles, "solved_in_minimum") == [True] * 12


def test_an_episodes_colours_are_still_answered_by_key(tmp_path):
    protocol = write_protocol(tmp_path, 'kind = "episodes"\ncount = 2\npractice = false' + MOUSE)
    _, moves, trials = sit(protocol, tmp_path / "data", Faultless())
    assert set(cells(moves, "source_key")) == {"mouse"}
    assert set(cells(trials, "response_key")) - {None} == set("dfjk")


@pytest.mark.slow
@pytest.mark.parametrize("code", built_in_languages())
def test_no_screen_of_a_mouse_step_speaks_of_a_key_but_that_of_the_colours(tmp_path, code):
    episodes = 'kind = "episodes"\ncount = 3\nmemory = true\nwait_ms = 2000' + MOUSE
    protocol = write_protocol(
        tmp_path, 'kind = "tutorial"' + MOUSE, episodes, top=f'language = "{code}"'
    )
    player, language = Scripted("@tab @backspace @tab @tab"), load_language(code)
    sit(protocol, tmp_path / "data", player)
    words = r"space|tab|backspace|keys?|\w*tasten?|espace|touches?|espacio|teclas?|spatie\w*"
    words += r"|\w*toetsen"
    for screen in dict.fromkeys(s for s in player.seen if isinstance(s, TableScreen | Page)):
        arts = [sprite.art for sprite in screen.scene(language).sprites]
        if not getattr(screen, "pictures", ()):
            assert not any(isinstance(art, KeyCap) for art in arts)
            said = " ".join(art.text for art in arts if isinstance(art, Text))
            assert not re.search(rf"\b({words})\b", said, re.IGNORECASE), said


SCRIPT = """
from pathlib import Path
from strooplab.experiment.design.protocol import load_protocol
from support.planning import Scripted, sit

player = Scripted("600 @s @up @x @backspace @tab @backspace " + CLICKS, gap_ms=300, plan_ms=[900])
with window_with(player) as frontend:
    sit(load_protocol("own.toml"), Path("data"), player, frontend=frontend)
"""


def test_a_puzzle_and_episodes_by_injected_clicks_in_the_real_window(screen, tmp_path):
    write_protocol(
        tmp_path,
        OWN + "\ncount = 1\nlimit_ms = 9000" + MOUSE,
        'kind = "episodes"\nfile = "mine.json"\npractice = false\nmemory = true\n'
        "wait_ms = 500\nfirst_control_ms = 1000" + MOUSE,
        positions=[DIG | {"id": name} for name in "abc"],
        top="[timing]\nblank_ms = 20\nfixation_ms = 20\ndeadline_ms = 200",
    )
    run_script(screen, SCRIPT.replace("CLICKS", repr(CLICKS)), tmp_path)
    puzzles, moves, _ = logged(tmp_path / "data")
    assert cells(puzzles[:1], "illegal_attempts", "cancels", "unmapped_presses") == [(1, 1, 0)]
    assert sorted(cells(puzzles[1:], "load")) == ["control", "memory", "plan"]
    assert all(cells(puzzles, "solved_in_minimum"))
    assert set(cells(moves, "source_key", "pile_key")) == {("mouse", "mouse")}
    # Wide, because a busy machine delays the injected clicks.
    assert puzzles[0]["first_move_ms"] == pytest.approx(900, abs=200)
