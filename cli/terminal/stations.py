"""`strooplab merge` and `rename`."""

from pathlib import Path
from typing import Annotated

import typer

from ...stimuli.errors import StrooplabError
from .. import defaults
from .options import StudyFolder, as_typed, option
from .printing import at_terminal, warn


def merge(
    folders: Annotated[
        list[Path], typer.Argument(help="The stations' data folders, or online results.")
    ],
    out: Annotated[Path, typer.Option(help="The merged study. It can be merged into again.")],
) -> None:
    """Join the data folders of several stations, or turn online results into logs."""
    from ..actions.stations import merge_folders

    merged = merge_folders(folders, out)
    for note in merged.notes:
        warn(note)
    counts = {
        "Sessions added": merged.added,
        "Brought up to date": merged.updated,
        "Already there": merged.unchanged,
        "Duplicates skipped": merged.duplicates,
        "Left out as withdrawn": merged.withdrawn,
    }
    for what, count in counts.items():
        if count:
            print(f"{what}: {count}")
    print(f"To see the merged study: strooplab status {as_typed(out)}")


def rename(
    old: Annotated[str, typer.Argument(help="The mistyped id.")],
    new: Annotated[str, typer.Argument(help="The right id.")],
    folder: StudyFolder = defaults.DATA_FOLDER,
    yes: Annotated[bool, option("--yes", "Rename without asking.")] = False,
) -> None:
    """Correct a participant's id in all of their files."""
    from ..actions.stations import rename_participant

    def confirm(files: list[Path], joins: list[int]) -> None:
        print("\n".join(map(str, files)))
        question = f"Change {old} to {new} in these files"
        if joins:
            warn(f"{new} is taken, and has session {', '.join(map(str, joins))}.")
            question = f"Join {old} to {new} for good, as one person"
        if yes:
            return
        if not at_terminal():
            raise StrooplabError(f"{question}? Then add --yes. Nothing was changed.")
        if not typer.confirm(f"{question}?"):
            raise StrooplabError("Nothing was changed.")

    files, notes = rename_participant(folder, old, new, confirm)
    for note in notes:
        warn(note)
    print(
        f"{old} is {'now' if files else 'already'} {new}. Reports, exports and backups made "
        "earlier still have the old id."
    )
