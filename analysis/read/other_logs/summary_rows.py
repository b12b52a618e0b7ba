"""Rows that a spreadsheet worked out from the others: a mean, a standard deviation and the like."""

import numpy as np

from ..findings import quoted
from ..table.numbers import Floats, Ints, Mask
from ..table.rows import Rows

_MOST = 8  # such rows in one table
_FEWEST_PEOPLE = 3


def leave_out_summaries(rows: Rows, table: Mask, times: list[Floats], ids: list[str]) -> None:
    """Go by the values, whatever the label. `table` includes people who lack a time."""
    name = next((name for name in ids if name in rows.own), None)
    numbered = rows[name].where(lambda text: any(map(str.isdigit, text))) if name else rows.nothing
    unnamed = ~rows[name].filled if name else rows.nothing
    values, found, doubtful = np.column_stack(times), rows.nothing, rows.nothing
    for start, end in zip(rows.starts, rows.starts[1:], strict=False):
        at = start + np.flatnonzero(table[start:end])
        odd = ~numbered[at] if numbered[at].sum() >= _FEWEST_PEOPLE else unnamed[at]
        if 0 < odd.sum() <= _MOST:
            found[at[odd]] = _summarise(values[at[odd]], values[at[~odd]], suspect=True)
            doubtful[at[odd]] = found[at].any()
        found[_at_an_end(values, at[~found[at]])] = True
    rows.leave_out(found, "a total, not a person", note="with a summary of the other rows")
    if name and (doubtful := doubtful & rows.live & ~unnamed).any():
        labels = quoted(rows[name].counts(doubtful))
        rows.note(f"{labels} counts as a participant. If it is none, delete the row.", doubtful)


def _at_an_end(values: Floats, at: Ints) -> Ints:
    """The longest run of first or last rows that all summarise the rest."""
    for size in range(min(_MOST, len(at) - _FEWEST_PEOPLE), 0, -1):
        for end, rest in ((at[-size:], at[:-size]), (at[:size], at[size:])):
            if _summarise(values[end], values[rest], suspect=False).all():
                return end
    return at[:0]


def _summarise(rows: Floats, people: Floats, suspect: bool) -> Mask:
    """Which rows hold one statistic of `people` in every column, but for rounding.

    Rows that are `suspect` for their labels need less to go on.
    """
    filled = np.isfinite(people).sum(axis=0) >= _FEWEST_PEOPLE
    if filled.sum() < 2:
        return np.zeros(len(rows), dtype=bool)
    rows, people = rows[:, filled], people[:, filled]
    count, sd = np.isfinite(people).sum(axis=0), np.nanstd(people, axis=0, ddof=1)
    usual = [f(people, axis=0) for f in (np.nanmean, np.nanmedian, np.nansum, np.nanstd)]
    usual += [sd, sd / np.sqrt(count), sd**2, count]
    extremes = [np.nanmin(people, axis=0), np.nanmax(people, axis=0)]
    decimals = np.sum([abs(np.round(rows, places) - rows) > 1e-9 for places in range(4)], axis=0)
    slack = np.maximum(10.0**-decimals, 5e-4 * rows)
    near = abs(rows - np.array(usual + extremes * suspect)[:, None]) <= slack
    # With coarse times, such as whole seconds, a person may well be at the mean.
    if not suspect:
        near[:2] &= slack < sd / 50
        near &= slack < rows / 20
    return np.asarray(near.all(axis=2).any(axis=0))
