"""From paths to one data set."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ...stimuli.errors import StrooplabError
from ..wording import counted
from .dataset import EXTERNAL, Dataset
from .findings import Refusal, listed, option
from .intake import Intake, Progress
from .options import ReadOptions, with_mapping
from .other_logs.recognise import check_is_data
from .other_logs.stages import read_other_logs
from .own_logs.merge import as_text, read_study, sources_in
from .own_logs.tables import Log, declared_columns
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
    paths: Paths, options: ReadOptions | None, progress: Progress | None, people: Path | None = None
) -> Dataset:
    """The same, but the text columns of our own trials are categories, to save memory."""
    options = with_mapping(options or ReadOptions())
    given = paths if isinstance(paths, pd.DataFrame) else named_paths(paths)
    intake = Intake(given, options, people)
    data = read_any(intake, progress)
    pa.default_memory_pool().release_unused()
    if not data.native and options.condition_column == "@none":
        data.trials["congruency"] = None
    elif not data.native and data.trials["congruency"].nunique() < 2:
        if intake.found.if_no_contrast:
            raise Refusal(*intake.found.if_no_contrast)
        raise StrooplabError(
            f"{listed((file.path for file in data.files), 2)}: no Stroop contrast: all "
            f"{counted(len(data.trials), 'trial')} are {data.trials['congruency'].iloc[0]}. Add "
            "the files that hold the other condition, or name another column with "
            "--condition-column. To compare two levels of any column, add --contrast COLUMN=A,B."
        )
    return data


def read_any(intake: Intake, progress: Progress | None = None) -> Dataset:
    """The trials in these files, even if they are all of one condition."""
    options = intake.options
    stacks, logs, tools = intake.stacks(progress), [], []
    declared = declared_columns(file.record for file in intake.session_files)
    others = [stack for stack in stacks if not Log.recognises(stack.sheets[0])]
    for stack in (stack for stack in stacks if stack not in others):
        with intake.attempt(stack.sheets):
            logs.append(Log(stack, options, declared))
    pa.default_memory_pool().release_unused()
    ours, asked = sources_in(logs), options.source
    # Real data from elsewhere come after real data of ours, and before simulated data.
    outside = EXTERNAL in asked or not logs or (ours == ["simulated"] and not asked)
    for stack in others:
        with intake.attempt(stack.sheets):
            check_is_data(rows := tool_for(stack.sheets[0])(stack, options), strict=outside)
            tools.append(rows)
    if tools and outside:
        text = "Set aside strooplab's own logs. To analyse them, add"
        intake.found.notes += [f"{text} {option('source', source)}." for source in ours[:1]]
        return read_other_logs(intake, tools)
    if not logs or EXTERNAL in asked:
        raise intake.nothing("no Stroop data found")
    for rows in tools:
        intake.skip("not a strooplab log. To analyse it, add --source external", *rows.sheets)
    return read_study(intake, logs)


def named_paths(paths: Iterable[Path | str] | Path | str) -> list[Path | str]:
    return [paths] if isinstance(paths, str | Path) else list(paths)
