"""One volunteer after another, at one window."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from ..design.protocol import Protocol
from ..logformat.codebook import write_codebook
from ..logformat.table import Row
from ..procedure import run_protocol
from ..records.disk import read_trials
from ..records.enrolment import enrol, peers
from ..records.stations import offer_id
from ..records.study import Study
from ..running.frontend import FrontEnd, Paused, Stopped
from ..running.screens import Page
from .results import Analyst, Result
from .rounds import INK, MIXED, Round
from .screens import result_page, welcome


class Demo:
    """The running plot shows every demo in the study's folder, as `analyze` would."""

    def __init__(
        self,
        study: Study,
        protocols: Mapping[Round, Protocol],
        analyst: Analyst,
        announce: Callable[[str, Round, Result | None], None],
    ) -> None:
        self._study = study
        self._protocols = protocols
        self._analyst = analyst
        self._announce = announce
        self._language = protocols[INK].load_language()
        earlier = peers(study, protocols[INK], "demo", pilot=False)
        kept = (record for record in earlier if not record.get("dropped"))
        self._rows = [row for record in kept for row in read_trials(study.folder, record)]

    def run(self, frontend: FrontEnd, coarse: bool = False) -> None:
        """Go on until someone presses Escape or closes the window."""
        with suppress(Paused, Stopped):
            _ask(frontend, welcome(self._language, coarse))
            while True:
                with offer_id(self._study) as volunteer:
                    if self._play(frontend, volunteer, INK) == "space":
                        self._play(frontend, volunteer, MIXED)

    def _play(self, frontend: FrontEnd, volunteer: str, played: Round) -> str | None:
        """Play a round and show its result. Return the key that left the result."""
        protocol = self._protocols[played]
        with enrol(protocol, self._study, volunteer, played.session) as log:
            write_codebook(self._study.folder)
            run_protocol(protocol, log, frontend, closing=False)
            rows = log.rows(log.trials)
        people = self._analyst.people([*self._of(played), *rows], played)
        self._announce(volunteer, played, people.get(volunteer))
        dropped = False
        while True:
            kept = {who: own for who, own in people.items() if not (dropped and who == volunteer)}
            summary, last = self._analyst.pool(kept), played is MIXED
            page = result_page(self._language, played, summary, volunteer, last, dropped)
            if (key := _ask(frontend, page)) != "backspace":
                self._rows += [] if dropped else rows
                return key
            log.record["dropped"] = dropped = not dropped
            log.save()

    def _of(self, played: Round) -> list[Row]:
        block_type = "mixed" if played is MIXED else "pure"
        return [row for row in self._rows if row["block_type"] == block_type]


def _ask(frontend: FrontEnd, page: Page) -> str | None:
    press = frontend.next_press(page.keys, frontend.show(page))
    return press.key if press else None
