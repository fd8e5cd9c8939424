"""The minimum l_q-norm interpolant: argmin |b|_q subject to X b = y."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap
from typing import Annotated

import numpy as np
import xarray as xr
from annotated_types import Ge
from numpy.typing import ArrayLike

from fsdlib.arrays import Array, labels_for, real_array
from fsdlib.components import component
from fsdlib.errors import InputError
from fsdlib.estimators.solvers.basis_pursuit import basis_pursuit
from fsdlib.estimators.solvers.certificate import (
    Candidates,
    Constraints,
    Solution,
    first_certified,
    fit_dataset,
    norm,
)
from fsdlib.estimators.solvers.conic import conic
from fsdlib.estimators.solvers.newton import newton
from fsdlib.estimators.solvers.row_space import RowSpace
from fsdlib.problems.base import Draw, Problem
from fsdlib.problems.linear import LinearProblem


def min_norm_interpolant(X: ArrayLike, y: ArrayLike, q: float = 2.0) -> Solution:
    """argmin |b|_q subject to X b = y, for any q >= 1. No intercept.

    `dual` maximises <y, l> subject to |X'l|_q' <= 1, where 1/q + 1/q' = 1, so `y @ dual` is a
    lower bound on the norm of every interpolant. `gap` is its relative distance from |coef|_q,
    and `residual` is |X coef - y|_2 / |y|_2.

    Raises `InfeasibleError` if no interpolant exists, and `ConvergenceError` if none is certified.
    """
    X, q = real_array("X", X, ndim=2), float(real_array("q", q, ndim=(0,)))
    if not q >= 1:
        raise InputError(f"q must be at least 1, got {q}")
    constraints = Constraints(X, labels_for(X, y))
    target, shares = constraints.target, constraints.shares
    if not target.any():
        return Solution(np.zeros(X.shape[1]), np.zeros(len(X)), 0.0, 0.0)

    def relative(miss: Array) -> float:
        return norm(shares * miss) / norm(shares * target)

    def certify(coef: Array, dual: Array) -> Solution:
        dual = dual / norm(constraints.combine(dual), np.inf if q == 1 else 1 + 1 / (q - 1))
        gap = abs(1 - target @ dual / norm(coef, q))
        return Solution(coef, dual, float(gap), relative(constraints.times(coef) - target))

    def rounding(fit: Solution) -> float:
        errors = constraints.rounding(fit.coef)
        return max(relative(errors), float(np.abs(fit.dual) @ errors) / norm(fit.coef, q))

    fit = first_certified(_routes(constraints, q), certify, rounding)
    return replace(fit, coef=fit.coef * constraints.unit, dual=fit.dual / constraints.lengths)


def _routes(constraints: Constraints, q: float) -> Iterator[Candidates]:
    def solve(A: Array, y: Array) -> Candidates:
        return basis_pursuit(A, y) if q == 1 else newton(A, y, q)

    space = RowSpace(constraints)
    yield starmap(space.restore, solve(space.basis, space.target))
    yield starmap(space.restore, conic(space.basis, space.target, q, equality=True))


def _refuse_bartlett(compressed: bool, q: float) -> None:
    if compressed and q != 2:
        raise InputError(f"a Bartlett design serves only q = 2, not {q:g}; set bartlett to false")


def _precheck(problem: Problem, n: int, q: float) -> None:
    _refuse_bartlett(isinstance(problem, LinearProblem) and problem.width(n) < problem.p, q)


@component("fit", precheck=_precheck)
def min_norm(draw: Draw, q: Annotated[float, Ge(1)] = 2.0) -> xr.Dataset:
    """The minimum l_q-norm interpolant. Where there is none, `solved` is false."""
    _refuse_bartlett(draw.compressed, q)
    return fit_dataset(lambda: min_norm_interpolant(draw.X, draw.y, q), draw.X.shape[1])
