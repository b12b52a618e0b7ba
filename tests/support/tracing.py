"""Notes which packages have a function called. Being imported does not count."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

NOTES = "STROOPLAB_TEST_NOTES"


@contextmanager
def noting_calls():
    """Append the packages to a file in the folder that the variable NOTES names, if it is set."""
    if not (folder := os.environ.get(NOTES)):
        yield
        return
    packages = set()

    def trace(frame, event, argument):
        package = frame.f_globals.get("__package__")
        if package not in packages and not (
            str(package).startswith("strooplab") and importing(frame)
        ):
            packages.add(package)

    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(None)
        with Path(folder, str(os.getpid())).open("a", encoding="utf-8") as file:
            print(*packages, file=file)


def importing(frame):
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None
