"""A study's folder as the commands use it, and the list of those that the user has opened."""

import hashlib
import os
import re
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from ...stimuli.errors import StrooplabError
from .. import defaults

_STEP = re.compile(rb"(?m)\[\[ *step *\]\]|^step *=")
_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


class StudyFolder(NamedTuple):
    """A folder, and the protocol file in it. A folder of data alone has no protocol."""

    folder: Path
    protocol: Path | None = None

    @property
    def path(self) -> Path:
        return self.protocol or self.folder

    @property
    def key(self) -> str:
        return hashlib.sha256(os.fsencode(self.path)).hexdigest()[:10]

    @property
    def name(self) -> str:
        return self.protocol.stem if self.protocol else self.folder.name

    @property
    def data(self) -> Path:
        """Where the commands put the logs, unless the folder itself holds them."""
        usual = self.folder / defaults.DATA_FOLDER
        return self.folder if not usual.is_dir() and any(self.folder.glob("sub-*_ses-*")) else usual

    def count_sessions(self) -> int:
        """By the names of their files alone, so that a list of studies is quick."""
        return sum(1 for _ in self.data.glob("sub-*_ses-*_session.json"))

    def inside(self, name: str | Path) -> Path:
        """A path in the folder. One that leads out of it, by a link too, is refused."""
        path = (self.folder / str(name).replace("\0", "")).resolve()
        if not path.is_relative_to(self.folder):
            raise StrooplabError(f"{name} is not in {self.folder}. Copy it there first.")
        return path


def protocols_in(folder: Path) -> list[Path]:
    """The TOML files that have steps, sound or not. Nothing is loaded."""
    files = (path for path in sorted(folder.glob("*.toml")) if path.is_file())
    # Without the zero bytes, the pattern also finds a file that was saved as UTF-16.
    return [path for path in files if _STEP.search(path.read_bytes().replace(b"\0", b""))]


def typed_path(text: str) -> Path:
    """The file or folder that someone typed or pasted. Windows copies paths in quotes."""
    path = Path(text.strip().strip("\"'"))
    path = path.expanduser() if path.parts[:1] == ("~",) else path
    if not path.is_absolute():
        raise StrooplabError(f"Give the whole path, as in {Path.home() / 'my-study'}.")
    if not path.exists():
        raise StrooplabError(f"{path}: no such file or folder. Check the name.")
    return path.resolve()


def new_folder(parent: Path, name: str) -> Path:
    """Make an empty folder for a study, with a name that every system takes."""
    name = name.strip()
    if not re.fullmatch(r"\w([\w .-]{0,58}\w)?", name) or _RESERVED.fullmatch(name):
        raise StrooplabError(
            f'"{name}" cannot name a study. Use up to 60 letters, digits, spaces and hyphens.'
        )
    folder = parent / name
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise StrooplabError(f"{folder}: exists already. Choose another name, or open that one.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()


class OpenedStudies:
    """The paths that the user has opened, the latest first, kept one to a line in `file`."""

    def __init__(self, file: Path) -> None:
        self._file, self._lock = file, Lock()

    def all(self) -> list[StudyFolder]:
        lines = self._file.read_bytes().splitlines() if self._file.is_file() else []
        paths = (Path(line.decode("utf-8", "surrogateescape")) for line in lines)
        return [_study(path) for path in paths if path.is_absolute()]

    def find(self, key: str) -> StudyFolder | None:
        return next((study for study in self.all() if study.key == key), None)

    def open(self, path: Path) -> StudyFolder:
        """Add a protocol file, or a folder that has at most one."""
        path = path.resolve()
        if path.is_dir() and (found := protocols_in(path)):
            if len(found) > 1:
                names = ", ".join(file.name for file in found)
                raise StrooplabError(f"{path} has several protocols: {names}. Choose one.")
            [path] = found
        if not path.is_dir() and path.suffix.lower() != ".toml":
            raise StrooplabError(f"{path}: is no protocol. Choose a .toml file or a folder.")
        self._write(study := _study(path), keep=True)
        return study

    def forget(self, study: StudyFolder) -> None:
        """Take it off the list. Its files stay."""
        self._write(study, keep=False)

    def _write(self, study: StudyFolder, keep: bool) -> None:
        with self._lock:
            studies = [study] * keep + [other for other in self.all() if other != study]
            text = "".join(f"{each.path}\n" for each in studies)
            self._file.parent.mkdir(parents=True, exist_ok=True)
            draft = self._file.with_suffix(".new")
            draft.write_bytes(text.encode("utf-8", "surrogateescape"))
            draft.replace(self._file)


def _study(path: Path) -> StudyFolder:
    is_protocol = path.suffix.lower() == ".toml" and not path.is_dir()
    return StudyFolder(path.parent, path) if is_protocol else StudyFolder(path)
