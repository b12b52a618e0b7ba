"""Finding and loading task folders, and naming the file and line of a mistake in one."""

import hashlib
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from pydantic import PydanticUserError

from ..errors import StrooplabError, suggest
from ..own_code import require_approval
from ..textfile import read_toml
from .contrast import read_contrasts
from .task import Task

FOLDER = Path(__file__).parent
CODE = "task.py"


@cache
def built_in_tasks() -> dict[str, type[Task]]:
    folders = sorted(path.parent for path in FOLDER.glob(f"*/{CODE}"))
    return {folder.name: _load(folder, f"{__package__}.{folder.name}", None) for folder in folders}


def task_for(rule: str, beside: Path | None = None) -> type[Task] | None:
    """The task that a step's `task` names. A folder `beside` the protocol comes first."""
    if folder := own_folder(rule, beside):
        files = sorted(p for p in folder.rglob("*") if _counts(p.relative_to(folder)))
        content = b"\0".join(p.read_bytes().replace(b"\r\n", b"\n") for p in files if p.is_file())
        require_approval(folder, digest := hashlib.sha256(content).hexdigest()[:12])
        return _own_task(folder, digest)
    return next((task for task in built_in_tasks().values() if rule in task.rules), None)


def own_folder(rule: str, beside: Path | None) -> Path | None:
    """The lab's folder for this task, if it has one. Nothing in it is run."""
    if beside is None or not rule.replace("-", "_").isidentifier():
        return None
    for folder in (beside.resolve() / rule, beside.resolve()):
        if folder.name == rule and (folder / CODE).is_file() and folder.parent != FOLDER.resolve():
            return folder
    return None


def _counts(file: Path) -> bool:
    """Whether a change to this file is a change to the task. Systems and editors leave others."""
    ignored = ("__pycache__", "Thumbs.db", "desktop.ini", "protocol.toml", "data", "results")
    return not any(part.startswith(".") or part in ignored for part in file.parts)


@cache
def _own_task(folder: Path, digest: str) -> type[Task]:
    # A package of its own lets the task import its other files with `from . import`.
    package = ModuleType(f"strooplab_task_{hashlib.sha256(bytes(folder)).hexdigest()[:8]}{digest}")
    package.__path__ = [str(folder)]
    sys.modules[package.__name__] = package
    # Python would trust a cached copy of a file that was edited again within a second.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return _load(folder, package.__name__, digest)
    finally:
        sys.dont_write_bytecode = before


def _load(folder: Path, package: str, digest: str | None) -> type[Task]:
    with _blaming(folder / CODE, 1):
        module = import_module(f"{package}.task")
    defined = (value for value in vars(module).values() if isinstance(value, type))
    tasks = [c for c in defined if issubclass(c, Task) and c.__module__ == module.__name__]
    if len(tasks) != 1:
        raise StrooplabError(
            f"{folder / CODE}, line 1: it must define one task, and has {len(tasks)}. Begin it "
            "with a line such as: class MyTask(Task):"
        )
    [task] = tasks
    task.name, task.digest = folder.name, digest
    task.rules = task.__dict__.get("rules", (folder.name,))
    task.title = task.title or folder.name
    task.texts = read_toml(folder / "texts.toml")
    data = read_toml(path := folder / "contrasts.toml")
    if len(task.rules) == 1:
        # A task's contrasts are about its own trials, whatever else the protocol holds.
        for entry in data.values():
            if isinstance(entry, dict) and isinstance(entry.setdefault("where", {}), dict):
                entry["where"] = {"task": [task.name]} | entry["where"]
    try:
        task.contrasts = read_contrasts(data)
    except StrooplabError as error:
        name = str(error).split('"')[1]
        raise StrooplabError(f"{place_in(path, f'[{name}')}: {error}") from None
    return task


def folder_of(task: Task) -> Path:
    return Path(str(sys.modules[type(task).__module__].__file__)).parent


def place_in(path: Path, *starts: str) -> str:
    """The file, with the first line that begins with one of `starts`."""
    return f"{path}, line {_line_of(path, *starts)}"


def _line_of(path: Path, *starts: str) -> int:
    lines = [line.strip() for line in path.read_bytes().splitlines()]
    found = (n for s in starts for n, line in enumerate(lines, 1) if line.startswith(s.encode()))
    return next(found, 1)


@contextmanager
def blaming(task: Task) -> Iterator[None]:
    """Turn whatever a lab's task raises into a message with its file and line."""
    if task.digest is None:
        yield
        return
    path = folder_of(task) / CODE
    with _blaming(path, _line_of(path, "def trial", "class ")):
        yield


@contextmanager
def _blaming(path: Path, line: int | None) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:  # A lab's code can raise anything.
        frames = traceback.extract_tb(error.__traceback__)
        if own := [frame for frame in frames if path.parent in Path(frame.filename).parents]:
            path, line = Path(own[-1].filename), own[-1].lineno
        problem = f"{type(error).__name__}: {error}".splitlines()[0]
        if isinstance(error, PydanticUserError) and (name := re.search(r"`(\w+) =", problem)):
            known = suggest(name[1], sorted(Task.__class_vars__))
            problem = (
                f'a task has no "{name[1]}". {known} A setting needs a type, as in size: float'
            )
            line = _line_of(path, name[1])
        if isinstance(error, SyntaxError):
            path, line, problem = Path(error.filename or path), error.lineno, error.msg
        raise StrooplabError(
            f"{path}, line {line}: {problem.rstrip('.')}. Mend it there, and try again."
        ) from None
