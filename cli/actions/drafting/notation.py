"""How a value of each type is shown in a form, and read from what was typed there."""

import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from ....experiment.design.timing import Time
from .rewriting import inline


@dataclass(frozen=True)
class Notation:
    """`read` raises ValueError. `control` is line, lines, prose, check, choice or table."""

    control: str
    show: Callable[[Any], str]
    read: Callable[[str], Any]
    choices: Mapping[str, str] = field(default_factory=dict)
    hint: str = ""
    is_short: bool = False


def notation_for(annotation: Any, form: object = None) -> Notation:
    """A type that has no notation of its own is typed as TOML."""
    kinds = alternatives(annotation)
    if set(kinds) == set(alternatives(Time)):
        return Notation("line", _show_time, _read_time, is_short=True)
    if all(kind is bool or get_origin(kind) is Literal for kind in kinds):
        listed = [v for kind in kinds for v in ((False, True) if kind is bool else get_args(kind))]
        values = {_plain(value): value for value in listed}
        control = "check" if annotation is bool else "choice"
        return Notation(control, _plain, values.get, {name: name for name in values})
    if set(kinds) <= {int, float}:
        return Notation("line", _plain, partial(_number, whole=float not in kinds), is_short=True)
    if kinds == [str]:
        return Notation("prose" if form == "prose" else "line", str, str)
    inner = get_args(kinds[0])[-1] if len(kinds) == 1 and get_args(kinds[0]) else None
    if inner and get_origin(kinds[0]) is list:
        if form == "words":
            return Notation("line", _plain, _words)
        show, read = partial(_show_list, inner), partial(_read_list, inner)
        return Notation("lines", show, read, hint="One to a line.")
    if inner and get_origin(kinds[0]) is dict:
        return Notation("lines", _show_pairs, partial(_read_pairs, inner), hint="One to a line.")
    return Notation("line", inline, _toml, hint="Written as in the file.")


def alternatives(annotation: Any) -> list[Any]:
    """The types of a union, apart from None."""
    if get_origin(annotation) is Annotated:
        return alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [kind for part in get_args(annotation) for kind in alternatives(part)]
    return [annotation] * (annotation is not NoneType)


def model_in(annotation: Any) -> type[BaseModel] | None:
    models = (k for k in alternatives(annotation) if isinstance(k, type) and not get_origin(k))
    return next((model for model in models if issubclass(model, BaseModel)), None)


def _plain(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return inline(value)
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _number(text: str, whole: bool = False) -> float:
    text = text.strip().replace("−", "-")
    if re.fullmatch(r"[1-9]\d{0,2}[,.]\d{3}", text):
        raise ValueError(
            f"{text} could be thousands or decimals. Type {re.sub('[,.]', '', text)}, or add a 0."
        )
    if re.fullmatch(r"[-+]?\d{1,15}", text):
        return int(text)
    if whole or not re.fullmatch(r"[-+]?\d{0,15}[,.]\d+", text):
        raise ValueError(f"Type a {'whole ' * whole}number, with no unit.")
    return float(text.replace(",", "."))


def _show_time(time: Any) -> str:
    if isinstance(time, list) and len(time) == 2:
        return " to ".join(map(_plain, time))
    listed = time.get("one_of", time) if isinstance(time, dict) else time
    return " or ".join(map(_plain, listed)) if isinstance(listed, list) else _plain(time)


def _read_time(text: str) -> Any:
    ends, listed = re.split(r"to|(?<=\d)\s*[-–]", text), re.split(r"\bor\b|;|, ", text)
    with suppress(ValueError):
        if len(listed) > 1:
            return {"one_of": list(map(_number, listed))}
        if len(ends) == 2:
            return list(map(_number, ends))
    if re.fullmatch(r"[-+−]?\d+(\.\d+)?|\d{1,3},\d{3}", text):
        return _number(text)
    raise ValueError("Type milliseconds, as in 500, or 400 to 900, or 100 or 800.")


def _words(text: str) -> list[str]:
    return [word.strip() for word in re.split("[,;]" if "," in text else r"[;\s]", text) if word]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _show_list(inner: Any, values: Any) -> str:
    model = model_in(inner)
    return "\n".join(
        _plain([v.get(key, "") for key in model.model_fields] if model and type(v) is dict else v)
        for v in (values if isinstance(values, list) else [values])
    )


def _read_list(inner: Any, text: str) -> list[Any]:
    return [_entry(inner, line) for line in _lines(text)]


def _entry(kind: Any, text: str) -> Any:
    """One value of a list or a table. A model's values are given in order, between commas."""
    kinds, model = alternatives(kind), model_in(kind)
    if model and ("," in text or kinds == [model]):
        parts, fields = [part.strip() for part in text.split(",")], model.model_fields
        if len(parts) != len(fields):
            raise ValueError(f'"{text}": give the {", ".join(fields)}, with commas between them.')
        return {k: _entry(fields[k].annotation, p) for k, p in zip(fields, parts, strict=True)}
    if kind is Any:
        return _toml(text) if text.startswith("{") else text
    if str in kinds:
        return int(text) if int in kinds and re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text) else text
    if (value := notation_for(kind).read(text)) is None:
        raise ValueError(f'"{text}": use one of {", ".join(notation_for(kind).choices)}.')
    return value


def _show_pairs(table: Any) -> str:
    if not isinstance(table, dict):
        return _plain(table)
    return "\n".join(
        f"{key} = {' | '.join(map(_plain, value if isinstance(value, list) else [value]))}"
        for key, value in table.items()
    )


def _read_pairs(inner: Any, text: str) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for line in _lines(text):
        key, _, value = (part.strip() for part in line.partition("="))
        if not key or not value or key in table:
            raise ValueError(f'"{line}": type a name, = and its value, and each name once.')
        several = [part.strip() for part in value.split("|")] if inner is Any else []
        table[key] = several if len(several) > 1 else _entry(inner, value)
    return table


def _toml(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        raise ValueError('Write it as in the file: 3, true, "text", [1, 2] or { a = 1 }.') from None
