"""Gorilla, from both task builders: a row for each thing that happened on each screen."""

import numpy as np

from ..table import vocabulary as v
from ..table.numbers import simple_numbers
from ..table.rows import NOT_A_TRIAL, Rows
from ..table.text_column import Mask, changes, firsts, groups
from .base import Tool


class Gorilla(Tool):
    name = "Gorilla"
    own_time = "reactiontime"
    unit = "ms"
    logs_screens = True
    participant = ("participantprivateid", "participantpublicid")
    block = (v.BLOCK,)
    trial = ""
    clock = "eventindex"
    order = ("trialnumber",)
    run = "treenodekey|repeatkey"

    @staticmethod
    def recognises(keys: set[str], rows: Rows) -> bool:
        return "reactiontime" in keys and bool(
            {"zonetype", "treenodekey", "participantprivateid"} & keys
        )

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
            on_screen = self.like(scored if scored.any() else responses, *screen)
            late, _ = self.missed("")
            rows.leave_out(~(on_screen & (responses | late)), NOT_A_TRIAL)
        if name := rows.first("attempt"):
            rows.leave_out(simple_numbers(rows[name]) > 1, "a second attempt")
        if rows.first("trialnumber"):
            self._keep_first_responses()

    def _keep_first_responses(self) -> None:
        """One screen may log several responses and a time limit. The earliest is the trial's."""
        rows = self.rows
        names = rows.find("participant.*id|trialnumber|spreadsheetrow|display|screen(number|name)?")
        screen = groups(self.runs, *(rows[name].codes for name in names))
        late, _ = self.missed("")
        right = [rows[name].where(v.truth) & rows.live for name in rows.find("correct")]
        # Nobody is right twice in one trial, so then the trial numbers start again.
        if right and len(firsts(screen[right[0]])) < 0.9 * right[0].sum():
            screen[self.in_order] = np.cumsum(changes(screen[self.in_order]))
        times = simple_numbers(rows[self.rt_columns()[0]])
        at = np.lexsort((times, late, ~rows.live))
        later = rows.live.copy()
        later[at[firsts(screen[at])]] = False
        rows.leave_out(later & late, "a time limit after the response")
        rows.leave_out(later, "a second attempt")

    def missed(self, rt: str) -> tuple[Mask, str]:
        rows = self.rows
        late = rows.nothing
        for name in rows.find("timedout"):
            late |= rows[name].where(v.truth)
        for name in rows.find("zonetype|responsetype"):
            late |= rows[name].where(lambda text: v.matches("timedout|timelimit.*", text))
        return late, "Gorilla's mark for a time limit"
