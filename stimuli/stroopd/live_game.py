"""A Stroop'd game with its bots' coming actions. The caller supplies the time."""

from collections.abc import Iterator, Sequence
from random import Random

from .bots import Bot, Level
from .game import Game
from .rules import Action, Timed, Verb

FIRST_FLIP_MS = (1800, 3000)  # varied, so that the first card cannot be timed
FLIP_MS = 2000
LAST_CHALLENGE_MS = 3000


class LiveGame:
    """A game with its bots, and a dealer who turns up cards unasked. A person's level is None."""

    def __init__(self, game: Game, levels: Sequence[Level | None]) -> None:
        self.game = game
        self._chance = Random(f"{game.seed}/table")
        self._bots = {
            seat: Bot(level, Random(f"{game.seed}/bot {seat}"))
            for seat, level in enumerate(levels)
            if level
        }
        self._coming: list[Timed] = []

    @property
    def next(self) -> Timed | None:
        """What happens next unless a person acts first. None if the table waits for them."""
        return min(self._coming, key=lambda timed: timed.time_ms, default=None)

    @property
    def challenge(self) -> Action | None:
        """The challenge that a bot is about to make."""
        return next((a for _, a in sorted(self._coming) if a.verb is Verb.CHALLENGE), None)

    def apply(self, action: Action) -> None:
        """Play `action`, and drop the coming actions that it outdates. Call `look` afterwards."""
        self.game = self.game.apply(action)
        if action.verb is Verb.TOUCH:
            self._coming = [timed for timed in self._coming if timed.action != action]
        elif action.verb is Verb.DRAW and self.game.open_play and not self.game.outcome:
            self._coming = [t for t in self._coming if t.action.verb is Verb.CHALLENGE]
        else:
            self._coming = []

    def look(self, now_ms: float) -> None:
        """Let each bot that has no action coming decide on one."""
        game = self.game
        if game.outcome or (game.top is None and self._coming):
            return
        busy = {action.seat for _, action in self._coming}
        for seat, bot in self._bots.items():
            if seat not in busy and (intention := bot.decide(game.view(seat))):
                self._coming.append(Timed(now_ms + intention.after_ms, intention.action))
        if game.claimant is not None:
            claim = Action(Verb.CLAIM, game.claimant, None, game.showing)
            self._coming.append(Timed(now_ms + LAST_CHALLENGE_MS, claim))
        elif game.needs_flip:
            wait = FLIP_MS if game.top else self._chance.uniform(*FIRST_FLIP_MS)
            flip = Action(Verb.FLIP, game.dealer, None, game.showing)
            self._coming.append(Timed(now_ms + wait, flip))

    def postpone(self, by_ms: float) -> None:
        self._coming = [Timed(time_ms + by_ms, action) for time_ms, action in self._coming]

    def play_out(self) -> Iterator[Timed]:
        """Let a table of bots play to the end, without waiting."""
        self.look(0)
        while timed := self.next:
            self.apply(timed.action)
            yield timed
            self.look(timed.time_ms)
