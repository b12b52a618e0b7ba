"""`strooplab power`: the participants and trials that an effect needs."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from ...stimuli.errors import StrooplabError, suggest
from ..reading import with_read_options
from ..results import print_table, say


def _option(name: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=text, metavar=metavar)


def register(app: typer.Typer) -> None:
    app.command("power")(with_read_options(power))


def power(
    effect_ms: Annotated[
        float | None, _option("--effect-ms", "The smallest effect you want to find.", "MS")
    ] = None,
    contrast: Annotated[
        str, _option("--contrast", "The effect, named as in results.json.", "NAME")
    ] = "stroop",
    trials: Annotated[int | None, _option("--trials", "Trials shown in each cell.", "N")] = None,
    participants: Annotated[
        int | None, _option("--participants", "Find the trials for this many people.", "N")
    ] = None,
    between_sd: Annotated[
        float | None, _option("--between-sd", "The SD of people's true effects.", "MS")
    ] = None,
    trial_sd: Annotated[
        float | None, _option("--trial-sd", "The SD of one person's times in a cell.", "MS")
    ] = None,
    loss: Annotated[
        float | None, _option("--loss", "Trials lost to errors and trimming.", "PERCENT")
    ] = None,
    pilot: Annotated[
        list[Path] | None, _option("--pilot", "Take the variances from these data.", "PATH")
    ] = None,
    goal: Annotated[float, _option("--power", "The chance of finding the effect.", "P")] = 0.8,
    alpha: Annotated[float, _option("--alpha", "The two-sided test's level.", "P")] = 0.05,
    as_json: Annotated[bool, _option("--json", "Print JSON and nothing else.")] = False,
    reading: Any = None,
) -> None:
    """Work out how many participants and trials a study needs."""
    from ...analysis.sections import sample_size
    from ...analysis.statistics.selection import CONTRASTS

    if contrast not in CONTRASTS:
        raise StrooplabError(f'--contrast: no effect "{contrast}". {suggest(contrast, CONTRASTS)}')
    if (trials is not None and not 1 <= trials <= 10**6) or (
        participants is not None and not 2 <= participants <= 10**7
    ):
        raise StrooplabError(
            "--trials must be from 1 to a million, and --participants from 2 to ten million."
        )
    if pilot:
        # Pilot runs are the very data that are asked for here.
        basis = sample_size.from_pilot(pilot, contrast, replace(reading, include_pilot=True))
    else:
        basis = sample_size.assumed(contrast)
    basis = basis.stating(between_sd, trial_sd, loss)
    plan = sample_size.plan(basis, effect_ms, trials, participants, goal, alpha)
    if as_json:
        typer.echo(json.dumps(plan.results, indent=2, allow_nan=False))
        return
    for item in plan.terminal:
        if isinstance(item, str):
            say(item)
        elif item.shown is not None:
            print_table(item.title, item.shown)
            say("")
