"""The map A of Shang's (4.15), and the self-regularization of l_q interpolants (Proposition 6)."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import component
from fsdlib.core.arrays import Array, finite_array, real_array
from fsdlib.core.fits import Solution
from fsdlib.core.gives import Gives
from fsdlib.core.norms import Exponent, is_euclidean, lq_norm
from fsdlib.decomposition.self_regularization.common import (
    SURROGATE,
    compare_with_surrogate,
    has_two_parts,
)
from fsdlib.errors import InputError
from fsdlib.estimators.m_estimator import lq_m_estimator
from fsdlib.estimators.min_norm import min_norm_interpolant
from fsdlib.geometry.width import gaussian_width
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.subspace import AlongAxes, Subspace, free_columns

WIDTH_SHARE = Gives(width_share="|z|_2 / |A[z]|_q over the width l_*")


def map_a(X: ArrayLike, mu: ArrayLike, q: float, coordinates: ArrayLike) -> Solution:
    """Fit a residual exactly with the least l_q norm, using only the columns outside J.

    `A[mu]` minimises `|v|_q` subject to `X v = mu` and `v = 0` on J (Shang, (4.15)). The free part
    of a minimum l_q-norm interpolant is A of what its part on J leaves of y.

    Parameters
    ----------
    X : array of shape (n, p)
        The design.
    mu : array of shape (n,)
        The values to fit.
    q : float
        The exponent of the norm, at least 1.
    coordinates : array of int or of bool
        J, as indices from 0 or as a mask.

    Returns
    -------
    Solution
        `coef` is `A[mu]`, of shape (p,), and `dual` is the thesis's `lambda*[mu]` of (4.27).

    Raises
    ------
    InfeasibleError
        If the other columns cannot fit mu.

    Examples
    --------
    >>> fsd.map_a([[9, 1, 2]], mu=[5], q=2, coordinates=[0]).coef.round(6).tolist()
    [0.0, 1.0, 2.0]
    """
    X, mu = real_array("X", X, ndim=2), finite_array("mu", mu, ndim=1)
    if len(mu) != len(X):
        raise InputError(f"X has {len(X)} rows but mu has {len(mu)}")
    free, coef = free_columns(coordinates, X.shape[1]), np.zeros(X.shape[1])
    fit = min_norm_interpolant(X[:, free], mu, q)
    coef[free] = fit.coef
    return replace(fit, coef=coef)


def _absorbs(n: int, subspace: Subspace) -> None:
    tail = subspace.tail
    if (rank := tail.multiplicities[tail.values > 0].sum()) < n:
        raise InputError(f"the map A needs n = {n} free coordinates with variance, but has {rank}")


def _can_compare(n: int, subspace: Subspace) -> None:
    has_two_parts(subspace)
    _absorbs(n, subspace)


@component("decomposition", gives=SURROGATE, rotation_invariant=is_euclidean, precheck=_can_compare)
def interpolant_surrogate(
    problem: LinearProblem, X: Array, y: Array, coef: Array, subspace: AlongAxes, q: Exponent
) -> xr.Dataset:
    """Proposition 6 on an l_q interpolant, against the M-estimator of section 4.3.3."""
    free, width = subspace.free(X.shape[1]), gaussian_width(subspace.tail, q)

    def complete(head: Array) -> tuple[Array, float, float]:
        residual = y - X[:, subspace.head] @ head
        absorbed = map_a(X, residual, q, subspace.head).coef[free]
        return absorbed, lq_norm(absorbed, q), lq_norm(residual, 2) / width

    surrogate = lq_m_estimator(X[:, subspace.head], y, q, width).coef
    return SURROGATE.dataset(**compare_with_surrogate(coef, free, surrogate, complete, q))


@component("decomposition", gives=WIDTH_SHARE, rotation_invariant=is_euclidean, precheck=_absorbs)
def effective_width(
    problem: LinearProblem, X: Array, rng: np.random.Generator, subspace: AlongAxes, q: Exponent
) -> xr.Dataset:
    """|z|_2 / (l_* |A[z]|_q) for a fresh Gaussian z, which (1.23) puts within eps_1 of 1."""
    z = rng.standard_normal(len(X))
    effective = lq_norm(z, 2) / lq_norm(map_a(X, z, q, subspace.head).coef, q)
    return WIDTH_SHARE.dataset(width_share=effective / gaussian_width(subspace.tail, q))
