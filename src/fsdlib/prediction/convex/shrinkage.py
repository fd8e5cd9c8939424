"""What an l_q penalty does to one coordinate: v = argmin (v - u - Z)^2/2 + C |v|^q/q.

Z is standard normal, u is at least 0, and C is given by its logarithm.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr

from fsdlib.core.arrays import Array, chunks
from fsdlib.core.quadrature import normal_density

REACH = 9.0
# Past this u the map is linear over the range of Z, and the quadrature would lose digits.
LINEAR = 1e5
# Panel edges below the largest log v, in units of 1 and of 1/(q - 1).
DEPTHS = np.array([0.75, 1.5, 2.5, 4, 6, 9, 13, 19])
# Larger tables would be mapped afresh by the allocator at each step, which triples the time.
GROUPS_AT_ONCE = 48
NODES, WEIGHTS = np.polynomial.legendre.leggauss(7)


class Moments(NamedTuple):
    """The means of dv/du, (v - u)^2, v^2 and C |v|^q for each coordinate, and P(v != 0)."""

    slope: Array
    error: Array
    square: Array
    penalty: Array
    active: Array | float = 1.0


def shrunk(u: Array, log_weight: Array, q: float) -> Moments:
    if q == 1:
        return _soft_threshold(u, np.exp(np.minimum(log_weight, 230)))
    if q == 2:
        kept, lost = expit(-log_weight), expit(log_weight)
        square = u * u + 1
        return Moments(kept, (lost * u) ** 2 + kept**2, kept**2 * square, kept * lost * square)
    table, is_linear = np.empty((4, len(u))), u > LINEAR
    if is_linear.any():
        table[:, is_linear] = _linearised(u[is_linear], log_weight[is_linear], q)
    curved = np.flatnonzero(~is_linear)
    for rows in chunks(len(curved), 1, GROUPS_AT_ONCE):
        table[:, curved[rows]] = _integrated(u[curved[rows]], log_weight[curved[rows]], q)
    return Moments(*table)


def normal_excess(level: Array) -> tuple[Array, Array, Array]:
    """E[(Z - level)^r; Z > level] for r = 0, 1 and 2."""
    chance = ndtr(-level)
    mean = normal_density(level) - level * chance
    return chance, mean, chance - level * mean


def _soft_threshold(u: Array, threshold: Array) -> Moments:
    levels = np.array([threshold - u, threshold + u])
    chance, mean, square = normal_excess(levels)
    active = chance.sum(axis=0)
    edge = ((levels - 2 * threshold) * normal_density(levels)).sum(axis=0)
    error = (1 + threshold**2) * active + edge + u * u * (ndtr(levels[0]) - chance[1])
    return Moments(active, error, square.sum(axis=0), threshold * mean.sum(axis=0), active)


def _log_root(x: Array, log_weight: Array, q: float, tolerance: float) -> Array:
    """log v, where v + C v^(q - 1) = x. From above, Newton's method is monotone."""
    log_x = np.log(x)
    log_v = np.minimum(log_x, (log_x - log_weight) / (q - 1))
    for _ in range(60):
        own, pull = np.exp(log_v - log_x), np.exp(log_weight + (q - 1) * log_v - log_x)
        miss = np.log(own + pull)
        if not miss.max() > tolerance:
            break
        log_v -= miss * (own + pull) / (own + (q - 1) * pull)
    return log_v


def _linearised(u: Array, log_weight: Array, q: float) -> Array:
    log_v = _log_root(u, log_weight, q, 1e-14)
    v, pull = np.exp(log_v), np.exp(log_weight + (q - 1) * log_v)
    slope = v / (v + (q - 1) * pull)
    return np.array([slope, pull**2 + slope**2, v**2 + slope**2, v * pull])


def _integrated(u: Array, log_weight: Array, q: float) -> Array:
    """Integrals over log v, where x = u + Z is explicit and the map has no kink."""
    u, log_weight = u[:, None], log_weight[:, None]
    # As q nears 1, rare large x carry the moments.
    far = min(np.sqrt(2 / (q - 1)), 30)
    top = u + REACH + np.exp(np.minimum(log_weight, np.log(far)))
    bottom = np.maximum(u - REACH, 1e-11)
    steps = np.linspace(0, 1, int(REACH + far / 2) + 2)
    even = _log_root(bottom + (top - bottom) * steps, log_weight, q, 1e-7)
    deep = np.maximum(even[:, -1:] - np.append(DEPTHS, DEPTHS / (q - 1)), even[:, :1])
    edges = np.sort(np.hstack([even, deep]))
    half = np.diff(edges) / 2
    # The nodes lie along the first axis, so that every operation runs over long rows.
    log_v = (edges[:, :-1] + half) + half * NODES[:, None, None]
    v, pull = np.exp(log_v), np.exp(log_weight + (q - 1) * log_v)
    x = v + pull
    above, below = np.exp(-0.5 * (x - u) ** 2), np.exp(np.maximum(-0.5 * (x + u) ** 2, -600))
    both, dx = above + below, v + (q - 1) * pull
    moved = v * both
    error = ((v - u) ** 2 * above + (v + u) ** 2 * below) * dx
    weighted = moved * dx
    sums = [
        np.vecdot((WEIGHTS @ one.reshape(len(WEIGHTS), -1)).reshape(half.shape), half)
        for one in (moved, error, v * weighted, pull * weighted)
    ]
    return np.array(sums) / np.sqrt(2 * np.pi)
