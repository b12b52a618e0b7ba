"""A front end with no window, whose clock jumps to the next event."""

from collections.abc import Collection, Mapping
from typing import Any

from ..running.frontend import Disturbances, Player, Press, Screen, Stopped
from ..running.presses import PressQueue


class SimulatedFrontEnd:
    def __init__(self, player: Player) -> None:
        self._player = player
        self._queue = PressQueue()
        self._now = 0.0

    def now(self) -> float:
        return self._now

    def prepare(self, *screens: Screen) -> None:
        pass

    def show(self, screen: Screen, at_ms: float | None = None) -> float:
        if at_ms is not None:
            self._now = max(self._now, at_ms)
            self._queue.check_escape(self._now)
        if presses := self._player.react(screen):
            waiting = self._queue.waiting
            while waiting and waiting[-1].time_ms > self._now:
                waiting.pop()
            waiting.extend(press.after(self._now) for press in presses)
        return self._now

    def next_press(
        self, keys: Collection[str], since_ms: float, until_ms: float | None = None
    ) -> Press | None:
        press = self._queue.take(keys, since_ms, until_ms)
        end = press.time_ms if press else until_ms
        if end is None:
            raise Stopped("the simulated participant gave no answer")
        self._now = max(self._now, end)
        return press

    def disturbances(self) -> Disturbances:
        return self._queue.disturbances()

    def describe(self) -> Mapping[str, Any]:
        return {"keyboard_backend": "simulated"}
