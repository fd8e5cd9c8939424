"""The fastest other ways found to solve the problems, each stopped on reaching fsdlib's gap."""

import warnings

import cvxpy as cp
import numpy as np
import piqp
from scipy.linalg import blas, cho_factor, cho_solve
from scipy.optimize import minimize
from sklearn.linear_model import lars_path

GAP = 1e-8


def norm(values, q):
    top = np.abs(values).max()
    return top * np.linalg.norm(values / top, q)


def lbfgs(X, y, q, whiten):
    """L-BFGS on the dual, then a projection on X b = y. Returns the coefficients.

    The gap is second order in the gradient, so the stopping test costs nothing until the end.
    """
    r = q / (q - 1)
    lower, _ = factor = cho_factor((X @ X.T).T, lower=True, overwrite_a=True, check_finite=False)
    state = {"next_test": 2e-4}

    def whitened(vector, trans):
        if not whiten:
            return vector
        return blas.dtrsv(lower, vector, lower=True, trans=trans)

    def objective(variables):
        """|X'l|_r^2 / 2 - <y, l>, which is better scaled than the r-th power."""
        dual = whitened(variables, trans=True)
        z = dual @ X
        sizes = np.abs(z)
        sizes /= (top := sizes.max())
        powers = sizes ** (r - 1)
        total = powers @ sizes
        size, coef = top * total ** (1 / r), np.copysign(powers, z) * (top * total ** (2 / r - 1))
        miss = X @ coef - y
        state.update(coef=coef, answer=None, miss=miss, bound=y @ dual / size)
        return size**2 / 2 - y @ dual, whitened(miss, trans=False)

    def projected():
        if state["answer"] is None:
            step = cho_solve(factor, state["miss"], check_finite=False)
            state["answer"] = state["coef"] - step @ X
        return state["answer"]

    def stop_at_gap(_):
        miss = np.linalg.norm(state["miss"]) / np.linalg.norm(y)
        if miss < state["next_test"]:
            gap = 1 - state["bound"] / norm(projected(), q)
            if gap <= GAP:
                raise StopIteration
            state["next_test"] = 2 * miss * (GAP / gap) ** 0.5

    start = cho_solve(factor, y, check_finite=False)
    start *= y @ start / norm(start @ X, r) ** 2
    start = blas.dtrmv(lower, start, lower=True, trans=True) if whiten else start
    # A long memory saves a third of the steps near q = 1, and costs nothing elsewhere.
    options = {"maxiter": 1500, "maxcor": 100, "ftol": 0, "gtol": 0}
    minimize(objective, start, jac=True, method="L-BFGS-B", callback=stop_at_gap, options=options)
    return projected()


def irls(X, y, q):
    """Iteratively reweighted least squares, damped by 1/(q - 1), for q > 2."""
    weights, coef = np.ones(X.shape[1]), None
    for _ in range(200):
        weighted = X * np.sqrt(weights)
        dual = cho_solve(cho_factor(weighted @ weighted.T, check_finite=False), y)
        z = dual @ X
        coef = z if coef is None else coef + (weights * z - coef) / (q - 1)
        if 1 - y @ dual / norm(z, q / (q - 1)) / norm(coef, q) <= GAP:
            break
        weights = 1 / np.maximum(np.abs(coef / np.abs(coef).max()) ** (q - 2), 1e-10)
    return coef


def cholesky(X, y):
    return cho_solve(cho_factor(X @ X.T, check_finite=False), y) @ X


def lars(X, y):
    scale = 1e6 / np.linalg.norm(y)  # it compares penalties to an absolute tolerance
    with warnings.catch_warnings(action="ignore"):
        path = lars_path(X, y * scale, method="lasso", max_iter=20 * len(y), return_path=False)
    return path[2] / scale


def piqp_dual(X, y):
    solver = piqp.DenseSolver()
    solver.settings.eps_abs = 1e-9
    solver.settings.eps_duality_gap_rel = GAP
    gram = X @ X.T * y * y[:, None]
    solver.setup(gram.T, -np.ones(len(y)), x_l=np.zeros(len(y)))
    solver.solve()
    return (y * solver.result.x) @ X


def piqp_primal(X, y):
    (n, p), solver = X.shape, piqp.DenseSolver()
    solver.settings.eps_duality_gap_rel = GAP
    margins = {"G": np.asfortranarray(y[:, None] * X), "h_l": np.ones(n), "h_u": np.full(n, np.inf)}
    solver.setup(np.eye(p, order="F"), np.zeros(p), **margins)
    solver.solve()
    return solver.result.x.copy()


def cvxpy_min_norm(X, y, q):
    coef = cp.Variable(X.shape[1])
    with warnings.catch_warnings(action="ignore"):
        cp.Problem(cp.Minimize(cp.norm(coef, q)), [X @ coef == y]).solve()
    return coef.value


def cvxpy_max_margin(X, y):
    coef = cp.Variable(X.shape[1])
    cp.Problem(cp.Minimize(cp.norm(coef)), [cp.multiply(y, X @ coef) >= 1]).solve()
    return coef.value
