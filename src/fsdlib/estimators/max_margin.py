"""The max-margin classifier: argmin |v|_2 subject to y_i <x_i, v> >= 1."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.arrays import Array, finite_array, labels_for, real_array
from fsdlib.components import component
from fsdlib.errors import InputError
from fsdlib.estimators.solvers.active_set import block_pivoting, least_distance
from fsdlib.estimators.solvers.certificate import (
    Candidates,
    Constraints,
    Solution,
    first_certified,
    fit_dataset,
    norm,
)
from fsdlib.estimators.solvers.conic import conic


def max_margin(X: ArrayLike, y: ArrayLike) -> Solution:
    """argmin |v|_2 subject to y_i <x_i, v> >= 1, for labels -1 and +1. No intercept.

    `dual` is non-negative, positive only on support vectors, and coef = X'(y * dual). `gap` is the
    relative distance from |coef|_2 to the lower bound sum(dual) / |X'(y * dual)|_2, and `residual`
    the most by which a margin falls short of 1.

    Raises `InfeasibleError` if the data are not separable, and `ConvergenceError` if no answer is
    certified.
    """
    X = real_array("X", X, ndim=2)
    y = labels_for(X, y)
    if (np.abs(y) != 1).any():
        raise InputError(f"y must hold only -1 and +1, but has {y[np.abs(y) != 1][0]:g}")
    refusal = "the data cannot be separated: no hyperplane through 0 has X's rows on the sides y"
    return _solve(Constraints(X, np.ones(len(X)), signs=y), refusal)


def least_norm_with_margins(Z: ArrayLike, margins: ArrayLike) -> Solution:
    """argmin |v|_2 subject to Z v >= margins, of any sign: the thesis's map B.

    As `max_margin`, with coef = Z' dual, and `residual` relative to the largest margin.
    """
    Z, margins = real_array("Z", Z, ndim=2), finite_array("margins", margins, ndim=1)
    if len(margins) != len(Z):
        raise InputError(f"Z has {len(Z)} rows but margins has {len(margins)}")
    refusal = "the margins cannot be met: no v has Z v >= margins"
    return _solve(Constraints(Z, margins, name="Z"), refusal)


def _solve(constraints: Constraints, refusal: str) -> Solution:
    target, shares = constraints.target, constraints.shares
    if target.max() <= 0:
        return Solution(np.zeros(constraints.shape[1]), np.zeros(len(target)), 0.0, 0.0)

    def relative(miss: Array) -> float:
        return float(np.max(shares * miss, initial=0) / np.max(shares * target))

    def certify(coef: Array, dual: Array) -> Solution:
        dual = np.maximum(dual, 0)
        gap = abs(1 - target @ dual / norm(constraints.combine(dual)) / norm(coef))
        return Solution(coef, dual, float(gap), relative(target - constraints.times(coef)))

    def rounding(fit: Solution) -> float:
        return relative(constraints.rounding(fit.coef))

    fit = first_certified(_routes(constraints, refusal), certify, rounding)
    with np.errstate(over="ignore"):
        dual = fit.dual * constraints.unit / constraints.lengths
    return replace(fit, coef=fit.coef * constraints.unit, dual=dual)


def _routes(constraints: Constraints, refusal: str) -> Iterator[Candidates]:
    n, p = constraints.shape
    if n <= p:
        yield block_pivoting(constraints)
    yield least_distance(constraints, refusal)
    yield (
        (coef, dual * norm(coef))
        for coef, dual in conic(constraints.matrix(), constraints.target, 2, equality=False)
    )


@component("fit", "max_margin")
def max_margin_fit(X: Array, y: Array) -> xr.Dataset:
    """The max-margin classifier. Where the data are not separable, `solved` is false."""
    return fit_dataset(lambda: max_margin(X, y), X.shape[1])
