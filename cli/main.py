"""The entry point: the list of commands, and errors as one message."""

import atexit
import gc
import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from ..stimuli.errors import StrooplabError, in_words
from .terminal import (
    analyze,
    cards,
    check,
    classroom,
    demo,
    export,
    language,
    play,
    power,
    protocol,
    publish,
    puzzles,
    run,
    simulate,
    stations,
    status,
)
from .terminal.app import app as open_app

_OBJECTS_BETWEEN_COLLECTIONS = 100_000

app = typer.Typer(
    help="Reaction-time experiments with Stroop'd cards and Skip-Bo puzzles.",
    epilog="New here? Try `strooplab demo`. Each command explains itself with --help.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"max_content_width": 100, "help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"strooplab {version('strooplab')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def _group(name: str, text: str, *commands: Callable[..., None]) -> None:
    group = typer.Typer(help=text, no_args_is_help=True, rich_markup_mode=None)
    for command in commands:
        group.command()(command)
    app.add_typer(group, name=name)


app.command("app")(open_app)
# In the order of --help: teaching, the lab, the results, and preparing a study.
for _command in (
    *(demo.demo, classroom.classroom, cards.cards, play.play),
    *(check.check, run.run, status.status, status.note, status.withdraw),
    *(stations.rename, stations.merge, publish.publish),
    *(analyze.analyze, export.export, power.power, analyze.plan, simulate.simulate),
):
    app.command()(_command)
_group(
    "protocol",
    "Write a protocol of your own, check it, and see its screens.",
    *(protocol.copy, protocol.check, protocol.preview),
)
_group("puzzles", "Make Skip-Bo puzzles, or solve your own.", puzzles.make, puzzles.solve)
_group("language", "Start or test a language file of your own.", language.new, language.check)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A character that this terminal lacks must not stop a command.
        sys.stdout.reconfigure(errors="backslashreplace")
    # The large libraries make many objects that never become garbage. Python would go through
    # them again and again while they load, and once more on exit.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        app(prog_name="strooplab")
    except (StrooplabError, OSError) as error:
        if (message := in_words(error)) is None:
            raise
        sys.exit(message)
