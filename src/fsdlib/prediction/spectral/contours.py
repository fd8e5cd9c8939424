"""Contours around the spectrum of X'X/n on which a given filter stays small.

Only the upper half is kept, as a broken line from left to right; the lower half is its mirror.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.quadrature import Complex, gauss_panels
from fsdlib.errors import ConvergenceError

MAX_PANELS = 400
GROWTH_ALLOWED = 10.0
# The share of the safe height that is used: at the limit a filter is large and oscillates fast.
HEADROOM = 0.7
PANEL_OVER_CLEARANCE = 1.4
# The heights of the panel edges on the way down to a cut, over the cut.
DESCENT = np.append(4.0 ** -np.arange(1, 12), 0)
LOWERINGS = 2 ** np.linspace(-12, 0, 25)

# The largest |psi_t(z)| over the values of t, at each z.
Size = Callable[[Complex], Array]


@dataclass(frozen=True)
class Support:
    """The positive eigenvalues lie between `low` and `high`; 0 may be one too."""

    low: float
    high: float

    def clearance(self, z: Complex) -> Array:
        return np.minimum(np.abs(z - np.clip(z.real, self.low, self.high)), np.abs(z))


def rule(edges: Complex, order: int) -> tuple[Complex, Complex]:
    """Nodes z and weights w such that 2 Re sum(w f(z)) is the integral of f/(2 pi i) all round."""
    z, dz = gauss_panels(edges, order)
    return z, -dz / (2j * np.pi)


def around_spectrum(support: Support, t_max: float, size: Size, slope: float) -> Complex:
    """Panel edges of a wedge of this slope, lowered wherever the filter grows too large.

    It leaves 0 outside, and starts in the gap above it, if t is large enough to see that gap.
    """
    start = support.low / 2 if support.low * t_max > 1 else -min(0.5 / t_max, support.high / 4)
    on_axis = np.linspace(0, support.high, 50)
    allowed = GROWTH_ALLOWED * max(1, size(on_axis.astype(complex)).max())
    stops = support.high * (1 + 2.0 ** -np.arange(2, 25))
    stop = stops[np.argmax(np.append(size(stops.astype(complex))[:-1] <= allowed, True))]
    doublings = int(np.ceil(np.log2((stop - start) / abs(start))))
    reach = (stop - start) * 2.0 ** np.arange(-doublings, 1)
    slopes = np.full(len(reach), slope)
    too_high = ~(size(start + reach * (1 + 1j * slope / HEADROOM)) <= allowed)
    if too_high.any():
        tries = slope * LOWERINGS
        z = start + reach[too_high, None] * (1 + 1j * tries)
        safe = np.logical_and.accumulate(size(z.ravel()).reshape(z.shape) <= allowed, axis=1)
        slopes[too_high] = HEADROOM * tries[np.maximum(safe.sum(axis=1) - 1, 0)]
        slopes[1:] = np.minimum(slopes[1:], slopes[:-1])
    corners = start + reach * (1 + 1j * slopes)
    rise = [start + 0.5j * corners[0].imag] if slopes[0] < 1 else []
    corners = np.concatenate([[start], rise, corners, [stop]])
    return _refined(corners, support)


def either_side(support: Support, cut: float) -> tuple[Complex, Complex]:
    """Panel edges of the contour around the eigenvalues below a cut, 0 included, and of a branch.

    The contour ends by dropping straight onto the cut. Climbing back and then following the branch
    goes around the eigenvalues above the cut.
    """
    corner, stop = cut * (1 + 1j), 1.5 * support.high
    below = np.append(_refined(np.array([-cut / 2, corner]), support), cut * (1 + 1j * DESCENT))
    return below, _refined(np.array([corner, stop * (1 + 1j), stop]), support)


def _refined(edges: Complex, support: Support) -> Complex:
    """Halve panels until each is short against its distance from the spectrum."""
    while len(edges) <= MAX_PANELS:
        middle, length = (edges[1:] + edges[:-1]) / 2, np.abs(np.diff(edges))
        longest = PANEL_OVER_CLEARANCE * support.clearance(middle)
        # A low contour means that the filter oscillates on the scale of its height.
        longest = np.minimum(longest, 2 * np.maximum(edges[1:].imag, edges[:-1].imag))
        split = np.flatnonzero(length > longest)
        if not len(split):
            return edges
        edges = np.insert(edges, split + 1, middle[split])
    raise ConvergenceError(f"no contour of at most {MAX_PANELS} panels keeps the filter small")
