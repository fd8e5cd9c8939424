"""An orthonormal basis of the rows, for designs that are rank-deficient or badly conditioned."""

import numpy as np
from scipy.linalg import lapack, lstsq, qr, solve_triangular

from fsdlib.core.arrays import EPS, Array, Indices
from fsdlib.core.norms import lq_norm
from fsdlib.solvers.design import Design, column_lengths, column_squares


class RowSpace:
    """A b = target, restated as `basis` b = `target` with orthonormal rows.

    If the equations contradict each other, the nearest target that A can reach takes the place
    of the given one, and `miss` is the relative distance between the two.
    """

    def __init__(self, A: Design, target: Array) -> None:
        self.A = A
        self.rows, self.reachable = _independent_rows(A, target)
        self.rank, self.miss = len(self.rows), lq_norm(target - self.reachable) / lq_norm(target)

    def orthonormalise(self) -> tuple[Design, Array]:
        """The restated design and target."""
        rows = self.A.rows(self.rows).matrix()
        # With the longest columns first, Householder's QR keeps short ones to full accuracy.
        order = np.argsort(-column_squares(rows))
        rows = rows.take(order, axis=1)
        Q, self.R, pivots = qr(rows.T, mode="economic", pivoting=True, overwrite_a=True)
        self.rows, self.basis = self.rows[pivots], Q.T.take(np.argsort(order), axis=1)
        return Design(self.basis, np.ones(self.rank)), self._coordinates(self.reachable)

    def _coordinates(self, labels: Array) -> Array:
        return solve_triangular(self.R, labels[self.rows], trans="T", check_finite=False)

    def restore(self, coef: Array, dual: Array) -> tuple[Array, Array]:
        """A candidate for the restated problem, as one for the original."""
        for _ in range(2):
            coef = coef + self._coordinates(self.reachable - self.A.times(coef)) @ self.basis
        multipliers = np.zeros(len(self.reachable))
        multipliers[self.rows] = solve_triangular(self.R, dual, check_finite=False)
        return coef, multipliers


def _independent_rows(A: Design, target: Array) -> tuple[Indices, Array]:
    """Rows that span the others, and the nearest target that A can reach."""
    # Rank does not depend on the units of the columns, so neither may the test for it.
    balanced = A.matrix()
    balanced /= column_lengths(balanced)
    # LAPACK's own choice of workspace would dwarf a design with few columns.
    work = (3 + min(A.shape[1] // 4, 32)) * (len(target) + 1)
    R, pivots = lapack.dgeqp3(balanced.T, lwork=work, overwrite_a=True)[:2]
    pivots -= 1
    sizes = np.abs(R.diagonal())
    rank = np.count_nonzero(sizes > sizes[0] * 8 * EPS * max(A.shape) ** 0.5)
    if rank == len(target):
        return np.arange(rank), target
    span, reachable = np.triu(R[:rank]).T, np.zeros_like(target)
    del R, balanced
    if rank:
        reachable[pivots] = span @ lstsq(span, target[pivots], cond=0, lapack_driver="gelsy")[0]
    return np.sort(pivots[:rank]), reachable
