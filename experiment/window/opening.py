"""Opening the window, with PsychoPy imported only now and its failures put in plain words."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ...stimuli.errors import StrooplabError
from ...stimuli.language import Language
from .desktop import undisturbed, use_real_pixels

if TYPE_CHECKING:
    from .frontend import WindowFrontEnd


def has_screen() -> bool:
    return bool(os.environ.get("DISPLAY")) or sys.platform in ("win32", "darwin")


def require_psychopy() -> None:
    if find_spec("psychopy") is None:
        raise StrooplabError(
            "The window needs PsychoPy, which is not installed. It does not support Python 3.13 "
            f"or newer, and this is {sys.version_info.major}.{sys.version_info.minor}. Run "
            "`python bootstrap.py demo` in the strooplab folder, or install strooplab under "
            "Python 3.11. Analysis, simulation and the classroom work as they are."
        )


def require_window() -> None:
    """Refuse early where no window can open."""
    require_psychopy()
    if not has_screen():
        raise StrooplabError(
            "There is no screen to open a window on (DISPLAY is not set). Run this at the "
            "computer's own desktop; under Wayland, turn on XWayland or log in to an X11 session. "
            "`strooplab simulate` needs no screen."
        )


@contextmanager
def open_window(
    language: Language,
    *,
    windowed: bool = False,
    screen: int = 1,
    photodiode: bool = False,
    coarse_timing: bool = False,
) -> Iterator["WindowFrontEnd"]:
    """The PsychoPy front end. `coarse_timing` accepts a keyboard without its own time stamps."""
    require_window()
    with ExitStack() as stack:
        try:
            use_real_pixels()
            from psychopy import logging

            # Its warnings about monitors and fonts mean nothing to a participant.
            logging.console.setLevel(logging.CRITICAL)
            from .display import Display
            from .frontend import WindowFrontEnd
            from .keyboard import Keyboard

            display = Display(windowed, screen, photodiode)
        except StrooplabError:
            raise
        except Exception as error:
            raise StrooplabError(
                f"The window could not be opened ({type(error).__name__}: {error}). Check that "
                "the screen is on and the graphics driver has OpenGL. On Debian or Ubuntu, "
                "`python bootstrap.py demo` installs the system packages that PsychoPy needs."
            ) from None
        stack.callback(display.close)
        stack.enter_context(undisturbed())
        keyboard = Keyboard(display.handle, coarse_timing)
        stack.callback(keyboard.close)
        frontend = WindowFrontEnd(display, keyboard, language)
        stack.enter_context(frontend.stopping_on_signals())
        # The front end collects garbage itself, when no card is up.
        gc.collect()
        gc.freeze()
        gc.disable()
        stack.callback(gc.enable)
        stack.callback(gc.unfreeze)
        yield frontend
