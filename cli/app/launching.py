"""Launching the app: once for each user, and from a desktop icon."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...stimuli.errors import StrooplabError

_ICON_PX = 256
_DOTS = {(84, 84): "#f0564a", (172, 84): "#3fbf7f", (84, 172): "#4d8dff", (172, 172): "#f7cb45"}


@contextmanager
def first_address(settings: Path, own: str) -> Iterator[str]:
    """The address of this user's app that is running already, or else `own`, made known."""
    settings.mkdir(parents=True, exist_ok=True)
    lock, file = FileLock(settings / "app.lock"), settings / "app-address"
    try:
        lock.acquire(timeout=0)
    except Timeout:
        time.sleep(0.2)  # After a double click, the first may not have written it yet.
        with suppress(OSError):
            own = file.read_text(encoding="utf-8") or own
        yield own
        return
    try:
        file.unlink(missing_ok=True)
        file.touch(mode=0o600)  # It holds the secret.
        file.write_text(own, encoding="utf-8")
        yield own
    finally:
        file.unlink(missing_ok=True)
        lock.release()


def make_icon(settings: Path) -> Path:
    """Put an icon on the desktop that opens the app with this Python. Return its file."""
    from pyshortcuts import make_shortcut

    python = Path(sys.executable)
    # pythonw has no console. pyshortcuts puts the path in quotes on Windows only.
    program = str(python.with_name("pythonw.exe")) if os.name == "nt" else f'"{python}"'
    try:
        made = make_shortcut(
            "-P -m strooplab.cli app",
            name="strooplab",
            description="Design, run and analyse a study",
            icon=str(_draw_icon(settings)),
            executable=program,
            # On a Mac, the window may read the keyboard only with the permission that Terminal has.
            terminal=sys.platform == "darwin",
        )
    except Exception as error:  # Each system fails in ways of its own.
        raise StrooplabError(f"The desktop icon could not be made: {error}") from None
    return Path(made.desktop_dir, made.target)


def _draw_icon(folder: Path) -> Path:
    from PIL import Image, ImageDraw

    picture = Image.new("RGBA", (_ICON_PX, _ICON_PX))
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((0, 0, _ICON_PX - 1, _ICON_PX - 1), 56, "#1c2433")
    for centre, colour in _DOTS.items():
        pen.circle(centre, 36, colour)
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / ("icon" + {"win32": ".ico", "darwin": ".icns"}.get(sys.platform, ".png"))
    picture.save(file)
    return file
