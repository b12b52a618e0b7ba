"""Free text in the real window."""

import json
import shutil

import pytest

from support.window import run_script

SCRIPT = """
import json, subprocess, time
from Xlib import X
from Xlib.display import Display
from strooplab.experiment.running.frontend import TYPED
from strooplab.experiment.running.screens import Page

server = Display()
def tap(*codes):
    for kind, order in ((X.KeyPress, codes), (X.KeyRelease, codes[::-1])):
        for code in order:
            server.xtest_fake_input(kind, code)
    server.sync()
    time.sleep(0.03)

def heard(window):
    keys = (TYPED, "return", "backspace")
    found = iter(lambda: window.next_press(keys, 0, window.now() + 400), None)
    return [press.key.removeprefix(TYPED) for press in found]

tap(50)
subprocess.run(["setxkbmap", "de"], check=True)
try:
    with open_window(load_language(), windowed=True) as window:
        window.show(Page(""))
        heard(window)
        for codes in ([50, 29], [47], [21], [26], [22], [36]):  # by their places on the keyboard
            tap(*codes)
        ours = heard(window)
        other = server.screen().root.create_window(0, 0, 50, 50, 0, X.CopyFromParent)
        other.map()
        other.set_input_focus(X.RevertToPointerRoot, X.CurrentTime)
        for code in (33, 25, 22, 36):
            tap(code)
        print(json.dumps([ours, heard(window)]))
finally:
    subprocess.run(["setxkbmap", "us"], check=True)
"""


@pytest.mark.skipif(not shutil.which("setxkbmap"), reason="needs setxkbmap")
def test_text_comes_in_the_keyboards_layout_and_never_from_another_window(screen, tmp_path):
    ours, elsewhere = json.loads(run_script(screen, SCRIPT, tmp_path))
    assert ours == ["Z", "ö", "é", "backspace", "return"]
    assert elsewhere == []
