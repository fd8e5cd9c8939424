"""Mehrotra's interior-point method for min |b|_1 subject to A b = y."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.solvers.normal_equations import NormalEquations

SIDES = np.array([[1.0], [-1.0]])
MAX_STEPS = 60


@dataclass(frozen=True)
class Point:
    """b = parts[0] - parts[1] with positive parts, and z = A' dual with |z| < 1."""

    parts: Array
    dual: Array
    z: Array

    @cached_property
    def slacks(self) -> Array:
        return 1 - SIDES * self.z

    @property
    def weights(self) -> Array:
        """These grow without bound on the support of the solution, and vanish off it."""
        return np.add(*self.parts / self.slacks)

    @cached_property
    def complementarity(self) -> float:
        """The duality gap, once A b = y."""
        return float(np.vdot(self.parts, self.slacks))


def interior_point(equations: NormalEquations, y: Array, gap: float) -> Point:
    """A point within this relative gap, from the minimum l_2-norm solution."""
    equations.reweigh(np.ones(equations.A.shape[1]))
    coef = equations.solve(y, 0.1)[1]
    point = Point(np.maximum(SIDES * coef, 0) + np.abs(coef).mean(), 0 * y, 0 * coef)
    for _ in range(MAX_STEPS):
        if (reached := point.complementarity / point.parts.sum()) <= gap:
            break
        try:
            point = _step(equations, y, point)
        except np.linalg.LinAlgError:
            # A sparse solution soon spreads the weights past float32. By then they show it.
            if reached < 0.1:
                break
            raise
    return point


def _step(equations: NormalEquations, y: Array, point: Point) -> Point:
    parts, slacks, weights = point.parts, point.slacks, point.weights
    equations.reweigh(weights)

    def towards(products: Array | float, dz: Array) -> tuple[Array, Array]:
        """The changes that take parts * slacks to `products`, to first order."""
        dslacks = -SIDES * dz
        return (products - parts * dslacks) / slacks - parts, dslacks

    # The predictor aims at the solution, and the further it gets, the less the corrector centres.
    d, dz = equations.solve(y, 0.1)
    dparts, dslacks = towards(0.0, dz)
    reached = np.vdot(
        parts + _reach(parts, dparts) * dparts, slacks + _reach(slacks, dslacks) * dslacks
    )
    centre = (reached / point.complementarity) ** 3 * point.complementarity / parts.size
    products = centre - dparts * dslacks

    coef = np.subtract(*products / slacks) + weights * dz
    d_corrected, dz_corrected = equations.solve(y - equations.times(coef), 0.1)
    d, dz = d + d_corrected, dz + dz_corrected
    dparts, dslacks = towards(products, dz)
    step = _reach(slacks, dslacks)
    return Point(parts + _reach(parts, dparts) * dparts, point.dual + step * d, point.z + step * dz)


def _reach(values: Array, change: Array) -> float:
    """The longest step, up to 1, that leaves every value at least 1% of its size."""
    return 0.99 / max(0.99, -(change / values).min())
