"""The weighted normal equations A W A' d = g, which every step of every solver has to solve."""

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from fsdlib.arrays import Array


class Cholesky:
    """Solves with a positive definite matrix, in that matrix's precision. It is overwritten."""

    def __init__(self, matrix: Array) -> None:
        (potrf,) = get_lapack_funcs(["potrf"], [matrix])
        self.factor, failed = potrf(matrix.T, lower=True, clean=False, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("not positive definite")
        (self.trsv,) = get_blas_funcs(["trsv"], [matrix])

    def solve(self, g: Array) -> Array:
        half = self.trsv(self.factor, g, lower=True)
        return self.trsv(self.factor, half, lower=True, trans=True, overwrite_x=True)


class Direct:
    def __init__(self, A: Array) -> None:
        self.A = A

    def reweigh(self, weights: Array) -> None:
        weighted = self.A * np.sqrt(weights)
        gram = weighted @ weighted.T
        gram.flat[:: len(gram) + 1] *= 1 + 1e-14
        self.factor = Cholesky(gram)

    def solve(self, g: Array) -> tuple[Array, Array]:
        d = self.factor.solve(g)
        return d, d @ self.A
