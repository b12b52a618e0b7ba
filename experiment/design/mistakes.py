"""The mistakes in a protocol file, put in plain words."""

import re
from collections.abc import Collection

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ...stimuli.errors import suggest

_TYPES = {
    "int_type": "a whole number, without quotes",
    "float_type": "a number, without quotes",
    "bool_type": "true or false, in small letters and without quotes",
    "string_type": 'text in "quotes"',
    "list_type": "a list in [square brackets]",
    "dict_type": "a table of keys and values",
    "model_type": "a table of keys and values",
    "model_attributes_type": "a table of keys and values",
}


def explain(error: ValidationError, file: object, top_keys: Collection[str] = ()) -> str:
    """The mistakes in a protocol file, one to a line, each with its place and its fix."""
    lines = []
    for details in error.errors()[:5]:
        place, key = _place(details["loc"])
        problem = _problem(details, key, top_keys if place else set())
        if (
            problem.startswith(("step ", "[tasks"))
            and not place
            and details["type"] == "value_error"
        ):
            lines.append(f"{file}, {problem}")
        else:
            lines.append(f"{file}{place}: {problem}")
    return "\n".join(lines)


def problem_in(details: ErrorDetails) -> str:
    """One mistake, without its place."""
    return _problem(details, _place(details["loc"])[1], ())


def _place(location: tuple[int | str, ...]) -> tuple[str, str]:
    place = ""
    if len(location) > 1 and location[0] == "step":
        place, location = f", step {int(location[1]) + 1}", location[3:]
    elif location[:1] in (("timing",), ("skipbo_keys",)):
        place, location = f", [{location[0]}]", location[1:]
    return place, next((part for part in location if isinstance(part, str)), "")


def _problem(details: ErrorDetails, key: str, top_keys: Collection[str]) -> str:
    kind, context, given = details["type"], details.get("ctx", {}), details["input"]
    if kind == "value_error":
        return str(context["error"])
    if kind == "unknown_key":
        if context["key"] in top_keys:
            return f'"{context["key"]}" belongs at the top of the file, above the first [bracket].'
        return f'there is no key "{context["key"]}". {suggest(context["key"], context["valid"])}'
    if kind == "literal_error":
        valid = re.findall(r"'([^']*)'", context["expected"])
        return f'{key} cannot be "{given}". {suggest(given, valid)}'
    if kind == "union_tag_invalid":
        valid = re.findall(r"'([^']*)'", context["expected_tags"])
        return f'there is no kind "{context["tag"]}". {suggest(context["tag"], valid)}'
    if kind == "union_tag_not_found":
        return 'it does not say what kind of step it is. Add a line such as kind = "block".'
    if key == "step":
        return "there are no steps. Begin each with a line that says [[step]], in double brackets."
    if kind == "missing":
        return f'"{key}" is missing. Add a line that begins {key} = '
    if kind == "greater_than_equal":
        return f"{key} = {given} is too small. Use {context['ge']} or more."
    if kind == "less_than_equal":
        return f"{key} = {given} is too large. Use {context['le']} or less."
    if kind in _TYPES:
        return f"{key or 'it'} must be {_TYPES[kind]}, not {str(given)[:40]!r}."
    return f"{key}: {details['msg']}."
