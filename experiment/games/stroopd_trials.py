"""The person's reactions to top cards, and their rows in `_trials.csv`."""

from dataclasses import dataclass
from statistics import median

from ...stimuli.stroopd.cards import Card, Colour
from ...stimuli.tasks.stroopd.task import card_trial
from ..logformat.table import Row
from ..logformat.trials import TRIALS, trial_row
from ..running.frontend import Press
from . import keys
from .game_session import GameSession
from .stroopd_screens import artwork


@dataclass
class TopCard:
    """A card while it is on top. `sight` is logged with the next response: new, seen or own."""

    number: int
    card: Card | None
    onset_ms: float
    sight: str
    response: Colour | None = None

    def take_sight(self) -> str:
        sight = self.sight
        self.mark_seen()
        return sight

    def mark_seen(self) -> None:
        if self.sight == "new":
            self.sight = "seen"

    def rt_ms(self, press: Press) -> float | None:
        is_after = self.card is not None and press.time_ms >= self.onset_ms
        return round(press.time_ms - self.onset_ms, 3) if is_after else None


class Trials:
    """The first colour pressed to each card is a trial: a test if it was new, else a warm-up.

    A click's time includes moving the mouse, so it is never a test. The cards between two trials
    are other players', so no trial has a predecessor.
    """

    def __init__(self, session: GameSession) -> None:
        self._session = session
        self._count = 0
        self._times: list[float] = []

    def add(self, showing: TopCard, press: Press, sight: str, disturbances: Row) -> None:
        card, rt_ms, colour = showing.card, showing.rt_ms(press), keys.COLOURS[press.key]
        if card is None or rt_ms is None or showing.response:
            return
        showing.response = colour
        self._count += 1
        hand = {"hand": "patches", "hand_order": " ".join(keys.COLOURS.values())}
        trial = card_trial(card, artwork(card), str(card.word), self._session.language, hand)
        is_test = sight == "new" and press.by == "key"
        cells = disturbances | {
            "phase": "test" if is_test else "warmup",
            "step": 1,
            "block": self._session.game,
            "block_type": "mixed",
            "trial": self._count,
            "response_key": press.logged,
            "onset_ms": self._session.clock(showing.onset_ms),
        }
        row = trial_row(trial, colour, rt_ms, None, cells)
        self._session.log.write(TRIALS, row)
        if sight == "new" and row["correct"]:
            self._times.append(rt_ms)

    def take_median_ms(self) -> int | None:
        """The median time of right answers to new cards, since this was last asked."""
        times, self._times = self._times, []
        return round(median(times)) if times else None
