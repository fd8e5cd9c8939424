"""Cholesky's factorisation, straight from LAPACK: scipy's wrappers would cost more than it does."""

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from fsdlib.core.arrays import Array
from fsdlib.solvers.design import Matrix


class Cholesky:
    """Solves with gram + shift I, in the precision of `gram`, which is overwritten.

    The diagonal is also raised by its rounding error, so that repeated rows do no harm.
    """

    def __init__(self, gram: Matrix, shift: float = 0.0) -> None:
        gram.flat[:: len(gram) + 1] = gram.diagonal() * (1 + 16 * np.finfo(gram.dtype).eps) + shift
        potrf = get_lapack_funcs("potrf", [gram])
        self.factor, failed = potrf(gram.T, lower=True, clean=False, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("the Gram matrix is not positive definite")
        self.trsv = get_blas_funcs("trsv", [gram])

    def solve(self, g: Array) -> Array:
        half = self.trsv(self.factor, g, lower=True)
        return self.trsv(self.factor, half, lower=True, trans=True).astype(float, copy=False)
