import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose

import fsdlib as fsd
from fsdlib.estimators import logistic


def sample(n, p, seed=0):
    return fsd.LogisticProblem(fsd.Spectrum(1 / np.arange(1, p + 1)), [1]).sample(n, seed)


@pytest.mark.parametrize(("n", "p", "penalty"), [(40, 5, 1e-3), (20, 60, 0.1), (30, 30, 50)])
def test_it_matches_cvxpy(n, p, penalty):
    (X, y), b = sample(n, p), cp.Variable(p)
    cost = cp.sum(cp.logistic(-cp.multiply(y, X @ b))) + penalty * cp.sum_squares(b)
    least, fit = cp.Problem(cp.Minimize(cost)).solve(), fsd.logistic_regression(X, y, penalty)
    assert_allclose(fit.objective, least, rtol=1e-6)
    assert_allclose(fit.coef, b.value, atol=1e-3 * np.abs(b.value).max())
    assert fit.gap <= 1e-8


@pytest.mark.parametrize("unit", [1e-100, 1, 1e100])
@pytest.mark.parametrize("penalty", [1e-10, 1e-4, 1e10])
@pytest.mark.parametrize("shape", [(60, 8), (30, 90), (1, 3)])
def test_the_gradient_vanishes_at_any_scale(shape, penalty, unit):
    X, y = sample(*shape)
    coef = fsd.logistic_regression(X * unit, y, penalty * unit**2).coef * unit
    pull = (y / (1 + np.exp(y * (X @ coef)))) @ X
    assert_allclose(pull, 2 * penalty * coef, atol=1e-3 * penalty * np.abs(coef).max() + 1e-9)


def test_a_wrong_answer_is_not_returned(monkeypatch):
    monkeypatch.setattr(logistic, "_minimiser", lambda Z: np.zeros(Z.shape[1]))
    with pytest.raises(fsd.ConvergenceError):
        fsd.logistic_regression(*sample(40, 5), 1)


def test_labels_must_be_signs():
    X, y = sample(10, 3)
    with pytest.raises(fsd.InputError, match="-1 and"):
        fsd.logistic_regression(X, y > 0, 1)
