"""The planning section of the results: puzzle scores, and whether plans were held."""

import pandas as pd

from ...statistics.study import Study
from ...wording import counted
from ..puzzle_reliability import add_puzzle_reliability
from ..section import Section
from .plans_held import add_plans_held
from .scores import add_scores

_NUMBERS = [
    "min_moves",
    "budget",
    "study_ms",
    "first_move_ms",
    "execution_ms",
    "solved",
    "solved_in_minimum",
    "interrupted",
]


def section(study: Study) -> Section | None:
    logged = study.data.tables.get("puzzles")
    if logged is None or not (logged["phase"] == "test").any():
        return None
    tests = logged[logged["phase"] == "test"].astype(dict.fromkeys(_NUMBERS, float))
    whole = tests[tests["interrupted"] != 1]
    interrupted = len(tests) - len(whole)

    found = Section("Skip-Bo planning", {"planning": {"interrupted": interrupted}})
    if not (alone := whole[whole["load"].isna()]).empty:
        add_scores(found, alone, study.simulated)
        add_puzzle_reliability(found, alone, study)
    if tests["load"].notna().any():
        with found.attempt("planning.plans_held"):
            add_plans_held(found, whole[whole["load"].notna()], "plan")
    if (tests["load"] == "memory").any():
        with found.attempt("planning.solutions_held"):
            add_plans_held(found, whole[whole["load"].notna()], "memory")
    if (moves := study.data.tables.get("moves")) is not None:
        _add_devices(found, moves[moves["phase"] == "test"])
    if interrupted:
        found.body.append(
            f"Left out: {counted(interrupted, 'puzzle')} that a pause or a restart interrupted."
        )
        found.caveats.append(str(found.body[-1]))
    return found


def _add_devices(found: Section, moves: pd.DataFrame) -> None:
    """Say if moves were made by mouse. Their times are not comparable with those by keys."""
    clicked = moves.filter(["source_key", "pile_key"]).eq("mouse").any(axis=1)
    if not clicked.any():
        return
    found.results["planning"]["moves_by_mouse"] = float(clicked.mean())
    if clicked.all():
        found.apa_methods = f"{found.apa_methods} Skip-Bo moves were made by mouse.".strip()
        return
    found.caution(
        f"{clicked.sum():,} of {len(moves):,} Skip-Bo moves were made by mouse and the rest by "
        "keys, and the scores pool both.",
        "With mouse = true on its steps, a protocol takes the mouse alone.",
        sorted(map(str, set(moves["participant"][clicked]))),
    )
