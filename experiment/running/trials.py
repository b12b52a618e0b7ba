"""The one trial loop: blank, fixation, stimulus, response, row. It knows no task."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from itertools import groupby

from ...stimuli.scoring import Outcome
from ...stimuli.tasks.trial import Trial
from ..design.dealing import Run
from ..logformat.markers import Marker
from ..logformat.table import Cell, Row
from ..logformat.trials import trial_facts, trial_row
from .frontend import Paused, Press, Screen, Stopped
from .screens import Blank, Feedback, TrialScreen
from .session import Session

# How long after a response a second key still counts as pressed with it.
TOGETHER_MS = 20
# Feedback on an error has more to read, and stays this many times as long.
ERROR_FEEDBACK = 2.5
# A picture that follows the stimulus is drawn this long before it is due.
_DRAWING_MS = 25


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
        session, self._table = self.session, self.session.log.trials
        rows = [row for row in session.earlier(self._table) if row["step"] == session.step]
        blocks = [list(block) for _, block in groupby(rows, lambda row: row["block"])]
        done = blocks[self.index] if self.index < len(blocks) else []
        self._block = done[0]["block"] if done else None
        self.verdicts = [bool(row["correct"]) for row in done if row["phase"] != "warmup"]
        self._key_map = session.key_map(self.run.task, teaching=self.phase == "practice")
        self._previous: Row | None = None
        self._blank_onset = 0.0

    @property
    def finished(self) -> bool:
        return len(self.verdicts) >= len(self.run.trials)

    def screens(self) -> list[Screen]:
        """Everything the run will show, to be built beforehand."""
        frames = [(t, at) for t in (*self.run.trials, self._warmup(0)) for at in t.times_ms]
        different = {trial.picture(at_ms): (trial, at_ms) for trial, at_ms in frames}
        shown = (self._screen(*frame) for frame in different.values())
        return [Blank(self._key_map), Blank(self._key_map, fixation=True), *shown]

    def play(self) -> list[bool]:
        """Show the remaining trials. Return the verdict on every trial but the warm-ups."""
        while not self.finished:
            try:
                self.play_on()
            except Paused:
                self.session.pause()
        return self.verdicts

    def play_on(self) -> None:
        """Show trials until the run is finished or `Paused` is raised."""
        session, frontend = self.session, self.session.frontend
        frontend.prepare(*self.screens())
        self._block = self._block or session.next_number(self._table, "block")
        self._previous = None
        self._blank_onset = frontend.show(Blank(self._key_map))
        frontend.disturbances()
        if self.run.warmup or (session.after_gap and self.phase == "test"):
            self._trial(self._warmup(len(self.verdicts)), None)
        while not self.finished:
            self._trial(self.run.trials[len(self.verdicts)], len(self.verdicts) + 1)

    def _warmup(self, position: int) -> Trial:
        """The trial that was dealt before this one, so that a gap does not upset the balance."""
        if position == 0 and self.run.warmup:
            return self.run.warmup
        return self.run.trials[position - 1]

    def _screen(self, trial: Trial, at_ms: float, facts: Row | None = None) -> TrialScreen:
        return TrialScreen(trial, self._key_map, self.run.task, facts or {}, at_ms)

    def _trial(self, trial: Trial, position: int | None) -> None:
        session, frontend = self.session, self.session.frontend
        cells: Row = {
            **self.cells,
            "phase": "warmup" if position is None else self.phase,
            "step": session.step,
            "block": self._block,
            "block_type": self.run.block_type,
            "position": position,
            "after_gap": session.after_gap,
        }
        keys = [self._key_map.key(response) for response in trial.responses]
        onset, fixation_ms = self._lead_in(trial, trial_facts(trial, self._previous) | cells)
        session.mark(trial.marker, onset)
        press = self._await_response(trial, keys, onset)
        response = self._key_map.response(press.key) if press else None
        row = trial_row(trial, response, press and press.time_ms - onset, self._previous, cells)
        session.mark(_marker(row), press.time_ms if press else None)
        extra_presses, interruption = self._listen_on(press, keys)
        row |= asdict(frontend.disturbances()) | {
            "trial": session.next_number(self._table, "trial"),
            "response_key": press.key if press else None,
            "onset_ms": session.clock(onset),
            "fixation_ms": fixation_ms,
            "extra_presses": extra_presses,
        }
        session.log.write(self._table, row)
        session.after_gap = False
        self._previous = row
        if position is not None:
            self.verdicts.append(bool(row["correct"]))
        if interruption:
            raise interruption
        self._clear(trial, row)

    def _lead_in(self, trial: Trial, facts: Row) -> tuple[float, float]:
        """Show everything up to the stimulus. Return its onset, and how long the cross was up."""
        frontend = self.session.frontend
        fixation = due = self._blank_onset + (trial.blank_ms or 0)
        if trial.fixation_ms:
            fixation = frontend.show(Blank(self._key_map, fixation=True), due)
            due = fixation + trial.fixation_ms
        first, *later = (at_ms for at_ms in trial.times_ms if at_ms <= 0)
        onset = start = frontend.show(self._screen(trial, first, facts), due)
        for at_ms in later:
            onset = frontend.show(self._screen(trial, at_ms, facts), start + at_ms - first)
        return onset, start - fixation if trial.fixation_ms else 0

    def _await_response(self, trial: Trial, keys: list[str], onset: float) -> Press | None:
        frontend, deadline = self.session.frontend, trial.deadline_ms or 0
        for at_ms in (at_ms for at_ms in trial.times_ms if 0 < at_ms < deadline):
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
        frontend, feedback_ms = self.session.frontend, self.session.protocol.timing.feedback_ms
        due = None
        if self.phase == "practice" and feedback_ms:
            due = frontend.show(self._feedback(trial, row))
            due += feedback_ms * (1 if row["correct"] else ERROR_FEEDBACK)
            self.session.sync()
        self._blank_onset = frontend.show(Blank(self._key_map), due)
        self.session.sync()

    def _feedback(self, trial: Trial, row: Row) -> Feedback:
        text, key_map = self.session.language.text, self._key_map
        if row["correct"]:
            return Feedback(key_map, text("feedback.correct"))
        advice = self.run.task.advice(trial, key_map.label(trial.answer) if trial.answer else "")
        name = "slow" if row["outcome"] is Outcome.TIMEOUT else "wrong"
        return Feedback(key_map, text(f"feedback.{name}"), advice, trial.answer)


def _marker(row: Row) -> Marker:
    if row["outcome"] is Outcome.TIMEOUT:
        return Marker.TIMEOUT
    return Marker.CORRECT if row["correct"] else Marker.ERROR
