"""Gorilla, from both task builders: a row for each thing that happened on each screen."""

import numpy as np

from ..table import vocabulary as v
from ..table.numbers import Mask
from ..table.rows import NOT_A_TRIAL
from ..table.text_column import changes, firsts, groups
from .base import Tool


class Gorilla(Tool):
    name = "Gorilla"
    known_by = ("reactiontime", "zonetype|treenodekey|participantprivateid")
    own_time = "reactiontime"
    unit = "ms"
    logs_screens = True
    miss = ("zonetype|responsetype", "timed.?out|time.?limit.*")
    participant = ("participantprivateid", "participantpublicid")
    block = (v.BLOCK,)
    trial = ""
    clock = "eventindex"
    order = ("trialnumber",)
    run = "treenodekey|repeatkey"

    def accuracy_columns(self) -> list[str]:
        return self.find("correct")[:1]

    def prepare(self) -> None:
        late = self.nothing | np.any([rows for rows, _ in self.misses()], axis=0)
        right = self[name].where(v.truth) if (name := self.first("correct")) else self.nothing
        if kind := self.first("zonetype", "responsetype"):
            responses = self[kind].like("response.*")
            screen = [self[n] for n in self.find("display|screen(number|name)?")]
            # Of the screens that take a response, a trial's is the one that scores it.
            scored = responses & right if (responses & right).any() else responses
            self.leave_out(~(self.like(scored, *screen) & (responses | late)), NOT_A_TRIAL)
        if name := self.first("attempt"):
            self.leave_out(self[name].numbers > 1, "a second attempt")
        if self.first("trialnumber"):
            self._keep_first_responses(late, right & self.live)

    def _keep_first_responses(self, late: Mask, right: Mask) -> None:
        """One screen may log several responses and a time limit. The earliest is the trial's."""
        names = self.find("participant.*id|trialnumber|spreadsheetrow|display|screen(number|name)?")
        screen = groups(self.runs, *(self[name] for name in names))
        # Nobody is right twice in one trial, so then the trial numbers start again.
        if len(firsts(screen[right])) < 0.9 * right.sum():
            screen[self.in_order] = np.cumsum(changes(screen[self.in_order]))
        at = np.lexsort((self[self.rt_columns()[0]].numbers, late, ~self.live))
        later = self.live.copy()
        later[at[firsts(screen[at])]] = False
        self.leave_out(later & late, "a time limit after the response")
        self.leave_out(later, "a second attempt")
