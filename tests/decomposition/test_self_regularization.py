"""The maps A and B, and Propositions 6, 7, 8, 11 and 12."""

import numpy as np
import pytest
from references import INTERPOLANTS
from scipy.optimize import minimize

from fsdlib import Subspace
from fsdlib.decomposition.self_regularization.lq import (
    effective_width,
    interpolant_surrogate,
    map_a,
)
from fsdlib.decomposition.self_regularization.margin import map_b, margin_surrogate
from fsdlib.decomposition.self_regularization.ridge import ridge_surrogate
from fsdlib.decomposition.spread import free_spread
from fsdlib.errors import InfeasibleError, InputError
from fsdlib.estimators.max_margin import max_margin
from fsdlib.estimators.min_norm import min_norm_antithetic, min_norm_interpolant
from fsdlib.problems.classification.models import GaussianMixture
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.spectra import Spectrum

WIDE = Spectrum([1, 1e-3], [2, 3000])


def with_a_head(X):
    return np.insert(X, 1, [7.0, -3.0, 2.0], axis=1)


@pytest.mark.parametrize("q", [1, 1.5, 2, 3])
def test_reference_map_a(q):
    case = INTERPOLANTS[f"interpolant_q{q}"]
    coef = map_a(with_a_head(case["inputs"]["X"]), case["inputs"]["y"], q, [1]).coef
    np.testing.assert_allclose(coef, np.insert(case["value"][:-1], 1, 0), atol=1e-4)
    assert np.linalg.norm(coef, q) == pytest.approx(case["value"][-1], rel=1e-8)


@pytest.mark.parametrize("name", ["operator_B", "max_margin"])
def test_reference_map_b(name):
    case = INTERPOLANTS[name]
    X, labels, margins = case["inputs"].values()
    coef = map_b(with_a_head(X), labels, margins, [1]).coef
    np.testing.assert_allclose(coef, np.insert(case["value"], 1, 0), atol=1e-7)


@pytest.mark.parametrize("q", [1.5, 3])
def test_proposition_6_the_head_minimises_the_exact_objective(q):
    X, y = LinearProblem(Spectrum([1, 0.1], [2, 20]), [1, -1], 0.5).sample(6, 0)

    def objective(head):
        free = map_a(X, y - X[:, :2] @ head, q, [0, 1]).coef
        return np.sum(np.abs(head) ** q) + np.sum(np.abs(free) ** q)

    found = minimize(objective, [0, 0], method="Powell", options={"xtol": 1e-3, "ftol": 1e-7}).x
    np.testing.assert_allclose(min_norm_interpolant(X, y, q).coef[:2], found, atol=2e-3)


@pytest.mark.parametrize("q", [1.5, 2, 3])
def test_interpolant_is_near_its_surrogate(q):
    problem = LinearProblem(WIDE, [1, -1], 0.5)
    X, y = problem.sample(12, 0)
    coef = min_norm_interpolant(X, y, q).coef
    found = interpolant_surrogate(problem, X, y, coef, Subspace(problem, 2), q)
    assert found.free_identity_error < 1e-3 and found.surrogate_gap < 0.05
    assert -1e-8 < found.surrogate_excess < 1e-3 and abs(found.loss_ratio - 1) < 0.08
    share = effective_width(
        problem, X, np.random.default_rng(1), Subspace(problem, 2), q
    ).width_share
    assert abs(share - 1) < 0.08
    wrong = interpolant_surrogate(problem, X, y, 1.2 * coef, Subspace(problem, 2), q)
    assert wrong.free_identity_error > 0.05 and wrong.surrogate_excess < -1e-3


def test_max_margin_is_near_the_squared_hinge_svm():
    problem = GaussianMixture(WIDE, [1, 0])
    X, y = problem.sample(20, 0)
    found = margin_surrogate(problem, X, y, max_margin(X, y).coef, Subspace(problem, 2))
    assert found.free_identity_error < 1e-6 and found.surrogate_gap < 0.1
    assert -1e-8 < found.surrogate_excess < 1e-2
    assert 0.85 < 1 / found.tail_max <= found.loss_ratio <= 1 / found.tail_min < 1.15


def test_ridge_identities_need_the_corrected_scaling():
    problem = LinearProblem(WIDE, [1, -1], 0.5)
    found = ridge_surrogate(problem, *problem.sample(20, 0), Subspace(problem, 2), t=5)
    assert found.head_identity_error < 1e-10 and found.free_identity_error < 1e-10
    assert found.printed_head_error > 0.1
    assert found.surrogate_gap < 0.02 and abs(found.loss_ratio - 1) < 0.05


def test_antithetic_fit_at_q_2_is_the_noiseless_fit():
    problem = LinearProblem(WIDE, [1, -1], 0.5)
    draw = problem.draw(10, np.random.default_rng(0))
    fit, inverse = min_norm_antithetic(draw, 2), np.linalg.pinv(draw.X)
    np.testing.assert_allclose(fit.coef, inverse @ (draw.y - draw.noise), atol=1e-7)
    np.testing.assert_allclose(fit.coef_variance**0.5, np.abs(inverse @ draw.noise), atol=1e-7)


def test_spread_runs_from_one_to_root_n():
    first = Subspace(LinearProblem([1, 1], [0, 0]), coordinates=[0])
    even = free_spread(np.array([9, 2, -2, 2, 0, 2]), 4, first)
    assert (even.spread, even.support_size) == (1, 5) and (even.magnitude == 1).all()
    assert free_spread(np.array([9, 0, 0, 3, 0]), 4, first).spread == 2


def test_bad_input_is_named():
    with pytest.raises(InfeasibleError):
        map_a(np.eye(3), [1, 1, 1], 2, [0])
    with pytest.raises(InputError, match="leaves no column"):
        map_a(np.eye(2), [1, 1], 2, [0, 1])
    with pytest.raises(InputError, match="mu has 3"):
        map_b(np.eye(2), [1, -1], [1, 1, 1], [])
