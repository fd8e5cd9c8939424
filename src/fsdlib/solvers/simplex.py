"""The simplex method for min |b|_1 subject to A b = y.

Any n independent columns carry an interpolant, so every basis is feasible. A poor first basis
therefore costs pivots, not correctness.
"""

import numpy as np
from scipy.linalg import blas, lapack

from fsdlib.core.arrays import EPS, Array, Indices
from fsdlib.solvers.design import PRICE, Design, column_lengths, largest

MAX_ROUNDS = 200


class Vertex:
    """The interpolant on n columns of A, with the inverse of their matrix.

    Its `values` fit slightly nudged labels. None is then 0, so the simplex method cannot cycle.
    """

    def __init__(self, A: Design, y: Array, columns: Indices, weights: Array) -> None:
        """Start on independent ones of these columns, heavy ones first."""
        self.A, self.y = A, y
        self.basis, self.inverse = _heaviest_basis(A, columns, weights)
        nudge = 1e-11 * np.abs(y).max() * np.cos(np.arange(len(y)) ** 2)
        self.values = self.inverse @ (y + nudge)

    def dual(self) -> Array:
        return np.sign(self.values) @ self.inverse

    def optimise(self) -> None:
        """Price all columns, pivot among the most promising until none is left, and repeat."""
        n = len(self.basis)
        for _ in range(MAX_ROUNDS):
            prices = np.abs(self.A.combine(self.dual()))
            prices[self.basis] = 0
            if not prices.max() > PRICE:
                return
            shortlist = largest(prices, min(n // 2 + 50, int(np.sum(prices > 0.9))))
            columns = self.A.take(shortlist)
            for _ in range(2 * n):
                z = self.dual() @ columns
                best = np.abs(z).argmax()
                if not abs(z[best]) > PRICE:
                    break
                self._pivot(shortlist[best], columns[:, best], z[best])

    def _pivot(self, entering: int, column: Array, z: float) -> None:
        """Bring in a column with |z| > 1, and follow the edge for as long as |b|_1 falls."""
        change = self.inverse @ column
        # The slope starts at 1 - |z|, and each value that crosses 0 adds twice its speed.
        crossings = np.argsort(-np.sign(z) * change / self.values)
        leaving = crossings[np.argmax(2 * np.abs(change[crossings]).cumsum() >= abs(z) - 1)]
        step, row = self.values[leaving] / change[leaving], self.inverse[leaving] / change[leaving]
        self.values -= step * change
        self.inverse = blas.dger(-1.0, row, change, a=self.inverse.T, overwrite_a=True).T
        self.basis[leaving], self.values[leaving], self.inverse[leaving] = entering, step, row

    def solution(self) -> tuple[Array, Array]:
        """The coefficients for the true labels and the dual, both refined to rounding level."""
        B, dual, values = self.A.take(self.basis), self.dual(), self.inverse @ self.y
        # Aiming a rounding error short of +-1 keeps the dual feasible when columns differ in size.
        signs = np.sign(self.values) * (1 - EPS / 2 * np.sqrt(dual @ dual) * column_lengths(B))
        for _ in range(2):
            values += self.inverse @ (self.y - B @ values)
            dual += (signs - dual @ B) @ self.inverse
        coef = np.zeros(self.A.shape[1])
        coef[self.basis] = values
        return coef, dual


def _heaviest_basis(A: Design, columns: Indices, weights: Array) -> tuple[Indices, Array]:
    """The pivots of Gaussian elimination on the weighted columns, and their inverse."""
    n = A.shape[0]
    for count in (n + n // 5 + 10, len(columns)):
        heavy = largest(weights, count)
        block = A.take(columns[heavy])
        scales = weights[heavy] / column_lengths(block)
        block *= scales
        factors, swaps, _ = lapack.dgetrf(block.T, overwrite_a=True)
        order = np.arange(len(heavy))
        for place, other in enumerate(swaps):
            order[place], order[other] = order[other], order[place]
        chosen = order[:n]
        if np.all(np.abs(factors.diagonal()) > 1e-13 * weights[heavy[chosen]]):
            inverse = lapack.dgetri(factors[:n], np.arange(n), lwork=32 * n, overwrite_lu=True)[0]
            inverse *= scales[chosen]
            return columns[heavy[chosen]], inverse.T
    raise np.linalg.LinAlgError("these columns hold no basis")
