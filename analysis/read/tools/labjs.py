"""lab.js: a row for each screen, and one for each sequence and loop around it."""

from collections.abc import Iterator

from ..table import vocabulary as v
from ..table.numbers import Floats
from ..table.rows import NOT_A_TRIAL
from .base import Tool


class LabJs(Tool):
    name = "lab.js"
    known_by = ("sender", "duration")
    own_time = "duration"
    unit = "ms"
    logs_screens = True
    miss = ("endedon", "timeout")
    no_trial = ("sendertype", "flow.*|.*frame", NOT_A_TRIAL)
    participant = (v.PARTICIPANT, "id", "openlabid|observation|code")
    block = (v.BLOCK, "loop")
    trial = ""
    order = ("timerun", "timeend")

    def prepare(self) -> None:
        super().prepare()
        screen = [self[name] for name in self.find("sender")]
        if name := self.first("senderid"):
            # 2_0_17_1 is the second screen of the 18th trial in a loop.
            screen.append(self[name].renamed(lambda text: text.rpartition("_")[2] * ("_" in text)))
            self.columns["@loop"] = self[name].renamed(lambda text: text.partition("_")[0])
        if answered := self.first(v.ACCURACY, "response"):
            # In a loop of bare screens, the last part of the id is the trial's own number.
            if len(screen) == 2 and screen[1].distinct(self.filled(answered)) > 3:
                screen.pop()
            self.leave_out(~self.like(self.filled(answered), *screen), NOT_A_TRIAL)

    def counters(self) -> Iterator[tuple[str, list[Floats]]]:
        for name in self.find("senderid"):
            ids = sorted(self[name].levels, key=lambda t: [p.zfill(9) for p in t.split("_")])
            yield name, [self[name].numbered({t: 2 * n for n, t in enumerate(ids)}.get)]
        yield from super().counters()
