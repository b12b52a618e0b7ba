"""A session in progress: what its steps have to work with."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from random import Random

from ...stimuli.language import Language
from ...stimuli.tasks.task import Task
from ..design.counterbalance import groups_of, seeded
from ..design.dealing import Run, deal, trial_stream
from ..design.keys import key_label
from ..design.protocol import Protocol
from ..design.steps import Step
from ..logformat.markers import Marker
from ..logformat.table import Row, Table
from ..records.log import SessionLog, timestamp
from .frontend import FrontEnd, Paused, Screen, Stopped
from .markers import Markers
from .screens import KeyMap, Page


def confirm_stop(frontend: FrontEnd, language: Language) -> None:
    """Show the pause screen. Return on Space; raise `Stopped` on a second Escape."""
    page = Page(
        language.text("pause.title"), language.text("pause.text"), language.text("pause.prompt")
    )
    try:
        frontend.next_press(page.keys, frontend.show(page))
    except Paused:
        raise Stopped("escape") from None


@dataclass
class Session:
    """`step` is the number of the running step; `part` and `parts` are the progress bar's."""

    protocol: Protocol
    frontend: FrontEnd
    log: SessionLog
    markers: Markers = field(default_factory=Markers)
    step: int = 0
    part: int = 0
    parts: int = 0

    def __post_init__(self) -> None:
        self.language = self.protocol.load_language()
        self.group = groups_of(self.protocol)[self.log.record["group"] - 1]
        self._printed = {**self.frontend.describe().get("key_labels", {})}
        self._printed |= self.protocol.key_labels
        # Whether a pause or a restart lies between the last row and the next. Its writer clears it.
        self.after_gap = self.log.resumed
        self._numbers: dict[tuple[str, str], int] = {}
        self._earlier: dict[str, list[Row]] = {}
        self._zero_ms = self.frontend.now()
        if self.log.resumed:
            away = datetime.now().astimezone() - datetime.fromisoformat(self.log.record["started"])
            self._zero_ms -= max(0, away.total_seconds() * 1000)

    def rng(self, *labels: object) -> Random:
        """Chance for one use in this step, the same again when the session is resumed."""
        return seeded(self.log.record["seed"], self.step, *labels)

    def deal(self, step: Step, *attempt: int) -> Run:
        stream = trial_stream(self.log.record["seed"], self.step, *attempt)
        return deal(self.protocol, step, self.group, stream)

    def task(self, rule: str) -> Task:
        return self.protocol.task(rule, self.group.key_map)

    def key_map(self, task: Task, teaching: bool = True) -> KeyMap:
        """With `teaching`, each key shows what it stands for."""
        return KeyMap.of(task, self.key_label, teaching)

    def key_label(self, key: str) -> str:
        return key_label(key, self.language, self._printed)

    def clock(self, time_ms: float) -> float:
        """A time of the front end, counted from the start of the session."""
        return time_ms - self._zero_ms

    def earlier(self, table: Table) -> list[Row]:
        """The rows that were written before the session was resumed."""
        if table.name not in self._earlier:
            self._earlier[table.name] = self.log.rows(table) if self.log.resumed else []
        return self._earlier[table.name]

    def next_number(self, table: Table, column: str) -> int:
        """Count on from the highest value in this column."""
        key = table.name, column
        if key not in self._numbers:
            used = (row[column] for row in self.earlier(table))
            self._numbers[key] = max((n for n in used if isinstance(n, int)), default=0)
        self._numbers[key] += 1
        return self._numbers[key]

    def mark(self, code: int, time_ms: float | None = None) -> None:
        """Send an event marker for something that happened at `time_ms`, or just now."""
        age_ms = 0 if time_ms is None else self.frontend.now() - time_ms
        self.markers.send(code, age_ms)

    def sync(self) -> None:
        """Carry everything to the disk. Call it after each row, while nothing is being timed."""
        self.log.sync()
        if self.frontend.describe().get("keyboard_backend") == "window":
            self._note_coarse_timing()
        if lost := self.markers.take_lost():
            trial = self._numbers.get(("trials", "trial"))
            where = {"time": timestamp(), "step": self.step, "trial": trial}
            self.log.record.setdefault("markers_lost", []).extend(loss | where for loss in lost)
            self.log.save()

    def _note_coarse_timing(self) -> None:
        """The keyboard can fall back after the session file was first written."""
        if self.log.record.get("keyboard_backend") != "window":
            self.log.record["keyboard_backend"] = "window"
            self.log.record["coarse_from_trial"] = self._numbers.get(("trials", "trial"))
            self.log.save()

    def page(self, page: Page, meanwhile: Iterable[Screen] = ()) -> str:
        """Show `page` until one of its keys, which is returned. `meanwhile` is built behind it."""
        while True:
            try:
                onset = self.frontend.show(page)
                self.frontend.prepare(*meanwhile)
                if press := self.frontend.next_press(page.keys, onset):
                    return press.key
            except Paused:
                self.pause()

    def pause(self) -> None:
        """Answer `Paused`: return when the session goes on, or raise `Stopped`."""
        self.mark(Marker.PAUSE)
        self.note_gap("pause")
        confirm_stop(self.frontend, self.language)
        self.mark(Marker.CONTINUE)
        self.frontend.disturbances()

    def note_gap(self, reason: str, **details: object) -> None:
        self.after_gap = True
        gap = {"reason": reason, "time": timestamp(), "step": self.step, **details}
        self.log.record["gaps"].append(gap)
        self.log.save()
