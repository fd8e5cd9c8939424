"""Cholesky's factorisation, straight from LAPACK: scipy's wrappers would cost more than it does."""

import numpy as np
from scipy.linalg import blas, lapack

from fsdlib.core.arrays import EPS, Array
from fsdlib.solvers.design import Design, Matrix

# By the bytes of an entry.
ROUTINES = {
    4: (lapack.spotrf, blas.strsv, float(np.finfo(np.float32).eps)),
    8: (lapack.dpotrf, blas.dtrsv, EPS),
}


class Cholesky:
    """Solves with gram + shift I, in the precision of `gram`, which is overwritten.

    The diagonal is also raised by its rounding error, so that repeated rows do no harm.
    """

    def __init__(self, gram: Matrix, shift: float = 0.0) -> None:
        potrf, self.trsv, eps = ROUTINES[gram.itemsize]
        gram.flat[:: len(gram) + 1] = gram.diagonal() * (1 + 16 * eps) + shift
        self.factor, failed = potrf(gram.T, lower=True, clean=False, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("the Gram matrix is not positive definite")

    @property
    def least_pivot(self) -> float:
        """The least squared distance from a row to the span of those before it."""
        return float(self.factor.diagonal().min()) ** 2

    def solve(self, g: Array) -> Array:
        half = self.trsv(self.factor, g, lower=True)
        return self.trsv(self.factor, half, lower=True, trans=True).astype(float, copy=False)

    def project(self, A: Design, target: Array, coef: Array, steps: int) -> Array:
        """Move `coef`, in place, towards A coef = target. The Gram matrix must be A A'."""
        for _ in range(steps):
            coef += A.combine(self.solve(target - A.times(coef)))
        return coef
