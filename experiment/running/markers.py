"""Sending event markers to a session's devices, so that a failing one costs no trial."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol, Self


class Device(Protocol):
    name: str

    def send(self, code: int, age_ms: float) -> None:
        """Mark an event that happened `age_ms` ago. Raise if the device is gone."""

    def close(self) -> None: ...


class Markers:
    """The devices of a session. One that fails is noted and left out: the session goes on."""

    def __init__(self, devices: Sequence[Device] = ()) -> None:
        self.devices = list(devices)
        self._failed: set[str] = set()
        self._lost: list[dict[str, object]] = []

    def send(self, code: int, age_ms: float = 0) -> None:
        for device in self.devices:
            try:
                device.send(int(code), age_ms)
            except Exception as error:  # Whatever a driver raises must not cost a trial.
                if device.name not in self._failed:
                    self._failed.add(device.name)
                    self._lost.append({"device": device.name, "error": str(error)})

    def take_lost(self) -> list[dict[str, object]]:
        lost, self._lost = self._lost, []
        return lost

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for device in self.devices:
            with suppress(Exception):
                device.close()
