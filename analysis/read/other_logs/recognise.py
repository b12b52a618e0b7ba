"""Telling data from the other tables that lie in a data folder."""

from ..findings import NotData, Unreadable, option, shown
from ..options import ReadOptions
from ..table import vocabulary as v
from ..table.rows import Rows
from ..tools.base import Tool
from .condition import has_condition_labels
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
            raise Unreadable(f"{rows.place()}: {_how_to_read_without_header(rows)}")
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
    if tool.rt_columns() and has_condition_labels(rows):
        return
    # Results, such as a mean or a test of rt, are told from trials by what varies.
    times = measured_columns(rows, among=tool.rt_columns())
    if any(rows[name].filled[rows.live].mean() > 0.2 and rows.live.sum() > 9 for name in times):
        return
    if not _may_be_trials(tool):
        raise NotData(
            "no column holds response times, nor are there a congruent and an incongruent column. "
            "If one does, name it with --rt-column"
        )


def _may_be_trials(tool: Tool) -> bool:
    """Whether a table has both something like a design and something like measurements."""
    rows = tool.rows
    design = (
        has_condition_labels(rows)
        or rows.first("cond.*|trialtype")
        or word_and_ink(rows, ReadOptions())
        or (tool.rt_columns() and rows.first(f"{v.PARTICIPANT}|{v.ACCURACY}"))
    )
    return bool(design) and bool(
        any(map(v.names_a_time, rows.own))
        or rows.first("(mean)?(time|sec).*")
        or (rows.first(v.ACCURACY) and rows.first(v.PARTICIPANT))
        or measured_columns(rows)
    )


def _how_to_read_without_header(rows: Rows) -> str:
    first = int(rows.live.argmax())
    columns = ", ".join(f"{name}: {shown(rows[name][first])}" for name in rows.own[:30])
    times = measured_columns(rows)
    flags = ["--no-header", option("rt-column", times[0] if len(times) == 1 else "N")]
    if not has_condition_labels(rows):
        flags.append("--condition-column N --congruent VALUE --incongruent VALUE")
    flags.append("--accuracy-column N --correct VALUE --wrong VALUE --missed VALUE")
    return (
        f"the file has no header, so its columns must be named by number. Its first row is "
        f"{columns}. Add {' '.join(flags)}, and --participant-column N if a file is not one "
        "person. PsyToolkit's status is --correct 1 --wrong 2 --missed 3."
    )
