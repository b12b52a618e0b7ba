"""What the window asks of the operating system while it is open."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_PER_MONITOR_DPI_AWARE = 2


def use_real_pixels() -> None:
    """Call this before any screen is listed. Windows stretches a program that has not asked."""
    if sys.platform == "win32":
        ctypes.windll.shcore.SetProcessDpiAwareness(_PER_MONITOR_DPI_AWARE)


@contextmanager
def undisturbed() -> Iterator[None]:
    """Keep the display awake, which PsychoPy does only at a flip, and on Windows take priority."""
    from psychopy import core
    from wakepy import keep

    with keep.presenting(on_fail="pass"), ExitStack() as stack:
        # Elsewhere `rush` asks for real-time scheduling, with which nothing was measured.
        if sys.platform == "win32":
            core.rush(True)
            stack.callback(core.rush, False)
        yield
