"""The effective regularization of ridge (Shang, Propositions 8 and 12)."""

import numpy as np
import xarray as xr

from fsdlib.components import Positive, component
from fsdlib.core.arrays import Array
from fsdlib.core.gives import Gives
from fsdlib.decomposition.self_regularization.common import (
    SURROGATE,
    compare_with_surrogate,
    has_two_parts,
)
from fsdlib.estimators.kernel import two_stage_ridge
from fsdlib.estimators.spectral import spectral_path
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.subspace import AlongAxes

RIDGE_SURROGATE = SURROGATE | Gives(
    head_identity_error="distance to the minimiser of Proposition 8",
    printed_head_error="the same, with the loss as printed",
)


@component("decomposition", gives=RIDGE_SURROGATE, precheck=has_two_parts)
def ridge_surrogate(
    problem: LinearProblem, X: Array, y: Array, subspace: AlongAxes, t: Positive
) -> xr.Dataset:
    """Propositions 8 and 12 on ridge, against ridge on V_J with the penalty 1/t + Tr(Sigma_Jc)/n.

    The exact loss on V_J is r'(X_Jc X_Jc' + n/t)^-1 r. Proposition 8 prints n times that, and
    `printed_head_error` is the distance to the minimiser of the printed form.
    """
    n, free = len(X), subspace.free(X.shape[1])
    X_head, X_free = X[:, subspace.head], X[:, free]
    K_free = X_free @ X_free.T
    plateau = subspace.tail.values @ subspace.tail.multiplicities + n / t

    def complete(head: Array) -> tuple[Array, float, float]:
        residual = y - X_head @ head
        weights = np.linalg.solve(K_free + n / t * np.eye(n), residual)
        exact, classical = np.sqrt([residual @ weights, residual @ residual / plateau])
        return weights @ X_free, exact, classical  # (1.35)

    def head_error(factor: float) -> float:
        minimiser = two_stage_ridge(X_head, K_free / factor, y, n / t / factor)[0]
        return float(np.linalg.norm(minimiser - coef[~free]) / np.linalg.norm(coef[~free]))

    coef = spectral_path(X, y, "ridge", t=t)[0]
    surrogate = spectral_path(X_head, y, "ridge", t=n / plateau)[0]
    values = compare_with_surrogate(coef, free, surrogate, complete)
    exact, printed = head_error(1), head_error(n)
    return RIDGE_SURROGATE.dataset(**values, head_identity_error=exact, printed_head_error=printed)
