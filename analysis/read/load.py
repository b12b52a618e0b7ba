"""From paths to one data set."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ...stimuli.errors import StrooplabError
from .dataset import EXTERNAL, Dataset
from .findings import Findings, counted, listed, option
from .intake import Intake, Progress
from .options import ReadOptions, with_mapping
from .other_logs.assemble import assemble
from .other_logs.condition import has_condition_labels
from .other_logs.per_person import condition_columns, read_summary
from .other_logs.recognise import check_is_data
from .other_logs.trial_rows import (
    apply_filters,
    check_filters_matched,
    choose_experiments,
    leave_out_practice_files,
)
from .other_logs.trials import read_trials
from .own_logs.merge import read_study, sources_in
from .own_logs.tables import Log, as_log
from .table.rows import Rows
from .tools import tool_for
from .tools.base import Tool

Paths = Iterable[Path | str] | Path | str


def read_logs(
    paths: Paths, options: ReadOptions | None = None, progress: Progress | None = None
) -> Dataset:
    """Read files and folders. `progress` is told the bytes done and the bytes in all."""
    data = read_any(paths, options, progress)
    if not data.native and data.trials["congruency"].nunique() < 2:
        raise StrooplabError(
            f"{listed((file.path for file in data.files), 2)}: no Stroop contrast: all "
            f"{counted(len(data.trials), 'trial')} are {data.trials['congruency'].iloc[0]}. Add "
            "the files that hold the other condition, or name another column with "
            "--condition-column."
        )
    return data


def read_any(
    paths: Paths, options: ReadOptions | None = None, progress: Progress | None = None
) -> Dataset:
    """The same, but content with trials of one condition."""
    given = [paths] if isinstance(paths, str | Path) else list(paths)
    intake = Intake(given, with_mapping(options or ReadOptions()))
    data = _dataset(intake, intake.batches(progress))
    pa.default_memory_pool().release_unused()
    return data


def _dataset(intake: Intake, batches: list[Rows]) -> Dataset:
    logs, others = [], []
    for rows in batches:
        with intake.attempt(rows):
            if log := as_log(rows):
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
        return _foreign(intake, tools)
    if not logs or EXTERNAL in asked:
        raise intake.nothing("no Stroop data found")
    for tool in tools:
        intake.skip(tool.rows, "not a strooplab log. To analyse it, add --source external")
    return _native(intake, logs)


def _native(intake: Intake, logs: list[Log]) -> Dataset:
    used: set[str] = set()
    for log in logs:
        apply_filters(log.rows, intake.options, used, strict=False)
    check_filters_matched(intake.options, used)
    data = read_study(logs, intake.records, intake.options, intake.found)
    intake.found.stop_if_unsettled()
    if data.trials.empty and not data.tables:
        raise intake.nothing("no rows are left to analyse")
    return intake.finish(data, [(log.rows, f"strooplab {log.table.name}") for log in logs])


def _foreign(intake: Intake, tools: list[Tool]) -> Dataset:
    options, found = intake.options, intake.found
    if set(options.source) - {EXTERNAL, "all"}:
        raise StrooplabError(
            f"{intake.place}: --source chooses among strooplab's own logs, which are not pooled "
            "with other tools' files. Leave it out, or give just --source external."
        )
    wide = {tool: columns for tool in tools if (columns := _times_by_condition(tool, options))}
    tools = _without_summaries(intake, tools, wide)
    everything = {tool: tool.rows.live for tool in tools}
    protocols = choose_experiments(tools, options, found)
    leave_out_practice_files([tool.rows for tool in tools])
    used: set[str] = set()
    for tool in tools:
        if tool.rows.live.any() and tool not in wide:
            tool.prepare()
        apply_filters(tool.rows, options, used, strict=bool(tool.rows.live.any()))
    check_filters_matched(options, used)
    frames: dict[Tool, pd.DataFrame | None] = {}
    for tool in tools:
        with intake.attempt(tool.rows):
            if tool in wide:
                frames[tool] = read_summary(tool.rows, wide[tool], options)
            else:
                frames[tool] = read_trials(tool, everything[tool], options)
    read = {tool: frame for tool, frame in frames.items() if frame is not None and len(frame)}
    units = {tool: frame.attrs.pop("unit") for tool, frame in read.items() if frame.attrs}
    kept = _without_summaries(intake, list(read), units)
    _gather(found, [tool for tool in frames if tool in kept or tool not in read], kept)
    if not kept:
        found.stop_if_unsettled()
        raise intake.nothing("no trials are left to analyse")
    trials = assemble([(tool.rows, read[tool]) for tool in kept], options, found)
    found.stop_if_unsettled()
    data = Dataset(trials, protocols=tuple(protocols))
    if kept[0] in units:
        data.per_person, data.unit = True, units[kept[0]]
    return intake.finish(data, [(tool.rows, tool.name) for tool in kept])


def _times_by_condition(tool: Tool, options: ReadOptions) -> dict[str, list[str]]:
    if type(tool) is not Tool or has_condition_labels(tool.rows):
        return {}
    return condition_columns(tool.rows, options)


def _without_summaries(intake: Intake, tools: list[Tool], summaries: Iterable[Tool]) -> list[Tool]:
    """Means beside the trials they came from would count everyone twice."""
    trials = [tool for tool in tools if tool not in summaries]
    for tool in summaries if trials else ():
        intake.skip(tool.rows, "one row for each person, beside files of trials")
    return trials or tools


def _gather(found: Findings, tools: list[Tool], kept: list[Tool]) -> None:
    """Take over each batch's findings. A decision that does not hold for all says where."""
    scopes = defaultdict(list)
    for tool in tools:
        own = tool.rows.found
        for text in dict.fromkeys([f"Format: {tool.name}.", *own.decisions] * (tool in kept)):
            scopes[text].append(tool)
        own.decisions = []
        found.add(own)
    for text, where in scopes.items():
        names = listed((sheet.path.name for tool in where for sheet in tool.rows.sheets), 2)
        found.decisions.append(text if len(where) == len(kept) else f"{text[:-1]} ({names}).")
