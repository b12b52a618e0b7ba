"""The runs in a table and the order of their trials, whatever the order of the rows."""

import numpy as np

from ..findings import choice, one_of
from ..options import ReadOptions
from ..table.numbers import simple_numbers
from ..table.rows import Rows
from ..table.text_column import Floats, Ints, by_group, changes, groups, repeats
from ..tools.base import Tool


def find_runs(tool: Tool, ids: list[str], options: ReadOptions) -> None:
    """Set the tool's `runs` and `in_order`. `ids` are the columns that name the participant."""
    rows = tool.rows
    by_run = "@run" in (*options.participant_column, options.session_column)
    clock = rows.first(tool.clock)
    starts = changes(rows.parts)
    if not clock and (counter := rows.first(tool.trial, "senderid")):
        # Without a clock, a run begins where the first trial's number comes again.
        at = np.flatnonzero(rows.content)
        again = groups(*(rows[n].codes[at] for n in (counter, rows.first(*tool.block)) if n)) == 0
        after_header = changes(np.cumsum(rows.after_header)[at])
        starts[at[again & (after_header | (by_run and not after_header.any()))]] = True
    tool.runs = groups(np.cumsum(starts), *(rows[name].codes for name in rows.find(tool.run)))
    times = simple_numbers(rows[clock]) if clock else np.zeros(len(rows))
    if clock:
        at = np.flatnonzero(np.isfinite(times) & rows.content)
        ids = [name for name in ids if rows[name].filled[at].all()]
        tool.runs = groups(tool.runs, *(rows[n].codes for n in (*ids, *rows.find(tool.session))))
        if not _split_at_restarts(tool, times, at) and not (ids or options.participant_column):
            rows.ask(
                f"no column is named as the participant, and the rows do not follow {clock}.",
                [
                    *one_of("participant_column", telling_apart(rows, at, tool.runs, times)),
                    choice("each file is one person", participant_column="@file"),
                ],
            )
    tool.in_order = np.lexsort((times, tool.runs))


def _split_at_restarts(tool: Tool, times: Floats, at: Ints) -> bool:
    """Begin a run where a clock that repeats itself goes back. False if that is in doubt."""
    at = at[np.argsort(tool.runs[at], kind="stable")]
    run, time = tool.runs[at], times[at]
    most = by_group(by_group(time, groups(run, time), "size"), run, "max")  # rows at one time
    falls = (np.diff(time, prepend=time[:1]) < 0) & ~changes(run) & (most > 1)
    low, high = by_group(time, run, "min"), by_group(time, run, "max")
    restarts = falls & (time <= low + (high - low) / 10)
    number = np.zeros(len(times))
    number[at] = by_group(restarts, run, "cumsum")
    tool.runs = groups(tool.runs, number)
    return bool((number[at] < most).all() and (falls & ~restarts).sum() <= len(at) / 50)


def telling_apart(rows: Rows, at: Ints, *keys: Ints | Floats) -> list[str]:
    """The columns with the fewest values that tell apart the rows `at` which share all `keys`."""
    key = groups(*(values[at] for values in keys))
    sizes = {name: len(np.unique(rows[name].codes[at])) for name in rows.own}
    few = [name for name, size in sizes.items() if 1 < size <= len(at) / 2]
    left = repeats(key).sum() / 10
    found = [name for name in few if repeats(key, rows[name].codes[at]).sum() < left]
    return [name for name in found if sizes[name] == min(map(sizes.__getitem__, found))]


def trial_positions(
    tool: Tool, who: Ints, block: Ints, rt: str, options: ReadOptions
) -> tuple[Ints, bool]:
    """Each trial's position, in which neighbours differ by 1, and whether the file gives it."""
    rows = tool.rows
    # Trials that were left out keep their place, so that their neighbours do not seem adjacent.
    at = np.flatnonzero(rows.live | (rows.gaps & rows[rt].filled))
    at = at[np.argsort(who[at], kind="stable")]
    live, counters = rows.live[at], tool.counters()
    if name := options.trial_column:
        named = [] if name == "@row" else [rows.require(name, "trial-column")]
        counters = ((name, [simple_numbers(rows[name])]) for name in named)
    found = "the order of the rows" * (options.trial_column == "@row")
    position: Ints = np.arange(len(at))
    for name, counts in counters:
        *outer, count = (values[at] for values in counts)
        if np.isnan(count[live]).mean() > 0.05:
            continue
        for within in (who[at], groups(who[at], block[at])):
            slot = groups(within, *outer, count)[live]
            # Two trials may share a number only if one is a copy of the other.
            if (repeats(slot) == repeats(slot, rows[rt].codes[at][live])).all():
                position, found = _sorted_positions([within, *outer], count), name
                break
        if found or (_counts_up(count, who[at]) and (found := name)):
            break
    if found:
        rows.decide(f"Order: {found}.")
        if (np.diff(position[live]) < 0).sum() > live.sum() / 5:
            text = f"the trials are put in the order of {found}, which is not that of the rows"
            rows.note(f"{text}. If the rows are right, add --trial-column @row.")
    else:
        rows.decide("Order: no column gives it. If the rows are in order, add --trial-column @row.")
    positions = np.zeros(len(rows), dtype=np.int64)
    positions[at] = position
    return positions, bool(found)


def _sorted_positions(outer: list[Ints | Floats], count: Floats) -> Ints:
    order = np.lexsort((count, *outer[::-1]))
    step = np.nan_to_num(np.diff(count[order], prepend=np.nan), nan=2)
    new = changes(groups(*outer)[order])
    # The steps of a clock say nothing about lost trials.
    if (step[~new] == 1).sum() <= len(step) / 2:
        step = np.sign(step)
    position = np.zeros(len(order), dtype=np.int64)
    position[order] = np.cumsum(np.where(new, 2, np.clip(np.ceil(step), 0, 2)))
    return position


def _counts_up(count: Floats, who: Ints) -> bool:
    """Whether a count that starts again in each unnamed block shows the rows to be in order."""
    steps = np.diff(count)[~changes(who)[1:]]
    return bool(len(steps) and (steps == 1).mean() > 0.85 and (steps != 0).all())
