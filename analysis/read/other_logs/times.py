"""Response times: which column, in what unit, which cells are damaged, and what a miss is."""

import re

import numpy as np

from ...wording import counted
from ..findings import Choice, choice, one_of, quoted
from ..options import ReadOptions, matcher
from ..table import vocabulary as v
from ..table.numbers import read_numbers, simple_numbers
from ..table.rows import Rows
from ..table.text_column import Cells, Floats, Ints, Mask, by_group
from ..tools.base import Tool

_WORDS = re.compile(r"(?!-?inf)[^\d#]{2,30}", re.I)  # a label, and not a mangled number
_HOUR_MS = 3_600_000
_STRAY_MS = 100_000  # one such time is a break; many mean that decimal marks were lost
REWRITTEN = "which is no response time; a spreadsheet may have rewritten it"


def measured_columns(rows: Rows, among: list[str] | None = None) -> list[str]:
    """Columns that could be times: many different numbers that do not just count up."""
    found = []
    for name in rows.own if among is None else among:
        cells = rows[name]
        if cells.distinct(rows.live) < min(20, max(4, rows.live.sum() / 2)):
            continue
        values = simple_numbers(cells)[rows.live & cells.filled]
        if len(values) > 3 and np.isfinite(values).mean() > 0.9:
            shuffled = np.nanmax(values) - np.nanmin(values) < 2 * len(cells.values)
            counts = shuffled and (np.nan_to_num(values) % 1 == 0).all() and np.nanmin(values) < 2
            unsorted = 0.2 < (np.diff(values) < 0).mean() < 0.8
            if unsorted and not counts and (values > 0).mean() > 0.7:
                found.append(name)
    return found


def find_rt(tool: Tool, options: ReadOptions) -> str:
    rows = tool.rows
    if options.rt_column:
        whole = rows.named(options.rt_column)
        parts = [whole] if whole else options.rt_column.split(",")
        return rows.merged([rows.require(part.strip(), "rt-column") for part in parts])
    names = [name for name in tool.rt_columns() if not _is_flag(rows, name)]
    filled = {name: rows[name].filled & rows.live for name in names}
    most = max((mask.sum() for mask in filled.values()), default=0)
    if not most:
        return next(iter(filled), None) or _unnamed_rt(rows)
    # Pass over a key that only ends breaks, and is logged with the trial after each.
    best = max(filled, key=lambda name: filled[name].sum())
    names = [
        n for n in filled if filled[n].sum() > most / 5 or (filled[n] & ~filled[best]).sum() > 3
    ]
    rivals = [name for name in names if name != best and not _same_times(rows, best, name)]
    if not rivals:
        return best
    apart = not any((filled[best] & filled[name]).any() for name in rivals)
    both = [choice("each trial has one of them", rt_column=",".join(names))] * apart
    text = f"{quoted([best, *rivals])} could each be the response time, and they differ."
    raise rows.error(text, choices=one_of("rt_column", [best, *rivals]) + both)


def _is_flag(rows: Rows, name: str) -> bool:
    return {v.truth(text) for text in rows.labels(name)} in ({True, False}, {False})


def _unnamed_rt(rows: Rows) -> str:
    measured = measured_columns(rows)
    if len(measured) == 1 and v.matches(v.NAMES.vague_time, measured[0]):
        return measured[0]
    text = "no column is named as the response time"
    text += "." if measured else ", nor does one look like it."
    raise rows.error(text, choices=one_of("rt_column", measured))


def first_in_list(text: str) -> str:
    """The first of several responses, which PsychoPy logs as [0.61, 1.402] or ['r', 'g']."""
    match = re.fullmatch(r"\[(?:u?['\"](.*?)['\"]|(\d+\.\d+|\d+(?=, )))(,.*)?\]", text)
    return (match[1] or match[2] or "") if match else text


def unit_choices(
    rows: Rows, names: list[str], units: list[str], options: ReadOptions
) -> list[Choice]:
    """The units, and the decimal mark too where the times could be read either way."""
    choices = one_of("rt_unit", units)
    for mark, decimal in ((",", "point"), (".", "comma")):
        grouped = re.compile(rf"\d+[{mark}]\d{{3}}").fullmatch
        if not options.decimal and any(rows[name].where(grouped).any() for name in names):
            choices.append(choice(f"1{mark}234 is over a thousand", decimal=decimal))
    return choices


def _same_times(rows: Rows, best: str, other: str) -> bool:
    """Whether `other` adds nothing to `best`, but for its unit and its rounding."""
    here = rows.live & rows[other].filled
    first, second = (simple_numbers(rows[name])[here] for name in (best, other))
    first, second = first[second > 0], second[second > 0]
    return not len(first) or any(
        np.allclose(
            first * a, second * b, rtol=0, atol=1.01 if np.nanmax(second * b) > 60 else 0.001
        )
        for a, b in ((1, 1), (1, 1000), (1000, 1))
    )


def read_times(tool: Tool, name: str, options: ReadOptions) -> Floats:
    """Times in ms. NaN where there is none, and damaged rows are left out."""
    rows = tool.rows
    values = read_numbers(rows, name, options.decimal)
    unread = np.isnan(values) & rows[name].filled & rows.live
    if (
        unread.any()
        and (several := unread & rows[name].where(lambda t: t != first_in_list(t))).any()
    ):
        rows.note(
            f"{counted(several.sum(), 'trial')} with several times. The first is used.", several
        )
        rows.columns[name] = rows[name].renamed(first_in_list)
        return read_times(tool, name, options)
    if unread.any():
        unread &= ~rows[name].where(lambda text: v.key(text) in v.WORDS.no_response)
        unread &= ~rows[name].where(matcher(options.missed))
        if words := tuple(t for t in rows[name].counts(unread) if _WORDS.fullmatch(t)):
            miss = choice("that means no response", missed=(*options.missed, *words))
            drop = choice("those rows are not trials", drop=tuple(f"{name}={t}" for t in words))
            if not options.skip_damaged:
                raise rows.error(f"{name} holds {quoted(words)}.", unread, [miss, drop])
        rows.damage_cells(unread, name, REWRITTEN)
    values[np.isin(values, (9999, 99999, 999999)) & (values == np.nanmax(values, initial=0))] = -1
    scale = _scale(
        tool, name, np.where(rows.live & (values > 0) & (values < 1e9), values, np.nan), options
    )
    # Rounding undoes the error of the multiplication, so that 0.2 s is 200 ms exactly.
    return np.where(scale == 1, values, np.round(values * scale, 9))


def _scale(tool: Tool, name: str, values: Floats, options: ReadOptions) -> Floats:
    """The milliseconds in each row's unit. Without a stated unit, each file goes by its size."""
    rows = tool.rows
    if options.rt_unit:
        unit, why = options.rt_unit, "as you said"
    elif stated := v.unit_in(name):
        unit, why = stated, "as its name says"
    elif tool.unit and v.matches(tool.own_time, name):
        unit, why = tool.unit, f"as is the rule in {tool.name}"
    else:
        unit, why = "", "going by the size of the values"
    middle = by_group(values, rows.sheet, "median")
    if unit == "ms":
        odd = middle < 10
    elif unit == "s":
        odd = by_group(values, rows.sheet, "min") > 30
    else:
        odd = (middle > 15) & (middle < 100)
    if odd.any() and not options.rt_unit:
        doubt = f"is odd for {unit}" if unit else "could be ms or s"
        text = f"the times in {name} are about {middle[odd][0]:g}, which {doubt}."
        usual = np.nanmedian(values)
        units = ["ms"] * bool(usual >= 10) + ["s"] * bool(usual * 1000 < _STRAY_MS)
        raise rows.error(text, odd & rows.live, unit_choices(rows, [name], units, options))
    seconds = np.full(len(rows), unit == "s") if unit else middle <= 15
    units = [u for u, s in (("ms", False), ("s", True)) if (seconds == s)[values > 0].any()]
    rows.decide(f"Response time: {name}, in {' or '.join(units) or unit or 'ms'}, {why}.")
    return np.where(seconds, 1000.0, 1.0)


def check_times(rows: Rows, name: str, times: Floats, who: Ints) -> None:
    """Take out times that no person produced."""
    rows.damage_cells(abs(times) > _HOUR_MS, name, REWRITTEN)
    stray = (times > _STRAY_MS) & rows.live
    if stray.any():
        share = by_group(np.where(rows.live, stray, np.nan), who, "mean")
        rows.damage_cells(stray & (share > 0.05), name, REWRITTEN)
        if (stray := stray & rows.live).any():
            rows.note(f"{counted(stray.sum(), 'time')} over 100 s. Check the decimal marks.", stray)
    tiny = (times > 0) & (times < 10) & rows.live
    if tiny.any():
        share = by_group(np.where(rows.live & (times > 0), tiny, np.nan), who, "mean")
        rows.damage_cells(tiny & (share > 0.3), name, "which seems to be in seconds, not in ms")


def find_misses(
    tool: Tool, name: str, times: Floats, correct: Floats | None, options: ReadOptions
) -> list[tuple[Mask, str]]:
    """Each way in which the file writes that no response came, other than by a blank time."""
    rows = tool.rows
    ways = [(np.isnan(times) & rows[name].filled, f"its label in {name}")]
    unconfirmed = ~rows.nothing if correct is None else correct != 1
    if (codes := ((times < 0) | ((times == 0) & unconfirmed)) & rows.live).any():
        ways.append((codes, f"{quoted(rows[name].counts(codes), 3)} in {name}"))
    if own := tool.missed(name):
        ways.append((own[0] & unconfirmed, own[1]))
    if (response := tool.response_column(name)) and rows.has_values(response):
        ways.append((no_response(rows[response]) & unconfirmed, f"no key in {response}"))
    if options.deadline_ms:
        ways.append((times >= options.deadline_ms, f"{options.deadline_ms:g} ms or more"))
    elif not any((mask & rows.live & (times > 0)).any() for mask, _ in ways):
        ways += _at_deadline(rows, times, correct)
    return ways


def no_response(cells: Cells) -> Mask:
    words = cells.where(lambda text: v.key(text) in v.WORDS.no_response)
    return ~cells.filled | words | cells.one_of(["-1", "-1.0", "[none]"])


def _at_deadline(rows: Rows, times: Floats, correct: Floats | None) -> list[tuple[Mask, str]]:
    """Times that pile up at a round number, with none beyond it, are the deadline's."""
    longest = np.nanmax(times[rows.live], initial=0)
    deadline = round(longest / 50) * 50
    if deadline < 500 or not -2 <= longest - deadline <= 20:
        return []
    exact = rows.live & (times == deadline)
    near = rows.live & (times >= deadline - 2)
    before = rows.live & (times >= deadline - 200) & ~near
    for pile, least in ((near, 2), (exact, 1 if deadline % 500 == 0 else 2)):
        if correct is not None and pile.sum() >= least and not (correct[pile] == 1).any():
            return [(pile, f"the deadline of {deadline} ms")]
    if deadline % 250 or not max(2, before.sum()) < exact.sum() < 0.3 * rows.live.sum():
        return []
    if correct is None or (correct[rows.live] == 1).all():
        return [(exact, f"the deadline of {deadline} ms")]
    rows.note(
        f"{exact.sum()} times are exactly {deadline} ms, yet some count as correct. If that was "
        f"the deadline, add --deadline-ms {deadline}.",
        exact,
    )
    return []
