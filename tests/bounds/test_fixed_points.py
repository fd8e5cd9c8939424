"""Fixed points against closed forms and cvxpy, and Theorem 1 against simulated ridge."""

import cvxpy as cp
import numpy as np
import pytest
from scipy.stats import chi2

from fsdlib.bounds.fixed_points import fixed_point_bound, fixed_points, quadratic_reach
from fsdlib.decomposition.regression import decompose
from fsdlib.errors import InputError
from fsdlib.estimators.spectral import spectral_path
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.spectra import Spectrum

SIGMA = np.arange(1.0, 13) ** -1.5
PROBLEM = LinearProblem(SIGMA, 1 / np.arange(1.0, 13), 0.5)


def supremum(g, R, r):
    u = cp.Variable(len(g))
    ball = [cp.norm(u) <= R, cp.norm(cp.multiply(SIGMA**0.5, u)) <= r]
    return cp.Problem(cp.Maximize(g @ u), ball).solve()


def gradients(n, draws):
    rng = np.random.default_rng(0)
    return [2 * one.noise @ one.X / n for one in (PROBLEM.draw(n, rng) for _ in range(draws))]


@pytest.mark.parametrize("R", [0.05, 8, 1000])
def test_the_multiplier_radius_solves_definition_1(R):
    r = fixed_points(PROBLEM, 30, R, delta=0.2, draws=10).multiplier.item()
    suprema = np.sort([supremum(g, R, r) for g in gradients(30, 10)])
    assert suprema[7] == pytest.approx(0.1 * r**2, rel=3e-4)


@pytest.mark.parametrize("n", [3, 10, 40])
def test_the_quadratic_radius_is_the_value_of_the_semidefinite_program(n):
    X, _ = PROBLEM.sample(n, 0)
    gram, U = X.T @ X / n, cp.Variable((12, 12), PSD=True)
    failing = [cp.trace(U) <= 1, cp.trace((gram - np.diag(0.5 * SIGMA)) @ U) <= 0]
    expected = cp.Problem(cp.Maximize(SIGMA @ cp.diag(U)), failing).solve(cp.CLARABEL) ** 0.5
    assert quadratic_reach(gram, SIGMA, 0.5) == pytest.approx(expected, rel=2e-4)
    assert quadratic_reach(1e-20 * gram, 1e-20 * SIGMA, 0.5) == pytest.approx(
        1e-10 * expected, 2e-4
    )


def test_on_a_small_subspace_they_are_a_chi_square_quantile_and_zero():
    found = fixed_points(PROBLEM, 300, 1e4, k=3, draws=600)
    noise = 0.25 + SIGMA[3:] @ np.arange(4.0, 13) ** -2
    expected = 2 * np.sqrt(noise * chi2.ppf(0.9, 3) / 300) / 0.1
    assert found.multiplier.item() == pytest.approx(expected, rel=0.08)
    assert found.quadratic.item() == 0
    assert found.isomorphic.item() == found.multiplier.item()


def test_a_bartlett_tail_gives_the_same_fixed_points():
    spectrum = Spectrum([1, 0.05], [2, 40])
    full, short = (
        fixed_points(LinearProblem(spectrum, [1.0], 0.5, bartlett=flag), 12, 2, delta=0.4)
        for flag in (False, True)
    )
    for name in full:
        assert short[name].item() == pytest.approx(full[name].item(), rel=0.1)


def test_directions_that_no_row_sees_set_the_quadratic_radius():
    flat = LinearProblem(Spectrum([0.25], [10**9]), [0.0], bartlett=True)
    found = fixed_points(flat, 10, 3, draws=10)
    assert found.quadratic.item() == found.isomorphic.item() == pytest.approx(1.5)


@pytest.mark.parametrize("t", [0.05, 1, 8])
def test_the_bound_is_the_least_solution_of_the_system(t):
    settings = {"delta": 0.2, "draws": 10}
    found = fixed_point_bound(PROBLEM, 150, t, **settings)
    r, rho = found.bound.item(), found.rho.item()
    assert rho == pytest.approx(0.5 * r**2 * t)

    def margin(r):
        R = np.sqrt(0.5 * t) * r
        isomorphic = fixed_points(PROBLEM, 150, R, **settings).isomorphic.item()
        return min(r / isomorphic, 0.3 * r**2 * t / supremum(2 * PROBLEM.leading_signal, R, r))

    assert margin(r) == pytest.approx(1, abs=1e-3)
    assert margin(0.98 * r) < 1


def test_the_system_has_a_solution_exactly_while_the_quadratic_radius_allows():
    reach = fixed_points(PROBLEM, 20, 1, draws=20).quadratic.item()
    found = fixed_point_bound(PROBLEM, 20, np.array([0.99, 1.01]) * 2 / reach**2, draws=20)
    assert found.solvable.values.tolist() == [True, False]
    assert np.isnan(found.bound[1])


def test_ridge_stays_below_the_bound():
    t = [0.3, 3, 30]
    found = fixed_point_bound(PROBLEM, 400, t, draws=30)
    coef = np.array([spectral_path(*PROBLEM.sample(400, seed), t=t) for seed in range(30)])
    assert (decompose(PROBLEM, coef, k=0).risk.values <= found.bound.values**2).all()
    assert (np.sum((coef - PROBLEM.leading_signal) ** 2, axis=-1) <= found.rho.values).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"box": 0.2}, "curvature > 4 box"),
        ({"delta": 0.5}, "delta must be below 1/2"),
        ({"draws": 5}, "draws must be at least"),
        ({"k": 13}, "from 0 to p = 12"),
        ({"t": np.inf}, "t must be finite"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        fixed_point_bound(PROBLEM, 20, **{"t": 1} | arguments)
