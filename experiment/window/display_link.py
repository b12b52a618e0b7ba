"""A time limit on PsychoPy's wait for the next refresh on macOS (as of 2026.2.5).

After each swap it waits for a call from the system's display link, without limit. None comes to a
hidden window or a sleeping display, and none ever before macOS 14, where the link cannot be made.
"""

from collections.abc import Callable
from typing import Any

from .clock import now_ms

LIMIT_MS = 250


def swap_of(backend: Any) -> Callable[[bool], None]:
    """The back end's `swapBuffers`, with our wait in place of its own where it has a link."""
    swap: Callable[[bool], None] = backend.swapBuffers
    link = vars(backend).pop("refreshEventHandlerMacOS", None)
    if link is None:
        return swap

    def swap_and_wait(flip: bool) -> None:
        swap(flip)
        # A lock that is still set was never answered, so there is no wait until the link is back.
        if flip and not link.frameLock:
            link.frameLock, until = True, now_ms() + LIMIT_MS
            while link.frameLock and now_ms() < until:
                backend.winHandle.dispatch_events()

    return swap_and_wait
