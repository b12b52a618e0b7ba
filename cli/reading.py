"""The options that say how to read data files, for every command that reads them."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

_Text = str | None
_List = list[str] | None

# The name is that of the field of ReadOptions, and of the key in a mapping file.
_OPTIONS: tuple[tuple[str, Any, str | None, str], ...] = (
    ("source", _List, "NAME", "Analyse this source, such as demo. Repeat it to pool several."),
    ("protocol", _List, "NAME", "Analyse this protocol or experiment. Repeat it to pool several."),
    ("pool_protocols", bool, None, "Pool all the protocols or experiments found."),
    ("include_pilot", bool, None, "Analyse pilot runs too."),
    ("skip_unreadable", bool, None, "Go on without data files that cannot be read."),
    ("skip_damaged", bool, None, "Go on without participants whose rows are damaged."),
    ("mapping", Path | None, "FILE", "A TOML file that holds any of the options below."),
    ("participant_column", _List, "COLUMN", "Who did the trial; or @file, @folder or @run."),
    ("session_column", _Text, "COLUMN", "The session; or @file, @folder or @run."),
    ("rt_column", _Text, "COLUMN", "The response time."),
    ("rt_unit", _Text, "ms|s", "The unit of the response time."),
    ("condition_column", _Text, "COLUMN", "Whether the trial was congruent."),
    ("congruent", _List, "VALUE", "Its value for congruent trials. * matches any text."),
    ("incongruent", _List, "VALUE", "Its value for incongruent trials."),
    ("neutral", _List, "VALUE", "Its value for neutral trials."),
    ("word_column", _Text, "COLUMN", "The word, to work out the condition with --ink-column."),
    ("ink_column", _Text, "COLUMN", "The colour the word was printed in."),
    ("accuracy_column", _Text, "COLUMN", "Whether the response was right; or @none."),
    ("correct", _List, "VALUE", "Its value for a right response."),
    ("wrong", _List, "VALUE", "Its value for a wrong response."),
    ("missed", _List, "VALUE", "Its value for no response."),
    ("deadline_ms", float | None, "MS", "A time this long or longer stands for no response."),
    ("keep", _List, "COLUMN=VALUE", "Read only these rows. Commas part several values."),
    ("drop", _List, "COLUMN=VALUE", "Leave out these rows."),
    ("no_header", bool, None, "The files have no header: columns are numbered from 1."),
    ("decimal", _Text, "point|comma", "The decimal mark, where 1,234 could be read either way."),
    (
        "encoding",
        _Text,
        "NAME",
        "The encoding of the files, such as cp1250, if letters look wrong.",
    ),
)


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options. It gets them as one `ReadOptions`, in `reading`."""

    @functools.wraps(command)
    def wrapped(**given: Any) -> None:
        from ..analysis.read import ReadOptions

        values = {name: given.pop(name) for name, *_ in _OPTIONS}
        chosen: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in values.items()
            if value is not None
        }
        command(**given, reading=ReadOptions(**chosen))

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
    added = [_parameter(*option) for option in _OPTIONS]
    wrapped.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    wrapped.__annotations__ = {p.name: p.annotation for p in (*own, *added)}
    return wrapped


def _parameter(name: str, kind: Any, metavar: str | None, text: str) -> inspect.Parameter:
    option = typer.Option("--" + name.replace("_", "-"), metavar=metavar, help=text)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if kind is bool else None,
        annotation=Annotated[kind, option],
    )
