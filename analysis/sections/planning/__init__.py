"""The planning section of the results: puzzle scores, and whether plans were held."""

from ...statistics.study import Study
from ...wording import counted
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
    if tests["load"].notna().any():
        with found.attempt("planning.plans_held"):
            add_plans_held(found, whole[whole["load"].notna()])
    if interrupted:
        found.body.append(
            f"Left out: {counted(interrupted, 'puzzle')} that a pause or a restart interrupted."
        )
        found.caveats.append(str(found.body[-1]))
    return found
