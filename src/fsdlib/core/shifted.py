"""Ridge at a few penalties, from a Cholesky factor for each."""

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.linalg import (
    GRAM_CONDITION_LIMIT,
    MAGNITUDE_LIMIT,
    UNREFINED_LIMIT,
    chained,
    smaller_gram,
)

# So many Cholesky factors cost less than one eigendecomposition.
FEW_RIDGES = 6


def solve_shifted(gram: Array, y: Array, shift: float, condition_limit: float) -> Array:
    """(gram + shift I)^-1 y. Raises LinAlgError unless that matrix is safely positive definite."""
    from scipy.linalg import lapack

    shifted = gram.T.copy(order="F")
    shifted.flat[:: len(gram) + 1] += shift
    factor, failed = lapack.dpotrf(shifted, lower=True, clean=False, overwrite_a=True)
    # The trace bounds the condition number for free, and LAPACK estimates it more closely.
    if not failed and (size := np.trace(gram)) + shift > condition_limit * shift:
        size = min(size, lapack.dlange("1", gram.T)) + shift
        failed = lapack.dpocon(factor, size, "L")[0] * condition_limit < 1
    if failed:
        raise np.linalg.LinAlgError
    return lapack.dpotrs(factor, y, lower=True)[0]


def ridge_by_cholesky(X: Array, y: Array, t: Array) -> Array | None:
    """Ridge at each t, shape (len(t), ..., p) for labels of shape (n, ...).

    It is None where `factorize` is the better route: for many t, or past the Gram matrix's limit.
    """
    n, p = X.shape
    if len(t) > FEW_RIDGES or t.min() < 1 / MAGNITUDE_LIMIT or (n <= p and np.isinf(t).any()):
        return None
    gram = smaller_gram(X)
    solve, right_side = (solve_shifted, y) if n <= p else (_solve_without_units, X.T @ y)
    limits = np.where(np.isinf(t), UNREFINED_LIMIT, GRAM_CONDITION_LIMIT)
    try:
        solutions = [solve(gram, right_side, *one).T for one in zip(n / t, limits, strict=True)]
    except np.linalg.LinAlgError:
        return None
    return chained(np.array(solutions), (X,) if n <= p else ())


def _solve_without_units(gram: Array, y: Array, shift: float, condition_limit: float) -> Array:
    """`solve_shifted`, whose accuracy does not depend on the sizes of the columns."""
    if np.trace(gram) < condition_limit * shift:
        return solve_shifted(gram, y, shift, condition_limit)
    sizes = np.sqrt(gram.diagonal() + shift)
    if sizes.min() * MAGNITUDE_LIMIT < max(sizes.max(), 1):
        raise np.linalg.LinAlgError
    balanced = gram / sizes / sizes[:, None]
    np.fill_diagonal(balanced, 1)
    return (solve_shifted(balanced, (y.T / sizes).T, 0, condition_limit).T / sizes).T
