"""Designs that break solvers, and checks of a certificate that use none of fsdlib's code."""

import numpy as np


def gaussian(rng, n, p):
    return rng.standard_normal((n, p))


def conditioned(rng, n, p, condition):
    left, right = (np.linalg.qr(gaussian(rng, size, min(n, p)))[0] for size in (n, p))
    return left * np.geomspace(1, 1 / condition, min(n, p)) @ right.T


FULL_RANK = {
    "gaussian": gaussian,
    "cauchy": lambda rng, n, p: rng.standard_cauchy((n, p)),
    "variances j^-4": lambda rng, n, p: gaussian(rng, n, p) / np.arange(1, p + 1) ** 2,
    "far from the origin": lambda rng, n, p: gaussian(rng, n, p) + 100,
    "random walks": lambda rng, n, p: gaussian(rng, n, p).cumsum(axis=1),
    "condition 1e6": lambda rng, n, p: conditioned(rng, n, p, 1e6),
    "rows in many units": lambda rng, n, p: gaussian(rng, n, p) * 10 ** rng.uniform(-2, 2, (n, 1)),
    "columns in many units": lambda rng, n, p: gaussian(rng, n, p) * 10 ** rng.uniform(-2, 2, p),
}
DEGENERATE = {
    "signs": lambda rng, n, p: rng.choice([-1.0, 1.0], (n, p)),
    "mostly zeros": lambda rng, n, p: 1.0 * (rng.random((n, p)) < 0.15),
    "repeated rows": lambda rng, n, p: gaussian(rng, n, p)[rng.integers(n, size=n)],
    "repeated columns": lambda rng, n, p: gaussian(rng, n, p)[:, rng.integers(p, size=p) // 3],
    "low rank": lambda rng, n, p: gaussian(rng, n, n // 2 + 1) @ gaussian(rng, n // 2 + 1, p),
}
DESIGNS = FULL_RANK | DEGENERATE


def length(values, q=2):
    top = np.abs(values).max()
    return top * np.linalg.norm(values / top, q)


def assert_interpolant(X, y, q, fit, gap=1e-8, residual=1e-9):
    dual_exponent = np.inf if q == 1 else 1 if q == np.inf else q / (q - 1)
    found_gap = abs(1 - y @ fit.dual / length(X.T @ fit.dual, dual_exponent) / length(fit.coef, q))
    found_residual = np.linalg.norm((X @ fit.coef - y) / length(y))
    assert max(found_gap, fit.gap) <= gap
    assert max(found_residual, fit.residual) <= residual
    assert abs(y @ fit.dual / length(fit.coef, q) - 1) <= gap


def assert_margins(Z, margins, fit):
    assert fit.dual.min() >= 0
    assert max(np.max(margins - Z @ fit.coef) / margins.max(), fit.residual) <= 1e-9
    gap = abs(1 - margins @ fit.dual / length(Z.T @ fit.dual) / length(fit.coef))
    assert max(gap, fit.gap) <= 1e-8
    assert np.abs(Z.T @ fit.dual - fit.coef).max() <= 1e-4 * length(fit.coef)
