"""An account of Stroop'd play. Its effects come from `_trials.csv`, by the usual pipeline."""

import pandas as pd

from ...wording import counted
from ..section import Section, Table
from .logs import tally

_HEADINGS = {
    "games": "Games",
    "won": "Won",
    "on_new_card": "On a new card",
    "on_own_card": "On own card",
    "on_seen_card": "On a card seen earlier",
    "too_late": "Too late",
    "challenges": "Challenges",
    "challenges_won": "Challenges won",
    "false_starts": "False starts",
}


def add_stroopd(section: Section, logged: pd.DataFrame) -> None:
    people = tally(logged).join(_counts(logged)).fillna(0).astype(int)
    totals = {name: int(count) for name, count in people.sum().items()}
    section.results["games"]["stroopd"] = totals
    section.add_columns(people, "stroopd_")
    account = (
        f"The effects from Stroop'd play use {counted(totals['on_new_card'], 'response')} to new "
        f"cards. Left out as warm-up cards: {counted(totals['on_own_card'], 'play')} onto the "
        f"player's own card, which they saw coming, and {totals['on_seen_card']:,} onto a card "
        "that they had had time to read."
    )
    if clicks := totals.get("by_mouse"):
        account += f" Also left out: {counted(clicks, 'play')} by mouse rather than by key."
    shown = people[list(_HEADINGS)].rename(columns=_HEADINGS).rename_axis("Participant")
    table = Table("stroopd_play", "Stroop'd play", people.reset_index(), shown.reset_index())
    section.body += [account, table]
    section.terminal.append(account)
    section.apa_methods += (
        "In games of Stroop'd against bots, only first responses to a card that the player could "
        "not foresee were analysed. "
    )
    section.caution(
        "These times are from games, and cannot be compared with lab trials. A bot that plays "
        "first cuts off a slow response, which can make the effects smaller."
    )


def _counts(logged: pd.DataFrame) -> pd.DataFrame:
    rows = logged[logged["actor"] == "person"]
    clicks = rows["action"].isin(["play"]) & rows["key"].isin(["mouse"])
    plays = rows["action"].isin(["play"]) & ~clicks
    challenges = rows["action"].isin(["challenge"]) & rows["refusal"].isna()
    flags = {
        **{f"on_{s}_card": plays & rows["sight"].isin([s]) for s in ("new", "own", "seen")},
        "too_late": plays & rows["refusal"].isin(["covered"]),
        "challenges": challenges,
        "challenges_won": challenges & rows["correct"].isin([1]),
        "false_starts": rows["action"].isin(["touch"]) & rows["refusal"].isna(),
    }
    if clicks.any():
        flags["by_mouse"] = clicks
    return pd.DataFrame(flags).groupby(rows["participant"], observed=True).sum()
