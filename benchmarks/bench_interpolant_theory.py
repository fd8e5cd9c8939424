"""Penalised estimators, Dvoretzky-Milman geometry and the rates of chapter 4.

Each peer is what a user would write with numpy, scipy, scikit-learn or cvxpy. Monte Carlo peers
are far less accurate than the quadrature that they are timed against; the notes say by how much.
"""

import warnings

import cvxpy as cp
import numpy as np
from harness import race, standard_instances
from scipy.integrate import quad
from scipy.optimize import minimize
from scipy.special import expit, ndtr
from sklearn.svm import LinearSVC

from fsdlib import (
    GaussianMixture,
    LinearProblem,
    LogisticProblem,
    Spectrum,
    covariance_geometry,
    decompose_classifier,
    design_isomorphy,
    diameter,
    dvoretzky_dimension,
    embedding_distortion,
    flip_bounds,
    free_norm_bound,
    gaussian_width,
    interpolant_rate,
    lasso,
    lasso_lower_bound,
    lq_m_estimator,
    map_a,
    map_b,
    max_margin_rate,
    sqrt_lasso,
    squared_hinge_oracle,
    squared_hinge_svm,
    triple_norm,
    width_bounds,
)


def samples(n, p, kind="Gaussian", count=3):
    for index, (X, y) in enumerate(standard_instances(n, p, count, first_seed=4000)):
        rng = np.random.default_rng(index)
        if kind == "heavy-tailed":
            X = X * rng.standard_t(2.5, X.shape)
        elif kind == "badly conditioned":
            X = X * np.geomspace(1, 1e-5, p) + X[:, :1]
        yield X, y


def conic(cost, p, constraints=lambda b: []):
    b = cp.Variable(p)
    with warnings.catch_warnings(action="ignore"):
        cp.Problem(cp.Minimize(cost(b)), constraints(b)).solve(cp.CLARABEL)
    return b.value


SHAPES = [
    (40, 3, "Gaussian"),
    (100, 1000, "Gaussian"),
    (3000, 40, "Gaussian"),
    (100, 1000, "heavy-tailed"),
    (100, 1000, "badly conditioned"),
]


def estimator_rows(n, p, kind):
    shape = f"{n} x {p}, {kind}"
    width = 0.3 * n**0.5
    yield race(
        f"Square-root LASSO, {shape}",
        samples(n, p, kind, 2),
        lambda X, y: sqrt_lasso(X, y, width),
        {"cvxpy": lambda X, y: conic(lambda b: cp.norm2(y - X @ b) + width * cp.norm1(b), p)},
        target=2,
    )
    for q in (1.5, 3):

        def by_cvxpy(X, y, q=q):
            conic(lambda b: cp.pnorm(cp.hstack([cp.norm2(y - X @ b), cp.abs(b)]), q), p)

        yield race(
            f"M-estimator, q = {q}, {shape}",
            samples(n, p, kind, 2),
            lambda X, y, q=q: lq_m_estimator(X, y, q, 1.0),
            {"cvxpy": by_cvxpy},
            target=2,
        )
    yield race(
        f"Squared-hinge SVM, {shape}",
        ((X, np.sign(y)) for X, y in samples(n, p, kind)),
        lambda X, y: squared_hinge_svm(X, y, 1.0),
        {
            f"LinearSVC, dual={dual}": LinearSVC(
                C=0.5, fit_intercept=False, dual=dual, tol=1e-6, max_iter=20_000
            ).fit
            for dual in (False, n < p)
        },
        target=2,
    )


def large_estimator_rows():
    for name, solve in {
        "Square-root LASSO": lambda X, y: sqrt_lasso(X, y, 7.0),
        "Square-root LASSO that interpolates": lambda X, y: sqrt_lasso(X, y, 0.01),
        "M-estimator, q = 1.5": lambda X, y: lq_m_estimator(X, y, 1.5, 3.0),
        "Squared-hinge SVM": lambda X, y: squared_hinge_svm(X, np.sign(y), 1.0),
    }.items():
        yield race(f"{name}, 500 x 5000", samples(500, 5000, count=2), solve, note="X is 20 MB")
    head = np.arange(10)
    yield race(
        "Map A, q = 1.5, 100 x 1000",
        samples(100, 1000, count=2),
        lambda X, y: map_a(X, y, 1.5, head),
        {
            "cvxpy": lambda X, y: conic(
                lambda b: cp.pnorm(b, 1.5), 990, lambda b: [X[:, 10:] @ b == y]
            )
        },
        target=2,
    )
    yield race(
        "Map B, 100 x 1000",
        samples(100, 1000, count=2),
        lambda X, mu: map_b(X, np.ones(100), mu, head),
        {"cvxpy": lambda X, mu: conic(cp.sum_squares, 990, lambda b: [X[:, 10:] @ b >= mu])},
        target=2,
    )


def monte_carlo_width(spectrum, q, draws=200):
    rng, order = np.random.default_rng(0), np.inf if q == 1 else q / (q - 1)
    scales = np.sqrt(spectrum)
    return np.mean(
        [np.linalg.norm(rng.standard_normal(len(scales)) * scales, order) for _ in range(draws)]
    )


def search_by_scipy(X, q):
    """Both extremes by L-BFGS, from as many starts as embedding_distortion takes."""
    r = q / (q - 1)

    def log_ratio(point, sign):
        z = point @ X
        powers = np.sign(z) * np.abs(z) ** (r - 1)
        total, square = powers @ z, point @ point
        gradient = X @ powers / total - point / square
        return sign * (np.log(total) / r - np.log(square) / 2), sign * gradient

    starts = np.random.default_rng(0).standard_normal((8, len(X)))
    for sign in (1, -1):
        for start in starts / len(X) ** 0.5:
            minimize(log_ratio, start, args=(sign,), jac=True, method="L-BFGS-B")


def geometry_rows():
    # A new spectrum and a new q in every call, so that nothing comes from a cache.
    for p, q in [(2000, 1.5), (100_000, 1), (100_000, 3)]:
        yield race(
            f"Gaussian width, p = {p}, q = {q}",
            ((np.arange(1.0, p + 1) ** -(0.5 + i / 4), q + (q > 1) * i / 100) for i in range(5)),
            gaussian_width,
            {"Monte Carlo, 200 draws": monte_carlo_width},
            note="no target: the error is 1e-6 against about 1e-3",
        )
    yield race(
        "Dvoretzky dimension, diameter and Lemma 17, p = 1e15",
        ((Spectrum([1, 1e-9], [10 + i, 10**15]), 1.3 + i / 100) for i in range(5)),
        lambda tail, q: (dvoretzky_dimension(tail, q), diameter(tail, q), width_bounds(tail, q)),
    )
    for n, p, kind, q in [
        (16, 1000, "Gaussian", 1.5),
        (64, 4000, "heavy-tailed", 1.5),
        (64, 4000, "Gaussian", 3),
        (64, 4000, "badly conditioned", 3),
    ]:
        yield race(
            f"Distortion, q = {q}, {n} x {p}, {kind}",
            samples(n, p, kind),
            lambda X, _, q=q: embedding_distortion(X, q, 1.0),
            {"scipy L-BFGS": lambda X, _, q=q: search_by_scipy(X, q)},
            target=2,
        )
    for n, p, q in [(4, 100_000, 1), (64, 4000, 1), (500, 5000, 2), (500, 5000, 1.5)]:
        yield race(
            f"Distortion, q = {q}, {n} x {p}",
            samples(n, p, count=2),
            lambda X, _, q=q: embedding_distortion(X, q, 1.0),
        )
    yield race(
        "Geometry of a dense covariance, p = 500",
        ((X.T @ X,) for X, _ in samples(600, 500, count=2)),
        lambda covariance: covariance_geometry(covariance, 1.5),
    )


def logistic_risk_by_quad(problem, coef):
    variances, m = problem.spectrum.expanded(len(coef)), problem.separation
    c = coef[0] * problem.mu[0] / (m * np.sqrt(coef**2 @ variances))

    def wrong(z):
        return expit(2 * m * z) * ndtr(-c * z / np.sqrt(1 - c**2)) * np.exp(-z * z / 2)

    return quad(wrong, -np.inf, np.inf, epsabs=1e-12, epsrel=1e-12)[0] * np.sqrt(2 / np.pi)


def triple_norm_by_cvxpy(g, variances, radius):
    conic(
        lambda u: -g @ u,
        len(g),
        lambda u: [cp.norm2(cp.multiply(variances**0.5, u)) <= 1, cp.pnorm(u, 3) <= radius],
    )


def rate_rows():
    rng = np.random.default_rng(0)
    for k, radius, note in [(5, 100, "only the ellipsoid binds"), (5, 1, ""), (1000, 2, "")]:
        yield race(
            f"Norm (4.7), q = 3, {k} coordinates",
            (
                (rng.normal(size=k), rng.lognormal(size=k) / k**0.5 * (1 + (k < 9)), radius)
                for _ in range(7)
            ),
            lambda g, variances, radius: triple_norm(g, variances, 3, radius),
            {"cvxpy": triple_norm_by_cvxpy},
            note=note or "both constraints bind",
        )
    spectra = [Spectrum([4, 1e-4, 1e-7], [5, 5, 10**9 + i]) for i in range(5)]
    for q in (1, 1.5, 3):
        yield race(
            f"Rate (4.8), q = {q}, p = 1e9",
            ((LinearProblem(spectrum, np.ones(10), 0.5),) for spectrum in spectra),
            lambda problem, q=q: interpolant_rate(problem, 1000, q, 10),
        )
    for model in (GaussianMixture, LogisticProblem):
        cases = [
            (model(spectrum, [1 + i / 9], bartlett=True), rng.normal(size=510))
            for i, spectrum in enumerate(spectra)
        ]
        for name, measure in {
            "Oracle and rate (4.11)": lambda problem, _: (
                squared_hinge_oracle(problem, 10),
                max_margin_rate(problem, 500, 10),
            ),
            "(1.16) to (1.18)": lambda problem, coef: decompose_classifier(problem, coef, 10),
            "Propositions 15 and 27": lambda problem, coef: flip_bounds(problem, coef, 10),
        }.items():
            yield race(f"{name}, {model.__name__}, p = 1e9", cases, measure)
        yield race(
            f"Sample of 500, {model.__name__}, p = 1e9",
            cases,
            lambda problem, _: problem.sample(500, 0),
        )
    yield race(
        "Exact 0-1 risk, logistic",
        cases,
        lambda problem, coef: problem.risk(coef),
        {"scipy quad": logistic_risk_by_quad},
        target=2,
    )
    yield race(
        "Rate (4.11) on a dense Bayes line, p = 100000",
        (
            (GaussianMixture(1 / np.arange(1, 100_001), rng.normal(size=100_000) / 1e5),)
            for _ in range(2)
        ),
        lambda problem: max_margin_rate(problem, 500),
    )
    problem = LinearProblem(Spectrum([1], [5000]), [3, -3, 3], 1)
    fits = [(X, y, lasso(X, y, 0.3).coef) for X, y in (problem.sample(500, i) for i in range(3))]
    for name, measure in {
        "Proposition 14": lambda X, y, coef: free_norm_bound(problem, X, y, coef, 1, 3),
        "Proposition 16": lambda X, y, coef: lasso_lower_bound(problem, X, y, coef, 0.3),
        "Propositions 13 and 17": lambda X, y, coef: design_isomorphy(problem, X, 3),
    }.items():
        yield race(f"{name}, 500 x 5000", fits, measure)


def rows():
    with warnings.catch_warnings(action="ignore"):  # peers that stop short of their tolerance
        for shape in SHAPES:
            yield from estimator_rows(*shape)
    yield from large_estimator_rows()
    yield from geometry_rows()
    yield from rate_rows()
