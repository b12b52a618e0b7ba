"""The choices of an analysis as a form holds them: texts, by the keys of a plan.

They travel in the page's address, so that the app stores nothing, and Back undoes a choice.
"""

import json
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple, Self, get_args, get_origin

from ...analysis import Options
from ...analysis.read import ReadOptions
from ...analysis.read.findings import Choice
from ...analysis.report.plan import Choices, Plan, build, choices_of, key_types, read_plan
from ...stimuli.errors import StrooplabError
from ..actions.studies import StudyFolder


class Control(NamedTuple):
    label: str
    hint: str = ""
    values: Mapping[str, str] = {}


_TABLE = tomllib.loads(Path(__file__).with_name("analysis_controls.toml").read_text("utf-8"))
CONTROLS = {key: Control(**entry) for key, entry in _TABLE.items()}
TYPES = key_types() | {"pdf_figures": bool, "no_manuscript": bool, "plan": Path}
DEFAULTS = choices_of(Options(), ReadOptions())
READING = [field.name for field in fields(ReadOptions) if field.name in DEFAULTS]


def texts(value: Any) -> list[str]:
    """A choice as its control holds it."""
    if isinstance(value, bool) or value is None:
        return ["on"] * bool(value)
    if isinstance(value, tuple) and all(isinstance(item, str) for item in value):
        return list(value)
    if isinstance(value, tuple):
        return [",".join(map(str, value))]
    return [str(value).removesuffix(".0") if isinstance(value, float) else str(value)]


class Chosen(dict[str, list[str]]):
    """Only what differs from the defaults. A file goes by its path within the study."""

    @classmethod
    def sent(cls, pairs: Iterable[tuple[str, object]]) -> Self:
        found: dict[str, list[str]] = {}
        for key, value in pairs:
            if key in TYPES and isinstance(value, str) and value.strip():
                found.setdefault(key, []).append(value.strip())
        given = ((key, list(dict.fromkeys(values))) for key, values in found.items())
        return cls({key: values for key, values in given if values != texts(DEFAULTS.get(key))})

    @classmethod
    def of(cls, choices: Choices) -> Self:
        return cls.sent((key, text) for key, value in choices.items() for text in texts(value))

    def pairs(self) -> list[tuple[str, str]]:
        return [(key, value) for key, values in self.items() for value in values]

    def choosing(self, sent: str) -> Self:
        """These choices with one more, which a button has sent as JSON."""
        asked: dict[str, Any] = json.loads(sent)
        if asked.keys() <= {*READING} - {"deadline_ms"}:
            before = build({key: self._typed(key) for key in asked if key in self})[1]
            after = before.choosing(Choice(asked))
            return self.of(self._listed() | {key: getattr(after, key) for key in asked})
        kept = [(k, v) for k, v in self.pairs() if k not in asked or get_origin(TYPES[k]) is tuple]
        return self.sent([*kept, *self.of(asked).pairs()])

    def options(self, study: StudyFolder) -> tuple[Options, ReadOptions]:
        return build(self._choices(study))

    def plan(self, study: StudyFolder) -> Plan | None:
        """The plan that was loaded, overruled by whatever has been changed since."""
        if "plan" not in self:
            return None
        plan = read_plan(study.inside(self["plan"][0]))
        planned, now = DEFAULTS | plan.planned, DEFAULTS | self._choices(study)
        return plan.overruled({key: now[key] for key in DEFAULTS if now[key] != planned[key]})

    def flags(self) -> list[str]:
        """The same choices on the command line."""
        words = []
        for key, value in self.pairs():
            flag = f"--{key.replace('_', '-')}"
            with_value = [f"{flag}={value}"] if value.startswith("-") else [flag, value]
            words += [flag] if TYPES[key] is bool else with_value
        return words

    def _listed(self) -> Choices:
        return {key: tuple(values) for key, values in self.items()}

    def _choices(self, study: StudyFolder) -> Choices:
        choices = {key: self._typed(key) for key in self if key in DEFAULTS}
        if "participants" in choices:
            choices["participants"] = study.inside(choices["participants"])
        return choices

    def _typed(self, key: str) -> Any:
        kind, text = (get_args(TYPES[key]) or [TYPES[key]])[0], self[key][-1]
        several = get_origin(TYPES[key]) is tuple
        try:
            if several:
                return tuple(self[key]) if kind is str else tuple(map(kind, text.split(",")))
            return kind(text)
        except ValueError:
            example = "0.1,0.5,0.9" if several else "10" if kind is int else "150 or 2.5"
            raise StrooplabError(
                f'--{key.replace("_", "-")}: "{text}" does not fit here. Type it as in {example}.'
            ) from None
