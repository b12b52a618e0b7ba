"""How a run of trials is going: its points, its time, and the words for both."""

from dataclasses import dataclass
from math import ceil, inf
from statistics import fmean

from ...stimuli.language import Language
from ..design.trial_steps import TrialStep
from ..logformat.table import Row


def earned(step: TrialStep, row: Row) -> Row:
    """The cell with a trial's points, if its step has any. A missed trial costs nothing."""
    if not step.is_scored() or row["phase"] == "warmup":
        return {}
    if row["correct"]:
        return {"earned": int(row.get("points") or step.points * ("points" not in row))}
    return {"earned": -step.penalty if row["response"] else 0}


@dataclass
class Score:
    """`rows` are the run's trials so far, without warm-ups."""

    step: TrialStep
    language: Language
    rows: list[Row]

    def time_left_ms(self) -> float:
        """What a timed run has left after its last row. A pause or a crash uses none of it."""
        if not self.step.duration_s:
            return inf
        return 1000 * self.step.duration_s - float((self.rows and self.rows[-1]["elapsed_ms"]) or 0)

    def elapsed(self, left_ms: float) -> Row:
        return {"elapsed_ms": 1000 * self.step.duration_s - left_ms} if self.step.duration_s else {}

    def status(self, left_ms: float) -> str:
        """The line above the trials of a timed run."""
        time = self.language.text("score.time", seconds=max(0, ceil(left_ms / 1000)))
        return "        ".join([*self._points(), time])

    def summary(self) -> str:
        lines = self._points()
        if self.rows:
            accuracy = round(100 * fmean(bool(row["correct"]) for row in self.rows))
            lines.append(self.language.text("score.accuracy", percent=accuracy))
        if times := [float(r["rt_ms"] or 0) for r in self.rows if r["correct"] and r["response"]]:
            lines.append(self.language.text("score.speed", ms=round(fmean(times))))
        return "\n".join(lines)

    def _points(self) -> list[str]:
        points = str(sum(int(row.get("earned") or 0) for row in self.rows)).replace("-", "−")
        return [self.language.text("score.points", points=points)] * self.step.is_scored()
