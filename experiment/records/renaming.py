"""Correcting a participant's id.

`.renaming` says which rename is under way, so that one that is cut short can be finished.
`.renamed` remembers the wrong id of each session, so that a merge does not bring it back.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...stimuli.errors import StrooplabError
from ..logformat.names import session_mark, with_id
from .disk import (
    UNFINISHED_SUFFIX,
    lock_folder,
    lock_sessions,
    replace_file,
    sync_folder,
    write_file,
)
from .housekeeping import require_participant
from .rewriting import with_new_id
from .study import RENAMING, SESSION_SUFFIX, SessionFile, Study, read_record

RENAMED = ".renamed"


class Renaming(NamedTuple):
    files: list[SessionFile]  # none if it has all been done
    joins: list[int]  # the sessions that the new id already has


def wrong_ids(folder: Path) -> set[str]:
    path = folder / RENAMED
    return set(path.read_bytes().decode(errors="replace").split()) if path.is_file() else set()


def id_mark(record: Mapping[str, Any], participant: str) -> str:
    """What `wrong_ids` has for a session that was renamed from this id."""
    return hashlib.sha256(f"{session_mark(record)} {participant}".encode()).hexdigest()


def plan_rename(study: Study, old: str, new: str) -> Renaming:
    """What is to be done. Whatever could stop it halfway is refused here."""
    if old == new:
        raise StrooplabError(f"Both ids are {old}. Give the wrong one, and then the right one.")
    for ids, problem in study.misnamed.items():
        # Files that were renamed by hand can go either way, and those of a rename only forward.
        is_this = ids == (old, new) if ids == study.renaming else {*ids} == {old, new}
        if not is_this and ({old, new} & {*ids} or ids == study.renaming):
            raise StrooplabError(problem)
    files: list[SessionFile] = []
    staying: list[SessionFile] = []
    for file in study.files:
        if file.participant in (old, new) and not file.path.name.endswith(UNFINISHED_SUFFIX):
            changes = with_new_id(file.path, old, new) != file.path.read_bytes()
            (files if changes or file.participant == old else staying).append(file)
    is_begun = study.renaming == (old, new)
    if not files and not is_begun:
        wrong = wrong_ids(study.folder)
        if not any(id_mark(r, old) in wrong for r in study.records if r["participant"] == new):
            require_participant(study, old)
        return Renaming([], [])
    joins = [] if is_begun else sorted({file.session for file in staying})
    _refuse_taken(study, old, new, Renaming(files, joins))
    return Renaming(files, joins)


def _refuse_taken(study: Study, old: str, new: str, renaming: Renaming) -> None:
    names = {file.path.name for file in study.files if file.participant == new}
    for file in renaming.files:
        is_in_the_way = file.participant == old and with_id(file.path.name, new) in names
        if file.session in renaming.joins or is_in_the_way:
            raise StrooplabError(
                f"{study.folder}: {new} is taken, and both {old} and {new} have a session "
                f"{file.session}. Nothing was changed. Choose a free id such as "
                f"{study.next_id()}, or rename {new} first."
            )
    for other in study.participants():
        if other not in (old, new) and other.casefold() == new.casefold():
            raise StrooplabError(
                f"{study.folder}: there is already a participant {other}, which differs from "
                f"{new} only in letter case. For that person use {other}, or choose another id."
            )
    starts = [record.get("started") for record in _records(renaming.files)] or [None]
    for participant in (old, new):
        if any(study.withdrawals.covers(participant, start) for start in starts):
            raise StrooplabError(
                f"{study.folder}: {participant} is the id of someone who withdrew, so sessions "
                "under it are left out. Nothing was changed. "
                + ("Choose another id." if participant == new else "See `strooplab status`.")
            )


def _records(files: list[SessionFile]) -> list[dict[str, Any]]:
    return [read_record(file.path) for file in files if file.path.name.endswith(SESSION_SUFFIX)]


def rename(study: Study, old: str, new: str) -> None:
    """Each file is renamed in one step and rewritten in another, so there is always one of it."""
    folder = study.folder
    with lock_folder(folder):
        study.reread()
        files = plan_rename(study, old, new).files
        with lock_sessions(folder, [(who, file.session) for file in files for who in (old, new)]):
            write_file(folder / RENAMING, f"{old} {new}\n".encode())
            records = _records(files)
            wrong = wrong_ids(folder) | {id_mark(record, old) for record in records}
            wrong -= {id_mark(record, new) for record in records}
            write_file(folder / RENAMED, "".join(f"{mark}\n" for mark in sorted(wrong)).encode())
            for path in study.files_of(old):
                if path.name.endswith(UNFINISHED_SUFFIX):
                    path.unlink()
            for file in files:
                replace_file(file.path, path := folder / with_id(file.path.name, new))
                write_file(path, with_new_id(path, old, new))
            (folder / RENAMING).unlink()
            sync_folder(folder)
