"""BIDS events: times in seconds, and the participant, session and task in the file's name."""

import re

from ..table import vocabulary as v
from ..table.rows import Rows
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

    @staticmethod
    def recognises(keys: set[str], rows: Rows) -> bool:
        named = re.match(r"sub-.*_(events|beh)$", rows.sheets[0].stem)
        return {"onset", "duration"} <= keys or bool(named and "responsetime" in keys)

    def _entity(self, name: str, prefix: str = "") -> Cells:
        def value(stem: str) -> str:
            match = re.search(rf"(?:^|_){name}-([^_ ]+)", stem)
            return prefix + match[1] if match else ""

        return self.rows.per_sheet(lambda sheet: value(sheet.stem))

    def prepare(self) -> None:
        super().prepare()
        self.rows.columns["@bids-sub"] = self._entity("sub", "sub-")
        self.rows.columns["@bids-ses"] = self._entity("ses")
        self.rows.columns["@bids-run"] = self._entity("run")

    def experiments(self) -> Cells:
        return self._entity("task")
