"""Devices for event markers: Lab Streaming Layer, serial ports and parallel ports."""

import os
import platform
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

from ...stimuli.errors import StrooplabError
from ..running.markers import Device, Markers
from .opening import require_psychopy

# How long a code stays on a port's lines before they return to 0.
PULSE_S = 0.01
_TRIES_TO_LOWER = 3
# Windows cancels a write after this long. It spans three ticks of the system's timer.
_WRITE_LIMIT_S = 0.05


class _Port:
    """Lines that hold each code for a short pulse. A thread lowers them, so that nothing waits."""

    def __init__(self, name: str, write: Callable[[int], None], close: Callable[[], None]) -> None:
        self.name = name
        self._write, self._close = write, close
        self._changed = threading.Condition()
        self._high = self._stuck = self._closing = False
        write(0)
        self._thread = threading.Thread(target=self._lower, daemon=True)
        self._thread.start()

    def send(self, code: int, age_ms: float) -> None:
        with self._changed:
            # A write that fails may have gone out all the same, so a 0 follows it too.
            self._high = True
            self._changed.notify()
            self._write(code)
            if self._stuck:
                raise OSError("its lines did not return to 0 after the marker before")

    def _lower(self) -> None:
        with self._changed:
            while self._changed.wait_for(lambda: self._high or self._closing) and self._high:
                self._stuck = not any(self._end_pulse() for _ in range(_TRIES_TO_LOWER))
                self._high = False

    def _end_pulse(self) -> bool:
        while self._changed.wait(PULSE_S):  # A new code starts the pulse again.
            pass
        try:
            self._write(0)
        except Exception:  # The next `send` reports it.
            return False
        return True

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(1)
        self._close()


def serial_port(port: str, baud: int) -> Device:
    import serial

    try:
        line = serial.Serial(port, baud, write_timeout=_WRITE_LIMIT_S)
    except (OSError, ValueError) as error:
        from serial.tools.list_ports import comports

        found = ", ".join(sorted(each.device for each in comports())) or "none"
        raise StrooplabError(
            f"The serial port {port} cannot be opened ({error}). This computer's ports: {found}. "
            "Plug the device in, and close other programs that use it. On Linux, join the dialout "
            "group."
        ) from None

    def write(code: int) -> None:
        if sys.platform == "win32":
            line.write(bytes([code]))
        else:
            # Here pyserial times its own call, and on a busy computer it reports a timeout for
            # a byte that went out. The port never blocks: a stalled one raises at once.
            os.write(line.fileno(), bytes([code]))

    return _Port(f"serial {port}", write, line.close)


def parallel_port(address: str) -> Device:
    """/dev/parport0 (Linux) or 0x0378 (Windows), through PsychoPy's drivers."""
    require_psychopy()
    try:
        from psychopy import logging

        logging.console.setLevel(logging.CRITICAL)
        from psychopy.parallel import ParallelPort

        # Without a driver PsychoPy offers None on Windows, and on macOS a silent stand-in.
        if ParallelPort is None or ParallelPort.__module__ == "psychopy.parallel":
            raise OSError("PsychoPy has no driver for it on this system")
        write = ParallelPort(address).setData
    except Exception as error:
        raise StrooplabError(
            f"The parallel port {address} cannot be opened ({error}). On Linux, give a device "
            "such as /dev/parport0, load ppdev, unload lp and join the lp group. On Windows, give "
            "an address such as 0x0378 and install the InpOut driver."
        ) from None
    return _Port(f"parallel {address}", write, lambda: None)


class LabStream:
    """A marker stream named strooplab. Each sample bears its event's own time."""

    name = "lsl strooplab"

    def __init__(self, wait_s: float) -> None:
        try:
            import pylsl
        except (ImportError, RuntimeError) as error:
            raise StrooplabError(
                f"Lab Streaming Layer cannot be loaded ({str(error).splitlines()[0]}). "
                "Run: python -m pip install pylsl"
            ) from None
        stream = pylsl.StreamInfo(
            "strooplab", "Markers", 1, 0, "int32", f"strooplab {platform.node()}"
        )
        self._outlet, self._clock = pylsl.StreamOutlet(stream), pylsl.local_clock
        if not self._outlet.wait_for_consumers(wait_s):
            raise StrooplabError(
                f"Nothing recorded the LSL stream strooplab within {wait_s:g} s. Repeat the "
                "command, and while it waits select the stream in your recorder and start it."
            )

    def send(self, code: int, age_ms: float) -> None:
        self._outlet.push_sample([code], self._clock() - age_ms / 1000)
        if not self._outlet.have_consumers():
            raise ConnectionError("the recorder is no longer connected")

    def close(self) -> None:
        # The last marker is still on its way.
        time.sleep(0.3)
        del self._outlet


def open_markers(
    lsl_wait_s: float | None, serial: str | None, baud: int, parallel: str | None
) -> Markers:
    """Open the devices asked for, or none: a missing one stops a run before it starts."""
    with ExitStack() as failure:
        markers = failure.enter_context(Markers())
        if serial is not None:
            markers.devices.append(serial_port(serial, baud))
        if parallel is not None:
            markers.devices.append(parallel_port(parallel))
        if lsl_wait_s is not None:
            markers.devices.append(LabStream(lsl_wait_s))
        failure.pop_all()
    return markers
