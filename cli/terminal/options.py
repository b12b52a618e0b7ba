"""Arguments that several commands share."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from .. import defaults

Command = Callable[..., None]
Group = dict[str, Any]

ProtocolName = Annotated[
    str, typer.Argument(help="A built-in protocol, such as standard, or your own TOML file.")
]
Seed = Annotated[int | None, typer.Option(help="Makes all chance repeatable. Default: a new one.")]
DataFolder = Annotated[Path, typer.Option(help="Folder for the logs.")]
LanguageName = Annotated[
    str | None, typer.Option(metavar="CODE", help="en, de, es, fr, nl, or your own language file.")
]
Windowed = Annotated[bool, typer.Option("--windowed", help="Use a window, not the full screen.")]
Monitor = Annotated[int, typer.Option(min=1, help="Which screen to use, from 1.")]
StudyFolder = Annotated[Path, typer.Option("--folder", "--out", help="The study's data folder.")]
Names = list[str] | None


def option(flag: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(flag, help=text, metavar=metavar)


class Option(NamedTuple):
    """One of a group of options. Its flag is its `field`, unless `flag` gives another."""

    field: str
    kind: Any
    metavar: str | None
    help: str
    default: Any = None
    flag: str = ""
    minimum: int | None = None

    def parameter(self) -> Parameter:
        flag = self.flag or "--" + self.field.replace("_", "-")
        shown = typer.Option(flag, metavar=self.metavar, help=self.help, min=self.minimum)
        default = False if self.kind is bool else self.default
        kind = Annotated[self.kind, shown]  # type: ignore[name-defined]
        return Parameter(self.field, Parameter.KEYWORD_ONLY, default=default, annotation=kind)


def with_groups(**groups: Sequence[Option]) -> Callable[[Command], Command]:
    """Add groups of options to a command, which gets each group as a dict by field."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapped(**given: Any) -> None:
            for name, group in groups.items():
                values = {each.field: given.pop(each.field) for each in group}
                given[name] = {
                    field: tuple(value) if isinstance(value, list) else value
                    for field, value in values.items()
                    if value is not None
                }
            command(**given)

        listed = [p for p in signature(command).parameters.values() if p.name not in groups]
        listed += [each.parameter() for group in groups.values() for each in group]
        wrapped.__signature__ = Signature(listed)  # type: ignore[attr-defined]
        wrapped.__annotations__ = {p.name: p.annotation for p in listed}
        return wrapped

    return decorate


# The fields of `MarkerPorts`.
MARKERS = (
    Option("lsl", bool, None, "Send event markers over Lab Streaming Layer."),
    Option(
        "lsl_wait", float, "S", "How long to wait for a recorder.", defaults.LSL_WAIT_S, minimum=0
    ),
    Option("serial", str | None, "PORT", "Send markers to COM3 or /dev/ttyUSB0."),
    Option("baud", int, None, "Speed of the serial port.", defaults.BAUD, minimum=1),
    Option("parallel", str | None, "PORT", "Send markers to 0x0378 or /dev/parport0."),
)


def as_typed(*words: object) -> str:
    """The words, quoted so that they can be pasted into this system's terminal."""
    texts = [str(word) for word in words]
    return " ".join(map(_typed_on_windows, texts)) if os.name == "nt" else shlex.join(texts)


def _typed_on_windows(word: str) -> str:
    """One form for both cmd and PowerShell, where there is one. Only cmd sets PROMPT."""
    if re.fullmatch(r"[\w.:/\\-]+", word):
        return word
    if re.search('[$`"“”„]', word) and "PROMPT" not in os.environ:
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word).replace('"', '""') + '"'
