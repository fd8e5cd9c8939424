"""A user's own linear model, `Modes` in place of a problem, and what `decompose` takes."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import toeplitz

import fsdlib as fsd

T = [1.0, 10.0, 100.0]


class AR1(fsd.LinearModel):
    def __init__(self, p=12, rho=0.7):
        self.covariance = toeplitz(rho ** np.arange(p))
        self.factor = np.linalg.cholesky(self.covariance)
        self.coef, self.noise_std = list(1 / np.arange(1, p + 1)), 0.5

    def root(self, vectors):
        return vectors @ self.factor


PROBLEM = AR1()
X, Y = PROBLEM.sample(40, 0)
PATH = fsd.spectral_path(X, Y, t=T)


def test_its_samples_have_its_covariance_and_its_predicted_risk():
    many, y = PROBLEM.sample(200_000, 1)
    np.testing.assert_allclose(np.cov(many.T), PROBLEM.covariance, atol=0.015)
    assert np.std(y - many @ PROBLEM.coef) == pytest.approx(0.5, rel=0.01)
    paths = [fsd.spectral_path(*PROBLEM.sample(200, seed), t=T) for seed in range(400)]
    parts = fsd.decompose(PROBLEM, paths, k=3, t=T)
    predicted = fsd.predict_risk(PROBLEM, 200, "ridge", T, k=3)
    assert predicted.validated.all()
    for name in ("risk", "estimation_risk", "free_risk"):
        gap = abs(parts[name].mean("fit") - predicted[name]) - 3 * parts[name].std("fit") / 20
        assert (gap < 0.03 * predicted[name]).all()


@given(st.integers(0, 12), st.floats(-0.9, 0.9))
def test_every_way_to_give_a_subspace_matches_the_covariance(k, rho):
    problem = AR1(rho=rho)
    sigma, error = problem.covariance, PATH[1] - problem.coef
    top = problem.eigen[1][:, :k]
    first, head = np.arange(k), error * (np.arange(12) < k)
    explained = error @ sigma[:, :k] @ np.linalg.solve(sigma[:k, :k], sigma[:k] @ error)
    for how, expected in (
        ({"k": k}, error @ top @ top.T @ sigma @ error),
        ({"coordinates": first}, head @ sigma @ head),
        ({"subspace": fsd.Subspace(problem, coordinates=first)}, head @ sigma @ head),
        ({"coordinates": first, "complement": "sigma"}, explained),
    ):
        parts = fsd.decompose(problem, PATH[1], **how)
        assert parts.k == k and parts.risk == pytest.approx(error @ sigma @ error)
        assert parts.estimation_risk == pytest.approx(expected, abs=1e-12)


def test_the_slips_of_a_first_subclass_are_named():
    class Transposed(AR1):
        def root(self, vectors):
            return self.factor @ vectors

    class Silent(fsd.LinearModel):
        def root(self, vectors):
            return vectors

    class Plain(fsd.Problem):
        draw = width = None

    for problem, message in (
        (Transposed(), "along the last axis"),
        (Transposed(p=3), "along the last axis"),
        (Silent(), "sets self.coef"),
        (Plain(), "must subclass fsdlib.LinearModel"),
    ):
        with pytest.raises(fsd.InputError, match=message):
            fsd.decompose(problem, PATH, k=1)


def test_a_split_with_t_lines_up_with_the_prediction():
    ratio = (
        fsd.decompose(PROBLEM, PATH, k=5, t=T).risk / fsd.predict_risk(PROBLEM, 40, "ridge", T).risk
    )
    assert ratio.dims == ("t",)
    filters = ["ridge", "pcr"]
    parts = fsd.decompose(PROBLEM, fsd.spectral_path(X, Y, filters, t=T), t=T, filter=filters)
    rate = fsd.spectral_rate(PROBLEM, 40, filters, T)
    assert (parts.risk / rate.rate).shape == (2, 3) and (parts.k == rate.k).all()
    assert fsd.decompose(PROBLEM, PATH[0], k=5, t=1).risk.dims == ("t",)
    with pytest.raises(fsd.InputError, match="but t give it 2 fits"):
        fsd.decompose(PROBLEM, PATH, k=5, t=T[:2])


def test_labels_are_aligned_or_refused():
    coef = xr.DataArray(PATH, {"t": T, "coordinate": np.arange(1, 13)})
    k, order = xr.DataArray([1, 2, 3], {"t": T}), np.random.default_rng(0).permutation(12)
    expected = fsd.decompose(PROBLEM, PATH, k.values, t=T)
    xr.testing.assert_allclose(fsd.decompose(PROBLEM, coef[:, order].T, k[::-1]), expected)
    for labels in (list("abcdefghijkl"), np.arange(12) * 2):
        with pytest.raises(fsd.InputError, match="do not number its coordinates"):
            fsd.decompose(PROBLEM, coef.assign_coords(coordinate=labels), 1)
    with pytest.raises(fsd.InputError, match="k lacks some of the values of t"):
        fsd.decompose(PROBLEM, coef, k.assign_coords(t=[1, 2, 3]))
    diagonal = fsd.LinearProblem(1 / np.arange(1, 13), PROBLEM.coef)
    xr.testing.assert_allclose(
        fsd.decompose(diagonal, coef, 2, coef_variance=(coef**2)[::-1, order].T),
        fsd.decompose(diagonal, coef, 2, coef_variance=PATH**2),
    )


@pytest.mark.parametrize(
    "fit",
    [
        lambda X, y: fsd.spectral_path(X, y, t=1),
        lambda X, y: fsd.lasso(X, y, 0.1),
        lambda X, y: fsd.min_norm_interpolant(X[:5], y[:5]),
        lambda X, y: fsd.SpectralRegressor().fit(X, y),
        lambda X, y: (
            fsd.SpectralRegressor().fit(X[:, :2], np.asarray(y)).predict(X[:, :2] * y[:, None])
        ),
        lambda X, y: fsd.MaxMarginClassifier().fit(X[:5], np.sign(y[:5])),
    ],
)
def test_a_mask_is_not_dropped(fit):
    fit(X, np.ma.masked_array(Y))
    with pytest.raises(fsd.InputError, match="masked entries"):
        fit(X, np.ma.masked_array(Y, np.arange(40) == 3))


def test_a_fit_goes_where_coefficients_do():
    fits = [*fsd.lasso_path(X, Y, [0.1, 0.3]), fsd.min_norm_interpolant(X[:5], Y[:5])]
    assert all(isinstance(fit, fsd.Fit) and fit.gap < 1e-8 for fit in fits)
    expected = fsd.decompose(PROBLEM, [fit.coef for fit in fits], k=2)
    xr.testing.assert_equal(fsd.decompose(PROBLEM, fits, k=2), expected)
    assert fsd.decompose(PROBLEM, fits[2], k=2).risk == pytest.approx(expected.risk[2])


def test_modes_stand_in_for_a_problem_in_any_order():
    problem = fsd.LinearProblem(fsd.Spectrum([1, 0.01], [2, 500]), [1, 1], 0.3)
    modes = fsd.Modes(variance=[0.01, 1], multiplicity=[500, 2], energy=[0, 2], noise_std=0.3)
    assert modes.tail_trace(1) == pytest.approx(6)
    for ask in (
        lambda one: fsd.predict_risk(one, 50, "gradient_flow", T, k=2),
        lambda one: fsd.spectral_rate(one, 50, "ridge", T),
        lambda one: fsd.kernel_ridge_rate(one, 50, [0, 1]),
        lambda one: fsd.best_t(one, 50),
    ):
        xr.testing.assert_allclose(ask(modes), ask(problem))
    for arguments, message in (
        (([1, -1], 1, 0), "variance must be at least 0"),
        (([1, 2], [1], 0), "multiplicity has 1 entries"),
        (([0], 1, 0), "largest variance"),
    ):
        with pytest.raises(fsd.InputError, match=message):
            fsd.Modes(*arguments)
    with pytest.raises(fsd.InputError, match="n must be at most"):
        fsd.best_t(modes, 10**18)


@pytest.mark.parametrize("columns", [10, 200, 300])
def test_a_covariance_of_low_rank_gains_no_directions_from_rounding(columns):
    rng = np.random.default_rng(0)
    factor = rng.standard_normal((200, 10)) @ rng.standard_normal((10, columns)) / 200

    class LowRank(fsd.LinearModel):
        coef, noise_std = rng.standard_normal(200), 0.5

        def root(self, vectors):
            return vectors @ factor

    values, vectors = (problem := LowRank()).eigen
    assert np.count_nonzero(values) == 10
    assert_allclose(vectors.T @ vectors, np.eye(200), atol=1e-12)
    assert_allclose(vectors * values @ vectors.T, factor @ factor.T, atol=1e-12)
    risk = fsd.predict_risk(problem, 50, "ridge", np.inf).risk.item()
    assert risk == pytest.approx(0.25 * 10 / (50 - 10))
