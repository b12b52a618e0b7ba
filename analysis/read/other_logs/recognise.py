"""Telling data from the other tables that lie in a data folder."""

from ..findings import NotData, Question, Unreadable, choice, one_of, shown
from ..table import vocabulary as v
from ..tools.base import Tool
from .condition import labelled
from .per_person import condition_columns
from .times import measured_columns
from .word_and_ink import word_and_ink


def check_is_data(rows: Tool, strict: bool) -> None:
    """Raise NotData for a stray table. What may be data is kept, to be read or refused."""
    options, named = rows.options, rows.rt_columns()
    if not rows.live.any():
        raise NotData("it has no rows")
    if not rows.sheets[0].has_header and not options.no_header:
        if not (measured := measured_columns(rows)):
            raise NotData("it has no header, and no column of times")
        first = ", ".join(f"{n}: {shown(rows[n][rows.live.argmax()])}" for n in rows.own[:30])
        text = f"{rows.place()}: the file has no header, so its columns go by number."
        text += f" Its first row is {first}. Say first which holds the response time."
        choices = [choice(no_header=True, rt_column=name) for name in measured]
        if strict:
            raise Unreadable(Question(text, choices))
    elif options.no_header and len(rows.own) < 2:
        raise NotData("it is not a table")
    elif "n" in map(v.key, rows.own) and any(v.matches(".*rt(raw|mean)", n) for n in rows.own):
        raise NotData("PsychoPy's summary of a loop, and not its log of trials")
    elif not (options.rt_column and rows.named(options.rt_column.split(",")[0])):
        is_plain = condition_columns(rows) or (named and (type(rows) is not Tool or labelled(rows)))
        if not is_plain and not _may_be_trials(rows, measured := measured_columns(rows)):
            text = "no column holds response times, or a congruent and an incongruent time"
            ways = " or ".join(map(str, one_of("rt_column", measured[:8])))
            raise NotData(text + f". If one does, add {ways}" * bool(ways))


def _may_be_trials(rows: Tool, measured: list[str]) -> bool:
    """Whether a table has many times, or something like both a design and measurements."""
    named, people, accuracy = rows.rt_columns(), rows.first(v.PARTICIPANT), rows.first(v.ACCURACY)
    # A table of results may have a column named rt too, but not one with so many different times.
    shares = (rows[name].filled[rows.live].mean() for name in named if name in measured)
    if max(shares, default=0) > 0.2 and rows.live.sum() > 9:
        return True
    titled = rows.first("cond.*|trialtype") or (rows.first(v.WORD) and rows.first(v.NAMES.any_ink))
    design = titled or (named and (people or accuracy)) or labelled(rows) or word_and_ink(rows)
    timed = any(map(v.names_a_time, rows.own)) or rows.first("(mean)?(time|sec).*")
    return bool(design and (timed or measured or (accuracy and people)))
