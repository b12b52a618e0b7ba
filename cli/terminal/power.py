"""`strooplab power`: the participants and trials that an effect needs."""

import json
from pathlib import Path
from typing import Annotated

from ...analysis.defaults import ALPHA, POWER
from .options import Group, option, with_groups
from .printing import print_table, say
from .reading import READING


@with_groups(reading=READING)
def power(
    reading: Group,
    effect_ms: Annotated[
        float | None, option("--effect-ms", "The smallest effect you want to find.", "MS")
    ] = None,
    contrast: Annotated[
        str | None,
        option("--contrast", "The effect, by name or as COLUMN=A,B. Else the main one.", "NAME"),
    ] = None,
    groups: Annotated[
        bool, option("--groups", "--effect-ms is the difference between two groups' effects.")
    ] = False,
    correlation: Annotated[
        float | None, option("--correlation", "Find this true correlation with the effect.", "R")
    ] = None,
    reliability: Annotated[
        float | None, option("--reliability", "That of the measure it correlates with.", "R")
    ] = None,
    trials: Annotated[int | None, option("--trials", "Trials shown in each cell.", "N")] = None,
    participants: Annotated[
        int | None, option("--participants", "Find the trials for this many people.", "N")
    ] = None,
    between_sd: Annotated[
        float | None, option("--between-sd", "The SD of people's true effects.", "MS")
    ] = None,
    trial_sd: Annotated[
        float | None, option("--trial-sd", "The SD of one person's times in a cell.", "MS")
    ] = None,
    loss: Annotated[
        float | None, option("--loss", "Trials lost to errors and trimming.", "PERCENT")
    ] = None,
    pilot: Annotated[
        list[Path] | None, option("--pilot", "Take the variances from these data.", "PATH")
    ] = None,
    goal: Annotated[float, option("--power", "The chance of finding the effect.", "P")] = POWER,
    alpha: Annotated[float, option("--alpha", "The two-sided test's level.", "P")] = ALPHA,
    as_json: Annotated[bool, option("--json", "Print JSON and nothing else.")] = False,
) -> None:
    """Work out how many participants and trials a study needs."""
    from ...analysis.read import ReadOptions
    from ..actions.power import plan_sample

    stated, read = (between_sd, trial_sd, loss), ReadOptions(**reading)
    design = (effect_ms, contrast, trials, participants, stated, pilot, read)
    plan = plan_sample(*design, goal, alpha, groups, correlation, reliability)
    if as_json:
        print(json.dumps(plan.results, indent=2, allow_nan=False))
        return
    for item in plan.terminal:
        if isinstance(item, str):
            say(item)
        elif item.shown is not None:
            print_table(item.title, item.shown)
            say("")
