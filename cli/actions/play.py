"""Playing a series of games. Each function returns the tally that `play --json` prints."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ...experiment.games.replay import replay_log
from ...experiment.games.series import Series, Winners
from ...experiment.logformat.codebook import write_codebook
from ...experiment.records.study import Study, checked_id
from ...experiment.running.frontend import Stopped
from ...experiment.window import opening
from ...stimuli.errors import StrooplabError
from ...stimuli.language import load_language
from .. import defaults


def play_among_bots(series: Series) -> dict[str, Any]:
    return _tally(series.players, series.among_bots()) | {"seed": series.seed}


def replay_games(game: str, log: Path) -> dict[str, Any]:
    players, ends = replay_log(game, log)
    finished = [winners for winners in ends if winners is not None]
    return _tally(players, finished) | {"unfinished": len(ends) - len(finished)}


def play_in_window(
    series: Series,
    out: Path,
    tell: Callable[[str], None],
    participant: str = defaults.PLAYER_ID,
    language: str | None = None,
    windowed: bool = False,
    screen: int = defaults.SCREEN,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Seat a person against bots. Return the tally and the session's record."""
    if len(series.levels) > 1:
        raise StrooplabError("--level: against a person all bots have one level. Name just one.")
    words, participant = load_language(language or defaults.LANGUAGE), checked_id(participant)
    if not opening.has_screen():
        raise StrooplabError(
            "There is no screen to play on (DISPLAY is not set). Run this at the computer's own "
            "desktop, or add --humans 0 to let bots play without a window."
        )
    study, games = Study(out), []
    log = series.enrol(study, participant, study.next_session(participant), "game", words)
    settings = opening.open_window(words, windowed=windowed, screen=screen, coarse_timing=True)
    try:
        with log, settings as window:
            write_codebook(out)
            for winners in series.with_person(log, window, words):
                games.append(winners)
    except Stopped as stopped:
        # Leaving a game by Escape or by closing the window is no failure; being terminated is.
        if stopped.reason.startswith("SIG"):
            raise StrooplabError(
                f"{log.path()}: stopped by {stopped.reason}. Every action so far is saved."
            ) from None
    if log.record["keyboard_backend"] != "ptb":
        tell("The keys were timed coarsely here. `strooplab check` says why.")
    return _tally(series.players, games) | {"seed": series.seed}, log.record


def _tally(players: int, played: Iterable[Winners]) -> dict[str, Any]:
    games = list(played)
    wins = [sum(seat in winners for winners in games) for seat in range(players)]
    return {"games": len(games), "wins": wins, "draws": games.count(())}
