"""A logistic mixed model by the Laplace approximation, from counts of errors."""

from dataclasses import replace

import numpy as np
from scipy import special

from ...prepare.trials import Floats
from .fitting import Fit, Sums, descend, is_singular, minimise, outer


def fit_logistic(sums: Sums) -> Fit:
    """As in lme4, standard errors allow for the variances' error unless the fit is singular."""
    model, width = _Laplace(sums), sums.fixed.shape[1]
    beta = np.zeros(width)
    beta[0] = special.logit(np.average(sums.mean, weights=sums.n))
    best, spread = minimise(model.criterion, np.r_[sums.start(0.5), beta], len(sums.starts))
    people, items = sums.unpack(best)
    singular, deviance = is_singular(people, items), model.criterion(best)[0]

    def likelihood_ratio(weights: Floats) -> float:
        free = np.linalg.svd(weights)[2][len(weights) :].T
        criterion = _Laplace(replace(sums, fixed=sums.fixed @ free)).criterion
        # A variance that starts at 0 would stay there.
        start = np.r_[best[:-width] + sums.start(0.05), best[-width:] @ free]
        return max(criterion(descend(criterion, start, len(sums.starts)))[0] - deviance, 0)

    return Fit(
        best[-width:],
        model.covariance(best) if singular else spread[-width:, -width:],
        people @ people.T,
        np.abs(items),
        singular,
        deviance,
        likelihood_ratio=likelihood_ratio,
    )


class _Curvature:
    """The curvature in all random effects: a block for each participant, bordered by the items."""

    def __init__(self, sums: Sums, z: Floats, w: Floats, weight: Floats) -> None:
        self.sums, self.z, self.w = sums, z, w
        weighted = z * weight[:, None]
        self.blocks = np.eye(z.shape[1]) + sums.each_person(outer(weighted, z))
        self.people = np.asarray(np.linalg.inv(self.blocks), dtype=float)
        border = sums.people_with_items(weighted, w)
        self.taken = self.people @ border
        self.corner = sums.with_items(sums.item_columns, w * weight[:, None], w)
        self.corner += np.eye(sums.item_effects)
        self.corner -= np.tensordot(border, self.taken, ((0, 1), (0, 1)))
        self.items = np.asarray(np.linalg.inv(self.corner), dtype=float)

    def solve(self, rows: Floats, less: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        """The inverse, times the predictors' products with `rows` minus `less`."""
        sums, column = self.sums, rows[:, None]
        person = sums.each_person(self.z * column) - less[0]
        item = np.bincount(sums.item_columns.ravel(), (self.w * column).ravel()) - less[1]
        item = self.items @ (item - np.tensordot(person, self.taken, 2))
        return _times(self.people, person) - self.taken @ item, item

    def rows(self) -> tuple[Floats, Floats]:
        """Each row's predictors times the inverse, at its own participant and its own item."""
        person, columns = self.sums.person, self.sums.item_columns
        between = -self.taken @ self.items
        own = (self.people - between @ self.taken.swapaxes(1, 2))[person]
        cross = between[person[:, None], :, columns]
        items = self.items[columns[:, :, None], columns[:, None]]
        return (
            _times(own, self.z) + _times(cross.swapaxes(1, 2), self.w),
            np.add(_times(cross, self.z), _times(items, self.w)),
        )

    def log_determinant(self) -> float:
        return float(np.linalg.slogdet(self.blocks)[1].sum() + np.linalg.slogdet(self.corner)[1])


class _Laplace:
    def __init__(self, sums: Sums) -> None:
        self.sums = sums
        self.zero = (
            np.zeros((len(sums.starts), sums.by_person.shape[1])),
            np.zeros(sums.item_effects),
        )
        self.modes = self.zero

    def criterion(self, parameters: Floats) -> tuple[float, Floats]:
        sums = self.sums
        fixed, z, w = self._predictors(parameters)
        penalised, chance = self._find_modes(fixed, z, w)
        weight, residual = sums.n * chance * (1 - chance), sums.n * (sums.mean - chance)
        curvature = _Curvature(sums, z, w, weight)

        # The determinant moves with the weights, and those move with the modes.
        own = curvature.rows()
        leverage = (own[0] * z).sum(axis=1) + (own[1] * w).sum(axis=1)
        skew = leverage * weight * (1 - 2 * chance)
        shift = curvature.solve(skew, self.zero)
        slope = skew - 2 * residual - weight * self._predict(shift, z, w)
        by_person, by_item = (
            slope[:, None] * mode[at] + residual[:, None] * moved[at] + 2 * weight[:, None] * row
            for mode, moved, row, at in zip(
                self.modes, shift, own, (sums.person, sums.item_columns), strict=True
            )
        )
        random = sums.pack(sums.by_person.T @ by_person, (sums.by_item * by_item).sum(axis=0))
        return penalised + curvature.log_determinant(), np.r_[random, slope @ sums.fixed]

    def covariance(self, parameters: Floats) -> Floats:
        """That of the fixed effects, if the variances were known."""
        x, (fixed, z, w) = self.sums.fixed, self._predictors(parameters)
        chance = self._find_modes(fixed, z, w)[1]
        weight = self.sums.n * chance * (1 - chance)
        curvature = _Curvature(self.sums, z, w, weight)
        taken = [self._predict(curvature.solve(weight * one, self.zero), z, w) for one in x.T]
        return np.asarray(np.linalg.inv((x.T - taken) * weight @ x), dtype=float)

    def _predictors(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """The fixed log odds, and the weights of participants' and items' standardised effects."""
        sums, (people, items) = self.sums, self.sums.unpack(parameters)
        beta = parameters[-sums.fixed.shape[1] :]
        return sums.fixed @ beta, sums.by_person @ people, sums.by_item * items

    def _find_modes(self, fixed: Floats, z: Floats, w: Floats) -> tuple[float, Floats]:
        """Newton's steps from the last modes. Gives the penalised deviance and each row's rate."""
        sums = self.sums

        def deviance(modes: tuple[Floats, Floats]) -> tuple[float, Floats]:
            odds = fixed + self._predict(modes, z, w)
            misfit = 2 * sums.n @ (np.logaddexp(0, odds) - sums.mean * odds)
            return float(misfit + sum((mode**2).sum() for mode in modes)), special.expit(odds)

        value, chance = deviance(self.modes)
        for _ in range(100):
            curvature = _Curvature(sums, z, w, sums.n * chance * (1 - chance))
            step = curvature.solve(sums.n * (sums.mean - chance), self.modes)
            for share in 0.5 ** np.arange(30):
                modes = self.modes[0] + share * step[0], self.modes[1] + share * step[1]
                if (tried := deviance(modes))[0] <= value + 1e-7:
                    break
            self.modes, (value, chance) = modes, tried
            if max(np.abs(part).max(initial=0) for part in step) < 1e-4:
                break
        return value, chance

    def _predict(self, effects: tuple[Floats, Floats], z: Floats, w: Floats) -> Floats:
        person, item = effects[0][self.sums.person], effects[1][self.sums.item_columns]
        return np.asarray(np.einsum("ij,ij->i", z, person) + np.einsum("ij,ij->i", w, item))


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("ijk,ik->ij", matrices, vectors))
