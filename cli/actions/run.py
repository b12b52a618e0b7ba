"""Running one participant in the window."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ...experiment.design.protocol import Protocol, load_protocol
from ...experiment.design.timing import values
from ...experiment.logformat.codebook import write_codebook
from ...experiment.procedure import run_protocol
from ...experiment.records.disk import is_running
from ...experiment.records.enrolment import changes, enrol, peers, resume, source_of
from ...experiment.records.log import SessionLog
from ...experiment.records.stations import return_warnings
from ...experiment.records.study import Study, checked_id
from ...experiment.running.frontend import Stopped
from ...experiment.running.question_screens import GO_ON_HINT
from ...experiment.running.station import check_clock, check_disk, check_display
from ...experiment.window import opening
from ...stimuli.errors import StrooplabError
from ...stimuli.language import built_in_languages
from .. import defaults
from .check import MarkerPorts

STOPPED_EARLY = "The session stopped early, and every finished trial is saved."


class Visit(NamedTuple):
    """Who has come, and for which session."""

    participant: str
    session: int | None = None
    resume: bool = False
    id_confirmed: bool = False  # the experimenter has already seen `id_warnings`
    arm: str | None = None  # where it is given, as for patients, and not drawn


@dataclass(frozen=True)
class Equipment:
    """How this station shows, times and marks the trials."""

    windowed: bool = False
    screen: int = defaults.SCREEN
    photodiode: bool = False
    coarse_timing: bool = False
    ports: MarkerPorts = field(default_factory=MarkerPorts)


def open_session(
    protocol: str,
    out: Path,
    visit: Visit,
    seed: int | None = None,
    pilot: bool = False,
    language: str | None = None,
) -> tuple[Protocol, SessionLog, list[str]]:
    """Enrol or resume, and list what the experimenter should know first. Close the log after."""
    loaded, study = load_protocol(protocol, language), Study(out)
    participant = checked_id(visit.participant)
    disk = check_disk(out, min(values(loaded.timing.blank_ms)))
    if disk.status == "failed":
        raise StrooplabError(disk.detail)
    warnings = [disk.detail] * (disk.status == "warning") + study.problems
    if visit.resume:
        latest = unfinished(study, loaded, participant)
        session = visit.session or (latest["session"] if latest else 1)
        began_in = latest["protocol"].get("language") if latest else None
        if language is None and began_in in built_in_languages():
            loaded = load_protocol(protocol, began_in)
        log = resume(loaded, study, participant, session, seed=seed, pilot=pilot)
    else:
        warnings += [] if visit.id_confirmed else id_warnings(study, participant)
        warnings += protocol_warnings(study, loaded, pilot)
        log = enrol(
            loaded, study, participant, visit.session or 1, seed=seed, pilot=pilot, arm=visit.arm
        )
        warnings += return_warnings(study, log.record)
    return loaded, log, warnings


def run_session(
    protocol: Protocol,
    log: SessionLog,
    equipment: Equipment,
    tell: Callable[[str], None],
    warn: Callable[[str], None],
) -> None:
    """Run an open session until it ends or is stopped. The log's record says which."""
    opening.require_window()
    tell(GO_ON_HINT)
    if equipment.ports.lsl:
        tell('Waiting for a recorder on the LSL stream "strooplab"...')
    with (
        equipment.ports.open() as markers,
        opening.open_window(
            protocol.load_language(),
            windowed=equipment.windowed,
            screen=equipment.screen,
            photodiode=equipment.photodiode,
            coarse_timing=equipment.coarse_timing,
        ) as window,
    ):
        findings = [check_clock(), *check_display(window.describe())]
        warnings = [finding.detail for finding in findings if finding.status != "ok"]
        for warning in filter(None, [*warnings, window.keyboard.problem]):
            warn(warning)
        log.record["station_warnings"] = warnings
        write_codebook(log.path().parent, log.trials)
        try:
            run_protocol(protocol, log, window, markers)
        except Stopped as stopped:
            log.close(stopped.reason)


def visits_for(study: Study, protocol: Protocol, participant: str) -> list[Visit]:
    """What someone who has been here before may have come for, the likeliest first."""
    record = unfinished(study, protocol, participant)
    resumed = [Visit(participant, record["session"], True)] if record else []
    return [*resumed, Visit(participant, study.next_session(participant), id_confirmed=True)]


def equipment_warnings(study: Study, equipment: Equipment) -> list[str]:
    """What the latest participant's session had, and this one would lack."""
    latest: dict[str, Any] = next((r for r in reversed(study.records) if r["source"] == "lab"), {})
    ports = equipment.ports
    lacks = {
        "sent markers": latest.get("markers") and not (ports.lsl or ports.serial or ports.parallel),
        "lit the photodiode square": latest.get("photodiode") and not equipment.photodiode,
    }
    return [f"The last session {what}, and this one will not." for what in lacks if lacks[what]]


def unfinished(study: Study, protocol: Protocol, participant: str | None) -> dict[str, Any] | None:
    """The latest session of this protocol that could be resumed.

    With no `participant`, that is never one that another station is running now.
    """
    for record in reversed(study.records):
        same = record["protocol"].get("name") == protocol.name
        who = record["participant"]
        is_open = same and not record.get("completed") and participant in (None, who)
        if is_open and (participant or not is_running(study.folder, who, record["session"])):
            return dict(record)
    return None


def id_warnings(study: Study, participant: str) -> list[str]:
    warnings = [
        f"{study.folder} already has a participant {other}. {participant} counts as someone else."
        for other in study.lookalikes(participant)
    ]
    if re.fullmatch(r"(?=.*\d)(?=.*\D)[\dOoIl]+", participant):
        warnings.append(f"The id {participant} has a letter that looks like a digit.")
    if study.withdrew(participant):
        warnings.append(f"The id {participant} belonged to someone who withdrew.")
    share = study.share()
    if share and not participant.startswith(share.id_prefix) and not study.files_of(participant):
        warnings.append(
            f"The id {participant} does not begin with {share.id_prefix}, so another station may "
            "give it to someone else."
        )
    return warnings


def protocol_warnings(study: Study, protocol: Protocol, pilot: bool) -> list[str]:
    earlier = peers(study, protocol, source_of(protocol), pilot)
    differing = [(record, found) for record in earlier if (found := changes(record, protocol))]
    if not differing:
        return []
    record, found = differing[-1]
    return [
        f"The protocol {protocol.name} has changed since {len(differing)} of this study's "
        f"{len(earlier)} sessions. Against participant {record['participant']}: {'; '.join(found)}."
    ]
