"""E-Prime: its text log, or a table exported from E-DataAid."""

import numpy as np

from ..formats.sheet import Sheet
from ..table import vocabulary as v
from ..table.rows import NOT_A_TRIAL
from .base import ComponentTool


class EPrime(ComponentTool):
    name = "E-Prime"
    own_time = ".+rt"
    unit = "ms"
    accuracy_suffix = "acc"
    response_suffix = "resp"
    participant = ("subject",)
    block = (v.BLOCK, "running")
    order = (".+onsettime", "subtrial", "trial", ".+sample", ".+rttime", "block")
    run = "session(date|time)"
    experiment = "experiment(name)?"

    @classmethod
    def recognises(cls, keys: set[str], sheet: Sheet) -> bool:
        if {"sessiondate", "sessiontime"} <= keys or any(key.endswith("rttime") for key in keys):
            return True
        return any(".acc" in name.lower() and v.key(name).endswith("acc") for name in sheet.names)

    def prepare(self) -> None:
        super().prepare()
        if timed := [self[name].filled for name in super().time_columns()]:
            self.leave_out(~np.logical_or.reduce(timed), NOT_A_TRIAL)

    def time_columns(self) -> list[str]:
        """Every display logs a time of 0 unless it takes a response."""
        return [name for name in super().time_columns() if set(self.labels(name)) != {"0"}]
