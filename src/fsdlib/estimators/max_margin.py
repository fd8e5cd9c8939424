"""The max-margin classifier: argmin |v|_2 subject to y_i <x_i, v> >= 1."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import component
from fsdlib.core.arrays import Array, finite_array, labels_for, real_array, signs
from fsdlib.core.fits import Solution
from fsdlib.core.norms import lq_norm
from fsdlib.errors import InputError
from fsdlib.estimators.stored import CONSTRAINED, has_classes, solved_or_flagged
from fsdlib.solvers.active_set import block_pivoting, least_distance
from fsdlib.solvers.certificate import first_certified
from fsdlib.solvers.conic import conic
from fsdlib.solvers.design import LARGE, Constraints, Design


def max_margin(X: ArrayLike, y: ArrayLike) -> Solution:
    """Fit the max-margin classifier, with a certificate that it is optimal.

    It minimises `|b|_2` subject to `y_i <x_i, b> >= 1`, with no intercept. The margin is `1/|b|_2`.

    Parameters
    ----------
    X : array of shape (n, p)
        The design.
    y : array of shape (n,)
        The labels, each -1 or +1.

    Returns
    -------
    Solution
        `coef`, of shape (p,), is `X'(y * dual)`.

        - `dual` is non-negative, and positive only on support vectors.
        - `gap` is the relative distance from `|coef|_2` to the lower bound
          `sum(dual) / |X'(y * dual)|_2`.
        - `residual` is the most by which a margin falls short of 1.

    Raises
    ------
    InfeasibleError
        If the data are not separable.
    ConvergenceError
        If no answer can be certified.

    Examples
    --------
    >>> fit = fsd.max_margin([[2, 0], [0, 1], [5, -5]], y=[1, -1, 1])
    >>> fit.coef.round(6).tolist(), (fit.dual > 0).tolist()
    ([0.5, -1.0], [True, True, False])
    """
    X = real_array("X", X, ndim=2)
    y = signs(labels_for(X, y))
    refusal = "the data cannot be separated: no hyperplane through 0 has X's rows on the sides y"
    return _solve(Constraints(X, np.ones(len(X)), signs=y), refusal)


def least_norm_with_margins(Z: ArrayLike, margins: ArrayLike) -> Solution:
    """Find the vector of least Euclidean norm that meets given linear inequalities.

    It minimises `|v|_2` subject to `Z v >= margins`. With the rows `y_i x_i`, that is Shang's map
    B, and with margins of 1 it is `max_margin`.

    Parameters
    ----------
    Z : array of shape (n, p)
        One constraint in each row.
    margins : array of shape (n,)
        Their right sides, of any sign.

    Returns
    -------
    Solution
        As from `max_margin`, with `coef = Z' dual`, and `residual` relative to the largest margin.

    Raises
    ------
    InfeasibleError
        If no vector meets the margins.
    ConvergenceError
        If no answer can be certified.

    Examples
    --------
    >>> fsd.least_norm_with_margins(np.eye(2), margins=[2, -1]).coef.round(6).tolist()
    [2.0, 0.0]
    """
    Z, margins = real_array("Z", Z, ndim=2), finite_array("margins", margins, ndim=1)
    if len(margins) != len(Z):
        raise InputError(f"Z has {len(Z)} rows but margins has {len(margins)}")
    refusal = "the margins cannot be met: no v has Z v >= margins"
    return _solve(Constraints(Z, margins, name="Z"), refusal)


def _solve(constraints: Constraints, refusal: str) -> Solution:
    A, shares = constraints.A, constraints.shares
    largest = constraints.target.max()
    if largest <= 0:
        return Solution(np.zeros(A.shape[1]), 0.0, np.zeros(A.shape[0]), 0.0)
    # Negative margins of any size may be met for free, so the positive ones set the unit.
    m, unit = constraints.target / largest, constraints.unit * largest

    def relative(miss: Array) -> float:
        return float(np.max(shares * miss, initial=0) / np.max(shares * m))

    def certify(coef: Array | None, dual: Array) -> Solution:
        dual = np.maximum(dual, 0)
        z = A.combine(dual)
        coef = z if coef is None else coef
        gap = abs(1 - m @ dual / lq_norm(z) / lq_norm(coef))
        return Solution(coef, float(gap), dual, relative(m - A.times(coef)))

    def rounding(fit: Solution) -> tuple[float, float]:
        errors = A.rounding()
        gap = lq_norm(errors.combine(fit.dual)) / lq_norm(fit.coef)
        return gap, relative(errors.times(np.abs(fit.coef)))

    fit = first_certified(_routes(A, m, refusal), certify, rounding)
    with np.errstate(over="ignore"):
        return replace(fit, coef=fit.coef * unit, dual=fit.dual * unit / constraints.lengths)


def _routes(A: Design, m: Array, refusal: str) -> Iterator[Iterator[tuple[Array | None, Array]]]:
    n, p = A.shape
    if LARGE <= n <= 2 * p and A.precision() is np.float32:
        yield block_pivoting(A, m, np.float32)
    if n <= p:
        yield block_pivoting(A, m, np.float64)
    yield least_distance(A, m, refusal)
    # cvxpy's multipliers are those of |v|, and ours those of |v|^2 / 2.
    yield ((coef, dual * lq_norm(coef)) for coef, dual in conic(A, m, 2, equality=False))


@component(
    "fit",
    "max_margin",
    gives=CONSTRAINED,
    rotation_invariant=True,
    precheck=has_classes,
    method="max_margin",
)
def max_margin_fit(X: Array, y: Array) -> xr.Dataset:
    """The max-margin classifier. Where the data are not separable, `solved` is false."""
    return solved_or_flagged(lambda: max_margin(X, y), X.shape[1])
