"""Messages of the analysis for someone who clicks: each option that they name becomes a control."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup, escape

from ...analysis.read.findings import Choice, Question
from .analysis_choices import CONTROLS, TYPES, Chosen

_FLAG = re.compile(r"(?<![\w\"'/-])--([a-z]+(?:-[a-z]+)*)")
_VALUE = re.compile(r"""[ =]('[^']*'|"[^"]*"|[^\s]*[^\s.,;:])""")
_PLACEHOLDER = re.compile(r"(NAME|FILE|COLUMN=\S+|\S+=HASH)")
_LINK = Markup('<a href="{}#set-{}">{}</a>')
_BUTTON = Markup('<button class="small" form="choices" name="choose" value="{}">{}</button>')
# What a decision starts with, and the keys that overrule it.
ROLES = {
    "Participant": ("participant_column",),
    "Condition": (
        *("condition_column", "congruent", "incongruent", "neutral", "word_column", "ink_column"),
    ),
    "Response time": ("rt_column", "rt_unit"),
    "Accuracy": ("accuracy_column", "correct", "wrong", "missed"),
    "No response": ("deadline_ms",),
    "Practice": ("drop", "keep"),
    "Order": ("trial_column",),
    "Session": ("session_column",),
    "Task": ("task",),
}


class Decision(NamedTuple):
    """What was decided about one role, and the columns that it names."""

    sentences: list[str]
    columns: list[str]


def by_role(decisions: list[str], columns: Mapping[str, object]) -> dict[str, Decision]:
    """Decisions that have none of the `ROLES` are under the empty name."""
    found = {role: Decision([], []) for role in (*ROLES, "")}
    for text in decisions:
        role, _, rest = text.partition(": ")
        role, rest = (role, rest) if role in ROLES else ("", text)
        found[role].sentences.append(rest)
        named = re.sub(r'"[^"]*"', "", re.split(r", (?:where|in|so) ", rest)[0])
        for name in columns if role not in ("", "Task") else ():
            whole = rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)"
            is_prose = re.match(r"(no|not|the file|each) ", named)
            if re.search(whole, named) and not is_prose and name not in found[role].columns:
                found[role].columns.append(name)
    return found


def spelled(key: str, value: str) -> str:
    """One value of a choice, in words."""
    if key == "contrast":
        value = value.replace(",", " minus ")
    plain = value.replace("=", " = ").replace(" = *", " = any value")
    return CONTROLS[key].values.get(value, plain)


def described(choices: Mapping[str, object]) -> str:
    """Choices in the words of their controls."""
    parts = []
    for key, values in Chosen.sent(_pairs(choices)).items():
        label, said = CONTROLS[key].label, ", ".join(spelled(key, value) for value in values)
        parts.append(label if TYPES[key] is bool else f"{label}: {said}")
    return "; ".join(parts)


def answers(question: Question) -> list[tuple[Choice, str]]:
    """Each choice, with the words for what sets it apart from the others."""
    first, *others = [choice.options for choice in question.choices] or [{}]
    shared = {k for k in first if others and all(other.get(k) == first[k] for other in others)}
    own = ({k: v for k, v in c.options.items() if k not in shared} for c in question.choices)
    return [(c, described(o or c.options)) for c, o in zip(question.choices, own, strict=True)]


def _pairs(choices: Mapping[str, object]) -> list[tuple[str, str]]:
    listed = {k: v if isinstance(v, tuple | list) else [v] for k, v in choices.items()}
    return [(key, str(value)) for key, values in listed.items() for value in values]


def blamed(text: str) -> str | None:
    """The key that a message starts by naming."""
    flag = _FLAG.match(text)
    return flag[1].replace("-", "_") if flag else None


def clickable(text: str, folder: Path, page: str = "") -> Markup:
    """Advice with a value becomes a button, and any other option a link to its control.

    Away from the form, give its address as `page`: there are then links alone.
    """
    text = text.replace(f"{folder}{os.sep}", "").replace(str(folder), folder.name)
    html, at = Markup(), 0
    for flag in _FLAG.finditer(text):
        key, before = flag[1].replace("-", "_"), text[at : flag.start()]
        if key not in CONTROLS or flag.start() < at:
            continue
        is_advice = bool(re.search(r"\b[Aa]dd $", before)) or before == " or "
        given = None if TYPES[key] is bool else _VALUE.match(text, flag.end())
        is_blank = bool(given and _PLACEHOLDER.fullmatch(given[1]))
        value = _unquoted(given[1]) if given and is_advice and not is_blank else None
        at = given.end() if given and (value or is_blank) else flag.end()
        html += escape(re.sub(r"\bAdd $", "Choose ", re.sub(r"\badd $", "choose ", before)))
        if not page and (value or (is_advice and TYPES[key] is bool)):
            html += _BUTTON.format(
                json.dumps({key: value or True}), described({key: value or "on"})
            )
        else:
            html += _LINK.format(page, key, described({key: value or ""}) or CONTROLS[key].label)
    return html + escape(text[at:])


def _unquoted(value: str) -> str:
    return (
        shlex.split(value)[0]
        if value[0] == value[-1] == "'" and len(value) > 2
        else value.strip('"')
    )
