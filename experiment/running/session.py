"""A session in progress: what its steps have to work with."""

from collections.abc import Iterable
from datetime import datetime

from ...stimuli.errors import StrooplabError
from ...stimuli.language import Language
from ...stimuli.tasks.task import WIDESCREEN
from ..design.counterbalance import group_in, groups_of
from ..design.protocol import Protocol
from ..design.steps import Step
from ..design.trial_steps import Block, CardList, Rest, Scanner
from ..logformat.markers import Marker
from ..logformat.table import Row, Table
from ..records.log import SessionLog, timestamp
from .frontend import FrontEnd, Paused, Press, Screen, Stopped
from .markers import Markers
from .screens import Page
from .seat import Seat


def confirm_stop(frontend: FrontEnd, language: Language) -> None:
    """Show the pause screen. Return on Space; raise `Stopped` on a second Escape."""
    page = Page(
        language.text("pause.title"), language.text("pause.text"), language.text("pause.prompt")
    )
    try:
        frontend.next_press(page.keys, frontend.show(page))
    except Paused:
        raise Stopped("escape") from None


class Session(Seat):
    """A seat at a front end, with its log."""

    def __init__(
        self, protocol: Protocol, frontend: FrontEnd, log: SessionLog, markers: Markers
    ) -> None:
        self.frontend, self.log, self.markers = frontend, log, markers
        if (group := group_in(groups_of(protocol), log.record)) is None:
            raise StrooplabError(f'{log.path()}: "group" was changed. Restore it from a backup.')
        station = frontend.describe()
        width, height = station.get("screen_size", (WIDESCREEN, 1))
        seed, printed = log.record["seed"], station.get("key_labels")
        super().__init__(protocol, group, seed, width / height, printed)
        # The scanner step that the running block belongs to, and when its trigger came.
        self.scanner: Scanner | None = None
        self.scan_zero_ms: float | None = None
        # When the last block or rest was due to end, until a step of another kind comes.
        self.due_ms: float | None = None
        # Whether a pause or a restart lies between the last row and the next. Its writer clears it.
        self.after_gap = self.log.resumed
        self._numbers: dict[tuple[str, str], int] = {}
        self._earlier: dict[str, list[Row]] = {}
        self._zero_ms = self.frontend.now()
        if self.log.resumed:
            away = datetime.now().astimezone() - datetime.fromisoformat(self.log.record["started"])
            self._zero_ms -= max(0, away.total_seconds() * 1000)

    def enter(self, number: int, step: Step) -> None:
        super().enter(number, step)
        if not isinstance(step, Block | CardList | Rest):
            self.scanner = step if isinstance(step, Scanner) else None
            self.scan_zero_ms = self.due_ms = None

    def onset_cells(self, onset_ms: float) -> Row:
        cells: Row = {"onset_ms": self.clock(onset_ms)}
        if self.scan_zero_ms is not None:
            scan = len(self.log.record["scans"])
            cells |= {"scan": scan, "scan_onset_ms": onset_ms - self.scan_zero_ms}
        return cells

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
        return self.press_on(page, meanwhile).key

    def press_on(self, page: Page, meanwhile: Iterable[Screen] = ()) -> Press:
        while True:
            try:
                onset = self.frontend.show(page)
                self.frontend.prepare(*meanwhile)
                if press := self.frontend.next_press(page.keys, onset):
                    return press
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
