"""A person against bots at Stroop'd: the clock, the keys and the log around the engine."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace

from ...stimuli.stroopd.bots import LEVELS
from ...stimuli.stroopd.cards import Card, Colour, is_legal
from ...stimuli.stroopd.game import Game
from ...stimuli.stroopd.live_game import LiveGame
from ...stimuli.stroopd.rules import MOST_IN_A_RACE, Action, IllegalAction, Refusal, Verb
from ..logformat.games import card_cell, stroopd_winners
from ..logformat.table import Row
from ..running.frontend import Press
from . import keys
from .game_session import IGNORE_KEYS_MS, Break, GameSession
from .layout import PERSON, Note, note
from .result_screen import ResultScreen
from .stroopd_screens import ROOM, EveryCard, TableScreen, VerdictScreen
from .stroopd_trials import TopCard, Trials

# A key this soon after a new card is taken as the answer to the card before.
LATE_MS = 300
TOGETHER_MS = 80  # the same limit after the person's own card, which they already know
VERDICT_MS = 2600  # A verdict that concerns the person waits for a key instead.
REFUSAL_MS = 1500
NUDGE_MS = 4000
AFTER_BREAK_MS = 800  # Bots wait this much longer after a pause.

_KEYS = (*keys.COLOURS, *keys.CYCLES, keys.CHALLENGE, keys.DRAW)


def play_stroopd(session: GameSession, game: Game, games: int | None) -> Iterator[tuple[int, ...]]:
    """Play from `game` on, `games` times or until the person has had enough. Yields the winners."""
    trials, wins, seats = Trials(session), Counter[int](), range(game.players)
    while True:
        session.begin_game(game.players, game.seed, game.dealer)
        session.frontend.prepare(EveryCard())
        played = _GameLoop(session, game, trials)
        game = played.play()
        winners = game.winners
        wins.update(winners)
        yield winners
        remarks = [note("play_stroopd.summary", plays=played.plays, wrong=played.wrong)]
        if typical := trials.take_median_ms():
            remarks.append(note("play_stroopd.speed", ms=typical))
        tally = (note("play.games_won"), tuple(wins[seat] for seat in seats))
        sides = tuple((seat,) for seat in seats)
        result = ResultScreen(winners, tuple(remarks), sides, (tally,), session.game == games, ROOM)
        if not session.wants_more(result):
            return
        game = game.next_game()


class _GameLoop:
    def __init__(self, session: GameSession, game: Game, trials: Trials) -> None:
        self.plays = self.wrong = 0
        self._session, self._trials = session, trials
        self._table = LiveGame(game, [None] + [LEVELS[session.level]] * (game.players - 1))
        self._showing = self._covered = TopCard(0, None, session.frontend.now(), "seen")
        self._cycles = Counter[Colour]()
        self._news: deque[Note] = deque(maxlen=5)
        self._refusal: Note | None = None
        self._verdict: VerdictScreen | None = None
        self._changed = True
        self._nudged = False

    @property
    def _game(self) -> Game:
        return self._table.game

    def play(self) -> Game:
        while not self._game.outcome:
            self._await_event(self._show())
            if self._verdict:
                self._explain(self._verdict)
        return self._game

    def _show(self) -> float:
        game = self._game
        onset = self._session.frontend.show(self._screen())
        if game.showing != self._showing.number:
            self._covered = self._showing
            self._showing = TopCard(game.showing, game.top, onset, self._sight())
        if self._changed:
            self._table.look(onset)
        self._changed = False
        return onset

    def _sight(self) -> str:
        play = self._game.open_play
        if play and play.seat == PERSON:
            return "own"
        return "new" if self._game.may_play(PERSON) else "seen"

    def _await_event(self, onset: float) -> None:
        coming = self._table.next
        redraw = onset + (REFUSAL_MS if self._refusal else NUDGE_MS)
        is_waiting = coming is None and self._nudged and not self._refusal
        until = min(redraw, coming.time_ms) if coming else None if is_waiting else redraw
        heard = self._session.listen(_KEYS, until)
        self._refusal = None
        if isinstance(heard, Break):
            self._table.postpone(heard.length_ms + AFTER_BREAK_MS)
            self._showing.mark_seen()
        elif heard:
            self._answer(heard)
            self._session.log.sync()
        elif coming and until == coming.time_ms:
            self._bot(coming.action, coming.time_ms)
        else:
            self._nudged = coming is None

    def _explain(self, verdict: VerdictScreen) -> None:
        longest = None if PERSON in (verdict.challenger, verdict.play.seat) else VERDICT_MS
        self._session.wait(verdict, longest_ms=longest, ignore_ms=IGNORE_KEYS_MS)
        self._verdict = self._refusal = None
        game, now = self._game, self._session.frontend.now()
        if game.showing != self._showing.number:
            self._showing = self._covered = TopCard(game.showing, game.top, now, "seen")
        self._showing.mark_seen()

    def _bot(self, action: Action, time_ms: float) -> None:
        actor = "table" if action.verb in (Verb.FLIP, Verb.CLAIM) else "bot"
        self._session.record(action.seat, actor, time_ms, self._attempt(action, self._showing))

    def _answer(self, press: Press) -> None:
        showing = self._showing
        if press.time_ms - showing.onset_ms < (TOGETHER_MS if showing.sight == "own" else LATE_MS):
            showing = self._covered
        colour = keys.COLOURS.get(press.key)
        if showing.card and press.key in keys.CYCLES:
            self._cycles[keys.CYCLES[press.key]] += 1
            showing.mark_seen()
            self._session.record_press(press, {"action": "cycle", "colour": keys.CYCLES[press.key]})
            return
        if showing.card is None:
            action = Action(Verb.TOUCH, PERSON, None, showing.number)
        elif colour:
            action = Action(Verb.PLAY, PERSON, self._front(colour), showing.number)
            self._challenge_first(press)
        else:
            verb = Verb.CHALLENGE if press.key == keys.CHALLENGE else Verb.DRAW
            action = Action(verb, PERSON, None, showing.number)
        sight = showing.take_sight()
        row = self._attempt(action, showing) | {"rt_ms": showing.rt_ms(press)}
        if showing.card:
            row["sight"] = sight
            if colour:
                row |= {"colour": colour, "correct": is_legal(showing.card, colour)}
        disturbances = self._session.record_press(press, row)
        if colour:
            self._trials.add(showing, press, sight, disturbances)

    def _challenge_first(self, press: Press) -> None:
        """Let a bot challenge the person's wrong card before the person covers it.

        A key is much quicker than a hand, so hammering the keys would otherwise always win.
        """
        play, challenge = self._game.open_play, self._table.challenge
        if challenge and play and play.seat == PERSON and not play.is_right:
            self._bot(challenge, press.time_ms)

    def _attempt(self, action: Action, showing: TopCard) -> Row:
        """Put `action` to the engine, tell the table, and return its cells for the log."""
        before = self._game
        row: Row = {"action": action.verb, "showing": showing.number}
        row |= {"top_card": card_cell(showing.card), "card": card_cell(action.card)}
        try:
            self._table.apply(action)
        except IllegalAction as illegal:
            reason = illegal.reason.name.lower()
            if showing.card and illegal.reason is not Refusal.GAME_OVER:
                self._refusal = note(f"play_stroopd_refusal.{reason}")
            return row | {"refusal": reason}
        game = self._game
        self._changed, self._nudged = True, False
        if action.verb is Verb.FLIP and before.top:
            self._news.append(note("play_stroopd.stuck"))
        if game.shuffles > before.shuffles:
            self._news.append(note("play_stroopd.shuffled"))
        if action.verb is Verb.CHALLENGE and before.open_play:
            verdict = VerdictScreen(self._screen(), before.open_play, action.seat)
            self._news.append(verdict.result)
            self._verdict = replace(verdict, table=self._screen())
            row["correct"] = not before.open_play.is_right
        elif action.verb is not Verb.CLAIM:
            self._news.append(_news(action, before, game))
        if action.verb is Verb.PLAY and (play := game.open_play):
            row |= {"colour": play.card.background, "correct": play.is_right}
            self.plays += action.seat == PERSON
            self.wrong += action.seat == PERSON and not play.is_right
        return row | {"cards_left": len(game.hands[action.seat]), "winners": stroopd_winners(game)}

    def _front(self, colour: Colour) -> Card | None:
        cards = [card for card in self._game.view(PERSON).hand if card.background == colour]
        return cards[self._cycles[colour] % len(cards)] if cards else None

    def _screen(self) -> TableScreen:
        return TableScreen(
            self._game.view(PERSON),
            tuple(map(self._front, keys.COLOURS.values())),
            self._session.heading("Stroop'd"),
            _prompt(self._game, self._nudged),
            tuple(self._news),
            self._refusal,
        )


def _prompt(game: Game, nudged: bool) -> Note:
    if game.top is None:
        return note("play_stroopd.wait")
    if game.claimant is not None:
        return note("play_stroopd.last", game.claimant)
    if game.turn == PERSON:
        return note("play_stroopd.active", game.skipper)
    if game.turn is not None:
        return note("play_stroopd.skipper" if game.skipper == PERSON else "play.turn", game.turn)
    if nudged:
        return note("play_stroopd.only_you")
    return note("play_stroopd.opening" if game.players > MOST_IN_A_RACE else "play_stroopd.race")


def _news(action: Action, before: Game, after: Game) -> Note:
    seat = action.seat
    if action.verb is Verb.PLAY and after.open_play and after.open_play.skipped is not None:
        skipped = after.open_play.skipped
        what = "you_were_skipped" if skipped == PERSON else "skipped"
        return note(f"play_stroopd.{what}", seat, skipped)
    if action.verb is Verb.DRAW and after.hands[seat] == before.hands[seat]:
        return note("play_stroopd.passed", seat)
    words = {Verb.TOUCH: "touched", Verb.FLIP: "flipped", Verb.PLAY: "played", Verb.DRAW: "drew"}
    return note(f"play_stroopd.{words[action.verb]}", seat)
