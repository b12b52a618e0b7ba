"""One effect for a screen: each person's numbers and the group's, as `analyze` gives them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from ...stimuli.tasks.contrast import Contrast
from ..prepare.design import find_contrast
from ..prepare.trials import people
from ..prepare.trimming import trimmed
from .effects import cell_columns, estimate
from .individuals import individual
from .inference import NotComputable
from .selection import select


class Summary(NamedTuple):
    """`people` has a row per participant, and NaN where a cell is empty.

    Its columns are `effect_ms`, `ci95_low_ms`, `ci95_high_ms`, and for each cell of the effect
    `CELL_ms`, `CELL_n` and `CELL_error_percent`. `group` is the effect as in results.json, and
    is empty if nobody has every cell.
    """

    people: pd.DataFrame
    group: dict[str, Any]


def summarize(
    rows: pd.DataFrame | Iterable[Mapping[str, Any]], name: str | Contrast = "stroop"
) -> Summary:
    """An effect by the default pipeline, from a table or from rows of a log, however few.

    >>> from strooplab.analysis.statistics import example_trials
    >>> summarize(example_trials()).people["effect_ms"].round().head(3).tolist()
    [25.0, 13.0, 1.0]
    """
    table = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows))
    if table.empty:
        table = pd.DataFrame(columns=["participant", "congruency", "correct", "rt_ms"])
    trials, group = trimmed(table), {}
    own = ["effect_ms", "ci95_low_ms", "ci95_high_ms"]
    columns: dict[str, Any] = {}
    with suppress(NotComputable):
        selection = select(trials, name)
        columns |= {column: individual(selection, "mean")[column] for column in own}
        columns |= cell_columns(selection, "mean")
        group = estimate(selection, "mean")
    cells = [cell.name for cell in find_contrast(name, trials).cells]
    names = [f"{cell}_{ending}" for ending in ("ms", "n", "error_percent") for cell in cells]
    result = pd.DataFrame(columns, index=people(trials)).reindex(columns=[*names, *own])
    return Summary(result.fillna({f"{cell}_n": 0 for cell in cells}), group)
