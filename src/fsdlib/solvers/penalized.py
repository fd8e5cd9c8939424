"""What the penalised estimators share: their result, and the rule for accepting one."""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from fsdlib.core.arrays import Array, finite_array, labels_for
from fsdlib.errors import ConvergenceError

GAP = 1e-8
# What is accepted from the last resort, cvxpy.
LOOSEST_GAP = 1e-6


@dataclass(frozen=True)
class PenalizedFit:
    """`gap` bounds by what share of `objective` any other coefficients could do better."""

    coef: Array
    objective: float
    gap: float


def checked_data(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    X = finite_array("X", X, ndim=2)
    return X, labels_for(X, y)


def certified(fit: PenalizedFit) -> PenalizedFit:
    if not fit.gap <= LOOSEST_GAP:
        raise ConvergenceError(
            f"no method could certify an answer: the duality gap is {fit.gap:.1e}. "
            "The design is probably too badly conditioned for so small a penalty"
        )
    return fit


def solve_conic(program: Any) -> None:
    """Solve a cvxpy problem as closely as Clarabel can. The caller judges the answer itself."""
    import cvxpy as cp

    for tolerance in (1e-12, 1e-8):
        options = dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], tolerance)
        with warnings.catch_warnings(action="ignore"), suppress(cp.SolverError):
            program.solve(cp.CLARABEL, warm_start=False, **options)
        if program.status in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
            return
    raise ConvergenceError("cvxpy found no solution: the data are probably badly conditioned")
