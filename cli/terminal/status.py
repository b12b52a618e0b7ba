"""`strooplab status`, `note` and `withdraw`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from ...stimuli.errors import StrooplabError
from .. import defaults
from .options import StudyFolder, as_typed, option
from .printing import at_terminal, warn

Participant = Annotated[str, typer.Argument(metavar="ID")]


def status(
    folder: Annotated[
        Path, typer.Argument(help="The study's data folder, or online results.")
    ] = defaults.DATA_FOLDER,
    as_json: Annotated[bool, option("--json", "Print a list of sessions.")] = False,
    arms: Annotated[bool, option("--arms", "Show who is in which arm. This unblinds.")] = False,
) -> None:
    """List a study's participants, groups and completeness."""
    from ..actions.status import study_status, totals

    sessions, warnings, next_id, inner_studies, _ = study_status(folder, arms)
    for warning in warnings:
        warn(warning)
    if as_json:
        print(json.dumps(sessions, indent=2))
    elif sessions:
        _print_sessions(sessions)
        print("", *map("\n  ".join, totals(sessions)), sep="\n")
        if next_id:
            print(f"Next free id: {next_id}")
    else:
        print(f"No sessions in {folder}.")
        for inner in inner_studies:
            print(f"There are some in a folder inside it: strooplab status {as_typed(inner)}")


def _state(session: dict[str, Any]) -> str:
    if session["missing"]:
        return "DAMAGED"
    if session["completed"]:
        return "complete"
    place = ""
    if session["steps"]:
        place = f" at step {min(session['steps_done'] + 1, session['steps'])}/{session['steps']}"
    return f"unfinished{place}: {session['stopped'] or 'running, or crashed'}"


def _print_sessions(sessions: list[dict[str, Any]]) -> None:
    from ..actions.status import kind_of

    header = ("id", "session", "date", "protocol", "group", "cards", "correct", "state")
    rows = [
        (
            session["participant"],
            str(session["session"]),
            str(session["started"])[:10],
            kind_of(session),
            f"{session['group'] or ''} {session.get('arm') or ''}".strip(),
            str(session["cards"] or ""),
            "" if session["accuracy"] is None else f"{session['accuracy']:.0%}",
            _state(session),
        )
        for session in sessions
    ]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    extras: list[list[str]] = [
        [],
        *(
            s["missing"] + s["faults"] + s["remarks"] + [f"Note: {n}" for n in s["notes"]]
            for s in sessions
        ),
    ]
    for row, lines in zip((header, *rows), extras, strict=True):
        print("  ".join(map(str.ljust, row, widths)).rstrip())
        for line in lines:
            print("    " + "".join(c if c.isprintable() else " " for c in line))


def note(
    participant: Participant,
    text: Annotated[str, typer.Argument(help="The note, in quotes.")],
    session: Annotated[int | None, typer.Option(min=1, help="Default: their latest.")] = None,
    folder: StudyFolder = defaults.DATA_FOLDER,
) -> None:
    """Add a note to a participant's session."""
    from ...experiment.records.housekeeping import add_note
    from ...experiment.records.study import checked_id

    print(f"Noted in {add_note(folder, checked_id(participant), session, text)}.")


def withdraw(
    participant: Participant,
    folder: StudyFolder = defaults.DATA_FOLDER,
    yes: Annotated[bool, option("--yes", "Delete without asking.")] = False,
) -> None:
    """Delete all data of a participant who withdraws."""
    from ..actions.status import withdraw_participant

    def confirm(checked: str, files: list[Path]) -> None:
        print("\n".join(map(str, files)))
        if yes:
            return
        if not at_terminal():
            raise StrooplabError("Nothing was deleted. To delete these files for good, add --yes.")
        if typer.prompt("To delete these for good, type the id again").strip() != checked:
            raise StrooplabError(f"That is not {checked}. Nothing was deleted.")

    files, left = withdraw_participant(folder, participant, confirm)
    done = f"Deleted {len(files)} files." if files else f"{participant} has already withdrawn."
    print(
        f"{done} Reports, exports and backups made earlier still hold "
        f"{participant}: make them again, and delete the old ones."
    )
    for inner in left:
        print(f"{inner} also has a participant {participant}, and was left as it is.")
