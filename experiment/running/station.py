"""Checks of the testing station. Each finding that is not `ok` says what to do."""

import os
import shutil
import tempfile
import time
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ...stimuli.errors import StrooplabError
from ...stimuli.fonts import font_name
from ...stimuli.language import Language
from ...stimuli.scene import Sprite
from ...stimuli.stroopd.art import KeyCap
from ..design.keys import key_label
from ..design.protocol import Protocol
from .frontend import FrontEnd
from .screens import Page

KEY_WAIT_MS = 15_000
CANNOT_MEASURE = (
    "Software cannot measure how long the monitor takes to light up, how long the keyboard takes "
    "to report a key, or what colours the monitor really shows. The two delays add to every time. "
    "docs/timing.md shows how to measure them with a photodiode."
)

_ENOUGH_BYTES = 1_000_000  # A long session writes about a quarter of this.
_AMPLE_BYTES = 100_000_000
_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "software", "gdi generic", "basic render")


class Finding(NamedTuple):
    name: str
    status: Literal["ok", "warning", "failed"]
    detail: str


def check_disk(folder: Path, blank_ms: float) -> Finding:
    """Whether there is room, and whether a row reaches the disk within the blank."""
    waits = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        free = shutil.disk_usage(folder).free
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            for _ in range(5):
                start = time.perf_counter()
                file.write(bytes(300))
                os.fsync(file.fileno())
                waits.append((time.perf_counter() - start) * 1000)
    except OSError as error:
        problem = f"{folder} cannot be written to ({error.strerror})."
        return Finding("disk", "failed", f"{problem} Make room, or choose another with --out.")
    detail = (
        f"{free // 10**6:,} MB free in {folder}; a row takes up to {max(waits):.1f} ms to save."
    )
    if free < _AMPLE_BYTES:
        status: Literal["warning", "failed"] = "failed" if free < _ENOUGH_BYTES else "warning"
        return Finding("disk", status, f"{detail} Make room, or choose another folder with --out.")
    if max(waits) > max(blank_ms, 50):
        return Finding("disk", "warning", f"{detail} That stretches the blank: use a local disk.")
    return Finding("disk", "ok", detail)


def check_clock() -> Finding:
    readings = [time.perf_counter_ns() for _ in range(1000)]
    while readings[-1] == readings[0]:
        readings.append(time.perf_counter_ns())
    ticks = [later - earlier for earlier, later in pairwise(readings)]
    tick_ms = min(tick for tick in ticks if tick) / 1e6
    if not 0 < tick_ms < 0.1:
        detail = f"It moves in steps of {tick_ms:.3f} ms. Use a computer that is not virtual."
        return Finding("clock", "failed", detail)
    return Finding("clock", "ok", f"Steady, and moves in steps of {tick_ms * 1000:.2f} µs or less.")


def check_fonts(protocol: Protocol) -> Finding:
    try:
        language = protocol.load_language()
    except StrooplabError as error:
        return Finding("fonts", "failed", str(error))
    font = " ".join(font_name(language.font))
    detail = f"{font} has every letter of the language {language.code}."
    return Finding("fonts", "ok", detail)


def check_display(facts: Mapping[str, Any]) -> list[Finding]:
    """Warnings at most: a doubtful display is no reason to send a participant home."""
    findings = []
    if facts["refresh_hz"] is None:
        detail = (
            "No steady refresh, so a card may appear up to a frame off its logged time and dropped "
            "frames are not counted. In the graphics settings, turn vertical sync on, and triple "
            "buffering and variable refresh (G-Sync, FreeSync, ProMotion) off. Do not test in a "
            "virtual machine or over a remote desktop."
        )
        findings.append(Finding("refresh", "warning", detail))
    else:
        detail = (
            f"{facts['refresh_hz']:g} Hz with a jitter of {facts['refresh_jitter_ms']:.2f} ms; "
            f"{facts['dropped_frames']} of {facts['frames_timed']} frames dropped."
        )
        if facts["dropped_frames"] > facts["frames_timed"] / 100 or facts["refresh_jitter_ms"] > 1:
            advice = "Close other programs, plug a laptop in and use one monitor."
            findings.append(Finding("refresh", "warning", f"{detail} {advice}"))
        else:
            findings.append(Finding("refresh", "ok", detail))
    screen = "{} × {}".format(*facts["screen_size"]) + f", drawn by {facts['renderer']}."
    if any(name in facts["renderer"].lower() for name in _SOFTWARE_RENDERERS):
        advice = "That is not a graphics card. Install the graphics driver."
        findings.append(Finding("screen", "warning", f"{screen} {advice}"))
    elif not facts["fullscreen"]:
        advice = "A window can lag by a frame or more. Leave out --windowed for real data."
        findings.append(Finding("screen", "warning", f"{screen} {advice}"))
    else:
        findings.append(Finding("screen", "ok", screen))
    if os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland":
        detail = (
            "This is a Wayland desktop, which stands between PsychoPy and both the monitor and the "
            'keyboard. Log out, and choose an X11 or "on Xorg" session at the login screen.'
        )
        findings.append(Finding("wayland", "warning", detail))
    return findings


def check_keys(
    frontend: FrontEnd, language: Language, keys: Sequence[str], printed: Mapping[str, str]
) -> list[Finding]:
    """Ask for each key in turn, until one fails to come."""
    findings = []
    for key in keys:
        label = key_label(key, language, printed)
        cap = (Sprite(KeyCap(label, language.bold_font, 0.16)),)
        page = Page(language.text("check.title"), language.text("check.press"), "", cap, (key,))
        onset = frontend.show(page)
        if frontend.next_press(page.keys, onset, onset + KEY_WAIT_MS):
            frontend.disturbances()
            findings.append(Finding(f"key {label}", "ok", "Received."))
            continue
        if frontend.disturbances().unmapped_presses:
            advice = "Other keys were: if this one is labelled otherwise here, set key_labels."
        else:
            advice = (
                "Plug the keyboard in before starting, and click the window. On macOS, allow your "
                "terminal under System Settings > Privacy & Security > Input Monitoring. Under "
                "Wayland, log in to an X11 session."
            )
        detail = f"Not received in {KEY_WAIT_MS / 1000:g} s. {advice} Later keys were not tried."
        return [*findings, Finding(f"key {label}", "failed", detail)]
    return findings
