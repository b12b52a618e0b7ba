"""When a block begins: after its page, on the scanner's key, or at the end of a rest."""

from collections.abc import Sequence
from dataclasses import replace

from ..design.trial_steps import Block, CardList, Rest, Scanner
from ..logformat.markers import Marker
from ..records.log import timestamp
from .frontend import Paused, Screen
from .instructions import opening
from .screens import Blank, Page
from .session import Session


def block_start(session: Session, page: Page, screens: Sequence[Screen]) -> float | None:
    """Lead up to a block, and return when it is due. None means at once."""
    if session.scanner and session.scan_zero_ms is None:
        return _await_scanner(session, session.scanner, page, screens)
    if session.due_ms is not None and isinstance(session.steps[session.step - 2], Rest):
        session.frontend.prepare(*screens)
        return session.due_ms
    session.page(page, meanwhile=screens)
    return None


def run_rest(session: Session, step: Rest) -> None:
    frontend, later = session.frontend, session.steps[session.step :]
    block = next((each for each in later if isinstance(each, Block | CardList)), None)
    if session.scanner and session.scan_zero_ms is None and block:
        session.due_ms = _await_scanner(session, session.scanner, opening(session, block, ""), ())
    onset = frontend.show(Page("", step.text, keys=()) if step.text else Blank(fixation=True))
    session.due_ms = (onset if session.due_ms is None else session.due_ms) + 1000 * step.duration_s
    # A block that follows does the waiting itself, and builds its pictures meanwhile.
    if not later or later[0] is not block:
        try:
            frontend.next_press((), onset, session.due_ms)
        except Paused:
            session.pause()
            session.due_ms = None


def _await_scanner(
    session: Session, scanner: Scanner, page: Page, screens: Sequence[Screen]
) -> float:
    """Show the rule until the scanner's key, which is time zero. Only that key goes on."""
    waiting = session.language.text("scanner.waiting")
    page = replace(page, prompt=waiting, keys=scanner.keys(), mouse=False)
    press = session.press_on(page, meanwhile=screens)
    for _ in range(scanner.skip):
        press = session.press_on(page)
    session.mark(Marker.SCANNER, press.time_ms)
    session.scan_zero_ms = press.time_ms
    scan = {"step": session.step, "time": timestamp(), "onset_ms": session.clock(press.time_ms)}
    session.log.record.setdefault("scans", []).append(scan)
    session.log.save()
    return press.time_ms
