"""Skip-Bo turns in which the stock card could have been played and was not."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from ....experiment.logformat.games import Logged, skipbo_steps
from ....stimuli.errors import StrooplabError
from ....stimuli.skipbo.game import Game
from ....stimuli.skipbo.planner import line_to_stock
from ....stimuli.skipbo.position import Position
from ....stimuli.skipbo.rules import Action, Move, Source
from ....stimuli.skipbo.solver import MAX_STATES, TooLarge
from ...wording import counted
from ..section import Section, Table
from .logs import GAME, games, tally

PERSON = 0
_TURN_COLUMNS = ["turn", "stock_played", "chance", "missed", "undecided", "min_moves", "position"]
_LONG = 4  # lines of this many moves and more are counted together


def add_skipbo(section: Section, logged: pd.DataFrame) -> None:
    turns = pd.DataFrame(_all_turns(section, logged), columns=[*GAME, *_TURN_COLUMNS])
    counts = turns.groupby("participant").agg(
        turns=("turn", "size"),
        chances=("chance", "sum"),
        missed=("missed", "sum"),
        undecided=("undecided", "sum"),
    )
    people = tally(logged).join(counts).astype(float).fillna(0).astype(int)
    totals: dict[str, Any] = {str(name): int(count) for name, count in people.sum().items()}
    people["missed_share"] = people["missed"] / people["chances"].where(people["chances"] > 0)
    lengths = turns.loc[turns["missed"] == 1, "min_moves"].clip(upper=_LONG)
    by_length = {f"{n}{'+' * (n == _LONG)}": int((lengths == n).sum()) for n in range(1, _LONG + 1)}
    section.results["games"]["skipbo"] = totals | {
        "mean_missed_share": people["missed_share"].mean(),
        "missed_by_min_moves": by_length,
    }
    section.add_columns(people, "skipbo_")

    finding = (
        f"In Skip-Bo, a stock card could be played in {totals['chances']:,} of "
        f"{counted(totals['turns'], 'turn')}, and was left unplayed in {totals['missed']:,}."
    )
    section.finding = finding
    section.terminal.append(finding)
    section.body += [finding, *_tables(people, turns, by_length)]
    section.apa_methods += (
        "Skip-Bo games were replayed, and before each move an exact solver decided whether a "
        "stock card could be played without drawing. "
    )
    if totals["undecided"]:
        section.caution(
            f"{counted(totals['undecided'], 'Skip-Bo turn')} had too many lines to solve exactly, "
            "so a missed stock card there may not be counted."
        )


def _tables(people: pd.DataFrame, turns: pd.DataFrame, by_length: dict[str, int]) -> list[Table]:
    shown = pd.DataFrame(
        {
            "Games": people["games"],
            "Won": people["won"],
            "Turns": people["turns"],
            "Stock card playable": people["chances"],
            "Left unplayed": people["missed"],
            "Left unplayed, %": 100 * people["missed_share"],
        }
    )
    lengths = pd.DataFrame({"Moves it needed": list(by_length), "Turns": list(by_length.values())})
    note = "Holding a stock card back is legal, and can be wise: it may cost wilds."
    return [
        Table(
            "skipbo_play",
            "Skip-Bo play",
            people.reset_index(),
            shown.rename_axis("Participant").reset_index(),
        ),
        Table("skipbo_turns", "Stock cards left unplayed", turns, lengths, note),
    ]


def _all_turns(section: Section, logged: pd.DataFrame) -> list[dict[str, Any]]:
    turns = []
    for rows in games(logged):
        game = {name: rows[0][name] for name in GAME}
        try:
            turns += [game | turn for turn in judge_turns(rows)]
        except StrooplabError as error:
            section.caution(
                f"Participant {game['participant']}, session {game['session']}, Skip-Bo {error} "
                "The turns of that game are left out.",
                "Use an unedited copy of the log.",
            )
    return turns


def judge_turns(rows: Sequence[Logged]) -> Iterator[dict[str, Any]]:
    """One record for each turn that the person finished in one game."""
    number = 1
    moves: list[tuple[Game, Move]] = []
    for before, move, after in skipbo_steps(rows):
        moves.append((before, move))
        if move.action != Action.PLAY or after.outcome:
            if before.turn == PERSON:
                yield {"turn": number} | _judge(moves)
            number, moves = number + 1, []


def _judge(moves: list[tuple[Game, Move]]) -> dict[str, Any]:
    """A turn is `missed` if a stock card was within reach after the last one that was played.

    `position` is where it was nearest.
    """
    played = [n for n, (_, move) in enumerate(moves) if move.source == Source.STOCK]
    chances, undecided = [], False
    for game, _ in moves[played[-1] + 1 if played else 0 :]:
        try:
            if line := line_to_stock(game.view(), MAX_STATES):
                chances.append((len(line), str(Position.of(game.view()))))
        except TooLarge:
            undecided = True
    min_moves, position = min(chances, key=lambda chance: chance[0], default=(None, None))
    return {
        "stock_played": len(played),
        "chance": int(bool(played or chances)),
        "missed": int(bool(chances)),
        "undecided": int(undecided and not chances),
        "min_moves": min_moves,
        "position": position,
    }
