"""Finding the field that causes a protocol's mistake."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from ....experiment.design.mistakes import problem_in
from .forms import Field, Form

if TYPE_CHECKING:
    from .draft import Drafted


def blamed(error: Exception, drafted: "Drafted", unsaved: Mapping[str, Path]) -> dict[str, str]:
    """Each message, by the name of its field, or else of its form."""
    found: dict[str, str] = {}
    for location, message in _mistakes(error):
        for table, path in unsaved.items():
            message = message.replace(str(path), table)
        message = message.replace(f"{drafted.path.parent}{os.sep}", "")
        form, location, message = _form_of(drafted, location, message)
        fields = [f for own in [form] * bool(form) + drafted.settings if own for f in own.fields]
        name = _located(fields, location) or _named(drafted, form, fields, message)
        name = name or (form.name if form else "study")
        found.setdefault(name, message.removeprefix(f"{name.rpartition('/')[2]}: "))
    return found


def _mistakes(error: Exception) -> Iterator[tuple[list[str], str]]:
    if not isinstance(error, ValidationError):
        yield [], str(error)
        return
    for details in error.errors():
        location = list(map(str, details["loc"]))
        if details["type"] == "unknown_key":
            location.append(details["ctx"]["key"])
        if location == ["step"]:
            yield [], "There are no steps yet. Add a block."
        else:
            yield location, "Fill this in." if details["type"] == "missing" else problem_in(details)


def _form_of(
    drafted: "Drafted", location: list[str], message: str
) -> tuple[Form | None, list[str], str]:
    """The step or the task that is at fault, and the location and the message within it."""
    if location[:1] == ["step"]:
        form = drafted.steps[int(location[1])]
        return form, [*form.name.split("/"), *location[3:]], message
    if step := re.match(r"step (\d+): ", message):
        return drafted.steps[int(step[1]) - 1], [], message[step.end() :]
    task = re.match(r"\[tasks\.([^\]]+)\]: ", message)
    for form in drafted.settings:
        if task and form.name == f"tasks/{task[1]}":
            return form, [], message[task.end() :]
    return None, [*location, "tasks", task[1]] if task else location, message


def _located(fields: list[Field], location: list[str]) -> str | None:
    return next((f.name for f in fields if f.keys == tuple(location[: len(f.keys)])), None)


def _named(drafted: "Drafted", form: Form | None, fields: list[Field], message: str) -> str | None:
    """The field whose file or key the message names first, or else the one changed last."""
    own = form.fields if form else fields
    for field in own if form else drafted.fields():
        text = drafted.text_of(field)
        if re.fullmatch(r".+\.[a-zA-Z]{3,4}", text) and text in message:
            return field.name
    changed = [name for name in reversed(drafted.draft.typed) if any(f.name == name for f in own)]
    places = {}
    for field in fields:
        is_set = bool(drafted.text_of(field))
        if (word := re.search(rf"\b{re.escape(field.keys[-1])}\b", message)) and (
            is_set or field in own
        ):
            # Of two settings that clash, the one that was just changed is the cause.
            is_latest = not form and [field.name] == changed[:1]
            places[field.name] = not is_latest, word.start(), not is_set
    return min(places, key=places.__getitem__) if places else next(iter(changed), None)
