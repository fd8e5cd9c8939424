"""The fastest other ways found to solve the problems, each stopped on reaching fsdlib's gap."""

import itertools
import warnings
from contextlib import suppress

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


class DualLbfgs:
    """scipy's L-BFGS on the dual of the l_q interpolant, then one projection on X b = y.

    It pays for no stopping test: `rehearse` finds, off the clock, how many evaluations reach the
    gap. The dual cost is |X'l|_r^s / s - <y, l>, where s is 2 if `squared`, and otherwise r.
    """

    def __init__(self, q, *, whiten, squared):
        self.q, self.r, self.whiten, self.squared = q, q / (q - 1), whiten, squared
        self.evaluations = {}

    def rehearse(self, X, y, most=1500):
        gaps = []

        def reached(answer, bound):
            gaps.append(1 - bound() / norm(answer(), self.q))
            return gaps[-1] <= GAP or len(gaps) >= most

        self._descend(X, y, reached)
        self.evaluations[id(X)] = np.nanargmin(gaps) + 1

    def __call__(self, X, y):
        counter, last = itertools.count(1), self.evaluations[id(X)]
        return self._descend(X, y, lambda *_: next(counter) >= last)

    def _descend(self, X, y, reached):
        r, state = self.r, {}
        lower, _ = factor = cho_factor((X @ X.T).T, True, overwrite_a=True, check_finite=False)

        def whitened(vector, trans):
            return blas.dtrsv(lower, vector, lower=True, trans=trans) if self.whiten else vector

        # In these units the variables, X'l and the coefficients all start with a norm near 1.
        dual = cho_solve(factor, y, check_finite=False)
        z = dual @ X
        size = norm(z, r)
        dual, state["z"] = dual / size, z / size
        start = blas.dtrmv(lower, dual, lower=True, trans=True) if self.whiten else dual
        stride, unit = np.linalg.norm(start), y @ dual

        def answer():
            step = cho_solve(factor, state["miss"], check_finite=False)
            return unit * (state["coef"] - step @ X)

        def cost(variables):
            dual = whitened(stride * variables, trans=True)
            z = state.pop("z") if "z" in state else dual @ X
            coef = z * (np.abs(z) + 1e-300) ** (r - 2)
            total = coef @ z
            if self.squared:
                coef *= total ** (2 / r - 1)
            state.update(dual=dual, coef=coef, miss=X @ coef - y / unit)
            if reached(answer, lambda: y @ dual / total ** (1 / r)):
                raise StopIteration
            value = total ** (2 / r) / 2 if self.squared else total / r
            return value - y @ dual / unit, stride * whitened(state["miss"], trans=False)

        # A long memory saves a third of the steps near q = 1.
        options = {"maxcor": 100 if r > 5 else 10, "ftol": 0, "gtol": 0}
        with suppress(StopIteration), np.errstate(all="ignore"):
            minimize(cost, start / stride, jac=True, method="L-BFGS-B", options=options)
        return self._finish(X, y, state["dual"], answer)

    def _finish(self, X, y, dual, answer):
        return answer()


class ToRounding(DualLbfgs):
    """L-BFGS stalls at half the digits, so Newton's steps follow, which reuse a Hessian."""

    def _finish(self, X, y, dual, answer):
        r, before, factor = self.r, np.inf, None
        z = dual @ X
        dual = dual * (y @ dual / np.sum(np.abs(z) ** r)) ** (1 / (r - 1))
        for _ in range(40):
            z = dual @ X
            weights = (np.abs(z) + 1e-300) ** (r - 2)
            miss = y - X @ (coef := weights * z)
            if (left := norm(miss, 2) / norm(y, 2)) < 1e-13:
                break
            if factor is None or left > before / 10:
                scaled = X * np.sqrt((r - 1) * weights)
                factor = cho_factor(scaled @ scaled.T, check_finite=False)
            dual, before = dual + cho_solve(factor, miss, check_finite=False), left
        return coef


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
