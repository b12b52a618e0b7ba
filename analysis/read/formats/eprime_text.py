"""E-Prime's text log: nested frames of `name: value` lines, each written as it ends."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..files import limits
from ..findings import NotData, Unreadable
from .sheet import Sheet, from_runs

# Every frame has these, so those of an outer frame get its level added to their names.
_OWN = ("Procedure", "Running")
_NOT_INHERITED = (".RT", ".ACC", ".RESP", ".CRESP", "Clock.Information", "LevelName")


@dataclass
class _Frame:
    line: int
    level: int
    cells: dict[str, str] = field(default_factory=dict)


def read_eprime_text(path: Path, text: str) -> Sheet:
    """A row for each frame, with the values of the header and of the frames around it."""
    frames, cut_line = _frames(path, text)
    if all(frame.level == 0 for frame in frames):
        raise NotData("it has a header and no trials")
    # A frame is written after the frames inside it, so go through them backwards.
    around: list[_Frame] = []
    for frame in reversed(frames):
        around = [outer for outer in around if 0 < outer.level < frame.level]
        for outer in reversed(around):
            frame.cells = _inherited(outer) | frame.cells
        around.append(frame)
    runs: list[list[dict[str, str]]] = [[]]
    header: dict[str, str] = {}
    for frame in frames:
        if frame.level == 0:
            header = _inherited(frame)
            runs.append([])
        else:
            runs[-1].append(header | frame.cells)
    lines = np.array([frame.line for frame in frames if frame.level])
    return replace(from_runs(path, runs, "line"), lines=lines, cut_line=cut_line)


def _inherited(outer: _Frame) -> dict[str, str]:
    return {
        f"{name}[Level{outer.level}]" if name in _OWN else name: value
        for name, value in outer.cells.items()
        if not name.endswith(_NOT_INHERITED)
    }


def _frames(path: Path, text: str) -> tuple[list[_Frame], int | None]:
    frames = []
    frame, level = None, 1
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        name, colon, value = line.partition(":")
        if line in ("*** Header Start ***", "*** LogFrame Start ***"):
            if frame:
                raise _broken(path, number, "a frame starts before the last has ended")
            frame = _Frame(number, 0 if "Header" in line else level)
        elif line in ("*** Header End ***", "*** LogFrame End ***"):
            if not frame:
                raise _broken(path, number, "a frame ends that never started")
            frames.append(frame)
            frame = None
        elif frame and colon:
            frame.cells[name.strip()] = value.strip()
        elif name == "Level" and value.strip().isdecimal():
            level = int(value.strip()[:9])
            if level > limits.MAX_DEPTH:
                raise limits.too_large(path, f"is nested over {limits.MAX_DEPTH} levels deep")
    return frames, frame.line if frame else None


def _broken(path: Path, line: int, what: str) -> Unreadable:
    return Unreadable(f"{path}, line {line}: {what}. Go back to the log as E-Prime wrote it.")
