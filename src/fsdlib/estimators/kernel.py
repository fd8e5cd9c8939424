"""Spectral methods on a kernel matrix: f = sum_i a_i K(., X_i), with a = phi_t(K/n) y/n."""

from numpy.typing import ArrayLike

from fsdlib.arrays import Array, finite_array, tuning_grid
from fsdlib.components import Grid
from fsdlib.errors import InputError
from fsdlib.estimators.spectral import filtered, gain_table
from fsdlib.filters import Filters, is_several
from fsdlib.linalg import factorize_kernel


def kernel_path(K: ArrayLike, y: ArrayLike, filter: Filters = "ridge", *, t: Grid) -> Array:
    """Dual coefficients of a spectral method at each t, from one factorisation of K.

    Ridge solves (K + lambda I) a = y with lambda = n/t, and t = inf is the interpolant of least
    norm. Predictions are `a @ K_new.T`. The result has shape (len(t), n). A list of filters adds
    a first axis, and `y` of shape (n, targets) adds one before the last.
    """
    K, y = kernel_and_labels(K, y)
    factors = factorize_kernel(K)
    path = filtered(factors, y, gain_table(factors, filter, tuning_grid(t)))
    return path if is_several(filter) else path[0]


def kernel_and_labels(K: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """K as a finite symmetric matrix, and y with one row for each of its rows."""
    K, y = finite_array("K", K, ndim=2), finite_array("y", y, ndim=(1, 2))
    if K.shape[0] != K.shape[1]:
        raise InputError(f"K must be square, but has shape {K.shape}")
    if len(y) != len(K):
        raise InputError(f"K has {len(K)} rows but y has {len(y)}")
    asymmetry = (K - K.T).max()
    if asymmetry > 1e-5 * max(K.max(), -K.min()):
        raise InputError(f"K must be symmetric, but differs from its transpose by {asymmetry:.3g}")
    return K, y
