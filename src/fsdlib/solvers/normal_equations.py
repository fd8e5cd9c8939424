"""The weighted normal equations A W A' d = g, which each step towards an interpolant solves."""

from functools import cached_property

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.solvers.cholesky import Cholesky
from fsdlib.solvers.design import LARGE, Design, Matrix, column_squares, weighted_gram


class NormalEquations:
    """Solves A W A' d = g by conjugate gradients, on a copy of A in the given precision.

    The preconditioner keeps the heaviest columns, and takes the others to add up to a multiple of
    the identity. If that proves too weak, as for correlated rows, it takes a multiple of A A'.
    If that does too, or with `direct`, it keeps every column and is exact.
    """

    def __init__(self, A: Design, precision: type = np.float64, *, direct: bool = False) -> None:
        self.A, self.matrix, self.single = A, A.matrix(precision), precision is np.float32
        self.direct = direct or len(self.matrix) < LARGE
        self.gram: Matrix | None = None
        self.profile: Array | None = None

    def times(self, coef: Array) -> Array:
        return (self.matrix @ coef.astype(self.matrix.dtype, copy=False)).astype(float, copy=False)

    def combine(self, dual: Array) -> Array:
        return (dual.astype(self.matrix.dtype, copy=False) @ self.matrix).astype(float, copy=False)

    @cached_property
    def column_squares(self) -> Array:
        return column_squares(self.matrix)

    def reweigh(self, weights: Array) -> None:
        self.weights = weights
        if self.direct:
            self.factor = Cholesky(weighted_gram(self.matrix, weights))
        else:
            self._precondition(weights * self.column_squares)

    def _precondition(self, mass: Array) -> None:
        # A column is light if its mass is below what it and all lighter ones spread on each row.
        n, ranked = len(self.matrix), np.sort(mass)
        spreads = np.cumsum(ranked) / n
        last = max(np.flatnonzero(ranked <= spreads).max(initial=0), len(mass) - 3 * n // 2)
        heavy = mass > ranked[last]
        # The old factor will do until many columns, or a few by far, have changed their share.
        profile = np.log1p(mass / spreads[last])
        if self.profile is not None and np.sum(np.abs(profile - self.profile) ** 3) < 30:
            return
        kept = weighted_gram(self.matrix[:, heavy], self.weights[heavy])
        spread, self.profile = float(mass[~heavy].sum()) / n, profile
        if self.gram is None:
            self.factor = Cholesky(kept, shift=spread)
        else:
            self.factor = Cholesky(kept + spread * self.gram)

    def solve(self, g: Array, tolerance: float) -> tuple[Array, Array]:
        """d and A'd, with a residual of at most `tolerance` times g's, if rounding allows."""
        if not np.isfinite(g @ g):
            raise np.linalg.LinAlgError("the iteration has diverged")
        if (self.direct and not self.single) or not g.any():
            d = self.factor.solve(g)
            return d, self.combine(d)
        while not (found := self._conjugate_gradients(g, tolerance)):
            if self.direct:
                raise np.linalg.LinAlgError("conjugate gradients did not converge")
            if self.gram is None:
                self.gram, self.profile = self.matrix @ self.matrix.T, None
            else:
                self.gram, self.direct = None, True
            self.reweigh(self.weights)
        return found

    def _conjugate_gradients(self, g: Array, tolerance: float) -> tuple[Array, Array] | None:
        """Gives up if a digit takes more steps than a stronger preconditioner is worth."""
        d, dz, size = np.zeros(len(g)), np.zeros(len(self.weights)), np.sqrt(g @ g)
        residual, direction, previous = g / size, d, 1.0
        patience = 8 if self.gram is None and not self.direct else 20
        for step in range(1, 60):
            guess = self.factor.solve(residual)
            energy = float(residual @ guess)
            direction, previous = guess + energy / previous * direction, energy
            z = self.combine(direction)
            weighted = self.weights * z
            length = energy / (z @ weighted)
            d, dz = d + length * direction, dz + length * z
            residual -= length * self.times(weighted)
            left = np.sqrt(residual @ residual)
            if left <= tolerance:
                return size * d, size * dz
            if step >= patience and not left <= 0.1 ** (step // patience):
                break
        return None

    def project(self, coef: Array, y: Array, accuracy: float) -> tuple[Array, Array]:
        """coef + W A'd and d, where d makes the first solve A b = y, by refinement in float64."""
        d, before = np.zeros(len(y)), np.inf
        while True:
            miss = y - self.A.times(coef)
            left = float(miss @ miss / (y @ y)) ** 0.5
            if not accuracy < left < before / 4:
                return coef, d
            tolerance = 0.7 * accuracy / left
            step, dz = self.solve(miss, max(tolerance, 1e-5))
            if self.single and left > 0.1:  # float32 would take so long a step out of the row space
                dz = self.A.combine(step)
            coef, d, before = coef + self.weights * dz, d + step, left
            if tolerance > 1e-5 and not self.direct:  # the certificate will check it in any case
                return coef, d
