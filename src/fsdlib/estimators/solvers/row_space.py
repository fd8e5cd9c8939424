"""An orthonormal basis of the rows, for designs that are rank-deficient or badly conditioned."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lstsq, qr, solve_triangular

from fsdlib.arrays import Array
from fsdlib.errors import InfeasibleError
from fsdlib.estimators.solvers.certificate import EPS, RESIDUAL, Constraints, norm


class RowSpace:
    """A b = target, restated as `basis` b = `target` with orthonormal rows."""

    def __init__(self, constraints: Constraints) -> None:
        self.constraints = constraints
        rows, self.reachable = _independent_rows(constraints)
        # With its longest columns first, Householder QR keeps short columns to full accuracy.
        A = constraints.matrix()
        order = np.argsort(-np.einsum("ij,ij->j", A, A))
        A = A[np.ix_(rows, order)]
        Q, self.R, pivots = qr(A.T, mode="economic", pivoting=True, overwrite_a=True)
        self.rows, self.basis = rows[pivots], Q.T.take(np.argsort(order), axis=1)
        self.target = self.coordinates(self.reachable)

    def coordinates(self, labels: Array) -> Array:
        return solve_triangular(self.R, labels[self.rows], trans="T", check_finite=False)

    def restore(self, coef: Array, dual: Array) -> tuple[Array, Array]:
        """A candidate for the restated problem, as one for the original."""
        for _ in range(2):
            miss = self.reachable - self.constraints.times(coef)
            coef = coef + self.coordinates(miss) @ self.basis
        multipliers = np.zeros(len(self.reachable))
        multipliers[self.rows] = solve_triangular(self.R, dual, check_finite=False)
        return coef, multipliers


def _independent_rows(constraints: Constraints) -> tuple[NDArray[np.intp], Array]:
    """Rows that span the others, and the nearest target that the design can reach."""
    A, target = constraints.matrix(), constraints.target
    # Rank does not depend on the units of the columns, so neither may the test for it.
    peaks = np.maximum(A.max(axis=0), -A.min(axis=0))
    A /= np.where(peaks > 0, peaks, 1)
    R, pivots = qr(A.T, mode="raw", pivoting=True, overwrite_a=True)[1:]
    del A
    rank = int(
        np.sum(np.abs(R.diagonal()) > abs(R[0, 0]) * 8 * EPS * max(constraints.shape) ** 0.5)
    )
    if rank == len(target):
        return pivots, target
    span, reachable = R[:rank].T, np.zeros_like(target)
    if rank:
        reachable[pivots] = span @ lstsq(span, target[pivots], cond=0)[0]
    miss = norm(target - reachable) / norm(target)
    if miss > RESIDUAL:
        raise InfeasibleError(
            f"y cannot be interpolated: X has {len(target)} rows but rank {rank}, and least "
            f"squares misses y by {miss:.1e} of its length"
        )
    return pivots[:rank], reachable
