"""Protocols: the validated TOML files that say what a session does."""

import hashlib
import json
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    Field,
    PrivateAttr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.language import Language, load_language
from ...stimuli.settings import Settings
from ...stimuli.tasks.folders import FOLDER as TASKS
from ...stimuli.tasks.folders import built_in_tasks, task_for
from ...stimuli.tasks.stroopd.task import Stroopd, StroopdSettings
from ...stimuli.tasks.task import Task
from ...stimuli.textfile import read_toml
from .keys import RESPONSE_KEYS, checked_keys
from .mistakes import explain
from .puzzle_steps import Episodes, Puzzles, SkipBoKeys, Tutorial
from .questionnaire import Questionnaire
from .steps import (
    Block,
    CardList,
    ColourCheck,
    Consent,
    Instructions,
    Practice,
    Question,
    TextStep,
    beside_protocol,
)
from .task_checks import check_task

FOLDER = Path(__file__).parents[1] / "protocols"

AnyStep = (
    Block
    | CardList
    | ColourCheck
    | Consent
    | Instructions
    | Practice
    | Question
    | Questionnaire
    | TextStep
    | Tutorial
    | Puzzles
    | Episodes
)


class Timing(Settings):
    blank_ms: float = Field(default=250, ge=0, le=60_000)
    fixation_ms: float = Field(default=500, ge=0, le=60_000)
    deadline_ms: float = Field(default=3000, ge=200, le=60_000)
    feedback_ms: float = Field(default=600, ge=0, le=60_000)

    @field_validator("*")
    @classmethod
    def _not_seconds(cls, value: float, info: ValidationInfo) -> float:
        if 0 < value < 5:
            raise ValueError(
                f"{info.field_name} = {value:g} is shorter than a screen can show. Times are in "
                f"milliseconds: use {value * 1000:g} for {value:g} s, or 0 for none."
            )
        return value


class Protocol(StroopdSettings):
    """A validated protocol. Its fields are the keys of the file.

    >>> protocol = load_protocol("classic")
    >>> protocol.keys, protocol.timing.fixation_ms
    (['d', 'f', 'j', 'k'], 500)
    """

    name: str
    language: str = "en"
    keys: list[str] = Field(default=list(Stroopd.responses.values()))
    key_labels: dict[str, str] = Field(default={})
    counterbalance_order: bool = False
    demonstration: bool = False
    timing: Timing = Timing()
    tasks: dict[str, dict[str, Any]] = Field(default={})
    skipbo_keys: SkipBoKeys = SkipBoKeys()
    step: list[Annotated[AnyStep, Field(discriminator="kind")]] = Field(min_length=1)
    _language_source: str = PrivateAttr("en")
    _by_rule: dict[str, type[Task]] = PrivateAttr(default_factory=dict)

    @field_validator("name")
    @classmethod
    def _plain_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[^\x00-\x1f\x7f]{0,79}", name):
            raise ValueError(
                "name must begin with a letter or digit, and fit on one line of 80 characters."
            )
        return name

    @field_validator("keys")
    @classmethod
    def _tidy_keys(cls, keys: list[str]) -> list[str]:
        return [key.strip().lower() for key in keys]

    @model_validator(mode="after")
    def _consistent(self, info: ValidationInfo) -> "Protocol":
        if self.background == "chain" and self.pairing == "all":
            raise ValueError(
                'background = "chain" needs pairing = "pairs", or a background could be the '
                'card\'s own word or ink. Use pairing = "pairs" or background = "grey".'
            )
        for key in self.key_labels:
            if key not in RESPONSE_KEYS:
                raise ValueError(f'key_labels has no key "{key}". {suggest(key, RESPONSE_KEYS)}')
        self._language_source = self.language
        if self.language.lower().endswith(".toml"):
            elsewhere = (info.context or {}).get("language_file")
            self._language_source = elsewhere or str(beside_protocol(self.language, info))
        self._check_glyphs()
        self._find_tasks(beside_protocol("", info))
        for number, step in enumerate(self.step, 1):
            try:
                step.check(self)
            except ValueError as problem:
                raise ValueError(f"step {number}: {problem}") from None
        return self

    def _find_tasks(self, folder: Path) -> None:
        for number, step in enumerate(self.step, 1):
            if found := task_for(step.rule, folder):
                self._by_rule[step.rule] = found
            elif step.rule:
                known = [rule for task in built_in_tasks().values() for rule in task.rules]
                known += [path.parent.name for path in folder.glob("*/task.py")]
                raise ValueError(
                    f'step {number}: task cannot be "{step.rule}". {suggest(step.rule, known)} A '
                    "task of your own is a folder of that name, with a task.py, beside this file."
                )
        names = [task.name for task in self._by_rule.values()] or [Stroopd.name]
        for name in self.tasks:
            if name == Stroopd.name:
                raise ValueError(f"[tasks.{name}]: these settings belong at the top of the file.")
            if name not in names:
                raise ValueError(f"[tasks.{name}]: no step has this task. {suggest(name, names)}")
        if "keys" in self.model_fields_set and len(set(names)) > 1 and Stroopd.name not in names:
            raise ValueError(f"keys: each task has its own. Put them under [tasks.{names[0]}].")
        for rule in self.rules():
            check_task(self.task(rule), [r for s in self.step if (r := s.request())])

    def rules(self) -> list[str]:
        """A name for each task in the protocol, those with test trials first."""
        steps = sorted((step for step in self.step if step.rule), key=lambda s: not s.is_part)
        found = {self._class(step.rule): step.rule for step in steps}
        return list(found.values()) or ["ink"]

    def _class(self, rule: str) -> type[Task]:
        return self._by_rule.get(rule) or task_for(rule) or Stroopd

    def task(self, rule: str, key_map: int = 0) -> Task:
        """The task that a step names, with this protocol's settings and language."""
        kind = self._class(rule)
        given = self.tasks.get(kind.name, {})
        if kind is Stroopd:
            given = {key: getattr(self, key) for key in kind.model_fields}
        elif "keys" in self.model_fields_set and len(self.rules()) == 1:
            given = {"keys": self.keys} | given
        place = f"[tasks.{kind.name}]" * (kind.name in self.tasks)
        try:
            task = kind.model_validate(given)
            if "keys" in given:
                task = task.model_copy(
                    update={"keys": checked_keys(task.keys, len(task.responses))}
                )
        except ValidationError as error:
            raise ValueError(explain(error, f"[tasks.{kind.name}]")) from None
        except ValueError as problem:
            raise ValueError(f"{place}: {problem}" if place else problem) from None
        return task.seated(self.load_language(), key_map)

    def all_tasks(self, key_map: int = 0) -> list[Task]:
        return [self.task(rule, key_map) for rule in self.rules()]

    def _check_glyphs(self) -> None:
        try:
            language = self.load_language()
        except StrooplabError as error:
            raise ValueError(f"language: {error}") from None
        texts = {f"step {n}": step.own_text() for n, step in enumerate(self.step, 1)}
        for place, text in (texts | {"key_labels": " ".join(self.key_labels.values())}).items():
            if problem := language.undrawable(text):
                raise ValueError(f"{place}: {problem}")

    def load_language(self) -> Language:
        return load_language(self._language_source)

    def all_keys(self) -> list[str]:
        """Every key that a participant answers with."""
        own = (key for task in self.all_tasks() for key in task.keys)
        extra = (key for step in self.step for key in step.own_keys(self))
        return list(dict.fromkeys([*own, *extra, "space"]))

    def settings(self) -> dict[str, Any]:
        """Every key with its value, defaults included."""
        return self.model_dump(mode="json")

    def fingerprint(self) -> str:
        """A hash of the settings. Comments, layout and spelt-out defaults do not change it."""
        chosen = self.model_dump(mode="json", exclude_defaults=True)
        if own := {task.name: task.digest for task in self._by_rule.values() if task.digest}:
            chosen["task_files"] = own
        return hashlib.sha256(json.dumps(chosen, sort_keys=True).encode()).hexdigest()[:12]


def built_in_protocols() -> dict[str, Path]:
    """Each task's example, and the protocols that belong to no one task."""
    examples = {path.parent.name: path for path in TASKS.glob("*/protocol.toml")}
    return dict(sorted((examples | {path.stem: path for path in FOLDER.glob("*.toml")}).items()))


def protocol_path(name: str | Path) -> Path:
    """The file of a built-in protocol, or the user's own."""
    if str(name) in built_in_protocols():
        return built_in_protocols()[str(name)]
    path = Path(name)
    if path.is_file():
        return path
    for ending in (".toml", ".txt", ".toml.txt"):
        if Path(f"{name}{ending}").is_file():
            raise StrooplabError(f'{name}: no such file. Did you mean "{name}{ending}"?')
    raise StrooplabError(
        f"{name}: neither a file nor a built-in protocol. {suggest(name, built_in_protocols())}"
    )


def load_protocol(name: str | Path, language: str | None = None) -> Protocol:
    """Read a built-in protocol or a TOML file. `language` replaces the file's own setting.

    >>> [step.kind for step in load_protocol("classic", language="de").step]
    ['instructions', 'practice', 'practice', 'block']
    """
    path = protocol_path(name)
    given = {"name": path.stem} | read_toml(path)
    if language is not None:
        # Without its folder, so that the hash is the same on every computer.
        given["language"] = Path(language).name
    try:
        context = {"folder": path.parent, "language_file": language}
        return Protocol.model_validate(given, context=context)
    except ValidationError as error:
        raise StrooplabError(explain(error, name, set(Protocol.model_fields))) from None
