"""The energy that an l_q interpolant puts on the free subspace (Shang, Proposition 14)."""

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import NonNegative, component
from fsdlib.core.arrays import Array, finite_array, labels_for, positive
from fsdlib.core.gives import Gives
from fsdlib.core.norms import Exponent, is_euclidean, lq_norm
from fsdlib.errors import InputError
from fsdlib.geometry.isomorphy import design_of
from fsdlib.geometry.width import dvoretzky_dimension
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.subspace import AlongAxes, Subspace, leaves_a_tail

FREE_NORM = Gives(free_norm_bound="bound of Proposition 14")


def free_norm_bound(
    problem: LinearProblem,
    X: ArrayLike,
    y: ArrayLike,
    coef: ArrayLike,
    q: float,
    k: int | None = None,
    *,
    coordinates: ArrayLike | None = None,
    subspace: Subspace | None = None,
    eps1: float = 0.0,
) -> float:
    """|y - X_J coef_J| / ((1 - eps1) sqrt(d_*)), a bound on |Sigma_Jc^(1/2) coef_Jc|.

    It holds for the minimum l_q-norm interpolant whenever |X_Jc'lambda|_q' is at least
    (1 - eps1) l_* on the unit sphere. The width is that of Sigma_Jc^(1/2) B_q, where the thesis
    prints B_q'. From eps1 = 1 on the bound is infinite.
    """
    split, X = Subspace.of(problem, subspace, k, coordinates), design_of(problem, X)
    y, coef = labels_for(X, y), finite_array("coef", coef, ndim=1)
    if len(coef) != X.shape[1]:
        raise InputError(f"coef has {len(coef)} coordinates but X has {X.shape[1]} columns")
    residual = lq_norm(y - X[:, split.head] @ coef[split.head], 2)
    room = (1 - positive("eps1", eps1, or_zero=True)) * np.sqrt(dvoretzky_dimension(split.tail, q))
    return float(residual / room) if room > 0 else np.inf


@component("bounds", gives=FREE_NORM, rotation_invariant=is_euclidean, precheck=leaves_a_tail)
def free_energy_bound(
    problem: LinearProblem,
    X: Array,
    y: Array,
    coef: Array,
    q: Exponent,
    subspace: AlongAxes,
    eps1: NonNegative = 0.0,
) -> xr.Dataset:
    """Proposition 14: a bound on the root of the free energy of an l_q interpolant."""
    bound = free_norm_bound(problem, X, y, coef, q, subspace=subspace, eps1=eps1)
    return FREE_NORM.dataset(free_norm_bound=bound)
