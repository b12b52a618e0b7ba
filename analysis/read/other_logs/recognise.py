"""Telling data from the other tables that lie in a data folder."""

from ..findings import NotData, Question, Unreadable, choice, either, shown
from ..options import ReadOptions
from ..table import vocabulary as v
from ..table.rows import Rows
from ..tools.base import Tool
from .condition import labelled
from .per_person import condition_columns
from .times import measured_columns
from .word_and_ink import word_and_ink


def check_is_data(tool: Tool, options: ReadOptions, strict: bool) -> None:
    """Raise NotData for a stray table. What may be data is kept, to be read or refused."""
    rows = tool.rows
    if not rows.live.any():
        raise NotData("it has no rows")
    if not rows.sheets[0].has_header and not options.no_header:
        if rows.live.sum() < 4 or not measured_columns(rows):
            raise NotData("it has no header, and no column of times")
        if strict:
            raise Unreadable(_how_to_read_without_header(rows))
        return
    if options.no_header and len(rows.own) < 2:
        raise NotData("it is not a table")
    keys = {v.key(name) for name in rows.own}
    if any(key.endswith(("rtraw", "rtmean")) for key in keys) and "n" in keys:
        raise NotData("PsychoPy's summary of a loop, and not its log of trials")
    if options.rt_column and rows.named(options.rt_column.split(",")[0]):
        return
    if condition_columns(rows, options) or (tool.rt_columns() and type(tool) is not Tool):
        return
    if tool.rt_columns() and labelled(rows):
        return
    # A table of results may have a column named rt too, but not one with so many different times.
    times = measured_columns(rows, among=tool.rt_columns())
    if any(rows[name].filled[rows.live].mean() > 0.2 and rows.live.sum() > 9 for name in times):
        return
    if not _may_be_trials(tool):
        measured = measured_columns(rows)
        raise NotData(
            "no column holds response times, nor are there a congruent and an incongruent column"
            + f". If one does, add {either('rt-column', measured)}" * bool(measured)
        )


def _may_be_trials(tool: Tool) -> bool:
    """Whether a table has both something like a design and something like measurements."""
    rows = tool.rows
    design = (
        labelled(rows)
        or rows.first("cond.*|trialtype")
        or word_and_ink(rows, ReadOptions())
        or rows.odd_letters(v.WORD)
        or (tool.rt_columns() and rows.first(f"{v.PARTICIPANT}|{v.ACCURACY}"))
    )
    return bool(design) and bool(
        any(map(v.names_a_time, rows.own))
        or rows.first("(mean)?(time|sec).*")
        or (rows.first(v.ACCURACY) and rows.first(v.PARTICIPANT))
        or measured_columns(rows)
    )


def _how_to_read_without_header(rows: Rows) -> Question:
    first = int(rows.live.argmax())
    columns = ", ".join(f"{name}: {shown(rows[name][first])}" for name in rows.own[:30])
    return Question(
        f"{rows.place()}: the file has no header, so its columns go by number. Its first row is "
        f"{columns}. Say first which holds the response time.",
        [choice(no_header=True, rt_column=name) for name in measured_columns(rows)],
    )
