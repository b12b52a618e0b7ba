"""A virtual X screen and a keyboard for it, to run the real window where there is no monitor."""

import os
import shutil
import struct
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Self

from PIL import Image

from ...stimuli.errors import StrooplabError

_KEYSYMS = {
    "return": "Return",
    "escape": "Escape",
    "tab": "Tab",
    "backspace": "BackSpace",
    **{arrow: arrow.title() for arrow in ("left", "right", "up", "down")},
    **{f"num_{digit}": f"KP_{digit}" for digit in range(10)},
}


class VirtualScreen:
    """An Xvfb server of our own. `display` is the value for DISPLAY."""

    def __init__(self, size: tuple[int, int] = (1280, 720)) -> None:
        self.size = size

    def __enter__(self) -> Self:
        if shutil.which("Xvfb") is None:
            raise StrooplabError(
                "There is no screen, and no Xvfb to make a virtual one. On Debian or Ubuntu, "
                "run: sudo apt-get install xvfb xauth"
            )
        self._folder = tempfile.TemporaryDirectory(prefix="strooplab-screen-")
        self.framebuffer = Path(self._folder.name) / "Xvfb_screen0"
        reading, writing = os.pipe()
        options = ["-screen", "0", "{}x{}x24".format(*self.size), "-fbdir", self._folder.name]
        self._server = subprocess.Popen(
            ["Xvfb", "-displayfd", str(writing), "-nolisten", "tcp", "-noreset", *options],
            pass_fds=[writing],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(writing)
        with os.fdopen(reading) as pipe:
            number = pipe.readline().strip()
        if not number:
            self.__exit__()
            raise StrooplabError("Xvfb did not start. Run `Xvfb :99` to see why.")
        self.display = f":{number}"
        return self

    def __exit__(self, *_: object) -> None:
        self._server.terminate()
        self._server.wait()
        self._folder.cleanup()

    def first_pixel(self) -> int:
        """Where the pixels begin in `framebuffer`, an XWD file of four bytes to each."""
        with self.framebuffer.open("rb") as file:
            header = struct.unpack(">25I", file.read(100))
        return int(header[0] + 12 * header[19])

    def picture(self) -> Image.Image:
        pixels = self.framebuffer.read_bytes()[self.first_pixel() :]
        return Image.frombytes("RGB", self.size, pixels, "raw", "BGRX")


class VirtualKeyboard:
    """Presses keys and clicks on a virtual screen by XTEST. To the window both are real."""

    def __init__(self, display: str) -> None:
        from Xlib.display import Display

        self._server = Display(display)

    def _send(self, kind: int, key: str) -> float:
        from Xlib import XK

        code = self._server.keysym_to_keycode(XK.string_to_keysym(_KEYSYMS.get(key, key)))
        self._server.xtest_fake_input(kind, code)
        sent = time.perf_counter()
        self._server.flush()
        return sent

    def down(self, key: str) -> float:
        """Return when the press was sent, in seconds, without the time that it took to pack."""
        return self._send(2, key)

    def up(self, key: str) -> None:
        self._send(3, key)

    def tap(self, key: str, hold_s: float = 0.001) -> None:
        self.down(key)
        time.sleep(hold_s)
        self.up(key)

    def click(self, x: int, y: int, button: int = 1) -> None:
        """Click at this pixel from the screen's top left. Button 1 is the left one."""
        from Xlib import X

        self._server.xtest_fake_input(X.MotionNotify, x=x, y=y)
        self._server.xtest_fake_input(X.ButtonPress, button)
        self._server.xtest_fake_input(X.ButtonRelease, button)
        self._server.flush()

    def close(self) -> None:
        self._server.close()
