"""A plain table with a row for each trial, and what the readers of other tools may override."""

import re
from collections.abc import Iterator

import numpy as np

from ..table import vocabulary as v
from ..table.numbers import simple_numbers
from ..table.rows import NOT_A_TRIAL, Rows
from ..table.text_column import Cells, Floats, Ints, Mask, groups


class Tool:
    """Patterns match a column's whole name in lower case, without spaces or punctuation."""

    name = "plain table"
    own_time = ""  # the response time as the tool itself logs it
    unit: str | None = None  # of that time
    logs_screens = False  # whether rows that are not trials are to be expected
    blank_is_miss = False  # whether `prepare` leaves only trials, so a blank row is a miss
    participant: tuple[str, ...] = (v.PARTICIPANT, "id")  # the first that is present
    session = v.SESSION
    block: tuple[str, ...] = (v.BLOCK, "block(type|code|label)")
    trial = v.TRIAL  # counts the trials and nothing else
    run = ""  # the same throughout one run of the experiment
    clock = ""  # only ever rises during one run
    # Other columns that may rise from each trial to the next. They are checked before use.
    order: tuple[str, ...] = (
        f"thisn|(trial)?order|(subject|overall|global|total){v.TRIAL}",
        "(trial|stim)?onset|timestamp",
    )
    experiment = "exp(eriment)?name|expid|taskname"

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        # `find_runs` sets these before `prepare` is called.
        self.runs: Ints = rows.parts  # each row's run of the experiment
        self.in_order: Ints = np.arange(0)  # the numbers of the rows, by run and then by the clock

    @staticmethod
    def recognises(keys: set[str], rows: Rows) -> bool:
        return True

    def prepare(self) -> None:
        """Leave out the rows that are not trials, and add columns worked out from others."""
        rows = self.rows
        for name in rows.find(v.NAMES.screen_columns):
            screens = [t for t in rows.labels(name) if v.matches(v.NAMES.screens, t)]
            if 0 < len(screens) < len(rows.labels(name)):
                rows.leave_out(rows[name].where(screens.__contains__), NOT_A_TRIAL)

    def practice(self) -> tuple[Mask, str] | None:
        """Practice that the tool marks in its own way, and how it is known."""
        return None

    def counters(self) -> Iterator[tuple[str, list[Floats]]]:
        """Each way to put the trials in order: its name, and the numbers to sort by."""
        for pattern in (self.trial, self.clock, *self.order):
            for name in self.rows.find(pattern):
                yield name, [simple_numbers(self.rows[name])]

    def rt_columns(self) -> list[str]:
        own = [name for name in self.rows.own if v.key(name) == self.own_time]
        return own * bool(self.own_time) or [name for name in self.rows.own if v.is_rt(name)]

    def accuracy_columns(self, rt: str) -> list[str]:
        return self.rows.find(f"{v.ACCURACY}|{v.ERROR}")

    def response_column(self, rt: str) -> str | None:
        return self.rows.first(v.RESPONSE)

    def missed(self, rt: str) -> tuple[Mask, str] | None:
        """Misses that the tool marks in its own way, and how."""
        rows = self.rows
        name = rows.first("timedout|timeout|miss|missed|noresponse|tooslow")
        if name and all(v.truth(text) is not None for text in rows.labels(name) or "?"):
            return rows[name].where(v.truth), f"true in {name}"
        return None

    def experiments(self) -> Cells:
        """The name of the experiment in each row, or a blank."""
        if name := self.rows.first(self.experiment):
            return self.rows[name]
        return self.rows.per_sheet(
            lambda sheet: other_task(f"{sheet.folder} {sheet.stem}") or other_task(sheet.stem)
        )

    def like(self, examples: Mask, *columns: Cells) -> Mask:
        """The rows that agree with one of `examples` in all these columns."""
        kinds = groups(self.rows.nothing, *(cells.codes for cells in columns))
        return np.isin(kinds, kinds[examples])


class ComponentTool(Tool):
    """A tool that names its columns `component.rt`, `component.corr` and so on."""

    logs_screens = True
    accuracy_suffix = ""
    response_suffix = ""

    def components(self, suffix: str) -> dict[str, str]:
        """The columns that end in `suffix`, by their component, however the two are joined."""
        keys = {name: v.key(name) for name in self.rows.own}
        found = {key.removesuffix(suffix): n for n, key in keys.items() if key.endswith(suffix)}
        return {component: name for component, name in found.items() if component}

    def sibling(self, rt: str, suffix: str) -> str | None:
        columns = self.components(suffix)
        wanted = (re.sub("(rt|time)$", "", v.key(part)) for part in rt.split(","))
        found = [columns[component] for component in wanted if component in columns]
        return self.rows.merged(found) if found else None

    def time_columns(self) -> list[str]:
        return [name for name in self.components("rt").values() if "rt" in v.words(name)]

    def rt_columns(self) -> list[str]:
        """Those of the components that score responses, if any does."""
        names = self.time_columns()
        return [name for name in names if self._is_scored(name)] or names or super().rt_columns()

    def _is_scored(self, rt: str) -> bool:
        name = self.sibling(rt, self.accuracy_suffix)
        return bool(name and any(map(v.truth, self.rows.labels(name))))

    def accuracy_columns(self, rt: str) -> list[str]:
        name = self.sibling(rt, self.accuracy_suffix)
        return [name] if name else super().accuracy_columns(rt)

    def response_column(self, rt: str) -> str | None:
        return self.sibling(rt, self.response_suffix) or super().response_column(rt)


def other_task(text: str) -> str:
    """The name of the task, if `text` names one that is not Stroop's."""
    return (
        "" if "stroop" in v.key(text) else max(v.WORDS.other_tasks & set(v.words(text)), default="")
    )
