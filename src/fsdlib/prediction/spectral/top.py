"""Where the largest eigenvalue of X'X/n lies, which sets a step and ends a contour."""

from typing import NamedTuple

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.roots import narrowed
from fsdlib.problems.modes import Modes


class Top(NamedTuple):
    """The top eigenvalue of X'X/n: its mean, its deviation, and the end of the equivalent's range.

    A lone spike fluctuates, and the equivalent spreads it out; the edge of a bulk hardly moves.
    """

    mean: float
    deviation: float
    edge: float


def top_eigenvalue(modes: Modes, n: int) -> Top:
    sigma = modes.variance / modes.variance[0]
    mass, shift = modes.multiplicity * sigma / n, modes.truncated_trace / modes.variance[0] / n
    mass[0], depth = mass[0] - 1 / n, 1 - sigma

    def lowest(own: float) -> tuple[float, float]:
        # z(u) = u + (u/n) Tr Sigma (u - Sigma)^-1 is convex above 1, so bisect on its slope.
        def slope(above: Array | float) -> float:
            return 1 - mass @ (sigma / (depth + above) ** 2) - own / above**2

        ends = np.array(1e-9), 2 * np.sqrt(mass @ sigma + 1 / n)
        high = float(narrowed(lambda above: slope(above) > 0, *ends, 1.05)[1])
        return (1 + high) * (1 + mass @ (1 / (depth + high)) + own / high) + shift, slope(high)

    mean, slope = lowest(own=0)
    return Top(mean, np.sqrt(2 * slope / n), lowest(own=1 / n)[0])
