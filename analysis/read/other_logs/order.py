"""The runs in a table and the order of their trials, whatever the order of the rows."""

import numpy as np

from ..findings import choice, one_of
from ..table.numbers import Floats, Ints
from ..table.text_column import Key, by_group, changes, groups, repeats
from ..tools.base import Tool


def find_runs(rows: Tool, ids: list[str]) -> None:
    """Set `runs` and `in_order`. `ids` are the columns that name the participant."""
    options, clock, starts = rows.options, rows.first(rows.clock), changes(rows.parts)
    if not clock and (counter := rows.first(rows.trial, "senderid")):
        # Without a clock, a run begins where the first trial's number comes again.
        at = np.flatnonzero(rows.content)
        again = groups(*(rows[n] for n in (counter, rows.first(*rows.block)) if n), at=at) == 0
        after_header = changes(np.cumsum(rows.headers)[at])
        by_run = "@run" in (*options.participant_column, options.session_column)
        starts[at[again & (after_header | (by_run and not after_header.any()))]] = True
    rows.runs = groups(np.cumsum(starts), *(rows[name] for name in rows.find(rows.run)))
    times = rows[clock].numbers if clock else np.zeros(len(rows))
    if clock:
        at = np.flatnonzero(np.isfinite(times) & rows.content)
        ids = [name for name in ids if rows[name].filled[at].all()]
        rows.runs = groups(rows.runs, *(rows[name] for name in (*ids, *rows.find(rows.session))))
        if not _split_at_restarts(rows, times, at) and not (ids or options.participant_column):
            text = f"no column is named as the participant, and the rows do not follow {clock}."
            named = one_of("participant_column", telling_apart(rows, at, rows.runs, times))
            rows.ask(text, *named, choice("each file is one person", participant_column="@file"))
    rows.in_order = np.lexsort((times, rows.runs))


def _split_at_restarts(rows: Tool, times: Floats, at: Ints) -> bool:
    """Begin a run where a clock that repeats itself goes back. False if that is in doubt."""
    at = at[np.argsort(rows.runs[at], kind="stable")]
    run, time = rows.runs[at], times[at]
    most = by_group(by_group(time, groups(run, time), "size"), run, "max")  # rows at one time
    falls = (np.diff(time, prepend=time[:1]) < 0) & ~changes(run) & (most > 1)
    low, high = by_group(time, run, "min"), by_group(time, run, "max")
    restarts = falls & (time <= low + (high - low) / 10)
    number = np.zeros(len(times))
    number[at] = by_group(restarts, run, "cumsum")
    rows.runs = groups(rows.runs, number)
    return bool((number[at] < most).all() and (falls & ~restarts).sum() <= len(at) / 50)


def telling_apart(rows: Tool, at: Ints, *keys: Key) -> list[str]:
    """The columns with the fewest values that tell apart the rows `at` which share all `keys`."""
    left = repeats(*keys, at=at).sum() / 10
    sizes = {
        name: size for name in rows.own if 1 < (size := rows[name].distinct(at)) <= len(at) / 2
    }
    sizes = {name: sizes[name] for name in sizes if repeats(*keys, rows[name], at=at).sum() < left}
    return [name for name in sizes if sizes[name] == min(sizes.values())]


def trial_positions(rows: Tool, block: Key) -> tuple[Ints, bool]:
    """Each trial's position, in which neighbours differ by 1, and whether the file gives it."""
    who, told = groups(rows.runs, rows.people, rows.sessions), rows.options.trial_column
    # Trials that were left out keep their place, so that their neighbours do not seem adjacent.
    at = np.flatnonzero(rows.live | (rows.gaps & rows[rows.rt].filled))
    at = at[np.argsort(who[at], kind="stable")]
    live, found = at[rows.live[at]], "the order of the rows" * (told == "@row")
    names = [rows.require(told, "trial-column")] if told and not found else []
    position = np.zeros(len(rows), dtype=np.int64)
    position[at] = np.arange(len(at))
    for name, counts in [(n, [rows[n].numbers]) for n in names] if told else rows.counters():
        if np.isnan(counts[-1][live]).mean() > 0.05:
            continue
        for within in (who, groups(who, block)):
            keys: list[Ints | Floats] = [within, *counts]
            # Two trials may share a number only if one is a copy of the other.
            if (repeats(*keys, at=live) == repeats(*keys, rows[rows.rt], at=live)).all():
                position[at], found = _sorted_positions([key[at] for key in keys]), name
                break
        if found or (_counts_up(counts[-1][at], who[at]) and (found := name)):
            break
    unknown = "no column gives it. If the rows are in order, add --trial-column @row"
    rows.decide(f"Order: {found or unknown}.")
    if (np.diff(position[live]) < 0).sum() > len(live) / 5:
        text = f"the trials are put in the order of {found}, which is not that of the rows"
        rows.note(f"{text}. If the rows are right, add --trial-column @row.")
    return position, bool(found)


def _sorted_positions(keys: list[Ints | Floats]) -> Ints:
    """The last of `keys` counts the trials within the others."""
    order = np.lexsort(keys[::-1])
    step = np.nan_to_num(np.diff(keys[-1][order], prepend=np.nan), nan=2)
    new = changes(groups(*keys[:-1])[order])
    # The steps of a clock say nothing about lost trials.
    if (step[~new] == 1).sum() <= len(step) / 2:
        step = np.sign(step)
    return np.cumsum(np.where(new, 2, np.clip(np.ceil(step), 0, 2)), dtype=int)[np.argsort(order)]


def _counts_up(count: Ints | Floats, who: Ints) -> bool:
    """Whether a count that starts again in each unnamed block shows the rows to be in order."""
    steps = np.diff(count)[~changes(who)[1:]]
    return bool(len(steps) and (steps == 1).mean() > 0.85 and (steps != 0).all())
