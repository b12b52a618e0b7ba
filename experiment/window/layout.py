"""The keyboard's layout: which position a key code stands for, and what is printed there."""

import ctypes
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import NamedTuple

_PUNCTUATION = {",": "comma", ".": "period", "/": "slash", ";": "semicolon"}
# What a US keyboard prints on each response key that a layout can change, by its scan code.
_US = {
    first + place: character
    for first, row in {0x10: "qwertyuiop", 0x1E: "asdfghjkl;", 0x2C: "zxcvbnm,./"}.items()
    for place, character in enumerate(row)
}
_X11_OFFSET = 8
_VK_TO_CHAR, _VSC_TO_VK_EX = 2, 3


class Layout(NamedTuple):
    names: Mapping[int, str]  # by Psychtoolbox's key code
    labels: dict[str, str]  # by name, where that is not what is printed


def read_layout(names: Mapping[int, str]) -> Layout:
    """`names` is PsychoPy's table for this system. A Mac's labels are not looked up."""
    if sys.platform == "win32":
        return windows_layout(names, ctypes.windll.user32.MapVirtualKeyW)
    return Layout(names, _x11_labels() if sys.platform == "linux" else {})


def windows_layout(names: Mapping[int, str], translate: Callable[[int, int], int]) -> Layout:
    """Here Psychtoolbox turns each position into the layout's own code, so this turns it back."""
    codes = {scan: translate(scan, _VSC_TO_VK_EX) for scan in _US}
    placed = {code: _name(scan) for scan, code in codes.items()}
    others = {code: name for code, name in names.items() if name not in placed.values()}
    # The top bit marks a dead key.
    printed = {scan: translate(code, _VK_TO_CHAR) & 0x7FFF for scan, code in codes.items()}
    return Layout(others | placed, _labels(printed))


def _x11_labels() -> dict[str, str]:
    from Xlib.display import Display

    try:
        server = Display()
    except Exception:  # The US labels are used instead.
        return {}
    with closing(server):
        symbols = {scan: server.keycode_to_keysym(scan + _X11_OFFSET, 0) for scan in _US}
    # Only in Latin-1 is a symbol its character's number.
    return _labels({scan: symbol for scan, symbol in symbols.items() if symbol < 256})


def _name(scan: int) -> str:
    return _PUNCTUATION.get(_US[scan], _US[scan])


def _labels(printed: Mapping[int, int]) -> dict[str, str]:
    return {
        _name(scan): chr(number).upper()
        for scan, number in printed.items()
        if number > 32 and chr(number).lower() != _US[scan]
    }
