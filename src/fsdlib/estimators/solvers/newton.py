"""Minimum l_q norm for q > 1, by Newton's method on the dual."""

import numpy as np

from fsdlib.arrays import Array
from fsdlib.estimators.solvers.certificate import Candidates, norm
from fsdlib.estimators.solvers.normal_equations import Direct


def signed_power(values: Array, exponent: float) -> Array:
    return np.copysign(np.abs(values) ** exponent, values)


def newton(A: Array, y: Array, q: float) -> Candidates:
    equations, goal = Direct(A), q / (q - 1)
    equations.reweigh(np.ones(A.shape[1]))
    dual, z = equations.solve(y)
    if q == 2:
        yield z, dual
        return
    r, coef = min(goal, 3.0), z
    for _ in range(200):
        size = norm(z, r)
        dual, z = dual / size, z / size
        value, image = y @ dual, signed_power(z, r - 1)
        slopes = (r - 1) * np.maximum(np.abs(z), 1e-14 * np.abs(z).max()) ** (r - 2)
        if r < 2:
            other = coef / norm(coef, q)
            run = z - signed_power(other, q - 1)
            slopes = np.where(np.abs(run) > 1e-6 * np.abs(z), (image - other) / run, slopes)
            slopes = np.clip(slopes, 0, 1e9 * np.median(slopes))
        slopes = np.maximum(slopes, 1e-13 * slopes.max())
        equations.reweigh(slopes)
        gradient = y / value - A @ image
        d, dz = equations.solve(gradient)
        coef, decrement = value * (image + slopes * dz), gradient @ d
        if r == goal and decrement < 1e-15:
            yield coef + slopes * equations.solve(y - A @ coef)[1], dual + d
        step = 1.0
        while step > 1e-9 and norm(z + step * dz, r) > (1 + step * (y @ d) / value) * (
            1 + 1e-15 - 0.2 * step * decrement
        ):
            step /= 2
        dual, z = dual + step * d, z + step * dz
        if r * decrement < 0.1:
            r = min(goal, 1.7 * r)
    yield coef, dual
