"""`_stroopd.csv` and `_skipbo.csv`: one row per action in a whole game, and how they replay."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ...stimuli.errors import StrooplabError
from ...stimuli.skipbo import game as skipbo
from ...stimuli.skipbo import rules as skipbo_rules
from ...stimuli.stroopd import game as stroopd
from ...stimuli.stroopd import rules as stroopd_rules
from ...stimuli.stroopd.cards import Card, Colour, Kind
from .table import SESSION_COLUMNS, Column, Row, Table

Logged = Mapping[str, Any]

_COLOURS = tuple(map(str, Colour))
_VERBS = tuple(map(str, stroopd_rules.Verb))
_MOVES = tuple(map(str, skipbo_rules.Action))
_ASIDES = ("rules", "pause", "go_on", "finish")
_CARD = "as kind, word, ink and background"

_GAME_COLUMNS = (
    *SESSION_COLUMNS,
    Column("game", "integer", "Number of the game in the session, from 1."),
    Column("game_seed", "integer", "Seed of this game's shuffles."),
    Column("players", "integer", "Players at the table."),
    Column("dealer", "integer", "The dealer's seat."),
    Column("level", "text", "How well the bots play.", ("easy", "medium", "hard")),
    Column("event", "integer", "Number of the row in the session, from 1."),
    Column("seat", "integer", "Who acted. The person has seat 1, and seats go clockwise."),
    Column(
        "actor",
        "text",
        "A key press, a bot's decision, or what the table does unasked.",
        ("person", "bot", "table"),
    ),
    Column("key", "text", "The person's key, by its US position, or `mouse`. Otherwise empty."),
    Column("time_ms", "ms", "When it happened, from the start of the session."),
)
_LAST_COLUMNS = (
    Column("lost_focus", "boolean", "1 if the window lost focus since the person's last key."),
    Column(
        "clock_step_ms",
        "ms",
        "Jump of the computer's clock since the person's last key, already taken out of the "
        "times. Empty if there was none.",
    ),
    Column("winners", "text", "On the row that ends a game: the winning seats, or `draw`."),
)

STROOPD = Table(
    "stroopd",
    "One row per action in a game of Stroop'd, the bots' included.",
    (
        *_GAME_COLUMNS,
        Column(
            "action",
            "text",
            "A false start; the dealer turns up a card; a play; a draw; a challenge; the last "
            "card goes unchallenged. The rest change nothing at the table: the next card of a "
            "colour comes to the front, or a screen is opened or left.",
            (*_VERBS, "cycle", *_ASIDES),
        ),
        Column(
            "refusal",
            "text",
            "Why the rules engine refused the action. Empty if it happened.",
            tuple(reason.name.lower() for reason in stroopd_rules.Refusal),
        ),
        Column("showing", "integer", "Which top card of the game was answered, from 1."),
        Column("top_card", "text", f"That card, {_CARD}."),
        Column("card", "text", f"The card played, {_CARD}."),
        Column("colour", "text", "The colour played, or that the key stands for.", _COLOURS),
        Column(
            "correct",
            "boolean",
            "For a play, 1 if the colour was right. For a challenge, 1 if it was won.",
        ),
        Column("rt_ms", "ms", "The person's time from the onset of the top card to key down."),
        Column(
            "sight",
            "text",
            "The person's first reaction to a card they could play on at once; a reaction to "
            "their own card; or any other, for which they had time to prepare.",
            ("new", "own", "seen"),
        ),
        Column("cards_left", "integer", "Cards in the actor's hand afterwards."),
        *_LAST_COLUMNS,
    ),
)

SKIPBO = Table(
    "skipbo",
    "One row per action in a game of Skip-Bo, the bots' included.",
    (
        *_GAME_COLUMNS,
        Column("short", "boolean", "1 in the short game."),
        Column("partners", "boolean", "1 in partnerships."),
        Column("turn", "integer", "Number of the turn in the game, from 1, counting everyone's."),
        Column(
            "action",
            "text",
            "A move: play, discard or pass. The rest change nothing at the table: a card is "
            "chosen or put back, the bots are hurried, or a screen is opened or left.",
            (*_MOVES, "choose", "cancel", "hurry", *_ASIDES),
        ),
        Column(
            "refusal",
            "text",
            "Why the action was refused. Empty if it happened.",
            (*(reason.name.lower() for reason in skipbo_rules.Refusal), "nothing_chosen"),
        ),
        Column(
            "position",
            "text",
            "Before the action: building piles' top values (0: empty), and the actor's hand, "
            "discard piles from bottom to top, and stock card. W is a wild.",
        ),
        Column("card_source", "text", "Where the card lay.", ("hand", "discard", "stock")),
        Column("slot", "integer", "Which hand card or discard pile of `position`, from 1."),
        Column("from_partner", "boolean", "1 if the card was the partner's."),
        Column("card", "integer", "The card's number. 0 is a wild."),
        Column(
            "pile", "integer", "The building or discard pile it went to, from the left, from 1."
        ),
        Column(
            "rt_ms",
            "ms",
            "The person's time to key down, from their previous key or, if later, from when the "
            "table was shown for their turn or after a break.",
        ),
        *_LAST_COLUMNS,
    ),
)


def card_cell(card: Card | None) -> str | None:
    return f"{card.kind} {card.word} {card.ink} {card.background}" if card else None


def winners_cell(seats: Iterable[int]) -> str:
    return " ".join(str(seat + 1) for seat in seats) or "draw"


def stroopd_winners(game: stroopd.Game) -> str | None:
    return winners_cell(game.winners) if game.outcome else None


def skipbo_winners(game: skipbo.Game) -> str | None:
    return winners_cell(game.outcome.winners) if game.outcome else None


def move_cells(move: skipbo_rules.Move) -> Row:
    if move == skipbo_rules.PASS:
        return {"action": move.action}
    return {
        "action": move.action,
        "card_source": move.source,
        "slot": move.place + 1,
        "from_partner": move.partner,
        "pile": move.pile + 1,
    }


def replay_stroopd(rows: Sequence[Logged]) -> stroopd.Game:
    """The table after one game's rows, which hold None for an empty cell."""
    with _replaying(first := rows[0]):
        game = stroopd.deal(
            int(first["players"]), int(first["game_seed"]), int(first["dealer"]) - 1
        )
    for row in _happened(rows, _VERBS):
        with _replaying(row):
            verb, seat = stroopd_rules.Verb(row["action"]), int(row["seat"]) - 1
            game = game.apply(stroopd_rules.Action(verb, seat, _card(row), int(row["showing"])))
            _check_end(row, stroopd_winners(game))
    return game


def skipbo_steps(
    rows: Sequence[Logged],
) -> Iterator[tuple[skipbo.Game, skipbo_rules.Move, skipbo.Game]]:
    """Each move in one game's rows, between the tables before and after it."""
    game = _skipbo_deal(rows[0])
    for row in _happened(rows, _MOVES):
        with _replaying(row):
            move = _move(row)
            after = game.apply(move, int(row["seat"]) - 1)
            _check_end(row, skipbo_winners(after))
        yield game, move, after
        game = after


def replay_skipbo(rows: Sequence[Logged]) -> skipbo.Game:
    """The table after one game's rows, which hold None for an empty cell."""
    return [_skipbo_deal(rows[0]), *(after for _, _, after in skipbo_steps(rows))][-1]


def _skipbo_deal(row: Logged) -> skipbo.Game:
    with _replaying(row):
        rules = skipbo_rules.Rules(int(row["players"]), bool(row["short"]), bool(row["partners"]))
        return skipbo.deal(rules, int(row["game_seed"]), int(row["dealer"]) - 1)


def _happened(rows: Sequence[Logged], actions: Sequence[str]) -> Iterator[Logged]:
    return (row for row in rows if row["action"] in actions and not row["refusal"])


def _card(row: Logged) -> Card | None:
    if not row["card"]:
        return None
    kind, word, ink, background = row["card"].split()
    return Card(Kind(kind), Colour(word), Colour(ink), Colour(background))


def _move(row: Logged) -> skipbo_rules.Move:
    action = skipbo_rules.Action(row["action"])
    if action == skipbo_rules.Action.PASS:
        return skipbo_rules.PASS
    source, place, pile = row["card_source"], int(row["slot"]) - 1, int(row["pile"]) - 1
    borrowed = bool(row["from_partner"])
    return skipbo_rules.Move(action, skipbo_rules.Source(source), place, pile, borrowed)


def _check_end(row: Logged, winners: str | None) -> None:
    if row["winners"] != winners:
        raise StrooplabError("The game does not end as the log says.")


@contextmanager
def _replaying(row: Logged) -> Iterator[None]:
    try:
        yield
    except (StrooplabError, TypeError, ValueError) as error:
        reason = error if isinstance(error, StrooplabError) else "A cell is empty or damaged."
        place = f"game {row['game']}, event {row['event']}"
        raise StrooplabError(f"{place} does not replay. {reason}") from error
