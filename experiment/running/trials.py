"""The one trial loop: blank, fixation, stimulus, response, row. It knows no task."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby, islice
from math import inf

from ...stimuli.scoring import Outcome
from ...stimuli.tasks.trial import Trial
from ..design.dealing import Run
from ..design.timing import ERROR_FEEDBACK
from ..logformat.markers import Marker
from ..logformat.table import Cell, Row
from ..logformat.trials import trial_facts, trial_row
from .frontend import Paused, Press, Screen, Stopped
from .score import Score, earned
from .screens import Blank, Feedback, TrialScreen
from .session import Session

# How long after a response a second key still counts as pressed with it.
TOGETHER_MS = 20
# A picture that follows the stimulus is drawn this long before it is due.
_DRAWING_MS = 25
# So many different pictures are built before a run. More would not stay in memory, so the others
# are built in the blank before their trial.
_BUILT_AHEAD = 100


@dataclass
class TrialLoop:
    """A run of trials in a session, which `play` takes up wherever it was left.

    `index` says which of its step's runs this is, from 0. `cells` go into each of its rows.
    """

    session: Session
    run: Run
    phase: str = "test"
    index: int = 0
    cells: Mapping[str, Cell] = field(default_factory=dict)

    def __post_init__(self) -> None:
        session, run, self._table = self.session, self.run, self.session.log.trials
        rows = [row for row in session.earlier(self._table) if row["step"] == session.step]
        blocks = [list(block) for _, block in groupby(rows, lambda row: row["block"])]
        done = blocks[self.index] if self.index < len(blocks) else []
        self._block = done[0]["block"] if done else None
        self.score = Score(run.step, session.language, [r for r in done if r["phase"] != "warmup"])
        self._is_over = self.index + 1 < len(blocks)
        self._key_map = session.key_map(run.task, self.phase == "practice", run.step.mouse)
        self._previous: Row | None = None
        # When the screen went blank, when the next trial is due to begin, and when time is up.
        self._blank_onset = self._start = 0.0
        self._end = inf
        frames = ((t, at_ms) for t in (*run.trials, self._warmup(0)) for at_ms in t.times_ms)
        self._pictures = {trial.picture(at_ms): (trial, at_ms) for trial, at_ms in frames}

    @property
    def finished(self) -> bool:
        return self._is_over or len(self.score.rows) >= len(self.run.trials)

    def screens(self) -> list[Screen]:
        """What the run will show, to be built beforehand."""
        shown = (self._screen(*frame) for frame in islice(self._pictures.values(), _BUILT_AHEAD))
        return [self._blank(), self._blank(fixation=True), *shown]

    def play(self, start_ms: float | None = None) -> list[bool]:
        """Show the remaining trials. Return the verdict on every trial but the warm-ups."""
        while not self.finished:
            try:
                self.play_on(start_ms)
            except Paused:
                self.session.pause()
                start_ms = None
        return [bool(row["correct"]) for row in self.score.rows]

    def play_on(self, start_ms: float | None = None) -> None:
        """Show trials, from `start_ms` or from now, until all are done or `Paused` is raised."""
        session, frontend, rows = self.session, self.session.frontend, self.score.rows
        if start_ms is None:
            frontend.prepare(*self.screens())
        self._block = self._block or session.next_number(self._table, "block")
        self._previous, self._end = None, inf
        self._blank_onset = frontend.show(self._blank(), start_ms)
        self._start = self._blank_onset if start_ms is None else start_ms
        self._end = self._start + self.score.time_left_ms()
        frontend.disturbances()
        if self.run.warmup or (session.after_gap and self.phase == "test" and self._end == inf):
            self._trial(self._warmup(len(rows)), None)
        while not self.finished:
            self._trial(self.run.trials[len(rows)], len(rows) + 1)
        session.due_ms = min(self._start, self._end)
        if self.run.timing.trial_ms:
            frontend.show(self._blank(), session.due_ms)

    def _warmup(self, position: int) -> Trial:
        """The trial that was dealt before this one, so that a gap does not upset the balance."""
        if position == 0 and self.run.warmup:
            return self.run.warmup
        return self.run.trials[position - 1]

    def _status(self) -> str:
        if not self.run.step.duration_s:
            return ""
        left_ms = self._end - self.session.frontend.now()
        return self.score.status(self.score.time_left_ms() if left_ms == inf else left_ms)

    def _blank(self, fixation: bool = False) -> Blank:
        return Blank(self._key_map, fixation, self._status())

    def _screen(self, trial: Trial, at_ms: float, facts: Row | None = None) -> TrialScreen:
        return TrialScreen(trial, self._key_map, self.run.task, facts or {}, at_ms, self._status())

    def _trial(self, trial: Trial, position: int | None) -> None:
        session, frontend = self.session, self.session.frontend
        cells: Row = {
            **self.cells,
            "phase": "warmup" if position is None else self.phase,
            "step": session.step,
            "block": self._block,
            "block_type": self.run.block_type,
            "position": position,
            "arm": session.group.arm or None,
            "after_gap": session.after_gap,
        }
        keys = [self._key_map.key(response) for response in trial.responses]
        onset, measured = self._lead_in(trial, trial_facts(trial, self._previous) | cells)
        session.mark(trial.marker, onset)
        press = self._await_response(trial, keys, onset)
        if press is None and self._end < onset + (trial.deadline_ms or 0):
            self._is_over = True  # Time ran out on the run, so this trial was not missed.
            return
        response = self._key_map.response(press.key) if press else None
        row = trial_row(trial, response, press and press.time_ms - onset, self._previous, cells)
        session.mark(_marker(row), press.time_ms if press else None)
        extra_presses, interruption = self._listen_on(press, keys)
        row |= vars(frontend.disturbances()) | measured | session.onset_cells(onset)
        feedback_ms = self.run.timing.feedback_ms * self.run.step.feedback
        row |= earned(self.run.step, row) | self.score.elapsed(
            self._end - frontend.now() - feedback_ms
        )
        row["trial"] = session.next_number(self._table, "trial")
        row["response_key"] = press and (press.key if press.by == "key" else press.by)
        session.log.write(self._table, row | {"extra_presses": extra_presses})
        session.after_gap, self._previous = False, row
        self.score.rows += [row] * (position is not None)
        if interruption:
            raise interruption
        self._clear(trial, row)

    def _lead_in(self, trial: Trial, facts: Row) -> tuple[float, Row]:
        """Show everything up to the stimulus. Return its onset, and the measured times before."""
        frontend = self.session.frontend
        if len(self._pictures) > _BUILT_AHEAD:
            frontend.prepare(*(self._screen(trial, at_ms) for at_ms in trial.times_ms))
        due, fixation = self._start + (trial.blank_ms or 0), None
        if trial.fixation_ms:
            fixation = frontend.show(self._blank(fixation=True), due)
            # Trials of a fixed length keep to the run's schedule, so lateness never adds up.
            due = (due if trial.length_ms else fixation) + trial.fixation_ms
        first, *later = (at_ms for at_ms in trial.times_ms if at_ms <= 0)
        onset = start = frontend.show(self._screen(trial, first, facts), due)
        for at_ms in later:
            onset = frontend.show(self._screen(trial, at_ms, facts), start + at_ms - first)
        fixation = start if fixation is None else fixation
        return onset, {"blank_ms": fixation - self._blank_onset, "fixation_ms": start - fixation}

    def _await_response(self, trial: Trial, keys: list[str], onset: float) -> Press | None:
        frontend, deadline = self.session.frontend, min(trial.deadline_ms or 0, self._end - onset)
        # A timed run also redraws at each second of its clock.
        first = int(self._end - onset + 2 * _DRAWING_MS) % 1000 if self._end < inf else None
        ticks = () if first is None else range(first, int(deadline), 1000)
        for at_ms in sorted(at for at in {*trial.times_ms, *ticks} if 0 < at < deadline):
            if press := frontend.next_press(keys, onset, onset + at_ms - _DRAWING_MS):
                return press
            frontend.show(self._screen(trial, at_ms), onset + at_ms)
        return frontend.next_press(keys, onset, onset + deadline)

    def _listen_on(self, press: Press | None, keys: list[str]) -> tuple[int, Exception | None]:
        """Count keys that went down with the response. An interruption waits for the row."""
        count, listen = 0, self.session.frontend.next_press
        try:
            while press and listen(keys, press.time_ms, press.time_ms + TOGETHER_MS):
                count += 1
        except (Paused, Stopped) as interruption:
            return count, interruption
        return count, None

    def _clear(self, trial: Trial, row: Row) -> None:
        """Take the stimulus away, and use the blank or the feedback to reach the disk."""
        frontend, due = self.session.frontend, None
        if self.run.step.feedback and (feedback_ms := self.run.timing.feedback_ms):
            feedback = self._feedback(trial, row)
            due = frontend.show(feedback) + feedback_ms * (ERROR_FEEDBACK if feedback.advice else 1)
            self.session.sync()
        self._blank_onset = frontend.show(self._blank(), due)
        self._start = self._start + trial.length_ms if trial.length_ms else self._blank_onset
        self._is_over = self._start >= self._end
        self.session.sync()

    def _feedback(self, trial: Trial, row: Row) -> Feedback:
        key_map, slow = self._key_map, row["outcome"] is Outcome.TIMEOUT
        name = "correct" if row["correct"] else "slow" if slow else "wrong"
        verdict = self.session.language.text(f"feedback.{name}")
        if points := row.get("earned"):
            verdict += f"  {points:+}".replace("-", "−")
        if row["correct"] or self.phase != "practice":
            return Feedback(key_map, verdict, status=self._status())
        advice = self.run.task.advice(trial, key_map.label(trial.answer) if trial.answer else "")
        return Feedback(key_map, verdict, advice, trial.answer, self._status())


def _marker(row: Row) -> Marker:
    if row["outcome"] is Outcome.TIMEOUT:
        return Marker.TIMEOUT
    return Marker.CORRECT if row["correct"] else Marker.ERROR
