"""What our session files say about each participant, and about how their sessions went."""

from collections.abc import Callable, Collection
from typing import Any

import pandas as pd

from ...experiment.logformat.answers import first_answers

Record = dict[str, Any]

_TROUBLES: tuple[tuple[Callable[[Record], object], str], ...] = (
    (lambda s: s.get("completed") is False, "Incomplete sessions, analysed as far as they got"),
    (
        lambda s: s.get("keyboard_backend") == "window",
        "Recorded with coarse key timing, so single times are less exact",
    ),
    (
        lambda s: (s.get("colour_check") or {}).get("passed") is False,
        "Confused colours in the colour check, and kept in",
    ),
    (
        lambda s: any(p.get("result") != "passed" for p in s.get("practice") or ()),
        "Did not pass a practice, and kept in",
    ),
    (
        lambda s: any(gap.get("reason") == "resumed" for gap in s.get("gaps") or ()),
        "Stopped and resumed later",
    ),
)


def about_people(sessions: list[Record], taken: Collection[str]) -> pd.DataFrame:
    """Each participant's counterbalance group, arm, first answers and questionnaire scores.

    A question whose name is `taken` by another column gets `answer_` before it.
    """
    visits: dict[str, list[Record]] = {}
    for session in sessions:
        visits.setdefault(str(session.get("participant")), []).append(session)
    found: dict[str, Record] = {}
    for who, own in visits.items():
        answers = first_answers(own).items()
        named = {f"answer_{name}" if name in taken else name: value for name, value in answers}
        group, arm = (next(filter(None, (s.get(k) for s in own)), None) for k in ("group", "arm"))
        facts = {"counterbalance": group, "arm": arm} | named
        found[who] = {name: value for name, value in facts.items() if value is not None}
    return pd.DataFrame(list(found.values()), index=list(found), dtype=object)


def troubles(sessions: list[Record]) -> dict[str, list[str]]:
    """Each kind of trouble that occurred, with the sessions that had it."""
    found = {
        text: [f"{s.get('participant')} (session {s.get('session')})" for s in sessions if had(s)]
        for had, text in _TROUBLES
    }
    return {text: names for text, names in found.items() if names}
