"""The steady clock, and times from the keyboard's clock carried over to it."""

import time
from collections import deque
from collections.abc import Callable

# A change between two readings beyond this is a step, not drift.
STEP_MS = 1.0


def now_ms() -> float:
    return time.perf_counter() * 1000


class ClockBridge:
    """Psychtoolbox stamps keys with the wall clock, which a time adjustment can move.

    So the gap between the two clocks is read at every poll, and a stamp is converted with the gap
    that held when it was made.
    """

    def __init__(self, other_s: Callable[[], float], steady_ms: Callable[[], float] = now_ms):
        self._other_s, self._steady_ms = other_s, steady_ms
        self._read_at, self._gap = self._read()
        self._polled_from = self._read_at
        self._recent_gaps = deque([self._gap], maxlen=3)
        self._stepped_ms: float | None = None

    def _read(self) -> tuple[float, float]:
        """The time and the gap, from the tightest of a few readings: any may be interrupted."""
        readings = []
        for _ in range(20):
            before, other, after = self._steady_ms(), self._other_s(), self._steady_ms()
            readings.append((after - before, after, (before + after) / 2 - other * 1000))
            if after - before < 0.05:
                break
        _, read_at, gap = min(readings)
        return read_at, gap

    def update(self) -> None:
        """Call this after fetching stamps, and before converting them."""
        read_at, gap = self._read()
        if abs(gap - self._gap) > STEP_MS:
            self._stepped_ms = (self._stepped_ms or 0) + self._gap - gap
        self._polled_from, self._read_at, self._gap = self._read_at, read_at, gap
        self._recent_gaps.appendleft(gap)

    def convert(self, stamp_s: float) -> float:
        """After a clock step, use the gap that puts the stamp inside the last poll."""

        def outside_poll(time_ms: float) -> float:
            return max(self._polled_from - time_ms, time_ms - self._read_at, 0)

        others = (gap for gap in self._recent_gaps if abs(gap - self._gap) > STEP_MS)
        return min((stamp_s * 1000 + gap for gap in (self._gap, *others)), key=outside_poll)

    def take_step(self) -> float | None:
        """How far the other clock has jumped since this was last called."""
        stepped, self._stepped_ms = self._stepped_ms, None
        return stepped
