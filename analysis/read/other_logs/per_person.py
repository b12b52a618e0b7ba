"""Tables that hold one time for each person and condition, such as a stopwatch sheet."""

import re

import numpy as np
import pandas as pd

from ..dataset import CORE_COLUMNS, Dataset
from ..findings import choice, one_of, quoted
from ..options import matcher
from ..table import vocabulary as v
from ..table.numbers import Floats, Ints, Mask
from ..table.text_column import Cells, by_group, groups, repeats
from ..tools.base import Tool
from .assemble import as_frame
from .condition import Condition
from .order import telling_apart
from .people import take_ids
from .summary_rows import leave_out_summaries
from .task import find_reading, name_design
from .times import REWRITTEN, measured_columns, which_unit

_MOST_CELLS = 8  # for one person and condition


def condition_columns(rows: Tool) -> dict[str, list[str]]:
    """For each condition, the columns that may hold its time. Empty if it is not such a table."""
    options, found = rows.options, {}
    times = [n for n in rows.own if not any(re.match(v.NAMES.not_times, w) for w in v.words(n))]
    for condition in v.CONDITIONS if not (options.condition_column or options.rt_column) else ():
        names = list(filter(matcher(getattr(options, condition)), rows.own))
        names = names or [name for name in times if v.condition(name, short=True) == condition]
        found[condition] = [name for name in names if _holds_times(rows, name)]
    if found.get(v.INCONGRUENT) and not options.neutral:
        found[v.NEUTRAL] = [n for n in found[v.NEUTRAL] if _alike(rows, n, found[v.INCONGRUENT][0])]
    found = {condition: names for condition, names in found.items() if names}
    return found if v.INCONGRUENT in found and len(found) > 1 else {}


def _alike(rows: Tool, name: str, other: str) -> bool:
    """Whether a column is a time like `other`, and not a score such as "impulse control"."""
    sizes = [pd.Series(rows[n].numbers[rows.live]).median() for n in (name, other)]
    own_words = {word for word in v.words(name) if not word.isdigit()} - set(v.words(other))
    return not max(sizes) > 4 * min(sizes) and (len(own_words) < 2 or "neutr" in v.key(name))


def _holds_times(rows: Tool, name: str) -> bool:
    texts = rows[name].counts(rows.filled(name))
    numbers = [text for text in texts if re.match(r"[.,]?\d", text) and v.truth(text) is None]
    return len(numbers) >= max(1, len(texts) / 2)


def read_wide_means(rows: Tool, columns: dict[str, list[str]]) -> Dataset:
    for condition, found in columns.items():
        if len(found) > 1:
            text = f"several columns could hold the {condition} time."
            raise rows.error(text, *one_of(condition, found))
    names = {condition: found[0] for condition, found in columns.items()}
    rows.decide(f"One row for each person, with times in {quoted(names.values())}.")
    for name in rows.own:
        totals = rows[name].where(lambda text: v.matches(v.NAMES.totals, text))
        if totals.sum() < 8 and not totals[rows.live].all():
            rows.leave_out(totals, "a total, not a person", note="with a total or an example")
    rows.damage_ragged_rows()
    filled = [rows[name].filled for name in names.values()]
    rows.leave_out(~np.logical_or.reduce(filled), "empty row")
    table = rows.live
    # A neutral time, which stands between the other two, may be missing.
    rows.leave_out(
        ~(filled[0] & filled[-1]), "a time is missing", note="in which a time is missing"
    )
    times = {name: _times(rows, name) for name in names.values()}
    leave_out_summaries(rows, table, list(times.values()), _id_columns(rows))
    _identify(rows, _id_columns(rows), rows.sheet)
    codes = [np.full(len(rows), v.CONDITIONS.index(condition)) for condition in names]
    sides = names.get(v.CONGRUENT, v.CONGRUENT), names[v.INCONGRUENT]
    plain = v.condition(sides[1], short=True) == v.INCONGRUENT
    return _means(rows, times, codes, rows.sheet * 0, rows.nothing, None if plain else sides)


def has_only_means(rows: Tool) -> bool:
    """Whether a table's only times are named as means, totals or the like."""
    of_trials = type(rows) is not Tool or rows.rt_columns() or rows.first(rows.trial)
    return not of_trials and any(map(v.names_a_time, rows.own))


def read_long_means(rows: Tool, condition: Condition) -> Dataset | None:
    """A table with a row for each person and cell of the design. None if the rows are trials."""
    told, live, ids = rows.options.rt_column, rows.live, _id_columns(rows) or ["@file"]
    if type(rows) is not Tool or live.sum() > 200_000 or not condition.column:
        return None
    is_numbered = rows.options.trial_column or rows.first(rows.trial)
    if is_numbered or any(map(rows.is_flag, rows.find(v.ACCURACY))):
        return None
    timed = [told] if told else list(filter(v.names_a_time, rows.own))
    averaged = bool(timed) and all(
        v.has_word(n, {"mean", "avg", "average", "median"}) for n in timed
    )
    factors = _factors(rows, [n for n in rows.own if n not in (condition.column, *ids)], averaged)
    cell, said = groups(condition.codes, *(rows[n] for n in factors)), len(rows.found.decisions)
    _identify(rows, ids, groups(rows.sheet, cell))
    sizes = np.bincount(groups(rows.people, rows.sessions, condition.codes, at=live))
    few = sizes.max() <= _MOST_CELLS
    once = repeats(rows.people, rows.sessions, cell, at=live).mean() <= 0.1
    if not (once and (few or averaged) and 1 < rows.people.distinct(live) < live.sum() * 0.6):
        del rows.found.decisions[said:]
        rows.taken.clear()
        return None
    vague = [name for name in rows.own if name in timed or v.matches("(mean)?(time|sec).*", name)]
    if len(names := [rows.require(told, "rt-column")] if told else vague) != 1:
        choices = one_of("rt_column", names or measured_columns(rows))
        raise rows.error("no one column is named as the time.", *choices)
    rows.decide(f"One row for each person and condition, with times in {names[0]}.")
    rows.leave_out(~rows[names[0]].filled, "a time is missing", note="with no time")
    times, reading = {names[0]: _times(rows, names[0])}, find_reading(rows, condition.column)
    return _means(rows, times, [condition.codes], cell, reading, condition.own_names)


def _factors(rows: Tool, names: list[str], averaged: bool) -> list[str]:
    """The design's other factors. Stimuli are a sign of trials, unless the times are `averaged`."""
    items = [n for n in names if v.matches(f"{v.WORD}|{v.INK}|{v.RESPONSE}|stim.*|item", n)]
    counts = {name: rows.labels(name).values() for name in names if not v.names_a_time(name)}
    even = [n for n, c in counts.items() if 1 < len(c) <= _MOST_CELLS and max(c) < 2 * min(c) > 2]
    return items + even if averaged or not items else []


def _times(rows: Tool, name: str) -> Floats:
    values = rows.measured(name)
    rows.damage_cells(rows[name].filled & ~(values > 0), name, "which is not a time")
    return values


def _id_columns(rows: Tool) -> list[str]:
    named = filter(None, [rows.first(v.PARTICIPANT, v.NAMES.ids)])
    return list(dict.fromkeys(rows.options.participant_column or named))


def _identify(rows: Tool, names: list[str], cell: Ints) -> None:
    """A row with no id goes by its number among the rows of its `cell` of the design."""
    take_ids(rows, names, "each row")
    blank = [rows[n].one_of([""]) | (n == "@run") for n in rows.id_columns or ["@run"]]
    if (unnamed := np.logical_or.reduce(blank)).any():
        counted = rows.live | rows.gaps
        number = by_group(counted, cell, "cumsum").astype(int)
        numbers = Cells.of(number, list(map(str, range(number.max() + 1))))
        rows.people = rows.people.unless(unnamed & counted, rows["@file"].joined(numbers, " row "))


def _unit(rows: Tool, times: dict[str, Floats]) -> str:
    values, told = np.concatenate([t[rows.live] for t in times.values()]), rows.options.rt_unit
    if np.isnan(values).all():
        return "ms"
    middle, top = float(np.nanmedian(values)), np.nanmax(values)
    for name, each in times.items():
        far = (each > middle * 30) | (each < middle / 30)
        rows.damage_cells(far, name, f"among times of about {middle:g}, {REWRITTEN}")
    stated = {unit for name in times if (unit := v.unit_in(name))}
    if not (stated or told) and top in (1, 100):
        text = f"{quoted(times)} go up to exactly {top:g}, so they may be accuracies."
        raise rows.error(
            f"{text} If they are times, say their unit.", *one_of("rt_unit", ("s", "ms"))
        )
    by_size = {"s"} if middle < 150 else {"ms"} if middle > 250 else set()
    units = {told} if told else stated | by_size
    if len(units) != 1:
        text = f"the times are about {middle:g}, and their unit is in doubt."
        raise which_unit(rows, list(times), ["ms", "s"], text)
    why = "as the header says" if stated else "going by the size of the values"
    why = "as you said" if told else why
    rows.decide(f"Unit: {'seconds' if units == {'s'} else 'milliseconds'}, {why}.")
    return units.pop()


def _means(
    rows: Tool,
    times: dict[str, Floats],
    codes: list[Ints],
    cell: Ints,
    reading: Mask,
    sides: tuple[str, str] | None,
) -> Dataset:
    """`times` and `codes` are the values and the conditions of each column of times."""
    unit, keys = _unit(rows, times), (rows.people, rows.sessions, cell)
    rows.leave_out(repeats(rows.live, *keys, *times.values()), "given twice", note="given twice")
    if (again := repeats(rows.live, *keys) & rows.live).any():
        at = np.flatnonzero(rows.live)
        names = ["@file"] if rows.sheets[1:] else telling_apart(rows, at, *keys)
        sessions = [choice("they are sessions", session_column=name) for name in names]
        text = f"the participant {quoted(rows.people.counts(again), 3)} has more than one row."
        others = choice("each is another person", participant_column="@run")
        rows.ask(text, others, *sessions, row=again)
    rows.settle_damage()
    rows.own = [n for n in rows.own if n not in (*times, *rows.id_columns, *CORE_COLUMNS)]
    in_ms = (np.round(each * (1000 if unit == "s" else 1), 9) for each in times.values())
    frames = [
        as_frame(rows, code, each, reading, {"@run": rows.sheet}, {}, ())
        for code, each in zip(codes, in_ms, strict=True)
    ]
    frame = pd.concat(frames).sort_values("@row", kind="stable").dropna(subset="rt_ms")
    frame["@order"] = np.arange(len(frame))
    return Dataset(
        frame, per_person=True, unit=unit, design=name_design(rows, sides), ordered=False
    )
