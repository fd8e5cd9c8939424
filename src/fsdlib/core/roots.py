"""Roots of a few equations whose unknowns are logarithms: fast if possible, and surely if not."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from fsdlib.core.arrays import Array

Equations = Callable[[Array], Array]

TOLERANCE = 1e-8
# A residual this small is accepted where rounding keeps the steps from shrinking further.
STALLED = 1e-9
# Steps that go on far after the residual is this small follow an asymptote, and find no root.
NEARLY = 1e-6
LONGEST_STEP = 3.0
DIFFERENCE = 1e-5
MAX_STEPS = 50


def falling_root(
    function: Callable[[float], float],
    start: float,
    low: float,
    high: float,
    tolerance: float = 1e-12,
) -> float:
    """Where a function turns from positive to negative, or the end up to which it does not."""
    from scipy.optimize import brentq

    function = cache(function)
    here = min(max(start, low), high)
    step = 0.5 if function(here) > 0 else -0.5
    while (there := min(max(here + step, low), high)) != here:
        if (function(there) > 0) != (step > 0):
            return float(brentq(function, here, there, xtol=tolerance, disp=False))
        here, step = there, 2 * step
    return here


def narrowed(
    is_past: Callable[[Array], Any], low: Array, high: Array, factor: float
) -> tuple[Array, Array]:
    """Brackets of positive roots, halved on a logarithmic axis until none spans over `factor`."""
    while (high > factor * low).any():
        past = is_past(middle := np.sqrt(low) * np.sqrt(high))
        low, high = np.where(past, low, middle), np.where(past, middle, high)
    return low, high


def nested_roots(equations: Equations, start: Array, low: Array, high: Array) -> Array:
    """Solve equation i for unknown i, with those before it solved anew at each trial.

    Each equation must change sign once, from positive to negative, as its own unknown grows.
    """
    point = start.copy()

    def settle(last: int) -> None:
        def miss(value: float) -> float:
            point[last] = value
            if last:
                settle(last - 1)
            return float(equations(point)[last])

        point[last] = falling_root(miss, point[last], low[last], high[last])
        if last:
            settle(last - 1)

    settle(len(point) - 1)
    return point


def jacobian(equations: Equations, point: Array) -> Array:
    here = equations(point)
    moved = [equations(point + step) for step in DIFFERENCE * np.eye(len(point))]
    return (np.array(moved) - here).T / DIFFERENCE


def broyden(equations: Equations, point: Array, slopes: Callable[[Array], Array]) -> Array | None:
    """The root near `point`, or None if the steps do not reach it.

    `slopes` gives the Jacobian, or a cheap likeness of it, whenever the updates stop helping.
    """
    miss, matrix, fresh = equations(point), slopes(point), True
    near = None
    for _ in range(MAX_STEPS):
        try:
            step = -np.linalg.solve(matrix, miss)
        except np.linalg.LinAlgError:
            break
        length, size = np.abs(step).max(), np.linalg.norm(miss)
        if not np.isfinite(length):
            break
        near = point if near is None and size <= NEARLY else near
        if near is not None and np.abs(point - near).max() > LONGEST_STEP:
            return None
        if max(length, size) <= TOLERANCE:
            return point
        step *= min(1, LONGEST_STEP / length)
        for _ in range(5 if fresh else 1):
            if np.linalg.norm(after := equations(point + step)) < size:
                matrix = matrix + np.outer(after - miss - matrix @ step, step) / (step @ step)
                point, miss = point + step, after
                break
            step /= 3
        else:
            if fresh:
                break
        if fresh := bool(np.linalg.norm(miss) > size / 2):
            matrix = slopes(point)
    return point if np.linalg.norm(miss) <= STALLED else None
