"""A simulated participant at the real window, pressing keys and clicking on a virtual screen."""

import threading
from collections import deque
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, Self

from ..running.frontend import TYPED, Disturbances, Player, Press, Screen
from .virtual import VirtualKeyboard

if TYPE_CHECKING:
    from .frontend import WindowFrontEnd


class InjectedFrontEnd:
    """Wraps the window's front end. Use it as a context manager."""

    def __init__(self, window: "WindowFrontEnd", player: Player, keyboard: VirtualKeyboard) -> None:
        self._window, self._player, self._keyboard = window, player, keyboard
        self._due: deque[Press] = deque()
        self._targets: dict[str, tuple[int, int]] = {}
        self._changed = threading.Condition()
        self._closing = False
        self._thread = threading.Thread(target=self._press, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join()
        self._keyboard.close()

    def _press(self) -> None:
        with self._changed:
            while not self._closing:
                wait_s = (self._due[0].time_ms - self.now()) / 1000 if self._due else None
                if wait_s is None or wait_s > 0:
                    self._changed.wait(wait_s)
                else:
                    self._send(self._due.popleft())

    def _send(self, press: Press) -> None:
        """Nobody can click what is not on the screen, so such a click is not made."""
        if press.by == "key":
            self._keyboard.tap(press.key.removeprefix(TYPED))
        elif press.key in self._targets:
            self._keyboard.click(*self._targets[press.key])

    def show(self, screen: Screen, at_ms: float | None = None) -> float:
        onset = self._window.show(screen, at_ms)
        self._targets = self._window.mouse.targets()
        if presses := self._player.react(screen):
            with self._changed:
                self._due = deque(press.after(onset) for press in presses)
                self._changed.notify()
        return onset

    def now(self) -> float:
        return self._window.now()

    def prepare(self, *screens: Screen) -> None:
        self._window.prepare(*screens)

    def next_press(
        self, keys: Collection[str], since_ms: float, until_ms: float | None = None
    ) -> Press | None:
        return self._window.next_press(keys, since_ms, until_ms)

    def disturbances(self) -> Disturbances:
        return self._window.disturbances()

    def describe(self) -> Mapping[str, Any]:
        return {**self._window.describe(), "injected_keys": True}
