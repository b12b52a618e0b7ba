"""BIDS events: times in seconds, and the participant, session and task in the file's name."""

import re

from ..formats.sheet import Sheet
from ..table import vocabulary as v
from ..table.text_column import Cells
from .base import Tool


class Bids(Tool):
    name = "BIDS events"
    own_time = "responsetime"
    unit = "s"
    logs_screens = True
    participant = ("bidssub", v.PARTICIPANT)
    session = f"bidsses|{v.SESSION}"
    block = ("bidsrun", v.BLOCK, "run")
    run = "run"  # in files that have been merged
    clock = "onset"

    @classmethod
    def recognises(cls, keys: set[str], sheet: Sheet) -> bool:
        named = re.match(r"sub-.*_(events|beh)$", sheet.stem)
        return {"onset", "duration"} <= keys or bool(named and "responsetime" in keys)

    def _entity(self, name: str, prefix: str = "") -> Cells:
        find = re.compile(rf"(?:^|_){name}-([^_ ]+)").search
        return self["@file"].renamed(lambda stem: prefix + m[1] if (m := find(stem)) else "")

    def prepare(self) -> None:
        super().prepare()
        self.columns["@bids-sub"] = self._entity("sub", "sub-")
        self.columns["@bids-ses"] = self._entity("ses")
        self.columns["@bids-run"] = self._entity("run")

    def experiments(self) -> Cells:
        return self._entity("task")
