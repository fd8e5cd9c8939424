"""The population's eigenvalues, recovered from a sample's.

Each ridge penalty lam gives one point of the population's curve df(kappa) = sum_j s_j/(s_j +
kappa): its height is the sample's own degrees of freedom, at kappa = lam/(N - df).
"""

from typing import NamedTuple

import numpy as np

from fsdlib.core.arrays import Array

SINGLE_RANKS, BINS_PER_E_FOLD = 8, 4
FREEDOM_TOLERANCE = 0.005


class Bins(NamedTuple):
    """Eigenvalues of trace 1, with the number of directions that have each."""

    values: Array
    counts: Array

    def shares(self, kappa: Array) -> Array:
        """How much of each bin is learnt, shape (len(kappa), bins)."""
        return self.values / (self.values + kappa[:, None])


def population_spectrum(gram: Array, room: int, dimension: int) -> Bins:
    """`gram` holds the centred Gram matrix's eigenvalues, which add up to `room` = n - 1.

    The fit charges for each bend of log eigenvalue against log rank, and no more than linearly.
    So it allows cliffs, and continues the tail that the sample cannot see as a power law.
    """
    from scipy.optimize import least_squares

    penalties = np.geomspace(1e-6, 30 * room, 45)
    freedom = np.sum(gram / (gram + penalties[:, None]), axis=1)
    stable = freedom < 0.9 * room
    freedom, kappa = freedom[stable], penalties[stable] / (room - freedom[stable])

    edges = _edges(dimension)
    counts, log_rank = np.diff(edges), np.log((edges[:-1] + 1) * edges[1:]) / 2
    slopes = np.diff(np.eye(len(counts)), axis=0) / np.diff(log_rank)[:, None]
    bends = np.diff(slopes, axis=0)

    def parts(logs: Array) -> tuple[Array, Array, Array]:
        bend = bends @ logs
        shares = Bins(np.exp(np.clip(logs, -200, 50)), counts).shares(kappa)
        return shares, bend, np.hypot(bend / 2, 0.1)

    def residuals(logs: Array) -> Array:
        shares, bend, size = parts(logs)
        misfit = np.log(shares @ counts / freedom) / FREEDOM_TOLERANCE
        return np.append(misfit, bend / np.sqrt(size + 0.1))  # whose square is 4 (size - 0.1)

    def jacobian(logs: Array) -> Array:
        shares, _, size = parts(logs)
        misfit = counts * shares * (1 - shares) / (FREEDOM_TOLERANCE * shares @ counts)[:, None]
        return np.vstack([misfit, (np.sqrt(size + 0.1) / (2 * size))[:, None] * bends])

    start = _first_guess(gram / room, log_rank, counts)
    logs = least_squares(residuals, start, jacobian, method="lm", x_scale=1.0, ftol=1e-5).x
    values = np.exp(np.maximum(logs - logs.max(), -200))
    return Bins(values / (values @ counts), counts)


def _edges(dimension: int) -> Array:
    folds = max(np.log(dimension / SINGLE_RANKS), 0)
    wide = np.geomspace(SINGLE_RANKS, dimension, int(np.ceil(BINS_PER_E_FOLD * folds)) + 1)
    return np.unique(np.minimum(np.append(np.arange(SINGLE_RANKS), wide.round()), dimension))


def _first_guess(sample: Array, log_rank: Array, counts: Array) -> Array:
    """The upper half of the sample's own eigenvalues, and then a power law."""
    upper = np.sort(sample)[::-1][: (len(sample) + 1) // 2]
    known = np.log(np.arange(1, len(upper) + 1))
    logs = np.interp(log_rank, known, np.log(upper)) - 1.5 * np.maximum(log_rank - known[-1], 0)
    return logs - np.log(np.exp(logs) @ counts)
