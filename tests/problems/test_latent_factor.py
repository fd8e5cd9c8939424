"""The latent-factor model against its dense covariance and its own samples."""

import numpy as np
import pytest
import xarray as xr

from fsdlib import Subspace
from fsdlib.decomposition import subspaces
from fsdlib.decomposition.regression import best_split, decompose
from fsdlib.decomposition.subspaces import factor_subspace
from fsdlib.errors import InputError
from fsdlib.problems.latent import LatentFactorProblem, latent_factor
from fsdlib.problems.linear import LinearProblem

rng = np.random.default_rng(0)
A, ALPHA, W = rng.normal(size=(9, 2)), np.array([1, -2]), np.geomspace(5, 0.2, 9)
SIGMA_Z = np.array([[2, 0.5], [0.5, 1]])
SIGMA = A @ SIGMA_Z @ A.T + np.diag(W)
PROBLEM = LatentFactorProblem(A, ALPHA, W, 0.3, SIGMA_Z)
COEF = rng.normal(size=(4, 9))
FIT = xr.Dataset({"coef": (("fit", "coordinate"), COEF)})


def squared(vectors):
    return np.vecdot(vectors @ SIGMA, vectors)


def test_the_oracle_and_the_noise_are_those_of_a_large_sample():
    np.testing.assert_allclose(PROBLEM.coef, np.linalg.solve(SIGMA, A @ SIGMA_Z @ ALPHA))
    X, y = PROBLEM.sample(200_000, 0)
    np.testing.assert_allclose(np.linalg.lstsq(X, y)[0], PROBLEM.coef, atol=0.01)
    assert np.std(y - X @ PROBLEM.coef) == pytest.approx(PROBLEM.noise_std, rel=0.01)
    np.testing.assert_allclose(X.T @ X / len(X), SIGMA, atol=0.1)


def test_the_range_of_the_loadings_holds_the_oracle_only_for_an_isotropic_perturbation():
    assert factor_subspace(PROBLEM, FIT.coef).free_signal.max() < 1e-25
    assert factor_subspace(PROBLEM, FIT.coef, span="loadings").free_signal.min() > 0.01
    assert factor_subspace(latent_factor(9, 2), FIT.coef, span="loadings").free_signal.max() < 1e-25


def test_top_eigendirections_split_as_in_the_eigenbasis():
    sigma, vectors = np.linalg.eigh(SIGMA)
    rotated = LinearProblem(sigma, PROBLEM.coef @ vectors)
    xr.testing.assert_allclose(decompose(PROBLEM, COEF, 3), decompose(rotated, COEF @ vectors, 3))
    xr.testing.assert_allclose(
        best_split(PROBLEM, COEF, slack=0.3), best_split(rotated, COEF @ vectors, slack=0.3)
    )
    np.testing.assert_allclose(PROBLEM.modes.energy, rotated.modes.energy)


def test_a_basis_and_coordinates_split_in_the_norm_of_sigma():
    error = COEF - PROBLEM.coef
    euclidean = decompose(PROBLEM, COEF, basis=A)
    np.testing.assert_allclose(euclidean.risk, squared(error))
    np.testing.assert_allclose(euclidean.estimation_risk, squared(error @ A @ np.linalg.pinv(A)))
    orthogonal = decompose(PROBLEM, COEF, basis=A, complement="sigma")
    np.testing.assert_allclose(orthogonal.estimation_risk + orthogonal.free_risk, squared(error))
    xr.testing.assert_allclose(
        decompose(PROBLEM, COEF, coordinates=[0, 4]),
        decompose(PROBLEM, COEF, basis=np.eye(9)[:, [0, 4]]),
    )


def test_the_ordinary_components_accept_it():
    fit = FIT.rename(fit="t").assign_coords(t=[0.1, 1, 10, 100]).coef
    for split in [
        subspaces.split_at_k(PROBLEM, fit, Subspace(PROBLEM, 2)),
        subspaces.split_at_k_star(PROBLEM, fit),
        subspaces.split_at_coordinates(PROBLEM, fit, Subspace(PROBLEM, coordinates=[0, 1])),
        subspaces.split_along_basis(PROBLEM, fit, Subspace(PROBLEM, basis=[1, 1])),
        subspaces.least_split(PROBLEM, fit),
    ]:
        np.testing.assert_allclose(split.risk, squared(COEF - PROBLEM.coef))
    np.testing.assert_allclose(subspaces.learnt_share(PROBLEM, fit).learnt, COEF / PROBLEM.coef)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LatentFactorProblem(A, [1]), "alpha has 1 entries"),
        (lambda: LatentFactorProblem(A, ALPHA, [1, 2]), "perturbation must be"),
        (lambda: LatentFactorProblem(A, ALPHA, 1, 0, -SIGMA_Z), "positive definite"),
        (lambda: latent_factor(3, 3), "k must be below p"),
        (lambda: decompose(PROBLEM, COEF[:, 1:], 1), "coef has 8 coordinates"),
        (lambda: decompose(PROBLEM, COEF, 1, coef_variance=COEF**2), "uncorrelated columns"),
        (lambda: latent_factor(20_000, 2).modes, "formed only up to"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
