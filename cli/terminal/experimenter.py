"""What the experimenter is asked before a session, and told after it."""

import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import typer

from ...experiment.design.protocol import Protocol
from ...experiment.records.stations import offer_id
from ...experiment.records.study import Study, checked_id
from ...experiment.records.summary import summarise
from ...stimuli.errors import StrooplabError
from ..actions.run import Visit, id_warnings, unfinished, visits_for
from .printing import at_terminal, warn


def drop_typed_keys() -> None:
    """Keys pressed while the terminal had the focus must not answer the next prompt."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def ask_who(
    study: Study,
    protocol: Protocol,
    session: int | None,
    resume: bool,
    pilot: bool,
    offers: ExitStack,
) -> Visit:
    """`offers` keeps the suggested id from other stations. Close it after enrolling."""
    latest = unfinished(study, protocol, None) if resume else None
    if resume and latest is None:
        raise StrooplabError(
            f"{study.folder}: no session of {protocol.name} is unfinished. Leave out --resume."
        )
    if not at_terminal():
        example = latest["participant"] if latest else study.next_id(pilot)
        raise StrooplabError(f"No participant was named. Add, say, --participant {example}.")
    while True:
        offers.close()
        offer = latest["participant"] if latest else offers.enter_context(offer_id(study, pilot))
        try:
            participant = checked_id(typer.prompt("Participant id", default=offer))
        except StrooplabError as error:
            print(error)
            continue
        study.reread()
        if participant == offer and not resume and study.files_of(participant):
            print(f"Someone at another station has just been given {participant}.")
            continue
        if resume or study.files_of(participant, session):
            if visit := _returning(study, protocol, Visit(participant, session, resume)):
                return visit
            continue
        warnings = id_warnings(study, participant)
        for warning in warnings:
            warn(warning)
        if not warnings or typer.confirm(f"Use {participant} all the same?"):
            return Visit(participant, session, id_confirmed=True)


def _returning(study: Study, protocol: Protocol, visit: Visit) -> Visit | None:
    participant = visit.participant
    if visit.resume:
        return visit
    for offer in visits_for(study, protocol, participant):
        question = f"{participant} has been here before. Is this their session {offer.session}?"
        if offer.resume:
            question = f"Session {offer.session} of {participant} is unfinished. Resume it?"
        if typer.confirm(question, default=offer.resume):
            return offer
    return None


def print_outcome(folder: Path, record: Mapping[str, Any]) -> None:
    summary = summarise(folder, record)
    state = "complete" if record["completed"] else f"NOT complete ({record['stopped']})"
    pilot = ", pilot" if record["pilot"] else ""
    lines = [
        f"Participant {record['participant']}, session {record['session']}, "
        f"group {record['group']}{pilot}: {state}."
    ]
    if summary.accuracy is not None:
        speed = f", median {summary.median_rt_ms:.0f} ms" if summary.median_rt_ms else ""
        lines += [
            f"  Test cards     {summary.cards}, {summary.accuracy:.1%} correct{speed}",
            f"  Timeouts       {summary.timeouts}",
            f"  Under 200 ms   {summary.anticipations}",
        ]
    if summary.puzzles:
        lines.append(f"  Puzzles        {summary.solved} of {summary.puzzles} solved")
    none = "none" if record.get("refresh_hz") else "none seen; frames could not be counted"
    lines.append(f"  Timing faults  {' '.join(summary.faults) or none}")
    lines += [f"  {remark}" for remark in summary.remarks]
    files = Study(folder).files_of(record["participant"], record["session"])
    lines += [f"  Saved          {path.resolve()}" for path in files]
    print("\n".join(lines))
