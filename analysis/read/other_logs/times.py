"""Response times: which column, in what unit, which cells are damaged, and what a miss is."""

import re

import numpy as np

from ...wording import counted
from ..findings import Refusal, choice, one_of, quoted
from ..options import matcher
from ..table import vocabulary as v
from ..table.numbers import Floats, Mask
from ..table.rows import Rows
from ..table.text_column import by_group
from ..tools.base import Mark, Tool

_WORDS = re.compile(r"(?!-?inf)[^\d#]{2,30}", re.I)  # a label, and not a mangled number
_HOUR_MS = 3_600_000
_STRAY_MS = 100_000  # one such time is a break; many mean that decimal marks were lost
REWRITTEN = "which is no response time; a spreadsheet may have rewritten it"


def measured_columns(rows: Rows) -> list[str]:
    """Columns that could be times: many different numbers that do not just count up."""
    found, fewest = [], min(20, max(4, rows.live.sum() / 2))
    for name in (name for name in rows.own if rows[name].distinct(rows.live) >= fewest):
        values = rows[name].numbers[rows.filled(name)]
        if len(values) > 3 and np.isfinite(values).mean() > 0.9:
            shuffled = np.nanmax(values) - np.nanmin(values) < 2 * len(rows[name].values)
            counts = shuffled and not (values % 1 > 0).any() and np.nanmin(values) < 2
            unsorted = 0.2 < (np.diff(values) < 0).mean() < 0.8
            found += [name] * bool(unsorted and not counts and (values > 0).mean() > 0.7)
    return found


def find_rt(rows: Tool) -> str:
    if told := rows.options.rt_column:
        parts = [told] if rows.named(told) else told.split(",")
        return rows.merged([rows.require(part.strip(), "rt-column") for part in parts])
    flags = ({True, False}, {False})
    names = [n for n in rows.rt_columns() if set(map(v.truth, rows.labels(n))) not in flags]
    if not names:
        measured = measured_columns(rows)
        if len(measured) == 1 and v.matches(v.NAMES.vague_time, measured[0]):
            return measured[0]
        nor = "" if measured else ", nor does one look like it"
        text = f"no column is named as the response time{nor}."
        raise rows.error(text, *one_of("rt_column", measured))
    filled = {name: rows.filled(name) for name in names}
    best = max(names, key=lambda name: filled[name].sum())
    # Pass over a key that only ends breaks, and is logged with the trial after each.
    most = filled[best]
    names = [n for n in names if filled[n].sum() > most.sum() / 5 or (filled[n] & ~most).sum() > 3]
    if rivals := [name for name in names if name != best and not _same_times(rows, best, name)]:
        apart = not any((most & filled[name]).any() for name in rivals)
        both = [choice("each trial has one of them", rt_column=",".join(names))] * apart
        text = f"{quoted([best, *rivals])} could each be the response time, and they differ."
        raise rows.error(text, *one_of("rt_column", [best, *rivals]), *both)
    return best


def _same_times(rows: Rows, best: str, other: str) -> bool:
    """Whether `other` adds nothing to `best`, but for its unit and its rounding."""
    here = rows.live & (rows[other].numbers > 0)
    first, second = rows[best].numbers[here], rows[other].numbers[here]
    pairs = ((first, second), (first, second * 1000), (first * 1000, second))
    return any((abs(a - b) <= (1.01 if b.max(initial=0) > 60 else 0.001)).all() for a, b in pairs)


def first_in_list(text: str) -> str:
    """The first of several responses, which PsychoPy logs as [0.61, 1.402] or ['r', 'g']."""
    match = re.fullmatch(r"\[(?:u?['\"](.*?)['\"]|(\d+\.\d+|\d+(?=, )))(,.*)?\]", text)
    return (match[1] or match[2] or "") if match else text


def which_unit(
    rows: Rows, names: list[str], units: list[str], text: str, row: Mask | None = None
) -> Refusal:
    """Offer the units, and the decimal mark too where the times could be read either way."""
    choices = one_of("rt_unit", units)
    for mark, decimal in ((",", "point"), (".", "comma")) * (not rows.options.decimal):
        if any(rows[name].like(rf"\d+[{mark}]\d{{3}}").any() for name in names):
            choices.append(choice(f"1{mark}234 is over a thousand", decimal=decimal))
    return rows.error(text, *choices, row=row)


def read_times(rows: Tool) -> Floats:
    """Times in ms. NaN where there is none, and damaged rows are left out."""
    name, missed, values = rows.rt, rows.options.missed, rows.measured(rows.rt)
    if (unread := np.isnan(values) & rows.filled(name)).any():
        if (lists := unread & rows[name].where(lambda text: text != first_in_list(text))).any():
            rows.note(
                f"{counted(lists.sum(), 'trial')} with several times. The first is used.", lists
            )
            rows.columns[name] = rows[name].renamed(first_in_list)
            return read_times(rows)
        unread &= ~rows[name].where(v.is_no_response) & ~rows[name].where(matcher(missed))
        words = tuple(filter(_WORDS.fullmatch, rows[name].counts(unread)))
        if words and not rows.options.skip_damaged:
            miss = choice("that means no response", missed=(*missed, *words))
            drop = choice("those rows are not trials", drop=tuple(f"{name}={t}" for t in words))
            raise rows.error(f"{name} holds {quoted(words)}.", miss, drop, row=unread)
        rows.damage_cells(unread, name, REWRITTEN)
    values[np.isin(values, (9999, 99999, 999999)) & (values == np.nanmax(values, initial=0))] = -1
    seconds = _in_seconds(rows, np.where(rows.live & (values > 0) & (values < 1e9), values, np.nan))
    # Rounding undoes the error of the multiplication, so that 0.2 s is 200 ms exactly.
    times = np.where(seconds, np.round(values * 1000, 9), values)
    check_times(rows, name, times)
    return times


def _in_seconds(rows: Tool, values: Floats) -> Mask:
    """Without a stated unit, each file goes by the size of its times."""
    name, told = rows.rt, rows.options.rt_unit
    usual = rows.unit * v.matches(rows.own_time, name)
    reasons = {
        usual: f"as is the rule in {rows.name}",
        v.unit_in(name): "as its name says",
        told: "as you said",
    }
    unit, middle = told or v.unit_in(name) or usual, by_group(values, rows.sheet, "median")
    odd = middle < 10 if unit else (middle > 15) & (middle < 100)
    odd = by_group(values, rows.sheet, "min") > 30 if unit == "s" else odd
    if odd.any() and not told:
        doubt = f"is odd for {unit}" if unit else "could be ms or s"
        text = f"the times in {name} are about {middle[odd][0]:g}, which {doubt}."
        size = float(np.nanmedian(values))
        units = ["ms"] * (size >= 10) + ["s"] * (size * 1000 < _STRAY_MS)
        raise which_unit(rows, [name], units, text, odd & rows.live)
    seconds = np.full(len(rows), unit == "s") if unit else middle <= 15
    units = [u for u, s in (("ms", False), ("s", True)) if (seconds == s)[values > 0].any()]
    why = reasons[unit] if unit else "going by the size of the values"
    rows.decide(f"Response time: {name}, in {' or '.join(units) or unit or 'ms'}, {why}.")
    return seconds


def check_times(rows: Rows, name: str, times: Floats) -> None:
    """Take out times that no person produced."""

    def often(odd: Mask, among: Mask, share: float) -> Mask:
        each = by_group(np.where(among, odd, np.nan), rows.people.codes, "mean") if odd.any() else 0
        return odd & (each > share)

    rows.damage_cells(abs(times) > _HOUR_MS, name, REWRITTEN)
    rows.damage_cells(often(times > _STRAY_MS, rows.live, 0.05), name, REWRITTEN)
    if (stray := (times > _STRAY_MS) & rows.live).any():
        rows.note(f"{counted(stray.sum(), 'time')} over 100 s. Check the decimal marks.", stray)
    tiny = often((times > 0) & (times < 10), rows.live & (times > 0), 0.3)
    rows.damage_cells(tiny, name, "which seems to be in seconds, not in ms")


def find_misses(rows: Tool, times: Floats, correct: Floats) -> list[Mark]:
    """Each way in which the file writes that no response came, other than by a blank time."""
    name, cells, unconfirmed = rows.rt, rows[rows.rt], correct != 1
    codes = ((times < 0) | ((times == 0) & unconfirmed)) & rows.live
    ways = [(np.isnan(times) & cells.filled, f"its label in {name}")]
    ways.append((codes, f"{quoted(cells.counts(codes), 3)} in {name}"))
    ways += [(mask & unconfirmed, how) for mask, how in rows.misses()]
    if (key := rows.response_column()) and rows.filled(key).any():
        none = rows[key].where(v.is_no_response) | rows[key].one_of(["-1", "-1.0", "[none]"])
        ways.append(((none | ~rows[key].filled) & unconfirmed, f"no key in {key}"))
    if deadline := rows.options.deadline_ms:
        ways.append((times >= deadline, f"{deadline:g} ms or more"))
    elif not any((mask & rows.live & (times > 0)).any() for mask, _ in ways):
        ways += _at_deadline(rows, np.where(rows.live, times, np.nan), correct)
    return ways


def _at_deadline(rows: Rows, times: Floats, correct: Floats) -> list[Mark]:
    """Times that pile up at a round number, with none beyond it, are the deadline's."""
    longest = np.nanmax(times, initial=0)
    deadline = round(longest / 50) * 50
    if deadline < 500 or not -2 <= longest - deadline <= 20:
        return []
    exact, near, how = times == deadline, times >= deadline - 2, f"the deadline of {deadline} ms"
    for pile, least in ((near, 2), (exact, 1 if deadline % 500 == 0 else 2)):
        if not np.isnan(correct).all() and pile.sum() >= least and not (correct[pile] == 1).any():
            return [(pile, how)]
    before = (times >= deadline - 200) & ~near
    if deadline % 250 or not max(2, before.sum()) < exact.sum() < 0.3 * rows.live.sum():
        return []
    if not (correct[rows.live] == 0).any():
        return [(exact, how)]
    text = f"{exact.sum()} times are exactly {deadline} ms, yet some count as correct."
    rows.note(f"{text} If that was the deadline, add --deadline-ms {deadline}.", exact)
    return []
