"""The manipulation check: were `plan` and `memory` boards solved at speed, well above chance?

It counts boards solved in the minimum, since with the spare moves greedy play solves many traps.
"""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....stimuli.skipbo.greedy import chance_of_solving
from ....stimuli.skipbo.position import Position
from ...statistics.inference import NotComputable, Result, paired_test
from ...wording import counted, listed, number, p_clause
from ..section import Figure, Section, Table
from .figures import draw_plans_held
from .scores import possible_interval, shown

WELL_ABOVE = 0.25  # how far the share solved must lie above chance
ALPHA = 0.05

# For each load: its key in the results, what was to be held, and the doubt if it was not.
_HELD = {
    "plan": ("plans_held", "plans", "The load interaction may not be an effect of holding a plan."),
    "memory": (
        "solutions_held",
        "shown solutions",
        "Plan − memory may then include the cost of remembering, and not only that of planning.",
    ),
}
_ROWS = {
    "solved_in_minimum": "{} boards solved in the minimum (%)",
    "chance": "Expected in the minimum by chance (%)",
    "solved": "{} boards solved at all (%)",
    "chance_solved": "Expected at all by chance (%)",
    "control_solved": "Control boards solved (%)",
    "study_ms": "{} boards studied (s)",
    "control_study_ms": "Control boards shown (s)",
}


def chance_without_a_plan(position: str, moves: int) -> float:
    """The better of random and greedy play, each worked out exactly."""
    try:
        board = Position.parse(position)
    except (TypeError, ValueError):
        raise NotComputable(f"A logged puzzle's position cannot be read: {position!r}.") from None
    return max(chance_of_solving(board, moves, greedy) for greedy in (False, True))


def at_least(successes: int, chances: Iterable[float]) -> float:
    """The probability of so many successes or more, in trials with these chances."""
    counts: NDArray[np.floating] = np.ones(1)
    for chance in chances:
        counts = np.convolve(counts, [1 - chance, chance])
    return min(1.0, float(counts[successes:].sum()))


def add_plans_held(section: Section, episodes: pd.DataFrame, load: str) -> None:
    plans = episodes[episodes["load"] == load]
    if plans.empty:
        raise NotComputable(f"No {load} episode was played to its end without a pause.")
    plans = plans.assign(
        chance=_chances(plans, "min_moves"), chance_solved=_chances(plans, "budget")
    )
    people = _by_participant(plans, episodes[episodes["load"] == "control"])
    result: Result = {
        row: possible_interval(people[row], row) for row in _ROWS if people[row].notna().any()
    }
    test = paired_test(excess := people["solved_in_minimum"] - people["chance"])
    # With one person, or people who all score alike, only the boards themselves can be tested.
    p = test["p"] if "p" in test else _exact_p(plans)
    held = bool(test["mean"] >= WELL_ABOVE and p < ALPHA)
    doubtful = list(people.index[(excess < WELL_ABOVE) | (people["p"] >= ALPHA)])
    result = section.results["planning"][_HELD[load][0]] = result | {
        "above_chance": test,
        "p": p,
        "held": held,
        "doubtful": doubtful,
    }
    columns = people[["boards", "solved_in_minimum", "chance", "solved", "p"]]
    section.add_columns(columns, f"{load}_")
    _describe(section, people, result, load)


def _chances(boards: pd.DataFrame, moves: str) -> list[float]:
    return list(map(chance_without_a_plan, boards["position"], boards[moves].astype(int)))


def _exact_p(boards: pd.DataFrame) -> float:
    return at_least(int(boards["solved_in_minimum"].sum()), boards["chance"])


def _by_participant(plans: pd.DataFrame, controls: pd.DataFrame) -> pd.DataFrame:
    planned = plans.groupby("participant", observed=True)
    people = planned[["solved_in_minimum", "chance", "solved", "chance_solved", "study_ms"]].mean()
    people["boards"] = planned.size()
    people["p"] = [_exact_p(own) for _, own in planned]
    control = controls.groupby("participant", observed=True)[["solved", "study_ms"]].mean()
    return people.join(control.add_prefix("control_"))


def _describe(section: Section, people: pd.DataFrame, result: Result, load: str) -> None:
    key, what, doubt = _HELD[load]
    solved, chance = (number(100 * result[row]["mean"]) for row in ("solved_in_minimum", "chance"))
    evidence = (
        f"{solved}% of {load} boards were solved at speed in the minimum, against {chance}% "
        f"expected by chance, {p_clause(result['p'])}."
    )
    held = "held" if result["held"] else "not shown to be held"
    verdict = f"{what.capitalize()} were {held}: {evidence}"
    if not result["held"]:
        section.caution(f"{verdict} {doubt}")
    labels = {row: label.format(load.capitalize()) for row, label in _ROWS.items()}
    rows = [(label, shown(result[row], row)) for row, label in labels.items() if row in result]
    section.body += [
        verdict,
        Table(
            key,
            f"Were the {what} held?",
            people.reset_index(),
            pd.DataFrame(rows, columns=["Measure", "Mean [95% CI]"]),
            "Chance is the better of random and greedy play on the same boards. "
            f"{what.capitalize()} count as held if the share solved in the minimum is at least "
            f"{100 * WELL_ABOVE:.0f} points above it, with p < .05.",
        ),
        Figure(
            key,
            f"Each participant's share of {load} boards solved in the minimum, and its chance "
            "level.",
            partial(draw_plans_held, people=people, load=load),
        ),
    ]
    section.terminal.append(verdict)
    if doubtful := result["doubtful"]:
        flagged = (
            f"{counted(len(doubtful), 'participant')} did not solve {load} boards well above "
            f"chance: {listed(doubtful)}. Nobody was excluded for it."
        )
        section.body.append(flagged)
        section.terminal.append(flagged)
        section.caveats.append(flagged.replace(f": {listed(doubtful)}.", "."))
    section.finding = section.finding or verdict
    where = "In the planning episodes," if load == "plan" else "For comparison,"
    section.apa_results = f"{section.apa_results} {where} {evidence}".strip()
