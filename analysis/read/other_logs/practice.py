"""Which trials were practice: those marked as such, and those that look like it."""

import numpy as np

from ...wording import counted
from ..findings import choice, quoted, shown
from ..table import vocabulary as v
from ..table.filters import filtered
from ..table.numbers import Ints
from ..table.text_column import by_group, changes, firsts, groups
from ..tools.base import Mark, Tool

_FEWEST_PRACTICE = 4


def leave_out_practice(rows: Tool) -> bool:
    """Leave out practice, however it is marked, and say whether there was any."""
    rows.confirm_letters("phase|stage|part|blocktype")
    names = [name for name in rows.own if name not in filtered(rows, rows.options.keep)]
    marks = [*(_practice_in(rows, name) for name in names), rows.practice()]
    before = rows.live.sum()
    for mask, how in filter(None, marks):
        if rows.leave_out(mask, "practice", gap=True):
            rows.decide(f"Practice: {how}.")
    return bool(rows.live.sum() < before)


def leave_out_practice_files(tables: list[Tool]) -> None:
    """Files named as practice, beside others that are not."""
    marks = {rows: rows["@file"].where(names_practice) for rows in tables}
    for rows in marks if not all(mark.all() for mark in marks.values()) else ():
        rows.leave_out(marks[rows], "practice", note="in files named as practice")


def names_practice(stem: str) -> bool:
    return "pra" in stem.lower() and v.is_practice(stem) and not v.has_word(stem, {"and", "with"})


def _practice_in(rows: Tool, name: str) -> Mark | None:
    cells, labels = rows[name], rows.labels(name)
    if rows.is_flag(name):
        if v.matches("(is)?(test|main)trial|istest", name):
            return cells.filled & ~cells.where(v.truth), f"false in {name}"
        flags = v.matches(v.NAMES.practice_flag, name)
        return (cells.where(v.truth), f"true in {name}") if flags else None
    not_role = v.matches(v.NAMES.not_roles, name)
    if not_role or not (v.matches(v.NAMES.role, name) or v.is_practice(name)):
        pattern = "practi[cs]e" if not_role else v.NAMES.plainly_practice
        found = [text for text in labels if v.matches(pattern, text) and len(labels) > 1]
    elif found := [text for text in labels if v.is_practice(text, weak=True)]:
        # "Training" may be what the study is about, unless it is a lesser part of people's trials.
        marked = cells.where(found.__contains__)[rows.live]
        ids = rows.first(v.PARTICIPANT, "id")
        who = (rows[ids].codes if ids else rows.parts)[rows.live]
        lesser = marked.mean() < 0.5 and np.isin(who[marked], who[~marked]).all()
        found *= bool(lesser or any(map(v.is_practice, found)))
    return (cells.where(found.__contains__), f"{quoted(found, 3)} in {name}") if found else None


def look_for_unmarked_practice(rows: Tool, at: Ints, block: str | None) -> None:
    """A value that only everyone's first trials have may mark it. `at` has them all in order."""
    rows.decide("Practice: no row is marked as such.")
    free = [name for name in rows.own if name not in rows.taken]
    stages = [n for n in free if v.matches("(exp|trial)?(phase|stage)|part|section|test", n)]
    stages += filter(None, [block])
    names = [name for name in dict.fromkeys(stages + free) if name not in filtered(rows)]
    for name in (n for n in names if 1 < len(rows.labels(n)) <= (np.inf if n in stages else 2)):
        at = at[np.argsort(rows.people.codes[at], kind="stable")]
        who, codes = rows.people.codes[at], rows[name].codes[at]
        pairs, opening, starts = groups(who, codes), codes == codes[0], firsts(who)
        sizes, each = np.bincount(pairs), firsts(pairs)
        later = by_group(np.where(opening[each], np.nan, sizes), who[each], "median")
        if not opening[starts].all() or (sizes <= later / 2)[opening[each]].mean() <= 0.5:
            continue
        label, comes_back = rows[name][at[0]], (opening & changes(codes) & ~changes(who)).any()
        drop = choice("it is", drop=f"{name}={label}")
        if name in stages:
            size = counted(sizes[0], "trial")
            text = f"the first block ({name} is {shown(label)}) has only {size}"
            keep = choice("it is not", keep=f"{name}=*")
            rows.ask(f"{text}, so it may be practice.", drop, keep, row=int(at[0]))
        elif not comes_back and opening.sum() >= _FEWEST_PRACTICE * len(starts):
            text = f"everyone begins with a few trials in which {name} is {shown(label)}."
            rows.note(f"{text} They are analysed. If they are practice, add {drop}.")
