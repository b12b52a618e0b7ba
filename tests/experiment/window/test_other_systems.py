"""What differs on Windows and macOS, tried on models. .ci/on_windows.py has the rest."""

from string import ascii_lowercase
from types import SimpleNamespace

import pytest

from strooplab.experiment.window import display_link
from strooplab.experiment.window.layout import windows_layout
from support.window import run_script

# Windows's virtual-key codes. A letter's is that of its capital.
CODES = {",": 188, ".": 190, "/": 191, ";": 186, "ö": 192, "-": 189, ":": 191, "!": 223}
NAMES = {ord(letter.upper()): letter for letter in ascii_lowercase}
NAMES |= {188: "comma", 190: "period", 191: "slash", 186: "semicolon", 189: "minus", 32: "space"}


def layout_of(*rows):
    printed = {
        first + place: character
        for first, row in zip((16, 30, 44), rows, strict=True)
        for place, character in enumerate(row)
    }
    codes = {scan: CODES.get(text, ord(text.upper())) for scan, text in printed.items()}
    characters = {code: ord(printed[scan].upper()) for scan, code in codes.items()}
    return windows_layout(NAMES, lambda code, kind: {2: characters, 3: codes}[kind][code])


def test_on_windows_a_key_is_named_by_its_place_and_labelled_by_the_layout():
    assert layout_of("qwertyuiop", "asdfghjkl;", "zxcvbnm,./") == (NAMES, {})
    german = layout_of("qwertzuiop", "asdfghjklö", "yxcvbnm,.-")
    assert german.labels == {"y": "Z", "z": "Y", "semicolon": "Ö", "slash": "-"}
    heard = [german.names.get(code) for code in (ord("Z"), 192, 189, 32, 186)]
    assert heard == ["y", "semicolon", "slash", "space", None]  # 186 is Ü there
    french = layout_of("azertyuiop", "qsdfghjklm", "wxcvbn,;:!")
    assert [french.names[ord(letter)] for letter in "AMD"] == ["q", "semicolon", "d"]
    assert french.labels["m"] == ","


def test_a_macs_flip_waits_for_the_display_link_but_not_for_ever(monkeypatch):
    link, mac = SimpleNamespace(frameLock=None), SimpleNamespace(ms=0, awake=True)

    def dispatch_events():
        mac.ms += 1
        link.frameLock &= not (mac.awake and mac.ms % 16 == 0)

    monkeypatch.setattr(display_link, "now_ms", lambda: mac.ms)
    swap = display_link.swap_of(
        SimpleNamespace(
            refreshEventHandlerMacOS=link,
            swapBuffers=lambda flip: dispatch_events() if link.frameLock else None,
            winHandle=SimpleNamespace(dispatch_events=dispatch_events),
        )
    )

    def flips(count):
        return [swap(True) or mac.ms for _ in range(count)]

    assert flips(2) == [16, 32]
    mac.awake = False
    assert flips(3) == pytest.approx([32 + display_link.LIMIT_MS] * 3, abs=2)
    mac.awake = True
    assert flips(6)[-2:] == [320, 336]


def test_psychopy_flips_with_a_link_that_never_calls_and_the_display_is_kept_awake(
    screen, tmp_path
):
    """Before macOS 14, PsychoPy keeps the handler although it could not make the link."""
    source = """
        from types import SimpleNamespace
        from psychopy.visual.backends.pygletbackend import PygletBackend
        from wakepy import global_modes

        def as_on_a_mac(backend, *arguments, make=PygletBackend.__init__, **options):
            make(backend, *arguments, **options)
            backend.refreshEventHandlerMacOS = SimpleNamespace(frameLock=None)

        PygletBackend.__init__ = as_on_a_mac
        with open_window(load_language()) as window:
            print(window.describe()["frames_timed"], [mode.active for mode in global_modes()])
        print(global_modes())
    """
    printed = run_script(screen, source, tmp_path, timeout=60, env={"WAKEPY_FAKE_SUCCESS": "1"})
    assert printed.splitlines() == ["60 [True]", "[]"]
