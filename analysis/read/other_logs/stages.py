"""Other tools' tables as one data set: each stage, in turn."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from ....stimuli.errors import StrooplabError
from ..dataset import EXTERNAL, Dataset
from ..findings import Findings, listed
from ..intake import Intake
from ..options import ReadOptions
from ..tools.base import Tool
from .assemble import assemble
from .condition import has_condition_labels
from .per_person import condition_columns, read_summary
from .trial_rows import (
    apply_filters,
    check_filters_matched,
    choose_experiments,
    leave_out_practice_files,
)
from .trials import read_trials


def read_other_logs(intake: Intake, tools: list[Tool]) -> Dataset:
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
