"""Joining the folders of several stations, and correcting an id."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...experiment.records import merging, renaming
from ...experiment.records.checking import check_session
from ...experiment.records.duplicates import find_duplicates
from ...experiment.records.online_results import unpacked
from ...experiment.records.study import SESSION_SUFFIX, Study, checked_id


def merge_folders(folders: Sequence[Path], out: Path) -> merging.Merged:
    """Merge, and add to the notes what was not taken along and what is amiss in the result."""
    with unpacked(folders, Study(out), merging=True) as online:
        folders = [folder for folder in folders if folder.is_dir()]
        merged = merging.merge([*folders, online.folder], out)
    study, merged.notes = Study(out), online.notes + merged.notes
    named = {folder.resolve() for folder in (*folders, out)}
    for folder in dict.fromkeys(folders):
        logs = {file.path for file in Study(folder).files}
        if not logs and not any(path.is_relative_to(folder) for path in online.paths):
            merged.notes.append(f"{folder} has no sessions.")
        left = {path for path in folder.glob("sub-*") if path not in logs}
        left |= {path.parent for path in folder.glob(f"*/sub-*{SESSION_SUFFIX}")}
        names = sorted(path.name for path in left if path.resolve() not in named)
        if names and folder.resolve() != out.resolve():
            more = f" and {len(names) - 5} more" * (len(names) > 5)
            merged.notes.append(f"Not taken from {folder}: {', '.join(names[:5])}{more}.")
    merged.notes += study.problems + find_duplicates(study)
    merged.notes += [lost for record in study.records for lost in check_session(out, record)]
    return merged


def rename_participant(
    folder: Path, old: str, new: str, confirm: Callable[[list[Path], list[int]], None]
) -> tuple[list[Path], list[str]]:
    """Correct an id, unless `confirm` raises when shown the files and the sessions that they join.

    Return the files by their old names, and what the experimenter should know.
    """
    study, old, new = Study(folder), checked_id(old), checked_id(new)
    plan = renaming.plan_rename(study, old, new)
    if files := [file.path for file in plan.files]:
        confirm(files, plan.joins)
    if files or study.renaming:
        renaming.rename(study, old, new)
    study.reread()
    left = sorted(set(folder.rglob(f"sub-{old}_*")) - {file.path for file in study.files})
    notes = [f"{path} still has the old id, and was left as it is." for path in left]
    return files, notes + find_duplicates(study)
