"""Kernels, networks and fixed points."""

import warnings
from copy import copy

import cvxpy as cp
import numpy as np
from harness import race
from himalaya.kernel_ridge import solve_kernel_ridge_eigenvalues
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.neural_network import MLPRegressor

import fsdlib as fsd
from fsdlib.bounds.fixed_points import fixed_point_bound, fixed_points, quadratic_reach
from fsdlib.bounds.kernel import kernel_ridge_rate
from fsdlib.decomposition.feature_learning import feature_learning
from fsdlib.decomposition.kernel import kernel_decompose
from fsdlib.estimators.kernel import kernel_path, two_stage_ridge
from fsdlib.estimators.network import train_network
from fsdlib.problems.kernel.circle import SobolevProblem
from fsdlib.problems.kernel.inner_product import InnerProductProblem
from fsdlib.problems.latent import latent_factor
from fsdlib.problems.single_index import SingleIndexProblem

T = np.geomspace(1, 1e5, 100)
TARGET = [0, 1, 0.5]


def matrices(n, count, kernel="rbf", d=10, dof=np.inf):
    for seed in range(2000, 2000 + count):
        rng = np.random.default_rng(seed)
        X = rng.standard_normal((n, d)) if np.isinf(dof) else rng.standard_t(dof, (n, d))
        yield pairwise_kernels(X, metric=kernel), np.sin(X[:, 0]) + 0.3 * rng.standard_normal(n)


def path(K, y, t=T):
    return kernel_path(K, y, t=t)


def scikit_learn(K, y, t=T):
    return [KernelRidge(len(K) / one, kernel="precomputed").fit(K, y).dual_coef_ for one in t]


def himalaya(K, y):
    targets = np.repeat(y[:, None], len(T), axis=1)
    return solve_kernel_ridge_eigenvalues(K, targets, alpha=len(K) / T)


def by_eigh(K, y):
    values, vectors = np.linalg.eigh(K)
    return (y @ vectors / (values + len(K) / T[:, None])) @ vectors.T


def paths():
    K, y = next(matrices(300, 1))
    np.testing.assert_allclose(path(K, y), himalaya(K, y).T, atol=1e-8)
    name, size = "Kernel ridge, 100 values of t", "one n-by-n matrix is 32 MB"
    loop, shared = {"KernelRidge for each t": scikit_learn}, {"himalaya": himalaya}
    yield race(f"{name}, n = 2,000", matrices(2000, 2), path, loop, 10, size)
    yield race(f"{name}, n = 2,000", matrices(2000, 2), path, shared, 1, size)
    by_hand = {"numpy eigh, shared by all t": by_eigh}
    yield race(f"{name}, n = 2,000", matrices(2000, 3), path, by_hand)
    for note, instances in [
        ("n = 200", matrices(200, 9)),
        ("n = 1,000, badly conditioned (Gaussian kernel, d = 2)", matrices(1000, 3, d=2)),
        ("n = 1,000, heavy-tailed inputs", matrices(1000, 3, "laplacian", dof=2)),
        ("n = 1,000, rank 286", matrices(1000, 3, "poly")),
    ]:
        yield race(f"{name}, {note}", instances, path, shared | by_hand, 1)
    yield race(
        "Kernel ridge, one t, n = 2,000",
        matrices(2000, 5),
        lambda K, y: path(K, y, [100]),
        {"KernelRidge": lambda K, y: scikit_learn(K, y, [100])},
        note="also tests that K is semidefinite",
    )
    filters = ["ridge", "gradient_flow", "gradient_descent", "heavy_ball", "pcr"]
    yield race(
        "5 filters x 100 t on a kernel, n = 2,000",
        matrices(2000, 2),
        lambda K, y: kernel_path(K, y, filters, t=T),
        {"numpy eigh alone": lambda K, y: np.linalg.eigh(K)},
    )
    head = np.random.default_rng(0).standard_normal((2000, 50))
    yield race(
        "Proposition 20, n = 2,000, k = 50",
        matrices(2000, 2),
        lambda K, y: two_stage_ridge(head, K, y, 1),
    )


def risks():
    for name, problem in {
        "circle": SobolevProblem(TARGET, 2, 0.3),
        "hypercube, d = 500": InnerProductProblem("hypercube", 500, "ntk", TARGET, 0.3),
        "sphere, d = 20": InnerProductProblem("sphere", 20, "gaussian", TARGET, 0.3),
        "sphere, d = 3, tangent kernel": InnerProductProblem("sphere", 3, "ntk", TARGET, 0.3),
    }.items():
        X, y = problem.sample(1000, 0)
        fresh, _ = problem.sample(20_000, 1)

        def on_fresh_points(problem, X, dual, fresh=fresh):
            return np.mean((dual @ problem.matrix(X, fresh) - problem.regression(fresh)) ** 2, -1)

        yield race(
            f"Exact risk of 20 fits, n = 1,000, {name}",
            [(problem, X, path(problem.matrix(X), y, T[::5]))] * 2,
            lambda *fit: kernel_decompose(*fit, k=1),
            {"20,000 fresh points": on_fresh_points},
            note="the peer has two digits, and no split",
        )
    yield race(
        "Spectrum of the tangent kernel, hypercube, d = 1,000",
        [()] * 2,
        lambda: InnerProductProblem("hypercube", 1000, "ntk", TARGET).modes,
    )
    j = np.arange(1.0, 1e6)
    for name, problem, n in [
        ("circle, n = 1,000", SobolevProblem(TARGET, 1, 0.3), 1000),
        ("p = 1e6, n = 100,000", fsd.LinearProblem(j**-1.2, 1 / j, 0.3), 100_000),
    ]:
        yield race(f"Rate (2.4), 100 penalties, {name}", [(problem, n, T)] * 2, kernel_ridge_rate)
    wide = latent_factor(100_000, 5, 10, 0.5)
    yield race(
        "Latent factors, split of 20 fits, p = 100,000",
        [(wide, wide.sample(20, 0)[0])] * 2,
        lambda problem, coef: fsd.decompose(problem, coef, basis=problem.signal_subspace),
    )


def perceptron(X, y, width, steps):
    settings = {"solver": "sgd", "momentum": 0, "batch_size": len(X), "shuffle": False}
    with warnings.catch_warnings(action="ignore"):
        return MLPRegressor(
            hidden_layer_sizes=(width,), max_iter=steps, n_iter_no_change=steps, **settings
        ).fit(X, y)


def networks():
    for n, d, width in [(100, 5, 20), (2000, 20, 100), (200, 500, 1000)]:
        problem = SingleIndexProblem(d, TARGET, 0.3)
        yield race(
            f"Network, 200 steps, n = {n:,}, d = {d}, width {width:,}",
            [(*problem.sample(n, seed), width, 200) for seed in range(2)],
            train_network,
            {"MLPRegressor, full batch": perceptron},
        )
    problem = SingleIndexProblem(20, TARGET, 0.3)
    X, y = problem.sample(2000, 0)
    instance = problem, train_network(X, y, 100, 200), X, y, T
    yield race("Definition 16, width 100, 20,000 points", [instance] * 3, feature_learning)


def semidefinite_program(gram, sigma, curvature):
    mu = cp.Variable(nonneg=True)
    top = cp.lambda_max(np.diag(sigma) - mu * (gram - np.diag(curvature * sigma)))
    return cp.Problem(cp.Minimize(top)).solve(cp.SCS, eps=1e-4)


def fixed():
    sigma = np.arange(1.0, 101) ** -1.5
    problem = fsd.LinearProblem(sigma, np.ones(100), 0.5, design="student_t")
    designs = [problem.sample(60, seed)[0] for seed in range(3)]
    yield race(
        "Quadratic radius of one draw, n = 60, p = 100",
        [(X.T @ X / 60, sigma, 0.5) for X in designs],
        quadratic_reach,
        {"cvxpy with SCS": semidefinite_program},
    )
    for n in [30, 3000]:
        size = f"100 heavy-tailed draws, n = {n:,}, p = 100"
        for name, ours in (
            ("Fixed points, 100 radii", fixed_points),
            ("Theorem 1, 100 t", fixed_point_bound),
        ):
            # The last problem's draws are kept, so each call gets a copy.
            yield race(f"{name}, {size}", [(ours, n)], lambda ours, n: ours(copy(problem), n, T))


def rows():
    for group in (paths, risks, networks, fixed):
        yield from group()
