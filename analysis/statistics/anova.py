"""Repeated-measures and mixed ANOVA, with type III sums of squares as R's afex gives them."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from .. import defaults
from ..prepare.trials import Codes, Mask, codes, factor, people
from ..prepare.trimming import analysed, trimmed
from .inference import Floats, NotComputable, Result, f_tail
from .selection import Selection

_MOST_CELLS = 200


def rm_anova(
    trials: pd.DataFrame,
    factors: Sequence[str] = ("congruency",),
    measure: str = defaults.MEASURE,
    rows: Mask | None = None,
) -> pd.DataFrame:
    """An ANOVA on each participant's cells, with a row for each term.

    A factor is any column. It is between participants if each has a single level of it.
    Those who lack a cell are left out; `n` counts the rest. `rows` picks trials. A term with
    more than one within-participant degree of freedom also has Mauchly's test (`mauchly_w`,
    `mauchly_p`) and the Greenhouse-Geisser correction (`gg_epsilon`, `gg_df1`, `gg_df2`, `gg_p`).

    >>> from strooplab.analysis.statistics import example_trials
    >>> rm_anova(example_trials(), ["session", "congruency"])["term"].tolist()
    ['session', 'congruency', 'session × congruency']
    """
    trials = trimmed(trials)
    columns = {name: factor(trials, name)[0] for name in factors}
    used = analysed(trials) if rows is None else analysed(trials) & rows
    for column in columns.values():
        used = used & (column >= 0)
    within, between = {}, {}
    cell = np.zeros(len(trials), dtype=np.intp)
    for name, column in columns.items():
        occurs = np.bincount(column[used], minlength=1) > 0
        if occurs.sum() < 2:
            raise NotComputable(f'"{name}" has fewer than two levels in these trials.')
        if (group := group_of_each(trials, column, used)) is not None:
            between[name] = group
        else:
            within[name] = int(occurs.sum())
            cell = cell * within[name] + (occurs.cumsum() - 1).take(column, mode="clip")
    width = math.prod(within.values())
    if width > _MOST_CELLS:
        raise NotComputable(f"These factors make {width:,} cells for each participant.")
    names = dict.fromkeys(map(str, range(width)), 0)
    cells = Selection(trials, np.where(used, cell, -1), names, "", "congruency" in within)
    return anova_table(cells.table(measure), within, between)


def group_of_each(trials: pd.DataFrame, column: Codes, rows: Mask) -> Codes | None:
    """Each participant's level (−1 for none), or None if anyone has more than one."""
    rows = rows & (column >= 0)
    person, level = codes(trials, "participant")[rows], column[rows]
    group = np.full(len(people(trials)), -1)
    group[person] = level
    return group if (group[person] == level).all() else None


def anova_table(table: Floats, within: dict[str, int], between: dict[str, Codes]) -> pd.DataFrame:
    """`table` has a row per participant and a column per cell, the last factor varying fastest."""
    complete = np.isfinite(table).all(axis=1)
    y, n = table[complete], int(complete.sum())
    if n < 2:
        raise NotComputable("An ANOVA needs two participants or more with trials in every cell.")
    design = _design({name: group[complete] for name, group in between.items()}, n)
    x = np.hstack(list(design.values()))
    if n <= x.shape[1] or np.linalg.matrix_rank(x) < x.shape[1]:
        raise NotComputable("Too few participants have trials in every cell to fill the groups.")
    inverse, df = np.linalg.inv(x.T @ x), n - x.shape[1]
    owner = np.repeat(np.arange(len(design)), [part.shape[1] for part in design.values()])
    terms, all_error = [], 0.0
    for inner in _subsets(list(within)):
        contrasts: Floats = np.ones((1, 1))
        for name, size in within.items():
            contrasts = np.asarray(np.kron(contrasts, _basis(size, name in inner)), dtype=float)
        scores = y @ contrasts
        fit = inverse @ x.T @ scores
        residuals = scores - x @ fit
        errors = residuals.T @ residuals
        all_error += float(errors.trace())
        for index, outer in enumerate(design):
            if not inner and not outer:
                continue
            if errors.trace() <= 1e-18 * max(1.0, float((y * y).sum())):
                raise NotComputable("The participants do not vary, so there is no error term.")
            own = owner == index
            squares = float((fit[own] * np.linalg.solve(inverse[own][:, own], fit[own])).sum())
            test = _test(squares, int(own.sum()), errors, df, y.shape[1])
            terms.append({"term": " × ".join((*outer, *inner)), "n": n, **test})
    result = pd.DataFrame(terms)
    squares_of = result["sum_of_squares"]
    return result.assign(generalized_eta_sq=squares_of / (squares_of + all_error))


def _subsets(names: list[str]) -> Iterator[tuple[str, ...]]:
    for size in range(len(names) + 1):
        yield from combinations(names, size)


def _basis(size: int, contrasts: bool) -> Floats:
    """Orthonormal columns: the contrasts among `size` levels, or their average."""
    q = np.linalg.qr(np.ones((size, 1)), mode="complete")[0]
    return np.asarray(q[:, 1:] if contrasts else q[:, :1], dtype=float)


def _design(groups: dict[str, Codes], n: int) -> dict[tuple[str, ...], Floats]:
    coded = {}
    for name, group in groups.items():
        found, level = np.unique(group, return_inverse=True)
        if len(found) < 2:
            raise NotComputable(f'Only one level of "{name}" has participants with every cell.')
        coded[name] = _basis(len(found), True)[level]
    design = {}
    for names in _subsets(list(groups)):
        columns = np.ones((n, 1))
        for name in names:
            columns = (columns[:, :, None] * coded[name][:, None, :]).reshape(n, -1)
        design[names] = columns
    return design


def _test(squares: float, df_between: int, errors: Floats, df_error: int, cells: int) -> Result:
    p, error = len(errors), float(errors.trace())
    df1, df2 = df_between * p, df_error * p
    f = squares / df1 / (error / df2)
    result = {"F": f, "df1": df1, "df2": df2, **f_tail(f, df1, df2)}
    result |= {"sum_of_squares": squares, "mse": error / df2}
    result["partial_eta_sq"] = squares / (squares + error)
    if p == 1:
        return result
    epsilon = error**2 / (p * float((errors * errors).sum()))
    result |= {"gg_epsilon": epsilon, "gg_df1": df1 * epsilon, "gg_df2": df2 * epsilon}
    result["gg_p"] = f_tail(f, df1 * epsilon, df2 * epsilon)["p"]
    if df_error < p or np.linalg.matrix_rank(errors) < p:
        return result
    log_w = float(np.linalg.slogdet(errors)[1]) - p * math.log(error / p)
    rho = 1 - (2 * p * p + p + 2) / (6 * p * df_error)
    # Box's second-order term, in R's form, which has the number of cells in its linear part.
    second = (p + 2) * (p - 1) * (p - 2) * (2 * p**3 + 6 * p * p + 3 * cells + 2)
    weight = second / (288 * (df_error * p * rho) ** 2)
    chi, df = max(-df_error * rho * log_w, 0.0), p * (p + 1) / 2 - 1
    near, far = float(special.chdtrc(df, chi)), float(special.chdtrc(df + 4, chi))
    mauchly_p = min(near + weight * (far - near), 1.0)
    return result | {"mauchly_w": math.exp(log_w), "mauchly_p": mauchly_p}
