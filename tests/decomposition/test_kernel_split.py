"""Exact kernel risks against fresh points, enumeration and explicit features."""

import itertools

import numpy as np
import pytest

from fsdlib.decomposition.kernel import kernel_decompose, kernel_dimension
from fsdlib.decomposition.regression import decompose
from fsdlib.errors import ConvergenceError, InputError
from fsdlib.estimators.kernel import kernel_path, kernel_ridge
from fsdlib.prediction.risk import predict_risk
from fsdlib.problems.kernel.circle import SobolevProblem
from fsdlib.problems.kernel.inner_product import InnerProductProblem
from fsdlib.problems.kernel.kernels import DegreeKernel, GaussianKernel
from fsdlib.problems.linear import LinearProblem

TARGET = [0.3, 1, -0.5, 0.4]
PROBLEMS = [
    SobolevProblem(TARGET, 1, 0.3),
    SobolevProblem(TARGET, 2, 0.3),
    *(
        InnerProductProblem(domain, d, kernel, TARGET, 0.3)
        for domain, d in [("hypercube", 15), ("sphere", 3), ("sphere", 12)]
        for kernel in ["polynomial", GaussianKernel(0.5), "ntk"]
    ),
]


def fitted(problem, n, t, seed=0):
    X, y = problem.sample(n, seed)
    return X, kernel_path(problem.matrix(X), y, t=t)


@pytest.mark.parametrize("problem", PROBLEMS, ids=str)
def test_the_risk_is_the_mean_squared_error_on_fresh_points(problem):
    X, dual = fitted(problem, 60, [3, 1000])
    fresh, _ = problem.sample(30_000, 1)
    squares = (dual @ problem.matrix(X, fresh) - problem.regression(fresh)) ** 2
    gap = kernel_decompose(problem, X, dual, 0).risk.values - squares.mean(axis=1)
    assert (np.abs(gap) < 4 * squares.std(axis=1) / np.sqrt(30_000)).all()


@pytest.mark.parametrize("kernel", ["gaussian", "ntk", DegreeKernel([0.1, 1, 0, 0.5])], ids=str)
def test_the_split_on_the_cube_is_that_of_the_explicit_features(kernel):
    problem = InnerProductProblem("hypercube", 7, kernel, TARGET, 0.3)
    X, dual = fitted(problem, 40, [5, 500, np.inf])
    sets = [list(s) for j in range(8) for s in itertools.combinations(range(7), j)]
    sigma = problem.eigenvalues[[len(s) for s in sets]]
    coef = dual @ np.transpose([X[:, s].prod(axis=1) for s in sets]) * sigma
    target = np.zeros(len(sets))
    target[[sets.index(list(range(j))) for j in range(4)]] = TARGET
    for k in problem.modes.edges:
        head = np.argsort(-sigma, kind="stable")[: int(k)]
        expected = decompose(LinearProblem(np.ones(128), target), coef, coordinates=head)
        found = kernel_decompose(problem, X, dual, k)
        assert set(found) == set(expected)
        for name in expected:
            np.testing.assert_allclose(found[name], expected[name], atol=1e-10)


def test_the_split_on_the_circle_holds_for_a_badly_conditioned_interpolant():
    problem = SobolevProblem(TARGET, 2, 0.3)
    X, dual = fitted(problem, 80, [100, np.inf])
    assert np.abs(dual).max() > 1e6
    grid = np.arange(2**14) / 2**14
    error = dual @ problem.matrix(X, grid) - problem.regression(grid)
    power = np.abs(np.fft.fft(error) / len(grid)) ** 2
    head = np.abs(np.fft.fftfreq(len(grid), 1 / len(grid))) <= 2
    found = kernel_decompose(problem, X, dual, 5)
    np.testing.assert_allclose(found.estimation_risk, power @ head, rtol=1e-5)
    np.testing.assert_allclose(found.free_risk, power @ ~head, rtol=1e-5)
    np.testing.assert_allclose(found.free_signal, 0.16)


def test_the_component_takes_the_estimation_dimension_of_each_penalty():
    problem = SobolevProblem(TARGET, 1, 0.3)
    X, y = problem.sample(50, 0)
    split = kernel_dimension(problem, X, kernel_ridge(problem, X, y, [0, 10, 1000]).dual)
    assert split.k.values.tolist() == [np.inf, 7, 0]
    assert split.free_risk[0] == split.estimation_risk[2] == 0
    np.testing.assert_allclose(split.estimation_risk + split.free_risk, split.risk)


@pytest.mark.parametrize(
    ("problem", "filter", "t"),
    [
        (SobolevProblem(TARGET, 1, 0.5), "ridge", 100),
        (InnerProductProblem("sphere", 15, "ntk", TARGET, 0.5), "gradient_flow", 300),
        (InnerProductProblem("hypercube", 30, "gaussian", TARGET, 0.5), "ridge", np.inf),
    ],
    ids=str,
)
def test_the_predictor_accepts_kernel_problems(problem, filter, t):
    k, splits = problem.modes.edges[2], []
    for seed in range(40):
        X, y = problem.sample(200, seed)
        dual = kernel_path(problem.matrix(X), y, filter, t=t)
        splits.append(kernel_decompose(problem, X, dual, k))
    predicted = predict_risk(problem, 200, filter, [t], k=int(k))
    predicted["free_risk"] = predicted.bias_Jc + predicted.variance_Jc
    for name in ["risk", "free_risk"]:
        measured = np.mean([split[name].item() for split in splits])
        assert predicted[name].item() == pytest.approx(measured, rel=0.12)


def test_a_risk_lost_to_rounding_is_refused():
    problem = InnerProductProblem("sphere", 3, "gaussian", TARGET, 0.5)
    with pytest.raises(ConvergenceError, match="rounding hides the risk"):
        kernel_decompose(problem, *fitted(problem, 300, np.inf), 1)


def test_bad_input_is_named():
    problem = PROBLEMS[0]
    X, dual = fitted(problem, 10, 5)
    with pytest.raises(InputError, match="as 3 and 5 do, got 4"):
        kernel_decompose(problem, X, dual, 4)
    with pytest.raises(InputError, match="dual has 10 coefficients but X has 9"):
        kernel_decompose(problem, X[1:], dual, 3)
    with pytest.raises(InputError, match="must be a kernel problem"):
        kernel_decompose(LinearProblem([1], [1]), X, dual, 3)
    with pytest.raises(InputError, match="must be a linear model"):
        decompose(problem, dual, k=3)
