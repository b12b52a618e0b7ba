"""Other tools' tables as one data set: each stage, in turn."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from ....stimuli.errors import StrooplabError
from ..dataset import EXTERNAL, Dataset, Design
from ..findings import Findings, listed, option
from ..intake import Intake
from ..table import vocabulary as v
from ..table.filters import apply_filters
from ..table.pool import Pool
from ..tools.base import Tool
from .assemble import assemble, same_id
from .condition import labelled
from .order import find_runs
from .people import id_columns
from .per_person import condition_columns, has_only_means, read_wide_means
from .practice import leave_out_practice_files, names_practice
from .task import choose_experiments, task_of_file
from .trials import read_trials

# The options that name a column, each with those that give its codes.
_COLUMN_OPTIONS = {
    "rt_column": (),
    "condition_column": ("congruent", "incongruent", "neutral"),
    "accuracy_column": ("correct", "wrong", "missed"),
}


def read_other_logs(intake: Intake, tables: list[Tool]) -> Dataset:
    options, found = intake.options, intake.found
    if set(options.source) - {EXTERNAL, "all"}:
        raise StrooplabError(
            f"{intake.place}: --source chooses among strooplab's own logs, which are not pooled "
            "with other tools' files. Leave it out, or give just --source external."
        )
    wide = {t: condition_columns(t) for t in tables if type(t) is Tool and not labelled(t)}
    tables = _without_means(intake, {t: bool(wide.get(t)) or has_only_means(t) for t in tables})
    protocols = choose_experiments(tables, options, found)
    _choose_rows(tables)
    parts: dict[Tool, Dataset | None] = {}
    for rows in tables:
        with intake.attempt(rows.sheets):
            # These ids stand if no trial is left to say more.
            rows.people = rows[(_plain_ids(rows) or ["@file"])[-1]]
            is_wide = wide.get(rows) and rows.live.any()
            parts[rows] = read_wide_means(rows, wide[rows]) if is_wide else read_trials(rows)
            rows.settle_damage()
    read = {rows: part for rows, part in parts.items() if part and len(part.trials)}
    kept = _without_means(intake, {rows: part.per_person for rows, part in read.items()})
    counted = [rows for rows in parts if rows in kept or rows not in read]
    _gather(found, counted, kept)
    if not kept:
        found.stop_if_unsettled(others_remain=False)
        raise intake.nothing("no trials are left to analyse", counted)
    data, each = read[kept[0]], [read[rows] for rows in kept]
    data.trials = assemble(Pool(((t, read[t].trials) for t in kept), found), kept[0].id_columns)
    found.stop_if_unsettled()
    data.design = data.design if len({part.design for part in each}) == 1 else Design(stroop=False)
    data.odd_cells = {name: text for part in each for name, text in part.odd_cells.items()}
    data.ordered, data.protocols = all(part.ordered for part in each), tuple(protocols)
    data.people_left_out = _people_left_out(counted, data)
    return intake.finish(data, counted)


def _choose_rows(tables: list[Tool]) -> None:
    """Leave out screens and filtered rows, and fit the options to each table."""
    options, stems = tables[0].options, [sheet.stem for rows in tables for sheet in rows.sheets]
    by_file = options.participant_column == ("@file",) and options.session_column != "@folder"
    leave_out_practice_files(tables)
    for rows in tables:
        rows.columns["@task"] = rows["@file"].renamed(task_of_file)
        if rows.live.any():
            find_runs(rows, _plain_ids(rows))
            rows.prepare()
    apply_filters(tables, options, strict=True)
    for rows in tables:
        if by_file and len(set(stems)) < len(stems):  # Namesakes go by their whole paths.
            rows.places["@file"] = rows.per_sheet(str)
        for field, codes in _COLUMN_OPTIONS.items():
            # An option may settle a doubt in files with other columns.
            name = getattr(options, field)
            if name and not rows.named(name) and any(other.named(name) for other in tables):
                rows.note(f"there is no such column, so {option(field, name)} is not used here.")
                unset: dict[str, Any] = {field: None, **dict.fromkeys(codes, ())}
                rows.options = replace(rows.options, **unset)


def _plain_ids(rows: Tool) -> list[str]:
    told = map(rows.named, rows.options.participant_column)
    return [name for name in told if name and name in rows.columns] or id_columns(rows)


def _people_left_out(tables: list[Tool], data: Dataset) -> dict[str, str]:
    used = set(map(same_id, data.trials["participant"].unique()))
    return {
        name: reason
        for rows in tables
        for name, reason in rows.last_reasons().items()
        # A file named as practice or as a task, and a row of totals, are not people.
        if same_id(name) not in used and not names_practice(name)
        if not (reason == "another experiment" and v.other_task(name)) and "a total" not in reason
    }


def _without_means(intake: Intake, are_means: dict[Tool, bool]) -> list[Tool]:
    """Means beside the trials they came from would count everyone twice."""
    trials = [rows for rows in are_means if not are_means[rows]]
    for rows in (rows for rows in are_means if trials and are_means[rows]):
        intake.skip("one row for each person or condition, beside files of trials", *rows.sheets)
    return trials or list(are_means)


def _gather(found: Findings, tables: list[Tool], kept: list[Tool]) -> None:
    """Take over each table's findings. One that does not hold for all says where."""
    scopes = defaultdict[str, list[str]](list)
    for rows in tables:
        own, names = rows.found, [sheet.path.name for sheet in rows.sheets]
        for text in dict.fromkeys([f"Format: {rows.name}.", *own.decisions] * (rows in kept)):
            scopes[text] += names
        files = f"In {listed(names, 2)}: " * (len(kept) > 1)
        own.cautions = [c._replace(fact=files + c.fact) for c in own.cautions if rows in kept]
        found.add(own)
    for text, names in scopes.items():
        everywhere = len(names) == sum(len(rows.sheets) for rows in kept)
        found.decisions.append(text if everywhere else f"{text[:-1]} ({listed(names, 2)}).")
