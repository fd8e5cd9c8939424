"""Minimum l_q norm for q near 2, by L-BFGS on the dual: min |A'l|_r^2 / 2 - <y, l>.

The Hessian is close to a multiple of A A', and the closer the more columns there are to each row.
So where that matrix is cheap, one factor of it serves every step, and a step reads A only once.
If the steps slow down, a factor of the Hessian itself takes over.
scipy's L-BFGS takes no preconditioner, and stops when the cost does, at half the digits.
"""

from collections import deque
from typing import Any, NamedTuple

import numpy as np

from fsdlib.core.arrays import Array, chunks
from fsdlib.core.norms import conjugate
from fsdlib.solvers.certificate import GAP, Candidates
from fsdlib.solvers.cholesky import Cholesky
from fsdlib.solvers.design import Design, Matrix

MEMORY = 10
# The first steps are not held to a pace.
GRACE = 8
# The Hessian is worth forming only once the decrement is under this.
NEAR = 0.1


class Pair(NamedTuple):
    """A step, the change of the gradient over it, and their product."""

    step: Array
    change: Array
    product: float


class Alignment:
    """The b that is aligned with A'l and as long, a block of columns at a time while in cache."""

    def __init__(self, A: Design, r: float) -> None:
        self.X, self.scales, self.r = A.X, A.scales, r
        self.image = np.empty(A.shape[1], A.X.dtype)
        self.blocks = list(chunks(A.shape[1], A.shape[0], 300_000, least=4000))

    def fit(self, dual: Array) -> Array:
        """A b. The powers stay in range as long as the entries of A'l are of order 1."""
        weights, total = (self.scales * dual).astype(self.X.dtype), np.zeros(len(dual))
        for block in self.blocks:
            z, image = weights @ self.X[:, block], self.image[block]
            np.abs(z, out=image)
            image **= self.r - 1
            total += self.X[:, block] @ np.copysign(image, z, out=image)
        total *= self.scales
        self.multiple = (dual @ total) ** (2 / self.r - 1)
        return self.multiple * total

    def hessian(self, dual: Array, fitted: Array, precision: type) -> Cholesky:
        """That of the cost at the last dual, where A b is `fitted`."""
        slopes = np.abs(self.image, dtype=precision)
        slopes += 1e-4 * slopes.mean()  # they have a pole at 0 if r < 2
        slopes **= (self.r - 2) / (self.r - 1)
        gram = Design(self.X, self.scales).gram(precision, slopes)
        gram *= (self.r - 1) * self.multiple
        gram -= (self.r - 2) / (dual @ fitted) * np.outer(fitted, fitted)
        return Cholesky(gram)

    def corrected(self, dual: Array) -> Matrix:
        """The last b, less A' dual."""
        coef = (-self.scales * dual).astype(self.X.dtype) @ self.X
        coef += float(self.multiple) * self.image
        return coef


def quasi_newton(A: Design, y: Array, q: float, precision: type, *, exact: bool) -> Candidates:
    """It works in `precision` and stops at the certified gap.

    With `exact` only the factors have that precision, and it goes on to rounding level.
    """
    held = A if exact else Design(A.X.astype(precision, copy=False), A.scales)
    aligned, factor = Alignment(held, conjugate(q)), Cholesky(held.gram(precision))
    if precision is np.float32 and factor.least_pivot < 1e-4:
        return  # the factor has lost a direction, so the steps would stall
    dual = factor.solve(y)
    dual *= np.sqrt(A.shape[1] / (y @ dual))
    fitted = aligned.fit(dual)
    # The labels are scaled to suit the start, which is then the best of its multiples.
    size = float(dual @ fitted)
    unit, stride = y @ dual / size, float(np.divide(A.shape[1], size))
    gradient, pairs = fitted - y / unit, deque[Pair](maxlen=MEMORY)
    goal, budget = (1e-26, 32) if exact else (GAP / 8, 45)
    # A small pivot means correlated rows, on which a projection gains fewer digits a step.
    refinements = 0 if exact else 1 if factor.least_pivot > 0.02 else 2
    curvature, decrements = factor, deque[float](maxlen=MEMORY)
    for count in range(budget + 10):
        step = -_inverse_hessian(gradient, pairs, curvature, stride)
        # numpy's floats divide by 0 and overflow without raising.
        decrement: Any = -(step @ gradient) / size
        decrements.append(decrement)
        if _is_slow(decrements, goal, len(y)):
            curvature = aligned.hessian(dual, gradient + y / unit, precision)
            step = -curvature.solve(gradient)
            decrement = -(step @ gradient) / size
            pairs.clear()
            decrements = deque([decrement], MEMORY)
        # At a pace that would not reach the goal in time, Newton's method is quicker.
        if not 0 <= decrement <= 10 * goal ** ((count - GRACE) / budget):
            return
        if decrement < goal:
            coef = aligned.corrected(factor.solve(gradient)).astype(float, copy=False)
            coef *= unit
            yield factor.project(A, y, coef, refinements), dual
            if exact or goal < GAP / 1000:
                return
            goal = decrement / 10
        change = aligned.fit(dual + step) - y / unit - gradient
        # The slope along the step has turned by far, so go back to where a parabola is least.
        if (overshoot := step @ change / (decrement * size)) > 2:
            step /= overshoot
            change = aligned.fit(dual + step) - y / unit - gradient
        pairs.append(Pair(step, change, float(step @ change)))
        stride = float(step @ change / (change @ curvature.solve(change)))
        dual, gradient = dual + step, gradient + change


def _is_slow(decrements: deque[float], goal: float, n: int) -> bool:
    """Whether the steps that are left, at the recent pace, would cost more than a Hessian."""
    taken, now = len(decrements) - 1, decrements[-1]
    if taken < 2 + n // 50 or not goal < now < NEAR:
        return False
    return bool(now * (now / decrements[0]) ** ((4 + n / 12) / taken) > goal)


def _inverse_hessian(gradient: Array, pairs: deque[Pair], factor: Cholesky, stride: float) -> Array:
    """Nocedal's two loops, around `stride` times the factor's inverse."""
    shares = []
    for pair in reversed(pairs):
        shares.append(pair.step @ gradient / pair.product)
        gradient = gradient - shares[-1] * pair.change
    result = stride * factor.solve(gradient)
    for pair in pairs:
        result += (shares.pop() - pair.change @ result / pair.product) * pair.step
    return result
