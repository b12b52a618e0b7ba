"""A protocol's own `contrasts`, and the trials that fall into their cells."""

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.tasks.contrast import Contrast, label
from ...stimuli.tasks.task import Task
from ..logformat.table import Row
from ..logformat.trials import trial_facts
from .counterbalance import Group
from .dealing import deal

if TYPE_CHECKING:
    from .protocol import Protocol

# Their values are known only once the session runs.
_OPEN_COLUMNS = ("block", "load", "previous_correct", "session")


def own_contrasts(listed: Sequence[Any]) -> dict[str, Contrast]:
    """Each is written as "COLUMN=A,B", or as a table with a `name` and a contrast's keys."""
    found = {}
    try:
        for given in listed:
            if isinstance(given, dict):
                rest = {key: value for key, value in given.items() if key != "name"}
                if not str(given.get("name", "")).isidentifier():
                    raise StrooplabError('one lacks its name. Add a word, as in name = "bias".')
                contrast = Contrast.from_data(given["name"], rest)
            else:
                contrast = Contrast.parse(str(given))
            if contrast.name in found:
                raise StrooplabError(f'two are called "{contrast.name}". Give one another name.')
            found[contrast.name] = contrast
    except StrooplabError as error:
        raise ValueError(f"contrasts: {error}") from None
    return found


def sample_trials(protocol: "Protocol", arm: str | None = None) -> list[tuple[Task, Row]]:
    """The test trials of one made-up session, as far as they are known before any response."""
    found = []
    for step in protocol.step:
        if step.is_part and step.request() and (arm is None or step.arm in ("", arm)):
            run = deal(protocol, step, Group(1, 0, 0), Random(0))
            previous: Row | None = None
            for trial in run.trials:
                row = trial_facts(trial, previous) | {"block_type": run.block_type}
                previous = row | {"correct": True}
                found += [(run.task, row)] * step.repeat
    return found


def check_contrasts(protocol: "Protocol") -> None:
    """Raise ValueError if a contrast names something that no test trial has."""
    contrasts = own_contrasts(protocol.contrasts)
    rows = [row for _, row in sample_trials(protocol)] if contrasts else []
    columns = list(dict.fromkeys(name for row in rows for name in row))
    for contrast in contrasts.values():
        if "arm" in contrast.columns:
            raise ValueError(
                "contrasts are within each person, and the arms differ between people. Remove "
                "this one, and compare the arms with `strooplab analyze --by arm`."
            )
        for where in (contrast.where, *(cell.where for cell in contrast.cells)):
            for column in where.keys() - _OPEN_COLUMNS:
                if column not in columns:
                    raise ValueError(f'contrasts: no column "{column}". {suggest(column, columns)}')
                seen = {label(row.get(column)) for row in rows}
                for value in set(where[column]) - seen:
                    advice = suggest(value, sorted(seen - {""}))
                    raise ValueError(f'contrasts: {column} is never "{value}". {advice}')
        if contrast.columns.isdisjoint(_OPEN_COLUMNS):
            filled = {cell.name for row in rows if (cell := contrast.cell(row))}
            for name in {cell.name for cell in contrast.cells} - filled:
                raise ValueError(f'contrasts: no trial is "{name}" in {contrast.name}. Add some.')
