import warnings

import cvxpy as cp
import numpy as np
import pytest
from designs import DESIGNS, assert_margins, gaussian, length
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from references import INTERPOLANTS

import fsdlib as fsd
from fsdlib.estimators import max_margin as module
from fsdlib.estimators import min_norm
from fsdlib.estimators.max_margin import least_norm_with_margins, max_margin, max_margin_fit
from fsdlib.pipeline.plan.sources import Sources
from fsdlib.solvers import active_set

XOR = np.array([[1.0, 1], [-1, -1], [1, -1], [-1, 1]]), np.array([1.0, 1, -1, -1])


def separable(n, p, design="gaussian", seed=0):
    rng = np.random.default_rng(seed)
    X = DESIGNS[design](rng, n, p)
    X = X[X.any(axis=1)]
    return X, np.sign(X @ rng.standard_normal(p))


def assert_separates(X, y, fit):
    assert_margins(y[:, None] * X, np.ones(len(y)), fit)


def test_reference_values():
    case = INTERPOLANTS["max_margin"]
    X, y = np.array(case["inputs"]["X"]), np.array(case["inputs"]["labels"])
    assert_allclose(max_margin(X, y).coef, case["value"], atol=1e-9)
    case = INTERPOLANTS["operator_B"]
    fit = least_norm_with_margins(y[:, None] * X, case["inputs"]["margins"])
    assert_allclose(fit.coef, case["value"], atol=1e-9)


@given(
    n=st.integers(1, 25),
    p=st.integers(1, 25),
    powers=st.tuples(st.integers(-60, 60), st.integers(-60, 60)),
    seed=st.integers(0, 10**6),
)
def test_agrees_with_cvxpy_on_margins_of_any_sign(n, p, powers, seed):
    rng = np.random.default_rng(seed)
    Z, margins, v = gaussian(rng, n, p), np.append(1, rng.standard_normal(n - 1)), cp.Variable(p)
    with warnings.catch_warnings(action="ignore"):
        best = cp.Problem(cp.Minimize(cp.norm(v)), [Z @ v >= margins]).solve(cp.CLARABEL)
    z_unit, margin_unit = 10.0 ** np.array(powers)
    Z, margins = Z * z_unit, margins * margin_unit
    if best == np.inf:
        with pytest.raises(fsd.InfeasibleError, match="margins cannot be met"):
            least_norm_with_margins(Z, margins)
    else:
        fit = least_norm_with_margins(Z, margins)
        assert_margins(Z, margins, fit)
        assert length(fit.coef) * z_unit / margin_unit == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize("shape", [(12, 40), (80, 300), (70, 70), (100, 60), (900, 8)], ids=str)
@pytest.mark.parametrize("design", DESIGNS)
def test_hard_designs_are_solved_without_cvxpy(design, shape, monkeypatch):
    monkeypatch.setattr(module, "conic", lambda *_, **__: iter(()))
    X, y = separable(*shape, design)
    assert_separates(X, y, max_margin(X, y))


@pytest.mark.parametrize("shape", [(20, 30), (100, 300), (150, 100)], ids=str)
def test_ordinary_designs_take_the_first_route(shape, monkeypatch):
    routes = module._routes
    monkeypatch.setattr(module, "_routes", lambda *arguments: [next(routes(*arguments))])
    X, y = separable(*shape)
    fit = max_margin(X, y)
    assert_separates(X, y, fit)
    assert 0 < np.count_nonzero(fit.dual) < len(y)


def test_a_badly_conditioned_wide_design_needs_no_qr(monkeypatch):
    monkeypatch.setattr(module, "least_distance", lambda *_: pytest.fail("took the slow route"))
    rng = np.random.default_rng(0)
    X, y = gaussian(rng, 200, 600) / np.arange(1, 601) ** 2, np.sign(rng.standard_normal(200))
    fit = max_margin(X, y)
    assert_separates(X, y, fit)
    assert fit.residual < 1e-11


def test_a_tall_design_starts_from_nearly_the_right_rows(monkeypatch):
    monkeypatch.setattr(active_set, "MAX_ROUNDS", 2)
    monkeypatch.setattr(module, "conic", lambda *_, **__: iter(()))
    X, y = separable(2000, 100)
    assert_separates(X, y, max_margin(X, y))


@pytest.mark.parametrize("route", [1, 2], ids=["non-negative least squares", "cvxpy"])
def test_each_fallback_gives_the_same_answer(route, monkeypatch):
    X, y = separable(10, 15)
    expected, routes = max_margin(X, y), module._routes
    monkeypatch.setattr(module, "_routes", lambda *arguments: [list(routes(*arguments))[route]])
    fit = max_margin(X, y)
    assert_separates(X, y, fit)
    assert_allclose(fit.dual, expected.dual, atol=1e-5)


@pytest.mark.parametrize("fault", ["a missed margin", "not the shortest", "negative multipliers"])
def test_a_wrong_candidate_is_never_returned(fault, monkeypatch):
    X, y = separable(10, 11)
    routes = module._routes

    def spoiled(A, m, refusal):
        _, dual = next(next(routes(A, m, refusal)))
        coef = A.combine(dual)
        if fault == "a missed margin":
            coef = coef + 1e-6 * np.linalg.svd(coef[None])[2][-1]
        elif fault == "not the shortest":
            coef = coef * (1 + 1e-7)
        else:
            dual = np.linalg.solve(A.gram(float), m)
            coef = A.combine(dual)
        return [[(coef, dual)]]

    monkeypatch.setattr(module, "_routes", spoiled)
    with pytest.raises(fsd.ConvergenceError, match="could certify"):
        max_margin(X, y)


@pytest.mark.parametrize("unit", [1e-290, 1e-20, 1e-7, 1e9, 1e290])
@pytest.mark.parametrize("shape", [(5, 20), (70, 300), (60, 4)], ids=str)
def test_units_only_rescale_the_solution(shape, unit):
    X, y = separable(*shape)
    assert_allclose(max_margin(X * unit, y).coef * unit, max_margin(X, y).coef, atol=1e-8)


@pytest.mark.parametrize("margin", [1e-3, 1e-8, 1e-14])
def test_a_tiny_margin_is_still_a_margin(margin):
    X = np.array([[1, margin], [1, -margin], [-2, 3 * margin], [-1, -2 * margin]])
    assert_allclose(max_margin(X, [1, -1, 1, -1]).coef, [0, 1 / margin], atol=1e-8)


def test_a_tiny_margin_that_no_change_of_units_widens():
    X = np.array([[1, 1e-6], [1, -1e-6], [-2, 3e-6], [-1, -2e-6]]) @ [[0.6, 0.8], [-0.8, 0.6]]
    assert_allclose(max_margin(X, [1, -1, 1, -1]).coef, [-0.8e6, 0.6e6])


def test_a_margin_beyond_float64_is_not_called_inseparable():
    with pytest.raises(fsd.ConvergenceError):
        max_margin([[1, 1e-40], [1, -1e-40], [-2, 3e-40]], [1, -1, 1])


def test_fast_decaying_spectrum():
    rng = np.random.default_rng(0)
    X, y = gaussian(rng, 40, 200) * np.exp(-np.arange(1, 201) / 2), rng.choice([-1, 1], 40)
    assert_separates(X, y, max_margin(X, y))


def test_data_that_cannot_be_separated():
    X, y = separable(80, 200)
    noise = np.random.default_rng(1).choice([-1, 1], 3000)
    for data in (
        XOR,
        (np.vstack([X, X[0]]), np.append(y, -y[0])),
        (np.vstack([X, 0 * X[0]]), np.append(y, 1)),
        (separable(3000, 10)[0] * 10.0 ** np.arange(-9, 10, 2), noise),
        (np.zeros((2, 3)), [1, -1]),
    ):
        with pytest.raises(fsd.InfeasibleError, match="cannot be separated"):
            max_margin(*data)


def test_margins_that_zero_meets():
    assert least_norm_with_margins(np.eye(2), [0, -3]).coef.tolist() == [0, 0]
    assert_allclose(least_norm_with_margins(np.eye(2), [1e-9, -1e9]).coef, [1e-9, 0])


def test_bad_input():
    with pytest.raises(fsd.InputError, match=r"only -1 and \+1, but has 0"):
        max_margin(np.eye(2), [0, 1])
    with pytest.raises(fsd.InputError, match="X must be finite"):
        max_margin([[1, np.inf]], [1])
    with pytest.raises(fsd.InputError, match="Z must be finite"):
        least_norm_with_margins([[np.nan]], [1])
    with pytest.raises(fsd.InputError, match="Z has 2 rows but margins has 1"):
        least_norm_with_margins(np.eye(2), [1])


def test_component_keeps_and_flags_a_draw_that_cannot_be_separated():
    solved, unsolved = max_margin_fit(np.eye(2), np.array([1.0, -1])), max_margin_fit(*XOR)
    assert solved.solved
    assert_allclose(solved.coef, [1, -1])
    assert not unsolved.solved
    assert unsolved.coef.isnull().all()


def test_neither_solver_is_part_of_the_other_ones_key():
    margin, interpolant = (
        {name.rpartition(".")[2] for name in Sources().of([one.__name__])}
        for one in (module, min_norm)
    )
    assert {"max_margin", "active_set"} <= margin - interpolant
    assert {"min_norm", "newton", "basis_pursuit", "normal_equations"} <= interpolant - margin
