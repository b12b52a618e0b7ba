"""jsPsych: a row for each screen, fixation crosses and instructions among them."""

import re
from itertools import pairwise

import numpy as np

from ..table import vocabulary as v
from ..table.numbers import Mask
from ..table.rows import NOT_A_TRIAL
from ..table.text_column import Cells, by_group, changes, groups
from .base import Mark, Tool

_TEST = re.compile("test|main|experiment|real")
_STYLED_WORD = re.compile(
    r"(?<![-\w])color\s{0,9}[:=]\s{0,9}['\"]?(#\w+|rgb\([\d, ]+\)|[a-z]+)[^<>]{0,300}>"
    r"(?:\s{0,99}<[^<>]{1,300}>){0,5}\s{0,99}([^<>\s]{1,30})\s{0,99}<",
    re.I,
)


class JsPsych(Tool):
    name = "jsPsych"
    known_by = ("trialtype", "timeelapsed|internalnodeid|trialindex")
    own_time = "rt"
    unit = "ms"
    logs_screens = True
    blank_is_miss = True
    participant = (v.PARTICIPANT, "id", "runid", "responseid")
    session = "session(nr|no|num|number)?"  # session_id is Prolific's, and differs for everyone
    block = (v.BLOCK, "part")
    trial = ""
    clock = "trialindex"
    order = ("timeelapsed",)

    def prepare(self) -> None:
        super().prepare()
        answered = self.nothing
        for name in self.rt_columns()[:1]:
            answered = self[name].filled & ~self[name].one_of(["-1", "-1.0"])
        stimulus = self[shown] if (shown := self.first("stimulus")) else self.constant("")
        if shown and not (self.first(v.WORD) and self.first(v.INK)):
            styled = [_STYLED_WORD.search(text[:5000]) for text in stimulus.levels]
            for name, part in (("@ink", 1), ("@word", 2)):
                self.columns[name] = Cells.of(
                    stimulus.codes, [m[part] if m else "" for m in styled]
                )
        if scored := self.first(v.ACCURACY):
            judged = self.filled(scored)
            tags = [self[name] for name in self.find(f"trialtype|{v.NAMES.tags}")]
            # A miss may have no verdict. It shows a trial's stimulus, or one of the same make.
            make = stimulus.renamed(lambda text: re.sub(r"#?\w+", "x", text))
            missed = (by_group(judged, groups(make, *tags), "mean") > 0.6) & ~answered
            self.leave_out(~(self.like(judged, stimulus, *tags) | missed), NOT_A_TRIAL)
        cross = stimulus.where(lambda text: v.visible(text) == "+") & self.live
        # Where most crosses take a response, the cross is part of the trial.
        if answered.any() and (cross & answered).sum() <= cross.sum() / 3:
            self.leave_out(cross & ~answered, NOT_A_TRIAL)
        self._add_parts(answered & ~self.live)

    def _add_parts(self, screens: Mask) -> None:
        """Number the stretches of trials between screens that wait for a key."""
        live = self.live[self.in_order]
        at = self.in_order[live]
        new_run = changes(self.runs[at])
        stretch = np.cumsum(changes(np.cumsum(screens[self.in_order])[live]) | new_run)
        if len(at) and len(at) >= 8 * (stretch[-1] + 1):
            part = np.zeros(len(self), dtype=np.int64)
            part[at] = stretch - np.maximum.accumulate(stretch * new_run) + 1
            self.columns["@part"] = Cells.of(part, ["", *map(str, range(1, part.max() + 1))])

    def practice(self) -> Mark | None:
        """Trials between a screen tagged as practice and one tagged as the test."""
        screens = ~self.live & ~self.gaps
        for name in (name for name in self.own if v.matches(v.NAMES.tags, name)):
            opens = self[name].where(lambda text: v.is_practice(text) and not _ends(text))
            closes = self[name].where(
                lambda text: _ends(text) if v.is_practice(text) else _TEST.match(v.key(text))
            )
            if (opens & self.live).any():  # the trials themselves say which are practice
                return None
            marks = np.flatnonzero(((opens | closes) & screens)[self.in_order])
            found = self.nothing
            for start, end in pairwise(marks):
                stretch = self.in_order[start : end + 1]
                found[stretch] |= opens[stretch[0]] and len(set(self.runs[stretch[[0, -1]]])) == 1
            if (found := found & ~closes & self.live).any():
                return found, f"the trials between the practice and test screens in {name}"
        return None


def _ends(text: str) -> bool:
    return v.has_word(text, {"end", "over", "done", "finished", "complete"})
