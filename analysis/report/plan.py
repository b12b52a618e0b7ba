"""A plan file: every choice of an analysis, under the name of its option."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from types import UnionType
from typing import Any, Self, get_args, get_origin, get_type_hints

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.textfile import read_small_file, read_text, read_toml
from ..read.findings import shown
from ..read.options import ReadOptions, with_mapping
from ..sections.section import Section
from ..statistics.options import Options

PLAN_VERSION = 1
# The few fields whose option has another name.
KEYS = {"min_ms": "min_rt", "max_ms": "max_rt", "rule": "trim", "within": "trim_within"}

Choices = dict[str, Any]

_HEADER = f"""\
# A strooplab analysis plan. Run it with: strooplab analyze DATA --plan THIS_FILE
# Each key is the option of that name: see strooplab analyze --help.
plan_version = {PLAN_VERSION}
"""
_HEADINGS = {
    "Options": "The design and the statistics",
    "Trimming": "Trimming",
    "Limits": "Doubtful participants",
    "ReadOptions": "Reading the files. What is not set here is recognised from the files.",
}
_KINDS: dict[Any, tuple[Any, str]] = {
    bool: (bool, "true or false, without quotes"),
    int: (int, "a whole number, without quotes"),
    float: (int | float, "a number, without quotes"),
    str: (str | int, 'text in "quotes"'),
    Path: (str, 'the name of a file, in "quotes"'),
}


@dataclass(frozen=True)
class Plan:
    """`planned` holds the file's choices, and `given` those made outside it, which overrule it."""

    path: Path
    sha256: str
    planned: Choices
    lines: Mapping[str, int]
    given: Choices = field(default_factory=dict)

    def overruled(self, given: Choices) -> Self:
        if "mapping" in given:
            mapped = unusual_choices(Options(), _reading(given))
            given = {key: value for key, value in given.items() if key != "mapping"} | mapped
        return replace(self, given=self.given | given)

    def options(self, data: Sequence[Path] = ()) -> tuple[Options, ReadOptions]:
        """The choices to analyse with. A file that the plan names may lie by it or by `data`."""
        choices = self.planned | self.given
        for key, value in self.planned.items():
            if isinstance(value, Path) and key not in self.given:
                choices[key] = self._find(key, data)
        return build(choices)

    def section(self) -> Section:
        """Which plan was used, and where the analysis left it."""
        planned, used = (
            _portable(choices_of(*build(c))) for c in (self.planned, self.planned | self.given)
        )
        keys = [key for key in planned if planned[key] != used[key]]
        departures = {k: {"planned": _toml(planned[k]), "used": _toml(used[k])} for k in keys}
        about = {"file": self.path.name, "sha256": self.sha256, "departures": departures}
        part = Section("Plan", {"plan": about})
        if departures:
            changes = (
                f"{k} was {d['used']} (planned: {d['planned']})" for k, d in departures.items()
            )
            part.caution(f"The analysis departed from its plan: {'; '.join(changes)}.")
        return part

    @contextmanager
    def naming_its_line(self) -> Iterator[None]:
        """If an error is about an option that came from the plan, say where it stands."""
        try:
            yield
        except StrooplabError as error:
            flag = re.match(r"--([a-z-]+):?", str(error))
            if flag and (key := flag[1].replace("-", "_")) in self.planned.keys() - self.given:
                error.args = (f"{self.place(key)}:{str(error)[flag.end() :]}",)
            raise

    def place(self, key: str) -> str:
        line = f", line {self.lines[key]}" if key in self.lines else ""
        return f"{self.path}{line}, {key}"

    def _find(self, key: str, data: Sequence[Path]) -> Path:
        name: Path = self.planned[key]
        folders = [self.path.parent, *data, *(path.parent for path in data), Path()]
        found = [folder / name for folder in folders if (folder / name).is_file()]
        # The results hold a participants.csv of their own.
        found = [path for path in found if not _is_a_result(path)]
        advice = f"Name the one you mean with --{key.replace('_', '-')} FILE."
        if not found:
            raise StrooplabError(
                f'{self.place(key)}: "{name}" is not beside the plan or the data. {advice}'
            )
        if others := [path for path in found if path.read_bytes() != found[0].read_bytes()]:
            raise StrooplabError(f"{self.place(key)}: {found[0]} and {others[0]} differ. {advice}")
        return found[0]


def _is_a_result(path: Path) -> bool:
    return path.name == "participants.csv" and path.with_name("results.json").is_file()


def read_plan(path: Path) -> Plan:
    """A key that the file leaves out has its default."""
    written, kinds = read_toml(path), key_types()
    lines = {
        _key(match[1]): number
        for number, line in enumerate(read_text(path).split("\n"), start=1)
        if (match := re.match(r"\s*\[?([\w-]+)\s*[=\]]", line))
    }
    plan = Plan(path, hashlib.sha256(read_small_file(path)).hexdigest(), {}, lines)
    if written.pop("plan_version", PLAN_VERSION) != PLAN_VERSION:
        raise StrooplabError(
            f"{plan.place('plan_version')}: this strooplab reads version {PLAN_VERSION}. Update "
            "strooplab, or check the number."
        )
    for name, value in written.items():
        place = plan.place(key := _key(name))
        if isinstance(value, dict):
            raise StrooplabError(f"{place}: a plan has no [headings]. Write each as key = value.")
        if key not in kinds:
            raise StrooplabError(f"{place}: there is no such choice. {suggest(key, kinds)}")
        if key in plan.planned:
            raise StrooplabError(f"{place}: this is set twice. Remove one.")
        plan.planned[key] = _typed(value, kinds[key], place)
    _check_together(plan)
    return plan


def plan_text(options: Options, reading: ReadOptions) -> str:
    """Every choice, defaults too, so that the plan means the same in any later release."""
    parts = [_HEADER]
    for group in _groups(options, with_mapping(reading)):
        choices = _portable(_own_choices(group)).items()
        lines = (f"# {k} is not set" if v is None else f"{k} = {_toml(v)}" for k, v in choices)
        title = _HEADINGS.get(type(group).__name__, type(group).__name__)
        parts.append("\n".join([f"# {title}", *lines, ""]))
    return "\n".join(parts)


def choices_of(options: Options, reading: ReadOptions) -> Choices:
    """The options by key, with those of a mapping file among them."""
    groups = _groups(options, with_mapping(reading))
    return {key: value for group in groups for key, value in _own_choices(group).items()}


def unusual_choices(options: Options, reading: ReadOptions) -> Choices:
    usual = choices_of(Options(), ReadOptions())
    return {
        key: value for key, value in choices_of(options, reading).items() if value != usual[key]
    }


def build(choices: Choices) -> tuple[Options, ReadOptions]:
    return _filled(Options(), choices), _reading(choices)


def _reading(choices: Choices) -> ReadOptions:
    reading: ReadOptions = _filled(ReadOptions(mapping=choices.get("mapping")), choices)
    return reading


def _filled(group: Any, choices: Choices) -> Any:
    values = {
        name: _filled(value, choices)
        if is_dataclass(value)
        else choices.get(KEYS.get(name, name), value)
        for name, value in _fields(group).items()
    }
    return replace(group, **values)


def _fields(group: Any) -> Choices:
    # A mapping file's settings go into the plan itself.
    return {f.name: getattr(group, f.name) for f in fields(group) if f.name != "mapping"}


def _groups(options: Options, reading: ReadOptions) -> list[Any]:
    return [options, *filter(is_dataclass, _fields(options).values()), reading]


def _own_choices(group: Any) -> Choices:
    return {KEYS.get(name, name): v for name, v in _fields(group).items() if not is_dataclass(v)}


def key_types() -> Choices:
    """Each key of a plan, with the type of its value."""
    return {
        KEYS.get(name, name): kind
        for group in _groups(Options(), ReadOptions())
        for name, kind in get_type_hints(type(group)).items()
        if KEYS.get(name, name) in _own_choices(group)
    }


def _key(written: str) -> str:
    key = written.strip().lower().lstrip("-").replace("-", "_")
    return KEYS.get(key, key)


def _typed(value: Any, kind: Any, place: str) -> Any:
    if get_origin(kind) is UnionType:
        return _typed(value, get_args(kind)[0], place)
    if get_origin(kind) is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(_typed(item, get_args(kind)[0], place) for item in items)
    allowed, words = _KINDS[kind]
    if not isinstance(value, allowed) or isinstance(value, bool) != (kind is bool):
        raise StrooplabError(f"{place}: must be {words}, not {shown(value)}.")
    try:
        return kind(value)
    except OverflowError:
        raise StrooplabError(f"{place}: this number is too large.") from None


def _check_together(plan: Plan) -> None:
    """Blame the last key without which the mistake goes away."""
    if mistake := _mistake(plan.planned):
        for key in reversed(plan.planned):
            if _mistake({k: v for k, v in plan.planned.items() if k != key}) != mistake:
                text = mistake.removeprefix(f"--{key.replace('_', '-')}: ")
                raise StrooplabError(f"{plan.place(key)}: {text}")
        raise StrooplabError(f"{plan.path}: {mistake}")


def _mistake(choices: Choices) -> str:
    try:
        with_mapping(build(choices)[1])
    except StrooplabError as error:
        return str(error)
    return ""


def _portable(choices: Choices) -> Choices:
    """A file goes by its name alone, so that a plan holds no path of this machine."""
    kinds = key_types()
    return {
        key: Path(value).name if value is not None and Path in get_args(kinds[key]) else value
        for key, value in choices.items()
    }


def _toml(value: Any) -> str:
    if value is None:
        return "not set"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value).removesuffix(".0")
