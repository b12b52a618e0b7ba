"""A parallel port, through PsychoPy's drivers."""

from collections.abc import Callable

from ...stimuli.errors import StrooplabError
from .opening import require_psychopy


def open_parallel(address: str) -> Callable[[int], None]:
    """The function that sets the data lines of /dev/parport0 (Linux) or 0x0378 (Windows)."""
    require_psychopy()
    try:
        from psychopy import logging

        logging.console.setLevel(logging.CRITICAL)
        from psychopy.parallel import ParallelPort

        # Without a driver PsychoPy offers None on Windows, and on macOS a silent stand-in.
        if ParallelPort is None or ParallelPort.__module__ == "psychopy.parallel":
            raise OSError("PsychoPy has no driver for it on this system")
        write: Callable[[int], None] = ParallelPort(address).setData
    except Exception as error:
        raise StrooplabError(
            f"The parallel port {address} cannot be opened ({error}). On Linux, give a device "
            "such as /dev/parport0, load ppdev, unload lp and join the lp group. On Windows, give "
            "an address such as 0x0378 and install the InpOut driver."
        ) from None
    return write
