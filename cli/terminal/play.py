"""`strooplab play`."""

import json
import secrets
from pathlib import Path
from typing import Annotated

import typer

from ...stimuli.errors import StrooplabError
from .. import defaults
from .options import DataFolder, LanguageName, Monitor, Seed, Windowed, as_typed, option
from .printing import tell


def play(
    game: Annotated[str, typer.Argument(help="stroopd or skipbo.")],
    players: Annotated[
        int, typer.Option(help="2 to 10 for Stroop'd, 2 to 6 for Skip-Bo.")
    ] = defaults.PLAYERS,
    humans: Annotated[
        int, typer.Option(help="1, or 0 for bots alone, with no window.")
    ] = defaults.HUMANS,
    games: Annotated[
        int | None, typer.Option(help="How many. Default: until you stop, or 1 for bots alone.")
    ] = None,
    level: Annotated[
        str, typer.Option(help="easy, medium or hard. Bots alone may have one each: hard,easy.")
    ] = defaults.BOT_LEVEL,
    short: Annotated[bool, option("--short", "Skip-Bo with stocks of 10.")] = False,
    partners: Annotated[
        bool, option("--partners", "Skip-Bo in pairs, for 4 or 6 players.")
    ] = False,
    match: Annotated[bool, option("--match", "Skip-Bo to 500 points.")] = False,
    participant: Annotated[
        str, typer.Option(help="Who is playing, for the log.")
    ] = defaults.PLAYER_ID,
    out: DataFolder = defaults.GAMES_FOLDER,
    seed: Seed = None,
    language: LanguageName = None,
    windowed: Windowed = False,
    screen: Monitor = defaults.SCREEN,
    replay: Annotated[
        Path | None, typer.Option(metavar="LOG", help="Play nothing: check that a log replays.")
    ] = None,
    as_json: Annotated[bool, option("--json", "Print the tally as JSON.")] = False,
) -> None:
    """Play whole games of Stroop'd or Skip-Bo against bots."""
    from ...experiment.games.series import Series
    from ..actions.play import play_among_bots, play_in_window, replay_games

    seed = secrets.randbelow(2**31) if seed is None else seed
    levels = tuple(name.strip() for name in level.split(","))
    series = Series(game, seed, players, levels, games, short, partners, match)
    if replay:
        tally = replay_games(game, replay)
    elif humans == 0:
        tally = play_among_bots(series)
    elif humans == 1:
        tally, record = play_in_window(series, out, tell, participant, language, windowed, screen)
        tell(
            f"Saved as session {record['session']} of {record['participant']}. "
            f"Next: strooplab analyze {as_typed(out)}"
        )
    else:
        raise StrooplabError(
            f"--humans {humans}: one keyboard seats one person. Use 1, or 0 for bots alone."
        )
    if as_json:
        print(json.dumps(tally))
        return
    tally["wins"] = ", ".join(f"seat {seat}: {n}" for seat, n in enumerate(tally["wins"], 1))
    for name, value in tally.items():
        print(f"{name.capitalize():<11}{value}")
