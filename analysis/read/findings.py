"""What reading has to tell the user: decisions, notes, questions and damage."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ...stimuli.errors import StrooplabError
from .. import wording
from .dataset import Caution

WINDOWS = os.name == "nt"
_SPECIAL_IN_QUOTES = r'["“”„$`%!\\]'


@dataclass(frozen=True)
class Choice:
    """One way to settle a question: fields of `ReadOptions`, and when they are the right ones."""

    options: dict[str, str | bool | tuple[str, ...]]
    when: str = ""

    def __str__(self) -> str:
        return " ".join(
            option(name, text) if isinstance(text, str) else "--" + name.replace("_", "-")
            for name, value in self.options.items()
            for text in (value if isinstance(value, tuple) else [value])
        )


@dataclass(frozen=True)
class Question:
    text: str
    choices: Sequence[Choice] = ()

    def __str__(self) -> str:
        """Each choice ends its line, so that it can be pasted with nothing stuck to it."""
        if all(f" {each}" in self.text for each in self.choices[:8]):  # It names them itself.
            return self.text
        if not any(each.when or len(each.options) > 1 for each in self.choices):
            return f"{self.text} Add:\n  {' or '.join(map(str, self.choices[:8]))}"
        lines = [f"If {c.when}: {c}" if c.when else str(c) for c in self.choices]
        lines = at_most(lines, 8, "more like these")
        return "\n  ".join([f"{self.text} Add one of these:", *lines])


class Refusal(StrooplabError):
    """Reading has stopped. Each of `questions` has a `text`, and `choices` that would settle it.

    >>> error = Refusal(Question("Which unit?", [choice(rt_unit="ms"), choice(rt_unit="s")]))
    >>> [str(each) for each in error.questions[0].choices]
    ['--rt-unit ms', '--rt-unit s']
    """

    def __init__(self, *parts: Question | str) -> None:
        self.questions = [Question(part) if isinstance(part, str) else part for part in parts]
        super().__init__("\n".join(at_most(list(map(str, self.questions)), 5, "more questions")))


class Unreadable(Refusal):
    """A data file that cannot be used. --skip-unreadable goes on without it."""


class NotData(Exception):
    """A stray file. In a folder it is skipped, and the message says why."""


@dataclass
class Findings:
    decisions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cautions: list[Caution] = field(default_factory=list)
    # These stop the run, but only at the end, so that the user hears of them all at once.
    questions: dict[str, Question] = field(default_factory=dict)  # by their text without its place
    damage: list[str] = field(default_factory=list)
    # These are asked only if no other file has the condition that one file lacks.
    if_no_contrast: list[Question] = field(default_factory=list)

    def add(self, other: "Findings") -> None:
        """Take over what was found in one table, but for its decisions."""
        self.notes += other.notes
        self.cautions += other.cautions
        self.questions = other.questions | self.questions
        self.damage += other.damage
        self.if_no_contrast += other.if_no_contrast

    def stop_if_unsettled(self, others_remain: bool = True) -> None:
        """`others_remain` says whether anyone would be left without the damaged participants."""
        questions = list(self.questions.values())
        if self.damage:
            lines = "".join(f"  {line}\n" for line in at_most(self.damage, 30, "more"))
            text = f"Some rows are damaged:\n{lines}Mend them, or go back to the original files."
            skip = choice("you would rather go on without these participants", skip_damaged=True)
            questions.append(Question(text, [skip] * others_remain))
        if questions:
            raise Refusal(*questions)


def choice(when: str = "", **options: str | bool | tuple[str, ...]) -> Choice:
    return Choice({name: value for name, value in options.items() if value}, when)


def one_of(name: str, values: Iterable[str]) -> list[Choice]:
    return [Choice({name: value}) for value in values]


def at_most(lines: list[str], most: int, what: str) -> list[str]:
    lines = list(dict.fromkeys(lines))
    return lines if len(lines) <= most else [*lines[:most], f"And {len(lines) - most:,} {what}."]


def shown(text: object) -> str:
    """Text from a file, in quotes, and made short and safe for a terminal."""
    clean = "".join(c if c.isprintable() else " " for c in str(text)[:61])
    return f'"{clean}"' if len(clean) <= 60 else f'"{clean[:57]}..."'


def listed(items: Iterable[object], most: int = 6) -> str:
    return wording.listed(items, most)


def quoted(items: Iterable[object], most: int = 6) -> str:
    return listed(map(shown, items), most)


def option(name: str, value: str) -> str:
    """An option as it must be typed: in PowerShell or cmd on Windows, and in sh elsewhere."""
    # Names and values are matched with * for any text, so it stands in for what cannot be typed.
    value = "".join(c if c.isprintable() else "*" for c in value[:200] + "*" * (len(value) > 200))
    if not WINDOWS and re.search(_SPECIAL_IN_QUOTES, value):
        value = shlex.quote(value)
    elif not re.fullmatch(r"[\w.=/-]+" if WINDOWS else r"@?[\w.=/-]+", value):
        value = '"' + re.sub(_SPECIAL_IN_QUOTES, "*", value) + '"'
    return f"--{name.replace('_', '-')}{'=' if value.startswith('-') else ' '}{value}"
