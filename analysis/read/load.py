"""From paths to one data set."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ...stimuli.errors import StrooplabError
from ..wording import counted
from .dataset import EXTERNAL, Dataset
from .findings import listed, option
from .intake import Intake, Progress
from .options import ReadOptions, with_mapping
from .other_logs.recognise import check_is_data
from .other_logs.stages import read_other_logs
from .own_logs.merge import as_text, read_study, sources_in
from .own_logs.tables import as_log, declared_columns
from .table.rows import Rows
from .tools import tool_for

Paths = Iterable[Path | str] | Path | str | pd.DataFrame


def read_logs(
    paths: Paths, options: ReadOptions | None = None, progress: Progress | None = None
) -> Dataset:
    """Read files, folders or a DataFrame. `progress` is told the bytes done and the bytes in all.

    >>> _ = Path("p1.csv").write_text("trial,type,rt\\n1,congruent,612\\n2,conflict,705\\n")
    >>> read_logs("p1.csv").trials[["participant", "congruency", "rt_ms"]].to_numpy().tolist()
    [['p1', 'congruent', 612.0], ['p1', 'incongruent', 705.0]]
    """
    data = read_compactly(paths, options, progress)
    data.trials = as_text(data.trials) if data.native else data.trials
    return data


def read_compactly(
    paths: Paths, options: ReadOptions | None = None, progress: Progress | None = None
) -> Dataset:
    """The same, but the text columns of our own trials are categories, to save memory."""
    data = read_any(paths, options, progress)
    if not data.native and with_mapping(options or ReadOptions()).condition_column == "@none":
        data.trials["congruency"] = None
    elif not data.native and data.trials["congruency"].nunique() < 2:
        raise StrooplabError(
            f"{listed((file.path for file in data.files), 2)}: no Stroop contrast: all "
            f"{counted(len(data.trials), 'trial')} are {data.trials['congruency'].iloc[0]}. Add "
            "the files that hold the other condition, or name another column with "
            "--condition-column. To compare two levels of any column, add --contrast COLUMN=A,B."
        )
    return data


def read_any(
    paths: Paths, options: ReadOptions | None = None, progress: Progress | None = None
) -> Dataset:
    """The same, but content with trials of one condition."""
    given = paths if isinstance(paths, pd.DataFrame) else named_paths(paths)
    intake = Intake(given, with_mapping(options or ReadOptions()))
    data = _dataset(intake, intake.batches(progress))
    pa.default_memory_pool().release_unused()
    return data


def named_paths(paths: Iterable[Path | str] | Path | str) -> list[Path | str]:
    return [paths] if isinstance(paths, str | Path) else list(paths)


def _dataset(intake: Intake, batches: list[Rows]) -> Dataset:
    logs, others = [], []
    declared = declared_columns(file.record for file in intake.session_files)
    for rows in batches:
        with intake.attempt(rows):
            if log := as_log(rows, declared, intake.options):
                logs.append(log)
            else:
                others.append(rows)
    asked = intake.options.source
    ours = sources_in(logs, intake.options)
    # Real data from elsewhere come after real data of ours, and before simulated data.
    outside = EXTERNAL in asked or not logs or (ours == ["simulated"] and not asked)
    tools = []
    for rows in others:
        with intake.attempt(rows):
            tool = tool_for(rows)
            check_is_data(tool, intake.options, strict=outside)
            tools.append(tool)
    if tools and outside:
        if ours:
            intake.found.notes.append(
                f"Set aside strooplab's own logs. To analyse them, add {option('source', ours[0])}."
            )
        return read_other_logs(intake, tools)
    if not logs or EXTERNAL in asked:
        raise intake.nothing("no Stroop data found")
    for tool in tools:
        intake.skip(tool.rows, "not a strooplab log. To analyse it, add --source external")
    return read_study(intake, logs)
