"""Centring and scaling the columns of a table."""

import numpy as np
from numpy.typing import NDArray

from fsdlib.core.arrays import Array


def varying_columns(X: Array) -> NDArray[np.bool_]:
    """The columns whose values differ by more than the rounding of their last digits."""
    varying = np.abs(X[-1] - X[0]) > 8 * np.spacing(np.abs(X[0]))
    doubtful = X[:, ~varying]
    varying[~varying] = np.ptp(doubtful, axis=0) > 8 * np.spacing(np.abs(doubtful[0]))
    return varying


class Standardiser:
    """The means and scales of X's columns, to be applied to any rows.

    Columns that say nothing are left out: constant ones if centred, and else those of zeros.
    The last `indicators` columns stand for categories, and scaling would inflate the rare ones.
    """

    def __init__(
        self, X: Array, *, centre: bool = True, scale: bool = False, indicators: int = 0
    ) -> None:
        self.used = varying_columns(X) if centre else np.count_nonzero(X, axis=0) > 0
        self.means = X.mean(axis=0)[self.used] if centre else np.zeros(self.used.sum())
        self.scales: Array | float = 1.0
        if scale:
            centred = self(X)
            spreads = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(X))
            self.scales = np.where(np.flatnonzero(self.used) < X.shape[1] - indicators, spreads, 1)

    @property
    def rounding(self) -> Array:
        """The error that a standardised column keeps from the size of its mean."""
        return np.spacing(np.abs(self.means)) / self.scales

    def __call__(self, rows: Array) -> Array:
        """Always a new array."""
        result = (rows if self.used.all() else rows[:, self.used]) - self.means
        if np.ndim(self.scales):
            result /= self.scales
        return result

    def restore(self, coef: Array) -> tuple[Array, Array]:
        """Coefficients of the standardised columns as those of the originals, and an intercept."""
        coef = coef / self.scales
        full = np.zeros((*coef.shape[:-1], len(self.used)))
        full[..., self.used] = coef
        return full, -(coef @ self.means)


def drop_mean(rows: Array, *, in_place: bool = False) -> Array:
    """The n - 1 coordinates of each column in an orthonormal basis of the vectors of mean 0.

    The basis is that of the Householder reflection which takes the constants to the first axis.
    """
    root = np.sqrt(len(rows))
    shift = (rows[0] + rows.sum(axis=0) / root) / (root + 1)
    return np.subtract(rows[1:], shift, out=rows[1:] if in_place else None)


def restore_mean(coordinates: Array) -> Array:
    """The columns of mean 0 that have these coordinates: the inverse of `drop_mean`."""
    root = np.sqrt(len(coordinates) + 1)
    first = -coordinates.sum(axis=0) / root
    return np.vstack([first, coordinates + first / (root + 1)])
