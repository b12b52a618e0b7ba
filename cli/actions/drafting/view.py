"""What the forms of a draft show: each field's text and default, and each step in a line."""

from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import ValidationError

from ....experiment.design.protocol import Protocol
from ....stimuli.errors import StrooplabError
from .draft import Drafted
from .forms import STEP_KINDS, Field, Form, value_at
from .offers import Offer, offers
from .rewriting import Data


class Entry(NamedTuple):
    """A field, filled in. `default` is what holds while `text` is empty."""

    field: Field
    text: str
    default: str
    folded: bool
    problem: str
    offers: list[Offer]


def entries(drafted: Drafted, form: Form, protocol: Protocol | None) -> list[Entry]:
    """A rare key stays in view if the file sets it, or if it picks from the step's table."""
    found, working = [], _working(drafted, form, protocol)
    for field in form.fields:
        text, value = drafted.text_of(field), value_at(working, field.keys)
        value = field.default if value is None or text else value
        is_shown = value not in (None, []) and field.notation.control != "table"
        default = field.notation.show(value) if is_shown and field.keys[-1] != "text" else ""
        offered = offers(drafted, field)
        folded = field.rare and value_at(drafted.before, field.keys) is None
        folded &= not (offered and field.keys[-1] == "where")
        problem = drafted.problems.get(field.name, "")
        found.append(Entry(field, text, default, folded, problem, offered))
    return found


def _working(drafted: Drafted, form: Form, protocol: Protocol | None) -> Data:
    """The values in force. Some defaults depend on other keys, as a block's trials do."""
    if form not in drafted.steps:
        if protocol is None:
            return {}
        tasks = {task.name: task.model_dump(mode="json") for task in protocol.all_tasks()}
        return protocol.settings() | {"tasks": tasks}
    number = form.name.removeprefix("step/")
    step: dict[str, Any] = {}
    if protocol:
        step = protocol.step[drafted.steps.index(form)].model_dump(mode="json")
        step["timing"] = protocol.timing.model_dump(mode="json")
    else:
        given = drafted.data["step"][number]
        with suppress(KeyError, ValidationError, StrooplabError):
            own = {key: value for key, value in given.items() if key not in ("items", "where")}
            step = STEP_KINDS[given["kind"]].model_validate(own).model_dump(mode="json")
        step |= {"trials": ""} if given.get("items") else {}
    return {"step": {number: step}}


def outline(drafted: Drafted, protocol: Protocol | None) -> list[str]:
    """A few words on each step."""
    lines = []
    for place, step in enumerate(drafted.data["step"].values()):
        cards = protocol.step[place].cards() if protocol else step.get("trials")
        where = step.get("where")
        words = [step.get(key) for key in ("task", "congruency", "name", "title", "arm")]
        words += where.values() if isinstance(where, dict) else []
        words += [
            f"{step['duration_s']} s" if "duration_s" in step else cards and f"{cards} trials"
        ]
        repeat = f" × {step['repeat']}" if step.get("repeat", 1) != 1 else ""
        lines.append(", ".join(str(word) for word in words if word) + repeat)
    return lines
