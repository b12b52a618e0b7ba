"""A linear mixed model by REML, from each participant's sums of products.

The criterion is lme4's, and the degrees of freedom are Satterthwaite's as in lmerTest. No step of
the search touches a trial, so its time does not grow with their number.
"""

import math
from typing import NamedTuple

import numpy as np

from ...prepare.trials import Floats
from ..inference import NotComputable
from .fitting import Fit, Sums, derivatives, is_singular, minimise, outer


class _Solution(NamedTuple):
    deviance: float
    gradient: Floats
    beta: Floats
    covariance: Floats
    residual_variance: float


def fit_linear(sums: Sums) -> Fit:
    if sums.within <= 1e-12 * (sums.n @ sums.mean**2):
        raise NotComputable("The times do not vary within a participant's cells.")
    model = _Reml(sums)
    theta, spread = minimise(lambda at: model.solve(at)[:2], sums.start(0.4), len(sums.starts))
    best, (people, items) = model.solve(theta), sums.unpack(theta)
    slopes = derivatives(lambda at: model.solve(at).covariance, theta)

    def satterthwaite(weights: Floats) -> float:
        # The residual variance is profiled out, so its own error is a term apart.
        slope = slopes @ weights @ weights / (weights @ best.covariance @ weights)
        return float(2 / (slope @ spread @ slope + 2 / model.residual_df))

    sd = math.sqrt(best.residual_variance)
    return Fit(
        best.beta + model.least_squares,
        best.covariance,
        people @ people.T * sd**2,
        np.abs(items) * sd,
        is_singular(people, items),
        best.deviance,
        sd,
        satterthwaite,
    )


class _Reml:
    """The products of the columns [response, fixed effects, items], overall and with each person.

    Participants are taken out one at a time. Items then count as fixed effects with a penalty.
    """

    def __init__(self, sums: Sums) -> None:
        self.sums, x, n = sums, sums.fixed, sums.n[:, None]
        self.width = x.shape[1]
        self.residual_df = float(n.sum()) - self.width
        # Fitting what least squares leaves over keeps large sums from cancelling.
        self.least_squares = np.linalg.solve(x.T @ (n * x), x.T @ (sums.n * sums.mean))
        dense = np.column_stack([sums.mean - x @ self.least_squares, x])
        z, w = sums.by_person * n, sums.by_item
        self.own = sums.each_person(outer(z, sums.by_person))
        self.crossed = np.concatenate(
            [sums.each_person(outer(z, dense)), sums.people_with_items(z, w)], axis=2
        )
        rows = np.broadcast_to(np.arange(dense.shape[1]), dense.shape)
        mixed = sums.with_items(rows, n * dense, w)
        items = sums.with_items(sums.item_columns, n * w, w)
        self.whole = np.block([[dense.T @ (n * dense), mixed], [mixed.T, items]])
        self.whole[0, 0] += sums.within

    def solve(self, theta: Floats) -> _Solution:
        (people, items), p, df = self.sums.unpack(theta), self.width, self.residual_df
        inner = np.eye(len(people)) + people.T @ self.own @ people
        shrink = people @ np.linalg.inv(inner) @ people.T
        taken = shrink @ self.crossed
        left = self.whole - _stacked(self.crossed).T @ _stacked(taken)

        scale = np.r_[np.ones(p), np.resize(items, self.sums.item_effects)]
        scales = np.outer(scale, scale)
        normal = left[1:, 1:] * scales + np.diag(np.arange(len(scale)) >= p)
        inverse = np.linalg.inv(normal) * scales
        effects = inverse @ left[1:, 0]
        residual = np.r_[1, -effects]
        variance = float(left[0] @ residual) / df
        determinants = np.linalg.slogdet(inner)[1].sum() + np.linalg.slogdet(normal)[1]
        deviance = float(determinants + df * (1 + math.log(2 * math.pi * variance)))

        # For any random effects Z, the slope by their covariance is Z'PZ − Z'Py y'PZ / variance.
        rest = self.crossed - self.own @ taken
        scores, others = rest @ residual, rest[:, :, 1:]
        explained = (_stacked(others) @ inverse).reshape(others.shape) @ others.swapaxes(1, 2)
        by_people = (self.own - self.own @ shrink @ self.own - explained).sum(axis=0)
        by_people -= scores.T @ scores / variance
        rows = left[1 + p :]
        by_item = np.diag(left)[1 + p :] - (rows[:, 1:] @ inverse * rows[:, 1:]).sum(axis=1)
        by_item -= (rows @ residual) ** 2 / variance
        by_items = np.array([by_item[j :: len(items)].sum() for j in range(len(items))])
        gradient = 2 * self.sums.pack(by_people @ people, by_items * items)
        return _Solution(deviance, gradient, effects[:p], variance * inverse[:p, :p], variance)


def _stacked(blocks: Floats) -> Floats:
    return blocks.reshape(-1, blocks.shape[2])
