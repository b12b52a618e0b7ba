"""Key presses waiting to be asked for, sorted into responses and disturbances."""

from collections import deque
from collections.abc import Collection

from .frontend import TYPED, Disturbances, Paused, Press


class PressQueue:
    """The rules on presses that every front end shares. Times are when each key went down."""

    def __init__(self) -> None:
        self.waiting: deque[Press] = deque()
        self.counted = Disturbances()

    def take(self, keys: Collection[str], since_ms: float, until_ms: float | None) -> Press | None:
        """The first waiting press that is a response. Later ones stay for the next call."""
        while self.waiting and (until_ms is None or self.waiting[0].time_ms <= until_ms):
            press = self.waiting.popleft()
            if press.key == "escape":
                raise Paused
            if (TYPED if press.key.startswith(TYPED) else press.key) not in keys:
                self.counted.unmapped_presses += 1
            elif press.time_ms < since_ms:
                self.counted.early_presses += 1
            else:
                return press
        return None

    def check_escape(self, until_ms: float) -> None:
        """Raise `Paused` if Escape is waiting, and leave the other presses to be counted."""
        for press in self.waiting:
            if press.key == "escape" and press.time_ms <= until_ms:
                self.waiting.remove(press)
                raise Paused

    def disturbances(self) -> Disturbances:
        counted, self.counted = self.counted, Disturbances()
        return counted
