"""Joining the folders of several stations.

Everything is checked before anything is written. Files are then replaced one at a time, each by
one that has at least as much in it, so a merge that is cut short only needs to be run again.
"""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...stimuli.errors import StrooplabError
from ..logformat.names import session_mark
from ..logformat.table import file_stem
from ..logformat.withdrawals import WITHDRAWN, Withdrawals
from .copies import Copy, best_files, diverged, longest_log
from .disk import UNFINISHED_SUFFIX, lock_folder, lock_sessions, write_file
from .duplicates import grouped
from .renaming import id_mark, wrong_ids
from .study import SESSION_SUFFIX, Study

_CODEBOOK = "codebook.md"
_MOST_REFUSALS = 20


@dataclass
class Merged:
    """What a merge did, in sessions."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0  # already in the merged folder
    duplicates: int = 0  # further copies among the inputs
    withdrawn: int = 0
    notes: list[str] = field(default_factory=list)


def merge(folders: Sequence[Path], out: Path) -> Merged:
    inputs = {folder.resolve(): _station(folder) for folder in folders}
    inputs.pop(out.resolve(), None)
    with ExitStack() as held:
        # A merge that is refused must not leave a new, empty folder.
        if was_there := out.exists():
            held.enter_context(lock_folder(out))
        plan = _Merge(Study(out), list(inputs.values()))
        if not was_there:
            held.enter_context(lock_folder(out))
        plan.carry_out()
    return plan.done


def _station(folder: Path) -> Study:
    if not folder.is_dir():
        raise StrooplabError(f"{folder}: no such folder. Name the folders that hold the logs.")
    study = Study(folder)
    if not study.files and (inner := sorted(folder.glob(f"*/sub-*{SESSION_SUFFIX}"))):
        raise StrooplabError(
            f"{folder}: has no sessions of its own. Name the folders that hold the logs, such as "
            f"{inner[0].parent}."
        )
    return study


class _Merge:
    def __init__(self, out: Study, inputs: list[Study]) -> None:
        self.out, self.inputs, self.studies = out, inputs, [out, *inputs]
        self.done = Merged()
        self.refusals = [problem for study in self.studies for problem in study.misnamed.values()]
        self.withdrawals = Withdrawals()
        for study in self.studies:
            for withdrawal in study.withdrawals.all():
                self.withdrawals.add(withdrawal)
        self.wrong_ids = {mark for study in self.studies for mark in wrong_ids(study.folder)}
        self.copies = [Copy(s.folder, r) for s in self.studies for r in (*s.records, *s.withdrawn)]
        self.to_delete: list[Copy] = []
        self.left_in_out: list[Copy] = []
        # Each session's copies, those with its right id first.
        self.sessions = [self._by_id(copies) for copies in self._without_withdrawn()]
        self._check_ids()
        self._stop_if_refused()
        self.to_write = [copies for copies in self.sessions if self._is_news(copies)]
        self.strays = self._strays()
        self._stop_if_refused()

    def _stop_if_refused(self) -> None:
        if refusals := list(dict.fromkeys(self.refusals)):
            more = [f"And {len(refusals) - _MOST_REFUSALS} more."] * (
                len(refusals) > _MOST_REFUSALS
            )
            last = "Nothing was merged. Mend this, and merge again."
            raise StrooplabError("\n".join([*refusals[:_MOST_REFUSALS], *more, last]))

    def _is_out(self, copy: Copy) -> bool:
        return copy.folder == self.out.folder

    def _without_withdrawn(self) -> list[list[Copy]]:
        deleted = {mark for line in self.withdrawals.all() for mark in line.sessions}
        kept = []
        for copies in grouped(self.copies, lambda copy: session_mark(copy.record)):
            is_known = session_mark(copies[0].record) in deleted
            if not (is_known or self._is_under_withdrawn_id(self._right(copies)[0])):
                kept.append(copies)
                continue
            self.done.withdrawn += 1
            for copy in copies:
                # An id alone is not enough to delete the only copy of a session.
                if self._is_out(copy) and (is_known or len(copies) > 1):
                    self.to_delete.append(copy)
                else:
                    self.left_in_out += [copy] * self._is_out(copy)
                    self.done.notes.append(
                        f"{copy.folder} still has session {copy.session} of {copy.participant}, "
                        f"who withdrew. It is left out. To delete it, use `strooplab withdraw "
                        f'{copy.participant} --folder "{copy.folder}"`.'
                    )
        return kept

    def _is_under_withdrawn_id(self, copy: Copy) -> bool:
        """For a session that no withdrawal lists, which may be a visit to another station."""
        lines = self.withdrawals.covers(copy.participant, copy.record.get("started"))
        is_other = any(m.startswith(f"{copy.session}:") for line in lines for m in line.sessions)
        is_settled = any(
            s.folder == copy.folder and copy.record in s.withdrawn for s in self.studies
        )
        if is_other and not is_settled:
            self.refusals.append(
                f"{copy.path()}: a participant {copy.participant} withdrew elsewhere, but their "
                f"session {copy.session} was another one. If this is someone else, use "
                f"{_rename(copy)}. If it is the same person, use `strooplab withdraw` there too."
            )
        return bool(lines)

    def _right(self, copies: list[Copy]) -> list[Copy]:
        """Those whose id has not been corrected in some folder."""
        right = [c for c in copies if id_mark(c.record, c.participant) not in self.wrong_ids]
        return right or copies

    def _by_id(self, copies: list[Copy]) -> list[Copy]:
        first, *others = self._right(copies)
        self.refusals += [
            f"{first.path()} and {other.path()} are one session under two ids. Correct the wrong "
            "id with `strooplab rename` in its folder or, if both are in one, delete its files."
            for other in others
            if other.participant != first.participant
        ]
        return sorted(copies, key=lambda copy: copy.participant != first.participant)

    def _is_stale(self, copy: Copy, copies: list[Copy]) -> bool:
        return self._is_out(copy) and copy.participant != copies[0].participant

    def _check_ids(self) -> None:
        firsts = [copies[0] for copies in self.sessions]
        for person in grouped(firsts, lambda copy: copy.participant.casefold()):
            pairs = [pair for pair in grouped(person, lambda copy: copy.session) if pair[1:]]
            pairs += [[person[0], c] for c in person if c.participant != person[0].participant]
            for one, other, *_ in pairs[:1]:
                self.refusals.append(
                    f"{one.path()} and {other.path()} are different sessions under one id. If they "
                    f"are of two people, give one another id: {_rename(other)}."
                )
        self.refusals += [
            f"{copy.path()} is of someone who withdrew, and {first.path()} of a new person with "
            "that id. Delete the files of the first."
            for copy in self.left_in_out
            for first in firsts
            if _slot(first) == _slot(copy)
        ]
        stale = {_slot(c): c for cs in self.sessions for c in cs if self._is_stale(c, cs)}
        for first in (copies[0] for copies in self.sessions if self._moves(copies)):
            if blocker := stale.get(_slot(first)):
                self.refusals.append(
                    f"{blocker.path()} has an id that was corrected elsewhere, and is in the way. "
                    f"Merge into a new folder, or correct it here too: {_rename(blocker)}."
                )

    def _moves(self, copies: list[Copy]) -> bool:
        """Whether the merged folder has this session under an id that was since corrected."""
        return any(self._is_stale(copy, copies) for copy in copies)

    def _is_news(self, copies: list[Copy]) -> bool:
        """Count the session, and say whether the merged folder lacks any of it."""
        try:
            files = best_files(copies, copies[0].participant)
        except StrooplabError as error:
            self.refusals.append(str(error))
            return False
        self.done.duplicates += max(0, sum(not self._is_out(copy) for copy in copies) - 1)
        target = Copy(self.out.folder, copies[0].record)
        if not any(map(self._is_out, copies)):
            self.done.added += 1
        elif self._moves(copies) or any(_lacks(target.path(end), files[end]) for end in files):
            self.done.updated += 1
        else:
            self.done.unchanged += 1
            return False
        return True

    def _strays(self) -> dict[str, Path]:
        """Logs with no readable session file, and named copies. They go along as they are."""
        known = {path for copy in self.copies for path in copy.paths()}
        owners = {path.name: copies[0] for copies in self.sessions for path in copies[0].paths()}
        strays: dict[str, Path] = {}
        for study in self.studies:
            for file in study.files:
                path, name = file.path, file.path.name
                if path in known or name.endswith(UNFINISHED_SUFFIX) or not path.is_file():
                    continue
                is_live = file_stem(file.participant, file.session) + SESSION_SUFFIX in owners
                if self.withdrawals.covers(file.participant) and not is_live:
                    self.done.notes.append(f"{path} is left out: {file.participant} withdrew.")
                    continue
                other = (
                    owners[name].folder / name if name in owners else strays.setdefault(name, path)
                )
                if other != path and not _is_start_of(path, other):
                    self.refusals.append(str(diverged(other, path)))
        return strays

    def carry_out(self) -> None:
        folder = self.out.folder
        if self.withdrawals.all() != self.out.withdrawals.all():
            write_file(folder / WITHDRAWN, self.withdrawals.to_bytes())
        for copy in self.to_delete:
            self._delete(copy, copies_too=True)
        # An id that was corrected may since have gone to someone else, so those sessions go first.
        for copies in sorted(self.to_write, key=self._moves, reverse=True):
            target = Copy(folder, copies[0].record)
            with lock_sessions(folder, [(target.participant, target.session)]):
                for suffix, content in best_files(copies, target.participant).items():
                    if _lacks(target.path(suffix), content):
                        write_file(target.path(suffix), content)
            for copy in copies:
                if self._is_stale(copy, copies):
                    self._delete(copy)
        for path in [*self.strays.values(), *(s.folder / _CODEBOOK for s in self.inputs)]:
            if path.is_file() and not (folder / path.name).exists():
                write_file(folder / path.name, path.read_bytes())

    def _delete(self, copy: Copy, copies_too: bool = False) -> None:
        """The session file goes last, since it says whose the others are."""
        paths = self.out.files_of(copy.participant, copy.session) if copies_too else copy.paths()
        with lock_sessions(copy.folder, [(copy.participant, copy.session)]):
            for path in sorted(paths, key=lambda path: path == copy.path()):
                path.unlink(missing_ok=True)


def _slot(copy: Copy) -> tuple[str, int]:
    """On Windows and macOS, names that differ only in case are one file."""
    return copy.participant.casefold(), copy.session


def _lacks(path: Path, content: bytes) -> bool:
    return not path.exists() or path.read_bytes() != content


def _is_start_of(path: Path, other: Path) -> bool:
    with suppress(StrooplabError, FileNotFoundError):
        logs = {each: each.read_bytes() for each in (other, path)}
        is_log = path.suffix.lower() == ".csv"
        return logs[other] == (longest_log(logs) if is_log else logs[path])
    return False


def _rename(copy: Copy) -> str:
    return f'`strooplab rename {copy.participant} NEW --folder "{copy.folder}"`'
