"""Key presses with the time each went down, from PsychoPy's `ptb` back end."""

import sys
import unicodedata
from collections.abc import Mapping
from math import inf
from typing import Any

from psychopy.hardware import keyboard
from pyglet.window import key as symbols

from ...stimuli.errors import StrooplabError
from ..running.frontend import TYPED, Press
from .clock import ClockBridge, now_ms
from .layout import read_layout
from .psychhid import mute_psychhid

_FIXES = {
    "darwin": "In System Settings > Privacy & Security > Input Monitoring, allow your terminal, "
    "then start it again.",
    "win32": "Reinstall it with `python -m pip install --force-reinstall psychtoolbox`.",
    "linux": "On Debian or Ubuntu, `python bootstrap.py demo` installs what it needs "
    "(libjack-jackd2-0, libasound2). Under Wayland, log in to an X11 session. Plug the keyboard "
    "in before starting.",
}
# How long after the window got a key the back end may take to report it.
_PATIENCE_MS = 500
# Auto-repeat reaches the window as a release and a press, closer together than a finger can.
_REPEAT_MS = 10
_EDITING = ("return", "num_enter", "backspace", "tab", "escape")


class _Stamps(keyboard.KeyboardDevice):  # type: ignore[misc]
    """Hands over every key-down as it comes.

    `getKeys` loses a tap that falls between two polls, and returns a held key again on release.
    """

    def __init__(self) -> None:
        self.downs: list[tuple[int, float]] = []
        self.held: set[int] = set()
        self.reported_ms: float | None = None
        super().__init__(backend="ptb", muteOutsidePsychopy=False)

    def parseMessage(self, message: Mapping[str, Any]) -> None:
        self.reported_ms = now_ms()
        self.held.discard(message["keycode"])
        if message["down"]:
            self.held.add(message["keycode"])
            self.downs.append((message["keycode"], message["time"]))


def _compose_accents(handle: Any) -> None:
    """Make dead keys work under X11, so that ´ and then e give é.

    With the pointer over the window, pyglet's inner view would take the keys, but the input method
    listens only to the outer window. If the view does not ask for keys, X passes them on to that.
    """
    from pyglet.libs.x11 import xlib

    others = handle._default_event_mask & ~(xlib.KeyPressMask | xlib.KeyReleaseMask)
    xlib.XSelectInput(handle._x_display, handle._view, others)
    xlib.XFlush(handle._x_display)


class Keyboard:
    """`backend` is `ptb`, or `window` where coarse times were accepted: those are of the poll."""

    def __init__(self, handle: Any, coarse_timing: bool) -> None:
        self.backend = "ptb"
        self.problem: str | None = None
        # While text is typed, only what reaches our window counts: ptb hears other windows too.
        self.typing = False
        self._typed: list[Press] = []
        self.layout = read_layout(keyboard.keyNames)
        self._coarse_timing = coarse_timing
        # Keys that reached the window, and that the back end has not reported.
        self._unreported: list[Press] = []
        self._released_ms: dict[int, float] = {}
        self._stamps: _Stamps | None = None
        self._bridge: ClockBridge | None = None
        handle.on_key_press = self._window_key
        handle.on_key_release = self._window_release
        handle.on_text = self._window_text
        if sys.platform == "linux":
            _compose_accents(handle)
        try:
            self._start()
        except Exception as error:
            self._fall_back(str(error) or type(error).__name__)

    def _start(self) -> None:
        from psychtoolbox import GetSecs, hid

        if not keyboard.havePTB:
            raise ImportError("PsychoPy could not load psychtoolbox")
        mute_psychhid()
        if sys.platform != "win32" and not hid.get_keyboard_indices()[0]:
            raise OSError("it finds no keyboard")
        self._bridge = ClockBridge(GetSecs)
        self._stamps = _Stamps()
        self._stamps.clearEvents()

    def _fall_back(self, cause: str) -> None:
        self.problem = (
            f"The millisecond keyboard (psychtoolbox) does not work: {cause.strip().rstrip('.')}. "
            + _FIXES.get(sys.platform, _FIXES["linux"])
        )
        if not self._coarse_timing:
            raise StrooplabError(f"{self.problem} To accept coarser times, add --coarse-timing.")
        self.close()
        self.backend = "window"

    def _window_key(self, symbol: int | None, modifiers: int) -> bool:
        if symbol is None:  # On macOS, a key that pyglet has no name for.
            return True
        if now_ms() - self._released_ms.get(symbol, -inf) > _REPEAT_MS:
            name = symbols.symbol_string(symbol).lower().lstrip("_")
            press = Press({"enter": "return"}.get(name, name), now_ms())
            self._unreported.append(press)
            if self.typing and press.key in _EDITING:
                self._typed.append(press)
        self._released_ms[symbol] = inf
        return True

    def _window_text(self, text: str) -> bool:
        if self.typing:
            kept = (c for c in text if unicodedata.category(c) not in ("Cc", "Cs"))
            self._typed += [Press(TYPED + character, now_ms()) for character in kept]
        return True

    def _window_release(self, symbol: int, modifiers: int) -> bool:
        self._released_ms[symbol] = now_ms()
        return True

    def poll(self) -> list[Press]:
        """The presses since the last poll, in order. Dispatch the window's events first."""
        presses, typed, self._typed = self._key_presses(), self._typed, []
        return typed if self.typing else presses

    def _key_presses(self) -> list[Press]:
        if self._stamps is None or self._bridge is None:
            presses, self._unreported = self._unreported, []
            return presses
        self._stamps.dispatchMessages()
        self._bridge.update()
        if self._is_dead(self._stamps):
            self._fall_back("the window receives keys, but psychtoolbox reports none")
            return self._key_presses()
        downs, self._stamps.downs = self._stamps.downs, []
        names = self.layout.names
        presses = [Press(names.get(code, ""), self._bridge.convert(stamp)) for code, stamp in downs]
        return sorted(presses, key=lambda press: press.time_ms)

    def _is_dead(self, stamps: _Stamps) -> bool:
        """A false alarm would end a session, so any recent report counts as working."""
        now, reported = now_ms(), stamps.reported_ms
        if stamps.held or (reported is not None and now - reported < _PATIENCE_MS):
            self._unreported.clear()
        missed = {press.key for press in self._unreported if now - press.time_ms > _PATIENCE_MS}
        return len(missed) >= 3 or (reported is None and "space" in missed)

    def take_clock_step(self) -> float | None:
        return self._bridge.take_step() if self._bridge else None

    def close(self) -> None:
        if self._stamps is not None:
            self._stamps.stop()
            self._stamps = None
