"""Gorilla, from both task builders: a row for each thing that happened on each screen."""

from ..table import vocabulary as v
from ..table.numbers import simple_numbers
from ..table.rows import NOT_A_TRIAL, Rows
from ..table.text_column import Mask
from .base import Tool


class Gorilla(Tool):
    name = "Gorilla"
    own_time = "reactiontime"
    unit = "ms"
    logs_screens = True
    participant = ("participantprivateid", "participantpublicid")
    block = (v.BLOCK,)
    trial = ""
    run = "treenodekey|repeatkey"

    @staticmethod
    def recognises(keys: set[str], rows: Rows) -> bool:
        return "reactiontime" in keys and bool(
            {"zonetype", "treenodekey", "participantprivateid"} & keys
        )

    def rt_columns(self) -> list[str]:
        return [name for name in self.rows.own if v.key(name) == "reactiontime"]

    def accuracy_columns(self, rt: str) -> list[str]:
        return self.rows.find("correct")[:1]

    def prepare(self) -> None:
        rows = self.rows
        if kind := rows.first("zonetype", "responsetype"):
            responses = rows[kind].where(lambda text: v.key(text).startswith("response"))
            screen = [rows[n] for n in rows.find("display|screen(number|name)?")]
            # Of the screens that take a response, a trial's is the one that scores it.
            scored = responses
            if name := rows.first("correct"):
                scored = responses & rows[name].where(v.truth)
            on_screen = self.like(scored if scored.any() else responses, rows.constant(""), *screen)
            late, _ = self.missed("")
            rows.leave_out(~(on_screen & (responses | late)), NOT_A_TRIAL)
        if name := rows.first("attempt"):
            rows.leave_out(simple_numbers(rows[name]) > 1, "a second attempt")

    def missed(self, rt: str) -> tuple[Mask, str]:
        rows = self.rows
        late = rows.nothing
        for name in rows.find("timedout"):
            late |= rows[name].where(v.truth)
        for name in rows.find("zonetype|responsetype"):
            late |= rows[name].where(lambda text: v.matches("timedout|timelimit.*", text))
        return late, "Gorilla's mark for a time limit"
