"""What some data hold and how they were read, for choosing an analysis before it is run."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import pandas as pd

from ...analysis import Options
from ...analysis.prepare.factors import Columns
from ...analysis.prepare.reading import read_for
from ...analysis.prepare.trials import holds, occurring, people
from ...analysis.read import Dataset, ReadOptions
from ...analysis.read.intake import Intake
from ...analysis.read.table.rows import Rows
from ...analysis.statistics.comparison import MOST_LEVELS
from ...analysis.statistics.study import Study, prepare
from ...experiment.logformat.trials import TRIALS
from ...stimuli.errors import StrooplabError

_NO_FACTORS = re.compile(
    r"participant|trial|trial_status|valid|phase|correct|format_version|.*_(ms|s|seed|frames)|seed"
)
_MOST_VALUES = 60
_USUAL_FACTORS = ("arm", "session", "task", "block_type", "load", "block")
_OF_THE_TRIAL = {column.name for column in TRIALS.columns}


@dataclass
class Overview:
    """Where a `problem` stopped the work, the parts that come after it are empty.

    `columns` has some values of each column of another tool's files, and `data` the account of the
    reading, without the trials. `factors` has the levels of each column that could be compared, the
    likeliest first. `flags` has every participant, with any doubts about them.
    """

    problem: StrooplabError | None = None
    columns: dict[str, list[str]] = field(default_factory=dict)
    data: Dataset | None = None
    trials: int | None = None
    simulated: bool = False
    effect: str = ""
    factors: dict[str, list[str]] = field(default_factory=dict)
    measures: list[str] = field(default_factory=list)
    flags: dict[str, str] = field(default_factory=dict)


def overview(
    path: Path, options: Options, reading: ReadOptions, progress: Callable[[str, float], None]
) -> Overview:
    found = Overview()
    try:
        data = read_for(
            options.contrast,
            [path],
            reading,
            lambda done, size: progress("", done / max(size, 1)),
            options.participants,
        )
        found.data, found.trials = replace(data, trials=pd.DataFrame(), tables={}), len(data.trials)
        study = _prepared(data, options)
        found.simulated, found.effect = study.simulated, study.main and study.defined()
        found.flags = {str(who): str(why) for who, why in study.flags["flags"].items()}
        _add_columns(found, study, options.participants)
    except StrooplabError as error:
        found.problem = error.with_traceback(None)
    if not (found.data and found.data.native):
        with suppress(StrooplabError):  # Reading has met the same problem.
            found.columns = _columns_in(path, reading)
    found.factors = found.factors or {k: v for k, v in found.columns.items() if _can_compare(v)}
    return found


def _columns_in(path: Path, reading: ReadOptions) -> dict[str, list[str]]:
    """The first values of each column, the columns of the largest table first."""
    found: dict[str, dict[str, None]] = {}
    tables = [Rows(stack, reading) for stack in Intake([path], reading).stacks(None)]
    for rows in sorted(tables, key=len, reverse=True):
        for name in rows.own:
            values = filter(None, rows[name].counts(rows.live))
            found.setdefault(name, {}).update(dict.fromkeys(islice(values, _MOST_VALUES)))
    return {name: list(values) for name, values in found.items()}


def _prepared(data: Dataset, options: Options) -> Study:
    """Choices that do not fit the data must not hide what else there is to choose."""
    try:
        return prepare(data, options)
    except StrooplabError:
        return prepare(data, Options())


def _add_columns(found: Overview, study: Study, participants: Path | None) -> None:
    trials, test = study.trials, holds(study.trials, "phase", "test")
    columns = Columns(study.data, trials, study.about, participants, list(people(trials)))
    usual = [name for name in _USUAL_FACTORS if name in trials]
    others = sorted(columns.names, key=lambda name: name in _OF_THE_TRIAL)
    names = dict.fromkeys([*map(str, columns.table), *usual, *others])
    found.factors = {}
    for name in (n for n in names if n in columns.table or not _NO_FACTORS.fullmatch(n)):
        try:
            levels = occurring(trials, columns.add("", name), test)
        except StrooplabError:  # It is offered all the same, and choosing it says what to mend.
            found.factors[name] = []
            continue
        if _can_compare(levels):
            found.factors[name] = levels
        with suppress(StrooplabError):
            if len(levels) > 2 and len(levels) <= len(found.flags):
                found.measures += [name] * (columns.measure(name).nunique() > 2)


def _can_compare(levels: list[str]) -> bool:
    return 2 <= len(levels) <= MOST_LEVELS
