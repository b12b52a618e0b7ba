"""lab.js: a row for each screen, and one for each sequence and loop around it."""

import re
from collections.abc import Iterator

from ..table import vocabulary as v
from ..table.rows import NOT_A_TRIAL, Rows
from ..table.text_column import Floats, Mask
from .base import Tool


class LabJs(Tool):
    name = "lab.js"
    own_time = "duration"
    unit = "ms"
    logs_screens = True
    participant = (v.PARTICIPANT, "id", "openlabid|observation|code")
    block = (v.BLOCK, "loop")
    trial = ""
    order = ("timerun", "timeend")

    @staticmethod
    def recognises(keys: set[str], rows: Rows) -> bool:
        return {"sender", "duration"} <= keys

    def prepare(self) -> None:
        rows = self.rows
        if kind := rows.first("sendertype"):
            around = rows[kind].where(lambda text: re.search("^flow|frame$", text.lower()))
            rows.leave_out(around, NOT_A_TRIAL)
        screen = [rows[name] for name in rows.find("sender")]
        if name := rows.first("senderid"):
            # 2_0_17_1 is the second screen of the 18th trial in a loop.
            screen.append(rows[name].renamed(lambda text: text.rpartition("_")[2] * ("_" in text)))
            rows.columns["@loop"] = rows[name].renamed(lambda text: text.partition("_")[0])
        if answered := rows.first(v.ACCURACY, "response"):
            examples = rows[answered].filled & rows.live
            by_place = self.like(examples, *screen)
            # In a loop of bare screens, the last part of the id is the trial's own number.
            if len(screen) == 2 and screen[1].distinct(examples) > 3:
                by_place = self.like(examples, screen[0])
            rows.leave_out(~by_place, NOT_A_TRIAL)

    def counters(self) -> Iterator[tuple[str, list[Floats]]]:
        for name in self.rows.find("senderid"):
            ids = sorted(self.rows[name].levels, key=lambda t: [p.zfill(9) for p in t.split("_")])
            yield name, [self.rows[name].numbered({t: 2 * n for n, t in enumerate(ids)}.get)]
        yield from super().counters()

    def missed(self, rt: str) -> tuple[Mask, str] | None:
        name = self.rows.first("endedon")
        return (self.rows[name].one_of(["timeout"]), f'"timeout" in {name}') if name else None
