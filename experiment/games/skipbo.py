"""A person against bots at Skip-Bo: the keys, the pace and the log around the engine."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from ...stimuli.skipbo.bots import LEVELS
from ...stimuli.skipbo.game import Game, Outcome, View
from ...stimuli.skipbo.match import Match
from ...stimuli.skipbo.planner import planner
from ...stimuli.skipbo.position import Position
from ...stimuli.skipbo.rules import PASS, WILD, Action, IllegalMove, Move, Refusal, Source
from ..logformat.games import move_cells, skipbo_winners
from ..logformat.table import Row
from . import keys
from .game_session import Break, GameSession
from .layout import PERSON, Note, note
from .result_screen import ResultScreen
from .skipbo_screens import FELT, Flight, TableScreen

FLIGHT_MS = 260
FRAME_MS = 16
REST_MS = 520  # after each of a bot's moves
HURRIED_MS = 70
LAST_LOOK_MS = 1200
SHEET_LINES = 7  # Earlier games are summed on the score sheet's first line.

_KEYS = (*keys.SOURCES, *keys.PILES, keys.CANCEL, keys.HURRY, keys.PASS)


def play_skipbo(
    session: GameSession, match: Match, is_scored: bool, games: int | None
) -> Iterator[tuple[int, ...]]:
    """Play until `match` is won, `games` are over or the person has had enough. Yields winners."""
    rules = match.rules
    while True:
        game = match.next_game()
        session.begin_game(
            rules.players, game.seed, game.dealer, short=rules.short, partners=rules.partners
        )
        match = match.after(_GameLoop(session, game, match.scores if is_scored else ()).play())
        yield match.outcomes[-1].winners
        is_last = bool(match.winners) or session.game == games
        if not session.wants_more(_result(match, is_scored, is_last)):
            return


def _result(match: Match, is_scored: bool, is_last: bool) -> ResultScreen:
    sides = tuple(dict.fromkeys(map(match.rules.side, range(match.rules.players))))
    last = match.outcomes[-1]
    if not is_scored:
        wins = Counter(outcome.winners for outcome in match.outcomes)
        tally = (note("play.games_won"), tuple(wins[side] for side in sides))
        return ResultScreen(last.winners, (), sides, (tally,), is_last, FELT)

    def points(outcomes: Sequence[Outcome]) -> tuple[int, ...]:
        return tuple(sum(o.points for o in outcomes if o.winners == side) for side in sides)

    sheet = [
        (note("play_skipbo.game", game=n), points([o])) for n, o in enumerate(match.outcomes, 1)
    ]
    if (folded := len(sheet) - SHEET_LINES + 1) > 1:
        sheet[:folded] = [(note("play_skipbo.games", game=folded), points(match.outcomes[:folded]))]
    sheet.append((note("play_skipbo.total"), tuple(match.scores[side[0]] for side in sides)))
    remarks = (
        note("play_skipbo.scored", points=last.points),
        note(
            "play_skipbo.match_won" if match.winners else "play_skipbo.sheet", target=match.target
        ),
    )
    return ResultScreen(last.winners, remarks, sides, tuple(sheet), is_last, FELT)


class _GameLoop:
    def __init__(self, session: GameSession, game: Game, scores: tuple[int, ...]) -> None:
        self._session, self._game, self._scores = session, game, scores
        self._chance = Random(f"{game.seed}/bots")
        self._slots: list[int | None] = [None] * len(keys.HAND)
        self._news: deque[Note] = deque(maxlen=6)
        self._chosen: str | None = None
        self._refusal: Note | None = None
        self._last_pile: int | None = None
        self._hurried = False
        self._ready_ms: float | None = None  # when the person's clock started
        self._turn = session.cells["turn"] = 1
        self._lay_out_hand()

    def play(self) -> Game:
        while not self._game.outcome:
            if self._game.turn == PERSON:
                self._person()
            else:
                self._bot()
        self._hurried = False
        self._show_for(self._screen(), LAST_LOOK_MS)
        return self._game

    def _person(self) -> None:
        self._hurried = False
        onset = self._session.frontend.show(self._screen())
        if self._ready_ms is None:
            self._ready_ms = onset
        self._session.log.sync()
        heard = self._session.listen(_KEYS, None)
        if isinstance(heard, Break):
            self._ready_ms = None
        elif heard:
            rt_ms = heard.time_ms - self._ready_ms
            self._ready_ms = max(self._ready_ms, heard.time_ms)
            self._refusal = None
            row = self._where(PERSON) | {"rt_ms": rt_ms if rt_ms >= 0 else None}
            self._session.record_press(heard, row | self._answer(heard.key))

    def _answer(self, key: str) -> Row:
        chosen = self._chosen
        if key == keys.PASS:
            return self._attempt(PASS)
        if key in keys.PILES:
            if chosen is None:
                self._refusal = note("play_skipbo.choose_first")
                return {"action": Action.PLAY, "refusal": "nothing_chosen"}
            return self._attempt(self._move(Action.PLAY, chosen, keys.PILES.index(key)))
        if key in keys.DISCARDS and chosen in keys.HAND:
            return self._attempt(self._move(Action.DISCARD, chosen, keys.DISCARDS.index(key)))
        self._chosen = None
        if key not in keys.SOURCES or key == chosen:
            return {"action": "cancel"}
        source, _, borrowed = keys.SOURCES[key]
        row: Row = {"action": "choose", "card_source": source, "from_partner": borrowed}
        if (card := self._screen().card_at(key)) is None:
            is_alone = borrowed and not self._game.rules.partners
            return row | self._refuse(Refusal.NO_PARTNER if is_alone else Refusal.NO_CARD)
        self._chosen = key
        return row | {"card": card}

    def _move(self, action: Action, key: str, pile: int) -> Move:
        source, place, borrowed = keys.SOURCES[key]
        if source == Source.HAND:
            place = self._game.hands[PERSON].index(self._slots[place])
        return Move(action, source, place, pile, borrowed)

    def _attempt(self, move: Move) -> Row:
        chosen, self._chosen = self._chosen, None
        row = move_cells(move) | {"card": _card(self._game.view(), move)}
        try:
            after = self._game.apply(move)
        except IllegalMove as illegal:
            return row | self._refuse(illegal.reason)
        if chosen in keys.HAND:
            self._slots[keys.HAND.index(chosen)] = None
        return row | self._advance(move, after)

    def _refuse(self, reason: Refusal) -> Row:
        self._refusal = note(f"skipbo_refusal.{reason.name.lower()}")
        return {"refusal": reason.name.lower()}

    def _bot(self) -> None:
        session, seat = self._session, self._game.turn
        self._ready_ms = None
        # A partner always does its best, whatever the level of the opponents.
        bot = planner if seat == self._game.rules.partner(PERSON) else LEVELS[session.level]
        for move in bot(self._game.view(), self._chance):
            self._show_for(self._screen(), REST_MS)
            card, after = _card(self._game.view(), move), self._game.apply(move)
            if card is not None:
                self._fly(Flight(seat, move, card, 0), after.view(PERSON))
            self._refusal = None
            row = self._where(seat) | move_cells(move) | {"card": card}
            session.record(seat, "bot", session.frontend.now(), row | self._advance(move, after))

    def _fly(self, flight: Flight, after: View) -> None:
        """Show a card that has left its place and not yet landed."""
        screen = self._screen()
        if flight.move.source != Source.HAND:
            view = screen.view._replace(discards=after.discards, stock_tops=after.stock_tops)
            screen = replace(screen, view=view)
        start = self._session.frontend.now()
        while not self._hurried and (gone := self._session.frontend.now() - start) < FLIGHT_MS:
            self._show_for(
                replace(screen, flight=flight._replace(progress=gone / FLIGHT_MS)), FRAME_MS
            )

    def _show_for(self, screen: TableScreen, length_ms: float) -> None:
        """Show `screen` for a while, when it is not the person's turn."""
        frontend = self._session.frontend
        start = frontend.now()
        frontend.show(screen)
        while heard := self._session.listen(
            _KEYS, start + (min(length_ms, HURRIED_MS) if self._hurried else length_ms)
        ):
            if isinstance(heard, Break):
                start += heard.length_ms
            elif heard.key == keys.HURRY:
                self._hurried = True
                self._session.record_press(heard, {"action": "hurry"})
                continue
            else:
                reason = Refusal.GAME_OVER if self._game.outcome else Refusal.OUT_OF_TURN
                self._session.record_press(heard, {"action": "choose"} | self._refuse(reason))
            frontend.show(replace(screen, refusal=self._refusal))

    def _where(self, seat: int) -> Row:
        return {"turn": self._turn, "position": str(Position.of(self._game.view(seat)))}

    def _advance(self, move: Move, after: Game) -> Row:
        self._news.extend(_news(self._game, move, after))
        self._game = after
        self._turn += move.action != Action.PLAY
        self._session.cells["turn"] = self._turn
        self._last_pile = move.pile if move.action == Action.PLAY else None
        self._lay_out_hand()
        return {"winners": skipbo_winners(after)}

    def _lay_out_hand(self) -> None:
        """Cards keep their keys through a turn, and are sorted again only when some are drawn."""
        hand = self._game.hands[PERSON]
        if len(hand) > sum(card is not None for card in self._slots):
            ordered = sorted(hand, key=lambda card: (card == WILD, card))
            self._slots = [*ordered, *[None] * (len(keys.HAND) - len(hand))]

    def _screen(self) -> TableScreen:
        return TableScreen(
            self._game.view(PERSON),
            tuple(self._slots),
            self._session.heading("Skip-Bo"),
            tuple(self._news),
            self._scores,
            self._chosen,
            self._refusal,
            self._last_pile,
        )


def _card(view: View, move: Move) -> int | None:
    place = (move.source, move.place, move.partner)
    cards = (card for card, *where in view.playable() if tuple(where) == place)
    return None if move.action == Action.PASS else next(cards, None)


def _news(before: Game, move: Move, after: Game) -> Iterator[Note]:
    seat, card = before.turn, _card(before.view(), move)
    if card is None:
        yield note("play_skipbo.passed", seat)
        return
    what = f"from_{move.source}" if move.action == Action.PLAY else "discarded"
    yield note(f"play_skipbo.{what}", seat, card=note("play_skipbo.wild") if card == WILD else card)
    if move.action == Action.PLAY and not after.building[move.pile]:
        yield note("play_skipbo.completed")
    if after.shuffles > before.shuffles:
        yield note("play_skipbo.shuffled")
    was_last = move.source == Source.HAND and len(before.hands[seat]) == 1
    if move.action == Action.PLAY and was_last and after.hands[seat]:
        yield note("play_skipbo.redrew", seat)
