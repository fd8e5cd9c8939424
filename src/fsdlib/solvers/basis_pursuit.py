"""Minimum l_1 norm: an interior point comes close, and the simplex method finishes."""

from collections.abc import Callable

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.norms import lq_norm
from fsdlib.solvers.certificate import Candidates
from fsdlib.solvers.design import Design, column_lengths, largest
from fsdlib.solvers.interior_point import interior_point
from fsdlib.solvers.normal_equations import NormalEquations
from fsdlib.solvers.simplex import Vertex


def basis_pursuit(
    A: Design, y: Array, equations: Callable[[Design], NormalEquations], *, screen: bool
) -> Candidates:
    """With `screen`, the interior point sees only the columns that correlate best with y."""
    n, p = A.shape
    # A pivot costs n^2, so the smaller n is, the more of the work can be left to the simplex.
    seen = largest(np.abs(A.combine(y)), max(20 * n, n * n // 20) if screen else p)
    point = interior_point(equations(A.columns(seen)), y, gap=2e-3)
    vertex = Vertex(A, y, seen, point.weights)
    yield from _on_sparse_support(vertex, point.dual)
    vertex.optimise()
    coef, dual = vertex.solution()
    yield from _on_sparse_support(vertex, dual)
    yield coef, dual


def _on_sparse_support(vertex: Vertex, dual: Array) -> Candidates:
    """If fewer than n columns carry y: their fit, and the nearest dual that is tight on them.

    The simplex method would need many pivots to prove such a degenerate vertex optimal.
    """
    A, y = vertex.A, vertex.y
    shares = column_lengths(A.take(vertex.basis)) * np.abs(vertex.inverse @ y)
    support = vertex.basis[shares > 1e-10 * lq_norm(y)]
    if len(support) < len(y):
        Q, R = np.linalg.qr(A.take(support))
        coef = np.zeros(A.shape[1])
        coef[support] = np.linalg.solve(R, y @ Q)
        yield coef, dual + Q @ (np.linalg.solve(R.T, np.sign(coef[support])) - dual @ Q)
