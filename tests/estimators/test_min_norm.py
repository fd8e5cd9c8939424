import tracemalloc
import warnings

import cvxpy as cp
import numpy as np
import pytest
from designs import DESIGNS, FULL_RANK, assert_interpolant, conditioned, gaussian, length
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from references import INTERPOLANTS

import fsdlib as fsd
from fsdlib.estimators import min_norm as module
from fsdlib.estimators.min_norm import min_norm, min_norm_interpolant

EXPONENTS = [1, 1.001, 1.3, 2, 3, 8, 100]


def noisy(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return gaussian(rng, n, p), rng.standard_normal(n)


@pytest.mark.parametrize("q", [1, 1.5, 2, 3])
def test_reference_values(q):
    case = INTERPOLANTS[f"interpolant_q{q}"]
    X, y = np.array(case["inputs"]["X"]), np.array(case["inputs"]["y"])
    fit = min_norm_interpolant(X, y, q)
    assert_allclose([*fit.coef, y @ fit.dual], case["value"], atol=1e-9, rtol=0)


@given(
    n=st.integers(1, 14),
    p=st.integers(1, 30),
    q=st.one_of(st.just(1.0), st.floats(1, 3), st.floats(1, 100)),
    powers=st.tuples(st.integers(-100, 100), st.integers(-100, 100)),
    seed=st.integers(0, 10**6),
)
def test_agrees_with_cvxpy_in_any_units(n, p, q, powers, seed):
    rng = np.random.default_rng(seed)
    X = gaussian(rng, n, p)
    y, b = X @ rng.standard_normal(p), cp.Variable(p)
    norm = cp.norm1(b) if q == 1 else cp.pnorm(b, q, approx=False)
    with warnings.catch_warnings(action="ignore"):
        best = cp.Problem(cp.Minimize(norm), [X[:p] @ b == y[:p]]).solve(cp.CLARABEL)
    x_unit, y_unit = 10.0 ** np.array(powers)
    fit = min_norm_interpolant(X * x_unit, y * y_unit, q)
    assert_interpolant(X * x_unit, y * y_unit, q, fit)
    assert length(fit.coef, q) * x_unit / y_unit == pytest.approx(best, rel=1e-5)


@pytest.mark.parametrize("shape", [(12, 40), (70, 300), (70, 70), (90, 25)], ids=str)
@pytest.mark.parametrize("design", DESIGNS)
def test_hard_designs_are_solved_without_cvxpy(design, shape, monkeypatch):
    monkeypatch.setattr(module, "conic", lambda *_, **__: iter(()))
    rng = np.random.default_rng(1)
    X = DESIGNS[design](rng, *shape)
    labels = [X @ rng.standard_normal(shape[1]), X[:, 1:4].sum(axis=1)]
    if design in FULL_RANK and shape[0] < shape[1]:
        labels.append(rng.standard_normal(shape[0]))
    for y in labels:
        for q in EXPONENTS:
            assert_interpolant(X, y, q, min_norm_interpolant(X, y, q))


@pytest.mark.parametrize("q", [1, 1.01, 1.1, 1.5, 2, 3, 6])
@pytest.mark.parametrize("shape", [(20, 3000), (100, 1500)], ids=str)
def test_ordinary_designs_take_the_first_route(shape, q, monkeypatch):
    routes = module._routes
    monkeypatch.setattr(module, "_routes", lambda *arguments: [next(routes(*arguments))])
    X, noise = noisy(*shape)
    X /= np.arange(1, shape[1] + 1) ** 0.5
    y = X[:, :10].sum(axis=1) + noise / 2
    assert_interpolant(X, y, q, min_norm_interpolant(X, y, q))


@pytest.mark.parametrize("q", [1, 1.5, 2, 3])
@pytest.mark.parametrize(
    ("design", "shape"),
    [("cauchy", (200, 1200)), ("random walks", (150, 900)), ("gaussian", (300, 40))],
    ids=str,
)
def test_common_hard_designs_take_the_first_route_too(design, shape, q, monkeypatch):
    routes, rng = module._routes, np.random.default_rng(0)
    monkeypatch.setattr(module, "_routes", lambda *arguments: [next(routes(*arguments))])
    X = DESIGNS[design](rng, *shape)
    y = rng.standard_normal(len(X)) if shape[0] < shape[1] else X @ rng.standard_normal(shape[1])
    assert_interpolant(X, y, q, min_norm_interpolant(X, y, q))


@pytest.mark.parametrize("q", [1.2, 1.5, 3])
@pytest.mark.parametrize(("shape", "decay"), [((6, 60_000), 0), ((30, 3000), 0.5), ((8, 2000), 2)])
def test_quasi_newton_reaches_rounding_level_on_few_rows(shape, decay, q, monkeypatch):
    X, y = noisy(*shape)
    X /= np.arange(1, shape[1] + 1) ** decay
    monkeypatch.delattr(module, "newton")
    fit = min_norm_interpolant(X, y, q)
    assert_interpolant(X, y, q, fit, gap=1e-13, residual=1e-13)
    z = fit.dual @ X
    aligned = np.sign(z) * np.abs(z) ** (1 / (q - 1)) * (y @ fit.dual)
    assert length(fit.coef - aligned, 2) < 1e-12 * length(aligned, 2)


@pytest.mark.parametrize("q", [1.5, 3])
def test_steeply_graded_columns_waste_no_route_in_float32(q, monkeypatch):
    routes = module._routes
    monkeypatch.setattr(module, "_routes", lambda *arguments: [next(routes(*arguments))])
    X, y = noisy(100, 2000)
    X /= np.arange(1, 2001) ** 2
    assert_interpolant(X, y, q, min_norm_interpolant(X, y, q))


@pytest.mark.parametrize("q", [1, 1.5, 2, 4, np.inf])
@pytest.mark.parametrize("route", [1, 2], ids=["orthonormal rows", "cvxpy"])
def test_each_fallback_gives_the_same_answer(route, q, monkeypatch):
    X, y = noisy(6, 15)
    expected, routes = min_norm_interpolant(X, y, q), module._routes
    monkeypatch.setattr(module, "_routes", lambda *arguments: [list(routes(*arguments))[route]])
    fit = min_norm_interpolant(X, y, q)
    assert_interpolant(X, y, q, fit)
    assert_allclose(fit.coef, expected.coef, atol=1e-4)


@pytest.mark.parametrize("fault", ["infeasible", "not the shortest", "not a number"])
def test_a_wrong_candidate_is_never_returned(fault, monkeypatch):
    X, y = noisy(6, 15)
    free, routes = np.linalg.svd(X)[2][-1], module._routes
    error = {"infeasible": 1e-7 * X[0], "not the shortest": 1e-3 * free}.get(fault, np.nan)

    def spoiled(*arguments):
        return [((coef + error, dual) for coef, dual in next(routes(*arguments)))]

    monkeypatch.setattr(module, "_routes", spoiled)
    with pytest.raises(fsd.ConvergenceError, match="could certify"):
        min_norm_interpolant(X, y, 2)


@pytest.mark.parametrize("q", [1.5, 2**0.5, 1.0001, 1 + 1e-13, 3000, 1e12, np.inf])
def test_any_real_q(q):
    ratio = 2 ** (-1 / (q - 1))
    expected = np.array([ratio, 1]) / (ratio + 2)
    assert_allclose(min_norm_interpolant([[1, 2]], [1], q).coef, expected, atol=1e-9)
    X, y = noisy(10, 40)
    assert_interpolant(X, y, q, min_norm_interpolant(X, y, q))


@pytest.mark.parametrize("q", [1, 1.5, 2, 5])
@pytest.mark.parametrize(
    ("x_unit", "y_unit"), [(1e-9, 1), (1, 1e-12), (1e15, 1e-15), (1e-290, 1e-290), (1e290, 1e10)]
)
@pytest.mark.parametrize(("shape", "accuracy"), [((5, 20), 1e-10), ((70, 300), 1e-5)], ids=str)
def test_units_only_rescale_the_solution(shape, accuracy, x_unit, y_unit, q):
    X, y = noisy(*shape)
    rescaled = min_norm_interpolant(X * x_unit, y * y_unit, q).coef * (x_unit / y_unit)
    assert_allclose(rescaled, min_norm_interpolant(X, y, q).coef, atol=accuracy)


@pytest.mark.parametrize("shape", [(8, 30), (100, 400)])
def test_q_2_is_the_pseudo_inverse(shape):
    X, y = noisy(*shape)
    for design in (X, np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2]):
        assert_allclose(min_norm_interpolant(design, y).coef, np.linalg.pinv(X) @ y, atol=1e-11)


def test_rank_deficient_design():
    X = 0.1 * np.array([[1, 0, 1], [0, 1, 1], [1, 1, 2], [2, 1, 3]])
    assert_allclose(min_norm_interpolant(X, X @ [1, 1, 0]).coef, [1 / 3, 1 / 3, 2 / 3])
    with pytest.raises(fsd.InfeasibleError, match="4 rows but rank 2"):
        min_norm_interpolant(X, 0.1 * np.array([1, 2, 2, 5]))


@pytest.mark.parametrize("q", [1, 1.5, 2, 4])
@pytest.mark.parametrize("tiny", [1e-7, 1e-30])
def test_real_but_tiny_directions(tiny, q):
    assert_allclose(min_norm_interpolant(np.diag([1, tiny]), [1, tiny], q).coef, [1, 1])
    assert_allclose(min_norm_interpolant([[1, tiny], [1, -tiny]], [1, -1], q).coef[1], 1 / tiny)


@pytest.mark.parametrize("q", [1, 1.5, 2, 4])
@pytest.mark.parametrize("condition", [1e7, 1e10])
@pytest.mark.parametrize("shape", [(2, 2), (6, 6), (30, 4)], ids=str)
def test_tiny_directions_that_are_not_axes(shape, condition, q):
    X = conditioned(np.random.default_rng(0), *shape, condition)
    directions = np.linalg.svd(X)[2]
    signal = directions[0] + 0.01 * directions[-1]
    assert_allclose(min_norm_interpolant(X, X @ signal, q).coef, signal, atol=1e-5)


@pytest.mark.parametrize("q", [1, 1.5, 2, 3])
def test_fast_decaying_spectrum_meets_every_label(q):
    X, y = noisy(40, 200)
    X *= np.exp(-np.arange(1, 201) / 2)
    assert_interpolant(X, y, q, min_norm_interpolant(X, y, q), gap=1e-7, residual=1e-12)


def test_rounding_sets_the_accuracy_and_then_the_limit():
    rng = np.random.default_rng(0)
    X, y = conditioned(rng, 20, 50, 1e9), rng.standard_normal(20)
    fit = min_norm_interpolant(X, y)
    assert fit.residual > 1e-9
    assert_interpolant(X, y, 2, fit, gap=1e-6, residual=1e-6)
    with pytest.raises(fsd.ConvergenceError, match="badly conditioned"):
        min_norm_interpolant(conditioned(rng, 20, 50, 1e13), y)


@pytest.mark.parametrize(("n", "p", "size"), [(20, 60, 2), (50, 2000, 2), (120, 900, 12)])
def test_basis_pursuit_recovers_a_sparse_signal_with_exact_zeros(n, p, size):
    X, values = noisy(n, p)
    signal = np.pad(values[:size], (0, p - size))
    assert_allclose(min_norm_interpolant(X, X @ signal, 1).coef, signal, rtol=1e-9)


def test_basis_pursuit_ends_on_a_vertex():
    X, y = noisy(70, 400)
    assert np.count_nonzero(min_norm_interpolant(X, y, 1).coef) == 70


@pytest.mark.parametrize("q", [1, 1.5, 2, 30])
def test_labels_that_no_coefficients_meet(q):
    X, y = noisy(80, 200)
    repeated, zero = np.vstack([X[:-1], X[0]]), np.vstack([X[:-1], 0 * X[0]])
    for design in (X[:, :79], repeated, zero, 0 * X):
        with pytest.raises(fsd.InfeasibleError, match="y cannot be interpolated"):
            min_norm_interpolant(design, y, q)


def test_zero_labels_give_zero():
    fit = min_norm_interpolant(np.ones((2, 3)), [0, 0], 1.5)
    assert (fit.coef.tolist(), fit.gap, fit.residual) == ([0, 0, 0], 0, 0)


@pytest.mark.parametrize(
    ("X", "y", "q", "message"),
    [
        ([[1, 2]], [1], 0.5, "q must be at least 1"),
        ([[1, 2]], [1], np.nan, "q must be at least 1"),
        ([[1, np.nan]], [1], 2, "X must be finite"),
        ([[1, 2]], [np.inf], 2, "y must be finite"),
        ([[1, 2]], [1, 2], 2, "X has 1 rows but y has 2"),
        ([1, 2], [1, 2], 2, "X must have 2 dimensions"),
        ([[1e-200, 0]], [1e200], 2, "would not fit in a float64"),
    ],
)
def test_bad_input(X, y, q, message):
    with pytest.raises(fsd.InputError, match=message):
        min_norm_interpolant(X, y, q)


@pytest.mark.parametrize("q", [1, 1.1, 2, 3, 20])
@pytest.mark.parametrize("shape", [(200, 2000), (20, 20000)], ids=str)
def test_memory_stays_under_three_designs(shape, q):
    X, y = noisy(*shape)
    tracemalloc.start()
    min_norm_interpolant(X, y, q)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * X.nbytes


def test_component_keeps_and_flags_an_infeasible_draw():
    X, y = noisy(5, 8)
    X.flags.writeable = y.flags.writeable = False
    solved, unsolved = min_norm(X, y, q=1.5), min_norm(X[:, :3], y, q=1.5)
    assert solved.solved
    assert_allclose(X @ solved.coef.values, y)
    assert not unsolved.solved
    assert unsolved.coordinate.values.tolist() == [1, 2, 3]
    assert all(unsolved[name].isnull().all() for name in ("coef", "gap", "residual"))
