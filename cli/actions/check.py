"""Testing a station, and keeping a record of it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from ...experiment.design.protocol import Protocol, load_protocol
from ...experiment.design.timing import values
from ...experiment.logformat.markers import Marker
from ...experiment.records.disk import write_record
from ...experiment.records.log import software, timestamp
from ...experiment.running import station
from ...experiment.running.frontend import Paused, Stopped
from ...experiment.running.markers import Markers
from ...experiment.running.station import Finding
from ...experiment.window import opening
from ...experiment.window.marker_devices import open_markers
from ...experiment.window.refresh import measure_refresh
from ...stimuli.errors import StrooplabError
from .. import defaults

_FLIPS = 300


@dataclass(frozen=True)
class MarkerPorts:
    """Where event markers go. By default they go nowhere."""

    lsl: bool = False
    lsl_wait: float = defaults.LSL_WAIT_S
    serial: str | None = None
    baud: int = defaults.BAUD
    parallel: str | None = None

    def open(self) -> Markers:
        wait_s = self.lsl_wait if self.lsl else None
        return open_markers(wait_s, self.serial, self.baud, self.parallel)


def check_station(
    protocol: str,
    out: Path,
    ports: MarkerPorts,
    tell: Callable[[str], None],
    keys: bool = True,
    language: str | None = None,
    screen: int = defaults.SCREEN,
) -> tuple[dict[str, Any], Path | None]:
    """The record of the check, and its file unless the folder cannot be written to."""
    loaded = load_protocol(protocol, language)
    disk = station.check_disk(out, min(values(loaded.timing.blank_ms)))
    findings = [disk, station.check_clock(), station.check_fonts(loaded)]
    if ports.lsl or ports.serial or ports.parallel:
        findings.append(_check_markers(ports))
    facts = _check_window(loaded, screen, keys, findings, tell)
    record = {
        "station_check": timestamp(),
        "passed": all(finding.status != "failed" for finding in findings),
        "findings": [finding._asdict() for finding in findings],
        **facts,
        **software(),
    }
    if disk.status == "failed":
        return record, None
    path = out / "checks" / f"check_{datetime.now():%Y-%m-%d_%H%M%S}.json"
    path.parent.mkdir(exist_ok=True)
    write_record(path, record)
    return record, path


def _check_markers(ports: MarkerPorts) -> Finding:
    try:
        with ports.open() as markers:
            markers.send(Marker.START)
    except StrooplabError as error:
        return Finding("markers", "failed", str(error))
    for loss in markers.take_lost():
        return Finding("markers", "failed", f"{loss['device']}: {loss['error']}. Reconnect it.")
    return Finding("markers", "ok", f"Sent {Marker.START:d}. See that the recorder shows it.")


def _check_window(
    protocol: Protocol,
    screen: int,
    keys: bool,
    findings: list[Finding],
    tell: Callable[[str], None],
) -> dict[str, Any]:
    """Add the findings that need the window, and return its facts."""
    language, facts = protocol.load_language(), {}
    try:
        with opening.open_window(language, screen=screen, coarse_timing=True) as window:
            window.display.refresh = measure_refresh(window.display.flip_empty, _FLIPS)
            facts = dict(window.describe())
            findings += station.check_display(facts)
            if keys:
                tell("Press the keys that the window shows.")
                printed = facts["key_labels"] | protocol.key_labels
                findings += station.check_keys(window, language, protocol.all_keys(), printed)
            else:
                findings.append(Finding("keys", "warning", "Not tried. Leave out --no-keys."))
            facts["keyboard_backend"] = window.keyboard.backend
            if window.keyboard.problem:
                findings.append(Finding("keyboard", "failed", window.keyboard.problem))
            else:
                findings.append(Finding("keyboard", "ok", "The ptb back end stamps each press."))
    except (Paused, Stopped):
        findings.append(Finding("keys", "failed", "The check was stopped. Run it again."))
    except StrooplabError as error:
        findings.append(Finding("window", "failed", str(error)))
    return facts
