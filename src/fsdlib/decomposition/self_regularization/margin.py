"""The map B of Shang's (4.18), and the self-regularization of max margin (Propositions 7, 11)."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import component
from fsdlib.core.arrays import Array, finite_array, labels_for, real_array, signs
from fsdlib.core.fits import Solution
from fsdlib.core.gives import Gives
from fsdlib.core.norms import lq_norm
from fsdlib.decomposition.self_regularization.common import (
    SURROGATE,
    compare_with_surrogate,
    has_two_parts,
)
from fsdlib.errors import InputError
from fsdlib.estimators.max_margin import least_norm_with_margins
from fsdlib.estimators.squared_hinge import squared_hinge_svm
from fsdlib.geometry.distortion import embedding_distortion
from fsdlib.problems.classification.models import ClassificationProblem
from fsdlib.problems.subspace import AlongAxes, Subspace, free_columns

MARGIN_SURROGATE = SURROGATE | Gives(
    tail_min="least singular value of X_Jc over the root of its trace",
    tail_max="largest singular value of X_Jc over the root of its trace",
    delta4="distortion delta_4 of (1.32)",
)


def map_b(X: ArrayLike, y: ArrayLike, mu: ArrayLike, coordinates: ArrayLike) -> Solution:
    """Reach given margins with the least Euclidean norm, using only the columns outside J.

    `B[mu]` minimises `|v|_2` subject to `y_i <x_i, v> >= mu_i` and `v = 0` on J (Shang, (4.18)).
    The free part of the max-margin classifier is B of the margins that its part on J lacks.

    Parameters
    ----------
    X : array of shape (n, p)
        The design.
    y : array of shape (n,)
        The labels, each -1 or +1.
    mu : array of shape (n,)
        The margins, of any sign.
    coordinates : array of int or of bool
        J, as indices from 0 or as a mask.

    Returns
    -------
    Solution
        `coef` is `B[mu]`, of shape (p,).

    Raises
    ------
    InfeasibleError
        If the other columns cannot reach the margins.

    Examples
    --------
    >>> fsd.map_b([[9, 1, 2]], y=[-1], mu=[5], coordinates=[0]).coef.round(6).tolist()
    [0.0, -1.0, -2.0]
    """
    X, mu = real_array("X", X, ndim=2), finite_array("mu", mu, ndim=1)
    y = signs(labels_for(X, y))
    if len(mu) != len(y):
        raise InputError(f"y has {len(y)} labels but mu has {len(mu)} margins")
    free, coef = free_columns(coordinates, X.shape[1]), np.zeros(X.shape[1])
    fit = least_norm_with_margins(y[:, None] * X[:, free], mu)
    coef[free] = fit.coef
    return replace(fit, coef=coef)


def _absorbs(n: int, subspace: Subspace) -> None:
    has_two_parts(subspace)
    if subspace.tail.p < n:
        raise InputError(f"the map B needs n = {n} free coordinates, but has {subspace.tail.p}")


@component("decomposition", gives=MARGIN_SURROGATE, precheck=_absorbs)
def margin_surrogate(
    problem: ClassificationProblem, X: Array, y: Array, coef: Array, subspace: AlongAxes
) -> xr.Dataset:
    """Propositions 7 and 11 on the max-margin classifier, against the squared-hinge SVM.

    By (1.32), `loss_ratio` lies between the reciprocals of `tail_max` and `tail_min`.
    """
    free, mean = subspace.free(X.shape[1]), problem.class_mean
    trace = float(subspace.tail.values @ subspace.tail.multiplicities)
    trace += float(np.sum(mean[free[: len(mean)]] ** 2))

    def complete(head: Array) -> tuple[Array, float, float]:
        hinge = 1 - y * (X[:, subspace.head] @ head)
        absorbed = map_b(X, y, hinge, subspace.head).coef[free]
        return absorbed, lq_norm(absorbed, 2), lq_norm(np.maximum(hinge, 0), 2) / np.sqrt(trace)

    surrogate = squared_hinge_svm(X[:, subspace.head], y, trace).coef
    extremes = embedding_distortion(X[:, free], 2, np.sqrt(trace))
    return MARGIN_SURROGATE.dataset(
        **compare_with_surrogate(coef, free, surrogate, complete),
        tail_min=extremes["certified_min"],
        tail_max=extremes["certified_max"],
        delta4=extremes["certified_distortion"],
    )
