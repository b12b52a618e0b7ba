"""Slow work in the background: a function in a thread, or a command in a process of its own."""

import os
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from contextvars import copy_context
from pathlib import Path
from threading import Event, Thread
from typing import Any

from ...stimuli.errors import StrooplabError, in_words

Progress = Callable[[str, float], None]


class Job:
    """`work` is given a function to call with its stage and the share that is done."""

    def __init__(self, title: str, work: Callable[[Progress], Any]) -> None:
        self.title, self.stage = title, ""
        self.share: float | None = None
        self.result: Any = None
        self.error: str | None = None
        self.failure: Exception | None = None  # what `error` puts into words
        self.ended = Event()
        Thread(target=copy_context().run, args=(self._run, work), daemon=True).start()

    @property
    def running(self) -> bool:
        return not self.ended.is_set()

    def _progress(self, stage: str, share: float) -> None:
        self.stage, self.share = stage, share

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.result = work(self._progress)
        except Exception as error:  # The page must say so, whatever went wrong.
            self.failure, self.error = error, explained(error)
        finally:
            self.ended.set()


def explained(error: Exception) -> str:
    """The message for the page. A fault of the program's own also leaves a traceback."""
    if message := in_words(error):
        return message
    traceback.print_exception(error)
    return f"strooplab itself failed ({type(error).__name__}: {error}). Please report this."


class Command:
    """A strooplab command in a process that goes on when the tab or the app is closed."""

    def __init__(self, arguments: Sequence[object], folder: Path) -> None:
        # Files, since writing to a pipe would fail once the app has gone.
        self._out, self._errors = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        self.process = subprocess.Popen(
            # With -P, Python imports nothing from the study's folder.
            [sys.executable, "-P", "-m", "strooplab.cli", *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=self._out,
            stderr=self._errors,
            start_new_session=True,
            creationflags=flags,
        )

    def wait(self) -> tuple[int, str, str]:
        """Its exit status, its output and its messages."""
        status, texts = self.process.wait(), []
        for file in (self._out, self._errors):
            with file:
                file.seek(0)
                texts.append(file.read().decode("utf-8", "replace").replace("\r", "").strip())
        return status, texts[0], texts[1]

    def output(self) -> str:
        """What it printed. If it failed, its message is raised."""
        status, out, errors = self.wait()
        if status:
            raise StrooplabError(errors or out or f"It ended unexpectedly, with status {status}.")
        return out
