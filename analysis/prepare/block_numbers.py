"""Block numbers that mean the same for everyone."""

import pandas as pd

from .trials import holds

RENUMBERED = (
    "Some participants repeated a practice, which raises the numbers of their later blocks in the "
    "logs. Blocks were numbered as if nobody had."
)


def without_retries(trials: pd.DataFrame) -> "pd.Series[int] | None":
    """Numbers by which all tries of a practice are one block. None if nobody tried again."""
    if "step" not in trials:
        return None
    session = [trials["participant"], trials["session"]]
    before = trials[["step", "block"]].groupby(session, observed=True).shift()
    again = (before["step"] == trials["step"]) & (before["block"] != trials["block"])
    again = again.fillna(False) & holds(trials, "phase", "practice")
    if not again.any():
        return None
    return trials["block"] - again.groupby(session, observed=True).cumsum()
