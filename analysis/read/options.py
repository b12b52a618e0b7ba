"""What a user can say about their files, as options or in a mapping file."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.textfile import read_toml
from .findings import Choice, shown
from .table.vocabulary import truth


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the option of `strooplab analyze` of the same name. All may be left out.

    >>> ReadOptions(rt_column="latency", drop=("block=0",)).drop
    ('block=0',)
    """

    source: tuple[str, ...] = ()
    protocol: tuple[str, ...] = ()
    pool_protocols: bool = False
    include_pilot: bool = False
    skip_unreadable: bool = False
    skip_damaged: bool = False
    mapping: Path | None = None
    participant_column: tuple[str, ...] = ()
    session_column: str | None = None
    rt_column: str | None = None
    rt_unit: str | None = None
    condition_column: str | None = None
    congruent: tuple[str, ...] = ()
    incongruent: tuple[str, ...] = ()
    neutral: tuple[str, ...] = ()
    word_column: str | None = None
    ink_column: str | None = None
    accuracy_column: str | None = None
    correct: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()
    missed: tuple[str, ...] = ()
    deadline_ms: float | None = None
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    no_header: bool = False
    decimal: str | None = None
    encoding: str | None = None
    trial_column: str | None = None
    task: str | None = None

    def choosing(self, choice: Choice) -> "ReadOptions":
        """These options with one of a refusal's choices. Filters add up, and the rest replace."""
        return _overruled(self, choice.options)


_CHOICES = {"rt_unit": ("ms", "s"), "decimal": ("point", "comma")}


def with_mapping(options: ReadOptions) -> ReadOptions:
    """The options, checked, with those of the mapping file wherever none was given."""
    given = {n: value for n, value in vars(options).items() if value != getattr(ReadOptions, n)}
    given.pop("mapping", None)
    stored = _read_mapping(Path(options.mapping)) if options.mapping else {}
    return _overruled(ReadOptions(**stored, mapping=options.mapping), given)


def _overruled(options: ReadOptions, values: dict[str, Any]) -> ReadOptions:
    values = {n: _checked(n, value, "--" + n.replace("_", "-")) for n, value in values.items()}
    for name in values.keys() & {"keep", "drop"}:
        values[name] = getattr(options, name) + values[name]
    return replace(options, **values)


def _read_mapping(path: Path) -> dict[str, Any]:
    names = [field.name for field in fields(ReadOptions) if field.name != "mapping"]
    values = {}
    for written, value in read_toml(path).items():
        name = written.strip().lower().replace("-", "_")
        if name not in names:
            raise StrooplabError(f"{path}: no setting {shown(written)}. {suggest(name, names)}")
        values[name] = _checked(name, value, f"{path}, {written}")
    return values


def _checked(name: str, value: Any, place: str) -> Any:
    default = getattr(ReadOptions, name)
    if default is False:
        if not isinstance(value, bool):
            raise StrooplabError(f"{place}: must be true or false, without quotes.")
        return value
    if name == "deadline_ms":
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < 1e9:
            raise StrooplabError(f"{place}: must be a number of milliseconds, such as 2000.")
        return float(value)
    if default == ():
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_text(name, item, place) for item in items)
    return _text(name, value, place)


def _text(name: str, value: Any, place: str) -> str:
    if not isinstance(value, str | int | float):
        raise StrooplabError(f'{place}: must be a name or a number, such as "rt" or 3.')
    text = str(value).strip().lower() if name in _CHOICES else str(value).strip()
    if name in _CHOICES and text not in _CHOICES[name]:
        raise StrooplabError(f"{place}: {shown(value)} must be {' or '.join(_CHOICES[name])}.")
    if name == "encoding":
        try:
            b"a".decode(text, "replace")
        except (LookupError, ValueError):
            raise StrooplabError(f"{place}: must be an encoding, such as cp1252.") from None
    if name in ("keep", "drop") and "=" not in text:
        raise StrooplabError(f"{place}: {shown(value)} must be COLUMN=VALUE, such as task=naming.")
    return text


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """A test for the values that a user named: in any case, 1.0 as 1, and * for any text."""
    wanted = [re.sub(r"[\[?]", r"[\g<0>]", _spelling(pattern.strip())) for pattern in patterns]
    return lambda text: any(fnmatchcase(_spelling(text), p) for p in wanted if text or not p)


def _spelling(text: str) -> str:
    meaning = truth(text) if len(text) > 3 and text.isalpha() else None  # WAHR is TRUE
    if meaning is not None:
        return str(meaning).lower()
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", text.casefold())
