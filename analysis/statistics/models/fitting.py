"""What the linear and the logistic mixed model share: their data, their search and their result."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...prepare.trials import Codes, Floats
from ..inference import NotComputable

Criterion = Callable[[Floats], tuple[float, Floats]]

# lme4's tolerance for a random effect without variance, in units of the residual SD.
_SINGULAR = 1e-4
_STEP = 1e-5


@dataclass(frozen=True, eq=False)
class Sums:
    """Trials summed over each participant, cell and item, which is all that a fit needs.

    Rows are sorted by `person`. `fixed`, `by_person` and `by_item` hold each row's predictors.
    A participant's random effects correlate, and an item's do not. `within` is the sum of
    squares of the trials about their rows' means.
    """

    person: Codes
    item: Codes
    fixed: Floats
    by_person: Floats
    by_item: Floats
    n: Floats
    mean: Floats
    within: float

    @cached_property
    def starts(self) -> Codes:
        return np.flatnonzero(np.diff(self.person, prepend=-1))

    @cached_property
    def item_columns(self) -> Codes:
        """Where each value of `by_item` stands among the random effects of all items."""
        width = self.by_item.shape[1]
        return np.asarray(self.item[:, None] * width + np.arange(width))

    @cached_property
    def item_effects(self) -> int:
        return int(self.item_columns.max(initial=-1)) + 1

    @cached_property
    def _triangle(self) -> tuple[Codes, Codes]:
        return np.tril_indices(self.by_person.shape[1])

    def each_person(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts)

    def with_items(self, rows: Codes, left: Floats, right: Floats) -> Floats:
        """The products of `left`, whose values belong in `rows`, with the items' predictors."""
        height, width = int(rows.max(initial=-1)) + 1, self.item_effects
        place = rows[:, :, None] * width + self.item_columns[:, None]
        sums = np.bincount(place.ravel(), outer(left, right).ravel(), height * width)
        return sums.reshape(height, width).astype(float)

    def people_with_items(self, left: Floats, right: Floats) -> Floats:
        width = left.shape[1]
        sums = self.with_items(self.person[:, None] * width + np.arange(width), left, right)
        return sums.reshape(len(self.starts), width, self.item_effects)

    def pack(self, people: Floats, items: Floats) -> Floats:
        """The parameters: a lower Cholesky factor for participants, then the SDs for items."""
        return np.concatenate([people[self._triangle], items])

    def unpack(self, parameters: Floats) -> tuple[Floats, Floats]:
        people, count = np.zeros((self.by_person.shape[1],) * 2), len(self._triangle[0])
        people[self._triangle] = parameters[:count]
        return people, parameters[count : count + self.by_item.shape[1]]

    def start(self, sd: float) -> Floats:
        people, items = np.eye(self.by_person.shape[1]), np.ones(self.by_item.shape[1])
        return sd * self.pack(people, items / 2)


@dataclass(frozen=True, eq=False)
class Fit:
    """`covariance` is that of `beta`, and `people` that of the participants' random effects.

    A linear model has `df`, the degrees of freedom for a weighted sum of `beta`. A logistic one has
    `likelihood_ratio`, the deviance that is added by holding some such sums at 0.
    """

    beta: Floats
    covariance: Floats
    people: Floats
    item_sd: Floats
    singular: bool
    deviance: float
    residual_sd: float | None = None
    df: Callable[[Floats], float] | None = None
    likelihood_ratio: Callable[[Floats], float] | None = None


def outer(left: Floats, right: Floats) -> Floats:
    return left[:, :, None] * right[:, None, :]


def is_singular(people: Floats, items: Floats) -> bool:
    return bool(np.r_[np.linalg.svd(people, compute_uv=False), np.abs(items)].min() < _SINGULAR)


def derivatives(function: Callable[[Floats], Floats], at: Floats) -> Floats:
    """Central differences, with one row for each parameter."""
    steps = _STEP * np.eye(len(at))
    return np.array([function(at + step) - function(at - step) for step in steps]) / (2 * _STEP)


def descend(criterion: Criterion, start: Floats, people: int) -> Floats:
    # Imported here, since it takes longer to load than most analyses take to run.
    from scipy.optimize import minimize

    def per_person(parameters: Floats) -> tuple[float, Floats]:
        deviance, gradient = criterion(parameters)
        return deviance / people, gradient / people

    return np.asarray(minimize(per_person, start, jac=True, method="BFGS").x, dtype=float)


def minimise(criterion: Criterion, start: Floats, people: int) -> tuple[Floats, Floats]:
    """The parameters at the least deviance, and their covariance from its curvature.

    A Cholesky factor's signs do not matter, so the search needs no bounds. Newton's steps finish
    it, because only they bring a variance close enough to 0 to be seen as singular.
    """
    best = descend(criterion, start, people)
    for _ in range(30):
        deviance, gradient = criterion(best)
        curvature = derivatives(lambda parameters: criterion(parameters)[1], best)
        sizes, axes = np.linalg.eigh((curvature + curvature.T) / 2)
        curved = np.abs(sizes) > 1e-9 * np.abs(sizes).max()
        inverse = (axes[:, curved] / np.abs(sizes[curved])) @ axes[:, curved].T
        step = inverse @ gradient
        if sizes[0] < -1e-3 * people:
            # A saddle, as where a variance has come to rest at 0 and should not have.
            step += 0.1 * axes[:, 0]
        elif gradient @ step < 1e-7:
            return best - step, 2 * inverse
        while criterion(best - step)[0] > deviance + 1e-7:
            step /= 2
        best = best - step
    raise NotComputable("The fit did not converge. The data may be too few for this model.")
