"""Changing the values in a protocol's text, while its comments and layout stay."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from ....stimuli.errors import StrooplabError

Data = dict[str, Any]
Keys = tuple[str, ...]


@dataclass
class _Section:
    """The lines under one [header]. They move with the comments that touch them.

    `gap` is what follows, from the first blank line. It stays in its place.
    """

    keys: Keys = ()
    header: str = ""
    body: str = ""
    gap: str = ""


def rewritten(text: str, wanted: Data, origins: Sequence[int]) -> str:
    """`text` with the `wanted` values. `origins` says which of its steps each wanted one was.

    An origin past its last step stands for a new one.
    """
    before, sections = tomllib.loads(text), _sections(text.removesuffix("\n") + "\n")
    steps = _steps(sections)
    if not steps and "step" in before:  # They are written as one list.
        _update(sections, (), before, wanted)
    else:
        rest = [section for section in sections if section.keys[:1] != ("step",)]
        top = rest[0].body
        added = _update(rest, (), before | {"step": None}, wanted | {"step": None})
        if rest[0].body != top and not rest[0].gap:
            rest[0].gap = "\n"
        moved = []
        for origin, step in zip(origins, wanted["step"], strict=True):
            is_new = origin >= len(steps)
            moved.append([_Section(("step",), "[[step]]\n")] if is_new else steps[origin])
            _update(moved[-1], ("step",), {} if is_new else before["step"][origin], step)
        sections = _arranged(sections, steps, moved, added)
    result = "".join(section.header + section.body + section.gap for section in sections)
    with suppress(tomllib.TOMLDecodeError):
        if tomllib.loads(result) == wanted:
            return result
    raise StrooplabError("This change does not fit the file's layout. Make it in a text editor.")


def inline(value: object) -> str:
    """A value as TOML on one line."""
    if isinstance(value, dict):
        pairs = (f"{tomlkit.key(key).as_string()} = {inline(v)}" for key, v in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    return str(_item(value, multiline=False).as_string())


def _item(value: Any, multiline: bool = True) -> Any:
    if isinstance(value, str):
        # A reader drops a line end that follows the opening quotes.
        item = tomlkit.string(value, multiline=multiline and value.find("\n") > 0)
        # tomlkit writes this character in a way that only later versions of TOML know.
        return tomlkit.value(re.sub(r"\\.", _older_escape, item.as_string()))
    return tomlkit.value(inline(value)) if isinstance(value, dict | list) else tomlkit.item(value)


def _older_escape(escape: re.Match[str]) -> str:
    return r"\u001b" if escape[0] == r"\e" else escape[0]


def _sections(text: str) -> list[_Section]:
    sections = [_Section()]
    for statement in _statements(text):
        last = sections[-1]
        if statement.lstrip().startswith("["):
            above = re.split(r"(?m)^\s*\n", last.gap)[-1]
            last.gap = last.gap.removesuffix(above)
            sections.append(_Section(_header_keys(tomllib.loads(statement)), above + statement))
        elif not statement.strip() or (last.gap and statement.lstrip().startswith("#")):
            last.gap += statement
        else:
            last.body, last.gap = last.body + last.gap + statement, ""
    return sections


def _statements(text: str) -> Iterator[str]:
    """Each line, except that a value of several lines comes whole."""
    lines = ""
    for line in text.split("\n")[:-1]:
        lines += f"{line}\n"
        with suppress(tomllib.TOMLDecodeError):
            tomllib.loads(lines)
            yield lines
            lines = ""


def _header_keys(table: Any) -> Keys:
    return next(((key, *_header_keys(table[key])) for key in table if key), ())


def _steps(sections: list[_Section]) -> list[list[_Section]]:
    """Each step's section, with those of its own tables."""
    steps: list[list[_Section]] = []
    for section in sections:
        if section.keys == ("step",):
            steps.append([section])
        elif section.keys[:1] == ("step",) and steps:
            steps[-1].append(section)
    return steps


def _arranged(
    sections: list[_Section],
    steps: list[list[_Section]],
    moved: list[list[_Section]],
    added: list[_Section],
) -> list[_Section]:
    """The steps that stay fill the places of such steps, in their new order."""
    places = [step for step in steps if any(step is other for other in moved)]
    gaps = {id(step[0]): step[-1].gap for step in steps}
    waiting, result = list(moved), list[_Section]()

    def put(own: list[_Section]) -> None:
        if result and not result[-1].gap.endswith("\n\n") and result[-1].gap != "\n":
            result[-1].gap += "\n"
        own[-1].gap = ""
        result.extend(own)

    def put_new_steps() -> None:
        while waiting and id(waiting[0][0]) not in gaps:
            put(waiting.pop(0))

    for section in [*sections, None]:
        if section and section.keys[:1] != ("step",):
            result.append(section)
        elif section is None or section.keys == ("step",):
            if added:  # They go above any comment that heads the steps.
                heading, result[-1].gap = result[-1].gap, ""
                while added:
                    put([added.pop(0)])
                result[-1].gap = heading or "\n" * bool(section)
            put_new_steps()
            if any(step[0] is section for step in places):
                waiting[0][-1].gap = ""
                result.extend(waiting.pop(0))
                put_new_steps()
                result[-1].gap = gaps[id(section)]
            elif section:
                result[-1].gap = result[-1].gap.removesuffix("\n") + gaps[id(section)]
    return result


def _update(sections: list[_Section], at: Keys, before: Data, wanted: Data) -> list[_Section]:
    """Write the differences into the sections, and return any new ones."""
    count = len(sections)
    for keys, value in _differences(at, before, wanted):
        for section in sections:
            if section.keys[: len(keys)] == keys:
                section.keys, section.header, section.body = (*at[:1], "", ""), "", ""
        if not at and isinstance(value, dict) and len(keys) == 1 and keys[0] not in before:
            sections += _tables(keys, value)
            continue
        holders = (s for s in sections if s.keys == keys[: len(s.keys)])
        holder = max(holders, key=lambda section: len(section.keys))
        holder.body = _with_value(holder.body, keys[len(holder.keys) :], value)
    return sections[count:]


def _differences(at: Keys, before: Data, wanted: Data) -> Iterator[tuple[Keys, Any]]:
    """The keys to write, with None for those to remove."""
    for key in before | wanted:
        old, new = before.get(key), wanted.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from _differences((*at, key), old, new)
        elif old != new or isinstance(old, bool) != isinstance(new, bool):
            yield (*at, key), new


def _tables(keys: Keys, table: Data) -> Iterator[_Section]:
    if table and all(isinstance(value, dict) for value in table.values()):
        for key, value in table.items():
            yield from _tables((*keys, key), value)
    else:
        body = "".join(_line((key,), value) for key, value in table.items())
        yield _Section(keys, f"[{_dotted(keys)}]\n", body)


def _with_value(body: str, keys: Keys, value: Any) -> str:
    """Each statement is edited alone, so that no other line can change."""
    lines, done = [], value is None
    for statement in _statements(body):
        document = tomlkit.parse(statement)
        holder, rest = _holder(document, keys)
        if rest[0] in holder and (value is None or done or _is_dotted(holder[rest[0]])):
            del holder[rest[0]]
            lines.append(document.as_string() if isinstance(holder, InlineTable) else "")
        elif not done and (rest[0] in holder or isinstance(holder, InlineTable)):
            for key in reversed(rest[1:]):
                value = {key: value}
            holder[rest[0]], done = _item(value, not isinstance(holder, InlineTable)), True
            lines.append(document.as_string())
        else:
            lines.append(statement)
    return "".join(lines) + ("" if done else _line(keys, value))


def _holder(table: Any, keys: Keys) -> tuple[Any, Keys]:
    """The deepest table on the way to `keys`, and the keys that remain."""
    while len(keys) > 1 and isinstance(table.get(keys[0]), dict):
        table, keys = table[keys[0]], keys[1:]
    return table, keys


def _is_dotted(item: object) -> bool:
    return isinstance(item, dict) and not isinstance(item, InlineTable)


def _line(keys: Keys, value: Any) -> str:
    if isinstance(value, dict) and value:
        return "".join(_line((*keys, key), inner) for key, inner in value.items())
    return f"{_dotted(keys)} = {_item(value).as_string()}\n"


def _dotted(keys: Keys) -> str:
    return ".".join(tomlkit.key(key).as_string() for key in keys)
