"""A plain table with a row for each trial, and what the readers of other tools may override."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ..findings import quoted
from ..formats.sheet import Sheet, Stack
from ..options import ReadOptions
from ..table import vocabulary as v
from ..table.numbers import Floats, Ints, Mask
from ..table.rows import NOT_A_TRIAL, Rows
from ..table.text_column import Cells, Key, changes, groups

Mark = tuple[Mask, str]  # some rows, and how they are known


class Tool(Rows):
    """Patterns match a column's whole name in lower case, without spaces or punctuation."""

    known_by: tuple[str, ...] = ()  # its files have a column for each of these
    own_time = ""  # the response time as the tool itself logs it
    unit = ""  # of that time
    logs_screens = False  # whether rows that are not trials are to be expected
    blank_is_miss = False  # whether `prepare` leaves only trials, so a blank row is a miss
    miss = ("", "")  # a column, and a pattern for its cells where no response came
    no_trial = ("", "", NOT_A_TRIAL)  # the same for rows that are left out, and the reason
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

    def __init__(self, stack: Stack, options: ReadOptions) -> None:
        super().__init__(stack, options)
        starts = changes(self.sheet)
        for sheet, first in zip(self.sheets, self.starts, strict=False):
            starts[[first + row for row in sheet.run_starts]] = True
        self.parts = np.cumsum(starts, dtype=np.uint32)  # the files, and the runs that they part
        # The stages in `other_logs` work these out, in this order.
        self.runs: Ints = self.parts  # each row's run of the experiment
        self.in_order: Ints = np.arange(0)  # the numbers of the rows, by run and then by the clock
        self.id_columns: list[str] = []
        self.has_id = self.nothing  # the id is in the data, and is not just the name of the file
        self.sessions = self.constant("1")
        self.rt = ""  # the column of response times
        self.taken: set[str | None] = set()  # the columns that have been given a meaning

    @classmethod
    def recognises(cls, keys: set[str], sheet: Sheet) -> bool:
        return all(any(re.fullmatch(pattern, key) for key in keys) for pattern in cls.known_by)

    def prepare(self) -> None:
        """Leave out the rows that are not trials, and add columns worked out from others."""
        for name in self.find(v.NAMES.screen_columns):
            screens = [t for t in self.labels(name) if v.matches(v.NAMES.screens, t)]
            if 0 < len(screens) < len(self.labels(name)):
                self.leave_out(self[name].where(screens.__contains__), NOT_A_TRIAL)
        column, pattern, reason = self.no_trial
        for name in self.find(column):
            self.leave_out(self[name].like(pattern), reason)

    def practice(self) -> Mark | None:
        """Practice that the tool marks in its own way."""
        return None

    def counters(self) -> Iterator[tuple[str, list[Floats]]]:
        """Each way to put the trials in order: its name, and the numbers to sort by."""
        for pattern in (self.trial, self.clock, *self.order):
            yield from ((name, [self[name].numbers]) for name in self.find(pattern))

    def rt_columns(self) -> list[str]:
        own = [name for name in self.own if v.key(name) == self.own_time]
        return own * bool(self.own_time) or [name for name in self.own if v.is_rt(name)]

    def accuracy_columns(self) -> list[str]:
        return self.find(f"{v.ACCURACY}|{v.ERROR}")

    def response_column(self) -> str | None:
        return self.first(v.RESPONSE)

    def misses(self) -> Iterator[Mark]:
        """The trials that the file marks as having no response."""
        for name in filter(self.is_flag, self.find(v.NAMES.miss_flag)):
            yield self[name].where(v.truth), f"true in {name}"
        for name in self.find(self.miss[0]):
            late = self[name].like(self.miss[1])
            yield late, f"{quoted(self[name].counts(late), 3)} in {name}"

    def experiments(self) -> Cells:
        """The name of the experiment in each row, or a blank."""
        if name := self.first(self.experiment):
            return self[name]
        return self.per_sheet(
            lambda s: v.other_task(f"{s.folder} {s.stem}") or v.other_task(s.stem)
        )

    def is_flag(self, name: str) -> bool:
        return None not in map(v.truth, self.labels(name) or "?")

    def factors(self) -> list[str]:
        """The columns that have two to four labels."""
        return [name for name in self.own if 1 < len(self.labels(name)) < 5]

    def merged(self, names: Sequence[str]) -> str:
        """A new column with each row's first value among the columns `names`."""
        cells = self[names[0]]
        for name in names[1:]:
            cells = cells.unless(~cells.filled, self[name])
        self.columns[",".join(names)] = cells
        return ",".join(names)

    def like(self, examples: Mask, *columns: Key) -> Mask:
        """The rows that agree with one of `examples` in all these columns."""
        kinds = groups(self.nothing, *columns)
        return np.isin(kinds, kinds[examples])


class ComponentTool(Tool):
    """A tool that names its columns `component.rt`, `component.corr` and so on."""

    logs_screens = True
    trial = ""
    accuracy_suffix = ""
    response_suffix = ""

    def components(self, suffix: str) -> dict[str, str]:
        """The columns that end in `suffix`, by their component, however the two are joined."""
        names = (name for name in self.own if v.matches(f".+{suffix}", name))
        return {v.key(name).removesuffix(suffix): name for name in names}

    def sibling(self, rt: str, suffix: str) -> str | None:
        columns = self.components(suffix)
        wanted = (re.sub("(rt|time)$", "", v.key(part)) for part in rt.split(","))
        found = [columns[component] for component in wanted if component in columns]
        return self.merged(found) if found else None

    def time_columns(self) -> list[str]:
        return [name for name in self.components("rt").values() if "rt" in v.words(name)]

    def rt_columns(self) -> list[str]:
        """Those of the components that score responses, if any does."""
        verdicts = {rt: self.sibling(rt, self.accuracy_suffix) for rt in self.time_columns()}
        scored = [rt for rt, n in verdicts.items() if n and any(map(v.truth, self.labels(n)))]
        return scored or list(verdicts) or super().rt_columns()

    def accuracy_columns(self) -> list[str]:
        name = self.sibling(self.rt, self.accuracy_suffix)
        return [name] if name else super().accuracy_columns()

    def response_column(self) -> str | None:
        return self.sibling(self.rt, self.response_suffix) or super().response_column()
