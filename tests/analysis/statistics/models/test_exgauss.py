"""Ex-Gaussian fits against scipy's, and against the parameters that made the times."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from strooplab.analysis.prepare.grouped import Cells
from strooplab.analysis.statistics.models.exgauss import fit_cells
from strooplab.analysis.statistics.models.exgauss_effects import equalised_fits


def draw(sizes, seed=0):
    rng, cell = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(500, 60, len(cell)) + rng.exponential(150, len(cell))
    return Cells(rng.permutation(cell), values, len(sizes))


def test_fits_are_scipys():
    cells = draw([60, 100, 150, 400])
    for index, found in enumerate(fit_cells(cells).parameters):
        k, mu, sigma = stats.exponnorm.fit(cells.values[cells.cell == index])
        assert found == approx((mu, sigma, k * sigma), rel=1e-4)


def test_the_parameters_are_recovered():
    fits = fit_cells(draw([500] * 40))
    assert fits.parameters.mean(axis=0) == approx((500, 60, 150), abs=4)
    assert not fits.at_bound.any()


def test_thin_and_flat_cells_are_left_out_and_bounds_are_marked():
    shares = (np.arange(50) + 0.5) / 50
    no_tail, only_tail = 900 - stats.expon.ppf(shares, 0, 90), stats.expon.ppf(shares, 400, 90)
    parts = [no_tail, only_tail, only_tail[:19], np.full(30, 500.1), []]
    cell = np.repeat(np.arange(5), [len(part) for part in parts])
    fits = fit_cells(Cells(cell, np.concatenate(parts), 5))
    assert fits.at_bound.tolist() == [True, True, False, False, False]
    assert fits.parameters[0, 2] < 1 and fits.parameters[1, 1] < 1
    assert np.isnan(fits.parameters[2:]).all()


@pytest.mark.slow
def test_equalised_fits_lose_the_bias_of_unequal_cells():
    cells, whole = draw([80, 20] * 400), np.ones(400, dtype=bool)
    plain, equalised = fit_cells(cells).parameters, equalised_fits(cells, 2, whole, seed=0)
    assert equalised[1::2] == approx(plain[1::2], abs=0.01)
    assert stats.ttest_rel(plain[1::2, 1], plain[::2, 1]).pvalue < 0.001
    assert (stats.ttest_rel(equalised[1::2], equalised[::2]).pvalue > 0.05).all()
