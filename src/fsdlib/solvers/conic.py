"""The last resort of both solvers: cvxpy."""

import warnings
from contextlib import suppress

from fsdlib.core.arrays import Array
from fsdlib.solvers.certificate import Candidates
from fsdlib.solvers.design import Design

# cvxpy needs about 100 times the memory of the design, and half a minute at this size.
MAX_ENTRIES = 5_000_000


def conic(A: Design, target: Array, q: float, *, equality: bool) -> Candidates:
    """min |b|_q subject to A b = target, or to A b >= target."""
    if A.X.size > MAX_ENTRIES:
        return
    import cvxpy as cp

    coef = cp.Variable(A.shape[1])
    fitted = A.matrix() @ coef
    constraint = fitted == target if equality else fitted >= target
    length = cp.norm(coef, q) if q in (1, 2, float("inf")) else cp.pnorm(coef, q, approx=False)
    with warnings.catch_warnings(action="ignore"), suppress(cp.SolverError):
        cp.Problem(cp.Minimize(length), [constraint]).solve(
            cp.CLARABEL, tol_gap_abs=1e-12, tol_gap_rel=1e-12, tol_feas=1e-12
        )
    if coef.value is not None:
        dual = constraint.dual_value
        yield coef.value, dual if dual @ target > 0 else -dual
