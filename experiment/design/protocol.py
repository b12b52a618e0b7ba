"""Protocols: the validated TOML files that say what a session does."""

import hashlib
import json
import re
from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    PrivateAttr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.fonts import find_font
from ...stimuli.language import Language, load_language
from ...stimuli.lettering import undrawable
from ...stimuli.settings import setting
from ...stimuli.tasks.contrast import Contrast
from ...stimuli.tasks.folders import FOLDER as TASKS
from ...stimuli.tasks.folders import built_in_tasks, task_for
from ...stimuli.tasks.stroopd.settings import DEFAULT_KEYS, StroopdSettings
from ...stimuli.tasks.stroopd.task import Stroopd
from ...stimuli.tasks.task import WIDESCREEN, Task
from ...stimuli.textfile import read_toml
from .browser_settings import BrowserSettings
from .counterbalance import Group
from .dealing import deal
from .keys import RESPONSE_KEYS, checked_keys
from .mistakes import explain
from .puzzle_steps import Episodes, Puzzles, SkipBoKeys, Tutorial
from .questionnaire import Questionnaire
from .steps import (
    MAX_TRIALS,
    ColourCheck,
    Consent,
    Instructions,
    Question,
    TextStep,
    beside_protocol,
)
from .study_contrasts import check_contrasts, own_contrasts
from .task_checks import check_task
from .timing import ERROR_FEEDBACK
from .timing import Timing as Timing
from .trial_steps import Block, CardList, Practice, Rest, Scanner, TrialStep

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
    | Rest
    | Scanner
    | TextStep
    | Tutorial
    | Puzzles
    | Episodes
)


class Protocol(StroopdSettings):
    """A validated protocol. Its fields are the keys of the file.

    >>> protocol = load_protocol("classic")
    >>> protocol.keys, protocol.timing.fixation_ms
    (['d', 'f', 'j', 'k'], 500.0)
    """

    name: str = setting(
        ..., "Name", "Goes into the data. Sessions with different names are not pooled."
    )
    language: str = setting(
        "en", "Language", "Of everything that participants read.", form="language"
    )
    keys: list[str] = setting(
        list(DEFAULT_KEYS[4]),
        "Response keys",
        "One for each colour or response, from left to right.",
        form="words",
    )
    key_labels: dict[str, str] = setting(
        {},
        "Labels of the keys",
        "What is printed on a key, if not as on a US keyboard: y = Z",
        rare=True,
    )
    counterbalance_order: bool | Literal["random"] = setting(
        False, "Vary the order", "Whether people get the blocks or sections in different orders."
    )
    arms: list[str] = setting(
        [],
        "Arms",
        "For a study between participants, as in control, primed. Each person is assigned to one "
        "by lot.",
        form="words",
    )
    contrasts: list[Any] = setting(
        [],
        "Your own comparisons",
        "The main one first. category=alcohol,neutral is alcohol minus neutral, from the items' "
        "column category.",
    )
    demonstration: bool = setting(
        False, "Only a demonstration", "Its data are kept apart from a lab's.", rare=True
    )
    timing: Timing = setting(
        Timing(),
        "Timing",
        "In milliseconds. Type 500, a range such as 400 to 900, or values that come equally "
        "often, such as 100 or 800.",
    )
    tasks: dict[str, dict[str, Any]] = setting({}, "Tasks", form="never")
    skipbo_keys: SkipBoKeys = setting(
        SkipBoKeys(), "Skip-Bo keys", "For the puzzle steps alone.", rare=True
    )
    browser: BrowserSettings = setting(
        BrowserSettings(), "In a browser", "For a class or an online study.", rare=True
    )
    step: list[Annotated[AnyStep, Field(discriminator="kind")]] = Field(min_length=1)
    _language_source: str = PrivateAttr("en")
    _font: str = PrivateAttr("")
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

    @field_validator("arms")
    @classmethod
    def _plain_arms(cls, arms: list[str]) -> list[str]:
        plain = all(re.fullmatch(r"[^\W_][\w -]{0,39}", arm) for arm in arms)
        if not plain or len(set(arms)) < len(arms) or len(arms) == 1:
            raise ValueError('arms must be two or more plain names, as in ["control", "primed"].')
        return arms

    @field_validator("counterbalance_order", mode="before")
    @classmethod
    def _one_of_three(cls, given: Any) -> Any:
        if not isinstance(given, bool) and given != "random":
            raise ValueError('counterbalance_order must be true, false or "random".')
        return given

    @model_validator(mode="after")
    def _consistent(self, info: ValidationInfo) -> "Protocol":
        for key in self.key_labels:
            if key not in RESPONSE_KEYS:
                raise ValueError(f'key_labels has no key "{key}". {suggest(key, RESPONSE_KEYS)}')
        self._language_source = self.language
        if self.language.lower().endswith(".toml"):
            elsewhere = (info.context or {}).get("language_file")
            self._language_source = elsewhere or str(beside_protocol(self.language, info))
        try:
            self._font = self.font and find_font(self.font, beside_protocol("", info), bold=True)
        except ValueError as problem:
            raise ValueError(f"font: {problem}") from None
        self._check_glyphs()
        self._find_tasks(beside_protocol("", info))
        for number, step in enumerate(self.step, 1):
            try:
                self.step[number - 1] = self._checked(step)
            except ValueError as problem:
                raise ValueError(f"step {number}: {problem}") from None
        check_contrasts(self)
        return self

    def _checked(self, step: AnyStep) -> AnyStep:
        """The step, with the length of its item table filled in."""
        if step.arm and step.arm not in self.arms:
            listed = (
                suggest(step.arm, self.arms) if self.arms else 'Add arms = ["a", "b"] at the top.'
            )
            raise ValueError(f'there is no arm "{step.arm}". {listed}')
        step.check(self)
        if isinstance(step, Block) and not step.trials:
            trials = self.task(step.task).unit(step.request())[0]
            if trials > MAX_TRIALS:
                raise ValueError(f"the items make {trials} trials. Keep a block to {MAX_TRIALS}.")
            step = step.model_copy(update={"trials": trials})
        if isinstance(step, TrialStep):
            timing = step.timing_in(self)
            longer = ERROR_FEEDBACK if isinstance(step, Practice) else 1
            timing.check_fit(step.feedback * timing.feedback_ms * longer)
            is_paired = not step.items and self._class(step.rule) is Stroopd and self.in_pairs()
            if step.constraints() and is_paired:
                raise ValueError('alternating pairs have their own order. Add pairing = "all".')
        if step.request() and (getattr(step, "constraints", list)() or self._shows_parts(step)):
            deal(self, step, Group(1, 0, 0), Random(0))
        return step

    def _shows_parts(self, step: AnyStep) -> bool:
        timing = step.timing_in(self) if isinstance(step, TrialStep) else self.timing
        return bool(timing.cue_ms or timing.soa_ms)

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

    def task(self, rule: str, key_map: int = 0, aspect: float = WIDESCREEN) -> Task:
        """The task that a step names, with this protocol's settings and language."""
        kind = self._class(rule)
        given = self.tasks.get(kind.name, {})
        if kind is Stroopd:
            given = {
                key: getattr(self, key) for key in self.model_fields_set & kind.model_fields.keys()
            }
        elif "keys" in self.model_fields_set and len(self.rules()) == 1:
            given = {"keys": self.keys} | given
        place = f"[tasks.{kind.name}]" * (kind.name in self.tasks)
        try:
            task = kind.model_validate(given)
            if "keys" in given:
                task = task.model_copy(
                    update={"keys": checked_keys(task.keys, len(task.response_keys()))}
                )
        except ValidationError as error:
            raise ValueError(explain(error, f"[tasks.{kind.name}]")) from None
        except ValueError as problem:
            raise ValueError(f"{place}: {problem}" if place else problem) from None
        return task.seated(self.load_language(), key_map, aspect)

    def all_tasks(self, key_map: int = 0) -> list[Task]:
        return [self.task(rule, key_map) for rule in self.rules()]

    def _check_glyphs(self) -> None:
        try:
            language = self.load_language()
        except StrooplabError as error:
            raise ValueError(f"language: {error}") from None
        self.check_colours(language)
        words = " ".join((*language.colour_words.values(), *language.neutral_words.values()))
        is_own = language is not load_language(self._language_source)
        if is_own and (problem := undrawable(words, language.word_font or language.bold_font)):
            raise ValueError(f"{'font' if self.font else 'colours'}: {problem}")
        texts = {f"step {n}": step.own_text() for n, step in enumerate(self.step, 1)}
        for place, text in (texts | {"key_labels": " ".join(self.key_labels.values())}).items():
            if problem := language.undrawable(text):
                raise ValueError(f"{place}: {problem}")

    def load_language(self) -> Language:
        return self.in_own_colours(load_language(self._language_source), self._font)

    def all_contrasts(self) -> dict[str, Contrast]:
        """The protocol's own, then its tasks'. The first is the study's main result."""
        own = own_contrasts(self.contrasts)
        theirs = {name: c for task in self.all_tasks() for name, c in task.contrasts.items()}
        return own | theirs | own

    def columns(self) -> list[str]:
        """The log columns that the steps add to those of their tasks."""
        names = ["cue_ms"] * bool(self.timing.cue_ms is not None) + ["soa_ms"] * (
            self.timing.soa_ms is not None
        )
        for step in self.step:
            names += ["scan", "scan_onset_ms"] * isinstance(step, Scanner)
            if isinstance(step, TrialStep):
                names += [*(name for item in step.items for name in item), *step.labels]
                names += [key for key in ("cue_ms", "soa_ms") if key in step.timing]
                names += ["earned"] * step.is_scored() + ["elapsed_ms"] * bool(step.duration_s)
        return [name for name in dict.fromkeys(names) if name not in ("count", "ink", "marker")]

    def all_keys(self) -> list[str]:
        """Every key that a participant answers with."""
        own = (key for task in self.all_tasks() for key in task.keys)
        extra = (key for step in self.step for key in step.own_keys(self))
        return list(dict.fromkeys([*own, *extra, "space"]))

    def settings(self) -> dict[str, Any]:
        """Every key with its value, defaults included."""
        tasks, given = self.all_tasks(), self.model_dump(mode="json")
        # These two defaults give way to the protocol's colours and tasks.
        given["pairing"] = "pairs" if self.in_pairs() else "all"
        owners = [task for task in tasks if isinstance(task, Stroopd) or len(tasks) == 1]
        del given["keys"]
        return given | ({"keys": list(owners[0].keys)} if owners else {})

    def fingerprint(self) -> str:
        """A hash of the settings. Comments, layout and spelt-out defaults do not change it.

        Nor does `[browser]`, so a study that has begun in the lab can gain one.
        """
        chosen = self.model_dump(mode="json", exclude_defaults=True, exclude={"browser"})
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
