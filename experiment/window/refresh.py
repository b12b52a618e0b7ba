"""Whether flips are tied to a monitor's refresh, and how steadily."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from statistics import median, pstdev

from .clock import now_ms

_DELAY_MS = 1.5  # shorter than a frame at 500 Hz
_IDLE_FLIPS = 12
_REAL_WAIT_MS = 1.0  # half the mean wait for a blank at 240 Hz


@dataclass(frozen=True)
class Refresh:
    """`frame_ms` is None where no steady refresh was found, and then frames are not counted."""

    frame_ms: float | None
    jitter_ms: float
    flips: int
    dropped: int | None

    @property
    def hz(self) -> float | None:
        return round(1000 / self.frame_ms, 2) if self.frame_ms else None


class BlankWait:
    """Whether PsychoPy's wait for the blank, which follows the swap, really waits on this screen.

    Where it does not, the picture is up when the swap returns, and the wait only delays the stamp.
    """

    def __init__(self) -> None:
        self.recent_ms = deque([inf] * 15, maxlen=15)  # It is needed until shown not to be.

    def is_needed(self, refresh: Refresh) -> bool:
        return refresh.frame_ms is not None or median(self.recent_ms) >= _REAL_WAIT_MS


def measure_refresh(
    flip: Callable[[], float], flips: int = 60, clock: Callable[[], float] = now_ms
) -> Refresh:
    """Delay every other flip a little. A monitor's rhythm absorbs that; a free-running one cannot.

    Even intervals alone prove nothing: software rendering has them too.
    """
    times = []
    for number in range(-10, flips + 1):
        _idle(_DELAY_MS * (number % 2), clock)
        times.append(flip())
    intervals = [later - earlier for earlier, later in pairwise(times[10:])]
    frame = median(intervals)
    regular = [interval for interval in intervals if abs(interval - frame) < 0.2 * frame]
    absorbed = abs(median(intervals[::2]) - median(intervals[1::2])) < _DELAY_MS / 5
    even = median(abs(interval - frame) for interval in intervals) < _DELAY_MS / 5
    steady = absorbed and even and len(regular) >= 0.8 * flips and 1.9 < frame < 45
    if not (steady and _stays_on_grid(flip, frame, clock)):
        return Refresh(None, round(pstdev(intervals), 3), flips, None)
    frame = sum(regular) / len(regular)
    dropped = sum(max(0, round(interval / frame) - 1) for interval in intervals)
    return Refresh(frame, round(pstdev(regular), 3), flips, dropped)


def _stays_on_grid(flip: Callable[[], float], frame: float, clock: Callable[[], float]) -> bool:
    """Whether flips after a pause, as a trial's are, still come whole frames apart.

    With variable refresh, or a driver that queues frames, only those in a row do.
    """
    times = [flip()]
    for number in range(_IDLE_FLIPS):
        # Long enough to empty a queue, and ending at every phase of a frame in turn.
        _idle((3 + (number + 0.5) / _IDLE_FLIPS) * frame, clock)
        times.append(flip())
    apart = [(later - earlier) / frame for earlier, later in pairwise(times)]
    return median(abs(frames - round(frames)) for frames in apart) < 0.1


def _idle(duration_ms: float, clock: Callable[[], float]) -> None:
    until = clock() + duration_ms
    while clock() < until:
        pass
