"""Ex-Gaussian distributions, fitted by maximum likelihood to many cells of trials at once."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from ...prepare.grouped import Cells
from ...prepare.trials import Codes, Floats, Mask

PARAMETERS = ("mu", "sigma", "tau")
FEWEST_TRIALS = 20
# The least σ and τ, as a share of the cell's SD. At 0 the likelihood cannot be computed.
BOUND = 0.01
# A small sample's likelihood can have a peak at either bound and one between, so τ starts thrice.
_STARTS = (0.8, 0.3, 0.99)
_LOWEST = np.array([-np.inf, math.log(BOUND), math.log(BOUND)])


@dataclass(frozen=True, eq=False)
class ExGaussians:
    """A row of μ, σ and τ for each cell. It is NaN if the trials are too few or all alike."""

    parameters: Floats
    at_bound: Mask


def fit_cells(cells: Cells) -> ExGaussians:
    sd = np.sqrt(cells.variance)
    fitted = (cells.n >= FEWEST_TRIALS) & (sd > 1e-9 * np.abs(cells.mean))
    parameters, at_bound = np.full((cells.count, 3), np.nan), np.zeros(cells.count, dtype=bool)
    if fitted.any():
        rows = cells.order[fitted[cells.cell[cells.order]]]
        cell = cells.cell[rows]
        standard = (cells.values[rows] - cells.mean[cell]) / sd[cell]
        climbs = [_climb(standard, cells.n[fitted], tau) for tau in _STARTS]
        places, heights = map(np.array, zip(*climbs, strict=True))
        best = places[heights.argmax(axis=0), np.arange(fitted.sum())]
        at_bound[fitted] = (best <= _LOWEST + 1e-6).any(axis=1)
        parameters[fitted] = np.column_stack([best[:, 0], np.exp(best[:, 1:])]) * sd[fitted, None]
        parameters[:, 0] += cells.mean
    return ExGaussians(parameters, at_bound)


def _climb(values: Floats, n: Codes, tau: float) -> tuple[Floats, Floats]:
    """Newton's method in μ, ln σ and ln τ, on the cells that have yet to reach their peak."""
    place = np.tile([-tau, math.log(1 - tau**2) / 2, math.log(tau)], (len(n), 1))
    height, slope, curvature = _likelihood(values, n, place)
    share, active = np.ones(len(n)), np.ones(len(n), dtype=bool)
    for _ in range(500):
        own = np.flatnonzero(active)
        step = _step(place[own], slope[own], curvature[own]) * share[own, None]
        tried = np.maximum(place[own] + step, _LOWEST)
        found = _likelihood(values[np.repeat(active, n)], n[own], tried)
        better = found[0] >= height[own]
        for kept, new in zip((place, height, slope, curvature), (tried, *found), strict=True):
            kept[own[better]] = new[better]
        share[own] = np.where(better, np.minimum(2 * share[own], 1), share[own] / 4)
        active[own] = np.abs(step).max(axis=1) > 1e-5
        if not active.any():
            break
    return place, height


def _step(place: Floats, slope: Floats, curvature: Floats) -> Floats:
    """Uphill even where the surface is not concave, and never against a bound."""
    free = (place > _LOWEST) | (slope > 0)
    sizes, axes = np.linalg.eigh(np.where(free[:, :, None] & free[:, None], curvature, -np.eye(3)))
    along = np.einsum("ijk,ij->ik", axes, slope * free) / np.maximum(np.abs(sizes), 1e-9)
    step = np.einsum("ijk,ik->ij", axes, along) * free
    return np.asarray(step / np.maximum(np.abs(step).max(axis=1, keepdims=True), 1))


def _likelihood(values: Floats, n: Codes, place: Floats) -> tuple[Floats, Floats, Floats]:
    """Each cell's log likelihood, with its first and second derivatives.

    With d = (x − μ) / σ and k = σ / τ, the log density is k² / 2 − dk − ln τ + ln Φ(d − k).
    """
    starts, sigma, tau = n.cumsum() - n, np.exp(place[:, 1]), np.exp(place[:, 2])
    k, d = sigma / tau, (values - np.repeat(place[:, 0], n)) / np.repeat(sigma, n)
    z = d - np.repeat(k, n)
    hazard = math.sqrt(2 / math.pi) / special.erfcx(-np.minimum(z, 30) / math.sqrt(2))
    bend = hazard * (z + hazard)
    tail, ds, h, hd, b, bd, bdd = (
        np.add.reduceat(part, starts)
        for part in (special.log_ndtr(z), d, hazard, hazard * d, bend, bend * d, bend * d * d)
    )
    square, far = n * k**2, bd + k * b
    slope = [n / tau - h / sigma, square - hd - k * h, k * (ds + h) - n - square]
    mu_sigma, mu_tau = (h - far) / sigma, k * b / sigma - n / tau
    sigma_tau = k * (h + far) - 2 * square
    curvature = [
        [-b / sigma**2, mu_sigma, mu_tau],
        [mu_sigma, 2 * square + hd - k * h - bdd - k * (bd + far), sigma_tau],
        [mu_tau, sigma_tau, 2 * square - k * (ds + h + k * b)],
    ]
    return square / 2 - k * ds - n * place[:, 2] + tail, np.array(slope).T, np.array(curvature).T
