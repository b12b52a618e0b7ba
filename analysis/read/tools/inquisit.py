"""Inquisit: a row for each trial element, with later runs added to the same file."""

from ..table.rows import Rows
from ..table.text_column import Mask
from .base import Tool


class Inquisit(Tool):
    name = "Inquisit"
    own_time = "latency"
    unit = "ms"
    logs_screens = True
    participant = ("(script)?subject(id)?",)
    session = "(script)?session(id)?"
    block = ("blocknum", "blockcode")
    trial = ""
    order = ("trialnum",)
    run = "(script)?(start)?(date|time)"

    @staticmethod
    def recognises(keys: set[str], rows: Rows) -> bool:
        return "latency" in keys and bool({"trialcode", "blockcode"} & keys)

    def prepare(self) -> None:
        super().prepare()
        if name := self.rows.first("response"):
            quit_keys = self.rows[name].where(lambda text: text.lower().startswith("ctrl+"))
            self.rows.leave_out(quit_keys, "the key that ended the run")

    def missed(self, rt: str) -> tuple[Mask, str] | None:
        name = self.rows.first("response")
        return (self.rows[name].one_of(["0"]), f"0 in {name}") if name else None
