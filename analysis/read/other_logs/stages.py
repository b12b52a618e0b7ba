"""Other tools' tables as one data set: each stage, in turn."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ....stimuli.errors import StrooplabError
from ..dataset import EXTERNAL, Dataset, Design
from ..findings import Findings, listed, option
from ..intake import Intake
from ..options import ReadOptions
from ..table.rows import Rows
from ..table.text_column import Cells
from ..tools.base import Tool, other_task
from .assemble import Part, assemble, same_id
from .condition import labelled
from .order import find_runs
from .people import id_columns
from .per_person import condition_columns, has_only_means, read_wide_means
from .task import add_task_of_files
from .trial_rows import (
    apply_filters,
    check_filters_matched,
    choose_experiments,
    leave_out_practice_files,
    names_practice,
)
from .trials import read_trials

# The options that name a column, each with those that give its codes.
_COLUMN_OPTIONS = {
    "rt_column": (),
    "condition_column": ("congruent", "incongruent", "neutral"),
    "accuracy_column": ("correct", "wrong", "missed"),
}


def read_other_logs(intake: Intake, tools: list[Tool]) -> Dataset:
    options, found = intake.options, intake.found
    if set(options.source) - {EXTERNAL, "all"}:
        raise StrooplabError(
            f"{intake.place}: --source chooses among strooplab's own logs, which are not pooled "
            "with other tools' files. Leave it out, or give just --source external."
        )
    wide = {tool: columns for tool in tools if (columns := _times_by_condition(tool, options))}
    means = [t for t in tools if t in wide or has_only_means(t)]
    tools = _without_means(intake, tools, means)
    protocols = _choose_rows(tools, options, found)
    parts: dict[Tool, Part | None] = {}
    for tool in tools:
        with intake.attempt(tool.rows):
            if tool in wide and tool.rows.live.any():
                parts[tool] = read_wide_means(tool, wide[tool], options)
            else:
                parts[tool] = read_trials(tool, _options_for(tool.rows, tools, options))
            if tool.rows.people is None:  # no trials are left
                tool.rows.settle_damage(_plain_ids(tool, options), options.skip_damaged)
    read = {tool: part for tool, part in parts.items() if part and len(part.frame)}
    kept = _without_means(intake, list(read), [tool for tool in read if read[tool].unit])
    counted = [tool for tool in parts if tool in kept or tool not in read]
    _gather(found, counted, kept)
    if not kept:
        found.stop_if_unsettled(others_remain=False)
        raise intake.nothing("no trials are left to analyse")
    data = _dataset([read[tool] for tool in kept], options, found)
    data.protocols, data.people_left_out = tuple(protocols), _people_left_out(counted, data)
    return intake.finish(data, [(tool.rows, tool.name) for tool in counted])


def _choose_rows(tools: list[Tool], options: ReadOptions, found: Findings) -> list[str]:
    """Leave out other experiments, screens and filtered rows. Gives the experiments that stay."""
    protocols = choose_experiments(tools, options, found)
    leave_out_practice_files([tool.rows for tool in tools])
    used: set[str] = set()
    for tool in tools:
        add_task_of_files(tool.rows)
        if tool.rows.live.any():
            find_runs(tool, _id_columns(tool, options), options)
            tool.prepare()
        apply_filters(tool.rows, options, used, strict=bool(tool.rows.live.any()))
    check_filters_matched(options, used)
    return protocols


def _dataset(parts: list[Part], options: ReadOptions, found: Findings) -> Dataset:
    data = Dataset(assemble(parts, options, found), ordered=all(part.ordered for part in parts))
    found.stop_if_unsettled()
    designs = {part.design for part in parts}
    data.design = designs.pop() if len(designs) == 1 else Design(stroop=False)
    data.odd_cells = {name: text for part in parts for name, text in part.odd_cells.items()}
    data.per_person, data.unit = bool(parts[0].unit), parts[0].unit or "ms"
    return data


def _options_for(rows: Rows, tools: list[Tool], options: ReadOptions) -> ReadOptions:
    """The options without those that settle a doubt in files with other columns."""
    for field, codes in _COLUMN_OPTIONS.items():
        name = getattr(options, field) or ""
        if name and not rows.named(name) and any(tool.rows.named(name) for tool in tools):
            rows.note(f"there is no such column, so {option(field, name)} is not used here.")
            unset: dict[str, Any] = {field: None, **dict.fromkeys(codes, ())}
            options = replace(options, **unset)
    return options


def _id_columns(tool: Tool, options: ReadOptions) -> list[str]:
    return list(filter(None, map(tool.rows.named, options.participant_column))) or id_columns(tool)


def _plain_ids(tool: Tool, options: ReadOptions) -> Cells:
    names = _id_columns(tool, options)
    return tool.rows[names[-1]] if names else tool.rows.by_place()


def _people_left_out(tools: list[Tool], data: Dataset) -> dict[str, str]:
    used = {"", *map(same_id, data.trials["participant"].unique())}
    return {
        name: reason
        for tool in tools
        if tool.rows.people
        for name, reason in tool.rows.last_reasons(tool.rows.people).items()
        # A file named as practice or as a task, and a row of totals, are not people.
        if same_id(name) not in used and not names_practice(name)
        if not (reason == "another experiment" and other_task(name)) and "a total" not in reason
    }


def _times_by_condition(tool: Tool, options: ReadOptions) -> dict[str, list[str]]:
    if type(tool) is not Tool or labelled(tool.rows):
        return {}
    return condition_columns(tool.rows, options)


def _without_means(intake: Intake, tools: list[Tool], means: Iterable[Tool]) -> list[Tool]:
    """Means beside the trials they came from would count everyone twice."""
    trials = [tool for tool in tools if tool not in means]
    for tool in means if trials else ():
        intake.skip(tool.rows, "one row for each person or condition, beside files of trials")
    return trials or tools


def _gather(found: Findings, tools: list[Tool], kept: list[Tool]) -> None:
    """Take over each batch's findings. A decision that does not hold for all says where."""
    scopes = defaultdict(list)
    for tool in tools:
        own = tool.rows.found
        for text in dict.fromkeys([f"Format: {tool.name}.", *own.decisions] * (tool in kept)):
            scopes[text].append(tool)
        own.decisions = []
        files = f"In {listed((sheet.path.name for sheet in tool.rows.sheets), 2)}: " * (
            len(kept) > 1
        )
        own.cautions = [c._replace(fact=files + c.fact) for c in own.cautions if tool in kept]
        found.add(own)
    for text, where in scopes.items():
        names = listed((sheet.path.name for tool in where for sheet in tool.rows.sheets), 2)
        found.decisions.append(text if len(where) == len(kept) else f"{text[:-1]} ({names}).")
