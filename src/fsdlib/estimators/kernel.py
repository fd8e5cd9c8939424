"""Spectral methods on a kernel matrix: f = sum_i a_i K(., X_i), with a = phi_t(K/n) y/n."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.linalg import lapack

from fsdlib.components import Grid, GridFromZero, component
from fsdlib.core.arrays import Array, finite_array, positive, positive_vector, tuning_grid
from fsdlib.core.gives import Gives
from fsdlib.core.linalg import GRAM_CONDITION_LIMIT, Factorization, without_rounding
from fsdlib.core.shifted import solve_shifted
from fsdlib.errors import InputError
from fsdlib.estimators.spectral import filtered, gain_table
from fsdlib.estimators.stored import stored
from fsdlib.filters import Filters, filter_labels, is_ridge, is_several
from fsdlib.problems.kernel.base import KernelProblem

# One spectral factorisation costs about as much as this many of Cholesky's.
CHOLESKY_SOLVES = 5
BLOCK = 256
# Below this condition number no eigenvalue of K is taken for rounding, so K has no null direction.
FULL_RANK_LIMIT = 1e12


DUAL = Gives("filter? t coordinate", dual="weight of K(., X_i)")
RIDGE_DUAL = DUAL.along("lam coordinate")


def kernel_path(K: ArrayLike, y: ArrayLike, filter: Filters = "ridge", *, t: Grid) -> Array:
    """Fit a spectral method to a kernel matrix at each t, from one factorisation.

    The estimate is `sum_i a_i K(., X_i)`, with `a = phi_t(K/n) y/n`. So ridge solves
    `(K + lam I) a = y` with `lam = n/t`, and t = inf is the interpolant of least norm. There is no
    intercept.

    Parameters
    ----------
    K : array of shape (n, n)
        The kernel at each pair of points: symmetric and positive semidefinite.
    y : array of shape (n,) or (n, targets)
        The labels.
    filter : str, Filter or callable, or a list of them
        The spectral method: a name such as "ridge" or "gradient_flow", or a function `phi(x, t)`.
        `Filter` lists the names.
    t : float or array of shape (T,)
        The tuning parameter, which is positive: the time of a gradient method, and one over ridge's
        penalty.

    Returns
    -------
    ndarray of shape (T, n)
        The dual coefficients a, whose predictions are `a @ K_new.T`. A list of filters adds a first
        axis, and several targets add one before the last.

    Examples
    --------
    >>> fsd.kernel_path(np.eye(2), y=[2, 4], t=[2, np.inf]).round(6).tolist()
    [[1.0, 2.0], [2.0, 4.0]]
    """
    (K, y), t = kernel_and_labels(K, y), tuning_grid(t)
    path = None
    # Without a penalty, the factorisation itself shows that K is positive.
    few_ridges = len(t) <= CHOLESKY_SOLVES and is_ridge(filter)
    if few_ridges and (np.isinf(t).any() or _looks_semidefinite(K)):
        with suppress(linalg.LinAlgError):
            path = np.array(
                [[solve_shifted(K, y, lam, _condition_limit(lam)).T for lam in len(K) / t]]
            )
    if path is None:
        path = _by_spectrum(K, y, filter, t)
    return path if is_several(filter) else path[0]


def two_stage_ridge(
    head: ArrayLike, K_tail: ArrayLike, y: ArrayLike, lam: float
) -> tuple[Array, Array]:
    """Solve kernel ridge regression in two steps: a few features first, and then the rest.

    The kernel matrix is `head head' + K_tail`. With `M = K_tail + lam I`, the first step is ridge
    with a whitened loss, and in the second the tail absorbs the residual::

        coef = argmin (y - head b)' M^-1 (y - head b) + |b|^2
        dual = M^-1 (y - head coef)

    These are (2.17) and (2.18) in Shang's Proposition 20.

    Parameters
    ----------
    head : array of shape (n, k)
        The features of V_J at the n points.
    K_tail : array of shape (n, n)
        The rest of the kernel matrix.
    y : array of shape (n,)
        The labels.
    lam : float
        The penalty on the summed loss, n/t. It may be 0 if `K_tail` is positive definite.

    Returns
    -------
    coef : ndarray of shape (k,)
        The coefficients of the features.
    dual : ndarray of shape (n,)
        The dual coefficients, which are also those of the whole kernel.

    Examples
    --------
    >>> coef, dual = fsd.two_stage_ridge([[1], [1]], np.eye(2), y=[2, 6], lam=1)
    >>> coef.round(6).tolist(), dual.round(6).tolist()
    ([2.0], [0.0, 2.0])
    """
    K_tail, y = kernel_and_labels(K_tail, finite_array("y", y, ndim=1), "K_tail")
    head, lam = finite_array("head", head, ndim=2), positive("lam", lam, or_zero=True)
    if len(head) != len(y):
        raise InputError(f"head has {len(head)} rows but y has {len(y)}")
    try:
        solved = solve_shifted(K_tail, np.column_stack([y, head]), lam, condition_limit=1e14)
    except linalg.LinAlgError:
        raise InputError("K_tail + lam I must be positive definite; raise lam") from None
    whitened_y, whitened_head = solved[:, 0], solved[:, 1:]
    coef = linalg.solve(head.T @ whitened_head + np.eye(head.shape[1]), head.T @ whitened_y)
    return coef, whitened_y - whitened_head @ coef


def kernel_and_labels(K: ArrayLike, y: ArrayLike, name: str = "K") -> tuple[Array, Array]:
    """K as a finite symmetric matrix, and y with one row for each of its rows."""
    K, y = finite_array(name, K, ndim=2), finite_array("y", y, ndim=(1, 2))
    if K.shape[0] != K.shape[1]:
        raise InputError(f"{name} must be square, but has shape {K.shape}")
    if len(y) != len(K):
        raise InputError(f"{name} has {len(K)} rows but y has {len(y)}")
    gap = max(
        np.abs(K[i:, i : i + BLOCK] - K[i : i + BLOCK, i:].T).max() for i in range(0, len(K), BLOCK)
    )
    if gap > 1e-5 * np.abs(K.diagonal()).max():
        raise InputError(f"{name} must be symmetric, but differs from its transpose by {gap:.3g}")
    return K, y


def _condition_limit(lam: float) -> float:
    """A small penalty would hide null directions of K, along which a solve amplifies rounding."""
    return GRAM_CONDITION_LIMIT if lam else FULL_RANK_LIMIT


def _looks_semidefinite(K: Array) -> bool:
    """A quick test in single precision. Where it fails, the eigenvalues decide."""
    trace = np.trace(K)
    if not trace > 0:
        return False
    with np.errstate(over="ignore"):
        scaled = np.divide(K, trace, out=np.empty(K.shape, np.float32), casting="same_kind")
    scaled += np.float32(1e-12)  # subnormal numbers would slow the factorisation down
    scaled[np.diag_indices(len(K))] += 1e-6
    return lapack.spotrf(scaled.T, lower=1, clean=0, overwrite_a=1)[1] == 0


def _tridiagonal_ridge(diagonal: Array, beside: Array, y: Array, penalties: Array) -> Array:
    """(T + lam I)^-1 y for each penalty. Raises LinAlgError as `solve_shifted` does."""
    if len(y) < 2 or lapack.dpttrf(diagonal + 1e-7 * diagonal.max(), beside)[-1]:
        raise linalg.LinAlgError
    path = []
    for lam in penalties:
        *_, solved, rcond, _, _, failed = lapack.dptsvx(
            diagonal + lam, beside, y.reshape(len(y), -1)
        )
        if failed or rcond * _condition_limit(lam) < 1:
            raise linalg.LinAlgError
        path.append(solved.reshape(y.shape).T)
    return np.array([path])


def _by_spectrum(K: Array, y: Array, filter: Filters, t: Array) -> Array:
    """With K = QTQ', filter the tridiagonal T. K's own eigenvectors would cost as much again."""
    n = len(K)
    work = int(lapack.dsytrd_lwork(n, lower=1)[0])
    packed, diagonal, beside, scales, _ = lapack.dsytrd(K.T, lower=1, lwork=work)
    reflectors = np.asfortranarray(packed[1:, :-1])
    del packed

    def rotated(vectors: Array, transpose: str) -> Array:
        columns = vectors.reshape(-1, n).T.copy()
        if n > 1:
            room = 64 * (columns.shape[1] + 65)
            columns[1:] = lapack.dormqr("L", transpose, reflectors, scales, columns[1:], room)[0]
        return columns.T.reshape(vectors.shape)

    y = rotated(y.T, "T").T
    if is_ridge(filter) and len(t) * y[0].size <= n:  # eigenvectors cost about n solves
        with suppress(linalg.LinAlgError):
            return rotated(_tridiagonal_ridge(diagonal, beside, y, n / t), "N")
    eigenvalues, vectors = linalg.eigh_tridiagonal(diagonal, beside)
    factors = Factorization(without_rounding(eigenvalues) / n, (vectors,), (vectors.T,), n)
    gains = gain_table(factors, filter, t)
    # A null direction of K is the zero function, so a large gain there only amplifies rounding.
    gains[
        :, (t[:, None] > GRAM_CONDITION_LIMIT / (factors.top or 1)) & (factors.eigenvalues == 0)
    ] = 0
    return rotated(filtered(factors, y, gains), "N")


@component("fit", gives=DUAL)
def kernel_spectral(
    problem: KernelProblem, X: Array, y: Array, filter: Filters = "ridge", *, t: Grid
) -> xr.Dataset:
    """Spectral methods on the kernel matrix, along a grid of t."""
    axes = {"filter": filter_labels(filter), "t": tuning_grid(t)}
    return stored(DUAL, axes, dual=kernel_path(problem.matrix(X), y, filter, t=t))


@component("fit", gives=RIDGE_DUAL)
def kernel_ridge(problem: KernelProblem, X: Array, y: Array, lam: GridFromZero) -> xr.Dataset:
    """Kernel ridge regression (2.1), along a grid of its penalty lambda = n/t."""
    lam = positive_vector("lam", lam, or_zero=True)
    with np.errstate(divide="ignore"):
        t = len(X) / lam
    return stored(RIDGE_DUAL, {"lam": lam}, dual=kernel_path(problem.matrix(X), y, t=t))
