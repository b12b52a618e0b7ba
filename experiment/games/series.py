"""A series of games: its settings, and playing it with a person or among bots alone."""

import hashlib
import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.language import Language
from ...stimuli.skipbo import bots as skipbo_bots
from ...stimuli.skipbo.match import Match
from ...stimuli.skipbo.rules import Rules
from ...stimuli.stroopd import bots as stroopd_bots
from ...stimuli.stroopd.game import deal
from ...stimuli.stroopd.live_game import LiveGame
from ...stimuli.stroopd.rules import hand_size
from ..logformat.games import SKIPBO, STROOPD
from ..records.log import SessionLog
from ..records.study import Study
from ..running.frontend import FrontEnd
from . import skipbo_rules_screen, stroopd_screens
from .game_session import GameSession
from .skipbo import play_skipbo
from .stroopd import play_stroopd

GAMES = ("stroopd", "skipbo")
PROTOCOL = "play"

Winners = tuple[int, ...]


@dataclass(frozen=True)
class Series:
    """The options of `strooplab play`. `levels` has one for all bots, or one for each seat."""

    game: str
    seed: int
    players: int
    levels: tuple[str, ...]
    games: int | None = None
    short: bool = False
    partners: bool = False
    match: bool = False

    def __post_init__(self) -> None:
        if self.game not in GAMES:
            raise StrooplabError(f'There is no game "{self.game}". {suggest(self.game, GAMES)}')
        if self.game == "skipbo":
            self._match()
        else:
            hand_size(self.players)
            for option in ("short", "partners", "match"):
                if getattr(self, option):
                    raise StrooplabError(f"--{option} is for Skip-Bo. Leave it out for Stroop'd.")
        for level in self.levels:
            if level not in stroopd_bots.LEVELS:
                choices = suggest(level, stroopd_bots.LEVELS)
                raise StrooplabError(f'--level: there is no level "{level}". {choices}')
        if len(self.levels) not in (1, self.players):
            raise StrooplabError(
                f"--level names {len(self.levels)} levels for {self.players} players. Name one "
                "for all, or one for each seat."
            )
        if self.games is not None and self.games < 1:
            raise StrooplabError(f"--games must be 1 or more, not {self.games}.")

    def among_bots(self) -> Iterator[Winners]:
        """The winning seats of each game, with a bot in every seat and no waiting."""
        levels = self.levels * (self.players // len(self.levels))
        games = self._stroopd(levels) if self.game == "stroopd" else self._skipbo(levels)
        return islice(games, self.games or (None if self.match else 1))

    def enrol(
        self, study: Study, participant: str, session: int, source: str, language: Language
    ) -> SessionLog:
        settings: dict[str, Any] = asdict(self)
        seed = settings.pop("seed")
        conditions = json.dumps(settings | {"games": None}, sort_keys=True)
        fingerprint = hashlib.sha256(conditions.encode()).hexdigest()
        return SessionLog.create(
            study,
            participant,
            session,
            protocol={"name": PROTOCOL, **settings},
            protocol_hash=fingerprint[:12],
            source=source,
            seed=seed,
            language=language.code,
            colours={str(colour): value for colour, value in language.palette.items()},
        )

    def with_person(
        self, log: SessionLog, frontend: FrontEnd, language: Language
    ) -> Iterator[Winners]:
        """The winning seats of each game, with a person in the first. May raise `Stopped`."""
        log.begin(**frontend.describe())
        level = self.levels[0]
        if self.game == "stroopd":
            rules = stroopd_screens.RulesScreen(self.players)
            session = GameSession(frontend, log, language, STROOPD, level, rules)
            yield from play_stroopd(session, deal(self.players, self.seed), self.games)
        else:
            match = self._match()
            page = skipbo_rules_screen.RulesScreen(
                match.rules, match.target if self.match else None
            )
            session = GameSession(frontend, log, language, SKIPBO, level, page)
            yield from play_skipbo(session, match, self.match, self.games)
        log.complete()

    def _match(self) -> Match:
        rules = Rules(self.players, self.short, self.partners)
        return Match(rules, self.seed) if self.match else Match(rules, self.seed, sys.maxsize)

    def _stroopd(self, levels: tuple[str, ...]) -> Iterator[Winners]:
        game = deal(self.players, self.seed)
        while True:
            table = LiveGame(game, [stroopd_bots.LEVELS[level] for level in levels])
            for _ in table.play_out():
                pass
            yield table.game.winners
            game = table.game.next_game()

    def _skipbo(self, levels: tuple[str, ...]) -> Iterator[Winners]:
        match, bots = self._match(), [skipbo_bots.LEVELS[level] for level in levels]
        while not match.winners:
            match = match.after(skipbo_bots.play_out(match.next_game(), bots))
            yield match.outcomes[-1].winners
