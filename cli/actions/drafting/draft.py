"""The changes to a protocol that are not yet saved, and the protocol that they would make."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from ....experiment.design.protocol import Protocol
from ....stimuli.errors import StrooplabError
from ....stimuli.own_code import NotApproved
from ....stimuli.tasks.folders import task_for
from ....stimuli.tasks.stroopd.task import Stroopd
from ....stimuli.tasks.task import Task
from ....stimuli.textfile import parse_toml, toml_text
from ..studies import StudyFolder
from .blame import blamed
from .forms import Field, Form, setting_forms, step_form, value_at
from .rewriting import Data, Keys
from .tables import table_bytes, table_text


class Typed(NamedTuple):
    was: str
    now: str


class Draft(BaseModel):
    """What a page holds between requests. `base` is the file's text, before the changes.

    A step is known by its place in `base`, and a new one by a higher number. `typed` goes by the
    names of the fields, and `tables` by those of the files. `shown` is the form that is open.
    """

    base: str
    order: list[int]
    typed: dict[str, Typed] = {}
    tables: dict[str, Typed] = {}
    shown: str = "study"

    @classmethod
    def of(cls, path: Path) -> "Draft":
        text = toml_text(path)
        return cls(base=text, order=list(range(len(numbered(text, path)["step"]))))


def numbered(text: str, path: Path) -> Data:
    """The file's values, with the steps in a table by their numbers."""
    data = parse_toml(text, path)
    steps = data.get("step", [])
    if not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        raise StrooplabError(f"{path}: begin each step with [[step]], in double brackets.")
    return data | {"step": {str(number): step for number, step in enumerate(steps)}}


class Drafted:
    """A draft, read. `problems` are by the name of the field or the form that causes each."""

    def __init__(self, draft: Draft, path: Path) -> None:
        self.draft, self.path, self.study = draft, path, StudyFolder(path.parent, path)
        self.before = numbered(draft.base, path)
        self.data, self.problems = deepcopy(self.before), dict[str, str]()
        self.unapproved: NotApproved | None = None
        self.steps = [self._step(str(number)) for number in draft.order]
        self.data["step"] = {str(n): self.data["step"][str(n)] for n in draft.order}
        self.settings = setting_forms(self.data, self._tasks(), path.parent)
        for form in self.settings:
            self._read(form)

    def fields(self) -> Iterator[Field]:
        return (field for form in (*self.settings, *self.steps) for field in form.fields)

    def values(self) -> Data:
        """What the file would hold."""
        return self.data | {"step": list(self.data["step"].values())}

    def text_of(self, field: Field) -> str:
        if typed := self.draft.typed.get(field.name):
            return typed.now
        value = value_at(self.data, field.keys)
        return "" if value is None else field.notation.show(value)

    def table(self, name: str) -> str:
        """A table's text, as pasted or as saved. One outside the study's folder is not shown."""
        if name in self.draft.tables:
            return self.draft.tables[name].now
        with suppress(StrooplabError):
            return table_text(self.study.inside(name)) if name else ""
        return ""

    def pasted(self) -> dict[str, bytes]:
        """The files of the pasted tables that a step uses."""
        files = {}
        for field in self.fields():
            if field.notation.control == "table" and self.text_of(field) in self.draft.tables:
                name = self.text_of(field)
                try:
                    files[name] = table_bytes(name, self.table(name))
                except ValueError as problem:
                    self.problems[field.name] = str(problem)
        return files

    def users_of(self, table: str) -> int:
        return sum(step.get("items") == table for step in self.data["step"].values())

    def free_table_name(self) -> str:
        names = (f"items{f'-{number}' * (number > 1)}.csv" for number in count(1))
        free = (name for name in names if not (self.path.parent / name).exists())
        return next(name for name in free if name not in self.draft.tables)

    def load(self) -> Protocol | None:
        """The protocol as `load_protocol` would read it once saved, or None if it has problems."""
        if self.unapproved:
            raise self.unapproved
        with TemporaryDirectory() as scratch:
            unsaved = {}
            for number, (name, content) in enumerate(self.pasted().items()):
                unsaved[name] = Path(scratch, f"{number}.csv")
                unsaved[name].write_bytes(content)
            if self.problems:
                return None
            context = {"folder": self.path.parent, "unsaved": unsaved}
            try:
                given = {"name": self.path.stem} | self.values()
                return Protocol.model_validate(given, context=context)
            except (ValidationError, StrooplabError) as error:
                self.problems = blamed(error, self, unsaved)
        return None

    def sound(self) -> Protocol:
        if protocol := self.load():
            return protocol
        raise StrooplabError(f"Mend this first: {next(iter(self.problems.values()))}")

    def _step(self, number: str) -> Form:
        step = self.data["step"].setdefault(number, {})
        if kind := self.draft.typed.get(f"step/{number}/kind"):
            step["kind"] = kind.now
        self._read(form := step_form(number, step, self.path.parent))
        return form

    def _read(self, form: Form) -> None:
        for field in form.fields:
            if typed := self.draft.typed.get(field.name):
                text = typed.now.strip()
                try:
                    _put(self.data, field.keys, field.notation.read(text) if text else None)
                except ValueError as problem:
                    self.problems[field.name] = str(problem)

    def _tasks(self) -> list[type[Task]]:
        """Those that the steps use. A task's settings go when its last step does."""
        rules = _rules(self.data)
        for gone in _rules(self.before).keys() - rules:
            _put(self.data, ("tasks", gone), None)
        tasks = []
        for rule in rules:
            try:
                tasks.append(task_for(rule, self.path.parent) or Stroopd)
            except NotApproved as task:
                self.unapproved = task
            except StrooplabError:
                continue  # Loading the protocol names the mistake.
        return tasks


def _rules(data: Data) -> dict[str, None]:
    steps = data["step"].values()
    with_trials = (s for s in steps if s.get("kind") in ("block", "list", "practice", "episodes"))
    named = [step["task"] for step in steps if step.get("task")]
    return dict.fromkeys(map(str, named + [step.get("task", "ink") for step in with_trials]))


def _put(table: Data, keys: Keys, value: Any) -> None:
    """None removes the key, and a table that this leaves empty."""
    key = keys[0]
    if len(keys) > 1:
        if value is None and value_at(table, keys) is None:
            return
        inner = table[key] if isinstance(table.get(key), dict) else {}
        _put(inner, keys[1:], value)
        value = inner or None
    if value is None:
        table.pop(key, None)
    else:
        table[key] = value
