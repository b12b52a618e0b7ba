"""Scores on puzzles played on their own, as in the Tower of London."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from ...statistics.inference import Result, mean_interval, paired_test
from ...wording import MISSING, counted, interval, number, t_clause
from ..section import Figure, Section, Table
from .figures import draw_scores, draw_trap_cost

SCORES = {
    "solved_in_minimum": "Solved in the minimum (%)",
    "first_move_ms": "First move (s)",
    "execution_ms": "Execution (s)",
}
_NOTE = (
    "Means of participants' means, with 95% intervals. First-move time covers every puzzle in "
    "which a move was tried. Execution time covers those solved in the minimum, which have a "
    "known number of moves. Across lengths, traps and twins count only where both of a pair were."
)


def add_scores(section: Section, puzzles: pd.DataFrame, simulated: bool) -> None:
    puzzles = puzzles.assign(
        execution_ms=puzzles["execution_ms"].where(puzzles["solved_in_minimum"] == 1),
        min_moves=puzzles["min_moves"].astype(int),
        kind=puzzles["puzzle_kind"].astype(str),
    )
    pairs = _pairs(puzzles)
    # Mostly short traps get solved, so kinds are compared only on pairs with both halves solved.
    both = pairs[pairs["execution_ms"].notna() & pairs["execution_ms_twin"].notna()]
    comparable = puzzles.index.isin([*both["index"], *both["index_twin"]]) | pairs.empty
    comparable |= ~puzzles["kind"].isin(["trap", "twin"]).to_numpy()
    by_kind = puzzles.assign(execution_ms=puzzles["execution_ms"].where(comparable))
    cells = _by_participant(puzzles, "min_moves", "kind")
    overall = _by_participant(puzzles)
    results = section.results["planning"]
    results["overall"] = _summary(overall)
    results["by_length"] = _group(puzzles, "min_moves")
    results["by_kind"] = _group(by_kind, "kind")
    results["by_length_and_kind"] = _group(puzzles, "min_moves", "kind")
    rows = [*results["by_length_and_kind"], *results["by_length"], *results["by_kind"]]
    table = _table([*rows, results["overall"]])

    share = number(100 * results["overall"]["solved_in_minimum"]["mean"], 0)
    who = counted(len(overall), "simulated participant" if simulated else "participant")
    section.finding = f"{who} solved {share}% of the Skip-Bo puzzles in the fewest moves possible."
    section.apa_methods = (
        "Skip-Bo puzzles were scored against an exact solver for the share solved in the minimum "
        "number of moves, the time to the first move, and, where solved in the minimum, the time "
        "from the first move to the last."
    )
    section.body += [
        f"{section.finding} A trap defeats greedy play. Its twin has the same cards and length, "
        "arranged so that greedy play succeeds.",
        Figure(
            "puzzle_scores",
            "Puzzle scores by length and kind. Bars are 95% intervals over participants.",
            partial(draw_scores, rows=results["by_length_and_kind"], scores=SCORES),
        ),
        table,
        Table("puzzle_scores_by_participant", "Puzzle scores by participant", cells.reset_index()),
    ]
    section.terminal.append(_table([*results["by_length_and_kind"], results["overall"]], ""))
    section.participants = overall.join(
        [_spread(by_kind, "kind", "{}"), _spread(puzzles, "min_moves", "{}_moves")]
    ).rename(columns={score: f"puzzles_{score}" for score in ("solved", *SCORES)})
    _add_trap_cost(section, pairs)


def _by_participant(puzzles: pd.DataFrame, *factors: str) -> pd.DataFrame:
    cells = puzzles.groupby(["participant", *factors], observed=True)
    return cells[["solved", *SCORES]].mean().assign(puzzles=cells.size())


def _spread(puzzles: pd.DataFrame, factor: str, name: str) -> pd.DataFrame:
    """A column for each score at each level of `factor`."""
    levels = _by_participant(puzzles, factor)[list(SCORES)].groupby(factor)
    return pd.concat(
        [cells.droplevel(factor).add_prefix(f"{name.format(at)}_") for at, cells in levels], axis=1
    )


def _group(puzzles: pd.DataFrame, *factors: str) -> list[Result]:
    cells = _by_participant(puzzles, *factors).reset_index().groupby(list(factors))
    return [dict(zip(factors, levels, strict=True)) | _summary(cell) for levels, cell in cells]


def _summary(people: pd.DataFrame) -> Result:
    summary: Result = {"puzzles": int(people["puzzles"].sum())}
    for score in ("solved", *SCORES):
        if people[score].notna().any():
            summary[score] = possible_interval(people[score], score)
    return summary


def possible_interval(values: "pd.Series[float]", score: str) -> Result:
    """`mean_interval`, kept within what a time or a share can be."""
    result = mean_interval(values)
    if "ci95" in result:
        low, high = result["ci95"]
        result["ci95"] = [max(low, 0.0), high if score.endswith("_ms") else min(high, 1.0)]
    return result


def shown(estimate: Mapping[str, Any] | None, score: str) -> str:
    """A time in seconds or a share in percent, with its interval if it has one."""
    if estimate is None:
        return MISSING
    scale = 0.001 if score.endswith("_ms") else 100
    text = number(scale * estimate["mean"])
    if "ci95" in estimate:
        text += " " + interval([scale * bound for bound in estimate["ci95"]])
    return text


def _table(rows: list[Result], note: str = _NOTE) -> Table:
    saved, printed = [], []
    for row in rows:
        moves, kind = str(row.get("min_moves", "all")), row.get("kind", "all")
        for score in filter(row.__contains__, ("solved", *SCORES)):
            low, high = row[score].get("ci95", (None, None))
            cell = {"min_moves": moves, "kind": kind, "score": score}
            estimate = {key: row[score].get(key) for key in ("n", "mean", "sd")}
            saved.append(cell | estimate | {"ci95_low": low, "ci95_high": high})
        scores = {heading: shown(row.get(score), score) for score, heading in SCORES.items()}
        printed.append({"Moves": moves, "Kind": kind, "Puzzles": row["puzzles"]} | scores)
    return Table("puzzle_scores", "Puzzle scores", pd.DataFrame(saved), pd.DataFrame(printed), note)


def _pairs(puzzles: pd.DataFrame) -> pd.DataFrame:
    """A row for each trap beside its twin, where a participant played both."""
    traps, twins = (puzzles[puzzles["kind"] == kind].reset_index() for kind in ("trap", "twin"))
    pair = ["participant", "session", "step"]
    return traps.astype({"puzzle": object}).merge(
        twins.astype({"twin": object}),
        left_on=[*pair, "puzzle"],
        right_on=[*pair, "twin"],
        suffixes=("", "_twin"),
    )


def _add_trap_cost(section: Section, pairs: pd.DataFrame) -> None:
    if pairs.empty:
        return
    differences = pd.DataFrame({score: pairs[score] - pairs[f"{score}_twin"] for score in SCORES})
    people = differences.groupby(pairs["participant"], observed=True).mean()
    tests = section.results["planning"]["trap_cost"] = {}
    for score in SCORES:
        with section.attempt(f"planning.trap_cost.{score}"):
            tests[score] = paired_test(people[score])
    rows = [
        {
            "Score": SCORES[score].replace("%", "points"),
            "n": test["n"],
            "Trap − twin": shown(test, score),
            "Test": t_clause(test) if "t" in test else MISSING,
        }
        for score, test in tests.items()
    ]
    table = Table(
        "trap_cost",
        "Traps against their twins",
        people.reset_index(),
        pd.DataFrame(rows),
        "Differences within pairs, with 95% intervals. Two-sided tests, not corrected.",
    )
    shares = pairs.groupby("participant", observed=True)[
        ["solved_in_minimum_twin", "solved_in_minimum"]
    ].mean()
    caption = "Share of twins and of traps solved in the minimum. Each line is a participant."
    drawing = partial(draw_trap_cost, shares=shares)
    section.body += [table, Figure("trap_cost", caption, drawing)]
    section.terminal.append(table)
    if "t" in (primary := tests["solved_in_minimum"]):
        section.apa_results = (
            "For the share of puzzles solved in the minimum, the mean of trap − twin was "
            f"{number(100 * primary['mean'])} percentage points, 95% CI "
            f"{interval([100 * bound for bound in primary['ci95']])}, {t_clause(primary)}."
        )
