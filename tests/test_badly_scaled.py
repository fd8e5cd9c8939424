"""Least squares, and what rests on it, with columns in very different units."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import fsdlib as fsd
from fsdlib import MinNormRegressor, SpectralRegressor
from fsdlib.estimators.spectral import spectral_path

rational = np.vectorize(Fraction, otypes=[object])


def solve(A, b):
    rows = np.column_stack([A, b])
    for i in range(len(rows)):
        pivot = rows[i] / rows[i, i]
        rows = rows - np.outer(rows[:, i], pivot)
        rows[i] = pivot
    return rows[:, -1]


def exact(X, y):
    X, y = rational(X), rational(y)
    tall = len(X) >= X.shape[1]
    return (solve(X.T @ X, X.T @ y) if tall else X.T @ solve(X @ X.T, y)).astype(float)


@given(st.integers(0, 99), st.sampled_from([0, 3, 8, 20]), st.sampled_from([1, 1e-3, 1e-5]))
@example(85, 8, 1e-5)
@example(22, 20, 1e-5)
def test_ten_digits_on_a_badly_scaled_nearly_collinear_table(seed, decades, spread):
    rng = np.random.default_rng(seed)
    plain = 10 + rng.normal(size=(25, 1)) + spread * rng.normal(size=(25, 5))
    X, y = plain * 10 ** rng.uniform(-decades, decades, 5), plain.sum(axis=1) + rng.normal(size=25)
    assert_allclose(spectral_path(X, y, t=np.inf)[0], exact(X, y), rtol=1e-10)
    for estimator in (SpectralRegressor(t=np.inf), MinNormRegressor()):
        fit = estimator.fit(X, y)
        expected = exact(np.column_stack([X, np.ones(25)]), y)
        assert_allclose(fit.coef_, expected[:-1], rtol=1e-10)
        # The intercept is a difference of far larger terms, and inherits their rounding.
        assert abs(fit.intercept_ - expected[-1]) < 1e-14 * np.abs(X[0] * fit.coef_).sum()


@pytest.mark.parametrize("t", [np.inf, 1e12])
@pytest.mark.parametrize("seed", range(3))
def test_units_alone_cost_neither_digits_nor_an_svd(seed, t, monkeypatch):
    rng = np.random.default_rng(seed)
    plain = rng.normal(size=(25, 5))
    X, y = plain * 10 ** rng.uniform(-8, 8, 5), plain.sum(axis=1) + rng.normal(size=25)
    expected = exact(np.vstack([X, (25 / t) ** 0.5 * np.eye(5)]), np.append(y, np.zeros(5)))
    assert_allclose(spectral_path(X, y, t=[t] * 7)[0], expected, rtol=1e-10)
    monkeypatch.delattr("fsdlib.estimators.spectral.factorize")
    assert_allclose(spectral_path(X, y, t=t)[0], expected, rtol=1e-12)


def test_a_column_of_timestamps():
    rng = np.random.default_rng(0)
    ticks, other = rng.integers(1000, size=200), rng.normal(size=200)
    X, y = np.column_stack([1.7e18 + 256.0 * ticks, other]), ticks / 500 + rng.normal(size=200)
    expected = exact(np.column_stack([X, np.ones(200)]), y)[:-1]
    assert_allclose(MinNormRegressor().fit(X, y).coef_, expected, rtol=1e-10)


def test_a_polynomial_of_degree_five():
    X = np.vander(np.arange(21.0), 6)
    assert_allclose(spectral_path(X, X.sum(axis=1), t=np.inf), 1, rtol=1e-10)


@pytest.mark.parametrize("seed", range(5))
def test_a_wide_table_of_wildly_different_columns(seed):
    rng = np.random.default_rng(seed)
    sizes = 10 ** rng.uniform(-20, 20, 9)
    X, y = rng.normal(size=(6, 9)) * sizes, rng.normal(size=6)
    assert_allclose(spectral_path(X, y, t=np.inf)[0] * sizes, exact(X, y) * sizes, atol=1e-9)


def test_a_tiny_column_is_kept_and_a_huge_copy_is_shared():
    plain = np.random.default_rng(0).normal(size=(30, 3))
    X = plain[:, [0, 1, 2, 0, 0]] * [1e12, 1, 1e-12, 1e12, 0]
    coef = spectral_path(X, plain.sum(axis=1), t=np.inf)[0]
    assert_allclose(coef, [5e-13, 1, 1e12, 5e-13, 0], rtol=1e-10)


@pytest.mark.parametrize("q", [1, 1.5, 2, 3])
def test_min_norm_on_more_rows_than_columns_keeps_the_small_columns(q):
    rng, units = np.random.default_rng(0), np.logspace(-8, 8, 5)
    Z, y = rng.standard_normal((60, 5)), rng.standard_normal(60)
    assert_allclose(fsd.MinNorm(q).fit(Z * units, y).coef * units, np.linalg.lstsq(Z, y)[0], 1e-9)


@pytest.mark.parametrize("unit", [1, 1e-5, 1e-9])
def test_features_that_span_the_target_miss_nothing_in_any_unit(unit):
    def features(X):
        return np.column_stack([X * [1, 1, unit], X[:, 0] + X[:, 1], 0 * X[:, 0]])

    problem = fsd.ConjugateKernelProblem(fsd.LinearProblem([1, 1, 1], [1, 1, 1], 0.5), features)
    assert problem.residual < 1e-12
    assert problem.modes.count_above(0) == 3
    risk = fsd.predict_risk(problem, 50, "ridge", np.inf).risk.item()
    assert risk == pytest.approx(0.25 * 3 / (50 - 3))


@pytest.mark.parametrize("unit", [1, 1e-5, 1e-9])
def test_the_oracle_of_a_subspace_that_holds_the_signal_is_bayes_in_any_unit(unit):
    problem = fsd.GaussianMixture([1, unit**2, 1e-30], [1, unit, 0])
    assert fsd.squared_hinge_oracle(problem, 2).risk.item() == pytest.approx(problem.bayes_risk)
