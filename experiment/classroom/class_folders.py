"""The folder that holds a teacher's classes, and the secret that opens the projector page."""

import os
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from ...stimuli.errors import StrooplabError
from ..browser.limits import playable
from ..demo.rounds import round_protocols
from ..records.disk import claim
from . import inbox
from .lesson import JOURNAL, Lesson
from .own_protocol import described

# Started again within this time of its last activity, a class carries on.
CARRY_ON_HOURS = 3
_IN_USE = (
    "another strooplab classroom is using this folder. Use its projector page, stop it with "
    "Ctrl+C in its terminal, or choose another folder with --out."
)


class ClassFolders:
    """`folder` holds a folder for each class. Given one of those instead, it reopens that class."""

    def __init__(
        self,
        folder: Path,
        language: str | None = None,
        new: bool = False,
        protocol: str | Path | None = None,
    ) -> None:
        chosen = folder if (folder / JOURNAL).is_file() else None
        self.folder = folder.resolve().parent if chosen else folder
        if language and language.lower().endswith(".toml"):
            language = str(Path(language).resolve())
        # A bad protocol or language is refused before any folder is made.
        self._own = None if protocol is None else playable(protocol, language)
        about = described(protocol, self._own) if protocol and self._own else None
        round_protocols("classroom", language)
        self._ticket: str | None = None
        self._lock = claim(self.folder, "classroom", _IN_USE)
        try:
            self._secret = _secret(self.folder / ".teacher")
            earlier = None if new else self._to_carry_on(chosen, language)
            self.current = earlier or self._ready(
                Lesson.create(self.folder, language or ("" if about else "en"), about)
            )
        except BaseException:
            self.close()
            raise
        self.carried_on = bool(earlier and earlier.students)
        self._lessons = {self.current.code: self.current}

    def _to_carry_on(self, chosen: Path | None, language: str | None) -> Lesson | None:
        folder = chosen or max(self._folders(), key=_last_used, default=None)
        if not folder or (not chosen and time.time() - _last_used(folder) > CARRY_ON_HOURS * 3600):
            return None
        try:
            lesson = Lesson(folder)
            if self._own and lesson.plays != self._own.fingerprint():
                differs = "played another protocol, or another version of it"
            elif not self._own and language not in (None, lesson.language):
                differs = f"is in {lesson.language or 'the language of its protocol'}"
            elif self._own or chosen or not lesson.own:
                os.utime(self._ready(lesson).folder / JOURNAL)
                return lesson
            if chosen:
                raise StrooplabError(f"{folder}: this class {differs}.")
        except StrooplabError as error:
            raise StrooplabError(f"{error} To begin a new class instead, add --new.") from None
        return None

    def _ready(self, lesson: Lesson) -> Lesson:
        """The protocol is read once, so editing its file cannot change a lesson under way."""
        if self._own:
            lesson.protocols = {lesson.rounds[0]: self._own}
        if left := inbox.waiting(lesson):  # by a crash
            inbox.make_logs(lesson, {path: inbox.scored(lesson, path) for path in left})
        if lesson.loaded().own:
            self._own = lesson.protocols[lesson.rounds[0]]
        return lesson

    def _folders(self) -> list[Path]:
        return [path.parent for path in self.folder.glob(f"*/{JOURNAL}") if path.stat().st_size]

    def lesson(self, code: str) -> Lesson | None:
        """A class by its code. An earlier one still takes runs from phones that were offline."""
        if code not in self._lessons:
            for folder in self._folders():
                if folder.name.endswith(f"_{code}"):
                    with suppress(StrooplabError):
                        lesson = Lesson(folder)
                        _ = lesson.runs
                        self._lessons.setdefault(lesson.code, lesson)
        return self._lessons.get(code)

    def new_class(self) -> None:
        lesson = self._ready(Lesson.create(self.folder, self.current.language, self.current.own))
        self.current = self._lessons[lesson.code] = lesson
        self.carried_on = False

    def others(self) -> list[Lesson]:
        """The classes that can be reopened from the projector page, the latest first."""
        found = []
        for folder in self._folders():
            with suppress(StrooplabError):
                found.append(self._lessons.get(folder.name[-4:]) or Lesson(folder))
        alike = (each for each in found if each.students and each.plays == self.current.plays)
        others = (each for each in alike if each.code != self.current.code)
        return sorted(others, key=lambda each: each.started, reverse=True)

    def reopen(self, lesson: Lesson) -> None:
        os.utime(self._ready(lesson).folder / JOURNAL)
        self.current, self.carried_on = lesson, True

    def new_ticket(self) -> str:
        """A link to the projector page may be seen on the wall, so it works only once."""
        self._ticket = secrets.token_urlsafe(16)
        return self._ticket

    def redeem(self, ticket: str) -> str | None:
        if not (self._ticket and _same(ticket, self._ticket)):
            return None
        self._ticket = None
        return self._secret

    def is_teacher(self, secret: str) -> bool:
        return _same(secret, self._secret)

    def close(self) -> None:
        self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _last_used(folder: Path) -> float:
    """By the journal alone, so that a late run does not bring back the class before."""
    return (folder / JOURNAL).stat().st_mtime


def _same(given: str, known: str) -> bool:
    return secrets.compare_digest(given.encode(), known.encode())


def _secret(path: Path) -> str:
    """Kept on disk, so that an open projector page still works after a restart."""
    if not path.exists() or len(path.read_bytes()) < 32:
        path.touch(mode=0o600)
        path.write_text(secrets.token_urlsafe(32), encoding="ascii")
    return path.read_text(encoding="ascii", errors="ignore").strip()
