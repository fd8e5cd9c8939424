"""The effective regularization of ridge (Shang, Propositions 8 and 12)."""

import numpy as np
import xarray as xr

from fsdlib.components import Count, Positive, component
from fsdlib.core.arrays import Array
from fsdlib.core.labelled import variable
from fsdlib.decomposition.self_regularization.common import compare_with_surrogate
from fsdlib.estimators.spectral import spectral_path
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.subspace import blocks, free_columns, from_one, splits_at


@component("decomposition", precheck=splits_at)
def ridge_surrogate(
    problem: LinearProblem, X: Array, y: Array, at: list[Count], t: Positive
) -> xr.Dataset:
    """Propositions 8 and 12 on ridge, against ridge on V_J with the penalty 1/t + Tr(Sigma_Jc)/n.

    The exact loss on V_J is r'(X_Jc X_Jc' + n/t)^-1 r. Proposition 8 prints n times that, and
    `printed_head_error` is the distance to the minimiser of the printed form.
    """
    split, n = blocks(problem, coordinates=from_one(at)), len(X)
    free = free_columns(split.head, X.shape[1])
    X_head, X_free = X[:, split.head], X[:, free]
    kernel = X_free @ X_free.T + n / t * np.eye(n)
    plateau = split.tail.values @ split.tail.multiplicities + n / t

    def complete(head: Array) -> tuple[Array, float, float]:
        residual = y - X_head @ head
        weights = np.linalg.solve(kernel, residual)
        exact, classical = np.sqrt([residual @ weights, residual @ residual / plateau])
        return weights @ X_free, exact, classical  # (1.35)

    def head_error(factor: float) -> float:
        weighted = factor * np.linalg.solve(kernel, X_head).T
        minimiser = np.linalg.solve(weighted @ X_head + np.eye(len(weighted)), weighted @ y)
        return float(np.linalg.norm(minimiser - coef[~free]) / np.linalg.norm(coef[~free]))

    coef = spectral_path(X, y, "ridge", t=t)[0]
    surrogate = spectral_path(X_head, y, "ridge", t=n / plateau)[0]
    return compare_with_surrogate(coef, free, surrogate, complete).assign(
        head_identity_error=variable(head_error(1), "distance to the minimiser of Proposition 8"),
        printed_head_error=variable(head_error(n), "the same, with the loss as printed"),
    )
