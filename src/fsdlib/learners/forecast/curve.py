"""A sample's learning curve, from its own size to eight times that."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xarray as xr

from fsdlib.core.arrays import Array, chunks
from fsdlib.core.gives import Gives
from fsdlib.learners.cross_validation import RidgeResiduals
from fsdlib.learners.forecast.posterior import Posterior
from fsdlib.learners.forecast.spectrum import population_spectrum
from fsdlib.learners.selection import standard_error
from fsdlib.learners.training import Training

REACH, LEAST_ROWS = 8, 20
# The multiples of the rows that a forecast is quoted for.
QUOTED = (2, 4, REACH)
FACTORS = np.geomspace(1, REACH, 25)
# In units of the centred Gram matrix's mean eigenvalue.
PENALTIES = np.geomspace(1e-6, 1e4, 41)
KERNEL_DIMENSIONS_PER_ROW = 1000
PACE_LIMITS = 0.3, 1.1
NORMAL_95 = 1.645
# What the posterior leaves out: a share of the fall, and an amount for each doubling.
MODEL_ERROR, DRIFT = 0.2, 0.02
PAIRED_ROWS = 500
SERIAL_CORRELATION = 0.3

CURVE = Gives(
    "n",
    ratio="forecast of the error at n over the error at the sample's size",
    ratio_low="lower end of the ratio's 90% interval",
    ratio_high="upper end of the ratio's 90% interval",
    error="forecast of the held-out mean squared error, noise included",
    error_low="lower end of the error's 90% interval",
    error_high="upper end of the error's 90% interval",
)
NEEDED = Gives(
    rows_needed="rows at which the forecast meets the target; inf if beyond 8 times the sample",
    rows_needed_low="the same for the lower end of the error's interval",
    rows_needed_high="the same for the upper end of the error's interval",
)


@dataclass(frozen=True)
class LearningCurve:
    """`fall` is the log of the ratio at each of FACTORS, and `below` and `above` its interval.

    `level` is the error at `rows`, and `level_spread` its relative standard error.
    `in_sequence` says that each row's residual resembles the next one's, as in a time series.
    """

    rows: int
    level: float
    level_spread: float
    has_signal: bool
    in_sequence: bool
    fall: Array
    below: Array
    above: Array

    @classmethod
    def of(cls, training: Training) -> Self:
        """`training` has one target and an intercept."""
        n, eigenvalues = training.n, training.factors.eigenvalues
        gram, residuals = eigenvalues / eigenvalues.sum() * training.room, RidgeResiduals(training)
        misses = tuned_ridge(residuals)[1]
        losses = misses**2
        gain = (training.labels[:, 0] * n / training.room) ** 2 - losses

        dimension = KERNEL_DIMENSIONS_PER_ROW * n if training.model.kernel else training.width
        bins = population_spectrum(gram, training.room, dimension)
        energy, unfitted = residuals.components[0] ** 2, float(np.sum(residuals.unfitted**2))
        posterior = Posterior(bins, gram, energy, unfitted, training.room)

        # Clustered rows teach less than Gaussian ones, so the curve is walked at their own pace.
        expected = -posterior.quantiles(posterior.log_ratio(n, 1.05 * n), [0.5])[0] / np.log(1.05)
        measured = _variance_slope(training.directions, gram, posterior.best_penalty(n))
        pace = np.clip(measured / expected, *PACE_LIMITS)
        falls = np.array([posterior.log_ratio(n, n * factor**pace) for factor in FACTORS])
        # The mean heeds the chance of a steep fall, which the median would ignore.
        fall = falls @ posterior.weights
        low, high = np.transpose([posterior.quantiles(one, [0.05, 0.95]) for one in falls])
        unmodelled = NORMAL_95 * np.hypot(MODEL_ERROR * fall, DRIFT * np.log2(FACTORS))
        below, above = np.hypot(fall - low, unmodelled), np.hypot(high - fall, unmodelled)

        has_signal = bool(gain.mean() > standard_error(gain))
        above = above if has_signal else np.maximum(above, -fall)
        level = float(losses.mean())
        spread = float(standard_error(losses)) / (level or 1)
        serial = float(misses[1:] @ misses[:-1]) / (n * level or 1)
        steps = np.diff(training.y[:, 0])  # sorting by the target, or by class, would look alike
        in_sequence = serial > max(SERIAL_CORRELATION, 4 / n**0.5) and steps.min() < 0 < steps.max()
        return cls(n, level, spread, has_signal, bool(in_sequence), fall, below, above)

    def at(self, sizes: Array) -> xr.Dataset:
        fall, below, above = (
            np.interp(np.log(sizes / self.rows), np.log(FACTORS), values)
            for values in (self.fall, self.below, self.above)
        )
        # A small sample usually misses the largest losses, so the level is more often too low.
        doubt = NORMAL_95 * self.level_spread
        return CURVE.dataset(
            {"n": sizes},
            ratio=np.exp(fall),
            ratio_low=np.exp(fall - below),
            ratio_high=np.exp(np.minimum(fall + above, 0)),
            error=self.level * np.exp(fall),
            error_low=self.level * np.exp(fall - np.hypot(below, doubt)),
            error_high=self.level * np.exp(fall + np.hypot(above, 2 * doubt)),
        )

    def rows_needed(self, error: float) -> xr.Dataset:
        sizes = np.unique(np.geomspace(self.rows, REACH * self.rows, 2000).round())
        curve = self.at(sizes)
        return NEEDED.dataset(
            **{
                f"rows_needed{end}": sizes[curve[f"error{end}"].values <= error].min(initial=np.inf)
                for end in ("", "_low", "_high")
            }
        )


def tuned_ridge(residuals: RidgeResiduals) -> tuple[float, Array]:
    """The t of least leave-one-out error for one target, and the rows' residuals there."""
    t = (len(residuals.free) - 1) / (PENALTIES * (residuals.eigenvalues.sum() or 1))
    (misses,) = residuals.left_out(t)
    best = np.vecdot(misses, misses).argmin()
    return float(t[best]), misses[best]


def _variance_slope(directions: Array, gram: Array, penalty: float) -> float:
    """-d log(predictive variance)/d log n, exactly, from leaving out each pair of rows.

    A long table's sum runs over evenly spaced rows, each paired with all the others.
    """
    n, shrunk = len(directions), directions * (gram / (gram + penalty))
    diagonal = 1 - 1 / n - np.vecdot(shrunk, directions)
    rows = np.arange(0, n, max(n // PAIRED_ROWS, 1))
    rise = 0.0
    for piece in chunks(len(rows), n, 2_000_000):
        at = rows[piece]
        coupling = (shrunk[at] @ directions.T + 1 / n) ** 2 / diagonal / diagonal[at, None]
        coupling[np.arange(len(at)), at] = 0
        rise += np.sum(coupling / np.maximum(1 - coupling, 1e-12) / diagonal[at, None])
    return float(rise / np.sum(1 / diagonal[rows]))
