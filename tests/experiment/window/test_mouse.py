"""Clicks in the real window."""

import json

import pytest

from strooplab.stimuli.scene import Area, Scene
from support.window import run_script

SCRIPT = """
import json, time
from strooplab.experiment.running.screens import Page
from strooplab.stimuli.scene import Area

hands = VirtualKeyboard(os.environ["DISPLAY"])
page = Page("", keys=("space", "a"), mouse=True, areas=(Area("a", -0.25, 0.25, 0.1, 0.1),))
with open_window(load_language(), windowed=WINDOWED) as window:
    seen = {"hidden": not window.display.handle._mouse_visible}
    hands.click(460, 180)  # before there is anything to click
    window.next_press((), 0, window.now() + 200)
    onset = window.show(page)
    seen["shown"] = window.display.handle._mouse_visible
    hands.click(460, 180, button=3)
    hands.click(460, 540)
    hands.click(460, 180)
    hands.click(*window.mouse.targets()["space"])
    presses = [window.next_press(page.keys, onset, onset + 5000) for _ in range(2)]
    hands.tap("a")
    presses.append(window.next_press(page.keys, onset, onset + 5000))
    seen["presses"] = [[press.key, press.by] for press in presses]
    counted = window.disturbances()
    seen["stray"] = [counted.unmapped_presses, counted.early_presses]
    window.show(Page(""))
    seen["hidden_again"] = not window.display.handle._mouse_visible
print(json.dumps(seen))
"""


@pytest.mark.parametrize("windowed", [False, True])
def test_a_left_click_in_an_area_is_a_press_of_its_key(screen, tmp_path, windowed):
    seen = json.loads(run_script(screen, SCRIPT.replace("WINDOWED", str(windowed)), tmp_path))
    assert seen == {
        "hidden": not windowed,
        "shown": True,
        "presses": [["a", "mouse"], ["space", "mouse"], ["a", "key"]],
        "stray": [1, 0],
        "hidden_again": not windowed,
    }


def test_areas_shrink_with_the_scene_and_the_last_is_on_top():
    scene = Scene(width=2, areas=(Area("wide", 0, 0, 2, 0.2), Area("corner", 0.9, 0.1, 0.2, 0.2)))
    screen = (400, 600)  # 200 pixels to the unit
    assert scene.targets(screen) == {"wide": (200, 300), "corner": (380, 280)}
    assert scene.key_at((380, 290), screen) == "corner"
    assert scene.key_at((380, 310), screen) == "wide"
    assert scene.key_at((200, 321), screen) is None
