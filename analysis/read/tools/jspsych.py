"""jsPsych: a row for each screen, fixation crosses and instructions among them."""

import re
from itertools import pairwise

import numpy as np

from ..table import vocabulary as v
from ..table.rows import NOT_A_TRIAL, Rows
from ..table.text_column import Cells, Mask, by_group, changes, groups
from .base import Tool

_TEST = re.compile("test|main|experiment|real")
_STYLED_WORD = re.compile(
    r"(?<![-\w])color\s{0,9}[:=]\s{0,9}['\"]?(#\w+|rgb\([\d, ]+\)|[a-z]+)[^<>]{0,300}>"
    r"(?:\s{0,99}<[^<>]{1,300}>){0,5}\s{0,99}([^<>\s]{1,30})\s{0,99}<",
    re.I,
)


class JsPsych(Tool):
    name = "jsPsych"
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

    @staticmethod
    def recognises(keys: set[str], rows: Rows) -> bool:
        return "trialtype" in keys and bool({"timeelapsed", "internalnodeid", "trialindex"} & keys)

    def prepare(self) -> None:
        rows = self.rows
        super().prepare()
        self._add_word_and_ink()
        times = self.rt_columns()
        answered = rows.nothing
        if times:
            answered = rows[times[0]].filled & ~rows[times[0]].one_of(["-1", "-1.0"])
        stimulus = rows[name] if (name := rows.first("stimulus")) else rows.constant("")
        if scored := rows.first(v.ACCURACY):
            judged = rows[scored].filled & rows.live
            tags = [rows[name] for name in rows.find(f"trialtype|{v.NAMES.tags}")]
            # A miss may have no verdict. It shows a trial's stimulus, or one of the same make.
            make = stimulus.renamed(lambda text: re.sub(r"#?\w+", "x", text))
            kind = groups(make.codes, *(cells.codes for cells in tags))
            missed = (by_group(judged, kind, "mean") > 0.6) & ~answered
            rows.leave_out(~(self.like(judged, stimulus, *tags) | missed), NOT_A_TRIAL)
        cross = stimulus.where(lambda text: re.sub("<[^<>]*>|\\s", "", text) == "+") & rows.live
        # Where most crosses take a response, the cross is part of the trial.
        if answered.any() and (cross & answered).sum() <= cross.sum() / 3:
            rows.leave_out(cross & ~answered, NOT_A_TRIAL)
        self._add_parts(answered & ~rows.live)

    def _add_word_and_ink(self) -> None:
        rows = self.rows
        name = rows.first("stimulus")
        if name and not (rows.first(v.WORD) and rows.first(v.INK)):
            shown = {text: _STYLED_WORD.search(text[:5000]) for text in rows[name].levels}
            for column, group in (("@ink", 1), ("@word", 2)):
                parts = [match[group] if match else "" for match in shown.values()]
                rows.columns[column] = Cells.of(rows[name].codes, parts)

    def _add_parts(self, screens: Mask) -> None:
        """Number the stretches of trials between screens that wait for a key."""
        rows = self.rows
        live = rows.live[self.in_order]
        at = self.in_order[live]
        new_run = changes(self.runs[at])
        stretch = np.cumsum(changes(np.cumsum(screens[self.in_order])[live]) | new_run)
        if len(at) and len(at) >= 8 * (stretch[-1] + 1):
            part = np.zeros(len(rows), dtype=np.int64)
            part[at] = stretch - np.maximum.accumulate(stretch * new_run) + 1
            rows.columns["@part"] = Cells.of(part, ["", *map(str, range(1, part.max() + 1))])

    def practice(self) -> tuple[Mask, str] | None:
        """Trials between a screen tagged as practice and one tagged as the test."""
        rows = self.rows
        screens = ~rows.live & ~rows.gaps
        for name in (name for name in rows.own if v.matches(v.NAMES.tags, name)):
            opens = rows[name].where(lambda text: v.is_practice(text) and not _ends(text))
            closes = rows[name].where(
                lambda text: _ends(text) if v.is_practice(text) else _TEST.match(v.key(text))
            )
            if (opens & rows.live).any():  # the trials themselves say which are practice
                return None
            marks = np.flatnonzero(((opens | closes) & screens)[self.in_order])
            found = rows.nothing
            for start, end in pairwise(marks):
                stretch = self.in_order[start : end + 1]
                found[stretch] |= opens[stretch[0]] and len(set(self.runs[stretch[[0, -1]]])) == 1
            if (found := found & ~closes & rows.live).any():
                return found, f"the trials between the practice and test screens in {name}"
        return None


def _ends(text: str) -> bool:
    return bool({"end", "over", "done", "finished", "complete"} & set(v.words(text)))
