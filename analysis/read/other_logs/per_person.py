"""Tables that hold one time for each person and condition, such as a stopwatch sheet."""

import re

import numpy as np
import pandas as pd

from ..dataset import CORE_COLUMNS
from ..findings import choice, one_of, quoted
from ..options import ReadOptions, matcher
from ..table import vocabulary as v
from ..table.numbers import read_numbers, simple_numbers, typed
from ..table.rows import Rows
from ..table.text_column import Cells, Floats, Ints, by_group, groups, repeats
from ..tools.base import Tool
from .assemble import Part
from .condition import Condition
from .order import telling_apart
from .people import BY_PLACE, told_id_columns
from .summary_rows import leave_out_summaries
from .task import find_reading, name_design
from .times import REWRITTEN, measured_columns, unit_choices

_MOST_CELLS = 8  # for one person and condition


def condition_columns(rows: Rows, options: ReadOptions) -> dict[str, list[str]]:
    """For each condition, the columns that may hold its time. Empty if it is not such a table."""
    if options.condition_column or options.rt_column:
        return {}
    told = (options.congruent, options.neutral, options.incongruent)
    found = {}
    for condition, values in zip(v.CONDITIONS, told, strict=True):
        names = list(filter(matcher(values), rows.own)) or [
            name
            for name in rows.own
            if v.condition(name, short=True) == condition
            and not any(re.match(v.NAMES.not_times, word) for word in v.words(name))
        ]
        if names := [name for name in names if _holds_times(rows, name)]:
            found[condition] = names
    if v.INCONGRUENT in found and v.NEUTRAL in found and not options.neutral:
        found[v.NEUTRAL] = [n for n in found[v.NEUTRAL] if _alike(rows, n, found[v.INCONGRUENT][0])]
    found = {condition: names for condition, names in found.items() if names}
    return found if v.INCONGRUENT in found and len(found) > 1 else {}


def _alike(rows: Rows, name: str, other: str) -> bool:
    """Whether a column is a time like `other`, and not a score such as "impulse control"."""
    sizes = [pd.Series(simple_numbers(rows[n])[rows.live]).median() for n in (name, other)]
    far = sizes[0] > 4 * sizes[1] or sizes[1] > 4 * sizes[0]
    own_words = {word for word in v.words(name) if not word.isdigit()} - set(v.words(other))
    return not far and (len(own_words) < 2 or "neutr" in v.key(name))


def _holds_times(rows: Rows, name: str) -> bool:
    texts = [text for text in rows[name].counts(rows.live) if not v.is_missing(text)]
    numbers = [text for text in texts if re.match(r"[.,]?\d", text) and v.truth(text) is None]
    return len(numbers) >= max(1, len(texts) / 2)


def read_wide_means(tool: Tool, columns: dict[str, list[str]], options: ReadOptions) -> Part:
    rows = tool.rows
    for condition, found in columns.items():
        if len(found) > 1:
            text = f"several columns could hold the {condition} time."
            raise rows.error(text, choices=one_of(condition, found))
    names = {condition: found[0] for condition, found in columns.items()}
    rows.decide(f"One row for each person, with times in {quoted(names.values())}.")
    for name in rows.own:
        totals = rows[name].where(lambda text: v.matches(v.NAMES.totals, text))
        if totals.sum() < 8 and not totals[rows.live].all():
            rows.leave_out_with_note(totals, "a total, not a person", "with a total or an example")
    rows.damage_ragged_rows()
    blank = {c: ~rows[name].filled for c, name in names.items()}
    rows.leave_out(np.logical_and.reduce(list(blank.values())), "empty row")
    table = rows.live
    lacking = np.logical_or.reduce(
        [m for c, m in blank.items() if c != v.NEUTRAL or len(blank) == 2]
    )
    rows.leave_out_with_note(lacking, "a time is missing", "in which a time is missing")
    times = {c: _times(rows, name, options) for c, name in names.items()}
    id_columns = _id_columns(rows, options)
    leave_out_summaries(rows, table, list(times.values()), id_columns)
    ids, sessions = _people(rows, id_columns, options)
    unit = _unit(rows, names, times, options)
    _check_people_differ(rows, ids, sessions, list(times.values()))
    rows.settle_damage(ids, options.skip_damaged)
    used = {*names.values(), *id_columns}
    frames = [_frame(rows, ids, sessions, rows.constant(c), times[c], unit, used) for c in names]
    frame = pd.concat(frames).sort_values("@row", kind="stable").dropna(subset="rt_ms")
    frame["@order"] = np.arange(len(frame))
    sides = names.get(v.CONGRUENT, v.CONGRUENT), names[v.INCONGRUENT]
    own = None if v.condition(sides[1], short=True) == v.INCONGRUENT else sides
    return Part(tool, frame, name_design(tool, own, False, options), id_columns, unit=unit)


def has_only_means(tool: Tool) -> bool:
    """Whether a table's only times are named as means, totals or the like."""
    of_trials = type(tool) is not Tool or tool.rt_columns() or tool.rows.first(tool.trial)
    return not of_trials and any(map(v.names_a_time, tool.rows.own))


def read_long_means(tool: Tool, condition: Condition, options: ReadOptions) -> Part | None:
    """A table with a row for each person and cell of the design. None if the rows are trials."""
    rows = tool.rows
    if type(tool) is not Tool or rows.live.sum() > 200_000 or condition.column is None:
        return None
    verdicts = (map(v.truth, rows.labels(name) or "?") for name in rows.find(v.ACCURACY))
    if options.trial_column or rows.first(tool.trial) or any(None not in each for each in verdicts):
        return None
    id_columns = _id_columns(rows, options) or ["@file"]
    live = rows.live & (condition.codes >= 0)
    timed = [options.rt_column] if options.rt_column else list(filter(v.names_a_time, rows.own))
    averaged = bool(timed) and all(
        {"mean", "avg", "average", "median"} & set(v.words(n)) for n in timed
    )
    factors = _factors(rows, condition.column, id_columns, averaged)
    cell = groups(condition.codes, *(rows[name].codes for name in factors))
    said = len(rows.found.decisions)
    ids, sessions = _people(rows, id_columns, options, cell)
    keys = ids.codes[live], sessions.codes[live]
    few = np.bincount(groups(*keys, condition.codes[live])).max(initial=0) <= _MOST_CELLS
    once = repeats(*keys, cell[live]).sum() <= live.sum() / 10
    if not (once and (few or averaged) and 1 < ids.distinct(live) < live.sum() * 0.6):
        del rows.found.decisions[said:]
        return None
    rows.leave_out(~live, "no condition")
    if options.rt_column:
        names = [rows.require(options.rt_column, "rt-column")]
    else:
        names = [n for n in rows.own if v.names_a_time(n) or v.matches("(mean)?(time|sec).*", n)]
    if len(names) != 1:
        choices = one_of("rt_column", names or measured_columns(rows))
        raise rows.error("no one column is named as the time.", choices=choices)
    rows.decide(f"One row for each person and condition, with times in {names[0]}.")
    rows.leave_out_with_note(~rows[names[0]].filled, "a time is missing", "with no time")
    times = _times(rows, names[0], options)
    unit = _unit(rows, {"": names[0]}, {"": times}, options)
    _check_people_differ(rows, ids, sessions, [times], cell)
    rows.settle_damage(ids, options.skip_damaged)
    labels = Cells.of(np.maximum(condition.codes, 0), v.CONDITIONS)
    frame = _frame(rows, ids, sessions, labels, times, unit, {*names, *id_columns})
    frame.loc[find_reading(rows, condition.column, options)[rows.live], "task"] = "word"
    design = name_design(tool, condition.own_names, False, options)
    return Part(tool, frame, design, id_columns, unit=unit)


def _factors(rows: Rows, condition: str, id_columns: list[str], averaged: bool) -> list[str]:
    """The design's other factors. Stimuli are a sign of trials, unless the times are `averaged`."""
    names = [name for name in rows.own if name != condition and name not in id_columns]
    items = [n for n in names if v.matches(f"{v.WORD}|{v.INK}|{v.RESPONSE}|stim.*|item", n)]
    if items and not averaged:
        return []
    counts = {name: rows.labels(name).values() for name in names if not v.names_a_time(name)}
    return items + [
        n for n, c in counts.items() if 1 < len(c) <= _MOST_CELLS and max(c) < 2 * min(c) > 2
    ]


def _times(rows: Rows, name: str, options: ReadOptions) -> Floats:
    values = read_numbers(rows, name, options.decimal)
    rows.damage_cells(rows[name].filled & ~(values > 0), name, "which is not a time")
    return values


def _id_columns(rows: Rows, options: ReadOptions) -> list[str]:
    named = rows.first(v.PARTICIPANT, v.NAMES.ids)
    return told_id_columns(rows, options) or ([named] if named else [])


def _people(
    rows: Rows, columns: list[str], options: ReadOptions, cell: Ints | None = None
) -> tuple[Cells, Cells]:
    """A row with no id goes by its number among the rows of its `cell` of the design."""

    def label(row: int) -> str:
        sheet = rows.sheets[rows.sheet[row]]
        places = {"@file": sheet.stem, "@folder": sheet.folder, "@run": ""}
        parts = [places[name] if name in places else rows[name][row] for name in columns]
        if all(parts) and parts:
            return "_".join(parts)
        return f"{sheet.stem} row {number[row]:.0f}" if counted[row] else ""

    counted = rows.live | rows.gaps
    number = by_group(counted, groups(rows.sheet, rows.sheet if cell is None else cell), "cumsum")
    if len(columns) == 1 and columns[0] in rows.own and rows[columns[0]].filled[counted].all():
        ids = rows[columns[0]]
    elif columns == ["@file"]:
        ids = rows.by_place()
    else:
        ids = Cells.of(np.arange(len(rows)), [label(row) for row in range(len(rows))])
    rows.decide(f"Participant: {' with '.join(columns) or 'each row'}.")
    session = options.session_column or rows.first(v.SESSION)
    if not session:
        return ids, rows.constant("1")
    rows.decide(f"Session: {session}.")
    if session in BY_PLACE:
        return ids, rows.by_place(session)
    return ids, rows[rows.require(session, "session-column")].renamed(lambda text: text or "1")


def _unit(rows: Rows, names: dict[str, str], times: dict[str, Floats], options: ReadOptions) -> str:
    values = np.concatenate([t[rows.live] for t in times.values()])
    if np.isnan(values).all():
        return "ms"
    middle = float(np.nanmedian(values))
    for condition, name in names.items():
        far = (times[condition] > middle * 30) | (times[condition] < middle / 30)
        rows.damage_cells(far, name, f"among times of about {middle:g}, {REWRITTEN}")
    stated = {v.unit_in(name) for name in names.values()} - {None}
    by_size = "s" if middle < 150 else "ms" if middle > 250 else None
    if not (stated or options.rt_unit) and np.nanmax(values) in (1, 100):
        raise rows.error(
            f"{quoted(names.values())} go up to exactly {np.nanmax(values):g}, so they may be "
            "accuracies. If they are times, say their unit.",
            choices=one_of("rt_unit", ("s", "ms")),
        )
    if options.rt_unit:
        unit, why = options.rt_unit, "as you said"
    elif len(stated) == 1 and (by_size is None or by_size in stated):
        unit, why = str(stated.pop()), "as the header says"
    elif by_size and not stated:
        unit, why = by_size, "going by the size of the values"
    else:
        text = f"the times are about {middle:g}, and their unit is in doubt."
        raise rows.error(
            text, choices=unit_choices(rows, list(names.values()), ["ms", "s"], options)
        )
    rows.decide(f"Unit: {'seconds' if unit == 's' else 'milliseconds'}, {why}.")
    return unit


def _check_people_differ(
    rows: Rows, ids: Cells, sessions: Cells, times: list[Floats], *within: Ints
) -> None:
    keys = [ids.codes, sessions.codes, *within]
    rows.leave_out_with_note(repeats(rows.live, *keys, *times), "given twice", "given twice")
    if (again := repeats(rows.live, *keys) & rows.live).any():
        at = np.flatnonzero(rows.live)
        names = telling_apart(rows, at, *keys) if len(rows.sheets) < 2 else ["@file"]
        choices = [choice("they are sessions", session_column=name) for name in names]
        rows.ask(
            f"the participant {quoted(ids.counts(again), 3)} has more than one row.",
            [choice("each is another person", participant_column="@run"), *choices],
            again,
        )


def _frame(
    rows: Rows, ids: Cells, sessions: Cells, labels: Cells, times: Floats, unit: str, used: set[str]
) -> pd.DataFrame:
    live = rows.live
    ours = {
        "participant": ids.text(live),
        "session": sessions.text(live),
        "block": rows.constant("1").text(live),
        "trial": np.nan,
        "task": rows.constant("ink").text(live),
        "congruency": labels.text(live),
        "correct": 1.0,
        "rt_ms": np.round(times[live] * (1000 if unit == "s" else 1), 9),
        "@row": np.flatnonzero(live),
        "@order": np.flatnonzero(live),
        "@run": rows.sheet[live],
        "@named": bool(used & set(rows.find(f"{v.PARTICIPANT}|{v.NAMES.ids}"))),
    }
    taken = {*used, *ours, *CORE_COLUMNS}
    return pd.DataFrame(ours | {n: typed(rows[n], live) for n in rows.own if n not in taken})
