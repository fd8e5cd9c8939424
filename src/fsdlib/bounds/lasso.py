"""The error of a LASSO that recovers the support, from below (Shang, Proposition 16)."""

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import component
from fsdlib.core.arrays import Array, finite_array, labels_for, positive
from fsdlib.core.labelled import dataset, variable
from fsdlib.errors import InputError
from fsdlib.problems.linear import LinearProblem

GRAM_LIMIT = 10


def lasso_lower_bound(
    problem: LinearProblem, X: ArrayLike, y: ArrayLike, coef: ArrayLike, lam: ArrayLike
) -> xr.Dataset:
    """Proposition 16 on one sample, for the LASSO `coef` at `lam`, or one row of it for each.

    `event` is Omega_LASSO. On it `error` = |coef - beta*|_2 is at least `lower_bound`, which is
    (1.39), and where the penalty and the dimension are `admissible`, at least `rate`/20. On it
    too the optimality conditions give the error in closed form, to within `identity_error`.
    """
    _is_sparse(problem)
    X, grid = finite_array("X", X, ndim=2), np.atleast_1d(finite_array("lam", lam, ndim=(0, 1)))
    y, coefs = labels_for(X, y), np.atleast_2d(finite_array("coef", coef, ndim=(1, 2)))
    positive("lam", grid.min())
    if X.shape[1] != problem.p or coefs.shape != (len(grid), problem.p):
        raise InputError(
            f"X and coef need p = {problem.p} columns, and coef a row for each lam, but they have "
            f"shapes {X.shape} and {coefs.shape}"
        )
    beta, sigma, n = problem.columns()[1], problem.noise_std, len(X)
    support = beta != 0
    X_S, s = X[:, support], int(support.sum())
    gram, score = X_S.T @ X_S / n, (y - X_S @ beta[support]) @ X_S / n
    noise_level = sigma * np.sqrt(2 * s / n)
    # The slack is for a noiseless problem, where the score is rounding.
    quiet = np.linalg.norm(score) <= noise_level + 1e-12 * np.linalg.norm(gram @ beta[support])
    recovered = ((coefs != 0) == support).all(axis=1)
    event = recovered & quiet & (np.linalg.norm(gram, 2) <= GRAM_LIMIT)

    errors = coefs - beta
    error = np.linalg.norm(errors, axis=1)
    closed_form = (score - grid[:, None] * np.sign(coefs[:, support])) @ np.linalg.pinv(gram)
    miss = np.linalg.norm(errors[:, support] - closed_form, axis=1)
    identity_error = np.where(recovered, miss, np.nan) / np.where(error > 0, error, 1)
    threshold = sigma * np.sqrt(np.log(np.e * problem.p / s) / n)
    margin_lam = grid / threshold if threshold else np.full_like(grid, np.inf)
    margin_p = problem.p / (np.exp(7) * s)
    lower = np.maximum(grid * np.sqrt(s) - noise_level, 0) / GRAM_LIMIT
    result = dataset(
        {
            "error": variable(error, "Euclidean distance to beta*", "lam"),
            "lower_bound": variable(lower, "bound (1.39)", "lam"),
            "rate": variable(threshold * np.sqrt(s), "noise sqrt(s log(ep/s)/n)"),
            "shrinkage": variable(grid * np.sqrt(s), "lam sqrt(s)", "lam"),
            "identity_error": variable(identity_error, "relative miss of the closed form", "lam"),
            "recovered": variable(recovered, "whether the support is recovered", "lam"),
            "event": variable(event, "whether Omega_LASSO holds", "lam"),
            "margin_lam": variable(margin_lam, "margin of lam > noise sqrt(log(ep/s)/n)", "lam"),
            "margin_p": variable(margin_p, "margin of p > e^7 s"),
            "admissible": variable((margin_lam > 1) & (margin_p > 1), "whether both hold", "lam"),
        },
        lam=grid,
    )
    return result if np.ndim(lam) else result.isel(lam=0)


def _is_sparse(problem: LinearProblem) -> None:
    if not isinstance(problem, LinearProblem) or not problem.leading_signal.any():
        raise InputError("problem must be a LinearProblem whose signal is not 0")


@component("bounds", precheck=_is_sparse)
def lasso_support(problem: LinearProblem, X: Array, y: Array, fit: xr.Dataset) -> xr.Dataset:
    """Proposition 16 along the penalties of a lasso fit."""
    if "lam" not in fit.dims:
        raise InputError("lasso_support needs the fit lasso, with its grid of lam")
    return lasso_lower_bound(problem, X, y, fit["coef"].values, fit["lam"].values)
