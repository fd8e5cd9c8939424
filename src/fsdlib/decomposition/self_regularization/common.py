"""What the three forms of self-regularization report (Shang, Propositions 6, 7, 8 and 12)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fsdlib.core.arrays import Array
from fsdlib.core.gives import Gives
from fsdlib.errors import InputError
from fsdlib.problems.subspace import Subspace, leaves_a_tail

SURROGATE = Gives(
    free_identity_error="relative distance from the part on V_Jc to the map of the residual",
    surrogate_gap="relative distance from the part on V_J to the classical estimator",
    surrogate_excess="exact objective at the classical estimator over that at the fit, less 1",
    loss_ratio="root of the exact loss over the classical one, at the fit",
)

# From coefficients on V_J: the best part on V_Jc, and the exact and classical losses.
Completion = Callable[[Array], tuple[Array, float, float]]


def has_two_parts(subspace: Subspace | None) -> None:
    """The precheck: a classical estimator needs something to fit, and the map something to use."""
    leaves_a_tail(subspace)
    if subspace is not None and not len(subspace.head):
        raise InputError("V_J is empty, so there is no classical estimator on it: give k >= 1")


def compare_with_surrogate(
    coef: Array, free: NDArray[np.bool_], surrogate: Array, complete: Completion, q: float = 2.0
) -> dict[str, float]:
    """Compare a fit with its own identities, and with the classical estimator `surrogate`.

    The exact objective is the l_q norm of (exact loss, coefficients on V_J), with each loss given
    as its q-th root.
    """
    head = coef[~free]
    completed, exact, classical = complete(head)
    at_fit = np.linalg.norm(np.append(exact, head), q)
    at_surrogate = np.linalg.norm(np.append(complete(surrogate)[1], surrogate), q)
    return {
        "free_identity_error": _ratio(completed - coef[free], coef[free]),
        "surrogate_gap": _ratio(surrogate - head, head),
        "surrogate_excess": _ratio(at_surrogate, at_fit) - 1,
        "loss_ratio": _ratio(exact, classical),
    }


def _ratio(top: Array | np.floating | float, bottom: Array | np.floating | float) -> float:
    size, unit = float(np.linalg.norm(top)), float(np.linalg.norm(bottom))
    return size / unit if unit else np.inf if size else 0.0
