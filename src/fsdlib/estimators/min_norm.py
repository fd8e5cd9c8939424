"""The minimum l_q-norm interpolant: argmin |b|_q subject to X b = y."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import starmap

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import component
from fsdlib.core.arrays import Array, labels_for, real_array
from fsdlib.core.fits import Solution
from fsdlib.core.gives import Gives
from fsdlib.core.norms import Exponent, conjugate, exponent, is_euclidean, lq_norm
from fsdlib.errors import InfeasibleError
from fsdlib.estimators.stored import CONSTRAINED, knows_its_noise, solved_or_flagged, stored
from fsdlib.problems.base import Draw
from fsdlib.solvers.basis_pursuit import basis_pursuit
from fsdlib.solvers.certificate import RESIDUAL, Candidates, first_certified
from fsdlib.solvers.cholesky import Cholesky
from fsdlib.solvers.conic import conic
from fsdlib.solvers.design import LARGE, Constraints, Design
from fsdlib.solvers.newton import LARGEST_EXPONENT, Direction, least_norm, newton
from fsdlib.solvers.normal_equations import NormalEquations
from fsdlib.solvers.quasi_newton import quasi_newton
from fsdlib.solvers.row_space import RowSpace

ANTITHETIC = CONSTRAINED | Gives(
    "coordinate",
    coef="mean coefficient over the two signs of the noise",
    coef_variance="its variance over them",
)


def min_norm_interpolant(X: ArrayLike, y: ArrayLike, q: float = 2.0) -> Solution:
    """Fit every label exactly with the least l_q norm, with a certificate that it is optimal.

    It minimises `|b|_q` subject to `Xb = y`, with no intercept. q = 2 is the usual minimum-norm
    interpolant, and q = 1 is basis pursuit.

    Parameters
    ----------
    X : array of shape (n, p)
        The design.
    y : array of shape (n,)
        The labels.
    q : float
        The exponent, from 1 to inf.

    Returns
    -------
    Solution
        `coef` has the shape (p,).

        - `dual` maximises `<y, l>` subject to `|X'l|_q' <= 1`, where `1/q + 1/q' = 1`. So
          `y @ dual` is a lower bound on the norm of every interpolant.
        - `gap` is that bound's relative distance from `|coef|_q`.
        - `residual` is `|X coef - y|_2 / |y|_2`.

    Raises
    ------
    InfeasibleError
        If no interpolant exists.
    ConvergenceError
        If no answer can be certified.

    Examples
    --------
    >>> [fsd.min_norm_interpolant([[1, 2]], [5], q).coef.round(6).tolist() for q in (1, 2)]
    [[0.0, 2.5], [1.0, 2.0]]
    """
    X, q = real_array("X", X, ndim=2), exponent(q, or_inf=True)
    constraints = Constraints(X, labels_for(X, y))
    A, target, shares = constraints.A, constraints.target, constraints.shares
    if not target.any():
        return Solution(np.zeros(X.shape[1]), 0.0, np.zeros(len(X)), 0.0)

    def relative(miss: Array) -> float:
        return float(lq_norm(shares * miss) / lq_norm(shares * target))

    def certify(coef: Array, dual: Array) -> Solution:
        dual = dual / lq_norm(A.combine(dual), conjugate(q))
        gap = abs(1 - target @ dual / lq_norm(coef, q))
        return Solution(coef, float(gap), dual, relative(A.times(coef) - target))

    def rounding(fit: Solution) -> tuple[float, float]:
        errors = A.rounding()
        gap = lq_norm(errors.combine(np.abs(fit.dual)), conjugate(q))
        return gap, relative(errors.times(np.abs(fit.coef)))

    fit = first_certified(_routes(A, target, q), certify, rounding)
    return replace(fit, coef=fit.coef * constraints.unit, dual=fit.dual / constraints.lengths)


def _routes(A: Design, y: Array, q: float) -> Iterator[Candidates]:
    n, p = A.shape
    # A Gram matrix hides real but tiny directions, and their trace in the residual can be below
    # the tolerance. So methods that should reach rounding level must, or leave the work to QR.
    should_be_exact = n < LARGE or n > p or q == 2

    def settled(candidate: tuple[Array, Array]) -> bool:
        coef = candidate[0]
        return not should_be_exact or lq_norm(A.times(coef) - y, np.inf) <= 1e-14 * lq_norm(coef)

    for route in _gram_routes(A, y, q):
        yield filter(settled, route)
    space = RowSpace(A, y)
    if space.miss > RESIDUAL:
        raise InfeasibleError(
            f"y cannot be interpolated: X has {n} rows but rank {space.rank}, and least squares "
            f"misses y by {space.miss:.1e} of its length"
        )
    basis, target = space.orthonormalise()
    if space.rank == p:
        yield starmap(space.restore, _only_solution(basis, target, q))
    surest = partial(NormalEquations, direct=True)
    yield starmap(space.restore, _iterate(basis, target, q, surest, screen=False))
    yield starmap(space.restore, conic(basis, target, q, equality=True))


def _gram_routes(A: Design, y: Array, q: float) -> Iterator[Candidates]:
    n, p = A.shape
    if q != 2 and _suits_quasi_newton(n, p, q):
        yield quasi_newton(A, y, q, A.precision(), exact=n < LARGE)
    # float32 cannot resolve the small entries of A'l when q is large.
    if LARGE <= n <= p and q < 10 and A.precision(least_share=4e-6) is np.float32:
        yield _iterate(A, y, q, partial(NormalEquations, precision=np.float32), screen=True)
    yield _iterate(A, y, q, NormalEquations, screen=True) if n <= p else _only_solution(A, y, q)


def _suits_quasi_newton(n: int, p: int, q: float) -> bool:
    """Where it was timed to be quicker than Newton's method."""
    if n < LARGE:
        return (p >= 10 * n and 1.2 <= q <= 4.5) or (p >= 2000 * n and 1.09 < q < 12)
    if p >= 100 * n and n <= 400:
        return 1.4 <= q <= 4.5
    cheap_gram = n <= 300 or p <= 4 * n
    return n <= p and cheap_gram and 1.4 <= q <= (3.5 if p >= 6 * n else 2.6)


def _iterate(
    A: Design, y: Array, q: float, equations: Callable[[Design], NormalEquations], *, screen: bool
) -> Candidates:
    if q == 1:
        yield from basis_pursuit(A, y, equations, screen=screen)
    elif q == 2:
        yield from least_norm(equations(A), y)
    else:
        yield from newton(equations(A), y, q)


def _only_solution(A: Design, y: Array, q: float) -> Candidates:
    """Independent columns leave at most one interpolant, and A' dual is aligned with it."""
    rows = A.matrix()
    factor, coef, dual = Cholesky(rows.T @ rows), np.zeros(A.shape[1]), np.zeros(len(y))
    for _ in range(3):
        coef += factor.solve((y - rows @ coef) @ rows)
    aligned = Direction(coef, min(q, LARGEST_EXPONENT)).image
    for _ in range(2):
        dual += rows @ factor.solve(aligned - dual @ rows)
    yield coef, dual


@component("fit", gives=CONSTRAINED, rotation_invariant=is_euclidean, method="min_norm")
def min_norm(X: Array, y: Array, q: Exponent = 2.0) -> xr.Dataset:
    """The minimum l_q-norm interpolant. Where there is none, `solved` is false."""
    return solved_or_flagged(lambda: min_norm_interpolant(X, y, q), X.shape[1])


@component(
    "fit",
    gives=ANTITHETIC,
    rotation_invariant=is_euclidean,
    precheck=knows_its_noise,
    method="min_norm",
)
def min_norm_antithetic(draw: Draw, q: Exponent = 2.0) -> xr.Dataset:
    """The mean and variance of the l_q interpolants for the noise and for its negative.

    The decomposition then gives the bias apart from the variance, and their sum is the mean of
    the two risks. The noise must be symmetric for that to be the estimator's own risk.
    """
    fits = [min_norm(draw.X, y, q) for y in (draw.y, draw.y - 2 * draw.known_noise())]
    both = {name: np.array([fit[name] for fit in fits]) for name in CONSTRAINED}
    return stored(
        ANTITHETIC,
        {},
        coef=both["coef"].mean(axis=0),
        coef_variance=both["coef"].var(axis=0),
        gap=both["gap"].max(),
        residual=both["residual"].max(),
        solved=both["solved"].all(),
    )
