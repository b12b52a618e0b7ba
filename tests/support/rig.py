"""An outside observer: it sees only the screen's photodiode square, and presses keys by XTEST."""

import csv
import mmap
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from PIL import Image

from strooplab.experiment.window.virtual import VirtualKeyboard


def read_table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def run_command(*arguments):
    return [sys.executable, "-m", "strooplab.cli", "run", *arguments, "--photodiode"]


def loopback_only(line):
    """A command that runs a shell line, with Python as $0, in a network of nothing but loopback."""
    ip = shutil.which("ip", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin"]))
    line = f"{ip or 'ip'} link set lo up || exit; {line}"
    return ["unshare", "--net", "--map-root-user", "sh", "-c", line, sys.executable]


class Rig:
    """Runs a program on a virtual screen. `poll_s` of 0 spins, for the finest times."""

    def __init__(self, screen, command, cwd, env=None, poll_s=0.001, **popen):
        self.screen, self.poll_s = screen, poll_s
        self.keys = VirtualKeyboard(screen.display)
        with screen.framebuffer.open("rb") as file:
            self._pixels = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._square = screen.first_pixel() + 4 * (10 * screen.size[0] + 10)
        self._output = [(cwd / name).open("w+", encoding="utf-8") for name in ("stdout", "stderr")]
        self.process = subprocess.Popen(
            [str(word) for word in command],
            cwd=cwd,
            env=os.environ | {"DISPLAY": screen.display} | (env or {}),
            stdout=self._output[0],
            stderr=self._output[1],
            **{"stdin": subprocess.DEVNULL} | popen,
        )

    @classmethod
    def run(cls, screen, cwd, *arguments, **options):
        return cls(screen, run_command(*arguments), cwd, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.keys.close()
        self._pixels.close()
        for file in self._output:
            file.close()

    def lit(self):
        return self._pixels[self._square : self._square + 3] == b"\xff\xff\xff"

    def wait(self, lit, timeout=60):
        """The time in seconds at which the square was first seen so, or None."""
        end = time.perf_counter() + timeout
        while self.lit() != lit:
            if time.perf_counter() > end:
                return None
            if self.poll_s:
                if self.process.poll() is not None:
                    return None
                time.sleep(self.poll_s)
        return time.perf_counter()

    def wait_for_page(self, timeout=90):
        """Wait until text stands at the foot of the screen, where a page has its prompt."""
        width, height = self.screen.size
        # Only these rows are read: whole pictures would keep a core busy.
        top, bottom = round(height * 0.945), round(height * 0.965)
        rows = slice(*(self.screen.first_pixel() + 4 * width * row for row in (top, bottom)))
        end = time.perf_counter() + timeout
        while time.perf_counter() < end and self.process.poll() is None:
            foot = Image.frombytes("RGB", (width, bottom - top), self._pixels[rows], "raw", "BGRX")
            if 120 < foot.convert("L").getextrema()[1] < 200:
                # On a busy machine a page can be seen before its onset is stamped, and a key
                # that goes down then is early.
                time.sleep(0.2)
                return
            time.sleep(0.05)
        raise AssertionError(f"No page came; exit status {self.process.poll()}.\n{self.output()}")

    def start(self):
        """Leave the opening page, and return the onset of the first card."""
        self.wait_for_page()
        self.keys.tap("space")
        onset = self.wait(lit=True)
        assert onset, self.output()
        return onset

    def answer(self, onset, after_s, key="d", hold_s=0.001):
        """Press `key` that long after `onset`, and return the true interval in ms."""
        time.sleep(max(0, onset + after_s - time.perf_counter()))
        sent = self.keys.down(key)
        time.sleep(hold_s)
        self.keys.up(key)
        return (sent - onset) * 1000

    def next_card(self, timeout=60):
        self.wait(lit=False)
        return self.wait(lit=True, timeout=timeout)

    def output(self):
        return "".join(Path(file.name).read_text(encoding="utf-8") for file in self._output)

    def finish(self, timeout=60):
        """Wait for the program to end. Return its exit status and all that it printed."""
        status = self.process.wait(timeout)
        assert "Traceback" not in self.output(), self.output()
        return status, self.output()
