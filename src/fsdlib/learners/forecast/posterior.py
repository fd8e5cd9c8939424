"""The populations that could have given the labels, and ridge's learning curve in each.

A population has the recovered spectrum, coefficients whose variance is a power of the
eigenvalue, and some noise. The power and the noise run over a grid.
"""

import numpy as np

from fsdlib.core.arrays import Array, chunks
from fsdlib.learners.forecast.spectrum import Bins

POWERS, POWER_SPREAD = np.linspace(-1, 1.5, 26), 0.2
LOG_NOISES, NOISE_CENTRE, NOISE_SPREAD = np.linspace(-10, 5, 61), -1.5, 1.5
KAPPAS = np.geomspace(1e-12, 1e3, 241)


class Posterior:
    """`gram` and `energy` hold the sample's eigenvalues, and the labels' energy along each.

    `unfitted` is the energy in the other `room - len(gram)` directions, where only noise lies.
    """

    def __init__(self, bins: Bins, gram: Array, energy: Array, unfitted: float, room: int) -> None:
        variances = bins.values ** POWERS[:, None]
        variances /= (variances @ (bins.counts * bins.values))[:, None]
        self.noise = np.exp(LOG_NOISES)

        signal = gram * (variances @ _overlaps(bins, gram, room).T)
        log_density = np.empty((len(POWERS), len(LOG_NOISES)))
        for row, along in zip(log_density, signal, strict=True):
            spread = self.noise[:, None] + along
            volume = np.log(spread).sum(axis=1) + (room - len(gram)) * LOG_NOISES
            row[:] = -(volume + room * np.log((1 / spread) @ energy + unfitted / self.noise)) / 2
        log_density -= (POWERS[:, None] / POWER_SPREAD) ** 2 / 2
        log_density -= ((LOG_NOISES - NOISE_CENTRE) / NOISE_SPREAD) ** 2 / 2
        weights = np.exp(log_density - log_density.max())
        self.power_at, self.noise_at = np.nonzero(weights > 1e-6)
        self.weights = weights[self.power_at, self.noise_at]
        self.weights /= self.weights.sum()

        shares = bins.shares(KAPPAS)
        self.freedom, self.second_freedom = shares @ bins.counts, shares**2 @ bins.counts
        bias = (variances * bins.counts * bins.values) @ ((1 - shares) ** 2).T
        self.unexplained = bias[self.power_at] + self.noise[self.noise_at, None]

    def _path(self, rows: float) -> Array:
        """The error of ridge with an intercept, shape (populations, KAPPAS)."""
        reachable = self.freedom < rows - 1
        spare = np.where(reachable, 1 - self.second_freedom / (rows - 1), 1)
        return np.where(reachable, (1 + 1 / rows) * self.unexplained / spare, np.inf)

    def log_ratio(self, rows: float, more: float) -> Array:
        """log error(more)/error(rows) of tuned ridge, in each population."""
        return np.log(self._path(more).min(axis=1) / self._path(rows).min(axis=1))

    def best_penalty(self, rows: int) -> float:
        """The penalty that is best on average, in the units of `gram`."""
        best = int(np.argmin(self.weights @ self._path(rows)))
        return float(KAPPAS[best] * (rows - 1 - self.freedom[best]))

    def quantiles(self, values: Array, levels: list[float]) -> Array:
        order = np.argsort(values)
        weights = self.weights[order]
        return np.interp(levels, weights.cumsum() - weights / 2, values[order])


def _overlaps(bins: Bins, gram: Array, room: int) -> Array:
    """The share of each bin in each of the sample's directions, shape (len(gram), bins)."""
    points = gram * (1 + 1j / np.sqrt(room))
    traces = [
        np.sum(1 / (gram - points[piece, None]), axis=1) for piece in chunks(len(gram), len(gram))
    ]
    kappa = 1 / (np.concatenate(traces) - (room - len(gram)) / points)
    distances = np.abs(bins.values + kappa[:, None]) ** 2 + (0.1 * bins.values) ** 2
    overlaps = bins.counts * bins.values / distances
    return overlaps / overlaps.sum(axis=1, keepdims=True)
